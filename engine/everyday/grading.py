"""A game that grades a roll. It states its outcomes once, and its odds follow from the same two methods."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from itertools import product
from math import prod
from typing import ClassVar, final

from engine.everyday.distribution import Budget, Distribution, NoOdds
from engine.everyday.notation import Notation
from engine.everyday.term import Term, TermThrow
from engine.everyday.tree import Sum, Throws, Worked, totals
from engine.odds import Odds
from engine.outcome import Outcome, Tone

Hand = tuple[int, ...]
"""The faces that stand of one term's dice, the first to be kept first."""


class Grade(StrEnum):
    CRITICAL = "critical"
    EXTREME = "extreme"
    HARD = "hard"
    SUCCESS = "success"
    PARTIAL = "partial"
    FAILURE = "failure"
    FUMBLE = "fumble"

    @property
    def success(self) -> bool:
        return self not in (Grade.FAILURE, Grade.FUMBLE)

    @property
    def words(self) -> str:
        return f"{self.capitalize()} success" if self in ("extreme", "hard", "partial") else self.capitalize()

    @property
    def tone(self) -> Tone:
        return Tone.SUCCESS if self in (Grade.EXTREME, Grade.HARD) else Tone(self.value)


@dataclass(frozen=True)
class GradedGame(Notation):
    steps: ClassVar = {}
    group = "Other games"
    grades: ClassVar[tuple[Grade, ...]]
    """The best first."""
    seen: ClassVar[int | None] = None
    """`special` is shown only this many of each term's best dice, which keeps the odds of a large pool quick."""

    @abstractmethod
    def grade(self, total: int, special: int) -> Grade | None:
        """Returns the grade of a total. `special` is what the method of that name made of the faces."""

    def special(self, worked: Worked, throws: list[TermThrow]) -> int:
        """Sums up whatever the grade needs from the faces, such as a natural 20.

        `throws` are those of the game's `own_dice`, sorted, and without any that were rerolled.
        """
        return 0

    @property
    def own_dice(self) -> int:
        """How many of the sum's parts `special` is shown. The others only add to the total."""
        return len(self.tree.parts)

    @property
    def decisive(self) -> tuple[int, int]:
        """The lowest and highest totals that matter. Beyond them, the grade stays the same."""
        return (self.target.number - 10, self.target.number + 10) if self.target else (6, 10)

    @property
    def judged(self) -> bool:
        return True

    @property
    def bonus_text(self) -> str:
        """What the text adds to the game's first dice."""
        bonus = Sum(self.written.parts[1:], self.written.constant).text
        return "" if bonus == "0" else f" {bonus}" if bonus[0] == "-" else f" +{bonus}"

    def odds(self) -> Odds:
        grades = self._graded
        return replace(super().odds(), grades=grades)

    def success(self, budget: Budget, found: Distribution | None = None) -> Fraction | None:
        graded = self._graded.items()
        return sum((p for grade, p in graded if Grade(grade).success), Fraction(0)) if self.judged else None

    @final
    def cases(self, budget: Budget) -> Iterator[tuple[int, int, Fraction]]:
        """Yields each possible pair of a total and a `special` value, with its chance."""
        if type(self).special is GradedGame.special:
            yield from ((total, 0, chance) for total, chance in _chances(self.tree, self.decisive, budget))
            return
        hands = {term.place: self._hands(term, budget) for term, _ in self._own.leaves}
        budget.spend(500 * prod(map(len, hands.values())))
        ways = Counter[tuple[int, int]]()
        for dealt in product(*(each.items() for each in hands.values())):
            throws = self._as_throws({place: hand for place, (hand, _) in zip(hands, dealt, strict=True)})
            ways[self._own_total_and_special(throws)] += prod(times for _, times in dealt)
        (low, high), every = self.decisive, ways.total()
        rest = Sum(self.tree.parts[self.own_dice :], self.tree.constant)
        bonuses = _chances(rest, (low - max(ways)[0], high - min(ways)[0]), budget)
        for (total, special), times in ways.items():
            yield from ((total + added, special, chance * Fraction(times, every)) for added, chance in bonuses)

    def _judge(self, worked: Worked, throws: Throws) -> Outcome:
        own = {term.place: throws[term.place] for term, _ in self._own.leaves}
        hands = {
            term.place: self._best(term, [each.value or 0 for each in own[term.place] if not each.rerolled])
            for term, _ in self._own.leaves
            if not term.explodes
        }
        _, special = self._own_total_and_special({**own, **self._as_throws(hands)})
        total, grade = worked.total, self.grade(worked.total, special)
        working = f"{worked.working} against {self.needed}" if self.target else worked.working
        if not grade:
            return Outcome({"success": None, "grade": None, "total": total}, total, working)
        data = {"success": grade.success, "grade": grade.value, "total": total}
        return Outcome(data, total, working, grade.success, headline=grade.words, tone=grade.tone)

    @property
    def needed(self) -> int:
        """The number that the total is set against."""
        return self.target.number if self.target else 0

    @cached_property
    def _own(self) -> Sum:
        return Sum(self.tree.parts[: self.own_dice])

    def _own_total_and_special(self, throws: Throws) -> tuple[int, int]:
        """A roll and its odds both come through here, so they cannot disagree."""
        worked = self._own.work(throws)
        return worked.total, self.special(worked, [each for of_term in throws.values() for each in of_term])

    def _as_throws(self, hands: Mapping[int, Hand]) -> Throws:
        return {
            term.place: [TermThrow(term, die, [], value, False) for die, value in enumerate(hands[term.place])]
            for term, _ in self._own.leaves
            if term.place in hands
        }

    def _best(self, term: Term, values: list[int]) -> Hand:
        return tuple(sorted(values, reverse=not term.lowest)[: self.seen and max(self.seen, term.keep)])

    def _hands(self, term: Term, budget: Budget) -> Counter[Hand]:
        """Every hand that `special` could be shown, with the number of throws that give it."""
        if term.explodes:
            raise NoOdds("This game has no exact odds: its grade depends on the faces of exploding dice.")
        hands = Counter[Hand]({(): 1})
        for _ in range(term.count):
            budget.spend(60 * len(hands) * len(term.ways))
            grown = Counter[Hand]()
            for (hand, times), (value, ways) in product(hands.items(), term.ways.items()):
                grown[self._best(term, [*hand, value])] += times * ways
            hands = grown
        return hands

    @cached_property
    def _graded(self) -> dict[str, Fraction]:
        chances: dict[Grade | None, Fraction] = {}
        for total, special, chance in self.cases(Budget()):
            grade = self.grade(total, special)
            chances[grade] = chances.get(grade, 0) + chance
        return {each.value: chances.get(each, Fraction(0)) for each in self.grades if self.judged or each in chances}


def _chances(tree: Sum, decisive: tuple[int, int], budget: Budget) -> list[tuple[int, Fraction]]:
    """The chance of each total. One total stands for all that are unlisted, which lie past `decisive`."""
    found = totals(tree, budget, decisive)
    lumped = found.lumped()
    budget.spend(3000 * len(lumped), found.throws.bit_length())
    return [(total, Fraction(ways, found.throws)) for total, ways in lumped]
