"""The expression tree: sums, products and keeps over terms of dice."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import NamedTuple, TypeAlias

from engine.everyday.distribution import Budget, Distribution, NoOdds, constant, keep_totals, sum_of
from engine.everyday.term import Setting, Term, TermThrow

Node: TypeAlias = "Term | Product | Group"
Throws: TypeAlias = Mapping[int, list[TermThrow]]
"""By the place of their term."""


class Addend(NamedTuple):
    value: int
    working: str = ""
    """How a product came about, without its sign."""
    negative: bool = False

    def negated(self) -> "Addend":
        return Addend(-self.value, self.working, not self.negative)


class Worked(NamedTuple):
    addends: list[Addend]
    kept: list[TermThrow]

    @property
    def total(self) -> int:
        return sum(addend.value for addend in self.addends)

    @property
    def steps(self) -> str:
        """Such as "3 + 5 − 1"."""
        pieces = [(a.negative, a.working) if a.working else (a.value < 0, str(abs(a.value))) for a in self.addends]
        rest = "".join(f" {'−' if negative else '+'} {text}" for negative, text in pieces[1:])
        negative, first = pieces[0]
        return f"-({first}){rest}" if negative and not first.isdigit() else f"{'-' * negative}{first}{rest}"

    @property
    def working(self) -> str:
        return self.steps if self.steps == str(self.total) else f"{self.steps} = {self.total}"


@dataclass(frozen=True)
class Sum:
    """The root of every expression, and every operand. With no parts it is a plain number."""

    parts: tuple[tuple[int, Node], ...] = ()
    """Each with its sign."""
    constant: int = 0

    @classmethod
    def of(cls, node: Node) -> "Sum":
        return cls(((1, node),))

    def plus(self, other: "Sum", sign: int = 1) -> "Sum":
        parts = tuple((sign * own, node) for own, node in other.parts)
        return Sum(self.parts + parts, self.constant + sign * other.constant)

    @property
    def only(self) -> "Node | None":
        """Its one part, if there is nothing else to it."""
        return self.parts[0][1] if len(self.parts) == 1 and self.parts[0][0] > 0 and not self.constant else None

    @property
    def text(self) -> str:
        parts = "".join(f"{'+' if sign > 0 else '-'}{node.text}" for sign, node in self.parts)
        return (parts + (f"{self.constant:+}" if self.constant or not parts else "")).removeprefix("+")

    @property
    def largest(self) -> int:
        """An upper bound on the size of its total, leaving out explosions."""
        return abs(self.constant) + sum(node.largest for _, node in self.parts)

    @cached_property
    def leaves(self) -> list[tuple[Term, Setting]]:
        return list(self.terms(Setting()))

    def terms(self, setting: Setting) -> Iterator[tuple[Term, Setting]]:
        for sign, node in self.parts:
            yield from node.terms(setting._replace(subtracted=setting.subtracted != (sign < 0)))

    def work(self, throws: Throws) -> Worked:
        addends, kept = [], []
        for sign, node in self.parts:
            worked = _work_term(node, throws) if isinstance(node, Term) else node.work(throws)
            addends += [addend if sign > 0 else addend.negated() for addend in worked.addends]
            kept += worked.kept
        return Worked(addends + [Addend(self.constant)] * bool(self.constant or not addends), kept)

    def distribution(self, reach: int, budget: Budget) -> Distribution:
        """Explosions are followed until they have added `reach`."""
        amounts = [
            amount if sign > 0 else amount.negated() for sign, n in self.parts for amount in n.addends(reach, budget)
        ]
        return sum_of([*amounts, constant(self.constant)], budget)


@dataclass(frozen=True)
class Product:
    left: Sum
    right: Sum
    divides: bool = False
    """`right` is then a number above 0, and the result is rounded down."""

    @property
    def text(self) -> str:
        left = self.left.text if _is_bare(self.left) else f"({self.left.text})"
        bare = _is_bare(self.right) and not isinstance(self.right.only, Product)
        return f"{left}{'/' if self.divides else '*'}{self.right.text if bare else f'({self.right.text})'}"

    @property
    def largest(self) -> int:
        return max(1, self.left.largest) * (1 if self.divides else max(1, self.right.largest))

    def terms(self, setting: Setting) -> Iterator[tuple[Term, Setting]]:
        for side in (self.left, self.right):
            yield from side.terms(_apart(side, setting))

    def work(self, throws: Throws) -> Worked:
        left, right = self.left.work(throws), self.right.work(throws)
        total = left.total // right.total if self.divides else left.total * right.total
        sides = (side.steps if side.steps.isdigit() else f"({side.steps})" for side in (left, right))
        return Worked([Addend(total, (" ÷ " if self.divides else " × ").join(sides))], left.kept + right.kept)

    def addends(self, reach: int, budget: Budget) -> list[Distribution]:
        left = self.left.distribution(reach, budget)
        if self.divides:
            return [left.divided(self.right.constant, budget)]
        return [left.times(self.right.distribution(reach, budget), budget)]


@dataclass(frozen=True)
class Group:
    """The highest or lowest of some whole sums."""

    members: tuple[Sum, ...]
    keep: int = 1
    lowest: bool = False

    @property
    def text(self) -> str:
        return f"{{{','.join(member.text for member in self.members)}}}k{'l' if self.lowest else 'h'}{self.keep}"

    @property
    def largest(self) -> int:
        return sum(member.largest for member in self.members)

    def terms(self, setting: Setting) -> Iterator[tuple[Term, Setting]]:
        for member in self.members:
            if sum(term.count for term, _ in member.leaves) == 1:
                twin = next(each for each in self.members if each.text == member.text)
                yield from member.terms(_apart(twin, setting)._replace(rival=True))
            else:
                yield from member.terms(_apart(member, setting))

    def work(self, throws: Throws) -> Worked:
        worked = [member.work(throws) for member in self.members]
        best = sorted(worked, key=lambda each: each.total, reverse=not self.lowest)[: self.keep]
        return Worked([addend for each in best for addend in each.addends], [t for each in best for t in each.kept])

    def addends(self, reach: int, budget: Budget) -> list[Distribution]:
        each = [member.distribution(reach, budget) for member in self.members]
        return [keep_totals(each, self.keep, self.lowest, budget)]


def totals(tree: Sum, budget: Budget, covering: tuple[int, int] | None = None) -> Distribution:
    """Where dice explode, it lists the totals from and to `covering`, or else nearly all that will be seen."""
    terms = [term for term, _ in tree.leaves]
    exploding = Counter(term.top for term in terms if term.explodes for _ in range(term.count))
    reach = sum(term.keep * (term.worth(term.top) - min(term.ways) - term.explodes) for term in terms if not term.hit)
    reach += sum(sides * (2 + count // (sides - 1)) for sides, count in exploding.items())
    while True:
        budget.spend(sum(term.steps for term in terms))
        found = tree.distribution(reach, budget)
        if covering is None:
            if found.floor > -inf or found.unlisted * 5 < found.throws:
                return found
        elif found.unknown:
            raise NoOdds("These exploding dice have no exact odds: no total has a last way to come about.")
        elif found.floor <= covering[0] and covering[1] <= found.ceiling:
            return found
        reach *= 2


def with_term(tree: Sum, term: Term) -> Sum:
    """With `term` in place of the one at its place, among the sum's own parts."""
    parts = ((sign, term if isinstance(n, Term) and n.place == term.place else n) for sign, n in tree.parts)
    return replace(tree, parts=tuple(parts))


def doubled(tree: Sum, terms: int = 0) -> Sum:
    """With its dice thrown twice, and its numbers as they are. The first dice keep the keys of their slots."""
    terms = terms or len(tree.leaves)
    parts: list[tuple[int, Node]] = []
    for sign, node in tree.parts:
        if isinstance(node, Product):
            parts.append((sign, replace(node, left=doubled(node.left, terms), right=doubled(node.right, terms))))
        elif isinstance(node, Group):
            parts.append((sign, replace(node, members=tuple(doubled(member, terms) for member in node.members))))
        elif node.keep == node.count:
            parts.append((sign, replace(node, count=2 * node.count, keep=2 * node.count)))
        else:
            parts += [(sign, node), (sign, replace(node, place=node.place + terms))]
    return replace(tree, parts=tuple(parts))


def _work_term(term: Term, throws: Throws) -> Worked:
    kept = term.kept(throws[term.place])
    numbers = [term.worth(throw.value or 0) for throw in kept]
    if kept and len(kept[0].slots) > 1 and not term.hit:  # tens and units
        numbers = [digit for n in numbers for digit in ((n - n % 10, n % 10) if n % 10 else (n,))]
    return Worked([Addend(number) for number in numbers], kept)


def _is_bare(operand: Sum) -> bool:
    return bool(operand.only) if operand.parts else operand.constant >= 0


def _apart(operand: Sum, setting: Setting) -> Setting:
    """Returns a setting of its own for `operand`, so that its dice cannot swap places with any outside it."""
    first = operand.leaves[0][0].place if operand.leaves else ""
    return setting._replace(group=f"{setting.group}({first}")
