"""The background model: the table, with whatever has come to stay on it."""

import math

import cv2
import numpy as np

from vision.die import Array, Image
from vision.tracking.camera_motion import corners_of, warped
from vision.tracking.foreground import BROAD, DARK, differing, light_change

UNCOVERED_SHARE = 0.1


class Background:
    """Something large that lies still is a cover: part of the model, until the table beneath it shows again."""

    def __init__(self, picture: Image) -> None:
        self._model = picture.astype(np.float32)  # so that a change of light can be undone
        self._beneath: Array | None = None
        self._corners: Array | None = None
        self.picture = picture
        self.cover = np.zeros(picture.shape[:2], np.uint8)
        self.covered_at = -math.inf

    @property
    def corners(self) -> Array:
        if self._corners is None:
            self._corners = corners_of(self.picture)
        return self._corners

    def relight(self, now: Image, ignoring: Array) -> None:
        change = light_change(self._model, now, ignoring)
        if np.abs(change.diagonal() - 1).max() > 0.015:
            self._beneath = None if self._beneath is None else cv2.transform(self._beneath, change)
            self._set(cv2.transform(self._model, change))

    def warp(self, move: Array, now: Image, is_clear: bool) -> None:
        self._beneath = None if self._beneath is None else warped(self._beneath, move, now)
        self.cover, self._corners = warped(self.cover, move, self.cover * 0), None
        self._set(warped(self._model, move, now))
        if is_clear:
            self.absorb(now, cv2.erode(~differing(self.picture, now), BROAD))  # or each warp would blur it further

    def drift(self, now: Image, share: float) -> None:
        self._set(cv2.accumulateWeighted(now, self._model, min(share, 1)))

    def absorb(self, now: Image, mask: Array, unshading: Array | None = None) -> None:
        """The mask `unshading` is of ground that lies in the same passing shadow, which is left out."""
        if unshading is not None:
            gain = np.median((self._model[unshading > 0] + DARK) / (now[unshading > 0] + np.float32(DARK)))
            now = cv2.convertScaleAbs(now, alpha=float(gain))
        self._corners = None
        self._set(cv2.accumulateWeighted(now, self._model, 1, mask))

    def absorb_cover(self, now: Image, mask: Array, time: float) -> None:
        self._beneath = (
            self._model.copy() if self._beneath is None else cv2.copyTo(self._model, ~self.cover, self._beneath)
        )
        self.cover, self.covered_at = self.cover | mask, max(time, self.covered_at)
        self.absorb(now, mask)

    def uncover(self, now: Image, changed: Array) -> bool:
        """Forget any cover that has begun to move off. It is then foreground again."""
        if self._beneath is None or not cv2.countNonZero(changed & self.cover):
            return False
        bared = cv2.subtract(changed & self.cover, differing(_as_image(self._beneath), now))
        count, labels, stats, _ = cv2.connectedComponentsWithStats(self.cover)
        is_off = np.bincount(labels[bared > 0], minlength=count) > UNCOVERED_SHARE * stats[:, cv2.CC_STAT_AREA]
        if is_off.any():
            off = is_off[labels.astype(int)].astype(np.uint8) * 255
            self._set(cv2.copyTo(self._beneath, off, self._model))
            self._corners, self.cover = None, self.cover & ~off
            self._beneath = self._beneath if self.cover.any() else None
        return bool(is_off.any())

    def _set(self, model: Array) -> None:
        self._model, self.picture = model, _as_image(model)


def _as_image(model: Array) -> Image:
    return cv2.convertScaleAbs(cv2.max(model, 0))
