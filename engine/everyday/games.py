"""Games that grade a roll. Each is an expression tree, and a rule from its total to a grade."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from typing import ClassVar, Self

from engine.check import MAX_DICE, HouseRules
from engine.everyday.dice import D6, D20, D100, DICE, Percentile
from engine.everyday.distribution import Budget, Distribution
from engine.everyday.grammar import Ending, Parser
from engine.everyday.notation import Notation, kept_d20
from engine.everyday.term import Comparison, Term, Throw
from engine.everyday.tree import Group, Sum, Worked, totals
from engine.odds import Odds
from engine.outcome import Mark, Outcome, Tone
from engine.slots import Faces
from engine.text import MODIFIERS, Words, signed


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


_FOUR = (Grade.CRITICAL, Grade.SUCCESS, Grade.FAILURE, Grade.FUMBLE)


@dataclass(frozen=True)
class Game(Notation):
    steps: ClassVar = {}
    grades: ClassVar[tuple[Grade, ...]]
    """The best first."""

    @abstractmethod
    def grade(self, total: int, special: int) -> Grade | None:
        """`special` is whatever else of the dice the grade depends on."""

    def special(self, worked: Worked, throws: list[Throw]) -> int:
        return 0

    def cases(self, budget: Budget) -> Iterator[tuple[int, int, Fraction]]:
        """Each total and special, with its chance."""
        yield from ((total, 0, chance) for total, chance in _chances(self.tree, self._decisive, budget))

    @property
    def _decisive(self) -> tuple[int, int]:
        """Past these totals, the grade stays the same."""
        return (self.target.number - 10, self.target.number + 10) if self.target else (6, 10)

    @property
    def judged(self) -> bool:
        return True

    def _judge(self, worked: Worked, throws: list[Throw]) -> Outcome:
        total, grade = worked.total, self.grade(worked.total, self.special(worked, throws))
        working = f"{worked.working} against {self.target.number}" if self.target else worked.working
        if not grade:
            return Outcome({"success": None, "grade": None, "total": total}, total, working)
        data = {"success": grade.success, "grade": grade.value, "total": total}
        return Outcome(data, total, working, grade.success, headline=grade.words, tone=grade.tone)

    def odds(self) -> Odds:
        grades = self._graded
        return replace(super().odds(), grades=grades)

    def success(self, budget: Budget, found: Distribution | None = None) -> Fraction | None:
        graded = self._graded.items()
        return sum((p for grade, p in graded if Grade(grade).success), Fraction(0)) if self.judged else None

    @cached_property
    def _graded(self) -> dict[str, Fraction]:
        chances: defaultdict[Grade | None, Fraction] = defaultdict(Fraction)
        for total, special, chance in self.cases(Budget()):
            chances[self.grade(total, special)] += chance
        return {grade.value: chances[grade] for grade in self.grades if self.judged or grade in chances}

    @property
    def _bonus_text(self) -> str:
        """What the text adds to the game's own dice."""
        bonus = Sum(self.written.parts[1:], self.written.constant).text
        return "" if bonus == "0" else f" {bonus}" if bonus[0] == "-" else f" +{bonus}"


@dataclass(frozen=True)
class Attack(Game):
    system = "attack"
    examples = ("attack +5 vs 15",)
    vocabulary: ClassVar[tuple[str, ...]] = ("attack",)
    grades = _FOUR

    @classmethod
    def parse(cls, words: Words, house: HouseRules) -> Self | None:
        return cls(*_ending(words, Term(0, D20, 1, 1))[:3]) if words.take(("attack",)) else None

    @property
    def text(self) -> str:
        return f"attack{self._bonus_text}{self._advantage_text}{f' vs {self.target.number}' if self.target else ''}"

    @property
    def judged(self) -> bool:
        return bool(self.target)

    def grade(self, total: int, special: int) -> Grade | None:
        if special in (1, 20):
            return Grade.CRITICAL if special == 20 else Grade.FUMBLE
        return self.target and (Grade.SUCCESS if self.target.met_by(total) else Grade.FAILURE)

    def special(self, worked: Worked, throws: list[Throw]) -> int:
        d20 = kept_d20(worked)
        return (d20 and d20.value) or 0

    def cases(self, budget: Budget) -> Iterator[tuple[int, int, Fraction]]:
        low, high = self._decisive
        bonus = Sum(self.tree.parts[1:], self.tree.constant) if self.target else Sum()
        bonuses = _chances(bonus, (low - 20, high), budget)
        for natural, chance in _chances(Sum(self.tree.parts[:1]), (1, 20), budget):
            yield from ((natural + added, natural, chance * also) for added, also in bonuses)


@dataclass(frozen=True)
class Pathfinder(Attack):
    system = "pf2"
    examples = ("pf2 +7 dc 20",)
    vocabulary = ("pf2", "pf2e")

    @classmethod
    def parse(cls, words: Words, house: HouseRules) -> Self | None:
        if not words.take_phrase(("pf 2", "pf 2 e")):
            return None
        check = cls(*_ending(words, Term(0, D20, 1, 1))[:3])
        if not check.target:
            raise words.error("expected the DC", instead=["dc 20"])
        return check

    @property
    def text(self) -> str:
        return f"pf2{self._bonus_text}{self._advantage_text} dc {self.target and self.target.number}"

    def grade(self, total: int, special: int) -> Grade | None:
        margin = total - (self.target.number if self.target else 0)
        rank = (margin < 10) + (margin < 0) + (margin <= -10) + (special == 1) - (special == 20)
        return _FOUR[min(3, max(0, rank))]


@dataclass(frozen=True)
class Blades(Game):
    system = "blades"
    examples = ("blades 2",)
    steps: ClassVar = {"Dice": tuple(f"blades {count}" for count in range(7))}
    vocabulary = ("blades",)
    grades = (Grade.CRITICAL, Grade.SUCCESS, Grade.PARTIAL, Grade.FAILURE)

    @classmethod
    def parse(cls, words: Words, house: HouseRules) -> Self | None:
        if not words.take(("blades",)):
            return None
        rating = words.number("the number of dice", 2)
        words.take(("d", "d6"))
        if not 0 <= (rating := rating + words.modifier()) <= MAX_DICE:
            raise words.error(f"a check has 0 to {MAX_DICE} dice", back=1, instead=[str(MAX_DICE)])
        return cls(Sum.of(Term(0, D6, rating or 2, 1, lowest=not rating)))

    @property
    def rating(self) -> int:
        term = self.tree.leaves[0][0]
        return 0 if term.lowest else term.count

    @property
    def text(self) -> str:
        return f"blades {self.rating}"

    @property
    def goal(self) -> str:
        return f"The {'highest' if self.rating else 'lower'} die: 6, or 4-5 for a partial"

    def shifted(self, modifier: int) -> Self:
        return self

    def grade(self, total: int, special: int) -> Grade:
        return Grade.CRITICAL if special else self.grades[1 + (total < 6) + (total < 4)]

    def special(self, worked: Worked, throws: list[Throw]) -> int:
        return self.rating > 1 and sum(throw.value == 6 for throw in throws) > 1

    def cases(self, budget: Budget) -> Iterator[tuple[int, int, Fraction]]:
        sixes = 1 - Fraction((5 + self.rating) * 5**self.rating, 5 * 6**self.rating)
        yield from super().cases(budget)
        yield from ((6, True, sixes), (6, False, -sixes))

    def outcome(self, faces: Faces) -> Outcome:
        outcome = super().outcome(faces)
        if outcome.tone is not Tone.CRITICAL:
            return outcome
        sixes = {key: Mark.CRITICAL for key in (slot.key for slot in self.slots(faces)) if faces[key] == 6}
        marks = {**outcome.marks, **sixes}
        return replace(outcome, working=f"{len(sixes)} sixes", dropped=outcome.dropped - set(sixes), marks=marks)


@dataclass(frozen=True)
class Apocalypse(Game):
    system = "pbta"
    examples = ("pbta +1",)
    steps: ClassVar = {"Modifier": tuple(f"pbta {modifier}" for modifier in MODIFIERS)}
    vocabulary = ("pbta",)
    grades = (Grade.SUCCESS, Grade.PARTIAL, Grade.FAILURE)

    @classmethod
    def parse(cls, words: Words, house: HouseRules) -> Self | None:
        if not words.take(("pbta",)):
            return None
        _refuse_unsigned(words)
        return cls(Sum(((1, Term(0, D6, 2, 2)),), words.modifier()))

    @property
    def text(self) -> str:
        return f"pbta{self._bonus_text}"

    @property
    def goal(self) -> str:
        return "10 or more, or 7-9 for a partial"

    def grade(self, total: int, special: int) -> Grade:
        return self.grades[(total < 10) + (total < 7)]


@dataclass(frozen=True)
class Cthulhu(Game):
    system = "coc"
    examples = ("coc 45",)
    vocabulary = ("coc", "bonus", "penalty")
    grades = tuple(grade for grade in Grade if grade is not Grade.PARTIAL)

    @classmethod
    def parse(cls, words: Words, house: HouseRules) -> Self | None:
        if not words.take(("coc",)):
            return None
        skill, bonus = words.number("the skill", 45), 0
        words.take(("%",))
        skill += words.modifier()
        while word := words.take(("bonus", "penalty")):
            bonus += (words.number() if words.at_number() else 1) * (1 if word == "bonus" else -1)
            if abs(bonus) > 2:
                raise words.error("there are at most two bonus or penalty dice", back=1, instead=["2"])
        die = Percentile(D100.name, D100.kind, bonus=bonus)
        return cls(Sum.of(Term(0, die, 1, 1)), Comparison("<=", 0)).shifted(skill + words.modifier())

    @property
    def skill(self) -> int:
        return self.target.number if self.target else 0

    @property
    def text(self) -> str:
        bonus = getattr(self.tree.leaves[0][0].die, "bonus", 0)
        return f"coc {self.skill}{(' bonus' if bonus > 0 else ' penalty') * abs(bonus)}"

    @property
    def goal(self) -> str:
        return f"{self.skill} or less; hard {self.skill // 2}, extreme {self.skill // 5}"

    def shifted(self, modifier: int) -> Self:
        return replace(self, target=Comparison("<=", max(0, self.skill + modifier)))

    def grade(self, total: int, special: int) -> Grade:
        if total >= (96 if self.skill < 50 else 100):
            return Grade.FUMBLE
        limits = (1, self.skill // 5, self.skill // 2, self.skill, 100)
        return next(grade for grade, limit in zip(self.grades, limits, strict=False) if total <= limit)


@dataclass(frozen=True)
class Savage(Game):
    system = "savage"
    examples = ("savage d8",)
    TRAITS: ClassVar = ("d4", "d6", "d8", "d10", "d12")
    steps: ClassVar = {"Trait die": tuple(f"savage {die}" for die in TRAITS), "Modifier": MODIFIERS}
    vocabulary = ("savage",)
    grades = _FOUR[1:]

    @classmethod
    def parse(cls, words: Words, house: HouseRules) -> Self | None:
        if not words.take(("savage",)):
            return None
        words.take(("1",))
        if not (name := words.take(cls.TRAITS)):
            raise words.error(f"expected the trait die: {', '.join(cls.TRAITS)}", instead=["d8", f"d8 {words.peek()}"])
        trait = Term(0, DICE[name], 1, 1, explodes=True)
        wild = Term(1, D6, 1, 1, explodes=True, role="" if name == "d6" else "wild")
        tree, target, *_ = _ending(words, Group((Sum.of(trait), Sum.of(wild))), more_dice=False)
        return cls(tree, target or Comparison(">=", 4))

    @property
    def needed(self) -> int:
        return self.target.number if self.target else 0

    @property
    def text(self) -> str:
        target = "" if self.needed == 4 else f" vs {self.needed}"
        return f"savage {self.tree.leaves[0][0].die.name}{signed(self.tree.constant)}{target}"

    @property
    def _decisive(self) -> tuple[int, int]:
        return self.needed, max(self.needed + 4, self.tree.constant + 1)

    def grade(self, total: int, special: int) -> Grade:
        if total == self.tree.constant + 1:  # Only two first 1s leave the higher die at 1.
            return Grade.FUMBLE
        return Grade.SUCCESS if total >= self.needed else Grade.FAILURE

    def _judge(self, worked: Worked, throws: list[Throw]) -> Outcome:
        outcome = super()._judge(worked, throws)
        raises = (worked.total - self.needed) // 4 if outcome.success else 0
        notes = (f"{raises} raise{'s' * (raises > 1)}",) if raises else ()
        return replace(outcome, data={**outcome.data, "raises": raises}, notes=notes)

    def odds(self) -> Odds:
        odds, cases = super().odds(), self.cases(Budget())
        raised = (p for total, _, p in cases if total >= self.needed + 4 and self.grade(total, 0).success)
        return replace(odds, chances={"raise": sum(raised, Fraction(0)), **odds.chances})


def _ending(words: Words, own: Term | Group, more_dice: bool = True) -> Ending:
    """The modifiers, advantage and target that follow a game's name."""
    _refuse_unsigned(words)
    for ahead, word in enumerate(words.all[words.position :]):
        if word in ("<", "<=", ">", "="):
            raise words.error("write the target with vs", -ahead, ["vs"])
        if words.at_die(ahead) and (not more_dice or "d20" in (word, word + words.peek(ahead + 1))):
            raise words.error("the game throws its own dice, so add only a modifier", -ahead)
    return Parser(words, Sum.of(own)).check()


def _refuse_unsigned(words: Words) -> None:
    if words.at_number():
        raise words.error("a modifier needs its sign", instead=[f"+{words.peek()}"])


def _chances(tree: Sum, decisive: tuple[int, int], budget: Budget) -> list[tuple[int, Fraction]]:
    """The chance of each total. One total stands for all that are unlisted, which lie past `decisive`."""
    found = totals(tree, budget, decisive)
    lumped = found.lumped()
    budget.spend(3000 * len(lumped), found.throws.bit_length())
    return [(total, Fraction(ways, found.throws)) for total, ways in lumped]
