"""What the reader says about one die."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, TypeAlias

from numpy.typing import NDArray

from engine.kinds import Colour, Kind

Array: TypeAlias = NDArray[Any]
Image: TypeAlias = NDArray[Any]
"""Rows by columns by blue, green, red; 8 bits each."""

SURE_FROM = 0.9
"""The least confidence that the tower accepts."""


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def size(self) -> int:
        return max(self.width, self.height)


class Doubt(StrEnum):
    """Why a die is not sure."""

    UNREADABLE = "unreadable"
    COCKED = "cocked"
    STACKED = "stacked"
    COVERED = "covered"
    CUT_OFF = "cut-off"
    MIXED_UP = "mixed-up"  # a new die and an old one cannot be told apart


@dataclass(frozen=True, slots=True)
class Die:
    kind: Kind
    value: int
    """Always the best guess, sure or not."""
    confidence: float
    colour: Colour
    box: Box
    doubt: Doubt | None = None
    could_be: frozenset[Colour] = frozenset()
    """Every colour that a player might fairly call this die. Twins are told apart by these, not by `colour`."""
    name: str | None = None
    """The name that the die was taught under."""
    fudge: tuple[float, ...] = field(default=(0, 0, 0), compare=False, repr=False)
    """The confidence in minus, blank and plus, were it known to be a Fudge die."""

    @property
    def sure(self) -> bool:
        return self.doubt is None

    def to_json(self) -> dict[str, Any]:
        extras = {"doubt": self.doubt, "name": self.name}
        return {
            "kind": str(self.kind),
            "value": self.value,
            "sure": self.sure,
            "confidence": round(self.confidence, 4),
            "colour": str(self.colour),
            "box": list(self.box),
        } | {key: str(text) for key, text in extras.items() if text is not None}
