"""What goes into the tracker, and what comes out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, TypeAlias

from vision.die import Box, Die, Image

Point: TypeAlias = tuple[float, float]
Tray: TypeAlias = Sequence[Point]
"""The tray's corners in order round it, as shares (0 to 1) of the frame's width and height."""


@dataclass(frozen=True, slots=True)
class Frame:
    image: Image = field(repr=False)
    """The tracker keeps this array, so a camera must not write to it again."""
    time: float
    """Seconds on the camera's own clock, which never runs backwards."""
    photo: bool = False
    """A picture that stands alone: every die in it is one fresh throw."""


class Flight(NamedTuple):
    """Where and when a die was first seen flying, clear of any hand."""

    time: float
    """On the camera's clock."""
    place: Point


@dataclass(frozen=True, slots=True)
class Throw:
    id: int
    """Counts from 1."""
    frame: int
    """The frame at which the throw was reported, counted from 0."""
    dice: tuple[Die, ...]
    """Every newly thrown die, sure or not, in the order they landed. Empty only for a photo with no dice."""
    image: Image = field(repr=False, compare=False)
    """A frame that shows the dice at their boxes."""
    flights: tuple[Flight | None, ...] | None = field(default=None, repr=False, compare=False)
    """For each die, its flight if one was seen. None for a photo, in which every die counts as just thrown."""
    answers: tuple[tuple[Die, ...], ...] = field(default=(), repr=False, compare=False)
    """What may have been thrown in place of the `mixed-up` and `unseen` dice. The likeliest set comes first."""


class DiceReader(Protocol):
    def read(self, image: Image) -> list[Die]: ...

    def find(self, image: Image) -> list[Box]: ...

    def read_at(self, image: Image, boxes: Sequence[Box]) -> list[Die]:
        """A box that holds no die gives nothing."""
        ...
