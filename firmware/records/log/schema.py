"""The roll log's tables, and how records go in and out of them."""

import json
import sqlite3
from dataclasses import fields
from hashlib import sha256
from typing import Any

from engine.effects import Effect
from engine.kinds import Colour, Kind
from engine.outcome import Tone
from firmware.records.log.records import RolledDie, RollRecord, Source, Status, Use, name_key

VERSION = 3
BREAK_SECONDS = 5 * 3600
"""A pause this long ends an evening. Midnight does not."""
_ORIGINALS_INDEX = "CREATE INDEX rolls_by_original ON rolls (original) WHERE original IS NOT NULL;"
SCHEMA = f"""
BEGIN;
CREATE TABLE rolls (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, "check" TEXT NOT NULL, system TEXT NOT NULL, player TEXT NOT NULL,
    outcome TEXT NOT NULL, headline TEXT NOT NULL, number INTEGER NOT NULL, working TEXT NOT NULL, success INTEGER,
    quality INTEGER, chance REAL, chain INTEGER NOT NULL, notes TEXT NOT NULL, effects TEXT NOT NULL,
    simulated INTEGER NOT NULL, status TEXT NOT NULL, replaces INTEGER, secret_of TEXT,
    evening INTEGER NOT NULL DEFAULT 0, preset TEXT, test INTEGER, tone TEXT, caption TEXT,
    uid TEXT, original INTEGER, boot TEXT, uptime REAL, asked TEXT, shown TEXT
);
CREATE INDEX rolls_by_time ON rolls (time);
CREATE INDEX rolls_by_player ON rolls (player COLLATE NOCASE);
CREATE INDEX rolls_by_check ON rolls ("check");
CREATE INDEX rolls_by_evening ON rolls (evening);
CREATE INDEX secret_rolls ON rolls (secret_of) WHERE secret_of IS NOT NULL;
{_ORIGINALS_INDEX}
CREATE TABLE dice (
    roll INTEGER NOT NULL, place INTEGER NOT NULL, kind TEXT NOT NULL, value INTEGER NOT NULL, source TEXT NOT NULL,
    use TEXT NOT NULL, slot TEXT NOT NULL, read_as INTEGER, confidence REAL, colour TEXT, name TEXT, doubt TEXT,
    taught_id TEXT, PRIMARY KEY (roll, place)
) WITHOUT ROWID;
-- `running` counts every picture's bytes up to this one, so the budget is kept without adding them up again.
CREATE TABLE pictures (running INTEGER PRIMARY KEY, roll INTEGER NOT NULL, place INTEGER NOT NULL, jpeg BLOB NOT NULL);
CREATE INDEX pictures_by_roll ON pictures (roll, place);
CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL);
-- Each time that a roll became public or was withdrawn, in order. Other services are fed from it.
CREATE TABLE changes (id INTEGER PRIMARY KEY, roll INTEGER NOT NULL, status TEXT NOT NULL, owed TEXT);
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
_FROM_VERSION_1 = f"""
BEGIN;
ALTER TABLE rolls ADD COLUMN evening INTEGER NOT NULL DEFAULT 0;
ALTER TABLE rolls ADD COLUMN preset TEXT;
ALTER TABLE rolls ADD COLUMN test INTEGER;
ALTER TABLE rolls ADD COLUMN tone TEXT;
ALTER TABLE rolls ADD COLUMN caption TEXT;
ALTER TABLE dice ADD COLUMN taught_id TEXT;
CREATE TABLE changes (id INTEGER PRIMARY KEY, roll INTEGER NOT NULL, status TEXT NOT NULL);
{NUMBER_EVENINGS}
CREATE INDEX rolls_by_evening ON rolls (evening);
PRAGMA user_version = 2;
COMMIT;
"""

# Version 2 linked a roll only to the one that it directly replaced.
_ORIGINALS = """
CREATE TEMP TABLE originals (roll INTEGER PRIMARY KEY, first INTEGER);
INSERT INTO originals WITH RECURSIVE chain(roll, earlier) AS (SELECT id, replaces FROM main.rolls WHERE replaces < id
    UNION ALL SELECT roll, replaces FROM chain JOIN main.rolls ON id = earlier WHERE replaces < id)
    SELECT roll, min(earlier) FROM chain GROUP BY roll;
"""
_ORIGINAL = "(SELECT first FROM originals WHERE roll = id)"
FIND_ORIGINALS = f"""{_ORIGINALS}
UPDATE rolls SET original = {_ORIGINAL} WHERE original IS NULL AND id IN (SELECT roll FROM originals);
DROP TABLE originals;
"""
_FROM_VERSION_2 = f"""
BEGIN;
ALTER TABLE rolls ADD COLUMN uid TEXT;
ALTER TABLE rolls ADD COLUMN original INTEGER;
ALTER TABLE rolls ADD COLUMN boot TEXT;
ALTER TABLE rolls ADD COLUMN uptime REAL;
ALTER TABLE rolls ADD COLUMN asked TEXT;
ALTER TABLE rolls ADD COLUMN shown TEXT;
ALTER TABLE changes ADD COLUMN owed TEXT;
{FIND_ORIGINALS}
{_ORIGINALS_INDEX}
PRAGMA user_version = 3;
COMMIT;
"""

_SINCE_VERSION_2 = f"NULL AS uid, {_ORIGINAL} AS original, NULL AS boot, NULL AS uptime, NULL AS asked, NULL AS shown"
VIEWS = {
    1: f"""{_EVENING_STARTS} {_ORIGINALS}
    CREATE TEMP VIEW rolls AS SELECT *, {_EVENING} AS evening, NULL AS preset, NULL AS test,
        NULL AS tone, NULL AS caption, {_SINCE_VERSION_2} FROM main.rolls;
    CREATE TEMP VIEW dice AS SELECT *, NULL AS taught_id FROM main.dice;
    CREATE TEMP TABLE changes (id INTEGER PRIMARY KEY, roll, status, owed);""",
    2: f"""{_ORIGINALS}
    CREATE TEMP VIEW rolls AS SELECT *, {_SINCE_VERSION_2} FROM main.rolls;
    CREATE TEMP VIEW changes AS SELECT *, NULL AS owed FROM main.changes;""",
}
"""Only the tower migrates a log. Until it has, a reader sees the old one through these."""

ROLL_COLUMNS = [each.name for each in fields(RollRecord) if each.name != "dice"]
DIE_COLUMNS = [each.name for each in fields(RolledDie) if each.name not in ("picture", "up", "could_be")]
_AS_JSON = ("outcome", "notes", "effects", "asked", "shown")
_UID_FROM = ("id", "time", "check", "player", "outcome")
UID = f"""coalesce(uid, derived_uid({", ".join(f'rolls."{name}"' for name in _UID_FROM)}))"""


class LogError(Exception):
    """The roll log cannot be used. The message is for people."""


def version_of(database: sqlite3.Connection) -> int:
    """0 for a new file. A later release's log is refused, and left alone."""
    version = database.execute("PRAGMA user_version").fetchone()[0]
    if version > VERSION:
        raise LogError("The roll log was written by a later dicetower. Upgrade to open it.")
    return version


def prepare(database: sqlite3.Connection) -> None:
    """Sets up a new connection. Sorting is done in memory, so that it works on a full disk."""
    database.execute("PRAGMA temp_store = MEMORY")
    database.create_function("name_key", 1, lambda name: name and name_key(name), deterministic=True)
    database.create_function("derived_uid", 5, derived_uid, deterministic=True)


def migrate(database: sqlite3.Connection) -> None:
    """Each step is one transaction, and none rewrites the whole log."""
    for version, script in ((1, _FROM_VERSION_1), (2, _FROM_VERSION_2)):
        if version_of(database) == version:
            database.executescript(script)


def derived_uid(*columns: object) -> str:
    """Returns the uid of a roll from before version 3, as a hash of its row. `UID` calls it from SQL."""
    return sha256(json.dumps(columns).encode()).hexdigest()[:16]


def roll_row(record: RollRecord) -> list[Any]:
    values = ((name, getattr(record, name)) for name in ROLL_COLUMNS)
    return [json.dumps(value) if name in _AS_JSON and value is not None else value for name, value in values]


def die_row(die: RolledDie) -> list[Any]:
    return [getattr(die, name) for name in DIE_COLUMNS]


def roll_from(row: tuple[Any, ...], dice: tuple[RolledDie, ...]) -> RollRecord:
    """Raises `sqlite3.DatabaseError` on a garbled row, as `die_from` does: SQLite has no checksums to notice one."""
    try:
        values = dict(zip(ROLL_COLUMNS, row, strict=True))
        values.update(
            uid=values["uid"] or derived_uid(*(values[name] for name in _UID_FROM)),
            asked=values["asked"] and json.loads(values["asked"]),
            shown=values["shown"] and json.loads(values["shown"]),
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
    """Builds a die from its row. It also takes a version 1 row, which lacks the last column."""
    padded: list[Any] = [*row, None]
    kind, value, source, use, slot, read_as, confidence, colour, name, doubt, taught_id = padded[:11]
    try:
        parts = (Kind(kind), value, Source(source), Use(use), slot, read_as, confidence, colour and Colour(colour))
        return RolledDie(*parts, name, doubt, taught_id, picture)
    except ValueError as error:
        raise sqlite3.DatabaseError("a die is garbled") from error
