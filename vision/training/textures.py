"""Photographs, which make truer tables, die materials and clutter than noise does."""

from functools import cache

import cv2
import numpy as np
import skimage.data

from vision.die import Image
from vision.geometry.crops import square_frame, turned, warped

_PHOTOGRAPHS = (
    *("astronaut", "brick", "camera", "chelsea", "coffee", "coins", "grass", "gravel"),
    *("hubble_deep_field", "immunohistochemistry", "retina", "rocket", "text"),
)
"""These ship with scikit-image, and are CC0 or in the public domain."""


@cache
def _photograph(name: str) -> Image:
    picture = getattr(skimage.data, name)()
    picture = cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR if picture.ndim == 2 else cv2.COLOR_RGB2BGR)
    return cv2.resize(picture, None, fx=(scale := min(512 / len(picture), 1)), fy=scale, interpolation=cv2.INTER_AREA)


def random_photograph(side: int, rng: np.random.Generator) -> Image:
    """A part of one, turned, enlarged and often recoloured."""
    source = _photograph(str(rng.choice(_PHOTOGRAPHS)))
    linear = turned(rng.uniform(0, 360)) * side * np.exp(rng.uniform(-1.1, 0.5))
    picture = warped(source, square_frame(rng.uniform(0, source.shape[1::-1]), linear, side), side, cv2.BORDER_REFLECT)
    mix = np.eye(3)[rng.permutation(3)] * rng.uniform(0.4, 1.3, (3, 1)) if rng.random() < 0.7 else np.eye(3)
    return cv2.transform(picture, mix * rng.uniform(0.4, 1.1))
