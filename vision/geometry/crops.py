"""Cuts out the pictures that the networks see. Training and reading share every one of these."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from vision.geometry.directions import Array

FINDER_CELL = 4
COUNT_SIDE, COUNT_MARGIN = 48, 1.3
POSE_SIDE, POSE_MARGIN = 64, 1.35
"""A margin is a crop's width in dice."""
POSE_CELLS, POSE_CELL = 16, 4
RADII, ANGLES = 24, 64
FACE_SIDE, FACE_SPANS = 64, 1.2
"""The expert's picture of a face: its width in pixels, and in spans."""
BEYOND = (128, 128, 128)
"""What lies past the edge of a photo."""


def _rings(radii: Array, spokes: int) -> Array:
    angles = np.arange(spokes) * math.tau / spokes
    return np.dstack([np.outer(radii, np.sin(angles)), np.outer(radii, -np.cos(angles))]).astype(np.float32)


_steps = (np.arange(RADII) + 0.6) / RADII
POLAR = _rings(_steps * (0.72 + 0.45 * _steps**3), ANGLES)
"""In spans: close together on the face, wider apart over its neighbours."""
SURROUNDINGS = _rings(np.interp(np.linspace(0, 1, 2 * RADII), (0, 0.2, 0.7, 1), (0.04, 0.28, 0.65, 1.06)), 2 * ANGLES)
"""In dice, out to the end of a shadow. It is twice as fine as the picture that is made from it."""


def halved(image: Array) -> Array:
    return cv2.resize(image, None, fx=0.5, fy=0.5)


def shrunk(image: Array, scale: float) -> Array:
    """Smaller, never larger. Each pixel averages at most 16 of the image's, so megapixels cost nothing."""
    if scale >= 1:
        return image
    height, width = (max(round(side * scale), 1) for side in image.shape[:2])
    if scale < 0.5:
        return cv2.resize(cv2.resize(image, (width * 2, height * 2)), (width, height), interpolation=cv2.INTER_AREA)
    return cv2.resize(image, (width, height))


def warped(image: Array, to_image: Array, side: int, border: int = cv2.BORDER_CONSTANT) -> Array:
    """A square crop. `to_image` is the 2 by 3 map from its pixels to the image's."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, to_image, (side, side), flags=flags, borderMode=border, borderValue=BEYOND)


def square_frame(centre: Array, linear: Array, side: int) -> Array:
    """The map for `warped` that puts `centre` in the middle. `linear` takes crop widths to image pixels."""
    (a, b), (c, d) = (linear / side).tolist()
    (x, y), half = centre.tolist(), (side - 1) / 2
    return np.array([[a, b, x - (a + b) * half], [c, d, y - (c + d) * half]])


def turned(degrees: float) -> Array:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[cos, -sin], [sin, cos]])


def polar_face(image: Array, centre: Array, axes: Array) -> Array:
    """A face unrolled clockwise from its up. `axes` takes spans on the face to pixels, so undoes foreshortening."""
    grid = cv2.transform(POLAR, np.column_stack([axes, centre]))
    return cv2.remap(image, grid, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]


def stretch_of(axes: Array) -> Array:
    """A face's axes without their turn, as three numbers: the log of its scale, and two of foreshortening."""
    squares, directions = np.linalg.eigh(axes @ axes.T)
    log = directions * (np.log(np.maximum(squares, 1e-6)) / 2) @ directions.T
    return np.array([(log[0, 0] + log[1, 1]) / 2, (log[0, 0] - log[1, 1]) / 2, log[0, 1]])


def axes_of(stretch: Array) -> Array:
    """The inverse of `stretch_of`."""
    scale, along, across = stretch.tolist()
    amount = math.hypot(along, across) + 1e-9
    even, odd = math.cosh(amount), math.sinh(amount) / amount
    return math.exp(scale) * np.array([[even + odd * along, odd * across], [odd * across, even - odd * along]])


class Crop(NamedTuple):
    """Where to cut one picture of a die."""

    centre: Array
    size: float
    """The width of the circle round the die."""
    turn: float = 0


def upright(image: Array, crop: Crop, pixels: int = COUNT_SIDE, margin: float = COUNT_MARGIN) -> tuple[Crop, Array]:
    """A picture like the counter's, and the crop as it was cut: to whole pixels, which is several times as quick."""
    side, (height, width) = max(round(crop.size * margin), 2), image.shape[:2]
    left, top = (round(middle - (side - 1) / 2) for middle in crop.centre.tolist())
    crop = Crop(np.array([left, top]) + (side - 1) / 2, side / margin)
    if left >= 0 and top >= 0 and left + side <= width and top + side <= height and side < 6 * pixels:
        picture = cv2.resize(image[top : top + side, left : left + side], (2 * pixels,) * 2)
    else:
        picture = Patch(image, crop.centre, crop.size).square(crop.centre, np.eye(2) * side, 2 * pixels)
    return crop, halved(picture)


class Patch:
    """The pixels round one die, shrunk if it is large, so that crops of it are not speckled."""

    def __init__(self, image: Array, centre: Array, size: float) -> None:
        self.pixels, self.origin, self.scale = image, np.zeros(2), 1.0
        if size > 118:
            (left, top), (right, bottom) = np.maximum([centre - size * 1.3, centre + size * 1.3], 0).astype(int)
            if (part := image[top:bottom, left:right]).size:
                self.pixels = shrunk(part, 90 / size)
                self.scale = self.pixels.shape[1] / part.shape[1]
                self.origin = np.array([left, top]) - 0.5 + 0.5 / self.scale

    def within(self, points: Array) -> Array:
        return (points - self.origin) * self.scale

    def surroundings(self, centre: Array, size: float) -> Array:
        """A die and the table round it, unrolled."""
        grid = cv2.transform(SURROUNDINGS, np.column_stack([np.eye(2) * size * self.scale, self.within(centre)]))
        return halved(cv2.remap(self.pixels, grid, None, cv2.INTER_LINEAR, borderValue=BEYOND))  # type: ignore[call-overload]

    def square(self, centre: Array, linear: Array, side: int) -> Array:
        """`linear` takes crop widths to the image's pixels."""
        return warped(self.pixels, square_frame(self.within(centre), linear * self.scale, side), side)
