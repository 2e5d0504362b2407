"""The roll log as CSV or JSON Lines, a roll a line, in constant memory."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from firmware.records.log.reader import Filter, LogReader
from firmware.records.log.records import Use

_BATCH = 1000
_BETWEEN = " | "
"""Spaces, commas or dashes alone would let a spreadsheet take a list of faces for a number or a date."""
_OPPORTUNITIES = "json_tree(outcome) WHERE path LIKE '%.opportunities'"
_SPREADSHEET_SYNTAX = re.compile(r"""[\s"]*[=+\-@']|\W*\d[\W\de]*$|\s*(true|false)\s*$""", re.IGNORECASE)


def _listed(item: str) -> str:
    return f"group_concat({item}, '{_BETWEEN}')"


def _of_dice(item: str, use: Use = Use.COUNTED) -> str:
    return f"{_listed(item)} FILTER (WHERE use = '{use}')"


# SQLite makes the cells, several times as fast as Python would from whole records.
_COLUMNS = {
    "roll": "rolls.id",
    "time": "datetime(time, 'unixepoch', 'localtime')",
    "player": "as_text(player)",
    "check": 'as_text("check")',
    "result": "lower(headline)",
    "number": "number",
    "quality": "quality",
    "chance": "round(chance, 4)",
    "opportunities": f"iif(chain, (SELECT {_listed('atom')} FROM {_OPPORTUNITIES}), '')",
    "effects": f"iif(chain, (SELECT {_listed('value')} FROM json_each(effects)), '')",
    "dice": _of_dice("kind"),
    "faces": _of_dice("dice.value"),
    "colours": _of_dice("colour"),
    "die_names": _of_dice("iif(name IS NULL, NULL, as_text(name))"),
    "sources": _of_dice("source"),
    "status": "status",
    "replaces": "replaces",
    "simulated": "iif(simulated, 'yes', 'no')",
    "dropped": _of_dice("dice.value", Use.DROPPED),
    "preset": "as_text(coalesce(preset, ''))",
    "evening": "evening",
}


def json_lines(log: LogReader, which: Filter | None = None, last: int | None = None) -> Iterator[str]:
    return (json.dumps(roll.to_json()) + "\n" for roll in log.rolls(which, last))


def csv_lines(log: LogReader, which: Filter | None = None, last: int | None = None) -> Iterator[str]:
    """Whole lines, many at a time."""
    where, values = (which or Filter()).sql()
    if last is not None:
        where, values = f"id IN (SELECT id FROM rolls WHERE {where} ORDER BY id DESC LIMIT ?)", [*values, last]
    log.database.create_function("as_text", 1, as_text, deterministic=True)
    cursor = log.database.execute(
        f"""SELECT {", ".join(_COLUMNS.values())} FROM rolls LEFT JOIN dice ON dice.roll = rolls.id
        WHERE {where} GROUP BY rolls.id ORDER BY rolls.id""",
        values,
    )
    rows = [tuple(_COLUMNS)]
    while rows:
        csv.writer(text := io.StringIO()).writerows(rows)
        yield text.getvalue()
        rows = cursor.fetchmany(_BATCH)


@lru_cache(256)
def as_text(name: str) -> str:
    """An apostrophe stops a spreadsheet from running a name as a formula, or reading it as a number.

    One also follows each semicolon that needs it, since some spreadsheets cut cells there.
    """
    parts = name.split(";")
    return ";".join(f"'{p}" if _SPREADSHEET_SYNTAX.match(unicodedata.normalize("NFKC", p)) else p for p in parts)
