"""`auto`: the dice that land say what the roll is."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple, Self

from engine.check import Check, HouseRules, Odds
from engine.compound import Labelled
from engine.d11 import D11
from engine.dice_key import DiceKey, ThrownDie
from engine.everyday.dice import D20
from engine.everyday.notation import Notation
from engine.everyday.term import Term
from engine.everyday.tree import Sum
from engine.free import Free
from engine.kinds import Kind
from engine.text import CheckError, NamedFace, Words
from engine.two_dice import KINDS, Side, TwoDice

LAPSE_SECONDS = 120
"""How long a difficulty die waits for its skill die."""


class Meaning(StrEnum):
    D11 = "d11"
    TWO_DICE = "two-dice"
    DIFFICULTY = "difficulty"  # a lone difficulty die, which waits for the skill die
    SUM = "sum"


class Interpretation(NamedTuple):
    """One thing that a throw could be."""

    meaning: Meaning
    check: Check
    """An ordinary check, which plays and is logged like any other."""
    keys: tuple[str, ...]
    """The slot that each die fills, in the order of the throw."""

    @property
    def difficulty(self) -> int | None:
        """The place in the throw of the difficulty die."""
        return self.keys.index("difficulty") if "difficulty" in self.keys else None

    def faces(self, values: Sequence[int]) -> dict[str, int]:
        return dict(zip(self.keys, values, strict=True))


@dataclass(frozen=True)
class Auto(Free):
    """The `auto` check.

    Like `free`, it has a slot for whatever lands, until `interpretations` says what check the dice are.
    """

    system = "auto"
    examples = ("auto",)
    vocabulary = ("auto",)

    house: HouseRules = field(default_factory=HouseRules)

    @classmethod
    def parse(cls, words: Words, house: HouseRules) -> Self | None:
        return cls(house=house) if words.take(("auto",)) else None

    @property
    def text(self) -> str:
        return "auto"

    @property
    def goal(self) -> str:
        return "The dice say what the roll is"

    @property
    def is_task(self) -> bool:
        """True, since the dice may turn out to be a task."""
        return True

    def interpretations(self, dice: Sequence[ThrownDie], key: DiceKey | None = None) -> tuple[Interpretation, ...]:
        """Returns each thing that this throw could be: none while a die is unsure, and several if a person must say."""
        if not dice or not all(die.sure for die in dice):
            return ()
        key, kinds = key or DiceKey(), [die.kind for die in dice]
        if len(dice) > 2 or any(die.kind not in KINDS or die.fudge for die in dice):
            return (_sum(kinds),)
        marks = key.marks(dice)
        if len(dice) == 2:
            orders = (self._pair(kinds, 0), self._pair(kinds, 1))
            return (orders[marks.index(True)],) if set(marks) == {True, False} else (*orders, _sum(kinds))
        waiting = Interpretation(
            Meaning.DIFFICULTY, TwoDice(Side(kinds[0]), Side(None), house=self.house), ("difficulty",)
        )
        if kinds[0] is not Kind.D12 and not key.has_difficulty_dice:
            return (waiting,)
        alone = Interpretation(Meaning.D11, D11(None), ("1",)) if kinds[0] is Kind.D12 else _sum(kinds)
        return {True: (waiting,), False: (alone,), None: (alone, waiting)}[marks[0]]

    def _pair(self, kinds: Sequence[Kind], difficulty: int) -> Interpretation:
        check = TwoDice(Side(kinds[difficulty]), Side(kinds[1 - difficulty]), house=self.house)
        return Interpretation(
            Meaning.TWO_DICE, check, ("skill", "difficulty") if difficulty else ("difficulty", "skill")
        )

    def for_values(self, values: Sequence[int]) -> Check:
        """Typed faces come difficulty first. A plain number, after any 12s, is a d12's."""
        on_d12 = [value.kind is Kind.D12 if isinstance(value, NamedFace) else 1 <= value <= 12 for value in values]
        if values and all(on_d12) and all(value == 12 for value in values[:-1]):
            return D11(None)
        interpretations = self.interpretations([ThrownDie(kind) for kind in self.kinds_of(values)])
        if interpretations[0].meaning is not Meaning.SUM and not all(isinstance(value, NamedFace) for value in values):
            raise CheckError("Say which die shows each face, difficulty first, as in d8=5 d10=7.")
        return interpretations[0].check

    def odds(self) -> Odds:
        """Those of each d11 difficulty, and of each pair of dice."""
        pairs = TwoDice(Side(None), Side(None), house=self.house).odds().choices
        return Odds(choices={**D11(None).odds().choices, **pairs})


def is_auto(check: Check) -> bool:
    return check.system == Auto.system


def interpretations(check: Check, dice: Sequence[ThrownDie], key: DiceKey) -> tuple[Interpretation, ...]:
    """As `Auto.interpretations`, for an `auto` that may have a label."""
    if isinstance(check, Labelled):
        return tuple(
            each._replace(check=Labelled(each.check, check.name)) for each in interpretations(check.check, dice, key)
        )
    return check.interpretations(dice, key) if isinstance(check, Auto) else ()


def as_inferred(auto: Check, thrown: Check, kinds: Sequence[Kind]) -> Check:
    """Returns what `auto` would make of dice thrown under another check, keeping the role that each die had."""
    if isinstance(auto, Labelled):
        return Labelled(as_inferred(auto.check, thrown, kinds), auto.name)
    thrown = thrown.check if isinstance(thrown, Labelled) else thrown
    if isinstance(thrown, TwoDice):
        return replace(thrown, modifier=0)
    return D11(None) if isinstance(thrown, D11) or list(kinds) == [Kind.D12] else _sum(kinds).check


def _sum(kinds: Sequence[Kind]) -> Interpretation:
    check = Notation(Sum.of(Term(0, D20, 1, 1))) if list(kinds) == [Kind.D20] else Free().for_dice(kinds)
    return Interpretation(Meaning.SUM, check, tuple(slot.key for slot in check.slots({})))
