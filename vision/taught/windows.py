"""Compares the marks in a window on one picture with those in a window on another.

A window is a 2 by 3 map from the unit disc into a picture. There are two steps: `Rings` tries every turn and some
shifts at once, roughly; `Pattern.align` then fits the best of those exactly, and says how well the marks agree.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from vision.die import Array, Image
from vision.geometry import crops

_RADIUS = 15
_SIDE = 2 * _RADIUS + 2
_CANVAS = 48
"""A window is drawn with room round it, to shift and stretch into."""
_FINEST_STROKE = np.ones((3, 3), np.uint8)
_WIDEST_STROKE = np.ones((11, 11), np.uint8)
_RADII, _ANGLES, _WAVES = 7, 40, 14
_X, _Y = np.meshgrid(*[(np.arange(_SIDE) - (_SIDE - 1) / 2) / _RADIUS] * 2)
DISC = np.clip((1.04 - np.hypot(_X, _Y)) / 0.4, 0, 1).astype(np.float32)
RIM = DISC * np.clip((np.hypot(_X, _Y) - 0.25) / 0.3, 0.2, 1)
_WIDE_DISC = np.clip((1.06 - np.hypot(_X, _Y)) / 0.15, 0, 1)


def _from_pixels(side: int, radius: float) -> Array:
    """The 3 by 3 map from a square's pixels to the disc of this radius in its middle."""
    shift = -(side - 1) / 2 / radius
    return np.array([[1 / radius, 0, shift], [0, 1 / radius, shift], [0, 0, 1]])


_FROM_PATTERN, _FROM_DOUBLE_CANVAS = _from_pixels(_SIDE, _RADIUS), _from_pixels(2 * _CANVAS, 2 * _RADIUS)
_FROM_CANVAS = _from_pixels(_CANVAS, _RADIUS)
_TO_CANVAS = np.linalg.inv(_FROM_CANVAS)[:2]
_GREY = np.full(3, 1 / 3, np.float32)
_IN_PLACE = np.eye(3)

# Shift across and down, turn, zoom, stretch and shear; and how far each may go, lest one mark be bent into another.
_MOVES = np.pad(
    [
        [0, 0, 1, 0, 0, 0],
        [0, 0, 0, 0, 0, 1],
        [0, -1, 0, 1, 0, 0],
        [1, 0, 0, 0, 1, 0],
        [1, 0, 0, 0, -1, 0],
        [0, 1, 0, 1, 0, 0],
    ],
    ((0, 0), (0, 3)),
).astype(float)
_MOST_MOVES = np.array([0.35, 0.35, 0.25, 0.2, 0.11, 0.11])

_SHIFTS = np.array(
    [[0, 0], *(crops.turned(60 * k)[0] * 0.15 for k in range(6)), *(crops.turned(30 * k)[0] * 0.29 for k in range(12))]
)
_radii, _angles = (np.arange(_RADII) + 0.7) / (_RADII + 0.3), np.arange(_ANGLES) * 2 * np.pi / _ANGLES
_spokes = np.stack([np.cos(_angles), np.sin(_angles)], -1)[:, None, None]
_RING_POINTS = ((_spokes * _radii[:, None] + _SHIFTS[:, None]) * _RADIUS + (_CANVAS - 1) / 2).astype(np.float32)
_RING_WEIGHTS = np.sqrt(_radii * np.clip((1.1 - _radii) / 0.3, 0, 1)).astype(np.float32)
_OTHER_WAYS = (np.cos(_angles[:, None] - _angles) < 0.7).astype(np.float32)
_phases = np.outer(np.arange(_WAVES), _angles)
_TO_WAVES = np.stack([np.cos(_phases), -np.sin(_phases)], -1).transpose(1, 0, 2).reshape(_ANGLES, -1).astype(np.float32)
_TO_WAVES[:, :2] *= 0.5**0.5  # every other wave stands for its mirror image too
_TO_TURNS = np.stack([np.cos(_phases), -np.sin(_phases)], 1).reshape(-1, _ANGLES).astype(np.float32)


def _placed(column: int) -> Array:
    """The 3 by 3 map that turns and shifts a disc, for one column of rough scores."""
    turn, (across, down) = _angles[column % _ANGLES], _SHIFTS[column // _ANGLES]
    cos, sin = math.cos(turn), math.sin(turn)
    return np.array([[cos, -sin, across], [sin, cos, down], [0, 0, 1]])


def squared(window: Array) -> Array:
    return np.concatenate([window, _IN_PLACE[2:]])


def drawn(pixels: Image, window: Array) -> Image:
    """A window and its surroundings, straightened."""
    if math.hypot(*window[0, :2].tolist()) < 1.6 * _RADIUS:
        return crops.warped(pixels, window @ _FROM_CANVAS, _CANVAS, cv2.BORDER_REPLICATE)
    double = crops.warped(pixels, window @ _FROM_DOUBLE_CANVAS, 2 * _CANVAS, cv2.BORDER_REPLICATE)
    return cv2.resize(double, (_CANVAS, _CANVAS), interpolation=cv2.INTER_AREA)


def details(pixels: Image, window: Array) -> Array:
    """How the colour of each pixel in a window differs from its surroundings."""
    drawing, edge = drawn(pixels, window), (_CANVAS - _SIDE) // 2
    return (drawing.astype(np.float32) - cv2.medianBlur(drawing, 17))[edge:-edge, edge:-edge][DISC > 0.9]


def ink_of(apart: Array) -> Array:
    """From `details`: the mix of blue, green and red in which marks stand out best from the body, and are bright."""
    way = np.linalg.eigh(apart.T @ apart)[1][:, -1]
    along = apart @ way
    along *= np.sign(np.sum(along**3)) or 1
    ink, body = apart[along >= np.quantile(along, 0.93)].mean(axis=0), apart[along <= np.quantile(along, 0.65)]
    # Fisher's discriminant, held back from the mixes that JPEG and white balance spoil.
    mix = np.linalg.solve(np.cov(body.T) + np.eye(3) * (ink @ ink * 0.02 + 1), ink)
    return (mix / (np.abs(mix).sum() + 1e-9)).astype(np.float32)


class Canvas:
    """The marks in and round a window: strokes of one ink, without the shading and the edges of faces.

    With no ink, it holds the edges instead, whichever side of them is the brighter.
    """

    def __init__(self, pixels: Image, window: Array, ink: Array | None) -> None:
        self.window = window
        drawing = drawn(pixels, window)
        if ink is None:
            steps = cv2.morphologyEx(drawing, cv2.MORPH_GRADIENT, _FINEST_STROKE).astype(np.float32) @ _GREY
            strokes = cv2.GaussianBlur(steps, (5, 5), 1)
        else:
            plain = cv2.GaussianBlur(drawing.astype(np.float32) @ ink, (5, 5), 0.72)
            strokes = cv2.morphologyEx(plain, cv2.MORPH_TOPHAT, _WIDEST_STROKE)
        self.marks = strokes - cv2.blur(strokes, (11, 11))

    def cut(self, place: Array = _IN_PLACE) -> Array:
        return crops.warped(self.marks, _TO_CANVAS @ place @ _FROM_PATTERN, _SIDE, cv2.BORDER_REPLICATE).ravel()

    def waves(self, shifts: int = len(_SHIFTS)) -> Array:
        """Rings about each shifted middle, as Fourier series of unit length: waves by shifts by rings."""
        points = _RING_POINTS[:, :shifts].reshape(_ANGLES, -1, 2)
        rings = cv2.remap(cv2.GaussianBlur(self.marks, (5, 5), 1), points, None, cv2.INTER_LINEAR)  # type: ignore[call-overload]
        waves = (rings.T @ _TO_WAVES).reshape(shifts, _RADII, -1) * _RING_WEIGHTS[:, None]
        waves /= np.sqrt(np.einsum("srw,srw->s", waves, waves))[:, None, None] + 1e-3
        return waves.view(np.complex64).transpose(2, 0, 1)


class Rings:
    """Many canvases, to be compared with another at every turn."""

    def __init__(self, waves: Array) -> None:
        self._waves = np.ascontiguousarray(waves)

    @classmethod
    def of(cls, canvases: list[Canvas]) -> "Rings":
        return cls(np.concatenate([canvas.waves(1) for canvas in canvases], axis=1).conj().transpose(0, 2, 1))

    @classmethod
    def joined(cls, parts: list["Rings"]) -> "Rings":
        return cls(np.concatenate([part._waves for part in parts], axis=2))

    @classmethod
    def from_bytes(cls, content: bytes) -> "Rings":
        numbers = np.frombuffer(content, np.int8).astype(np.float32) / np.float32(127)
        return cls(numbers.view(np.complex64).reshape(_WAVES, _RADII, -1))

    def to_bytes(self) -> bytes:
        return (self._waves.view(np.float32) * 127).round().astype(np.int8).tobytes()

    def __len__(self) -> int:
        return self._waves.shape[2]

    def compare(self, waves: Array) -> Array:
        """Correlations: canvases by (shifts by turns). `placings` explains a row."""
        products = np.ascontiguousarray((waves @ self._waves).transpose(2, 1, 0)).view(np.float32)
        return (products.reshape(-1, 2 * _WAVES) @ _TO_TURNS).reshape(len(products), -1)

    @staticmethod
    def placings(scores: Array) -> Iterator[Array]:
        """Where one canvas fits best; then, if its marks are nearly symmetrical, the best other way round."""
        first = int(scores.argmax())
        yield _placed(first)
        others = (scores.reshape(-1, _ANGLES) * _OTHER_WAYS[first % _ANGLES]).ravel()
        if others[second := int(others.argmax())] > scores[first] - 0.06:
            yield _placed(second)


class Fit(NamedTuple):
    score: float
    """The correlation of the marks, from -1 to 1."""
    flaw: float
    """The worst local disagreement, such as a missing pip or stroke, as a share of the strongest mark."""
    gain: float
    """How many times as strong as the pattern the marks are."""
    place: Array
    """The 3 by 3 map from the pattern's disc to the other canvas's."""


class Pattern:
    """The marks in one window, ready to be found in others."""

    def __init__(self, canvas: Canvas, weights: Array) -> None:
        self.window = canvas.window
        self.from_picture = squared(cv2.invertAffineTransform(canvas.window))
        self._marks = canvas.cut()
        self._weights = weights.astype(np.float32).ravel()
        weighted = self._marks * self._weights
        self._length = math.sqrt(weighted @ weighted) + 1e-3
        self.contrast = self._length / math.sqrt(self._weights @ self._weights)
        """In grey levels."""
        self._unit = weighted / self._length

    @cached_property
    def _solver(self) -> Array:
        """Takes a cut to the six numbers that would better its place, and to its gain: Lucas and Kanade's method."""
        down, across = (each * _RADIUS for each in np.gradient(self._marks.reshape(_SIDE, _SIDE)))
        slopes = _MOVES[:, :6] @ np.array([across * _X, across * _Y, across, down * _X, down * _Y, down]).reshape(6, -1)
        slopes *= self._weights / self._length
        slopes -= np.outer(slopes @ self._unit, self._unit)
        solver = np.linalg.inv(slopes @ slopes.T + np.eye(6) * 0.3) @ slopes
        return (np.vstack([solver, self._unit]) * self._weights).astype(np.float32)

    def align(self, canvas: Canvas, place: Array, steps: int = 6) -> Fit:
        start, moved, cut = place, np.zeros(6), canvas.cut(place)
        for _ in range(steps):
            solved = self._solver @ cut
            if solved[6] <= 0:
                break
            further = np.minimum(np.maximum(moved + solved[:6] / solved[6], -_MOST_MOVES), _MOST_MOVES)
            if cv2.norm(further - moved, cv2.NORM_INF) < 0.016:
                break
            moved = further
            place = start - start @ (moved @ _MOVES).reshape(3, 3)
            cut = canvas.cut(place)
        cut *= self._weights
        length = math.sqrt(cut @ cut) + 1e-3
        cut /= length
        return Fit(float(cut @ self._unit), _worst(cut - self._unit) / self._strongest, length / self._length, place)

    @cached_property
    def _strongest(self) -> float:
        return _worst(self._unit) + 1e-6


def _worst(marks: Array) -> float:
    return cv2.norm(cv2.blur(marks.reshape(_SIDE, _SIDE), (3, 3)), cv2.NORM_INF)


def preference(seen: Canvas, first: Canvas, second: Canvas) -> float:
    """Looks only where two aligned marks differ: 1 if what is seen there is the first, -1 if the second.

    Marks that hardly differ give nearly 0, whatever is seen.
    """
    weights = _WIDE_DISC.ravel()
    cut, one, other = (each.cut() * weights for each in (seen, first, second))
    one, other = one / (np.linalg.norm(one) + 1e-3), other / (np.linalg.norm(other) + 1e-3)
    shared, apart = (one + other) / 2, (one - other) / 2
    cut = cut * (shared @ shared) / max(cut @ shared, 1e-3)
    telling = np.sign(apart) * np.maximum(np.abs(apart) - np.abs(shared).max() * 0.08, 0)
    return float((cut - shared) @ telling / (apart @ telling + 0.001))
