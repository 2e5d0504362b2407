"""A taught die, and the plain JSON that it is stored and shared as."""

import base64
import json
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import Any, Self

import numpy as np

from engine.kinds import Colour, Kind
from vision.detection.labels import Shape
from vision.die import Array
from vision.taught.matcher import Matcher
from vision.taught.template import Template

FORMAT = "dicetower taught die"
VERSION = 1
MAX_NAME = 40
MAX_TAUGHT_PICTURES = 8
MAX_CORRECTIONS = 4
"""Both are for each face. Past the second, a new correction takes the place of the oldest."""
MAX_FILE_BYTES = 8_000_000


class TaughtError(ValueError):
    """A taught die cannot be used, found or stored. The message is for people."""


def tidy_name(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    joiners_aside = name.replace("\u200c", "").replace("\u200d", "")
    if not (joiners_aside and len(name) <= MAX_NAME and joiners_aside.isprintable()):
        raise TaughtError(f"A die's name has 1 to {MAX_NAME} printable characters.")
    return name


def free_name(name: str, dice: "list[TaughtDie]") -> str:
    """This name, numbered if one of the dice has it."""
    taken, names = (
        {die.name.casefold() for die in dice},
        (name + f" no. {number}" * (number > 1) for number in count(1)),
    )
    return next(each for each in names if each.casefold() not in taken)


@dataclass(frozen=True, eq=False)
class TaughtDie:
    name: str
    kind: Kind
    colour: Colour
    templates: tuple[Template, ...] = field(repr=False)
    id: str = ""
    """Given by the gallery. It tells this die from a forgotten one of the same name. The first release gave none."""
    whole_set: bool = False
    """It is one face that many dice share, such as a logo, and so names no one die."""

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.templates)

    @property
    def missing(self) -> list[int]:
        """The faces that it has no picture of."""
        return sorted(set(self.kind.faces) - {each.value for each in self.templates})

    @cached_property
    def legible(self) -> bool:
        """Its marks mean what the general reader takes them to."""
        return sum(each.read_as == each.value for each in self.templates) > len(self.templates) / 2

    def picture(self, value: int | None = None) -> bytes | None:
        """A JPEG of one face: by default the highest."""
        value = max(each.value for each in self.templates) if value is None else value
        return next((each.jpeg for each in self.templates if each.value == value), None)

    def to_json(self) -> dict[str, Any]:
        """A description, without the pictures."""
        return {
            "name": self.name,
            "kind": self.kind,
            "colour": self.colour,
            "pictures": len(self.templates),
            "missing": [] if self.whole_set else self.missing,
            "corrections": sum(bool(each.correction) for each in self.templates),
        } | ({"whole_set": True} if self.whole_set else {})

    def to_file(self) -> bytes:
        pictures = [
            {
                "value": each.value,
                "face": each.face.round(2).tolist(),
                "corners": None if each.corners is None else each.corners.round(2).tolist(),
                "body": each.body.tolist(),
                "seen_as": each.seen_as.name.lower(),
                "read_as": each.read_as,
                "correction": each.correction,
                "jpeg": base64.b64encode(each.jpeg).decode(),
            }
            for each in self.templates
        ]
        head = {"format": FORMAT, "version": VERSION, "name": self.name, "kind": self.kind, "colour": self.colour}
        head |= {"id": self.id} if self.id else {}
        head |= {"whole_set": True} if self.whole_set else {}
        return json.dumps(head | {"pictures": pictures}).encode() + b"\n"

    @classmethod
    def from_file(cls, content: bytes) -> Self:
        """The pictures' pixels are not looked at: see `check_pictures`."""
        if len(content) > MAX_FILE_BYTES:
            raise TaughtError(f"it is larger than the limit of {MAX_FILE_BYTES // 10**6} MB for a taught die")
        try:
            data = json.loads(content)
            if not isinstance(data, dict) or data.get("format") != FORMAT:
                raise ValueError("it is other JSON")
            if data["version"] > VERSION:
                raise TaughtError("it was made by a later dicetower; upgrade to use it")
            kind, pictures = Kind(data["kind"]), data["pictures"]
            most = len(kind.faces) * (MAX_TAUGHT_PICTURES + MAX_CORRECTIONS)
            if not 0 < len(pictures) <= most:
                raise ValueError(f"a {kind.words} has 1 to {most} pictures")
            templates = tuple(_template(each, kind) for each in pictures)
            identity, whole_set = str(data.get("id", ""))[:32], data.get("whole_set") is True
            return cls(tidy_name(data["name"]), kind, Colour(data["colour"]), templates, identity, whole_set)
        except TaughtError:
            raise
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
            cause = f"no {error}" if isinstance(error, KeyError) else error
            raise TaughtError(f"it is not a taught die, or is damaged ({cause})") from None

    def check_pictures(self) -> None:
        for each in self.templates:
            if not each.pixels.any():
                raise TaughtError(f"its picture of face {each.value} is damaged")


def _template(data: dict[str, Any], kind: Kind) -> Template:
    if type(data["value"]) is not int or data["value"] not in kind.faces:
        raise ValueError(f"a {kind.words} has no such face")
    face = _numbers(data["face"], (2, 3))
    if abs(face[0, 0] * face[1, 1] - face[0, 1] * face[1, 0]) < 1:
        raise ValueError("a face has no area")
    corners = None if data["corners"] is None else _numbers(data["corners"], (4, 2))
    jpeg, seen_as = base64.b64decode(data["jpeg"]), Shape[data["seen_as"].upper()]
    body, read_as = np.abs(_numbers(data["body"], (3,))), data["read_as"] and int(data["read_as"])
    return Template(data["value"], jpeg, face, corners, body, seen_as, read_as, str(data["correction"]))


def _numbers(data: Any, shape: tuple[int, ...]) -> Array:
    numbers = np.array(data, float)
    if numbers.shape != shape or not (np.abs(numbers) < 1000).all():
        raise ValueError("a picture's geometry is out of range")
    return numbers
