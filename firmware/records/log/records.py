"""What the roll log holds about a roll and each of its dice."""

import secrets
import unicodedata
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

from engine.effects import Effect, Opportunity
from engine.kinds import Colour, Kind
from engine.outcome import Tone
from engine.slots import FUDGE_KEY

TEST_THROW = "fairness"
"""The `system` of a roll that was thrown to test a die, and not in play."""
OTHER_DIE = "other-die"
"""The `doubt` of a throw in such a test that seemed to be of another die."""


@lru_cache(1024)
def name_key(name: str) -> str:
    """Equal for every spelling of one name: any letter case, any Unicode form, any spacing."""
    return " ".join(unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold()).split())


def printed(kind: Kind, slot: str, value: int) -> str:
    """A face as people read it. As the units of a d100, a d10's 10 is 0."""
    if slot.endswith(FUDGE_KEY):
        return ("0", "+", "−")[value]
    return kind.printed(value % 10 if kind is Kind.D10 and slot.endswith(("u", "t", "s")) else value)


class Source(StrEnum):
    """How a die's value was obtained."""

    READ = "read"
    CONFIRMED = "confirmed"
    CORRECTED = "corrected"
    TYPED = "typed"


class Use(StrEnum):
    """What became of a die."""

    COUNTED = "counted"
    DROPPED = "dropped"  # a good face that the rules did not keep, as in 4d6kh3
    UNSURE = "unsure"  # never settled: its value is only a guess
    IGNORED = "ignored"  # read well, but the wrong kind, one too many, or cut off by a correction


class Status(StrEnum):
    STANDING = "standing"
    UNDONE = "undone"
    CORRECTED = "corrected"  # kept as it was announced; a later roll `replaces` it


@dataclass(frozen=True)
class RolledDie:
    kind: Kind
    value: int
    source: Source = Source.READ
    use: Use = Use.COUNTED
    slot: str = ""
    """The key of the check's slot that it fills, or would fill once it is sure. A spare Fudge die has FUDGE_KEY."""
    read_as: int | None = None
    """What the reader said, whatever people said later. None for a typed face."""
    confidence: float | None = None
    colour: Colour | None = None
    name: str | None = None
    """The name of this physical die in the dice box."""
    doubt: str | None = None
    taught_id: str | None = None
    """Tells apart the taught dice that have had that name."""
    picture: bytes | None = field(default=None, repr=False)
    """A square JPEG, centred on the die and `firmware.records.pictures.MARGIN` times as wide."""
    up: tuple[float, ...] | None = field(default=None, compare=False, repr=False)
    """Which way is up in the picture. It is not stored."""
    could_be: frozenset[Colour] = field(default=frozenset(), compare=False, repr=False)
    """Every colour that a person might call it. It is kept only with a roll that is half done."""

    @property
    def fudge(self) -> bool:
        """It is a Fudge die, whose value is -1, 0 or 1."""
        return self.slot.endswith(FUDGE_KEY)

    @property
    def shows_a_face(self) -> bool:
        """Its picture could teach its value."""
        is_seen = self.picture and self.colour and self.read_as is not None and not self.fudge
        return bool(is_seen) and self.value in self.kind.faces and self.doubt not in ("cut-off", "mixed-up", OTHER_DIE)

    @property
    def face(self) -> str:
        return printed(self.kind, self.slot, self.value)

    def to_json(self) -> dict[str, Any]:
        private = ("picture", "slot", "taught_id", "up", "could_be")
        return {name: value for name, value in vars(self).items() if name not in private}


class InForce(NamedTuple):
    """An effect that bore on a roll."""

    effect: Effect
    label: str
    """Such as "Harder"."""
    meaning: str
    """The modifier that it gave or, with no house rule, what one difficulty down or up would have given."""

    @property
    def words(self) -> str:
        return ". ".join(filter(None, (self.label, self.meaning)))


@dataclass(frozen=True)
class RollRecord:
    id: int
    """Its number in this log, which people and routes use. Another log may give that number to another roll."""
    time: float
    """Unix seconds. A Pi's clock can jump, so order rolls by id."""
    check: str
    system: str
    player: str
    outcome: dict[str, Any]
    headline: str
    number: int
    working: str
    success: bool | None = None
    quality: int | None = None
    chance: float | None = None
    chain: int = 0
    """How many Opportunities it had."""
    notes: tuple[str, ...] = ()
    effects: tuple[Effect | None, ...] = ()
    """The effect picked for each Opportunity."""
    simulated: bool = False
    status: Status = Status.STANDING
    replaces: int | None = None
    secret_of: str | None = None
    """Who alone may see it. None once it is public."""
    evening: int = 1
    """An evening is known by the id of its first roll."""
    preset: str | None = None
    """The preset that was asked for, or "" for none. None in a version 1 log, which did not say."""
    test: int | None = None
    """The fairness test that it was thrown for, which is also known by the id of its first roll."""
    tone: Tone | None = None
    caption: str | None = None
    """As in `Outcome`. Both are None in a version 1 log."""
    uid: str = field(default_factory=lambda: secrets.token_hex(8))
    """Its identity, which is the same in every backup, copy and service."""
    original: int | None = None
    """The id of the first roll in its chain of `replaces`, whose place it takes in the order of play."""
    boot: str | None = None
    uptime: float | None = None
    """When it was made, by `Clock.boot` and `Clock.uptime`. Its age is then known even if the clock is set later."""
    asked: dict[str, Any] | None = None
    """What was asked for, before names and effects became numbers. See `firmware.table.roll.Roll.as_asked`."""
    shown: dict[str, Any] | None = None
    """The rest of its words: `banner` and `remarks`, as in `Outcome`, and the effects that were `in_force`.

    These five are None in logs before version 3.
    """
    dice: tuple[RolledDie, ...] = ()

    @property
    def when(self) -> datetime:
        return datetime.fromtimestamp(self.time).astimezone()

    @property
    def played(self) -> list[RolledDie]:
        """The dice that the rules took, kept or dropped. None of them is in doubt."""
        return [die for die in self.dice if die.use in (Use.COUNTED, Use.DROPPED)]

    @property
    def typed(self) -> bool:
        return any(die.source is Source.TYPED for die in self.dice)

    @property
    def mark(self) -> str:
        corrected = any(die.source is Source.CORRECTED for die in self.dice)
        return "typed" if self.typed else "corrected" if corrected else ""

    @property
    def opportunities(self) -> list[Opportunity]:
        outcomes = self.outcome.get("parts", [self.outcome])
        return [Opportunity(each) for outcome in outcomes for each in outcome.get("opportunities", ())]

    @property
    def in_force(self) -> list[InForce]:
        return [InForce(Effect(effect), *words) for effect, *words in (self.shown or {}).get("in_force", ())]

    @property
    def remarks(self) -> list[str]:
        """Its notes, each effect that bore on it, and the verdict of each Opportunity."""
        return [*self.notes, *(each.words for each in self.in_force), *(each.words for each in self.opportunities)]

    @property
    def summary(self) -> str:
        """The whole result in words."""
        return ". ".join([f"{self.headline}: {self.working}", *self.remarks]).removesuffix(".") + "."

    def to_json(self) -> dict[str, Any]:
        return {
            "roll": self.id,
            "check": self.check,
            "outcome": self.outcome,
            "time": self.when.isoformat(timespec="seconds"),
            "player": self.player,
            "dice": [die.to_json() for die in self.dice],
            "effects": self.effects,
            "simulated": self.simulated,
            "status": self.status,
            "replaces": self.replaces,
            "preset": self.preset or None,
            "evening": self.evening,
        } | ({"secret": True} if self.secret_of else {})

    def exported(self) -> dict[str, Any]:
        """As history gives it. An event has no `uid`, so that the same input gives the same events."""
        return {"uid": self.uid, "original": self.original} | self.to_json()


class Change(NamedTuple):
    """A roll became public, or was withdrawn."""

    id: int
    """Ids only rise."""
    record: RollRecord
    """With the status that this change gave it."""
    owed: dict[str, str | None] | None = None
    """If it comes from a backup: the services that had yet to get it, each with the id of its outbox."""
