"""Compares a tetrahedral d4 with its templates, side by side.

From above, each side is a steep sliver with three small marks, and every side has the same layout. So the sides are
straightened at full detail, each is fitted to every taught side, and all that are in view decide together.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from vision.die import Array, Image
from vision.geometry import crops

NO_MATCH = 1.0
_LEAST_SHARE = 0.25
"""A side is in view if it has this share of the largest one's area."""
_HOPELESS = 0.4
_LEAST_GAINS = (0, 0.5, 0.65, 0.7, 0.7)
"""For each step of a fit: how well some taught side must correlate by then, for the step to be worth taking."""
_NOISE = 0.01
_WIDTH, _HEIGHT, _ROOM = 56, 24, 8
_STRIP = (_WIDTH + 2 * _ROOM, _HEIGHT + 2 * _ROOM)
_TRIANGLE = np.array([[_WIDTH / 2, 0], [_WIDTH, _HEIGHT], [0, _HEIGHT]], np.float32) + _ROOM
_SLIDE, _MOST_MOVE = 4, 6
"""Pixels."""


def _shares(across: Array, down: Array) -> Array:
    """Of the tip, the right corner and the left. `across` runs from -0.5 to 0.5, and `down` from 0 to 1."""
    return np.stack([1 - down, down / 2 + across, down / 2 - across], -1)


_rows, _columns = np.mgrid[: _STRIP[1], : _STRIP[0]].astype(np.float32)
_across, _down = (_columns - _ROOM) / _WIDTH - 0.5, (_rows - _ROOM) / _HEIGHT
_weights = np.clip((_shares(_across, _down).min(axis=-1) - 0.02) / 0.06, 0, 1)
_INSIDE, _CLEAR_OF_EDGES = _weights > 0, _shares(_across, _down).min(axis=-1) > 0.13
_WEIGHTS, _PIXELS = _weights[_INSIDE], np.stack([_columns[_INSIDE], _rows[_INSIDE]])
_MEAN = _WEIGHTS**2 / (_WEIGHTS @ _WEIGHTS)
_AFFINE = np.stack([np.ones_like(_WEIGHTS), _across[_INSIDE] * 2, _down[_INSIDE] * 2 - 4 / 3])

_PLAN_RADIUS, _PLAN_SIDE = 36, 88
_STROKE = np.ones((7, 7), np.uint8)
_grid = np.mgrid[-4:5, -4:5].reshape(2, -1).T
_TIP_SEARCH = [
    (_grid[np.hypot(*_grid.T) < reach] * step).astype(np.float32) for reach, step in ((4.3, 3.6), (1.5, 1.8))
]
_samples = _shares(*np.mgrid[-0.5:0.51:0.05, 0.06:1:0.1]).reshape(-1, 3).astype(np.float32)
_SAMPLES = _samples[_samples.min(axis=1) > 0.04]
_NEXT = [1, 2, 0]
_SAME_LAYOUT = 0.5
_LEAST_SIDE = 0.06  # of the base


def _triangles(tip: Array, base: Array) -> tuple[Array, Array]:
    """The three upper sides, each clockwise from the tip, and their areas: negative where turned away."""
    spokes = base - base.mean(axis=0)
    first = base[np.argsort(np.arctan2(spokes[:, 1], spokes[:, 0]))]
    second = first[_NEXT]
    (x1, y1), (x2, y2) = (first - tip).T, (second - tip).T
    return np.stack([np.broadcast_to(tip, first.shape), first, second], axis=1), (x1 * y2 - y1 * x2) / 2


def side_details(pixels: Image, corners: Array) -> Array:
    """How the colour of each pixel on the sides differs from that of its side. The rounded edges are left out."""
    triangles, areas = _triangles(corners[0], corners[1:])
    middles = [_strip(pixels, each)[_CLEAR_OF_EDGES] for each in triangles[areas >= np.median(areas)]]
    return np.concatenate([each - np.median(each, axis=0) for each in middles])


def _in_view(areas: Array) -> Array:
    """Each side's share of the largest. That one always counts, so that a damaged template is only a poor match."""
    shares = (areas - areas.max()) / max(areas.max(), 1) + 1
    return np.where(shares > _LEAST_SHARE, shares, 0)


def _strip(pixels: Image, triangle: Array) -> Array:
    to_pixels = cv2.getAffineTransform(_TRIANGLE, triangle.astype(np.float32))
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(pixels, to_pixels, _STRIP, flags=flags, borderMode=cv2.BORDER_REPLICATE).astype(np.float32)


class Sides:
    """The three upper sides of one die, clockwise."""

    def __init__(self, pixels: Image, corners: Array, ink: Array, trust_tip: bool = False) -> None:
        self._pixels, self._ink = pixels, ink
        self._triangles, areas = _triangles(corners[0] if trust_tip else _tip(pixels, corners, ink), corners[1:])
        self.corners = np.vstack([self._triangles[0, 0], self._triangles[:, 1]])
        """The tip, then each side's first base corner."""
        self.shares = _in_view(areas)

    def marks(self, side: int) -> Array:
        """One side, straightened, with its ink bright on nothing."""
        inked = _strip(self._pixels, self._triangles[side]) @ self._ink
        body = np.sort(inked[_INSIDE])[len(_WEIGHTS) * 45 // 100]
        return cv2.GaussianBlur(np.maximum(inked - body, 0), (0, 0), 0.7)


class _Patterns(NamedTuple):
    """A row for each taught side."""

    solvers: Array
    """Take a cut to the six numbers that would better its place, and to its gain: Lucas and Kanade's method."""
    spans: Array
    """The marks, and what a steeper slant would blur them by."""


class SideFit(NamedTuple):
    row: int
    misfit: float
    """The share of the seen marks that the template leaves unexplained."""
    across: Array
    """The 2 by 3 map from the template's pixels to those of the die that was seen."""


class TaughtSides:
    def __init__(self, templates: Sequence[Sides]) -> None:
        self._corners = [each.corners for each in templates]
        self._in_view = np.array([each.shares > 0 for each in templates])
        self.all_in_view: Array = self._in_view.sum(axis=1) == 3
        """For each template."""
        patterns = [_pattern(each.marks(side)) for each in templates for side in np.flatnonzero(each.shares).tolist()]
        self._patterns = _Patterns(*(np.array(each, np.float32) for each in zip(*patterns, strict=True)))
        layout = np.zeros(_INSIDE.shape, np.float32)
        layout[_INSIDE] = np.mean([span[0] for _, span in patterns], axis=0) * _WEIGHTS
        self._layout = layout[_SLIDE:-_SLIDE, _SLIDE:-_SLIDE]

    def fits(self, seen: Sides) -> Iterator[SideFit]:
        """Each template that comes near, at the best of its three turns."""
        logs, weights = np.zeros((2, len(self._in_view), 3))
        for side in np.argsort(-seen.shares)[: np.count_nonzero(seen.shares)].tolist():
            by_side = np.full(self._in_view.shape, NO_MATCH)
            by_side[self._in_view] = self._misfits(seen.marks(side))
            if not weights.any() and by_side.min() > _HOPELESS:
                return
            weight = np.roll(self._in_view, -side, axis=1) * seen.shares[side]
            logs += np.log(np.roll(by_side, -side, axis=1) + _NOISE) * weight
            weights += weight
        enough = weights >= max(0.6 * seen.shares.max(), 0.1)
        for row, misfits in enumerate(np.where(enough, np.exp(logs / np.maximum(weights, 0.1)), NO_MATCH)):
            if misfits[turn := int(misfits.argmin())] < NO_MATCH:
                taught = np.column_stack([self._corners[row][[0, *(np.arange(3) + turn) % 3 + 1]], np.ones(4)])
                yield SideFit(row, float(misfits[turn]), np.linalg.lstsq(taught, seen.corners, rcond=None)[0].T)

    def _misfits(self, marks: Array) -> Array:
        solvers, spans = self._patterns
        moves = np.zeros((len(spans), 2, 3), np.float32)
        moves[..., 0] = np.subtract(cv2.minMaxLoc(cv2.matchTemplate(marks, self._layout, cv2.TM_CCORR))[3], _SLIDE)
        cuts = _cuts(marks, moves[:1])
        for least_gain in _LEAST_GAINS:
            solved = (solvers @ cuts[..., None])[..., 0]
            if solved[:, 6].max() < least_gain:
                break
            steps = solved[:, :6] / np.maximum(solved[:, 6:], 0.3)
            moves = np.clip(moves - steps.reshape(moves.shape), -_MOST_MOVE, _MOST_MOVE)
            cuts = _cuts(marks, moves)
        explained = (spans @ cuts[..., None])[..., 0]
        return np.where(explained[:, 0] > 0, 1 - np.square(explained).sum(axis=1), NO_MATCH)


def _cuts(marks: Array, moves: Array) -> Array:
    across, down = (moves.transpose(1, 0, 2) @ _AFFINE) + _PIXELS[:, None]
    return _unit(_centred(cv2.remap(marks, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)))


def _pattern(marks: Array) -> tuple[Array, Array]:
    marks = marks / (np.linalg.norm(_centred(marks[_INSIDE])) + 1e-3)
    unit, (down, across) = _centred(marks[_INSIDE]), np.gradient(marks)
    slopes = _centred(np.concatenate([_AFFINE * across[_INSIDE], _AFFINE * down[_INSIDE]]))
    blur = _centred(np.gradient(down, axis=0)[_INSIDE])
    slopes, blur = slopes - np.outer(slopes @ unit, unit), blur - (blur @ unit) * unit
    products = slopes @ slopes.T
    solver = np.linalg.solve(products + np.eye(6) * (np.trace(products) / 150 + 1e-6), slopes)
    return np.vstack([solver, unit]), np.stack([unit, _unit(blur)])


def _centred(cuts: Array) -> Array:
    return (cuts - (cuts @ _MEAN)[..., None]) * _WEIGHTS


def _unit(cuts: Array) -> Array:
    return cuts / (np.sqrt(np.einsum("...p,...p", cuts, cuts))[..., None] + np.float32(1e-4))


def _tip(pixels: Image, corners: Array, ink: Array) -> Array:
    """The poser often misplaces the tip among unknown marks. It lies where the three sides get the same layout."""
    triangles, areas = _triangles(corners[0], corners[1:])
    base, middle = triangles[:, 1], corners[1:].mean(axis=0)
    scale = np.linalg.norm(base - middle, axis=1).mean() / _PLAN_RADIUS
    if areas.min() < 0 or scale < 0.1:  # seen from the side, where the tip is plain
        return corners[0]
    frame = crops.square_frame(middle, np.eye(2) * scale * _PLAN_SIDE, _PLAN_SIDE)
    plan: Array = crops.warped(pixels, frame, _PLAN_SIDE, cv2.BORDER_REPLICATE).astype(np.float32) @ ink
    plan = cv2.GaussianBlur(cv2.morphologyEx(plan, cv2.MORPH_TOPHAT, _STROKE), (0, 0), 1.5)
    base, tip = (((each - middle) / scale).astype(np.float32) for each in (base, corners[:1]))
    without_tip = base[:, None] * _SAMPLES[:, 1:2] + base[_NEXT, None] * _SAMPLES[:, 2:] + (_PLAN_SIDE - 1) / 2
    for search in _TIP_SEARCH:
        tips = np.vstack([tip, search if search is _TIP_SEARCH[0] else tip + search])
        points = (tips[:, None, None] * _SAMPLES[:, :1] + without_tip).reshape(-1, len(_SAMPLES), 2)
        sides = cv2.remap(plan, points, None, cv2.INTER_LINEAR).reshape(len(tips), 3, -1)  # type: ignore[call-overload]
        sides, spokes = _unit(sides - sides.mean(axis=2, keepdims=True)), base - tips[:, None]
        areas = np.maximum(spokes[..., 0] * spokes[:, _NEXT, 1] - spokes[..., 1] * spokes[:, _NEXT, 0], 1e-3)
        weights = areas * areas[:, _NEXT]
        alike = (np.einsum("tsp,tsp->ts", sides, sides[:, _NEXT]) * weights).sum(1) / weights.sum(1)
        # On a base edge there are only two sides to compare, and the halves of one can pass for them.
        alike[1:][areas[1:].min(axis=1) < _LEAST_SIDE * areas[1:].sum(axis=1)] = 0
        tip = tips[alike.argmax()]
    return middle + tip * scale if alike.max() > _SAME_LAYOUT else corners[0]
