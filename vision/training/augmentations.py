"""Ways to make a real photo of one die harder, for fitting the confidence and for testing."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from vision.die import Box, Image
from vision.training.camera import with_shadow_edge
from vision.training.tables import random_table

UNFAIR = ("cut off", "half covered")
"""With these, nothing should be accepted."""


def _resized(image: Image, scale: float) -> Image:
    return cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _turned(image: Image, box: Box, rng: np.random.Generator) -> Image:
    height, width = image.shape[:2]
    side = int(np.hypot(width, height))
    move = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(0, 360), 1)
    move[:, 2] += (side - width) / 2, (side - height) / 2
    return cv2.warpAffine(image, move, (side, side), borderMode=cv2.BORDER_REPLICATE)


def _pasted(image: Image, box: Box, rng: np.random.Generator) -> Image:
    """The die and a rim of its own table, 90 px wide, on another table."""
    side = round(box.size * 1.5)
    die = _resized(cv2.getRectSubPix(image, (side, side), box.centre), 90 / box.size)
    mask = np.clip((len(die) / 2 - np.hypot(*np.indices(die.shape[:2]) - len(die) / 2)) / 8, 0, 1)[..., None]
    table, (x, y) = random_table(640, 90, rng), rng.integers(0, 640 - len(die), 2)
    under = table[y : y + len(die), x : x + len(die)]
    under[:] = die * mask + under * (1 - mask)
    return table


def _covered(image: Image, box: Box, rng: np.random.Generator) -> Image:
    (x, y), turn = box.centre, rng.uniform(0, 2 * np.pi)
    start, end = [
        (round(x + np.cos(turn) * box.size * far), round(y + np.sin(turn) * box.size * far)) for far in (0.35, 5)
    ]
    return cv2.line(image.copy(), start, end, rng.integers(0, 256, 3).tolist(), round(box.size * 0.7), cv2.LINE_AA)


def _noisy(image: Image, gain: float, noise: float, rng: np.random.Generator) -> Image:
    return np.clip(image * gain + rng.normal(0, noise, image.shape), 0, 255).astype(np.uint8)


AUGMENTATIONS: dict[str, Callable[[Image, Box, np.random.Generator], Any]] = {
    "as taken": lambda image, box, rng: image,
    "turned": _turned,
    "60 px wide": lambda image, box, rng: _resized(image, 60 / box.size),
    "35 px wide": lambda image, box, rng: _resized(image, 35 / box.size),
    "a third as bright": lambda image, box, rng: _noisy(image, 1 / 3, 2, rng),
    "overexposed": lambda image, box, rng: cv2.convertScaleAbs(image, alpha=1.6),
    "noise": lambda image, box, rng: _noisy(image, 1, 14, rng),
    "blur": lambda image, box, rng: cv2.GaussianBlur(image, (0, 0), box.size / 55),
    "JPEG quality 20": lambda image, box, rng: cv2.imdecode(cv2.imencode(".jpg", image, [1, 20])[1], 1),
    "shadow edge": lambda image, box, rng: with_shadow_edge(image, rng),
    "on another table": _pasted,
    "cut off": lambda image, box, rng: image[:, : round(box.x + box.width * rng.uniform(0.5, 0.75))],
    "half covered": _covered,
}
