"""How two downscaled frames differ, once light and noise are allowed for."""

import cv2
import numpy as np

from vision.die import Array, Image

PIXELS = 160 * 120
SPECK = 3
"""Fewer pixels than this are noise."""
NOISE, SLACK = 9, 0.08
"""A pixel may differ by this many grey levels, and this share of its brightness, and be the same."""
DARK = 8
"""Added to both sides of a ratio of brightness, since a ratio of near blacks means nothing."""
NEIGHBOURS, BROAD = np.ones((3, 3), np.uint8), np.ones((5, 5), np.uint8)

_PATCH = np.ones((7, 7), np.uint8)
_REDNESS = np.array([[0.0, -1, 1]])
_LEVELS = np.arange(256)
_LOWEST = np.clip(_LEVELS * (1 - SLACK) - NOISE, 0, 255).astype(np.uint8)
_HIGHEST = np.clip(_LEVELS * (1 + SLACK) + NOISE, 0, 255).astype(np.uint8)


def downscaled(image: Image) -> Image:
    """It samples the frame, so costs the same at any size."""
    scale = (PIXELS / (image.shape[0] * image.shape[1])) ** 0.5
    width, height = (max(8, round(side * scale)) for side in image.shape[1::-1])
    sampled = cv2.resize(image, (width * 2, height * 2), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(sampled, (width, height), interpolation=cv2.INTER_AREA)


def light_change(old: Array, now: Image, ignoring: Array) -> Array:
    """The affine map of colours that puts `old` under the light of `now`, judged where `ignoring` is clear."""
    grid = np.s_[3::7, 3::7]
    ratios = ((now[grid] + np.float32(DARK)) / (np.maximum(old[grid], 0) + np.float32(DARK))).reshape(-1, 3)
    clear = ignoring[grid].ravel() == 0
    if clear.sum() * 8 > len(clear):
        ratios = ratios[clear]
    gain = np.sort(ratios, axis=0)[len(ratios) // 2]
    return np.column_stack([np.diag(gain), (gain - 1) * DARK])


def differing(old: Image, now: Image) -> Array:
    """A mask of the pixels that are unlike anything within a pixel of their place in `old`."""
    low, high = cv2.LUT(cv2.erode(old, NEIGHBOURS), _LOWEST), cv2.LUT(cv2.dilate(old, NEIGHBOURS), _HIGHEST)
    return cv2.bitwise_not(cv2.inRange(now, low, high))


def beyond_shading(old: Image, now: Image, changed: Array) -> Array:
    """A mask of the change that no soft shadow, coming or going, would explain: another hue, or a sharp edge."""
    before, after = _grey(old), _grey(now)
    shaded = _shaded(old, cv2.blur(before, (7, 7)), cv2.blur(after, (7, 7)))
    sharp, tinted = differing(shaded, now) | differing(now, shaded), _tinted(old, now, before, after)
    redder = cv2.subtract(cv2.transform(now, _REDNESS), cv2.transform(_shaded(old, before, after), _REDNESS))
    is_skin = cv2.compare(redder, cv2.convertScaleAbs(cv2.absdiff(before, after), alpha=0.05, beta=4), cv2.CMP_GT)
    patches: Array = cv2.morphologyEx(tinted | is_skin, cv2.MORPH_OPEN, _PATCH)  # on wood it is only a broad tint
    return (changed & (sharp | tinted)) | patches


def unlike_any_shadow(old: Image, now: Image) -> Array:
    """A mask of what is brighter than it was, or of another hue."""
    before, after = _grey(old), _grey(now)
    return _tinted(old, now, before, after) | cv2.compare(after, cv2.LUT(before, _HIGHEST), cv2.CMP_GT)


def _grey(image: Image) -> Array:
    return cv2.max(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), DARK)


def _tinted(old: Image, now: Image, before: Array, after: Array) -> Array:
    allowed = cv2.addWeighted(cv2.absdiff(before, after), 0.12, after, 0.02, NOISE / 2)  # shadows are a little bluer
    return cv2.compare(strongest(cv2.absdiff(_shaded(old, before, after), now)), allowed, cv2.CMP_GT)


def _shaded(old: Image, before: Array, after: Array) -> Image:
    gain = cv2.min(cv2.max(cv2.divide(after, before, scale=64), 20), 160)  # from 0.3 to 2.5 times as bright
    return cv2.multiply(old, cv2.cvtColor(gain, cv2.COLOR_GRAY2BGR), scale=1 / 64)


def motion_mask(last: Image, now: Image) -> Array:
    """The pixels that changed by more than a tremor of the camera would change them."""
    allowed = cv2.addWeighted(edges(now), 0.3, strongest(now), SLACK / 2, NOISE)
    return cv2.compare(strongest(cv2.absdiff(last, now)), allowed, cv2.CMP_GT)


def both(first: Array, second: Array) -> int:
    """How many pixels are in both masks."""
    return cv2.countNonZero(cv2.bitwise_and(first, second))


def edges(image: Image) -> Array:
    return strongest(cv2.morphologyEx(image, cv2.MORPH_GRADIENT, NEIGHBOURS))


def strongest(image: Image) -> Array:
    blue, green, red = cv2.split(image)
    return cv2.max(cv2.max(blue, green), red)
