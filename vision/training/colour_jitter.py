"""Gives each picture of a batch another focus, hue, saturation, exposure and tone curve."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor

from vision.die import Image

_LEVELS = np.arange(256)[:, None, None] / 190


def jittered(pictures: Sequence[Image], inverted: float = 0) -> Tensor:
    """`inverted` is the share that become negatives."""
    rng, count = np.random.default_rng(int(torch.randint(2**62, ()))), len(pictures)
    chances = rng.random((14, count, 1, 1, 1))
    softness = ((chances[0] * 1.8 - 0.8) * (chances[1] < 0.35)).ravel()
    saturation = (0.55 + chances[2] * np.where(chances[3] < 0.2, 1.6, 0.7)) * (chances[4] > 0.05)
    order = np.where(chances[5, :, 0, 0] < 0.5, rng.random((count, 3)), np.arange(3)).argsort()
    mixes = np.eye(3)[order] * saturation[..., 0] + (1 - saturation[..., 0]) / 3
    gain = np.exp((chances[6] - 0.62) * np.where(chances[7] < 0.25, 2.2, 0.5)) * rng.normal(1, 0.04, (count, 1, 1, 3))
    gamma = np.exp((chances[8] - 0.35) * np.where(chances[9] < 0.35, 1.1, 0.3))
    haze = chances[10] * 50 * (chances[11] < 0.2)
    curves = ((_LEVELS**gamma * (190 - haze) + haze) * gain).clip(0, 255).round().astype(np.uint8)
    curves = np.where(chances[12] < inverted, 255 - curves, curves)
    grains, results = (chances[13].ravel() ** 4 * 9).astype(int), []
    for picture, soft, mix, curve, grain in zip(pictures, softness, mixes, curves, grains, strict=True):
        if soft:
            picture = cv2.addWeighted(picture, 1 - soft, cv2.blur(picture, (3, 3)), soft, 0)
        picture = cv2.LUT(cv2.transform(picture, mix), curve)
        if grain:
            picture = cv2.add(picture, rng.integers(-grain, grain + 1, picture.shape, np.int16), dtype=cv2.CV_8U)
        results.append(picture)
    return torch.from_numpy(np.array(results))
