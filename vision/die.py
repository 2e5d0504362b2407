"""What the reader says about one die."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple, TypeAlias

from numpy.typing import NDArray

from engine.kinds import Colour, Kind
from vision.geometry.directions import Array
from vision.geometry.level import Pose

Image: TypeAlias = NDArray[Any]
"""Rows by columns by blue, green, red; 8 bits each."""


FACES = [(kind, value) for kind in Kind for value in kind.faces]
SURE_FROM = 0.9
"""The least confidence that the tower accepts."""
SAME_PLACE = 0.4
"""In dice."""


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

    @classmethod
    def around(cls, centre: Sequence[float], width: float, height: float) -> "Box":
        return cls(round(centre[0] - width / 2), round(centre[1] - height / 2), round(width), round(height))

    def moved(self, x: float, y: float) -> "Box":
        return self._replace(x=self.x + round(x), y=self.y + round(y))

    def gap(self, other: "Box") -> float:
        """From centre to centre, in dice. A box that is far larger than the other is not taken for a die's size."""
        small, large = sorted((self.size, other.size))
        return math.dist(self.centre, other.centre) / max(min(large, 2.5 * small), 1)

    def among(self, others: Iterable["Box"], within: float = SAME_PLACE) -> bool:
        return any(self.gap(other) < within for other in others)


class Doubt(StrEnum):
    """Why a die is not sure."""

    UNREADABLE = "unreadable"
    TILT = "tilt"  # which face is on top depends on a tilt of the camera that is not known
    COCKED = "cocked"
    STACKED = "stacked"
    COVERED = "covered"
    CUT_OFF = "cut-off"
    MIXED_UP = "mixed-up"  # a new die and an old one cannot be told apart
    UNSEEN = "unseen"  # it was not seen thrown: it came during a gap in the frames, or a hand set it down


@dataclass(frozen=True, slots=True)
class Die:
    kind: Kind
    value: int
    """Always the best guess, sure or not."""
    confidence: float
    """The chance that a die lies fairly here, and shows this."""
    colour: Colour
    box: Box
    doubt: Doubt | None = None
    could_be: frozenset[Colour] = frozenset()
    """Every colour that a player might fairly call this die. Twins are told apart by these, not by `colour`."""
    name: str | None = None
    """The name of this physical die in the dice box."""
    chances: Array | None = field(default=None, compare=False, repr=False)
    """For each of FACES."""
    fudge: tuple[float, ...] = field(default=(0, 0, 0), compare=False, repr=False)
    """The confidence in minus, blank and plus, were it known to be a Fudge die."""
    presence: float = field(default=1, compare=False, repr=False)
    """The chance that there is a die here at all, however hard it is to read."""
    pose: Pose | None = field(default=None, compare=False, repr=False)
    up: tuple[float, ...] | None = field(default=None, compare=False, repr=False)
    """Which of the pose's ups is up, where that is clear. It lets a picture of the die alone teach its top face."""

    @property
    def sure(self) -> bool:
        return self.doubt is None

    @property
    def clarity(self) -> float:
        """The confidence in its best reading, as a numbered die or as a Fudge die."""
        return max(self.confidence, *self.fudge)

    def doubted(self, doubt: Doubt) -> "Die":
        """A doubt that it already has comes first."""
        return replace(self, doubt=self.doubt or doubt)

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


def pooled(readings: Sequence[Die | None]) -> Die | None:
    """What several frames say of one resting die. None where most of them see no die.

    Such frames share most of their errors, so their log odds are averaged and not summed.
    """
    seen = [die for die in readings if die]
    if not seen or len(seen) * 2 < len(readings):
        return None
    best = max(seen, key=lambda die: (sum(each.confidence for each in seen if _agree(each, die)), die.confidence))
    confidence = 1 / (1 + math.exp(-sum(log_odds(_support(die, best)) for die in readings) / len(readings)))
    doubts = Counter(die.doubt for die in seen if die.doubt).most_common(1) or [(Doubt.UNREADABLE, 0)]
    fudge = tuple(map(min, zip(*(die.fudge for die in seen), strict=True)))
    return replace(best, confidence=confidence, doubt=None if confidence >= SURE_FROM else doubts[0][0], fudge=fudge)


def log_odds(chance: float) -> float:
    chance = min(max(chance, 5e-4), 1 - 5e-4)
    return math.log(chance / (1 - chance))


def _agree(first: Die, second: Die) -> bool:
    return (first.kind, first.value) == (second.kind, second.value)


def _support(die: Die | None, claim: Die) -> float:
    if die and _agree(die, claim):
        return die.confidence if die.sure or die.confidence < SURE_FROM else 0.5
    return min(1 - die.confidence, 0.3) if die else 0.3
