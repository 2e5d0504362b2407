"""Some dice of one kind, with their rerolls, explosions and keeps: the leaf of the expression tree."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from engine.everyday.dice import Die
from engine.everyday.distribution import Budget, Distribution, explosions, keep_dice, one_die, steps_to_keep
from engine.slots import Faces, Slot

COMPARISONS = {
    ">=": (operator.ge, "{} or more"),
    "<=": (operator.le, "{} or less"),
    ">": (operator.gt, "more than {}"),
    "<": (operator.lt, "less than {}"),
    "=": (operator.eq, "exactly {}"),
}


class Comparison(NamedTuple):
    sign: str
    number: int

    def met_by(self, value: int) -> bool:
        return bool(COMPARISONS[self.sign][0](value, self.number))

    @property
    def text(self) -> str:
        return f"{self.sign}{self.number}"

    @property
    def words(self) -> str:
        return COMPARISONS[self.sign][1].format(self.number)


class Setting(NamedTuple):
    """Where in the tree a term stands. Like dice in one setting may swap places."""

    group: str = ""
    subtracted: bool = False
    rival: bool = False
    """It is one die set against its like, so they may swap only after as many explosions each."""


class Throw(NamedTuple):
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
    die: Die
    count: int
    keep: int
    lowest: bool = False
    explodes: bool = False
    reroll: Comparison | None = None
    once: bool = False
    hit: Comparison | None = None
    """Each die is worth 1 if it meets this, and else nothing."""
    role: str = ""

    @property
    def text(self) -> str:
        reroll = f"r{'o' if self.once else 'r'}{self.reroll.text.removeprefix('=')}" if self.reroll else ""
        keep = f"k{'l' if self.lowest else 'h'}{self.keep}" if self.keep < self.count else ""
        return f"{self.count}{self.die.name}{'!' * self.explodes}{reroll}{keep}{self.hit.text if self.hit else ''}"

    @property
    def largest(self) -> int:
        return self.keep * self.top

    @cached_property
    def top(self) -> int:
        return max(self.die.ways)

    @cached_property
    def ways(self) -> dict[int, int]:
        """Of the values that one die may be left with after its rerolls."""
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

    def worth(self, value: int) -> int:
        return int(self.hit.met_by(value)) if self.hit else value

    def calls_again(self, value: int, depth: int) -> bool:
        if self.reroll:
            return self.reroll.met_by(value) and not (self.once and depth)
        return self.explodes and value == self.top

    def throws(self, faces: Faces, setting: Setting) -> list[Throw]:
        """The first throw of each die, then all the second throws, and so on."""
        rule = (self.die.name, self.explodes, self.reroll, self.once) if self.keep == self.count else self.place
        role = "subtracted" if setting.subtracted else self.role
        suffix, why = ("!", "explosion") if self.explodes else ("r", "reroll")
        throws: list[Throw] = []
        dice, depth = list(range(self.count)), 0
        while dice:
            group = f"{setting.group} {setting.subtracted} {rule} {depth if self.once or setting.rival else ''}"
            start = len(throws)
            for die in dice:
                key = f"{self.place}.{die}{suffix * depth}"
                slots = self.die.slots(Slot(key, self.die.kind, group, role, again=why if depth else ""), faces)
                value = self.die.value(slots, faces) if all(slot.key in faces for slot in slots) else None
                throws.append(Throw(self, die, slots, value, value is not None and self.calls_again(value, depth)))
            if self.once and any(throw.value is None for throw in throws):
                break  # A second throw stands and a first may not, so the two never share a handful.
            dice, depth = [throw.die for throw in throws[start:] if throw.again], depth + 1
        return throws

    def kept(self, throws: list[Throw]) -> list[Throw]:
        standing = sorted((each for each in throws if not each.rerolled), key=lambda each: each.die)
        if self.keep == self.count:
            return standing
        best = sorted(standing, key=lambda each: each.value or 0, reverse=not self.lowest)[: self.keep]
        return sorted(best, key=lambda each: each.die)

    @property
    def steps(self) -> int:
        """The work that `addends` does for kept dice, known beforehand."""
        return steps_to_keep(self._ranked, self.count, self.keep) if self.keep < self.count else 0

    def addends(self, reach: int, budget: Budget) -> list[Distribution]:
        """Independent amounts that sum to its total. Adding small ones in turn is the quick way."""
        if self.keep < self.count:
            return [keep_dice(self._ranked, self.count, self.keep)]
        if not self.explodes:
            return [one_die(self._ranked)] * self.count
        last_throws = [one_die(self._ranked[:-1])] * self.count
        worth = self.worth(self.top)
        return [*last_throws, explosions(self.count, self.top, worth, reach, budget)] if worth else last_throws

    @property
    def _ranked(self) -> list[tuple[int, int]]:
        return [(self.worth(value), self.ways[value]) for value in sorted(self.ways, reverse=self.lowest)]
