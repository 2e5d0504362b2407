"""Lines up the marks on two pictures, and says how well they agree.

A window is a 2 by 3 map from the unit disc into a picture. `Canvas.turns` tries every turn and some shifts at once,
roughly; `Pattern.align` then fits the best of those exactly.
"""

from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np

from vision.die import Array, Image
from vision.geometry import crops

_RADIUS, _SIDE = 15, 48
"""A window is drawn with room round it, to shift and stretch into."""
_MIDDLE = np.full(2, (_SIDE - 1) / 2)
_OUT = np.hypot(*np.mgrid[:_SIDE, :_SIDE] - _MIDDLE[0]).astype(np.float32) / _RADIUS
DISC = np.clip((1.04 - _OUT) / 0.4, 0, 1)
RIM = DISC * np.clip((_OUT - 0.25) / 0.3, 0.2, 1)
_WIDEST_STROKE = (11, 11)
_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 3e-3)

_ANGLES, _RADII = 40, (np.arange(7, dtype=np.float32) + 0.7) / 7.3
_SPOKES = np.array([crops.turned(360 * turn / _ANGLES)[:, 0] for turn in range(_ANGLES)])
_SHIFTS = np.vstack([[0, 0], _SPOKES[::7] * 0.15, _SPOKES[::3] * 0.29]) * _RADIUS
_RINGS = (_MIDDLE + _SHIFTS[:, None, None] + _RADII[:, None, None] * _SPOKES * _RADIUS).astype(np.float32)


def squared(affine: Array) -> Array:
    return np.concatenate([affine, [[0, 0, 1]]])


def _drawn(pixels: Image, window: Array) -> tuple[Image, Array]:
    """A window and its surroundings, straightened, and the map from that to the picture."""
    frame, double = (crops.square_frame(window[:, 2], window[:, :2] * _SIDE / _RADIUS, _SIDE * n) for n in (1, 2))
    drawing = crops.warped(pixels, double, 2 * _SIDE, cv2.BORDER_REPLICATE)
    return cv2.resize(drawing, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA), squared(frame)


def details(pixels: Image, window: Array) -> Array:
    """How the colour of each pixel in a window differs from its surroundings."""
    drawing, _ = _drawn(pixels, window)
    return (drawing.astype(np.float32) - cv2.medianBlur(drawing, 17))[DISC > 0.9]


def ink_of(apart: Array) -> Array:
    """From `details`: the mix of blue, green and red in which marks stand out best from the body, and are bright."""
    along = apart @ np.linalg.eigh(apart.T @ apart)[1][:, -1]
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
        drawing, self.to_picture = _drawn(pixels, window)
        if ink is None:
            steps = cv2.morphologyEx(drawing, cv2.MORPH_GRADIENT, np.ones((3, 3))).mean(axis=2, dtype=np.float32)
            strokes = cv2.GaussianBlur(steps, (5, 5), 1)
        else:
            plain = cv2.GaussianBlur(drawing.astype(np.float32) @ ink, (5, 5), 0.72)
            strokes = cv2.morphologyEx(plain, cv2.MORPH_TOPHAT, np.ones(_WIDEST_STROKE))
        self.marks = strokes - cv2.blur(strokes, _WIDEST_STROKE)

    def spectra(self, shifts: int | None = None) -> Array:
        """Rings about each shifted middle, as Fourier series: waves by shifts by rings."""
        points, smooth = _RINGS[:shifts].reshape(-1, _ANGLES, 2), cv2.GaussianBlur(self.marks, (5, 5), 1)
        rings = cv2.remap(smooth, points, None, cv2.INTER_LINEAR).reshape(-1, len(_RADII), _ANGLES)  # type: ignore[call-overload]
        rings *= np.sqrt(_RADII * np.clip((1.1 - _RADII) / 0.3, 0, 1))[:, None]
        return np.fft.rfft(rings / (np.sqrt((rings * rings).sum(axis=(1, 2), keepdims=True)) + 1e-3)).transpose(2, 0, 1)

    def turns(self, others: Array) -> Array:
        """Correlations with other canvases' unshifted `spectra`: those by shifts by turns."""
        return np.fft.irfft((self.spectra() @ others.conj().transpose(0, 2, 1)).T)


def placings(turns: Array) -> list[Array]:
    """Where one canvas fits best; then, if its marks are nearly symmetrical, the best other way round."""
    first = np.unravel_index(turns.argmax(), turns.shape)
    others = turns * (_SPOKES @ _SPOKES[first[1]] < 0.7)
    best = [first, np.unravel_index(others.argmax(), turns.shape)][: 1 + (others.max() > turns.max() - 0.06)]
    linears = [(_MIDDLE + _SHIFTS[shift], crops.turned(360 * int(turn) / _ANGLES) * _SIDE) for shift, turn in best]
    return [squared(crops.square_frame(middle, linear, _SIDE)) for middle, linear in linears]


class Fit(NamedTuple):
    score: float
    """The correlation of the marks, from -1 to 1."""
    flaw: float
    """The worst local disagreement, such as a missing pip or stroke, as a share of the strongest mark."""
    gain: float
    """How many times as strong as the pattern the marks are."""
    place: Array
    """The 3 by 3 map from the pattern's pixels to those of the marks."""


class Pattern:
    """Taught marks, ready to be found among others."""

    def __init__(self, marks: Array, weights: Array, most_stretch: float = 1.3) -> None:
        """With no limit to the stretch, one mark could be bent into another."""
        self._most_stretch = most_stretch
        left, top, width, height = cv2.boundingRect((weights > 0).view(np.uint8))
        self._marks, self._weights = (each[top : top + height, left : left + width].copy() for each in (marks, weights))
        self._corner = np.array([[1.0, 0, left], [0, 1, top], [0, 0, 1]])
        self._mask = (self._weights > 0.3).astype(np.uint8)
        self.unit, self._length = self._normalised(self._marks)
        self.contrast = self._length / cv2.norm(weights)
        """In grey levels."""

    def slide(self, marks: Array) -> Array:
        """The best place to be had by shifting alone."""
        corner = cv2.minMaxLoc(cv2.matchTemplate(marks, self.unit * self._weights, cv2.TM_CCORR))[3]
        return squared(np.column_stack([np.eye(2), corner - self._corner[:2, 2]]))

    def align(self, marks: Array, place: Array) -> Fit:
        place = place @ self._corner
        with suppress(cv2.error):  # marks that have nothing in common do not converge
            cut, still = self._cut(marks, place), np.eye(2, 3, dtype=np.float32)
            move = cv2.findTransformECC(cut, self._marks, still, cv2.MOTION_AFFINE, _UNTIL, self._mask, 1)[1]
            most, least = cv2.SVDecomp(move[:, :2])[0].ravel().tolist()
            if 1 / self._most_stretch < least and most < self._most_stretch * min(least * 1.1, 1):
                place = place @ squared(cv2.invertAffineTransform(move))
        unit, length = self._normalised(self._cut(marks, place))
        flaw = _strongest(unit - self.unit) / (_strongest(self.unit) + 1e-6)
        return Fit(float(np.vdot(unit, self.unit)), flaw, length / self._length, place @ np.linalg.inv(self._corner))

    def _cut(self, marks: Array, place: Array) -> Array:
        flags, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, self._marks.shape[::-1]
        return cv2.warpAffine(marks, place[:2], size, flags=flags, borderMode=cv2.BORDER_REPLICATE)

    def _normalised(self, cut: Array) -> tuple[Array, float]:
        weighted = (cut - cv2.mean(cut, self._mask)[0]) * self._weights
        return weighted / (length := cv2.norm(weighted) + 1e-3), length


def _strongest(marks: Array) -> float:
    return cv2.norm(cv2.blur(marks, (3, 3)), cv2.NORM_INF)


def preference(seen: Canvas, first: Canvas, second: Canvas) -> float:
    """Looks only where two aligned marks differ: 1 if what is seen there is the first, -1 if the second.

    Marks that hardly differ give nearly 0, whatever is seen.
    """
    cut, one, other = ((each.marks * np.clip((1.06 - _OUT) / 0.15, 0, 1)).ravel() for each in (seen, first, second))
    one, other = one / (np.linalg.norm(one) + 1e-3), other / (np.linalg.norm(other) + 1e-3)
    shared, apart = (one + other) / 2, (one - other) / 2
    cut = cut * (shared @ shared) / max(cut @ shared, 1e-3)
    telling = np.sign(apart) * np.maximum(np.abs(apart) - np.abs(shared).max() * 0.08, 0)
    return float((cut - shared) @ telling / (apart @ telling + 0.001))
