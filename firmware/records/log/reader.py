"""Reads the roll log, safely while a tower writes to it."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any, Self

from engine.spelling import logged_texts
from firmware.records.log import damage, schema
from firmware.records.log.numbering import IdCounter
from firmware.records.log.records import TEST_THROW, Change, RolledDie, RollRecord, Status, name_key
from firmware.records.log.schema import DIE_COLUMNS, ROLL_COLUMNS, LogError, die_from, roll_from, version_of

_BATCH = 500
_ROLLS = "SELECT " + ", ".join(f'"{name}"' for name in ROLL_COLUMNS) + " FROM rolls"
_OWED_TO = "EXISTS (SELECT 1 FROM json_each(owed) WHERE key = ?)"
_NAMED = """(iif(rolls.preset IS NOT NULL, rolls.preset != '' AND name_key(rolls.preset) = ?, rolls."check" IN (?, ?))
    OR (instr(rolls."check", '#') AND name_key(json_extract(rolls.outcome, '$.label')) = ?))"""
# Steps from name to name through the index, so that the size of the log does not matter.
_SPELLINGS = """WITH RECURSIVE names(name) AS (SELECT '' UNION ALL
    SELECT (SELECT player FROM main.rolls WHERE player > name COLLATE NOCASE ORDER BY player COLLATE NOCASE LIMIT 1)
    FROM names WHERE name IS NOT NULL) SELECT name FROM names WHERE name_key(name) = ?"""


@dataclass(frozen=True)
class Filter:
    """Which rolls. By default, every one of play that is not a secret."""

    player: str | None = None
    check: str | None = None
    preset: str | None = None
    """A preset, a skill or a label. It also finds the rolls of `check` from before the log kept presets."""
    day: date | None = None
    evening: int | None = None
    after: int | None = None
    before: int | None = None
    """Roll ids, both left out."""
    standing: bool = False
    """Leave out undone rolls, and the originals of corrected ones."""
    simulated: bool | None = None
    viewer: str | None = None
    """Also give the secret rolls of this sender."""
    test_throws: bool = False
    """Also give those of fairness tests."""

    def sql(self) -> tuple[str, list[Any]]:
        """A condition on the table `rolls`, and its parameters."""
        texts = (None, None) if self.check is None else logged_texts(self.check)
        tests: dict[str, object] = {
            f"rolls.player COLLATE NOCASE IN ({_SPELLINGS})": self.player and name_key(self.player),
            'rolls."check" IN (?, ?)': texts if self.check is not None and not self.preset else None,
            _NAMED: (name_key(self.preset), *texts, name_key(self.preset)) if self.preset else None,
            "rolls.evening = ?": self.evening,
            "rolls.system != ?": None if self.test_throws else TEST_THROW,
            "rolls.time >= ?": self.day and _midnight(self.day),
            "rolls.time < ?": self.day and _midnight(self.day + timedelta(days=1)),
            "rolls.id > ?": self.after,
            "rolls.id < ?": self.before,
            "rolls.status = ?": Status.STANDING if self.standing else None,
            "rolls.simulated = ?": self.simulated,
            "coalesce(rolls.secret_of, '') IN ('', ?)": self.viewer or "",
        }
        given = {test: value for test, value in tests.items() if value is not None}
        return " AND ".join(given), [each for v in given.values() for each in (v if isinstance(v, tuple) else (v,))]


class LogReader:
    """One thread's read-only connection. Use it in a `with` block. A log that is not there yet reads as empty."""

    def __init__(self, source: Path | str) -> None:
        """`source` is a file, or the SQLite URI of a log in memory."""
        self._source = source
        self._identity = damage.identity(source)
        try:
            self.database = _connect(source)
        except damage.READ_ERRORS as error:
            raise self._explain(error) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self.database.close()
        if isinstance(error, sqlite3.DatabaseError):
            raise self._explain(error) from error

    def rolls(
        self, which: Filter | None = None, last: int | None = None, pictures: bool = False
    ) -> Iterator[RollRecord]:
        """Oldest first, in constant memory. `last` keeps only that many of the newest."""
        where, values = (which or Filter()).sql()
        query = f"{_ROLLS} WHERE {where}"
        if last is not None:
            query, values = f"SELECT * FROM ({query} ORDER BY id DESC LIMIT ?)", [*values, last]
        return self._records(f"{query} ORDER BY id", values, pictures)

    def as_played(self, which: Filter, last: int | None = None, before: int | None = None) -> Iterator[RollRecord]:
        """As `rolls`, but a correction comes straight after the roll that it replaces. `before` is a roll's id."""
        where, values = which.sql()
        before, most = before or 2**62, -1 if last is None else last
        found = self.database.execute("SELECT original FROM rolls WHERE id = ?", (before,)).fetchone()
        place = (found and found[0]) or before
        # Two searches, so that each can follow an index.
        plain = f"{_ROLLS} WHERE {where} AND original IS NULL AND id < ? ORDER BY id DESC LIMIT ?"
        revised = f"""{_ROLLS} WHERE {where} AND original <= ? AND (original < ? OR id < ?)
            ORDER BY original DESC, id DESC LIMIT ?"""
        query = f"""SELECT * FROM (SELECT * FROM (SELECT * FROM ({plain}) UNION ALL SELECT * FROM ({revised}))
            ORDER BY coalesce(original, id) DESC, id DESC LIMIT ?) ORDER BY coalesce(original, id), id"""
        return self._records(query, [*values, min(place + 1, before), most, *values, place, place, before, most, most])

    def _records(self, query: str, values: list[Any], pictures: bool = False) -> Iterator[RollRecord]:
        cursor = self.database.execute(query, values)
        while rows := cursor.fetchmany(_BATCH):
            dice = self._dice([row[0] for row in rows], pictures)
            yield from (roll_from(row, tuple(dice[row[0]])) for row in rows)

    def roll(self, roll: int, viewer: str | None = None) -> RollRecord | None:
        """One roll, with its pictures."""
        return next(
            self.rolls(Filter(after=roll - 1, before=roll + 1, viewer=viewer, test_throws=True), pictures=True), None
        )

    def newest_roll(self) -> int:
        return self.database.execute("SELECT coalesce(max(id), 0) FROM rolls").fetchone()[0]

    def uid_of(self, roll: int) -> str | None:
        return stored_uid(self.database, roll)

    @property
    def is_being_salvaged(self) -> bool:
        return bool(damage.awaiting_salvage(self._source))

    def secrets(self, owner: str, last: int = 20) -> list[int]:
        """The ids of the owner's standing rolls that are not yet revealed, newest first."""
        query = "SELECT id FROM rolls WHERE secret_of = ? AND status = ? ORDER BY id DESC LIMIT ?"
        return [roll for (roll,) in self.database.execute(query, (owner, Status.STANDING, last))]

    def newest_change(self) -> int:
        """Returns the highest id that any change has had, even one that a restore removed. Later ones are higher."""
        stored = self.database.execute("SELECT coalesce(max(id), 0) FROM changes").fetchone()[0]
        return max(stored, IdCounter(self._source, ".changes").used)

    def first_owed(self, service: str) -> int | None:
        """The first change that a restore has brought back for this service."""
        return self.database.execute(f"SELECT min(id) FROM changes WHERE id > 0 AND {_OWED_TO}", (service,)).fetchone()[
            0
        ]

    def changes(
        self, after: int, most: int, simulated: bool = False, service: str = "", joined: int = 0
    ) -> list[Change]:
        """Oldest first, without pictures: either those of real play, or the demo's.

        One from a backup is only for the services that it is owed to. Of the rest, `service` gets those after `joined`.
        """
        columns = ", ".join(f'rolls."{name}"' for name in ROLL_COLUMNS)
        query = f"""SELECT changes.id, changes.status, owed, {columns} FROM changes CROSS JOIN rolls ON rolls.id = roll
            WHERE changes.id > ? AND simulated = ? AND secret_of IS NULL
            AND iif(owed IS NULL, changes.id > ?, {_OWED_TO}) ORDER BY changes.id LIMIT ?"""
        rows = self.database.execute(query, (after, simulated, joined, service, most)).fetchall()
        dice = self._dice([row[3] for row in rows], pictures=False) if rows else {}
        records = (replace(roll_from(row[3:], tuple(dice[row[3]])), status=Status(row[1])) for row in rows)
        return [Change(row[0], each, row[2] and json.loads(row[2])) for row, each in zip(rows, records, strict=True)]

    def _dice(self, rolls: list[int], pictures: bool) -> dict[int, list[RolledDie]]:
        picture = "(SELECT jpeg FROM pictures p WHERE p.roll = d.roll AND p.place = d.place)" if pictures else "NULL"
        query = f"SELECT roll, {picture}, {', '.join(DIE_COLUMNS)} FROM dice d WHERE roll IN ({_marks(rolls)})"
        dice = defaultdict(list)
        for row in self.database.execute(f"{query} ORDER BY roll, place", rolls):
            dice[row[0]].append(die_from(row[2:], row[1]))
        return dice

    def _explain(self, error: Exception) -> LogError:
        problem = f"The roll log {self._source} cannot be read: {error}."
        if not damage.is_damage(error):
            return LogError(problem)
        damage.report(self._source, self._identity)
        return LogError(
            f"{problem} At its next roll or start, the tower sets it aside and saves the rolls that it can."
        )


def stored_uid(database: sqlite3.Connection, roll: int) -> str | None:
    row = database.execute(f"SELECT {schema.UID} FROM rolls WHERE id = ?", (roll,)).fetchone()
    return row and row[0]


def _connect(source: Path | str) -> sqlite3.Connection:
    if isinstance(source, str) or source.exists():
        database = _open(damage.open_read_only(source))
        if version_of(database):
            return database
        database.close()
    database = sqlite3.connect(":memory:", check_same_thread=False)
    schema.prepare(database)
    database.executescript(schema.SCHEMA)
    return database


def _open(database: sqlite3.Connection) -> sqlite3.Connection:
    try:
        schema.prepare(database)
        database.executescript(schema.VIEWS.get(version_of(database), ""))
    except BaseException:
        database.close()
        raise
    return database


def _marks(values: list[int]) -> str:
    return ", ".join("?" * len(values))


def _midnight(day: date) -> float:
    return datetime.combine(day, time()).timestamp()
