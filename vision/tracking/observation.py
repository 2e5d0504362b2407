"""What one frame shows, before any die has been read."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vision.detection.labels import Layer
from vision.die import Array, Box, Image
from vision.geometry.crops import FINDER_CELL
from vision.tracking.background import is_dark
from vision.tracking.camera_motion import CameraState
from vision.tracking.hands import Hands
from vision.tracking.throw import Point, Tray
from vision.tracking.tuning import HANDS, SCENE
from vision.tray.outline import contains


class History(NamedTuple):
    """What happened at a place before a die was found there."""

    empty_at: float
    """When it was last seen with no die and no hand."""
    covered_seconds: float
    """For how long a hand has covered it since."""
    under_cup: bool
    """The last thing over it was a cup, and not the hand itself."""
    hand_near_at: float
    """When a hand was last near enough to be holding a die there."""


@dataclass(frozen=True, eq=False)
class Observation:
    """Places and sizes are in the frame's own pixels."""

    image: Image
    time: float
    elapsed: float
    """Seconds since the last observation."""
    tray: Tray | None
    started_at: float
    """The time of the first frame."""
    blind_until: float
    """A die that was first seen by this time came before the first frame, or during the latest gap."""
    after_gap: bool
    die_size: float
    """The usual size, which is a guess unless `knows_die_size`."""
    knows_die_size: bool
    small: Image
    """The frame as the segmenter takes it."""
    changed: Array
    """The pixels of `small` that differ from the background."""
    stirred: Array
    """Those that differ from the background or from the last frame."""
    layers: Array
    """The segmenter's chance of each `Layer`, for each cell."""
    empty_at: Array
    covered_seconds: Array
    hands: Hands
    camera: CameraState
    movers: tuple[Point, ...]
    """Dice that are moving."""
    stops: tuple[Point, ...]
    """Dice that lie still, and that the background lacks."""
    rolled_at: float
    """When there last were movers, before this frame."""

    @property
    def scale(self) -> float:
        return self.small.shape[1] / self.image.shape[1]

    @property
    def is_covered(self) -> bool:
        """A hand is in view, or has lain so still that it has joined the background."""
        return self.hands.in_view or bool(self.hands.cover.any())

    @property
    def may_hold_dice(self) -> bool:
        """Whether enough of a hand is in view. A die's shadow at the frame's edge can pass for a fingertip."""
        die_cells = self.die_size * self.scale / FINDER_CELL
        return bool(np.count_nonzero(self.hands.cells | self.hands.cover) > HANDS.least_palm * die_cells**2)

    def die_at(self, place: Point) -> Box:
        """A box of the usual size."""
        return Box.around(place, side := round(self.die_size), side)

    def in_tray(self, place: Point) -> bool:
        return not self.tray or contains(self.tray, place, self.image)

    def is_inside(self, place: Point) -> bool:
        """Whether it is a die's width from the frame's edges, where the tip of an arm can pass for a die."""
        return bool(min(*place, *np.subtract(self.image.shape[1::-1], place)) > self.die_size)

    def novelty(self, box: Box) -> float:
        """How plainly a die has just come here, from 0 to 1."""
        change = self.change(box) if self.time - self.hands.seen_at > SCENE.shadow_seconds else 0
        return max(self.chance(Layer.ARRIVED, box), self.chance(Layer.MOVING, box) / 2, change)

    def change(self, box: Box) -> float:
        """The share of the box that differs from the background."""
        return _share(self.changed[self.window(box, 0.8, 1)])

    def chance(self, layer: Layer, box: Box) -> float:
        return float(self.layers[(*self.window(box, 0.6), layer)].max(initial=0))

    def history(self, box: Box) -> History:
        middle, hands = self.window(box, 0.3), self.hands
        covered_at, cup_at = (each[middle].max(initial=-np.inf) for each in (hands.covered_at, hands.cup_at))
        return History(
            float(self.empty_at[middle].min(initial=self.time)),
            float(self.covered_seconds[middle].max(initial=0)),
            bool(cup_at > covered_at - HANDS.cup_seconds),
            float(hands.covered_at[self.window(box, HANDS.grip)].max(initial=-np.inf)),
        )

    def is_bare(self, box: Box, prominence: float) -> bool:
        """`prominence` is how plainly the segmenter saw the die there. In the dark no place can be seen to be bare."""
        is_in_view = self.hand_over(box, 0.9, even_at_rest=True) < SCENE.in_view and not is_dark(self.small)
        return is_in_view and self.chance(Layer.DIE, box) < max(prominence / 2, SCENE.faintest_die)

    def was_unseen(self, box: Box) -> bool:
        """Whether a hand has hidden this place from when the view began until lately."""
        lately = self.hands.unseen_at[self.window(box, 1)] > self.time - HANDS.uncovered_seconds
        return _share(lately) > HANDS.uncovered_share

    def stirs(self, box: Box) -> bool:
        return bool(self.stirred[self.window(box, 1, 1)].any())

    def hand_over(self, box: Box, times: float, even_at_rest: bool = False) -> float:
        """The share of the box, so many times enlarged, that is a hand."""
        window = self.window(box, times)
        return _share(self.hands.cells[window] | (self.hands.cover[window] & even_at_rest))

    def window(self, box: Box, times: float, cell: int = FINDER_CELL) -> tuple[slice, slice]:
        """The cells under the box, so many times enlarged. With a `cell` of 1, they are the pixels of `small`."""
        return window(box, times, self.scale / cell)


def window(box: Box, times: float, scale: float = 1) -> tuple[slice, slice]:
    """The rows and columns of a square round the box, in a picture that is `scale` times as large as the frame."""
    x, y, reach = (each * scale for each in (*box.centre, box.size * times / 2))
    rows, columns = (slice(max(int(at - reach), 0), max(int(at + reach) + 1, 0)) for at in (y, x))
    return rows, columns


def _share(mask: Array) -> float:
    return np.count_nonzero(mask) / max(mask.size, 1)
