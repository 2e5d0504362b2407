"""Where hands are and have been. Masks and times are for each of the segmenter's cells."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import cv2
import numpy as np

from vision.detection.labels import Layer
from vision.detection.segmenting import hands_in
from vision.die import Array, Image
from vision.tracking.background import NEIGHBOURS, not_light
from vision.tracking.tuning import HANDS


class HandStep(NamedTuple):
    time: float
    distance: float
    """In dice. It is 0 for a hand that has just come into view."""


@dataclass(frozen=True, eq=False)
class Hands:
    cells: Array
    """Hands, with whatever they hold."""
    cover: Array
    """A hand that has lain so still that it has joined the background."""
    unseen: Array
    """Cells that a hand has hidden ever since the view began, or began again after a gap."""
    unseen_at: Array
    covered_at: Array
    cup_at: Array
    """When each cell was last under something wide that is not skin."""
    in_view: bool = False
    seen_at: float = -math.inf
    moved_at: float = -math.inf
    middle: tuple[float, ...] = (0, 0)
    steps: tuple[HandStep, ...] = ()
    knows_table: bool = False
    """A hand has come and gone. Until then, the first frame may have had one in it."""

    @classmethod
    def none(cls, shape: tuple[int, ...]) -> Self:
        nowhere, never = np.zeros(shape, bool), np.full(shape, -np.inf)
        return cls(nowhere, nowhere, nowhere, never, never, never)

    def found_in(
        self, layers: Array, moving: Array, small: Image, background: Image, die_cells: float, time: float, gap: bool
    ) -> Self:
        """The hands of the next frame. A die is `die_cells` wide, and `gap` says that frames were missed."""
        cells = hands_in(layers, self.cells & ~moving)
        hands = replace(self, cells=cells, in_view=int(cells.sum()) > 1)
        if hands.in_view:
            hands = replace(hands._moved(die_cells, time, is_new=not self.in_view), seen_at=time)
        if cells.sum() > die_cells**2:  # The blur of a large die, as it flies in, can pass for a fingertip.
            cups = _cups(cells, small, background, die_cells)
            covered_at, cup_at = np.where(cells, time, self.covered_at), np.where(cups, time, self.cup_at)
            hands = replace(hands, covered_at=covered_at, cup_at=cup_at)
        cover = hands.cover & (time - hands.seen_at < HANDS.longest_hold)
        ghosts = (layers[..., Layer.GHOST] > 0.5) & (not self.knows_table)
        unseen = ((self.unseen | gap) & (cells | cover)) | ghosts
        return replace(
            hands,
            cover=cover,
            unseen=unseen,
            unseen_at=np.where(unseen, time, self.unseen_at),
            knows_table=self.knows_table or HANDS.gone_seconds < time - hands.seen_at < math.inf,
        )

    def _moved(self, die_cells: float, time: float, is_new: bool) -> Self:
        middle = tuple(np.argwhere(self.cells).mean(axis=0) / die_cells)
        distance = 0 if is_new else math.dist(middle, self.middle)
        if distance <= HANDS.least_step and not is_new:
            return self
        return replace(
            self, middle=middle, moved_at=time, steps=(*self.steps[-HANDS.steps :], HandStep(time, distance))
        )


def _cups(cells: Array, small: Image, background: Image, die_cells: float) -> Array:
    """The large parts of a hand's mask that are neither its skin nor the floor. The segmenter includes a cup in it."""
    now, floor = (cv2.resize(each, cells.shape[::-1], interpolation=cv2.INTER_NEAREST) for each in (small, background))
    things, colours = not_light(floor, now, cells.view(np.uint8)) > 0, cv2.cvtColor(now, cv2.COLOR_BGR2YCrCb)
    skin = cells & (cv2.inRange(colours, *map(np.array, HANDS.skin)) > 0)
    if skin.sum() < HANDS.least_skin * cells.sum():
        return cells
    usual = np.median(colours[skin], axis=0)
    is_tinted = (np.abs(colours[..., 1:] - usual[1:]) > HANDS.skin_tint).any(axis=2)
    others = things & (is_tinted | (colours[..., 0] < HANDS.skin_shade * usual[0]))
    # The shaded side of a hand is a thin strip, and a sleeve reaches the edge of the frame.
    solid = cv2.morphologyEx(others.view(np.uint8), cv2.MORPH_OPEN, NEIGHBOURS[:2, :2])
    count, parts = cv2.connectedComponents(cv2.dilate(solid, NEIGHBOURS))
    labels: Array = parts
    is_cup = np.bincount(labels[solid > 0], minlength=count) >= HANDS.cup_area * die_cells**2
    is_cup[labels[[0, -1]]] = is_cup[labels[:, [0, -1]]] = False
    return is_cup[labels] & cells
