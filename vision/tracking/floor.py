"""The picture of the table that frames are compared with. It takes in whatever has come to stay."""

import cv2
import numpy as np

from vision.die import Image
from vision.tracking import thumbs
from vision.tracking.change import SHADOW_AREA, Change
from vision.tracking.throw import Array

FURNITURE_AFTER = 4.0
"""Seconds after which something large that does not move is part of the table."""
DRIFT = 0.15
"""The share of a faint change that is taken in with each frame."""


class Floor:
    def __init__(self, picture: Image) -> None:
        self.picture = self._under = picture
        self._nothing: Array = np.zeros(picture.shape[:2], np.uint8)
        self._covered = self._nothing
        self.in_front = self._nothing
        """A mask of the hands and shadows."""
        self._still_for = np.zeros(picture.shape[:2], np.float32)

    def clear(self, picture: Image) -> None:
        """Nothing is in front of the table, which looks like this."""
        self.picture, self.in_front = picture, self._nothing
        self._still_for[:] = 0

    def take_in(self, change: Change, moving: Array, rolling: Array, elapsed: float) -> bool:
        """Take in all but hands, shadows and the `rolling` mask. True if that took in something large."""
        looming = thumbs.filled(change.looming)
        self._still_for = np.where(looming > moving, self._still_for + elapsed, 0)
        self.in_front = looming
        if cv2.countNonZero(looming):
            count, labels = cv2.connectedComponents(looming)
            blobs = ((labels == number).view(np.uint8) for number in range(1, count))
            self.in_front = thumbs.mask_of(labels, np.array([False, *(self._passes(each, change) for each in blobs)]))
        taken = cv2.subtract(looming, self.in_front)
        self._covered = self._covered | taken
        drift = 0 if cv2.countNonZero(self.in_front | moving) else DRIFT  # or it would take in skin on wood
        drifted = cv2.addWeighted(change.floor, 1 - drift, change.now, drift, 0)
        updated = cv2.copyTo(change.now, cv2.dilate(change.mask, thumbs.NEIGHBOURS), drifted)
        self.picture = cv2.copyTo(change.floor, cv2.dilate(self.in_front | rolling, thumbs.NEIGHBOURS), updated)
        return bool(cv2.countNonZero(taken))

    def remember(self, die_width: float) -> None:
        """Keep this calm picture, and what lay under anything large in it."""
        if cv2.countNonZero(self._covered) > SHADOW_AREA * die_width**2:
            self._under = cv2.copyTo(self._under, self._covered, self.picture.copy())
        else:
            self._under, self._covered = self.picture, self._nothing

    def uncovered(self, picture: Image, changed: Array, now: Image) -> tuple[Image, Array]:
        """A resting hand or scraps of its shadow may have been taken in. Where the table shows again, they are gone."""
        if self._under is self.picture:
            return picture, changed
        self._under = thumbs.relit(self._under, now, self.in_front | self._covered)
        bared = cv2.subtract(changed, thumbs.differing(self._under, now))
        self._covered = cv2.subtract(self._covered, bared)
        return cv2.copyTo(now, bared, picture.copy()), cv2.subtract(changed, bared)

    def _passes(self, blob: Array, change: Change) -> bool:
        """Whether a large change is in front of the table, and so is not the table itself."""
        still_for = self._still_for[blob > 0]
        if (still_for > FURNITURE_AFTER).mean() > 0.7:
            return False
        return bool((still_for == 0).mean() > 0.05) or not (change.was_taken_away(blob) or change.is_only_light(blob))
