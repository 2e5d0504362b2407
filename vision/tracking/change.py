"""Splits what differs from the picture of the table into hands, shadows and small things."""

import cv2
import numpy as np

from vision.die import Image
from vision.tracking import thumbs
from vision.tracking.throw import Array
from vision.tracking.thumbs import BROAD, NEIGHBOURS, SPECK, mask_of

ARM_AREA, HAND_AREA, SHADOW_AREA = 4, 12, 3
"""In dice: the least area of a hand that reaches in over the frame's edge, of any other, and of a hand's shadow."""
LONGER_THAN_A_DIE = 2.2
PLAIN_EDGE, CRISP = 8, 18
"""Grey levels across an edge: one that is there at all, and one that belongs to a die."""
LIFTED_SHADOW = 2.2
"""An edge may grow this many times stronger by light alone."""
_PENUMBRA = np.ones((9, 9), np.uint8)
_CLEAR_OF_BORDER = np.s_[4:-4, 4:-4]  # where half a penumbra looks hard


class Blobs:
    """The arrays have a row for each blob. Blob 0 is the space between them."""

    def __init__(self, mask: Array, die_area: float) -> None:
        joined = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, NEIGHBOURS)
        self.labels: Array
        self.count, self.labels, stats, self.centres = cv2.connectedComponentsWithStats(joined)
        left, top, width, height, area = stats.T
        self.at_edge = (np.minimum(left, top) == 0) | (left + width == mask.shape[1]) | (top + height == mask.shape[0])
        self.large = area > np.where(self.at_edge, ARM_AREA, HAND_AREA) * die_area
        self.large_mask = mask_of(self.labels, self.large)

    def total(self, where: Array, weights: Array | None = None) -> Array:
        return np.bincount(self.labels[where], weights, self.count)


class Change:
    """All of it is in a thumbnail's pixels."""

    def __init__(self, floor: Image, changed: Array, now: Image, die_width: float) -> None:
        self.floor, self.now, self._die_width = floor, now, die_width
        self._edges_before, self._edges = thumbs.edges(floor), thumbs.edges(now)
        tinted, die_area = thumbs.tinted(floor, now), die_width**2
        self.mask = changed | cv2.morphologyEx(tinted, cv2.MORPH_OPEN, BROAD)  # skin on wood differs only in hue
        _, labels, stats, _ = cv2.connectedComponentsWithStats(cv2.subtract(self.mask, tinted))
        shadows = mask_of(labels, stats[:, cv2.CC_STAT_AREA] > SHADOW_AREA * die_area)
        self.things = self._whole = whole = Blobs(self.mask, die_area)
        self.looming = cv2.bitwise_or(whole.large_mask, shadows)
        """Hands and shadows."""
        if cv2.countNonZero(shadows):
            self.things = Blobs(cv2.subtract(self.mask, cv2.dilate(shadows, NEIGHBOURS)), die_area)
            unexplained = cv2.subtract(cv2.dilate(self.looming, BROAD), cv2.dilate(self.things.large_mask, BROAD))
            if self._has_hard_outline(unexplained):
                self.things = whole  # a hand of much the table's own hue
            else:
                self.looming = cv2.bitwise_or(self.things.large_mask, shadows)
        self.hands = self.things.large_mask

    def dice(self) -> tuple[Array, Array]:
        """For each of `things`: whether it may be a die, and whether it is plainly something that has come."""
        things, die_area = self.things, self._die_width**2
        sharp = cv2.min(thumbs.edges(cv2.absdiff(self.now, self.floor)), self._edges) > CRISP  # a shadow is not
        sharpness, small = things.total(sharp), (things.labels > 0) & (self.hands == 0)
        gained = things.total(small, self._edges_gained(small)) / (CRISP * die_area)
        has_come = (sharpness >= SPECK) & (gained > 1 / 12)  # one bright pip is enough
        bare_place = gained < -1
        with_hand = self._whole.total(self.hands > 0) > 0
        free = things.total(mask_of(self._whole.labels, with_hand) > 0) == 0
        return free & (has_come | ((sharpness >= max(SPECK, die_area / 12)) & ~bare_place)), free & has_come

    def was_taken_away(self, blob: Array) -> bool:
        """Then it is the old picture that has an edge round the blob."""
        gained = self._edges_gained(_rim(blob))
        return bool(-gained[gained < 0].sum() > 3 * gained[gained > 0].sum())

    def is_only_light(self, blob: Array) -> bool:
        """Whether it is faint, and has no rim at all."""
        was, has_become = (np.median(each[blob > 0][::7], axis=0) for each in (self.floor, self.now))
        rimmed = self._edges_gained(_rim(blob)) > PLAIN_EDGE
        return bool(thumbs.resembling(was, has_become) and rimmed.sum() < 0.05 * len(rimmed))

    def _has_hard_outline(self, within: Array) -> bool:
        """Whether a long edge has come into the mask that is one step, as a thing's is. A shadow's is a slope."""
        new = self._edges > np.maximum(self._edges_before * np.float32(LIFTED_SHADOW), PLAIN_EDGE)
        hard = self._edges > thumbs.edges(self.now, _PENUMBRA) * np.float32(0.6)
        stats = cv2.connectedComponentsWithStats(((within > 0) & new & hard)[_CLEAR_OF_BORDER].astype(np.uint8))[2]
        return bool((stats[1:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]] > LONGER_THAN_A_DIE * self._die_width).any())

    def _edges_gained(self, where: Array) -> Array:
        return self._edges[where].astype(float) - self._edges_before[where]


def _rim(blob: Array) -> Array:
    return cv2.morphologyEx(blob, cv2.MORPH_GRADIENT, BROAD) > 0
