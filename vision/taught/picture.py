"""One stored picture of a die: its pixels, where its top face lies, and who said what it shows."""

import base64
import io
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, Self

import cv2
import numpy as np
from PIL import Image as Pillow

from engine.kinds import Kind
from vision.detection.labels import TURNS, Shape
from vision.die import Array, Doubt, Image
from vision.geometry import crops
from vision.taught.embedding import DIE_WIDTH, FACE_WIDTH, ODD_SHAPES, DieImage, looks_of, unit

SIDE, DIE_SIZE = 144, 96
"""A picture is SIDE pixels square, with the circle round the die this wide in its middle."""
_MIDDLE = np.full(2, (SIDE - 1) / 2)
_VERSION_1_REACH = 0.56  # in spans
_D4_SIDE = np.array([[0, -0.877, 1], [0.76, 0.438, 1], [-0.76, 0.438, 1]])  # its corners in spans, the tip first


class LabelSource(StrEnum):
    """Who said what a picture shows."""

    LESSON = "lesson"
    ANSWER = "answer"
    CONTRADICTION = "contradiction"  # an answer against a sure reading, which no later answer has settled
    READING = "reading"


class Guess(NamedTuple):
    """What the general reader made of a picture."""

    kind: Kind
    value: int
    sure: bool


class Vectors(NamedTuple):
    look: Array
    marks: Array


@dataclass(frozen=True, eq=False)
class Picture:
    value: int
    origin: LabelSource
    jpeg: bytes = field(repr=False)
    windows: Array = field(repr=False)
    """As in `DieImage`."""
    seen_as: Shape
    guess: Guess | None
    top_is_clear: bool = True
    """Otherwise the window may hold a side face, and the picture counts only for a die that lies just as it does."""
    doubt: Doubt | None = None
    """What the tower had asked about."""
    key: str = ""
    """Identifies the thrown die that it shows."""
    cache: list[Vectors] = field(default_factory=list, repr=False)
    """Empty until its vectors are needed, unless they were stored with it."""

    @classmethod
    def cut(
        cls, view: DieImage, value: int, origin: LabelSource, seen_as: Shape, guess: Guess | None, **rest: Any
    ) -> Self:
        zoom = DIE_SIZE / view.size
        frame = crops.square_frame(view.centre, np.eye(2) * (SIDE / zoom), SIDE)
        pixels = crops.warped(view.pixels, frame, SIDE, cv2.BORDER_REPLICATE)
        jpeg = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 88])[1].tobytes()
        windows = np.dstack([view.windows[..., :2] * zoom, (view.windows[..., 2] - view.centre) * zoom + _MIDDLE])
        return cls(value, origin, jpeg, windows.round(2), seen_as, guess, view.top_is_clear, **rest)

    @property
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
    def view(self) -> DieImage:
        return DieImage(self.pixels, _MIDDLE, DIE_SIZE, self.windows, self.top_is_clear)

    @property
    def is_told(self) -> bool:
        """Whether a person said what it shows."""
        return self.origin is not LabelSource.READING

    @property
    def is_odd(self) -> bool:
        return self.seen_as in (*ODD_SHAPES, Shape.CRYSTAL)

    @property
    def look(self) -> Array:
        """Alone, it takes a tenth as long as `vectors`."""
        return self.cache[0].look if self.cache else looks_of([(self.pixels, _MIDDLE, DIE_SIZE)])[0]

    @property
    def vectors(self) -> Vectors:
        if not self.cache:
            self.cache.append(Vectors(self.look, self.view.marks()))
        return self.cache[0]

    def to_json(self) -> dict[str, Any]:
        return {
            "value": self.value,
            "origin": self.origin,
            "windows": self.windows.round(2).tolist(),
            "seen_as": self.seen_as.name.lower(),
            "guess": self.guess,
            "top_is_clear": self.top_is_clear,
            "doubt": self.doubt,
            "key": self.key,
            "look": packed(self.vectors.look),
            "marks": packed(self.vectors.marks),
            "jpeg": base64.b64encode(self.jpeg).decode(),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any], kind: Kind, has_vectors: bool) -> Self:
        if type(data["value"]) is not int or data["value"] not in kind.faces:
            raise ValueError(f"a {kind.words} has no such face")
        windows = _numbers(data["windows"], (2, 3))
        if not 0 < len(windows) <= 3 or np.abs(np.linalg.det(windows[..., :2])).min() < 1:
            raise ValueError("a face has no area")
        guess = data["guess"] and Guess(Kind(data["guess"][0]), int(data["guess"][1]), bool(data["guess"][2]))
        seen_as, jpeg = Shape[data["seen_as"].upper()], base64.b64decode(data["jpeg"])
        rest = bool(data["top_is_clear"]), Doubt(data["doubt"]) if data["doubt"] else None, str(data["key"])[:32]
        picture = cls(data["value"], LabelSource(data["origin"]), jpeg, windows, seen_as, guess or None, *rest)
        if has_vectors:
            marks = unpacked(data["marks"], TURNS * FACE_WIDTH).reshape(1 + len(windows), TURNS * FACE_WIDTH)
            picture.cache.append(Vectors(unpacked(data["look"], DIE_WIDTH).reshape(DIE_WIDTH), marks))
        return picture


def from_version_1(data: dict[str, Any], kind: Kind, whole_set: bool) -> dict[str, Any]:
    """A correction was trusted at once then, and so was a logo, so both count as lessons."""
    windows = _numbers([data["face"]], (2, 3)) / (_VERSION_1_REACH, _VERSION_1_REACH, 1)
    if data["corners"] is not None and data["seen_as"] == "d4":
        windows = _sides_of(_numbers(data["corners"], (2,)).reshape(4, 2))
    is_doubtful = data["correction"] and not whole_set and data["read_as"] not in (None, data["value"])
    return data | {
        "origin": LabelSource.CONTRADICTION if is_doubtful else LabelSource.LESSON,
        "windows": windows,
        "guess": data["read_as"] is not None and (kind, data["read_as"], True),
        "top_is_clear": True,
        "doubt": None,
        "key": data["correction"],
    }


def _sides_of(corners: Array) -> Array:
    """The windows of a tetrahedron, from its tip and then its base corners."""
    spokes = corners[1:] - corners[1:].mean(axis=0)
    base = corners[1:][np.argsort(np.arctan2(spokes[:, 1], spokes[:, 0]))]
    windows = np.array([np.linalg.solve(_D4_SIDE, [corners[0], base[at - 1], base[at]]).T for at in range(3)])
    areas = np.linalg.det(windows[..., :2])
    return windows[areas >= min(areas.max() / 4, areas.max())]


def _numbers(data: Any, shape: tuple[int, ...]) -> Array:
    numbers = np.array(data, float)
    if numbers.shape[1:] != shape or not (np.abs(numbers) < 1000).all():
        raise ValueError("a picture's geometry is out of range")
    return numbers


def packed(vectors: Array) -> str:
    """Unit vectors, at a byte a number."""
    scaled = vectors * (127 / (np.abs(vectors).max(axis=-1, keepdims=True) + 1e-9))
    return base64.b64encode(scaled.round().astype(np.int8).tobytes()).decode()


def unpacked(text: str, width: int) -> Array:
    return unit(np.frombuffer(base64.b64decode(text), np.int8).reshape(-1, width).astype(np.float32))
