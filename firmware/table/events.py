"""What the table announces. Every output gets every event, in order. Nothing of a secret roll is among them."""

from dataclasses import dataclass, fields
from typing import Any, ClassVar

from engine.effects import Effect
from engine.kinds import Kind
from firmware.records.log.records import RolledDie, RollRecord
from vision.die import Die


@dataclass(frozen=True)
class Event:
    event: ClassVar[str]

    def to_json(self) -> dict[str, Any]:
        return {"event": self.event} | {field.name: getattr(self, field.name) for field in fields(self)}


@dataclass(frozen=True)
class Called(Event):
    """The check or the player has changed. It is also the first event."""

    event = "check"
    check: str
    player: str


@dataclass(frozen=True)
class Thrown(Event):
    event = "throw"
    throw: int
    frame: int
    dice: tuple[Die, ...]
    rolled: tuple[RolledDie, ...] = ()
    """The same dice, with their pictures."""

    def to_json(self) -> dict[str, Any]:
        told = {"event": self.event, "throw": self.throw, "frame": self.frame}
        return told | {"dice": [die.to_json() for die in self.dice]}


@dataclass(frozen=True)
class Need(Event):
    event = "need"
    dice: tuple[Kind, ...]
    reason: str
    """missing, opportunity or explosion."""
    check: str
    text: str
    headline: str = ""
    """Why a die is thrown again, in words."""

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in super().to_json().items() if key != "headline"}


@dataclass(frozen=True)
class Ask(Event):
    event = "ask"
    throw: int
    reason: str
    """A `vision.die.Doubt`, or no-dice, wrong-kind, wrong-colour, too-many, twins, other-owner or undecided."""
    text: str


@dataclass(frozen=True)
class Led(Event):
    event = "led"
    name: str
    state: str


@dataclass(frozen=True)
class Result(Event):
    event = "result"
    record: RollRecord
    saved: bool = True

    def to_json(self) -> dict[str, Any]:
        # A roll that is not on disk has no id that is safe from reuse.
        unsaved = {} if self.saved else {"roll": None, "saved": False}
        # With no time in it, the same input gives the same events.
        told = {key: value for key, value in self.record.to_json().items() if key not in ("time", "evening", "status")}
        effects = [each.effect for each in self.record.in_force]
        return {"event": self.event} | told | ({"in_force": effects} if effects else {}) | unsaved


@dataclass(frozen=True)
class Withdrawn(Event):
    """An announced result no longer stands."""

    event = "withdrawn"
    record: RollRecord

    @property
    def roll(self) -> int:
        return self.record.id

    @property
    def reason(self) -> str:
        """undone or corrected."""
        return self.record.status

    def to_json(self) -> dict[str, Any]:
        return {"event": self.event, "roll": self.roll, "reason": self.reason}


@dataclass(frozen=True)
class Corrected(Event):
    """A person confirmed or set a die's value; or, with `undone`, took that back."""

    event = "corrected"
    die: RolledDie
    undone: bool = False
    others: tuple[RolledDie, ...] = ()
    """The dice of its roll that are still in doubt."""

    def to_json(self) -> dict[str, Any]:
        return {"event": self.event, "die": self.die.to_json(), "undone": self.undone}


@dataclass(frozen=True)
class Picked(Event):
    event = "effect"
    roll: int
    opportunity: int
    effect: Effect | None
    """None when a pick is undone."""


@dataclass(frozen=True)
class Noticed(Event):
    event = "notice"
    text: str
    fault: bool
