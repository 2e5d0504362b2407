"""The result of a roll, with all the words that describe it, so that no output needs to know a rule system."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from engine.effects import Opportunity


class Tone(StrEnum):
    """How a result should look and sound."""

    NEUTRAL = "neutral"
    CRITICAL = "critical"
    SUCCESS = "success"
    PARTIAL = "partial"
    FAILURE = "failure"
    FUMBLE = "fumble"


class Mark(StrEnum):
    """What the rules made of one die."""

    HIT = "hit"
    MISS = "miss"
    DROPPED = "dropped"
    REROLL = "reroll"  # its face is replaced by another throw
    AGAIN = "again"  # its face stands and calls for another throw: an explosion, or a d11's 12
    CRITICAL = "critical"
    FUMBLE = "fumble"


TOTAL = "Total"
"""The headline of a roll that has no verdict."""
_PLAIN = {True: ("Success", Tone.SUCCESS), False: ("Failure", Tone.FAILURE), None: (TOTAL, Tone.NEUTRAL)}


@dataclass(frozen=True)
class Outcome:
    data: Mapping[str, object]
    """The outcome as JSON."""
    number: int
    """The one number to show large."""
    working: str
    """The sum worked out."""
    success: bool | None = None
    quality: int | None = None
    notes: tuple[str, ...] = ()
    opportunities: tuple[Opportunity, ...] = ()
    dropped: frozenset[str] = frozenset()
    """Slots that were thrown but not kept."""
    headline: str = ""
    """Left out, it follows from `success`."""
    tone: Tone = Tone.NEUTRAL
    """Left neutral, it follows from `success`."""
    caption: str = ""
    """What `number` is, where that is not a total: "Quality"."""
    marks: Mapping[str, Mark] = field(default_factory=dict)
    """By slot. Dropped slots are marked without being listed here."""
    order: tuple[str, ...] = ()
    """The slots in the order to show them. Empty for the order in which they landed."""
    label: str = ""
    parts: tuple["Outcome", ...] = ()
    """Of several rolls as one. Each has a label, if only its text."""
    passes: tuple[str, ...] = ()
    """For a roll with no difficulty: each one that it would pass, the easiest first."""
    banner: str = ""
    """What a critical is called, such as "Natural 20". Left out, it is the headline."""
    echoes: tuple[str, ...] = ()
    """Those of `notes` that only put the caption, the banner or a part into words."""
    lead: int | None = None
    """The place in `parts` of the roll that `number` stands for, if it stands for just one."""

    def __post_init__(self) -> None:
        headline, tone = _PLAIN[self.success]
        object.__setattr__(self, "headline", self.headline or headline)
        object.__setattr__(self, "tone", tone if self.tone is Tone.NEUTRAL else self.tone)
        object.__setattr__(self, "marks", {**dict.fromkeys(self.dropped, Mark.DROPPED), **self.marks})
        object.__setattr__(self, "banner", (self.banner or self.headline) if self.tone is Tone.CRITICAL else "")

    @property
    def verdict(self) -> str:
        """The headline, or "" if the banner already says the same."""
        return "" if self.banner == self.headline else self.headline

    @property
    def remarks(self) -> tuple[str, ...]:
        """The notes to show beside the caption, the banner and the parts."""
        return tuple(note for note in self.notes if note not in self.echoes)

    @property
    def line(self) -> str:
        """This outcome in one line, for listing it as one part of several rolls."""
        verdict = "" if self.success is None else f"{self.headline}, "
        return ", ".join((f"{self.label}: {verdict}{self.working}", *self.notes))


@dataclass(frozen=True)
class Progress:
    """A roll that still needs dice."""

    headline: str = ""
    """Why a die is thrown again: "It explodes"."""
    count: str = ""
    """How far it has got: "20 of 40 dice"."""
    so_far: str = ""
    """What those come to: "13 hits"."""
    marks: Mapping[str, Mark] = field(default_factory=dict)
    order: tuple[str, ...] = ()

    @property
    def working(self) -> str:
        return ": ".join(filter(None, (self.count, self.so_far)))
