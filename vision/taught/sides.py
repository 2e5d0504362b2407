"""Compares a tetrahedral d4 with its templates, side by side.

From above, each side is a steep sliver with three small marks, and every side has the same layout. So the sides are
straightened at full detail, and all that are in view decide together.
"""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from vision.die import Array, Image
from vision.taught.alignment import Pattern

_LEAST_SHARE = 0.25
"""A side is in view if it has this share of the largest one's area."""
_WIDTH, _HEIGHT, _ROOM = 56, 24, 6
_STRIP = (_WIDTH + 2 * _ROOM, _HEIGHT + 2 * _ROOM)
_TRIANGLE = np.array([[_WIDTH / 2, 0], [_WIDTH, _HEIGHT], [0, _HEIGHT]], np.float32) + _ROOM
_down, _across = np.mgrid[: _STRIP[1], : _STRIP[0]].astype(np.float32) - _ROOM
_DEPTH = np.minimum(1 - _down / _HEIGHT, _down / _HEIGHT / 2 - np.abs(_across / _WIDTH - 0.5))
"""From the nearest edge, in the triangle's heights."""
_WEIGHTS = np.clip((_DEPTH - 0.02) / 0.06, 0, 1)
_MOST_STRETCH = 1.7
_TRIES, _BEHIND, _HOPELESS = 3, 3, 0.7
"""How many of the best rough fits are aligned, unless their misfits are this many times the least, or this large."""
_CLOSE = 0.06
"""A picture fits itself far better than this, and must not hide a face that looks just like it."""
_ROUNDS = 2
"""The layout sharpens as the templates are fitted to it."""
_TURNS = (np.arange(3)[:, None] + np.arange(3)) % 3


class Sides:
    """The three upper sides of one die, clockwise."""

    def __init__(self, pixels: Image, corners: Array, ink: Array) -> None:
        self._pixels, self._ink = pixels, ink
        self._triangles, areas = _triangles(corners)
        self.corners = np.vstack([corners[0], self._triangles[:, 1]])
        """The tip, then each side's first base corner."""
        shares = (areas - areas.max()) / max(areas.max(), 1) + 1
        self.shares = np.where(shares > _LEAST_SHARE, shares, 0)
        """Of the largest side's area. That one always counts, so that a damaged template is only a poor match."""
        inked = np.array([_strip(pixels, each) @ ink for each in self._triangles])
        bodies = np.sort(inked[:, _WEIGHTS > 0])[:, np.count_nonzero(_WEIGHTS) * 45 // 100, None, None]
        self.marks = [cv2.GaussianBlur(each, (0, 0), 0.7) for each in np.maximum(inked - bodies, 0)]
        """With the ink bright on nothing."""
        self.patterns = [Pattern(each, _WEIGHTS, _MOST_STRETCH) for each in self.marks]

    def fitted(self, layout: Pattern) -> "Sides":
        """The poser often misplaces the corners among unknown marks. They lie where each side gets the usual layout."""
        sums, weights = self.corners * 1e-3, np.full((4, 1), 1e-3)
        for side in np.flatnonzero(self.shares).tolist():
            fit, own = layout.align(self.marks[side], layout.slide(self.marks[side])), [0, side + 1, (side + 1) % 3 + 1]
            weight = self.shares[side] * max(fit.score, 0) ** 4
            sums[own] += cv2.transform(_TRIANGLE[None], _to_picture(self._triangles[side]) @ fit.place)[0] * weight
            weights[own] += weight
        return Sides(self._pixels, sums / weights, self._ink)


class TaughtSides:
    def __init__(self, templates: list[Sides]) -> None:
        for _ in range(_ROUNDS):
            marks = [
                each.marks[side] / each.patterns[side].contrast * each.shares[side]
                for each in templates
                for side in range(3)
            ]
            self._layout = Pattern(np.mean(marks, axis=0).astype(np.float32), _WEIGHTS, _MOST_STRETCH)
            templates = [each.fitted(self._layout) for each in templates]
        self.templates = templates

    def fits(self, seen: Sides) -> Iterator[tuple[int, float, Array]]:
        """For the likeliest templates: the row, the share of marks left unexplained, and the map from its pixels."""
        seen = seen.fitted(self._layout)
        ways = [(row, turn) for row in range(len(self.templates)) for turn in _TURNS]
        rough = np.array([self._misfit(seen, *way, exactly=False) for way in ways])
        for index in np.argsort(rough)[:_TRIES].tolist():
            if rough[index] > min(max(rough.min(), _CLOSE) * _BEHIND, _HOPELESS):
                break
            row, turn = ways[index]
            corners = np.column_stack([self.templates[row].corners[[0, *turn + 1]], np.ones(4)])
            yield (
                row,
                self._misfit(seen, row, turn, exactly=True),
                np.linalg.lstsq(corners, seen.corners, rcond=None)[0].T,
            )

    def _misfit(self, seen: Sides, row: int, turn: Array, exactly: bool) -> float:
        taught, total = self.templates[row], 0.0
        weights = (seen.shares * (taught.shares[turn] > 0)).tolist()
        for side in filter(weights.__getitem__, range(3)):
            pattern = taught.patterns[turn[side]]
            score = (
                pattern.align(seen.marks[side], np.eye(3)).score
                if exactly
                else np.vdot(pattern.unit, seen.patterns[side].unit)
            )
            total += math.log(1.01 - max(score, 0) ** 2) * weights[side]
        return math.exp(total / sum(weights)) if sum(weights) > 0.6 else 1


def side_details(pixels: Image, corners: Array) -> Array:
    """How the colour of each pixel on the sides differs from that of its side. The rounded edges are left out."""
    triangles, areas = _triangles(corners)
    middles = [_strip(pixels, each)[_DEPTH > 0.13] for each in triangles[areas >= np.median(areas)]]
    return np.concatenate([each - np.median(each, axis=0) for each in middles])


def _triangles(corners: Array) -> tuple[Array, Array]:
    """The three upper sides, each clockwise from the tip, and their areas: negative where turned away."""
    tip, base = corners[0], corners[1:]
    spokes = base - base.mean(axis=0)
    first = base[np.argsort(np.arctan2(spokes[:, 1], spokes[:, 0]))]
    second = first[[1, 2, 0]]
    (x1, y1), (x2, y2) = (first - tip).T, (second - tip).T
    return np.stack([np.broadcast_to(tip, first.shape), first, second], axis=1), (x1 * y2 - y1 * x2) / 2


def _to_picture(triangle: Array) -> Array:
    return cv2.getAffineTransform(_TRIANGLE, triangle.astype(np.float32))


def _strip(pixels: Image, triangle: Array) -> Array:
    to_pixels = _to_picture(triangle)
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(pixels, to_pixels, _STRIP, flags=flags, borderMode=cv2.BORDER_REPLICATE).astype(np.float32)
