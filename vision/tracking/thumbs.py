"""Thumbnails of frames, and how two of them differ once light and shake are allowed for."""

from functools import cache

import cv2
import numpy as np

from vision.die import Image
from vision.tracking.throw import Array, Point

PIXELS = 160 * 120
SPECK = 3
"""Fewer changed pixels than this are noise."""
NOISE = 12
"""Grey levels by which a pixel may differ and still be the same."""
SLACK = 0.1
"""And a further share of its brightness."""
DARK = 12
"""Added to both sides of a ratio of brightness, since a ratio of near blacks means nothing."""
BLACK = 45
"""Below this, a colour says more about the camera than about the table."""
FURTHEST_SHIFT = 0.2
NEIGHBOURS = np.ones((3, 3), np.uint8)
BROAD = np.ones((5, 5), np.uint8)

_LEVELS = np.arange(256)
_LOWEST = np.clip(_LEVELS * (1 - SLACK) - NOISE, 0, 255).astype(np.uint8)
_HIGHEST = np.clip(_LEVELS * (1 + SLACK) + NOISE, 0, 255).astype(np.uint8)
_LOG = np.log(_LEVELS + DARK).astype(np.float32)


def thumbnail(image: Image) -> Image:
    """It samples the frame, so costs the same at any size."""
    scale = (PIXELS / (image.shape[0] * image.shape[1])) ** 0.5
    width, height = (max(8, round(side * scale)) for side in image.shape[1::-1])
    sampled = cv2.resize(image, (width * 2, height * 2), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(sampled, (width, height), interpolation=cv2.INTER_AREA)


def relit(old: Image, now: Image, ignoring: Array) -> Image:
    """`old` under the light of `now`, judged where the mask `ignoring` is clear."""
    grid = np.s_[3::7, 3::7]
    ratios = (_LOG[now[grid]] - _LOG[old[grid]]).reshape(-1, 3)
    clear = ignoring[grid].ravel() == 0
    if clear.sum() * 8 > len(clear):
        ratios = ratios[clear]
    gain = np.exp(np.sort(ratios, axis=0)[len(ratios) // 2])
    if np.abs(gain - 1).max() < 0.02:
        return old
    return cv2.transform(old, np.column_stack([np.diag(gain), (gain - 1) * DARK]))


def differing(old: Image, now: Image) -> Array:
    """A mask of the pixels that are unlike anything within a pixel of their place in `old`."""
    low, high = cv2.LUT(cv2.erode(old, NEIGHBOURS), _LOWEST), cv2.LUT(cv2.dilate(old, NEIGHBOURS), _HIGHEST)
    return cv2.bitwise_not(cv2.inRange(now, low, high))


def tinted(old: Image, now: Image) -> Array:
    """A mask of the pixels whose change no shadow, coming or going, would explain."""
    before, after = (cv2.cvtColor(each, cv2.COLOR_BGR2GRAY) for each in (old, now))
    gain = cv2.divide(cv2.max(after, DARK), cv2.max(before, DARK), scale=64)
    expected = cv2.multiply(old, cv2.cvtColor(gain, cv2.COLOR_GRAY2BGR), scale=1 / 64)
    allowed = cv2.addWeighted(cv2.absdiff(before, after), 0.14, after, 0.03, NOISE * 0.7)  # shadows are bluer
    same_hue = cv2.compare(_strongest(cv2.absdiff(expected, now)), allowed, cv2.CMP_LE)
    return cv2.bitwise_not(cv2.bitwise_and(same_hue, cv2.inRange(gain, 18, 200)))  # from 0.3 to 3 times as bright


def resembling(pixels: Array, colour: Array) -> float:
    """The share of `pixels` that are this colour, or a little lighter or darker."""
    pixels = pixels.reshape(-1, 3).astype(np.float32)
    if not len(pixels):
        return 0
    gain = np.clip((pixels.sum(axis=1, keepdims=True) + DARK) / (colour.sum() + DARK), 1 - 2 * SLACK, 1 + 2 * SLACK)
    allowed = NOISE + 0.02 * colour.max()
    alike = np.abs(pixels - gain * colour).max(axis=1) < allowed
    return float((alike | (np.maximum(pixels, colour).max(axis=1) < BLACK)).mean())


def edges(image: Image, across: Array = NEIGHBOURS) -> Array:
    return _strongest(cv2.morphologyEx(image, cv2.MORPH_GRADIENT, across))


def shift_between(old: Image, now: Image) -> Point | None:
    """The likeliest move of the whole picture, if it is one that a bump could cause."""
    first, second = (cv2.cvtColor(each, cv2.COLOR_BGR2GRAY).astype(np.float32) for each in (old, now))
    (x, y), _ = cv2.phaseCorrelate(first - first.mean(), second - second.mean(), _soft_frame(*first.shape))
    return (round(x), round(y)) if 0.7 < np.hypot(x, y) < FURTHEST_SHIFT * PIXELS**0.5 else None


def shifted(old: Image, by: Point, beyond: Image) -> Image:
    """What comes into view is taken from `beyond`."""
    move = np.column_stack([np.eye(2), by])
    return cv2.warpAffine(old, move, old.shape[1::-1], beyond.copy(), cv2.INTER_NEAREST, cv2.BORDER_TRANSPARENT)


def filled(mask: Array) -> Array:
    """Without cracks or holes."""
    if not cv2.countNonZero(mask):
        return mask
    closed = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, BROAD)
    outlines = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return cv2.drawContours(closed, outlines, -1, (255,), cv2.FILLED)


def mask_of(labels: Array, chosen: Array) -> Array:
    """The pixels of the chosen blobs. Blob 0 is the space between them."""
    levels = chosen.astype(np.uint8) * 255
    levels[0] = 0
    return levels.take(labels)


def _strongest(image: Image) -> Array:
    blue, green, red = cv2.split(image)
    return cv2.max(cv2.max(blue, green), red)


@cache
def _soft_frame(height: int, width: int) -> Array:
    """Fades only the very edge, because a tray's walls are often all that there is to see."""
    rows, columns = (np.minimum(np.hanning(side) * 12, 1) for side in (height, width))
    return np.outer(rows, columns).astype(np.float32)
