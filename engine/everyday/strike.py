"""An attack with its damage, which is not asked for on a miss and has its dice thrown twice on a critical."""

from collections import defaultdict
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Self

from engine.check import MAX_DICE, Check
from engine.compound import Several
from engine.everyday.grading import Grade
from engine.everyday.notation import Notation
from engine.everyday.tree import doubled
from engine.odds import Odds
from engine.outcome import Progress
from engine.slots import Faces, Slot
from engine.text import CheckError

_DAMAGE = "1/"
"""It starts the key of each damage die's slot."""


@dataclass(frozen=True)
class Strike(Several):
    system = "attack"

    parts: tuple[Check, Notation]

    def __post_init__(self) -> None:
        if self.dice_count > MAX_DICE:
            raise CheckError(f"A check has at most {MAX_DICE} dice, and on a critical this has {self.dice_count}.")
        super().__post_init__()

    @property
    def text(self) -> str:
        return f"{self.parts[0].text} for {self.parts[1].text}"

    @property
    def dice_count(self) -> int:
        return self.parts[0].dice_count + self._critical.dice_count

    @cached_property
    def _critical(self) -> Notation:
        return Notation(doubled(self.parts[1].written))

    def shifted(self, modifier: int) -> Self:
        return replace(self, parts=(self.parts[0].shifted(modifier), self.parts[1]))

    def slots(self, faces: Faces) -> list[Slot]:
        """Damage dice that land with the d20 count if it hits, so they need not be thrown again."""
        early = bool(self.parts[0].needs(self._own_faces(faces)[0]))
        return [slot._replace(early=early and slot.key.startswith(_DAMAGE)) for slot in super().slots(faces)]

    def calls_again(self, key: str, face: int) -> bool:
        return (self._critical if key.startswith(_DAMAGE) else self.parts[0]).calls_again(key.partition("/")[2], face)

    def progress(self, faces: Faces) -> Progress:
        progress, own = super().progress(faces), self._own_faces(faces)[0]
        if self.parts[0].needs(own):
            return replace(progress, count="", so_far="")
        attack = self.parts[0].outcome(own)
        return replace(progress, count="Attack" if attack.success is None else attack.headline, so_far=attack.working)

    def odds(self) -> Odds:
        """The damage's odds take in the misses, as 0, and the criticals."""
        attack, usual, critical = self.parts[0].odds(), self.parts[1].odds(), self._critical.odds()
        doubles = attack.grades[Grade.CRITICAL]
        hits = 1 - attack.grades[Grade.FUMBLE] if attack.success is None else attack.success
        damage = _mixed([(1 - hits, _NO_DAMAGE), (hits - doubles, usual), (doubles, critical)])
        return Odds(attack.success, parts=((self.parts[0].text, attack), ("Damage, with a miss as 0", damage)))

    def _in_play(self, own: list[dict[str, int]]) -> tuple[Check, ...]:
        attack = self.parts[0]
        if attack.needs(own[0]):
            return self.parts
        outcome = attack.outcome(own[0])
        if outcome.success is False:
            return (attack,)
        return (attack, self._critical) if outcome.data["grade"] == Grade.CRITICAL else self.parts

    def _name(self, place: int) -> str:
        return "Damage" if place else "Attack"

    def _role(self, place: int) -> str:
        return self._name(place).lower()


_NO_DAMAGE = Odds(tables={"total": {0: Fraction(1)}}, mean=Fraction(0))


def _mixed(cases: list[tuple[Fraction, Odds]]) -> Odds:
    """The odds of a total that comes from one of these cases, each with its chance."""
    means = [chance * odds.mean for chance, odds in cases if odds.mean is not None]
    mean = sum(means, Fraction(0)) if len(means) == len(cases) else None
    if not all(odds.tables for _, odds in cases):
        return Odds(mean=mean)
    # The table of exploding dice stops short, so the mixture is exact only as far as the shortest goes.
    ends = [max(odds.tables["total"]) for _, odds in cases if "higher" in odds.chances]
    table = defaultdict[int, Fraction](Fraction)
    for chance, odds in cases:
        for total, share in odds.tables["total"].items():
            table[total] += chance * share
    listed = {total: table[total] for total in sorted(table) if table[total] and total <= min(ends, default=total)}
    higher = {"higher": 1 - sum(listed.values(), Fraction(0))} if ends else {}
    return Odds(tables={"total": listed}, chances=higher, mean=mean)
