"""Every tower's rolls in one SQLite file. A roll has one row, however often and in whatever order it is heard."""

import csv
import io
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from firmware.records.history.export import as_text
from firmware.records.log.records import Status
from firmware.records.log.schema import LogError
from firmware.remote.mqtt.messages import Entry, Roll

VERSION = 1
_SCHEMA = f"""
PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA user_version = {VERSION};
CREATE TABLE IF NOT EXISTS towers (id TEXT PRIMARY KEY, name TEXT NOT NULL, have INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS rolls (
    tower TEXT NOT NULL, roll INTEGER NOT NULL, sequence INTEGER NOT NULL, time REAL NOT NULL, status TEXT NOT NULL,
    json TEXT NOT NULL, UNIQUE (tower, roll)
);
CREATE INDEX IF NOT EXISTS rolls_by_time ON rolls (time);
CREATE INDEX IF NOT EXISTS rolls_in_turn ON rolls (tower, sequence);
"""
"""A power cut may lose the last commits, but `have` goes back with them, so the towers are asked again."""
_HEADING = (
    "tower,tower_id,roll,time,player,check,result,number,success,chain,dice,faces,typed,status,replaces,simulated"
)
_BATCH = 1000


class Stored(NamedTuple):
    tower: str
    sequence: int
    time: float
    """By the board's clock."""
    roll: Roll


class HallLog:
    """For one thread at a time."""

    def __init__(self, file: Path) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        self.file = file
        self._database = sqlite3.connect(file, check_same_thread=False)
        try:
            _require_known(self._database)
            self._database.executescript(_SCHEMA)
        except sqlite3.DatabaseError as error:
            advice = "Move it away, and the towers that are online will send their rolls again."
            raise LogError(f"The hall's log {file} cannot be opened: {error}. {advice}") from None

    def towers(self) -> list[tuple[str, str, int]]:
        return self._database.execute("SELECT id, name, have FROM towers").fetchall()

    def put_tower(self, tower: str, name: str, have: int) -> None:
        self._database.execute("INSERT OR REPLACE INTO towers VALUES (?, ?, ?)", (tower, name, have))

    def forget_tower(self, tower: str) -> None:
        self._database.execute("DELETE FROM towers WHERE id = ?", (tower,))

    def merge(self, tower: str, entry: Entry, time: float) -> tuple[Stored, int] | None:
        """The roll, with 1 if it now stands or -1 if it no longer does. A withdrawn one never stands again."""
        roll, key = entry.roll, (tower, entry.roll.id)
        row = (*key, entry.sequence, time, roll.status, roll.model_dump_json())
        if self._database.execute("INSERT OR IGNORE INTO rolls VALUES (?, ?, ?, ?, ?, ?)", row).rowcount:
            return (Stored(tower, entry.sequence, time, roll), 1) if roll.status is Status.STANDING else None
        if roll.status is not Status.STANDING and (was := next(self._standing("tower = ? AND roll = ?", *key), None)):
            self._database.execute("UPDATE rolls SET status = ? WHERE tower = ? AND roll = ?", (roll.status, *key))
            return was, -1
        return None

    def last_of(self, tower: str) -> Stored | None:
        return next(self._standing("tower = ? ORDER BY sequence DESC LIMIT 1", tower), None)

    def since(self, time: float) -> Iterator[Stored]:
        return self._standing("time >= ? ORDER BY time", time)

    def commit(self) -> None:
        self._database.commit()

    def rollback(self) -> None:
        self._database.rollback()

    def close(self) -> None:
        self._database.close()

    def _standing(self, condition: str, *values: object) -> Iterator[Stored]:
        query = f"SELECT tower, sequence, time, json FROM rolls WHERE status = 'standing' AND {condition}"
        for tower, sequence, time, text in self._database.execute(query, values):
            yield Stored(tower, sequence, time, Roll.model_validate_json(text))


def json_lines(file: Path) -> Iterator[str]:
    return ("".join(json.dumps(roll) + "\n" for roll in rolls) for rolls in _exported(file))


def csv_lines(file: Path) -> Iterator[str]:
    yield f"{_HEADING}\r\n"
    for rolls in _exported(file):
        csv.writer(text := io.StringIO()).writerows(map(_cells, rolls))
        yield text.getvalue()


def _cells(roll: dict[str, Any]) -> list[object]:
    kept, words = [die for die in roll["dice"] if die["kept"]], {True: "yes", False: "no", None: ""}
    return [
        as_text(roll["tower"]),
        as_text(roll["tower_id"]),
        roll["id"],
        roll["time"][:19].replace("T", " "),
        *(as_text(text) for text in (roll["player"], roll["check"], roll["headline"].lower())),
        roll["number"],
        words[roll["success"]],
        roll["chain"],
        *(" | ".join(str(die[key]) for die in kept) for key in ("kind", "value")),
        words[any(die["typed"] for die in roll["dice"])],
        roll["status"],
        roll["replaces"],
        words[roll["simulated"]],
    ]


def _exported(file: Path) -> Iterator[list[dict[str, Any]]]:
    """Oldest first, in constant memory, and safe while a board runs."""
    query = """SELECT coalesce(name, ''), tower, time, status, json FROM rolls LEFT JOIN towers ON id = tower
        ORDER BY time, rolls.rowid"""
    with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True, check_same_thread=False)) as database:
        _require_known(database)
        cursor = database.execute(query)
        while rows := cursor.fetchmany(_BATCH):
            yield [
                {"tower": name, "tower_id": tower} | json.loads(text) | {"time": _when(time), "status": status}
                for name, tower, time, status, text in rows
            ]


def _when(time: float) -> str:
    return datetime.fromtimestamp(time).astimezone().isoformat(timespec="seconds")


def _require_known(database: sqlite3.Connection) -> None:
    if database.execute("PRAGMA user_version").fetchone()[0] > VERSION:
        raise LogError("The hall's log was written by a later dicetower. Upgrade to open it.")
