"""Tiles by the quick sprite renderer. Each has a die of its own, so rare markings turn up often enough to learn."""

from collections.abc import Iterator

import numpy as np

from vision.die import Array, Image
from vision.render import Lens, Sprite, cast_shadow, draw_die, paste
from vision.render.materials import EVEN_LIGHT, random_light
from vision.render.sprite import skin
from vision.training.dice import random_specimen
from vision.training.raytracer import FLOOR, FLOOR_SIDE
from vision.training.records import TILE_DIE, TILE_SIDE, UNKNOWN
from vision.training.staging import Stage, heading, resting
from vision.training.stock import Piece, Stock
from vision.training.tiles import MIDDLE, Shot, close_up, die_tile, no_die_tile

_NO_DICE = ("clutter", "clutter", "clutter", "mat", "mat", "hand")


def sketch_tiles(stock: Stock, count: int, rng: np.random.Generator) -> Iterator[Array]:
    neighbour = None
    for index in range(count):
        specimen = random_specimen(stock.fonts, rng)
        stage = close_up(stock, resting(Piece(0, specimen.design, skin(specimen.design, 3), specimen), rng), rng)
        picture, sprite = _floor(stock, stage, rng), _sprite(stage, rng)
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


def _floor(stock: Stock, stage: Stage, rng: np.random.Generator) -> Image:
    x, y = rng.integers(FLOOR_SIDE - TILE_SIDE, size=2)
    return stock.floors[int(stage.view["floor"]), y : y + TILE_SIDE, x : x + TILE_SIDE].copy()


def _sprite(stage: Stage, rng: np.random.Generator) -> Sprite:
    (die,) = stage.things
    radius = float(np.linalg.norm(die.outward[0]))
    lens = Lens(stage.focal * radius / stage.distance, stage.distance / radius)
    light = random_light(rng) if rng.random() < 0.8 else EVEN_LIGHT
    return draw_die(die.piece.design, stage.axes @ die.outward / radius, lens, light)
