"""Renders the training set, one seeded batch at a time, so that a stopped run picks up where it was."""

import gzip
import pickle
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vision.die import Array
from vision.training.fonts import Fonts
from vision.training.moments import random_moment, random_views
from vision.training.raytracer import trace
from vision.training.records import save
from vision.training.scenes import scene_of, stage_scene
from vision.training.sketches import sketch_scene, sketch_tiles
from vision.training.staging import Stage, any_top
from vision.training.stock import Stock
from vision.training.tiles import die_tile, no_die_tile, stage_die, stage_no_die

DICE_A_BATCH, NO_DICE_A_BATCH, SKETCHES_A_BATCH, SCENES_A_BATCH = 2500, 400, 1000, 600
TILES_A_DESIGN = 3
"""The first two have the same face up, so that a network can learn to tell one face from another of the same die."""
MOMENTS_A_VIEW = 7


def gather_fonts(work: Path) -> Fonts:
    """They are kept with the renders, so that a run can go on on another computer."""
    if not (path := work / "fonts.pickle.gz").exists():
        work.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(pickle.dumps(Fonts.installed())))
    return pickle.loads(gzip.decompress(path.read_bytes()))


def traced(stages: Sequence[Stage], stock: Stock) -> list[tuple[Array, Array]]:
    views, things = map(np.array, zip(*(stage.packed() for stage in stages), strict=True))
    return list(zip(*trace(views, things, stock.bodies, stock.inks, stock.floors, stages[0].side), strict=True))


def render_tiles(stock: Stock, share: float, rng: np.random.Generator) -> Array:
    count = int(DICE_A_BATCH * share)
    tops = [(piece, top) for piece in stock.dice for top in [any_top(piece, rng)] * 2 + [any_top(piece, rng)]]
    shots = [stage_die(stock, piece, top, rng) for piece, top in tops[:count]]
    shots += [stage_no_die(stock, rng) for _ in range(int(NO_DICE_A_BATCH * share))]
    renders = zip(shots, traced([each.stage for each in shots], stock), strict=True)
    tiles = [
        die_tile(shot, picture, owners, rng) if index < count else no_die_tile(shot, picture, stock, rng)
        for index, (shot, (picture, owners)) in enumerate(renders)
    ]
    for index, tile in enumerate(tiles[:count]):
        if tile is not None:
            tile["design"] = 1 + index // TILES_A_DESIGN
    return np.array([tile for tile in tiles if tile is not None])


def new_stock(work: Path, share: float, rng: np.random.Generator) -> Stock:
    return Stock(gather_fonts(work), int(DICE_A_BATCH * share) // TILES_A_DESIGN + 1, rng)


def render_sketches(work: Path, share: float, rng: np.random.Generator) -> Array:
    return np.array(list(sketch_tiles(new_stock(work, share / 8, rng), int(SKETCHES_A_BATCH * share), rng)))


def render_batch(work: Path, seed: int, share: float = 1, moments: bool = False) -> None:
    """Only the segmenter needs `moments`."""
    _render_stills(work, seed, share)
    if not (path := work / "sketches" / f"{seed:03}.npy").exists():
        save(path, render_sketches(work, share, np.random.default_rng([seed, 2])))
    if moments and not (path := work / "moments" / f"{seed:03}.npy").exists():
        scenes, rng = np.load(work / "scenes" / path.name), np.random.default_rng([seed, 1])
        bag = [random_views(rng) for _ in range(len(scenes) // MOMENTS_A_VIEW + 1)]
        save(path, np.array([random_moment(scene, bag, rng) for scene in scenes]))


def _render_stills(work: Path, seed: int, share: float) -> None:
    if (tiles_file := work / "tiles" / f"{seed:03}.npy").exists():
        return
    stock = new_stock(work, share, rng := np.random.default_rng(seed))
    stages = [stage_scene(stock, rng) for _ in range(int(SCENES_A_BATCH * share))]
    scenes = [scene_of(stage, *render, rng) for stage, render in zip(stages, traced(stages, stock), strict=True)]
    scenes += [sketch_scene(stock, rng) for _ in range(len(scenes) // 2)]
    save(work / "scenes" / tiles_file.name, np.array(scenes))
    save(tiles_file, render_tiles(stock, share, rng))
