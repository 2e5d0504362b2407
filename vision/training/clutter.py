"""Things on a table that are not dice: coins, tokens, pencils, miniatures, dust and printed numbers."""

import cv2
import numpy as np

from vision.die import Array
from vision.geometry.crops import turned
from vision.render.hands import draw_hand
from vision.render.markings import FACE_REACH, Mark, ink_face, numeral
from vision.render.materials import from_hsv, random_colour
from vision.render.noise import blend, noise, ramp
from vision.render.sprite import Sprite
from vision.training.fonts import Fonts

SIDE = 96
MIDDLE = (SIDE // 2, SIDE // 2)


def _writing(fonts: Fonts, rng: np.random.Generator, heights: tuple[float, float], longest: int = 2) -> Array:
    if rng.random() < 0.3:
        glyph = fonts.symbol(rng)
    else:
        glyph = numeral(str(rng.integers(10 ** rng.integers(1, longest + 1))), fonts.digits(rng), 4)
    mark = Mark(glyph, rng.uniform(*heights) * 2 * FACE_REACH, rng.uniform(0, 360))
    return ink_face([mark], SIDE).astype(np.float32) / 255


def _solid(mask: Array, colours: Array, relief: Array, rng: np.random.Generator) -> Sprite:
    """Shade a flat drawing as though `relief` were its height."""
    slope = sum(cv2.Sobel(relief, cv2.CV_32F, *way) * rng.normal(0, 0.15) for way in ((1, 0), (0, 1)))
    shade = np.clip(0.9 + slope + 0.07 * noise(rng, mask.shape, rng.uniform(20, 90), rough=True), 0.1, 2)
    return Sprite(cv2.convertScaleAbs(colours * shade[..., None], alpha=255), mask.astype(np.float32) / 255)


def _coin(fonts: Fonts, rng: np.random.Generator) -> Sprite:
    mask, rings = np.zeros((2, SIDE, SIDE), np.uint8)
    axes, turn = (46, int(46 * min(1, rng.uniform(0.7, 1.3)))), rng.uniform(0, 180)
    cv2.ellipse(mask, MIDDLE, axes, turn, 0, 360, (255,), -1, cv2.LINE_AA)
    for share in (0.93, rng.uniform(0.5, 0.8))[: rng.integers(3)]:
        cv2.ellipse(rings, MIDDLE, (int(axes[0] * share), int(axes[1] * share)), turn, 0, 360, (255,), 3, cv2.LINE_AA)
    if rng.random() < 0.15:  # a button
        for x, y in [(-9, -9), (9, 9), (-9, 9), (9, -9)][: rng.choice([2, 4])]:
            cv2.circle(rings, (MIDDLE[0] + x, MIDDLE[1] + y), 5, (255,), -1, cv2.LINE_AA)
        marks = rings / np.float32(255)
    elif rng.random() < 0.2:  # a screw
        for angle in (turn, turn + 90)[: rng.integers(1, 3)]:
            slot = cv2.boxPoints((MIDDLE, rng.uniform((30, 8), (60, 22)).tolist(), angle)).astype(np.int32)
            cv2.fillConvexPoly(rings, slot, (255,), cv2.LINE_AA)
        marks = rings / np.float32(255)
    else:
        marks = np.maximum(rings / np.float32(255), _writing(fonts, rng, (0.25, 0.6)) * (rng.random() < 0.75))
    if rng.random() < 0.5:
        metal = from_hsv(rng.uniform(0.04, 0.14), rng.uniform(0, 0.7), rng.uniform(0.4, 0.95))
        return _solid(
            mask, blend(metal, metal * rng.uniform(0.4, 1.2), marks), marks + noise(rng, mask.shape, 5) / 6, rng
        )
    return _solid(mask, blend(random_colour(rng), random_colour(rng), marks), marks / 4, rng)


def _bead(rng: np.random.Generator) -> Sprite:
    mask, glint = np.zeros((2, SIDE, SIDE), np.uint8)
    cv2.ellipse(mask, MIDDLE, (46, int(rng.uniform(30, 47))), rng.uniform(0, 180), 0, 360, (255,), -1, cv2.LINE_AA)
    cv2.circle(glint, rng.integers(30, 66, 2).tolist(), int(rng.integers(2, 9)), (255,), -1)
    colours = blend(random_colour(rng), np.ones(3, np.float32), cv2.blur(glint, (5, 5)) / np.float32(255))
    return _solid(mask, colours, np.sqrt(cv2.distanceTransform(mask, cv2.DIST_L2, 3)) / 2, rng)


def _miniature(rng: np.random.Generator) -> Sprite:
    base, figure = np.zeros((2, SIDE, SIDE), np.uint8)
    if rng.random() < 0.6:
        cv2.circle(base, MIDDLE, int(rng.uniform(28, 44)), (255,), -1, cv2.LINE_AA)
    for _ in range(rng.integers(3, 9)):
        start, end = rng.integers(32, 64, 2).tolist(), rng.integers(12, 84, 2).tolist()
        cv2.line(figure, start, end, (255,), int(rng.integers(3, 22)), cv2.LINE_AA)
    paint = random_colour(rng)
    for _ in range(rng.integers(4)):
        paint = blend(paint, random_colour(rng), ramp(noise(rng, base.shape, rng.uniform(8, 30)), 0.3, 0.5))
    relief = cv2.distanceTransform(figure, cv2.DIST_L2, 3) / 4 + noise(rng, base.shape, 9) * rng.uniform(0, 0.5)
    return _solid(base | figure, blend(random_colour(rng), paint, figure / np.float32(255)), relief, rng)


def _slab(fonts: Fonts, rng: np.random.Generator) -> Sprite:
    """A pencil, an eraser, a card, or a blank block."""
    mask, stripes = np.zeros((2, SIDE, SIDE), np.uint8)
    width, turn = rng.choice([rng.uniform(5, 12), rng.uniform(20, 44)]), rng.uniform(0, 180)
    for layer, size in ((mask, (82, width)), (stripes, (rng.uniform(30, 82), width * rng.uniform(0.2, 1)))):
        cv2.fillConvexPoly(layer, cv2.boxPoints((MIDDLE, size, turn)).astype(np.int32), (255,), cv2.LINE_AA)
    colours = blend(random_colour(rng), random_colour(rng), stripes / np.float32(255) * rng.uniform())
    colours = blend(colours, random_colour(rng), _writing(fonts, rng, (0.1, 0.3), 4) * (rng.random() < 0.6))
    return _solid(mask, colours, np.minimum(cv2.distanceTransform(mask, cv2.DIST_L2, 3), 3) / 3, rng)


def _plug(rng: np.random.Generator) -> Sprite:
    """A plug or a ferrite bead, on its cable."""
    mask, ribs = np.zeros((2, SIDE, SIDE), np.uint8)
    turn, size = rng.uniform(0, 360), rng.uniform((45, 28), (72, 50))
    along = turned(turn)[:, 0]
    cable = (MIDDLE + np.outer((-70, 70 * int(rng.integers(2))), along) + rng.normal(0, 3, (2, 2))).astype(np.int32)
    cv2.polylines(mask, [cable], False, (255,), int(rng.integers(7, 18)), cv2.LINE_AA)
    body = [cv2.boxPoints((MIDDLE, (size - 10).tolist(), turn)).astype(np.int32)]
    cv2.polylines(cv2.fillPoly(mask, body, (255,)), body, True, (255,), 10, cv2.LINE_AA)
    for place in MIDDLE + np.outer(rng.uniform(-0.4, 0.4, rng.integers(5)), along) * size[0]:
        rib = cv2.boxPoints((place.tolist(), (3, size[1] * rng.uniform(0.1, 0.8)), turn)).astype(np.int32)
        cv2.fillConvexPoly(ribs, rib, (255,), cv2.LINE_AA)
    colour = random_colour(rng) if rng.random() < 0.3 else np.full(3, rng.choice([0.06, 0.12, 0.2, 0.9]), np.float32)
    relief = np.sqrt(cv2.distanceTransform(mask, cv2.DIST_L2, 3)) - ribs / np.float32(255)
    return _solid(mask, blend(colour, colour * 0.6, ribs / np.float32(255)), relief, rng)


def _printed(fonts: Fonts, rng: np.random.Generator) -> Sprite:
    """Ink straight on the table: a number, bare or in a thin box or ring."""
    border = np.zeros((SIDE, SIDE), np.uint8)
    if rng.random() < 0.45:
        sides = int(rng.choice([4, 4, 4, 6, 24]))
        angles = np.arange(sides) * 2 * np.pi / sides + rng.uniform(0, 7)
        ring = np.column_stack([np.cos(angles), np.sin(angles)]) * 45 + MIDDLE
        cv2.polylines(border, [ring.astype(np.int32)], True, (255,), int(rng.integers(1, 4)), cv2.LINE_AA)
    ink = np.maximum(border / np.float32(255), _writing(fonts, rng, (0.25, 0.45) if border.any() else (0.25, 0.7), 3))
    return Sprite(np.full((SIDE, SIDE, 3), random_colour(rng) * 255, np.uint8), ink)


def _specks(rng: np.random.Generator) -> Sprite:
    """Dust, crumbs, holes or polka dots: pips with no die round them."""
    mask, radius, count = np.zeros((SIDE, SIDE), np.uint8), rng.uniform(1.5, 13), rng.choice([1, 1, 1, 2, 3, 5, 9])
    pitch = turned(rng.uniform(0, 360)) * max(radius * 2.6, rng.uniform(14, 26))
    in_rows, ragged = rng.random() < 0.3, rng.random() < 0.6
    for index in range(count):
        spot = pitch @ rng.integers(-1, 2, 2) if in_rows else rng.normal(0, 20 if index else 3, 2)
        axes = radius * (rng.uniform(0.4, 1.2, 2) if ragged else np.ones(2)) + 0.5
        centre = (spot + MIDDLE).astype(int).tolist()
        cv2.ellipse(mask, centre, axes.astype(int).tolist(), rng.uniform(0, 180), 0, 360, (255,), -1, cv2.LINE_AA)
    alpha = cv2.GaussianBlur(mask, (0, 0), rng.uniform(0.4, 2)).astype(np.float32) / 255
    colour = random_colour(rng) if rng.random() < 0.4 else np.full(3, rng.choice([0.05, 0.95]))
    return Sprite(np.full((SIDE, SIDE, 3), colour * 255, np.uint8), alpha)


def _page(fonts: Fonts, rng: np.random.Generator) -> Sprite:
    """Rows of numbers, perhaps ruled into boxes, as on a character sheet."""
    ink, count, ruled = np.zeros((SIDE, SIDE), np.float32), int(rng.integers(2, 5)), rng.random() < 0.5
    cell, digits = SIDE // count, fonts.digits(rng)
    for row, column in np.ndindex(count, count):
        mark = Mark(numeral(str(rng.integers(21)), digits, 4), 0.9 * FACE_REACH, 0)
        box = ink[row * cell : (row + 1) * cell, column * cell : (column + 1) * cell]
        box[:] = ink_face([mark], cell) / 255
        box[0] = box[:, 0] = ruled
    return Sprite(np.full((SIDE, SIDE, 3), random_colour(rng) * rng.uniform(0, 255), np.uint8), ink)


def random_tray(fonts: Fonts, rng: np.random.Generator) -> Sprite:
    """A whole dice tray from afar: a floor within a rim, square, six-sided or round, perhaps with a maker's mark."""
    sides, squeeze = int(rng.choice([4, 4, 4, 6, 8, 32])), np.array([1, min(rng.uniform(0.6, 1.3), 1)])
    ring = np.array([turned((side + 0.5) * 360 / sides)[:, 0] for side in range(sides)]) * squeeze * 45
    ring = ring @ turned(rng.uniform(0, 360))
    mask, floor = np.zeros((2, SIDE, SIDE), np.uint8)
    for layer, share in ((mask, 1), (floor, rng.uniform(0.78, 0.95))):
        cv2.fillConvexPoly(layer, (ring * share + MIDDLE).astype(np.int32), (255,), cv2.LINE_AA)
    rim = random_colour(rng)
    colours = blend(rim, random_colour(rng) if rng.random() < 0.75 else rim * 0.85, floor / np.float32(255))
    colours = blend(colours, random_colour(rng), _writing(fonts, rng, (0.1, 0.3)) * (rng.random() < 0.2))
    return _solid(mask, colours, cv2.blur(mask - np.minimum(floor, mask), (3, 3)) / np.float32(255), rng)


def random_clutter(fonts: Fonts, rng: np.random.Generator) -> Sprite:
    """A thing that fills its sprite."""
    if rng.random() < 0.5:
        return (_bead, _miniature, _specks, _plug)[rng.choice(4, p=[0.13, 0.23, 0.4, 0.24])](rng)
    return (_coin, _slab, _printed, _page)[rng.choice(4, p=[0.33, 0.17, 0.38, 0.12])](fonts, rng)


def random_hand(die_size: float, rng: np.random.Generator) -> tuple[Sprite, Array]:
    """A hand, and the way from its middle to its fingertips."""
    side, turn = int(min(die_size * rng.uniform(6, 12), 520)), rng.uniform(0, 360)
    reach = np.array([np.sin(np.radians(turn)), -np.cos(np.radians(turn))]) * side * 0.36
    return draw_hand(side, turn, int(rng.integers(2**31))), reach
