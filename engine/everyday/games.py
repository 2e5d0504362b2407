"""Games that grade a roll. Each is an expression tree, and a rule from its total to a grade."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import takewhile
from typing import ClassVar, Self

from engine.check import MAX_DICE, Check, HouseRules
from engine.everyday.dice import D6, D20, D100, DICE, Percentile
from engine.everyday.distribution import Budget
from engine.everyday.grading import Grade, GradedGame
from engine.everyday.grammar import Ending, Parser
from engine.everyday.notation import Notation, kept_d20
from engine.everyday.strike import Strike
from engine.everyday.term import Comparison, Term, TermThrow
from engine.everyday.tree import Group, Sum, Throws, Worked
from engine.odds import Odds
from engine.outcome import Mark, Outcome, Tone
from engine.slots import Faces
from engine.text import MODIFIERS, Words, signed

__all__ = ["Apocalypse", "Attack", "Blades", "Cthulhu", "Grade", "GradedGame", "Pathfinder", "Savage"]

_FOUR = (Grade.CRITICAL, Grade.SUCCESS, Grade.FAILURE, Grade.FUMBLE)


@dataclass(frozen=True)
class Attack(GradedGame):
    system = "attack"
    examples = ("attack +5 vs 15",)
    vocabulary: ClassVar[tuple[str, ...]] = ("attack", "crit", "for")
    grades = _FOUR
    seen = 1

    critical: int = 20
    """The lowest natural face that is critical."""

    @classmethod
    def parse(cls, words: Words, house: HouseRules) -> Check | None:
        if not words.take(("attack",)):
            return None
        criticals, damages = list[int](), list[Sum]()

        def read_critical() -> None:
            criticals.append(words.number("the lowest face that is critical", 19))
            if len(criticals) > 1 or not 2 <= criticals[0] <= 20:
                raise words.error("an attack has one crit, from 2 to 20", back=1, instead=["19"])
            # In "crit 19-20" and "crit 19+", what follows ends the range and is no modifier.
            if words.peek() == "+" and not (words.at_number(1) or words.at_die(1) or words.peek(1) in ("(", "+", "-")):
                words.position += 1
            elif words.peek() == "-" and words.at_number(1) and not words.take_phrase(("- 20",)):
                is_range = words.touches_last() and int(words.peek(1)) >= criticals[0]
                if is_range:
                    raise words.error("a critical range ends at 20", back=-1, instead=["20"])

        def read_damage() -> None:
            if damages:
                raise words.error("an attack has one for: add its damage up with +", back=1)
            damages.append(Parser(words).sum())
            if not damages[0].parts:
                raise words.error("expected the damage dice", back=1, instead=["1d8"])

        tree, target, advantage = _ending(words, Term(0, D20, 1, 1), {"crit": read_critical, "for": read_damage})
        attack = cls(tree, target, advantage, *criticals)
        return Strike((attack, Notation(damages[0]))) if damages else attack

    @property
    def text(self) -> str:
        critical = f" crit {self.critical}" if self.critical < 20 else ""
        return f"attack{self.bonus_text}{critical}{self._advantage_text}{f' vs {self.needed}' if self.target else ''}"

    @property
    def judged(self) -> bool:
        return bool(self.target)

    @property
    def own_dice(self) -> int:
        return 1

    def grade(self, total: int, special: int) -> Grade | None:
        if special == 1 or special >= self.critical:
            return Grade.FUMBLE if special == 1 else Grade.CRITICAL
        return self.target and (Grade.SUCCESS if self.target.met_by(total) else Grade.FAILURE)

    def special(self, worked: Worked, throws: list[TermThrow]) -> int:
        return worked.total

    def _judge(self, worked: Worked, throws: Throws) -> Outcome:
        outcome, d20 = super()._judge(worked, throws), kept_d20(worked)
        if d20 and self.critical <= (d20.value or 0) < 20:
            return replace(outcome, notes=(f"Natural {d20.value}",), marks={d20.slots[0].key: Mark.CRITICAL})
        return outcome


@dataclass(frozen=True)
class Pathfinder(Attack):
    system = "pf2"
    examples = ("pf2 +7 dc 20",)
    vocabulary = ("pf2", "pf2e")

    @classmethod
    def parse(cls, words: Words, house: HouseRules) -> Self | None:
        if not words.take_phrase(("pf 2", "pf 2 e")):
            return None
        check = cls(*_ending(words, Term(0, D20, 1, 1)))
        if not check.target:
            raise words.error("expected the DC", instead=["dc 20"])
        return check

    @property
    def text(self) -> str:
        return f"pf2{self.bonus_text}{self._advantage_text} dc {self.needed}"

    def grade(self, total: int, special: int) -> Grade | None:
        margin = total - self.needed
        rank = (margin < 10) + (margin < 0) + (margin <= -10) + (special == 1) - (special == 20)
        return _FOUR[min(3, max(0, rank))]


@dataclass(frozen=True)
class Blades(GradedGame):
    system = "blades"
    examples = ("blades 2",)
    steps: ClassVar = {"Dice": tuple(f"blades {count}" for count in range(7))}
    vocabulary = ("blades",)
    grades = (Grade.CRITICAL, Grade.SUCCESS, Grade.PARTIAL, Grade.FAILURE)
    seen = 2

    @classmethod
    def parse(cls, words: Words, house: HouseRules) -> Self | None:
        if not words.take(("blades",)):
            return None
        rating = words.modifier() if words.peek() == "-" else words.number("the number of dice", 2)
        words.take(("d", "d6"))
        if (rating := max(0, rating + words.modifier())) > MAX_DICE:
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

    def special(self, worked: Worked, throws: list[TermThrow]) -> int:
        return self.rating > 1 and sum(throw.value == 6 for throw in throws) > 1

    def outcome(self, faces: Faces) -> Outcome:
        outcome = super().outcome(faces)
        if outcome.tone is not Tone.CRITICAL:
            return outcome
        sixes = {key: Mark.CRITICAL for key in (slot.key for slot in self.slots(faces)) if faces[key] == 6}
        marks = {**outcome.marks, **sixes}
        return replace(outcome, working=f"{len(sixes)} sixes", dropped=outcome.dropped - set(sixes), marks=marks)


@dataclass(frozen=True)
class Apocalypse(GradedGame):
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
        return f"pbta{self.bonus_text}"

    @property
    def goal(self) -> str:
        return "10 or more, or 7-9 for a partial"

    def grade(self, total: int, special: int) -> Grade:
        return self.grades[(total < 10) + (total < 7)]


@dataclass(frozen=True)
class Cthulhu(GradedGame):
    system = "coc"
    examples = ("coc 45",)
    DIVISORS: ClassVar = {"regular": 1, "hard": 2, "extreme": 5}
    vocabulary = ("coc", "bonus", "penalty", *DIVISORS)
    grades = tuple(grade for grade in Grade if grade is not Grade.PARTIAL)

    difficulty: str = "regular"

    @classmethod
    def parse(cls, words: Words, house: HouseRules) -> Self | None:
        if not words.take(("coc",)):
            return None
        difficulty = words.take(cls.DIVISORS)
        skill, bonus = words.number("the skill", 45), 0
        words.take(("%",))
        skill += words.modifier()
        while word := words.take(("bonus", "penalty", *(() if difficulty else cls.DIVISORS))):
            if word in cls.DIVISORS:
                difficulty = word
                continue
            bonus += (words.number() if words.at_number() else 1) * (1 if word == "bonus" else -1)
            if abs(bonus) > 2:
                raise words.error("there are at most two bonus or penalty dice", back=1, instead=["2"])
        die = Percentile(D100.name, D100.kind, bonus=bonus)
        check = cls(Sum.of(Term(0, die, 1, 1)), Comparison("<=", 0), difficulty=difficulty or "regular")
        return check.shifted(skill + words.modifier())

    @property
    def skill(self) -> int:
        return self.target.number if self.target else 0

    @property
    def text(self) -> str:
        bonus = getattr(self.tree.leaves[0][0].die, "bonus", 0)
        difficulty = "" if self.difficulty == "regular" else f" {self.difficulty}"
        return f"coc {self.skill}{difficulty}{(' bonus' if bonus > 0 else ' penalty') * abs(bonus)}"

    @property
    def needed(self) -> int:
        return self.skill // self.DIVISORS[self.difficulty]

    @property
    def goal(self) -> str:
        if self.difficulty != "regular":
            return f"{self.needed} or less, for {'a' if self.difficulty == 'hard' else 'an'} {self.difficulty} success"
        return f"{self.skill} or less; hard {self.skill // 2}, extreme {self.skill // 5}"

    def shifted(self, modifier: int) -> Self:
        return replace(self, target=Comparison("<=", max(0, self.skill + modifier)))

    def grade(self, total: int, special: int) -> Grade:
        if total >= (96 if self.needed < 50 else 100):
            return Grade.FUMBLE
        if total > max(1, self.needed):
            return Grade.FAILURE
        limits = (1, self.skill // 5, self.skill // 2, self.skill, 100)
        return next(grade for grade, limit in zip(self.grades, limits, strict=False) if total <= limit)


@dataclass(frozen=True)
class Savage(GradedGame):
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
    def text(self) -> str:
        target = "" if self.needed == 4 else f" vs {self.needed}"
        return f"savage {self.tree.leaves[0][0].die.name}{signed(self.tree.constant)}{target}"

    @property
    def decisive(self) -> tuple[int, int]:
        return self.needed, max(self.needed + 4, self.tree.constant + 1)

    def grade(self, total: int, special: int) -> Grade:
        if total == self.tree.constant + 1:  # Only two first 1s leave the higher die at 1.
            return Grade.FUMBLE
        return Grade.SUCCESS if total >= self.needed else Grade.FAILURE

    def _judge(self, worked: Worked, throws: Throws) -> Outcome:
        outcome = super()._judge(worked, throws)
        raises = (worked.total - self.needed) // 4 if outcome.success else 0
        notes = (f"{raises} raise{'s' * (raises > 1)}",) if raises else ()
        return replace(outcome, data={**outcome.data, "raises": raises}, notes=notes)

    def odds(self) -> Odds:
        odds, cases = super().odds(), self.cases(Budget())
        raised = (p for total, _, p in cases if total >= self.needed + 4 and self.grade(total, 0).success)
        return replace(odds, chances={"raise": sum(raised, Fraction(0)), **odds.chances})


def _ending(
    words: Words, own: Term | Group, options: Mapping[str, Callable[[], None]] | None = None, more_dice: bool = True
) -> Ending:
    """The modifiers, advantage and target that follow a game's name."""
    _refuse_unsigned(words)
    for ahead, word in enumerate(takewhile("for".__ne__, words.all[words.position :])):
        if words.at_die(ahead) and (not more_dice or "d20" in (word, word + words.peek(ahead + 1))):
            raise words.error("the game throws its own dice, so add only a modifier", -ahead)
    ending = Parser(words, Sum.of(own)).check(options)
    if ending.target and ending.target.sign != ">=":
        at = max(place for place, word in enumerate(words.all) if word == ending.target.sign)
        raise words.error("write the target with vs", words.position - at, ["vs"])
    return ending


def _refuse_unsigned(words: Words) -> None:
    if words.at_number():
        raise words.error("a modifier needs its sign", instead=[f"+{words.peek()}"])
