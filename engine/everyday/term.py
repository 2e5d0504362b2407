"""Some dice of one kind, with their rerolls, explosions and keeps: the leaf of the expression tree."""

import operator
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from engine.everyday.dice import DieType
from engine.everyday.distribution import (
    Budget,
    Distribution,
    NoOdds,
    explosions,
    keep_dice,
    keep_totals,
    one_die,
    steps_to_keep,
    sum_of,
)
from engine.slots import Faces, Slot

COMPARISONS = {
    ">=": (operator.ge, "{} or more"),
    "<=": (operator.le, "{} or less"),
    ">": (operator.gt, "more than {}"),
    "<": (operator.lt, "less than {}"),
    "=": (operator.eq, "exactly {}"),
}
FEW_DICE = 3
"""With no more dice than this, a bare comparison is as often meant for the total as for each die."""


class Comparison(NamedTuple):
    sign: str
    number: int

    def met_by(self, value: int) -> bool:
        return bool(COMPARISONS[self.sign][0](value, self.number))

    def divides(self, values: Iterable[int]) -> bool:
        """Whether some of these values meet it and others do not."""
        return len({self.met_by(value) for value in values}) == 2

    @property
    def text(self) -> str:
        return f"{self.sign}{self.number}"

    @property
    def short_text(self) -> str:
        """The comparison as it is written after a rule's letters, with no equals sign: the 1 of ro1."""
        return self.text.removeprefix("=") if self.number >= 0 else self.text

    @property
    def words(self) -> str:
        return COMPARISONS[self.sign][1].format(self.number)


class Setting(NamedTuple):
    """Where in the tree a term stands. Like dice in one setting may swap places."""

    group: str = ""
    subtracted: bool = False
    rival: bool = False
    """It is one die set against its like, so they may swap only after as many explosions each."""


class TermThrow(NamedTuple):
    """One throw of one of a term's dice."""

    term: "Term"
    die: int
    slots: list[Slot]
    value: int | None
    again: bool

    @property
    def rerolled(self) -> bool:
        return self.again and not self.term.explodes


@dataclass(frozen=True)
class Term:
    place: int
    """Among the check's terms. It starts the keys of its slots, which the roll log stores."""
    die: DieType
    count: int
    keep: int
    lowest: bool = False
    explodes: bool = False
    reroll: Comparison | None = None
    once: bool = False
    hit: Comparison | None = None
    """Each die is worth 1 if it meets this, and else nothing."""
    role: str = ""
    explodes_on: Comparison | None = None
    """None for the top face alone."""
    botch: Comparison | None = None
    """Each die that meets this takes away a hit."""
    least: int | None = None
    most: int | None = None
    """A face counts for at least and at most these."""

    @property
    def text(self) -> str:
        on = self.explodes_on.text if self.explodes_on else ""
        rules = f"r{'o' if self.once else 'r'}{self.reroll.short_text}" if self.reroll else ""
        rules += "".join(f"{word}{n}" for word, n in (("min", self.least), ("max", self.most)) if n is not None)
        rules += f"k{'l' if self.lowest else 'h'}{self.keep}" if self.keep < self.count else ""
        if not self.hit:
            return f"{self.count}{self.die.name}{f'x{on}' if on else '!' * self.explodes}{rules}"
        rules += f"{'cs' * (self.keep <= FEW_DICE)}{self.hit.text}{f'f{self.botch.short_text}' if self.botch else ''}"
        return f"{self.count}{self.die.name}{rules}{'!' * self.explodes}{on}"

    @property
    def largest(self) -> int:
        return self.keep * self.top

    @cached_property
    def top(self) -> int:
        return max(self.die.ways)

    @cached_property
    def ways(self) -> dict[int, int]:
        """For each value that one die may end on after its rerolls, the number of ways to get it."""
        if not self.reroll:
            return self.die.ways
        stays = {value: ways for value, ways in self.die.ways.items() if not self.reroll.met_by(value)}
        if not self.once:
            return stays
        sides = sum(self.die.ways.values())
        again = sides - sum(stays.values())
        return {value: sides * stays.get(value, 0) + again * ways for value, ways in self.die.ways.items()}

    def terms(self, setting: Setting) -> Iterator[tuple["Term", Setting]]:
        yield self, setting

    def counts_for(self, value: int) -> int:
        value = value if self.least is None else max(value, self.least)
        return value if self.most is None else min(value, self.most)

    def worth(self, value: int) -> int:
        value = self.counts_for(value)
        return self.hit.met_by(value) - bool(self.botch and self.botch.met_by(value)) if self.hit else value

    def calls_again(self, value: int, depth: int) -> bool:
        if self.reroll:
            return self.reroll.met_by(value) and not (self.once and depth)
        return self.explodes and (self.explodes_on.met_by(value) if self.explodes_on else value == self.top)

    def throws(self, faces: Faces, setting: Setting) -> list[TermThrow]:
        """The first throw of each die, then all the second throws, and so on."""
        own_rules = (self.die.name, self.explodes, self.explodes_on, self.reroll, self.once, self.least, self.most)
        rule = own_rules if self.keep == self.count else self.place
        suffix, why = ("!", "explosion") if self.explodes else ("r", "reroll")
        # Where each die's own total matters, two explosions may swap places only if they add to the same amount.
        chained = self.explodes and (setting.rival or self.keep < self.count)
        throws: list[TermThrow] = []
        dice, depth, so_far = list(range(self.count)), 0, Counter[int]()
        while dice:
            start = len(throws)
            for die in dice:
                stage = so_far[die] if chained else depth if self.once or setting.rival else ""
                group = f"{setting.group} {setting.subtracted} {rule} {stage}"
                role = "subtracted" if setting.subtracted else self.role
                role = f"added to {stage}" if chained and depth and self.explodes_on else role
                key = f"{self.place}.{die}{suffix * depth}"
                slots = self.die.slots(Slot(key, self.die.kind, group, role, again=why if depth else ""), faces)
                value = self.die.value(slots, faces) if all(slot.key in faces for slot in slots) else None
                throws.append(TermThrow(self, die, slots, value, value is not None and self.calls_again(value, depth)))
                so_far[die] += self.counts_for(value or 0)
            if self.once and any(throw.value is None for throw in throws):
                break  # A second throw stands and a first may not, so the two never share a handful.
            dice, depth = [throw.die for throw in throws[start:] if throw.again], depth + 1
        return throws

    def kept(self, throws: list[TermThrow]) -> list[TermThrow]:
        """Returns the throws that count. A die is kept or dropped together with its explosions."""
        standing = sorted((each for each in throws if not each.rerolled), key=lambda each: each.die)
        if self.keep == self.count:
            return standing
        totals = Counter[int]()
        for each in standing:
            totals[each.die] += self.counts_for(each.value or 0)
        best = sorted(totals, key=totals.__getitem__, reverse=not self.lowest)[: self.keep]
        return [each for each in standing if each.die in best]

    @property
    def steps(self) -> int:
        """The work that `addends` does for kept dice, known beforehand."""
        kept = self.keep < self.count and not self.explodes
        return steps_to_keep(self._ranked, self.count, self.keep) if kept else 0

    def addends(self, reach: int, budget: Budget) -> list[Distribution]:
        """Independent amounts that sum to its total. Adding small ones in turn is the quick way."""
        if self.keep == self.count:
            return self._exploded(self.count, reach, budget) if self.explodes else [one_die(self._ranked)] * self.count
        if not self.explodes:
            return [keep_dice(self._ranked, self.count, self.keep)]
        each = sum_of(self._exploded(1, reach, budget), budget)
        return [keep_totals([each] * self.count, self.keep, self.lowest, budget)]

    def _exploded(self, count: int, reach: int, budget: Budget) -> list[Distribution]:
        """The throw on which each die stops, and what the throws before those add."""
        stops = [(self.worth(value), 1) for value in self.ways if not self.calls_again(value, 0)]
        worths = [self.worth(value) for value in self.ways if self.calls_again(value, 0) and self.worth(value)]
        if any(worth < 0 for worth in worths):
            raise NoOdds("These dice have no exact odds: a face that takes away a hit also explodes.")
        last_throws = [one_die(stops)] * count
        return [*last_throws, explosions(count, len(stops), worths, reach, budget)] if worths else last_throws

    @property
    def _ranked(self) -> list[tuple[int, int]]:
        return [(self.worth(value), self.ways[value]) for value in sorted(self.ways, reverse=self.lowest)]
