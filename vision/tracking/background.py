"""The background model: a downscaled picture of the table, with whatever has come to stay on it."""

import cv2
import numpy as np

from vision.die import Array, Image

PIXELS = 160 * 120
NOISE, SLACK = 9, 0.08
"""A pixel may differ by this many grey levels, and this share of its brightness, and be the same."""
NEIGHBOURS = np.ones((3, 3), np.uint8)
_DARK = np.float32(8)  # added to both sides of a ratio of brightness, since a ratio of near blacks means nothing
_LOWEST = np.clip(np.arange(256) * (1 - SLACK) - NOISE, 0, 255).astype(np.uint8)
_HIGHEST = np.clip(np.arange(256) * (1 + SLACK) + NOISE, 0, 255).astype(np.uint8)


class Background:
    def __init__(self, picture: Image) -> None:
        self._model = picture.astype(np.float32)  # so that a change of light can be undone
        self.picture = picture

    def relight(self, now: Image, ignoring: Array) -> None:
        change = light_change(self._model, now, ignoring)
        if np.abs(change.diagonal() - 1).max() > 0.015:
            self._set(cv2.transform(self._model, change))

    def warp(self, move: Array, now: Image) -> None:
        self._set(warped(self._model, move, now))

    def absorb(self, now: Image, mask: Array, share: float = 1) -> None:
        self._set(cv2.accumulateWeighted(now, self._model, min(share, 1), mask))

    def _set(self, model: Array) -> None:
        self._model, self.picture = model, cv2.convertScaleAbs(cv2.max(model, 0))


def downscaled(image: Image) -> Image:
    """It samples the frame, so costs the same at any size."""
    scale = (PIXELS / (image.shape[0] * image.shape[1])) ** 0.5
    width, height = (max(8, round(side * scale)) for side in image.shape[1::-1])
    return cv2.resize(cv2.resize(image, (width * 2, height * 2)), (width, height), interpolation=cv2.INTER_AREA)


def light_change(old: Array, now: Image, ignoring: Array) -> Array:
    """The affine map of colours that puts `old` under the light of `now`, judged where `ignoring` is clear."""
    grid = np.s_[3::7, 3::7]
    ratios = ((now[grid] + _DARK) / (np.maximum(old[grid], 0) + _DARK)).reshape(-1, 3)
    if (clear := ignoring[grid].ravel() == 0).mean() > 1 / 8:
        ratios = ratios[clear]
    gain = np.sort(ratios, axis=0)[len(ratios) // 2]
    return np.column_stack([np.diag(gain), (gain - 1) * _DARK])


def differing(old: Image, now: Image) -> Array:
    """A mask of the pixels that are unlike anything within a pixel of their place in `old`."""
    low, high = cv2.LUT(cv2.erode(old, NEIGHBOURS), _LOWEST), cv2.LUT(cv2.dilate(old, NEIGHBOURS), _HIGHEST)
    return cv2.bitwise_not(cv2.inRange(now, low, high))


def warped(picture: Array, move: Array, beyond: Array) -> Array:
    """What comes into view is taken from `beyond`."""
    result = beyond.astype(picture.dtype)
    return cv2.warpAffine(picture, move, picture.shape[1::-1], result, cv2.INTER_CUBIC, cv2.BORDER_TRANSPARENT)
