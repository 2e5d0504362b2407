"""A small picture of each die, for the display and the roll log."""

from hashlib import blake2b

import cv2
import numpy as np

from vision.die import Box, Image

MARGIN = 1.25
SIDE = 128


def picture_of(image: Image, box: Box) -> bytes:
    side = max(2, round(box.size * MARGIN))
    left, top = (round(middle - side / 2) for middle in box.centre)
    square = cv2.warpAffine(image, np.array([[1.0, 0, -left], [0, 1, -top]]), (side, side), flags=cv2.INTER_NEAREST)
    if side > SIDE:
        square = cv2.resize(square, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", square, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


def box_in(picture: Image) -> Box:
    """Where the die lies in one of these pictures."""
    side = round(len(picture) / MARGIN)
    return Box.around((len(picture) / 2,) * 2, side, side)


def key_of(jpeg: bytes | None) -> str:
    """Identifies one throw of one die."""
    return blake2b(jpeg or b"", digest_size=8).hexdigest()
