"""A thing that may be a die, from when it is found until it has been read at rest. It is a tentative track."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from typing import Self

from vision.die import Box, Die, Image, pooled
from vision.tracking.observation import History
from vision.tracking.template import Template
from vision.tracking.trajectories import Trajectory, is_flight


class Origin(Enum):
    WATCHED = auto()
    """It came while the tower was watching."""
    GAP = auto()
    """It came, or was already moving, during a gap in the frames."""
    OLD = auto()
    """It was there at start-up, or came into the view of a camera that was being carried."""


@dataclass(frozen=True, eq=False)
class Candidate:
    box: Box
    template: Template
    since: float
    """It has lain still since this time."""
    found_at: float
    trajectory: Trajectory
    history: History
    novelty: float
    """How plainly it has just come here, from 0 to 1."""
    origin: Origin = Origin.WATCHED
    readings: tuple[Die | None, ...] = ()
    """What the reader has made of it since it came to rest. None is a look that found no die."""
    is_adrift: bool = False
    """Its die may have left its box, so it must be found again."""
    is_held: bool = False
    """A hand is so far round it that it may be lying in the palm."""
    is_vouched_for: bool = False
    """The before-and-after check points to it, so it is kept even if no network sees a die."""

    @cached_property
    def reading(self) -> Die | None:
        return pooled(self.readings)

    @property
    def is_sure(self) -> bool:
        return bool(self.reading and self.reading.sure)

    @property
    def flew(self) -> bool:
        return is_flight(self.trajectory, self.box.size)

    def moved_to(self, box: Box, image: Image, time: float) -> Self:
        """Its rest begins again."""
        return replace(self, box=box, template=Template(image, box), since=time, readings=())
