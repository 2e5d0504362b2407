from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from fractions import Fraction

from engine.check import Odds, Prospect
from firmware.commands.resolve import add_player, check_of
from firmware.text.console import emit, say

BAR = 30
LONGEST_FRACTION = 10**9
"""A longer denominator is exact but unreadable. JSON has it."""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("check", metavar="CHECK", nargs="+", help='such as "d11 average", "d8 vs d10" or "4d6kh3"')
    add_player(parser)


def run(args: Namespace) -> int:
    check = check_of(" ".join(args.check), args.player)
    odds = check.odds()
    if args.json:
        emit(odds.to_json())
        return 0
    lines = _side_by_side(check.prospects) if check.prospects else _lines(odds)
    say("\n".join(filter(None, (check.text, check.warning, check.goal if "hits" in odds.tables else "", *lines))))
    return 0


def _lines(odds: Odds) -> Iterator[str]:
    for name, chance in {"success": odds.success, **odds.chances}.items():
        if chance is not None:
            yield f"{name.capitalize()}: {_chance(chance).strip()}"
    if odds.mean is not None:
        yield f"Mean: {float(odds.mean):.2f}"
    if odds.grades:
        yield "Grade:"
        yield from (f"  {grade:<9}{_chance(chance)}" for grade, chance in odds.grades.items())
    for name in odds.tables:
        yield from _table(name, odds)
    for text, part in dict(odds.parts).items():
        yield f"\n{text}"
        yield from _lines(part)
    width = max(map(len, odds.choices), default=0)
    yield from (f"  {text:<{width}} {_chance(each.success or Fraction(0))}" for text, each in odds.choices.items())


def _table(name: str, odds: Odds) -> Iterator[str]:
    table, at_least = odds.tables[name], odds.at_least(name)
    tallest = max(map(float, table.values()), default=0) or 1
    yield f"{name.capitalize() + ':':<{BAR + 8}} At least  Exactly"
    for number, chance in table.items():
        bar = "#" * round(BAR * float(chance) / tallest)
        yield f"{number:>6}  {bar:<{BAR}}  {_share(at_least[number]):>7}  {_chance(chance)}"


def _side_by_side(prospects: Sequence[Prospect]) -> Iterator[str]:
    rows = {
        "Difficulty": [each.name for each in prospects],
        "Die": [each.check.slots({})[0].kind.value for each in prospects],
        "Success": [_share(each.chance) for each in prospects],
        "Mean quality": [f"{float(each.quality):.2f}" if each.quality else "-" for each in prospects],
        "Best quality": [str(each.best or "-") for each in prospects],
    }
    return (f"{title:<12}" + "".join(f"{cell:>13}" for cell in cells) for title, cells in rows.items())


def _share(chance: Fraction) -> str:
    share = f"{float(chance):.2%}"
    return {"0.00%": "<0.01%", "100.00%": ">99.99%"}.get(share, share) if 0 < chance < 1 else share


def _chance(chance: Fraction) -> str:
    return f"{_share(chance):>7} ({chance})" if chance.denominator < LONGEST_FRACTION else f"{_share(chance):>7}"
