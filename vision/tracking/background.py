"""The background model: a downscaled picture of the table, with whatever has come to stay on it."""

import cv2
import numpy as np

from vision.die import Array, Image
from vision.tracking.tuning import BACKGROUND

NEIGHBOURS = np.ones((3, 3), np.uint8)
_BLACK = np.float32(BACKGROUND.black_level)
_LOWEST = np.clip(np.arange(256) * (1 - BACKGROUND.slack) - BACKGROUND.noise, 0, 255).astype(np.uint8)
_HIGHEST = np.clip(np.arange(256) * (1 + BACKGROUND.slack) + BACKGROUND.noise, 0, 255).astype(np.uint8)


class BackgroundModel:
    def __init__(self, picture: Image) -> None:
        self._model = picture.astype(np.float32)  # so that a change of light can be undone
        self.picture = picture

    def relight(self, now: Image, ignoring: Array) -> None:
        change = light_change(self._model, now, ignoring)
        if np.abs(change.diagonal() - 1).max() > BACKGROUND.least_gain:
            self._set(cv2.transform(self._model, change))

    def warp(self, move: Array, now: Image) -> None:
        self._set(warped(self._model, move, now))

    def absorb(self, now: Image, mask: Array, share: float = 1) -> None:
        self._set(cv2.accumulateWeighted(now, self._model, min(share, 1), mask))

    def _set(self, model: Array) -> None:
        self._model, self.picture = model, cv2.convertScaleAbs(cv2.max(model, 0))


def downscaled(image: Image) -> Image:
    """The frame as the segmenter takes it. This samples the frame, so it costs the same at any size."""
    scale = (BACKGROUND.pixels / (image.shape[0] * image.shape[1])) ** 0.5
    width, height = (max(8, round(side * scale)) for side in image.shape[1::-1])
    return cv2.resize(cv2.resize(image, (width * 2, height * 2)), (width, height), interpolation=cv2.INTER_AREA)


def light_change(old: Array, now: Image, ignoring: Array) -> Array:
    """The affine map of colours that puts `old` under the light of `now`, judged where `ignoring` is clear."""
    grid = np.s_[3::7, 3::7]
    ratios = ((now[grid] + _BLACK) / (np.maximum(old[grid], 0) + _BLACK)).reshape(-1, 3)
    if (clear := ignoring[grid].ravel() == 0).mean() > 1 / 8:
        ratios = ratios[clear]
    gain = np.sort(ratios, axis=0)[len(ratios) // 2]
    return np.column_stack([np.diag(gain), (gain - 1) * _BLACK])


def differing(old: Image, now: Image) -> Array:
    """A mask of the pixels that are unlike anything within a pixel of their place in `old`."""
    low, high = cv2.LUT(cv2.erode(old, NEIGHBOURS), _LOWEST), cv2.LUT(cv2.dilate(old, NEIGHBOURS), _HIGHEST)
    return cv2.bitwise_not(cv2.inRange(now, low, high))


def not_light(before: Image, after: Image, differs: Array) -> Array:
    """Those of the differing pixels that no shadow explains. A shadow changes brightness a little, and never tint."""
    places = np.flatnonzero(differs)
    old, new = (each.reshape(-1, 3)[places].T.astype(np.float32, order="C") for each in (before, after))
    was, now, black = old.sum(axis=0), new.sum(axis=0), 3 * BACKGROUND.black_level
    gain = (now + black) / (was + black)
    # The brighter colour is dimmed to match the other, which keeps the noise of a dark one small.
    dimmer = np.minimum(was, now)
    tint = np.abs(new * (dimmer / (now + 1)) - old * (dimmer / (was + 1))).max(axis=0, initial=0)
    is_light = (np.maximum(gain, 1 / gain) < BACKGROUND.shadow) & (
        tint < BACKGROUND.tint_noise + BACKGROUND.tint_slack * dimmer / 3
    )
    changed = np.zeros_like(differs)
    changed.flat[places[~is_light]] = 255
    return changed


def is_dark(picture: Image) -> bool:
    return bool(picture[::2, ::2].max() < BACKGROUND.unlit)


def warped(picture: Array, move: Array, beyond: Array) -> Array:
    """The picture after a move of the camera. What comes into view is taken from `beyond`."""
    result = beyond.astype(picture.dtype)
    return cv2.warpAffine(picture, move, picture.shape[1::-1], result, cv2.INTER_CUBIC, cv2.BORDER_TRANSPARENT)
