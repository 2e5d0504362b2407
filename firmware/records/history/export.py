"""The roll log as CSV or JSON Lines, a roll a line, in constant memory."""

import csv
import io
import json
import re
import sqlite3
import unicodedata
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

from firmware.records.log.reader import Filter, LogReader
from firmware.records.log.records import Status, Use
from firmware.records.log.schema import DIE_COLUMNS, UID, die_from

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
    "uid": f"as_text({UID})",
}


def json_lines(log: LogReader, which: Filter | None = None, last: int | None = None) -> Iterator[str]:
    """Each `RollRecord.exported`. Splicing the JSON that is stored is much faster than parsing it into records."""
    where, values = _chosen(which, last)
    die = ", ".join("NULL" if name == "confidence" else f"dice.{name}" for name in DIE_COLUMNS)
    cursor = log.database.execute(
        f"""SELECT rolls.id, json_valid(outcome) AND json_valid(effects), "check", outcome, time, player, effects,
        simulated, status, replaces, preset, evening, secret_of, {UID}, original, confidence, {die}
        FROM rolls LEFT JOIN dice ON dice.roll = rolls.id WHERE {where} ORDER BY rolls.id, place""",
        values,
    )
    for roll, group in groupby(cursor, itemgetter(0)):
        rows = list(group)
        try:
            yield _json_line(rows, *rows[0][:15])
        except (TypeError, ValueError, OverflowError) as error:
            raise sqlite3.DatabaseError(f"roll {roll} is garbled") from error


def _json_line(rows: list[tuple[Any, ...]], *columns: Any) -> str:
    roll, sound, check, outcome, time, player, effects, simulated, status, replaces, preset, evening = columns[:12]
    secret, uid, original = columns[12:]
    if not sound:
        raise ValueError
    dice = ", ".join([_number(row[15]).join(_die_parts(row[16:])) for row in rows if row[16] is not None])
    when = datetime.fromtimestamp(time).astimezone().isoformat(timespec="seconds")
    end = ', "secret": true}' if secret else "}"
    return (
        f'{{"uid": {json.dumps(uid)}, "original": {_number(original)}, '
        f'"roll": {roll}, "check": {_text(check)}, "outcome": {outcome}, "time": "{when}", '
        f'"player": {_text(player)}, "dice": [{dice}], "effects": {effects}, '
        f'"simulated": {"true" if simulated else "false"}, "status": {_text(Status(status))}, '
        f'"replaces": {_number(replaces)}, "preset": {_text(preset or None)}, "evening": {_number(evening)}{end}\n'
    )


_text = lru_cache(1024)(json.dumps)


def _number(number: float | None) -> str:
    return "null" if number is None else repr(+number)


@lru_cache(8192)
def _die_parts(row: tuple[Any, ...]) -> tuple[str, str]:
    """A die's JSON before and after its confidence, which is the only part that seldom repeats."""
    before, key, after = json.dumps(die_from(row).to_json()).partition('"confidence": ')
    return before + key, after.removeprefix("null")


def _chosen(which: Filter | None, last: int | None) -> tuple[str, list[Any]]:
    where, values = (which or Filter()).sql()
    if last is None:
        return where, values
    return f"id IN (SELECT id FROM rolls WHERE {where} ORDER BY id DESC LIMIT ?)", [*values, last]


def csv_lines(log: LogReader, which: Filter | None = None, last: int | None = None) -> Iterator[str]:
    """Whole lines, many at a time."""
    where, values = _chosen(which, last)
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
