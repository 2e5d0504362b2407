"""The roll log's tables, and how records go in and out of them."""

import json
import sqlite3
from dataclasses import fields
from typing import Any

from engine.effects import Effect
from engine.kinds import Colour, Kind
from engine.outcome import Tone
from firmware.records.log.records import RolledDie, RollRecord, Source, Status, Use, name_key

VERSION = 2
BREAK_SECONDS = 5 * 3600
"""A pause this long ends an evening. Midnight does not."""
_CHANGES = "CREATE TABLE changes (id INTEGER PRIMARY KEY, roll INTEGER NOT NULL, status TEXT NOT NULL);"
"""Each time that a roll became public or was withdrawn, in order. Other services are fed from it."""
SCHEMA = f"""
BEGIN;
CREATE TABLE rolls (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, "check" TEXT NOT NULL, system TEXT NOT NULL, player TEXT NOT NULL,
    outcome TEXT NOT NULL, headline TEXT NOT NULL, number INTEGER NOT NULL, working TEXT NOT NULL, success INTEGER,
    quality INTEGER, chance REAL, chain INTEGER NOT NULL, notes TEXT NOT NULL, effects TEXT NOT NULL,
    simulated INTEGER NOT NULL, status TEXT NOT NULL, replaces INTEGER, secret_of TEXT,
    evening INTEGER NOT NULL DEFAULT 0, preset TEXT, test INTEGER, tone TEXT, caption TEXT
);
CREATE INDEX rolls_by_time ON rolls (time);
CREATE INDEX rolls_by_player ON rolls (player COLLATE NOCASE);
CREATE INDEX rolls_by_check ON rolls ("check");
CREATE INDEX rolls_by_evening ON rolls (evening);
CREATE INDEX secret_rolls ON rolls (secret_of) WHERE secret_of IS NOT NULL;
CREATE TABLE dice (
    roll INTEGER NOT NULL, place INTEGER NOT NULL, kind TEXT NOT NULL, value INTEGER NOT NULL, source TEXT NOT NULL,
    use TEXT NOT NULL, slot TEXT NOT NULL, read_as INTEGER, confidence REAL, colour TEXT, name TEXT, doubt TEXT,
    taught_id TEXT, PRIMARY KEY (roll, place)
) WITHOUT ROWID;
-- `running` counts every picture's bytes up to this one, so the budget is kept without adding them up again.
CREATE TABLE pictures (running INTEGER PRIMARY KEY, roll INTEGER NOT NULL, place INTEGER NOT NULL, jpeg BLOB NOT NULL);
CREATE INDEX pictures_by_roll ON pictures (roll, place);
CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL);
{_CHANGES}
PRAGMA user_version = {VERSION};
COMMIT;
"""

# Version 1 knew evenings only by the pauses between rolls.
_EVENING_STARTS = f"""
CREATE TEMP TABLE starts (first INTEGER PRIMARY KEY);
INSERT INTO starts SELECT id FROM (SELECT id, time - lag(time) OVER (ORDER BY id) AS pause FROM main.rolls)
    WHERE pause IS NULL OR abs(pause) > {BREAK_SECONDS};
"""
_EVENING = "(SELECT max(first) FROM starts WHERE first <= id)"
NUMBER_EVENINGS = f"{_EVENING_STARTS} UPDATE rolls SET evening = {_EVENING} WHERE evening = 0; DROP TABLE starts;"
FROM_VERSION_1 = f"""
BEGIN;
ALTER TABLE rolls ADD COLUMN evening INTEGER NOT NULL DEFAULT 0;
ALTER TABLE rolls ADD COLUMN preset TEXT;
ALTER TABLE rolls ADD COLUMN test INTEGER;
ALTER TABLE rolls ADD COLUMN tone TEXT;
ALTER TABLE rolls ADD COLUMN caption TEXT;
ALTER TABLE dice ADD COLUMN taught_id TEXT;
{_CHANGES}
{NUMBER_EVENINGS}
CREATE INDEX rolls_by_evening ON rolls (evening);
PRAGMA user_version = 2;
COMMIT;
"""
READING_VERSION_1 = f"""
{_EVENING_STARTS}
CREATE TEMP VIEW rolls AS SELECT *, {_EVENING} AS evening, NULL AS preset, NULL AS test,
    NULL AS tone, NULL AS caption FROM main.rolls;
CREATE TEMP VIEW dice AS SELECT *, NULL AS taught_id FROM main.dice;
{_CHANGES.replace("TABLE", "TEMP TABLE")}
"""
"""Only the tower migrates a log. Until it has, a reader sees the old one through these."""

ROLL_COLUMNS = [each.name for each in fields(RollRecord) if each.name != "dice"]
DIE_COLUMNS = [each.name for each in fields(RolledDie) if each.name not in ("picture", "up")]
_AS_JSON = ("outcome", "notes", "effects")


class LogError(Exception):
    """The roll log cannot be used. The message is for people."""


def version_of(database: sqlite3.Connection) -> int:
    """0 for a new file. A later release's log is refused, and left alone."""
    version = database.execute("PRAGMA user_version").fetchone()[0]
    if version > VERSION:
        raise LogError("The roll log was written by a later dicetower. Upgrade to open it.")
    return version


def prepare(database: sqlite3.Connection) -> None:
    """For every connection. Sorting stays in memory, so that it works on a full disk."""
    database.execute("PRAGMA temp_store = MEMORY")
    database.create_function("name_key", 1, lambda name: name and name_key(name), deterministic=True)


def roll_row(record: RollRecord) -> list[Any]:
    return [json.dumps(getattr(record, name)) if name in _AS_JSON else getattr(record, name) for name in ROLL_COLUMNS]


def die_row(die: RolledDie) -> list[Any]:
    return [getattr(die, name) for name in DIE_COLUMNS]


def roll_from(row: tuple[Any, ...], dice: tuple[RolledDie, ...]) -> RollRecord:
    """Raises `sqlite3.DatabaseError` on a garbled row, as `die_from` does: SQLite has no checksums to notice one."""
    try:
        values = dict(zip(ROLL_COLUMNS, row, strict=True))
        values.update(
            outcome=json.loads(values["outcome"]),
            notes=tuple(json.loads(values["notes"])),
            effects=tuple(effect and Effect(effect) for effect in json.loads(values["effects"])),
            success=None if values["success"] is None else bool(values["success"]),
            simulated=bool(values["simulated"]),
            status=Status(values["status"]),
            tone=values["tone"] and Tone(values["tone"]),
        )
    except (TypeError, ValueError) as error:
        raise sqlite3.DatabaseError(f"roll {row[0]} is garbled") from error
    return RollRecord(**values, dice=dice)


def die_from(row: "tuple[Any, ...] | list[Any]", picture: bytes | None = None) -> RolledDie:
    """A version 1 row, which lacks the last column, does as well."""
    padded: list[Any] = [*row, None]
    kind, value, source, use, slot, read_as, confidence, colour, name, doubt, taught_id = padded[:11]
    try:
        parts = (Kind(kind), value, Source(source), Use(use), slot, read_as, confidence, colour and Colour(colour))
        return RolledDie(*parts, name, doubt, taught_id, picture)
    except ValueError as error:
        raise sqlite3.DatabaseError("a die is garbled") from error
