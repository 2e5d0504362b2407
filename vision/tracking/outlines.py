"""What a large change in a thumbnail is, going by its edges. Colour cannot say: skin and wood are much alike."""

import cv2
import numpy as np

from vision.die import Image
from vision.tracking import thumbs
from vision.tracking.throw import Array

PLAIN_EDGE = 8
"""Grey levels."""
LIFTED_SHADOW = 2.2
"""An edge may grow this many times stronger by light alone."""
LONGER_THAN_A_DIE = 2.2
_PENUMBRA = np.ones((9, 9), np.uint8)
_CLEAR_OF_BORDER = np.s_[4:-4, 4:-4]  # where half a penumbra looks hard


class Change:
    """From the picture of the table to this frame's."""

    def __init__(self, floor: Image, now: Image) -> None:
        self._floor, self._now = floor, now
        self._before, self.edges = thumbs.edges(floor), thumbs.edges(now)

    def has_hard_outline(self, within: Array, die_width: float) -> bool:
        """Whether a long edge has come into the mask that is one step, as a thing's is. A shadow's is a slope."""
        new = self.edges > np.maximum(self._before * np.float32(LIFTED_SHADOW), PLAIN_EDGE)
        hard = self.edges > thumbs.edges(self._now, _PENUMBRA) * np.float32(0.6)
        stats = cv2.connectedComponentsWithStats(((within > 0) & new & hard)[_CLEAR_OF_BORDER].astype(np.uint8))[2]
        return bool((stats[1:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]] > LONGER_THAN_A_DIE * die_width).any())

    def edges_gained(self, where: Array) -> Array:
        return self.edges[where].astype(float) - self._before[where]

    def was_taken_away(self, blob: Array) -> bool:
        """Then it is the old picture that has an edge round the blob."""
        gained = self.edges_gained(_rim(blob))
        return bool(-gained[gained < 0].sum() > 3 * gained[gained > 0].sum())

    def is_only_light(self, blob: Array) -> bool:
        """Whether it is faint, and has no rim at all."""
        was, has_become = (np.median(each[blob > 0][::7], axis=0) for each in (self._floor, self._now))
        return bool(thumbs.resembling(was, has_become) and (self.edges_gained(_rim(blob)) > PLAIN_EDGE).mean() < 0.05)


def _rim(blob: Array) -> Array:
    return cv2.morphologyEx(blob, cv2.MORPH_GRADIENT, thumbs.BROAD) > 0
