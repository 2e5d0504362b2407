"""A die in a picture: one seen just now, or a template kept of a taught face."""

import io
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import cv2
import numpy as np
from PIL import Image as Pillow

from engine.kinds import Kind
from vision.detection.labels import Shape
from vision.detection.posing import Prediction
from vision.die import Array, Image
from vision.geometry import crops

SIDE = 144
DIE_WIDTH = 96
"""A template is SIDE pixels square, with the circle round the die this wide in its middle."""
OWN_TINT, MOST_TINT = 0.28, 0.38
"""How far a die's colour may stray: to contradict the general reading, as dice of one make share their marks; and at
all, as the lamp may not be the one that it was taught under."""
_MIDDLE = np.full(2, (SIDE - 1) / 2)
_FACE_REACH = 0.56  # in spans: as far as a six's outer pips
_PLAIN_REACH = 0.3  # in die widths
_BODY_POINTS = np.array([(x, y) for x in range(-5, 6) for y in range(-5, 6) if math.hypot(x, y) <= 5]) * 0.06
_DARK = 16
"""Added to every colour, so that very dark ones tend to grey: their hue is mostly noise."""
_OUTLINE_SIDE = 96
_TEN_SIDED = {Kind.D10, Kind.D100}
_SPECK = np.ones((3, 3), np.uint8)


class Probe(NamedTuple):
    """Points and lengths are in the pixels of `pixels`."""

    pixels: Image
    centre: Array
    size: float
    face: Array
    """The 2 by 3 map from the unit disc to the marks on the top face."""
    corners: Array | None
    """A d4's tip, then its base corners."""
    body: Array
    """Blue, green and red in the middle of the die, leaving out ink and glare."""

    @classmethod
    def of(cls, prediction: Prediction, kind: Kind | None = None) -> Self:
        """Where the poser does not know the shape, or takes it for another `kind`, its top face is not trusted."""
        patch = prediction.patch
        centre, size, top = patch.within(prediction.centre), prediction.size * patch.scale, patch.within(prediction.top)
        face = np.column_stack([prediction.top_face.axes * (patch.scale * _FACE_REACH), top])
        if (shape := prediction.shape) is Shape.D4 or not is_usual(shape, kind):
            face = _plain_face(top, top if shape is Shape.D4 else centre, size)
        corners = None if prediction.corners is None else np.vstack([top, patch.within(prediction.corners)])
        return cls(patch.pixels, centre, size, face, corners, body_colour(prediction))

    def outlined(self) -> Self | None:
        """Centred and sized by its patch of colour, if that stands clear. The poser may see only a long die's end."""
        frame = crops.square_frame(self.centre, np.eye(2) * (self.size * 3), _OUTLINE_SIDE)
        around = cv2.blur(crops.warped(self.pixels, frame, _OUTLINE_SIDE, cv2.BORDER_REPLICATE), (2, 2))
        ground = np.median(np.concatenate([around[0], around[-1], around[:, 0], around[:, -1]]), axis=0)
        if np.linalg.norm(way := self.body - ground) < 30:
            return None
        is_die = cv2.morphologyEx(((around - ground) @ way > way @ way * 0.4).astype(np.uint8), cv2.MORPH_CLOSE, _SPECK)
        for contour in cv2.findContours(is_die, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            middle, radius = cv2.minEnclosingCircle(contour)
            size = (2 * radius + 1) * frame[0, 0]
            holds_centre = cv2.pointPolygonTest(contour, (_OUTLINE_SIDE / 2,) * 2, True) > -2
            if holds_centre and 0.6 < size / self.size < 2.2:
                centre = frame @ (middle[0] - 0.5, middle[1] - 0.5, 1)
                face = _plain_face(self.face[:, 2], centre, size)
                return self._replace(centre=centre, size=size, face=face, corners=None)
        return None


def body_colour(prediction: Prediction) -> Array:
    """The median over the die's middle, which is wide enough for a bold logo to be the lesser part."""
    patch = prediction.patch
    points = patch.within(prediction.centre) + _BODY_POINTS * (prediction.size * patch.scale)
    x, y = points.astype(int).clip(0, np.array(patch.pixels.shape[1::-1]) - 1).T
    return np.sort(patch.pixels[y, x], axis=0)[len(points) // 2].astype(float)


def _plain_face(top: Array, centre: Array, size: float) -> Array:
    """Square to the camera, and at `top` only if that is near the die's middle."""
    return np.column_stack([np.eye(2) * size * _PLAIN_REACH, top if math.dist(top, centre) < size * 0.13 else centre])


def is_usual(shape: Shape, kind: Kind | None) -> bool:
    """Whether this is what the poser calls an ordinary die of that kind, or of any kind."""
    return shape not in (Shape.NO_DIE, Shape.ODD) and (kind in (None, shape.kind) or {kind, shape.kind} == _TEN_SIDED)


def brightness(body: Array) -> float:
    return float(body.max() + _DARK)


def tints(bodies: Array) -> Array:
    """Colours without their brightness."""
    return (bodies + _DARK) / (bodies.max(axis=-1, keepdims=True) + _DARK)


def tint_gap(templates: Sequence["Template"], body: Array) -> float:
    """How far a die's colour is from that of the nearest template."""
    return float(np.linalg.norm(tints(np.array([each.body for each in templates])) - tints(body), axis=1).min())


@dataclass(frozen=True, eq=False)
class Template:
    """Only pixels and geometry, so that it outlives any retraining of the reader."""

    centre: ClassVar[Array] = _MIDDLE
    size: ClassVar[float] = DIE_WIDTH

    value: int
    jpeg: bytes = field(repr=False)
    face: Array
    corners: Array | None
    body: Array
    seen_as: Shape
    """The shape that the general reader took it for."""
    read_as: int | None
    """The value that the general reader was sure of, if any."""
    correction: str = ""
    """Identifies the correction that it came from. Empty for one that was taught."""

    @classmethod
    def of(cls, prediction: Prediction, kind: Kind, value: int, read_as: int | None, correction: str = "") -> Self:
        seen = Probe.of(prediction, kind)
        if not is_usual(prediction.shape, kind):
            seen = seen.outlined() or seen
        zoom = DIE_WIDTH / seen.size
        frame = crops.square_frame(seen.centre, np.eye(2) * (SIDE / zoom), SIDE)
        pixels = crops.warped(seen.pixels, frame, SIDE, cv2.BORDER_REPLICATE)
        jpeg = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 92])[1].tobytes()
        face = np.column_stack([seen.face[:, :2] * zoom, (seen.face[:, 2] - seen.centre) * zoom + _MIDDLE])
        corners = None if seen.corners is None else (seen.corners - seen.centre) * zoom + _MIDDLE
        return cls(value, jpeg, face, corners, seen.body, prediction.shape, read_as, correction)

    @cached_property
    def pixels(self) -> Image:
        """Blank if the picture is damaged, so that it matches nothing."""
        with (
            suppress(OSError, Pillow.DecompressionBombError),
            Pillow.open(io.BytesIO(self.jpeg), formats=["JPEG"]) as jpeg,
        ):
            if jpeg.size == (SIDE, SIDE) and jpeg.mode == "RGB":
                return np.frombuffer(jpeg.tobytes("raw", "BGR"), np.uint8).reshape(SIDE, SIDE, 3)
        return np.zeros((SIDE, SIDE, 3), np.uint8)

    @property
    def probe(self) -> Probe:
        return Probe(self.pixels, self.centre, self.size, self.face, self.corners, self.body)
