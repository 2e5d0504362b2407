"""Pictures by the quick sprite renderer. Each tile has a die of its own, so rare markings turn up often enough."""

from collections.abc import Iterator

import numpy as np

from vision.die import Array, Image
from vision.render import Lens, Sprite, cast_shadow, draw_die, paste
from vision.render.compose import overlap, resized
from vision.render.materials import EVEN_LIGHT, Light, random_light
from vision.render.sprite import skin
from vision.training.dice import random_specimen
from vision.training.raytracer import FLOOR, FLOOR_SIDE
from vision.training.records import TILE_DIE, UNKNOWN
from vision.training.scenes import scene_of, stage_scene
from vision.training.staging import Stage, Thing, heading, resting
from vision.training.stock import Piece, Stock
from vision.training.tiles import MIDDLE, Shot, close_up, die_tile, no_die_tile

_NO_DICE = ("clutter", "clutter", "clutter", "mat", "mat", "hand")
_LEAST_RADIUS = 14


def sketch_tiles(stock: Stock, count: int, rng: np.random.Generator) -> Iterator[Array]:
    neighbour = None
    for index in range(count):
        specimen = random_specimen(stock.fonts, rng)
        stage = close_up(stock, resting(Piece(0, specimen.design, skin(specimen.design, 3), specimen), rng), rng)
        picture, sprite = _floor(stock, stage, rng), _sprite(stage, stage.things[0], _light(rng))
        if index % 7 == 0:  # or a sketched floor would mean a die
            yield no_die_tile(Shot(stage, str(rng.choice(_NO_DICE))), picture.copy(), stock, rng)
        if neighbour and rng.random() < 0.25:
            paste(picture, neighbour, tuple(MIDDLE + heading(rng) * TILE_DIE * rng.uniform(0.75, 1.2)))
        cast_shadow(picture, sprite, tuple(MIDDLE), rng.normal(0, 10, 2).tolist(), *rng.uniform((2, 0), (9, 0.6)))
        paste(picture, neighbour := sprite, tuple(MIDDLE))
        tile = die_tile(Shot(stage, "none"), picture, np.full(picture.shape[:2], FLOOR), rng)
        assert tile is not None
        tile["up_count"], tile["flaws"][0] = 0, UNKNOWN  # its shadow says nothing true of how it lies
        yield tile


def sketch_scene(stock: Stock, rng: np.random.Generator) -> Array:
    """It has dice only: no props or walls."""
    stage, light, lamp = stage_scene(stock, rng), _light(rng), rng.normal(0, 0.25, 2)
    stage.things = sorted((x for x in stage.things if x.piece.specimen), key=lambda x: -x.centre @ stage.axes[2])
    places = [tuple(stage.project(die.centre)) for die in stage.things]
    sprites = [_sprite(stage, die, light) for die in stage.things]
    picture, owners = _floor(stock, stage, rng), np.full((stage.side, stage.side), FLOOR)
    softness, darkness = rng.uniform((0.05, 0), (0.25, 0.6))
    for sprite, place in zip(sprites, places, strict=True):
        radius = len(sprite.alpha) / 2
        cast_shadow(picture, sprite, place, (lamp * radius).tolist(), softness * radius, darkness)
    for index, (sprite, place) in enumerate(zip(sprites, places, strict=True)):
        paste(picture, sprite, place)
        under, over = overlap(picture, sprite.alpha, place)
        owners[under][sprite.alpha[over] > 0.5] = index
    return scene_of(stage, picture, owners, rng)


def _floor(stock: Stock, stage: Stage, rng: np.random.Generator) -> Image:
    x, y = rng.integers(FLOOR_SIDE - stage.side, size=2)
    return stock.floors[int(stage.view["floor"]), y : y + stage.side, x : x + stage.side].copy()


def _light(rng: np.random.Generator) -> Light:
    return random_light(rng) if rng.random() < 0.8 else EVEN_LIGHT


def _sprite(stage: Stage, die: Thing, light: Light) -> Sprite:
    """A small one is drawn larger and shrunk, as a lens would blur it."""
    radius, distance = float(np.linalg.norm(die.outward[0])), max(float((die.centre - stage.eye) @ stage.axes[2]), 3)
    pixels = stage.focal * radius / distance
    lens = Lens(max(pixels, _LEAST_RADIUS), distance / radius)
    return resized(draw_die(die.piece.design, stage.axes @ die.outward / radius, lens, light), pixels / lens.radius)
