"""What dice lie on: felt, wood, cloth, stone and print, with tray walls, cables and dust."""

import cv2
import numpy as np

from vision.die import Array, Image
from vision.geometry.crops import turned
from vision.render.materials import from_hsv, random_colour
from vision.render.noise import blend, noise, ramp

SURFACES = {"plain": 0.3, "felt": 0.17, "wood": 0.25, "cloth": 0.08, "stone": 0.08, "patches": 0.06, "carpet": 0.06}


def ink_of(colour: Array) -> tuple[float, ...]:
    return tuple((colour * 255).tolist())


def _surface(side: int, die_size: float, colour: Array, rng: np.random.Generator) -> Image:
    shape, name = (side, side), rng.choice(list(SURFACES), p=list(SURFACES.values()))
    shade = 1 + noise(rng, shape, side * rng.uniform(0.6, 3)) * rng.uniform(0, 0.12)
    colours: Array = colour
    if name == "felt":
        shade += noise(rng, shape, rng.uniform(1, 4)) * rng.uniform(0.02, 0.14)
        shade += noise(rng, shape, die_size * rng.uniform(0.3, 2), rough=True) * rng.uniform(0, 0.12)
    elif name == "wood":
        colours = from_hsv(rng.uniform(0.02, 0.12), rng.uniform(0.1, 0.75), rng.uniform(0.25, 0.95))
        turn = rng.uniform(0, np.pi)
        rings = noise(rng, shape, rng.uniform(25, 90), stretch=rng.uniform(2, 10), turn=turn)
        shade += np.sin(rings * rng.uniform(3, 16)) ** 3 * rng.uniform(0, 0.22)
        shade += noise(rng, shape, rng.uniform(1.2, 6), stretch=rng.uniform(4, 30), turn=turn) * rng.uniform(0.02, 0.22)
    elif name == "cloth":
        turn, thread = rng.uniform(0, np.pi), rng.uniform(1.2, 12)
        for way in (turn, turn + np.pi / 2):
            shade += noise(rng, shape, thread, stretch=int(rng.choice([6, 200])), turn=way) * rng.uniform(0.04, 0.2)
    elif name != "plain":
        for _ in range(2):
            grain = rng.uniform(1.5, 7) if name == "carpet" else die_size * rng.uniform(0.3, 3)
            blotches = noise(rng, shape, grain, rough=name == "stone")
            share = ramp(blotches, 0.5, 0.6) if name == "patches" else ramp(blotches, -0.5, 2)
            colours = blend(colours, random_colour(rng), share * rng.uniform(0.3, 1))
    return cv2.convertScaleAbs(colours * np.maximum(shade, 0)[..., None], alpha=255)


def _wall(table: Image, die_size: float, rng: np.random.Generator) -> None:
    """Another surface beyond a straight or cornered edge."""
    side = len(table)
    size = (side * rng.uniform(0.8, 3), side * rng.uniform(0.8, 3))
    rim = cv2.boxPoints((tuple(rng.uniform(-0.3, 1.3, 2) * side), size, rng.uniform(0, 90) * rng.integers(2)))
    inside = cv2.fillConvexPoly(np.zeros((side, side), np.uint8), rim.astype(np.int32), (1,))
    cv2.copyTo(_surface(side, die_size, random_colour(rng), rng), inside, table)
    for share in (0.5, 0.15)[: rng.integers(3)]:
        width = 1 + int(die_size * share * rng.uniform())
        cv2.polylines(table, [rim.astype(np.int32)], True, ink_of(random_colour(rng)), width, cv2.LINE_AA)


def _print(table: Image, die_size: float, rng: np.random.Generator) -> None:
    """A battle mat's squares or hexes, or spotted cloth."""
    side, pitch, ink = len(table), max(6, die_size * rng.uniform(0.35, 1.8)), ink_of(random_colour(rng))
    style, width, turn = rng.integers(3), int(rng.integers(1, 3)), turned(rng.uniform(0, 360))
    steps = np.arange(-int(side * 0.75 / pitch) - 1, int(side * 0.75 / pitch) + 2)
    cells = np.dstack(np.meshgrid(steps, steps)).reshape(-1, 2) + rng.uniform(size=2)
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], float)
    if style == 1:
        cells = cells @ np.array([[1, 0], [0.5, 0.866]])
        corners = np.array([[np.sin(a), np.cos(a)] for a in np.arange(6) * np.pi / 3]) * 0.577
    shapes = ((cells[:, None] + corners) @ turn * pitch + side / 2).astype(np.int32)
    if style == 2:
        for spot in shapes[:, 0].tolist():
            cv2.circle(table, spot, max(1, int(pitch * 0.2)), ink, -1, cv2.LINE_AA)
    else:
        cv2.polylines(table, list(shapes), True, ink, width, cv2.LINE_AA)


def random_table(side: int, die_size: float, rng: np.random.Generator, colour: Array | None = None) -> Image:
    table = _surface(side, die_size, random_colour(rng) if colour is None else colour, rng)
    if rng.random() < 0.08:
        _print(table, die_size, rng)
    if rng.random() < 0.3:
        _wall(table, die_size, rng)
    if rng.random() < 0.12:
        path = np.vander(np.linspace(-1, 1, 24), 4) @ rng.normal(0, side * 0.45, (4, 2)) + side / 2
        width = 1 + int(die_size * rng.uniform(0, 0.3))
        cv2.polylines(table, [path.astype(np.int32)], False, ink_of(random_colour(rng)), width, cv2.LINE_AA)
    if rng.random() < 0.2:
        ink = ink_of(random_colour(rng))
        for spot in rng.integers(side, size=(rng.integers(1, 25), 2)).tolist():
            cv2.circle(table, spot, int(rng.uniform(0, 1 + die_size * 0.03)), ink, -1, cv2.LINE_AA)
    return table
