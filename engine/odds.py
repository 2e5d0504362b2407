"""The exact odds of a check."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from math import lcm


@dataclass(frozen=True)
class Odds:
    success: Fraction | None = None
    tables: Mapping[str, Mapping[int, Fraction]] = field(default_factory=dict)
    """Chances by number, such as {"quality": {1: ..., 2: ...}}."""
    chances: Mapping[str, Fraction] = field(default_factory=dict)
    """Other chances by name, such as doubles."""
    mean: Fraction | None = None
    grades: Mapping[str, Fraction] = field(default_factory=dict)
    """The best first."""
    parts: tuple[tuple[str, "Odds"], ...] = ()
    """For several rolls as one: each one's text and odds."""
    choices: Mapping[str, "Odds"] = field(default_factory=dict)
    """For open dice: by the text of each check that could be thrown."""

    def at_least(self, name: str) -> dict[int, Fraction]:
        """The chance of each number in a table or more, with those too high to be listed."""
        table, higher = self.tables[name], self.chances.get("higher", Fraction(0))
        # Whole numbers add up many times faster than fractions.
        throws = lcm(higher.denominator, *{chance.denominator for chance in table.values()})
        ways, column = int(higher * throws), {}
        for number in sorted(table, reverse=True):
            ways += table[number].numerator * (throws // table[number].denominator)
            column[number] = Fraction(ways, throws)
        return dict(reversed(column.items()))

    def to_json(self) -> dict[str, object]:
        singles = {"success": self.success, **self.chances, "mean": self.mean}
        tables: dict[str, Mapping[str, Fraction] | Mapping[int, Fraction]] = {"grade": self.grades, **self.tables}
        nested = {
            "parts": [odds.to_json() for _, odds in self.parts],
            "choices": {text: odds.to_json() for text, odds in self.choices.items()},
        }
        return {
            **{name: str(figure) for name, figure in singles.items() if figure is not None},
            **{name: {str(key): str(p) for key, p in table.items()} for name, table in tables.items() if table},
            **{name: inner for name, inner in nested.items() if inner},
        }
