"""Exact distributions of totals. Ways are counted in whole numbers, and divided once at the end."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from itertools import accumulate, groupby
from math import comb, inf, prod
from operator import mul, sub

from engine.text import CheckError

MAX_STEPS = 20_000_000
"""About half a second of additions."""
MAX_BITS = 12_000
"""Python will not print a much longer number."""


class NoOdds(CheckError):
    """Raised when exact odds would take too long, or do not exist. The check can still be rolled."""


class Budget:
    """Limits the work spent on odds. Each step is charged before it runs, so slow odds are refused at once."""

    def __init__(self) -> None:
        self._left = MAX_STEPS

    def spend(self, steps: int, bits: int = 0) -> None:
        self._left -= steps + steps * bits // 1000
        if self._left < 0 or bits > MAX_BITS:
            raise NoOdds("The exact odds take too long to work out. Keep fewer dice, or use smaller numbers.")


@dataclass(frozen=True)
class Distribution:
    """Exploding dice have no last total, so only those from `floor` to `ceiling` are listed. Each is exact."""

    least: int
    ways: list[int]
    """ways[i] counts the throws that come to `least` + i."""
    throws: int
    mean: Fraction | None
    floor: float = -inf
    ceiling: float = inf

    @property
    def finite(self) -> bool:
        return (self.floor, self.ceiling) == (-inf, inf)

    @property
    def unknown(self) -> bool:
        """True if no total's chance can be worked out exactly, as with 1d6!-1d6!."""
        return self.ceiling == -inf

    @property
    def unlisted(self) -> int:
        return self.throws - sum(self.ways)

    def listed(self) -> Iterator[tuple[int, int]]:
        return ((total, ways) for total, ways in enumerate(self.ways, self.least) if ways)

    def lumped(self) -> list[tuple[int, int]]:
        """Returns (total, ways) pairs, with all of the unlisted totals gathered into one just past the listed."""
        if self.finite:
            return list(self.listed())
        return [*self.listed(), (int(self.ceiling + 1 if self.floor == -inf else self.floor - 1), self.unlisted)]

    def negated(self) -> "Distribution":
        mean = None if self.mean is None else -self.mean
        most = self.least + len(self.ways) - 1
        return Distribution(-most, self.ways[::-1], self.throws, mean, -self.ceiling, -self.floor)

    def plus(self, other: "Distribution") -> "Distribution":
        mean = None if self.mean is None or other.mean is None else self.mean + other.mean
        if max(self.floor, other.floor) > -inf:
            if min(self.ceiling, other.ceiling) < inf:
                return replace(UNKNOWN, mean=mean)
            return self.negated().plus(other.negated()).negated()
        least, ceiling = self.least + other.least, min(self.ceiling + other.least, other.ceiling + self.least)
        if isinstance(other, Explosions):
            ways, scale = other.spread(self.ways, max(1, int(ceiling) - least + 1))
            return Distribution(least, ways, self.throws * scale, mean).up_to(ceiling)
        ways = _convolve(self.ways, _runs(other.ways), len(other.ways), ceiling - least + 1)
        return Distribution(least, ways, self.throws * other.throws, mean).up_to(ceiling)

    def times(self, other: "Distribution", budget: Budget) -> "Distribution":
        mean = None if self.mean is None or other.mean is None else self.mean * other.mean
        if not other.finite:
            return other.times(self, budget) if self.finite else replace(UNKNOWN, mean=mean)
        if self.unknown or (not self.finite and len(other.ways) > 1):
            return replace(UNKNOWN, mean=mean)
        if not self.finite and other.least == 0:
            return constant(0)
        if self.floor > -inf:
            return self.negated().times(other, budget).negated()
        if not self.finite and other.least < 0:
            return self.times(other.negated(), budget).negated()
        first, second = list(self.listed()), list(other.listed())
        throws = self.throws * other.throws
        budget.spend(25 * len(first) * len(second), throws.bit_length())
        pairs = ((a * b, m * n) for a, m in first for b, n in second)
        total = replace(_gather([(self.least * other.least, 0), *pairs], throws, budget), mean=mean)
        return total if self.finite else total.up_to((self.ceiling + 1) * other.least - 1)

    def divided(self, divisor: int, budget: Budget) -> "Distribution":
        if self.unknown:
            return UNKNOWN
        budget.spend(8 * len(self.ways), self.throws.bit_length())
        total = _gather(((n // divisor, ways) for n, ways in enumerate(self.ways, self.least)), self.throws, budget)
        if self.finite:
            return total
        if self.ceiling < inf:
            return replace(total, mean=None).up_to((self.ceiling + 1) // divisor - 1)
        return replace(total, mean=None).negated().up_to(-self.floor // divisor).negated()

    def up_to(self, ceiling: float) -> "Distribution":
        if ceiling == inf:
            return self
        return replace(self, ways=self.ways[: max(0, int(ceiling) - self.least + 1)] or [0], ceiling=ceiling)


@dataclass(frozen=True)
class Explosions(Distribution):
    """What the exploding faces of some dice add, leaving out the throw on which each die stops."""

    count: int = 1
    stops: int = 1
    """How many faces do not explode."""
    worths: tuple[int, ...] = (1,)
    """What each exploding face adds."""

    def spread(self, ways: list[int], length: int) -> tuple[list[int], int]:
        """Convolves by a recurrence, one pass for each die. Also gives the factor by which the throws grow."""
        sides, margin = self.stops + len(self.worths), max(self.worths)
        scale = sides ** (length // min(self.worths))
        factor = scale * self.stops**self.count
        ways = [0] * margin + [n * factor for n in ways[:length]] + [0] * (length - len(ways))
        for _ in range(self.count):
            for place in range(margin, margin + length):
                for worth in self.worths:
                    ways[place] += ways[place - worth] // sides
        return ways[margin:], scale * sides**self.count


UNKNOWN = Distribution(0, [0], 1, None, inf, -inf)


def constant(number: int) -> Distribution:
    return Distribution(number, [1], 1, Fraction(number))


def one_die(ways: Sequence[tuple[int, int]]) -> Distribution:
    """Builds a distribution from (total, ways) pairs."""
    return _gather(ways, sum(n for _, n in ways), Budget())


def sum_of(amounts: Sequence[Distribution], budget: Budget) -> Distribution:
    # Explosions come last, where each is spread over the totals in few steps.
    first, *rest = sorted(amounts, key=lambda one: (not one.finite, -len(one.ways)))
    length, bits = len(first.ways), first.throws.bit_length()
    for amount in rest:
        steps = sum((length + run) * (1 + (height > 1) + 2 * (run > 1)) for _, run, height in _runs(amount.ways))
        steps //= 1 if amount.finite else 3  # Most of the products fall past the ceiling.
        own = amount.throws.bit_length()
        # Multiplying two long numbers costs more than adding them.
        steps += steps * bits * own // 300_000
        if isinstance(amount, Explosions):
            steps = len(amount.ways) * (4 * amount.count * len(amount.worths) + bits * own // 100_000)
        budget.spend(steps + len(amount.ways), bits + own)
        length = length + len(amount.ways) - 1 if amount.finite else max(length, len(amount.ways))
        bits += own
    return reduce(Distribution.plus, rest, first)


def explosions(count: int, stops: int, worths: Sequence[int], reach: int, budget: Budget) -> Distribution:
    """Returns the distribution of what the explosions of `count` dice add, up to a total of `reach`.

    `stops` is the number of faces that do not explode, and `worths` has the value, above 0, of each face that does.
    """
    bits = (count + reach // min(worths)) * (stops + len(worths) - 1).bit_length()
    budget.spend(reach * (1 + 4 * count * len(worths)), bits)
    found = Explosions(0, [], 1, Fraction(count * sum(worths), stops), -inf, reach, count, stops, tuple(worths))
    ways, throws = found.spread([1], reach + 1)
    return replace(found, ways=ways, throws=throws)


def steps_to_keep(ranked: Sequence[tuple[int, int]], count: int, keep: int, ceiling: float = inf) -> int:
    die = one_die(ranked)
    length = int(min(keep * len(die.ways), max(1, ceiling - keep * die.least + 1)))
    return 2 * len(ranked) * keep * (length * len(_runs(die.ways)) * 3 // 4 + 4 * count)


def keep_dice(ranked: Sequence[tuple[int, int]], count: int, keep: int, ceiling: float = inf) -> Distribution:
    """`ranked` has the die's (worth, ways), with the first to be dropped first. No total above `ceiling` is listed.

    The throws are split by the last face that is kept, and by how many dice rank above it.
    """
    die = one_die(ranked)
    length = int(min(keep * (len(die.ways) - 1), max(0, ceiling - keep * die.least))) + 1
    ways, lower = [0] * length, 0
    for rank, (worth, same) in enumerate(ranked):
        better = one_die(ranked[rank + 1 :] or [(0, 1)])
        runs, above = _runs(better.ways), [1]
        for higher in range(keep if rank + 1 < len(ranked) else 1):
            rest = count - higher
            times = sum(comb(rest, n) * lower**n * same ** (rest - n) for n in range(count - keep + 1))
            times *= comb(count, higher)
            start = higher * better.least + (keep - higher) * worth - keep * die.least
            end = start + len(above)
            ways[start:end] = [old + times * new for old, new in zip(ways[start:end], above, strict=False)]
            above = _convolve(above, runs, len(better.ways), length)[:length]
        lower += same
    total = _with_mean(keep * die.least, ways, die.throws**count)
    return total if ceiling == inf else replace(total, mean=None).up_to(ceiling)


def keep_totals(each: Sequence[Distribution], keep: int, lowest: bool, budget: Budget) -> Distribution:
    """The sum of the highest or lowest of some totals."""
    if any(one.floor > -inf for one in each):
        if any(one.ceiling < inf for one in each):
            return UNKNOWN
        return keep_totals([one.negated() for one in each], keep, not lowest, budget).negated()
    ceiling, throws = min(one.ceiling for one in each), prod(one.throws for one in each)
    least, sign = min(one.least for one in each), -1 if lowest else 1
    listed_to = ceiling if ceiling == inf else ceiling + (keep - 1) * min(least, ceiling + 1)
    if keep > 1 and ceiling < inf and all(one == each[0] for one in each):
        # As in 10d10!kh5. Alike totals can be kept like the faces of one die, without trying every hand.
        ranked = sorted(each[0].lumped(), reverse=lowest)
        budget.spend(steps_to_keep(ranked, len(each), keep, listed_to), throws.bit_length())
        return keep_dice(ranked, len(each), keep, listed_to)
    tables = [{sign * total: ways for total, ways in one.up_to(ceiling).lumped()} for one in each]
    kept = _highest(tables, budget, throws) if keep == 1 else _several_highest(tables, keep, budget, throws)
    total = _gather([(sign * n, ways) for n, ways in kept], throws, budget)
    return total if ceiling == inf else replace(total, mean=None).up_to(listed_to)


def _highest(tables: Sequence[Mapping[int, int]], budget: Budget, throws: int) -> Iterable[tuple[int, int]]:
    totals = sorted({total for table in tables for total in table})
    budget.spend(10 * len(totals) * len(tables), 10 * throws.bit_length() // 4)
    columns = [accumulate([table.get(total, 0) for total in totals]) for table in tables]
    at_most = [prod(row) for row in zip(*columns, strict=True)]
    return [pair for pair in zip(totals, map(sub, at_most, [0, *at_most]), strict=True) if pair[1]]


def _several_highest(
    tables: Sequence[Mapping[int, int]], keep: int, budget: Budget, throws: int
) -> Iterable[tuple[int, int]]:
    hands: Mapping[tuple[int, ...], int] = {(): 1}
    for table in tables:
        budget.spend((30 + keep) * len(hands) * len(table), throws.bit_length())
        grown: Counter[tuple[int, ...]] = Counter()
        for hand, times in hands.items():
            for total, ways in table.items():
                grown[tuple(sorted((*hand, total))[-keep:])] += times * ways
        hands = grown
    return [(sum(hand), ways) for hand, ways in hands.items()]


def _gather(pairs: Iterable[tuple[int, int]], throws: int, budget: Budget) -> Distribution:
    table: dict[int, int] = {}
    for total, ways in pairs:
        table[total] = table.get(total, 0) + ways
    least, most = min(table), max(table)
    budget.spend(6 * (most - least))
    return _with_mean(least, [table.get(total, 0) for total in range(least, most + 1)], throws)


def _with_mean(least: int, ways: list[int], throws: int) -> Distribution:
    return Distribution(least, ways, throws, Fraction(sum(map(mul, ways, range(least, least + len(ways)))), throws))


def _runs(ways: Sequence[int]) -> list[tuple[int, int, int]]:
    """The start, length and height of each flat stretch. A plain die is one."""
    runs, start = [], 0
    for height, run in groupby(ways):
        length = len(list(run))
        if height:
            runs.append((start, length, height))
        start += length
    return runs


def _convolve(ways: list[int], runs: Sequence[tuple[int, int, int]], width: int, longest: float = inf) -> list[int]:
    total = [0] * int(min(len(ways) + width - 1, max(1, longest)))
    for start, length, height in runs:
        spread = ways
        if length > 1:
            sums = [0] * length + list(accumulate(ways + [0] * (length - 1)))
            spread = list(map(sub, sums[length:], sums))
        if (length, height) == (width, 1):
            return spread
        end = start + len(spread)
        total[start:end] = [old + height * new for old, new in zip(total[start:end], spread, strict=False)]
    return total
