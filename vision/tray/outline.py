"""A tray's outline: corners in order round it, as shares (0 to 1) of the picture's width and height."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.die import Image

Corners: TypeAlias = tuple[tuple[float, float], ...]

WHOLE_PICTURE: Corners = ((0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0))
MAX_CORNERS = 12
SMALLEST_AREA = 0.02


class OutlineError(ValueError):
    """The message is for people."""


def checked_corners(points: Any) -> Corners:
    """Corners that came from a person or a file."""
    if not isinstance(points, list | tuple) or not 3 <= len(points) <= MAX_CORNERS:
        raise OutlineError(f"A tray has 3 to {MAX_CORNERS} corners.")
    for point in points:
        is_pair = isinstance(point, list | tuple) and len(point) == 2
        if not (is_pair and all(type(share) in (int, float) and 0 <= share <= 1 for share in point)):
            raise OutlineError("Each corner is two numbers from 0 to 1: across the picture, then down it.")
    corners = as_corners(points)
    if _crosses_itself(corners):
        raise OutlineError("The outline crosses itself. Put the corners in order round the tray.")
    if area(corners) < SMALLEST_AREA:
        raise OutlineError("That outline is too small to be a tray.")
    return corners


def as_corners(points: Any) -> Corners:
    return tuple((round(float(x), 4), round(float(y), 4)) for x, y in np.clip(points, 0, 1))


def area(corners: Corners) -> float:
    return cv2.contourArea(np.array(corners, np.float32))


def resized(corners: Corners, scale: float) -> Corners:
    middle = np.mean(corners, axis=0)
    return as_corners(middle + (np.array(corners) - middle) * scale)


def contains(corners: Sequence[tuple[float, float]], point: tuple[float, float], image: Image) -> bool:
    return cv2.pointPolygonTest(in_pixels(corners, image), point, measureDist=False) >= 0


def in_pixels(corners: Sequence[tuple[float, float]], image: Image) -> NDArray[np.int32]:
    return np.rint(np.array(corners) * (image.shape[1] - 1, image.shape[0] - 1)).astype(np.int32)


def tray_mask(corners: Sequence[tuple[float, float]], image: Image) -> Image:
    return cv2.fillPoly(np.zeros(image.shape[:2], np.uint8), [in_pixels(corners, image)], (255,))


def tray_only(image: Image, corners: Sequence[tuple[float, float]] | None) -> Image:
    """The picture cropped to the tray, and black outside it, so that it shows nobody at the table."""
    if corners is None:
        return image
    x, y, width, height = cv2.boundingRect(in_pixels(corners, image))
    window = np.s_[y : y + height, x : x + width]
    return cv2.copyTo(image[window], tray_mask(corners, image)[window])


def _crosses_itself(corners: Corners) -> bool:
    points = [complex(*corner) for corner in corners]
    sides = list(zip(points, [*points[1:], points[0]], strict=True))

    def straddles(start: complex, end: complex, side: tuple[complex, complex]) -> bool:
        first, second = (((point - start).conjugate() * (end - start)).imag for point in side)
        return first * second < -1e-12

    return any(straddles(*one, other) and straddles(*other, one) for one in sides for other in sides)
