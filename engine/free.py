"""`free`: read whatever lands, and add it up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from engine.check import MAX_DICE, Check, Faces, HouseRules, Odds, Outcome, Slot
from engine.everyday.dice import join_digits
from engine.kinds import Kind
from engine.text import CheckError, Words, summed


@dataclass(frozen=True)
class Free(Check):
    system = "free"
    examples = ("free",)
    vocabulary = ("free",)
    open_ended = True

    kinds: tuple[Kind, ...] = ()

    @classmethod
    def parse(cls, words: Words, house: HouseRules) -> Self | None:
        return cls() if words.take(("free",)) else None

    @property
    def text(self) -> str:
        return "free"

    @property
    def chance(self) -> None:
        return None

    def for_dice(self, kinds: Sequence[Kind]) -> Self:
        if len(kinds) > MAX_DICE:
            raise CheckError(f"A check has at most {MAX_DICE} dice, and this has {len(kinds)}.")
        return replace(self, kinds=tuple(kinds))

    def slots(self, faces: Faces) -> list[Slot]:
        return [Slot(str(number), kind) for number, kind in enumerate(self.kinds, 1)]

    def outcome(self, faces: Faces) -> Outcome:
        values = [faces[slot.key] for slot in self.slots(faces)]
        return Outcome({"total": sum(values)}, sum(values), summed(values), notes=self._as_percentile(values))

    def _as_percentile(self, values: Sequence[int]) -> tuple[str, ...]:
        """A tens die with a d10 is most likely meant as a d100, in which the d10's 0 is not 10."""
        shown = dict(zip(self.kinds, values, strict=True))
        if len(values) != 2 or set(shown) != {Kind.D100, Kind.D10}:
            return ()
        percentile = join_digits(shown[Kind.D100], shown[Kind.D10])
        return () if percentile == sum(values) else (f"As a d100: {percentile}",)

    def odds(self) -> Odds:
        raise CheckError("free has no odds, because it names no dice. For example: 2d6+3")
