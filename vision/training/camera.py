"""What light and a cheap camera do to a picture."""

import cv2
import numpy as np

from vision.die import Array, Image
from vision.render.noise import noise, ramp


def with_shadow_edge(picture: Image, rng: np.random.Generator) -> Image:
    shade = ramp(noise(rng, picture.shape, len(picture) * rng.uniform(0.8, 2.5)), 0, rng.uniform(0.03, 0.8))
    return cv2.convertScaleAbs(picture * (1 - shade * rng.uniform(0.2, 0.65))[..., None])


def with_glints(picture: Image, glossy: Array, size: float, rng: np.random.Generator) -> Image:
    """Strip lights, bent into arcs by the `glossy` pixels of a die of this size in the picture's middle."""
    glints = np.zeros(glossy.shape, np.uint8)
    for _ in range(rng.integers(1, 4)):
        centre, (turn, start) = rng.normal(len(picture) / 2, size * 0.13, 2).astype(int), rng.uniform(0, 360, 2)
        radii, end = (size * rng.uniform(0.08, 0.34) * rng.uniform(0.6, 1.2, 2)).astype(int), rng.uniform(25, 200)
        brightness, width = rng.uniform(60, 230), int(rng.integers(1, 4))
        cv2.ellipse(glints, centre.tolist(), radii.tolist(), turn, start, start + end, (brightness,), width)
    patchy = cv2.GaussianBlur(glints, (0, 0), 0.9) * ramp(noise(rng, glossy.shape, size / 3), -2, 0.7) * glossy
    return cv2.convertScaleAbs(picture + (1 - picture / 255) * patchy[..., None])


def photographed(picture: Image, scale: float, rng: np.random.Generator, blur: float = 1) -> Image:
    """The picture as a camera with `scale` times its resolution would give it, at its own size again."""
    size = picture.shape[1::-1]
    if rng.random() < 0.15:
        picture = with_shadow_edge(picture, rng)
    if scale < 1:
        picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    if rng.random() < 0.65:
        soft = (0.35 + rng.exponential(0.35, 2) * blur * min(1, scale + 0.1)).clip(0, 2)
        picture = cv2.GaussianBlur(picture, (0, 0), soft[0], sigmaY=soft[1 if rng.random() < 0.3 else 0])
    if rng.random() < 0.3:
        amount = rng.uniform(0.3, 1.3)
        picture = cv2.addWeighted(
            picture, 1 + amount, cv2.GaussianBlur(picture, (0, 0), rng.uniform(1, 2.5)), -amount, 0
        )
    if rng.random() < 0.6:
        grain = rng.standard_normal((*picture.shape[:2], rng.choice([1, 3])), np.float32)
        picture = np.clip(picture + grain * min(rng.exponential(3.5), 16), 0, 255).astype(np.uint8)
    if rng.random() < 0.6:
        packed = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 96))])[1]
        picture = np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
    return cv2.resize(picture, size) if scale < 1 else picture


def in_a_cup(picture: Image, floor: Array, centre: Array, size: float, rng: np.random.Generator) -> Image:
    """Rings of light and shade on the `floor` pixels round a die of this size, as at the bottom of a cup or bowl."""
    rows, columns = np.indices(floor.shape)
    x, y = centre + rng.normal(0, size * 0.12, 2)
    radii = np.hypot(columns - x, rows - y) / size
    steps = np.sort(rng.uniform(0.5, 1.6, 8))
    shade = np.interp(radii, steps, np.exp(np.cumsum(rng.normal(0, 0.25, 8)) * np.arange(8).clip(0, 1)))
    return cv2.convertScaleAbs(picture * np.where(floor, shade, 1)[..., None])
