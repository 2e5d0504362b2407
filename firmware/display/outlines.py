"""The outlines of dice and marks, from -1 to 1 each way. The screen and the web page both draw them."""

from enum import Enum
from math import cos, pi, radians, sin
from typing import NamedTuple

from engine.kinds import Kind
from engine.outcome import Tone
from firmware.display.area import Point


def ring(corners: int, *radii: float, down: float = 0) -> tuple[Point, ...]:
    """A regular polygon with a corner at the top; with two radii, a star."""
    turns = [(2 * pi * corner / corners, radii[corner % len(radii)]) for corner in range(corners)]
    return tuple((radius * sin(turn), down - radius * cos(turn)) for turn, radius in turns)


def _quartered(*points: Point) -> tuple[Point, ...]:
    """The top right quarter of an outline, turned to make all four."""
    return tuple((x * c - y * s, x * s + y * c) for c, s in ((1, 0), (0, 1), (-1, 0), (0, -1)) for x, y in points)


def _arc(radius: float, degrees: range) -> tuple[Point, ...]:
    return tuple((1.1 * radius * sin(radians(turn)), 0.1 - 1.1 * radius * cos(radians(turn))) for turn in degrees)


class Icon(Enum):
    TICK = ((-1, 0.1), (-0.66, -0.24), (-0.3, 0.12), (0.66, -0.84), (1, -0.5), (-0.3, 0.8))
    CROSS = _quartered((0, -0.34), (0.52, -0.86), (0.86, -0.52))
    UP = ((0, -0.85), (0.95, 0.75), (-0.95, 0.75))
    DOWN = ((0, 0.85), (0.95, -0.75), (-0.95, -0.75))
    NEXT = ((0.7, 0), (-0.6, 0.85), (-0.6, -0.85))
    STAR = ring(10, 1.04, 0.48, down=0.08)
    DOT = ring(24, 1)
    STRIKE = ((-1, 0.9), (0.9, -1), (1, -0.9), (-0.9, 1))
    SPARK = ring(16, 1.08, 0.36, 0.72, 0.36)
    WAVE = tuple((side * x / 6, side * 0.24 + 0.34 * sin(side * x * pi / 6)) for side in (1, -1) for x in range(-6, 7))
    BOLT = ((0.55, -1), (0.2, -0.2), (0.75, -0.2), (-0.5, 1), (-0.15, 0.2), (-0.75, 0.2))
    TURN = ((0.1, -1), (0.85, -0.5), (0.1, 0), *_arc(0.3, range(0, -271, -30)), *_arc(0.76, range(-270, 1, 30)))


TONE_MARKS = {
    Tone.NEUTRAL: None,
    Tone.CRITICAL: Icon.SPARK,
    Tone.SUCCESS: Icon.TICK,
    Tone.PARTIAL: Icon.WAVE,
    Tone.FAILURE: Icon.CROSS,
    Tone.FUMBLE: Icon.BOLT,
}


class DieOutline(NamedTuple):
    outline: tuple[Point, ...]
    face: tuple[Point, ...]
    number_down: float
    number_size: float
    """The numeral's place and size, as shares of the die's width."""


_TEN = ((0, -1), (0.96, -0.16), (0.96, 0.3), (0, 1), (-0.96, 0.3), (-0.96, -0.16))
_TEN_FACE = ((0, -1), (0.68, 0.32), (0, 0.68), (-0.68, 0.32))
SHAPES = {
    Kind.D4: DieOutline(ring(3, 1.15, down=0.28), ring(3, 0.88, down=0.28), 0.13, 0.46),
    Kind.D6: DieOutline(_quartered((0.72, -0.86), (0.86, -0.72)), _quartered((0.68, -0.68)), 0, 0.6),
    Kind.D8: DieOutline(ring(4, 1), ((0, -1), (0.62, 0.38), (-0.62, 0.38)), -0.01, 0.5),
    Kind.D10: DieOutline(_TEN, _TEN_FACE, 0.02, 0.48),
    Kind.D12: DieOutline(ring(10, 1), ring(5, 0.74), 0.01, 0.52),
    Kind.D20: DieOutline(ring(6, 1), ring(3, 0.74), 0.02, 0.46),
    Kind.D100: DieOutline(_TEN, _TEN_FACE, 0.02, 0.44),
}
