"""Everyday notation as a check: 2d6+3, d20+5 adv vs 15, 6d10>=8."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from math import inf
from typing import ClassVar, Self

from engine.check import MAX_DICE, Check, HouseRules
from engine.everyday.dice import D20, Fudge, TwoDigits
from engine.everyday.distribution import Budget, Distribution, NoOdds
from engine.everyday.grammar import ADVANTAGES, Parser, at_coloured_digits, lone_d20
from engine.everyday.modifiers import KEEPS, LIMITS, REROLLS, TARGETS, as_pool
from engine.everyday.term import Comparison, Term, TermThrow
from engine.everyday.tree import Sum, Throws, Worked, totals, with_term
from engine.kinds import Kind
from engine.odds import Odds
from engine.outcome import Mark, Outcome, Progress, Tone
from engine.slots import FUDGE_KEY, Faces, Slot, without_unclear_stand_ins
from engine.text import MODIFIERS, Words

_ROW_STEPS = 250
"""What one row of a table of odds costs to reduce and print."""


@dataclass(frozen=True)
class Notation(Check):
    system = "everyday"
    examples: ClassVar[tuple[str, ...]] = ("2d6+3", "1d20", "2d20kh1", "4d6kh3", "1d100")
    steps: ClassVar = {"How many": tuple("12345678"), "Die": tuple(kind.value for kind in Kind), "Modifier": MODIFIERS}
    vocabulary: ClassVar[tuple[str, ...]] = (
        *TARGETS,
        *ADVANTAGES,
        *KEEPS,
        *REROLLS,
        *LIMITS,
        "cs",
        "x",
        "r",
        "d",
        "df",
    )

    written: Sum
    target: Comparison | None = None
    advantage: int = 0

    @classmethod
    def parse(cls, words: Words, house: HouseRules) -> Check | None:
        if not (words.at_number() or words.at_die() or words.peek() in tuple("+-({") or at_coloured_digits(words)):
            return None
        return cls(*Parser(words).check())

    @cached_property
    def tree(self) -> Sum:
        """The sum as it is rolled: as it was written, but with a second d20 for advantage or disadvantage."""
        if not (self.advantage and (d20 := lone_d20(self.written))):
            return self.written
        return with_term(self.written, replace(d20, count=2, lowest=self.advantage < 0))

    @property
    def hit(self) -> Comparison | None:
        """What each die must meet, if they are counted and not added."""
        return self.tree.leaves[0][0].hit

    @property
    def text(self) -> str:
        text, target = self.written.text, self.target
        first = self.written.leaves[0][0].die
        if isinstance(first, TwoDigits) and first.colours[0]:
            text = text.replace(f"1{first.name}", " ".join(filter(None, (*first.colours, f"1{first.name}"))), 1)
        if target and target.sign != ">=":
            only, last = self.written.only, self.written.leaves[-1][0]
            if (isinstance(only, Term) and as_pool(only, target)) or (text[-1] == "!" and target.divides(last.ways)):
                text = f"({text})"  # Else the comparison would be read as one for each die.
            return f"{text}{target.text}{self._advantage_text}"
        return f"{text}{self._advantage_text}{f' vs {target.number}' if target else ''}"

    @property
    def _advantage_text(self) -> str:
        return ("", " adv", " dis")[self.advantage]

    @property
    def goal(self) -> str:
        if self.hit:
            botch = self.tree.leaves[0][0].botch
            return f"Count each die of {self.hit.words}{f', less each of {botch.words}' if botch else ''}"
        if self.target:
            return f"A total of {self.target.words}"
        fudge = any(isinstance(term.die, Fudge) for term, _ in self.tree.leaves)
        return "On a d6, 1-2 is minus and 5-6 is plus" if fudge else ""

    @property
    def expected(self) -> str:
        mean = _mean(self) if self.hit else None
        return f"{float(mean):.1f} hits on average" if mean else ""

    @property
    def dice_count(self) -> int:
        return sum(term.count for term, _ in self.tree.leaves)

    @property
    def judged(self) -> bool:
        return bool(self.target or self.hit)

    @property
    def chance(self) -> Fraction | None:
        return _chance(self) if self.judged else None

    def shifted(self, modifier: int) -> Self:
        if self.hit:
            return self
        if self.target and self.target.sign in ("<", "<="):
            return replace(self, target=self.target._replace(number=self.target.number + modifier))
        return replace(self, written=self.written.plus(Sum(constant=modifier)))

    def with_advantage(self, advantage: int) -> Self | None:
        d20 = lone_d20(self.written)
        allowed = d20 and not d20.explodes and not self.advantage and self.dice_count < MAX_DICE
        return replace(self, advantage=advantage) if allowed else None

    def slots(self, faces: Faces) -> list[Slot]:
        return without_unclear_stand_ins([slot for throw in _flat(self._throws(faces)) for slot in throw.slots])

    def calls_again(self, key: str, face: int) -> bool:
        term = next(term for term, _ in self.tree.leaves if str(term.place) == key.partition(".")[0])
        slots = term.die.slots(Slot(key.removesuffix(FUDGE_KEY), term.die.kind), {key: face})
        return len(slots) == 1 and term.calls_again(term.die.value(slots, {key: face}), key.count("r"))

    def progress(self, faces: Faces) -> Progress:
        throws = _flat(self._throws(faces))
        landed = [throw for throw in throws if throw.value is not None]
        standing = [throw for throw in landed if not throw.rerolled]
        count = f"{len(landed)} of {len(throws)} dice" if landed and len(throws) > 1 else ""
        term, so_far = self.tree.leaves[0][0], ""
        if count and self.tree.parts == ((1, term),) and term.keep == term.count:
            worth = sum(term.worth(throw.value or 0) for throw in standing)
            so_far = f"{_counted(worth, 'hit') if term.hit else worth} so far"
        headline = super().progress(faces).headline
        return Progress(headline, count, so_far, _marks(landed, standing), self._order(landed))

    def outcome(self, faces: Faces) -> Outcome:
        throws = self._throws(faces)
        worked, every = self.tree.work(throws), _flat(throws)
        used = {
            slot.key
            for throw in worked.kept
            for slot in throw.slots
            if slot not in throw.term.die.unused(throw.slots, faces)
        }
        outcome = self._judge(worked, throws)
        outcome = replace(
            outcome,
            dropped=frozenset(slot.key for throw in every for slot in throw.slots) - used,
            marks={**_marks(every, worked.kept), **outcome.marks},
            order=self._order(every),
        )
        d20 = kept_d20(worked)
        natural = d20 and d20.value in (1, 20) and d20.term.counts_for(d20.value or 0) == d20.value
        return _with_natural(outcome, d20) if d20 and natural else outcome

    def _judge(self, worked: Worked, throws: Throws) -> Outcome:
        total = worked.total
        if self.hit:
            lost = sum(addend.value < 0 for addend in worked.addends)
            met, dice = total + lost, f"{len(worked.kept)} {'die' if len(worked.kept) == 1 else 'dice'}"
            working = f"{met} of {dice} {'shows' if met == 1 else 'show'} {self.hit.words}"
            working += f", less {lost} taken away" if lost else ""
            headline = "No hits" if total <= 0 else "Hit" if total == 1 else "Hits"
            return Outcome({"success": total > 0, "hits": total}, total, working, total > 0, headline=headline)
        if not self.target:
            return Outcome({"total": total}, total, worked.working)
        success = self.target.met_by(total)
        against = self.target.number if self.target.sign == ">=" else self.target.words
        return Outcome({"success": success, "total": total}, total, f"{worked.working} against {against}", success)

    def odds(self) -> Odds:
        budget = Budget()
        budget.spend(_ROW_STEPS * (foreseen := sum(term.largest for term, _ in self.tree.leaves if not term.hit)))
        found = totals(self.tree, budget)
        success = self.success(budget, found)
        if found.floor > -inf:  # There is no lowest total to count up from.
            if found.mean is None and not self.judged:
                raise NoOdds("These exploding dice have no lowest total, and no exact mean.")
            return Odds(success, mean=found.mean)
        listed = list(found.listed())
        budget.spend(_ROW_STEPS * max(0, len(listed) - foreseen), found.throws.bit_length())
        table = {total: Fraction(ways, found.throws) for total, ways in listed}
        higher = {} if found.finite else {"higher": Fraction(found.unlisted, found.throws)}
        return Odds(success, {"hits" if self.hit else "total": table}, higher, found.mean)

    def success(self, budget: Budget, found: Distribution | None = None) -> Fraction | None:
        if not (target := Comparison(">=", 1) if self.hit else self.target):
            return None
        if not (found and found.finite):
            found = totals(self.tree, budget, covering=(target.number, target.number))
        return Fraction(sum(ways for total, ways in found.lumped() if target.met_by(total)), found.throws)

    def _settled_order(self, needed: Sequence[Slot]) -> int:
        terms = [slot.key.partition(".")[0] for slot in needed]
        return terms.count(terms[0]) if terms else 0

    def _throws(self, faces: Faces) -> Throws:
        return {term.place: term.throws(faces, setting) for term, setting in self.tree.leaves}

    def _order(self, throws: list[TermThrow]) -> tuple[str, ...]:
        """A pool is shown sorted, highest first, with the dice that were rerolled last."""
        if not (self.hit or self.dice_count > 2):
            return ()
        ranked = sorted(throws, key=lambda throw: (throw.term.place, throw.rerolled, -(throw.value or 0)))
        return tuple(slot.key for throw in ranked for slot in throw.slots)


def kept_d20(worked: Worked) -> TermThrow | None:
    """Returns the throw of the d20 that was kept, if just one was."""
    kept = [throw for throw in worked.kept if throw.term.die == D20]
    return kept[0] if len({(throw.term.place, throw.die) for throw in kept}) == 1 else None


@lru_cache(maxsize=256)
def _chance(check: Notation) -> Fraction | None:
    """Returns the chance of success, or None. It is cached, since the table asks for it at every view."""
    with suppress(NoOdds):
        return check.success(Budget())
    return None


@lru_cache(maxsize=256)
def _mean(check: Notation) -> Fraction | None:
    with suppress(NoOdds):
        return totals(check.tree, Budget()).mean
    return None


def _with_natural(outcome: Outcome, d20: TermThrow) -> Outcome:
    high = d20.value == 20
    # It sets the tone only where it agrees with the verdict, and no game has graded it.
    loud = outcome.success is not (not high) and "grade" not in outcome.data
    note, is_banner = f"Natural {d20.value}", loud and high
    return replace(
        outcome,
        data={**outcome.data, "natural": d20.value},
        notes=(note, *outcome.notes),
        banner=note if is_banner else outcome.banner,
        echoes=(note,) * is_banner + outcome.echoes,
        tone=(Tone.CRITICAL if high else Tone.FUMBLE) if loud else outcome.tone,
        marks={**outcome.marks, d20.slots[0].key: Mark.CRITICAL if high else Mark.FUMBLE},
    )


def _marks(throws: list[TermThrow], kept: list[TermThrow]) -> dict[str, Mark]:
    marks: dict[str, Mark] = {}
    for throw in kept:
        if throw.term.hit:
            mark = {1: Mark.HIT, 0: Mark.MISS, -1: Mark.FUMBLE}[throw.term.worth(throw.value or 0)]
            marks |= {slot.key: mark for slot in throw.slots}
        elif throw.again:
            marks |= {slot.key: Mark.AGAIN for slot in throw.slots}
    return marks | {slot.key: Mark.REROLL for throw in throws if throw.rerolled for slot in throw.slots}


def _flat(throws: Throws) -> list[TermThrow]:
    return [throw for of_term in throws.values() for throw in of_term]


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
