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
from firmware.remote.mqtt.messages import LogEntry, RollMessage

VERSION = 2
_ROLLS = """
CREATE TABLE rolls (
    id INTEGER PRIMARY KEY, tower TEXT NOT NULL, roll INTEGER NOT NULL, uid TEXT UNIQUE, replaces INTEGER,
    -- The order of play at its tower: the sequence that announced it, or its original. 0 is long ago.
    place INTEGER NOT NULL, time REAL NOT NULL, status TEXT NOT NULL, json TEXT NOT NULL
);
"""
_INDEXES = """
CREATE INDEX rolls_by_time ON rolls (time);
CREATE INDEX rolls_by_number ON rolls (tower, roll);
CREATE INDEX rolls_in_turn ON rolls (tower, place);
CREATE INDEX corrections ON rolls (tower, replaces) WHERE replaces IS NOT NULL;
"""
_TO_THIS_VERSION = {
    0: f"CREATE TABLE towers (id TEXT PRIMARY KEY, name TEXT NOT NULL, have INTEGER NOT NULL); {_ROLLS} {_INDEXES}",
    # Version 1 knew a roll by its tower and its number, and put a correction last.
    1: f"""ALTER TABLE rolls RENAME TO old; {_ROLLS}
    INSERT INTO rolls SELECT rowid, tower, roll, NULL, json_extract(json, '$.replaces'), sequence, time, status, json
        FROM old;
    DROP TABLE old; {_INDEXES}
    WITH RECURSIVE chain(id, tower, earlier, place) AS (
        SELECT id, tower, replaces, place FROM rolls WHERE replaces < roll
        UNION ALL SELECT chain.id, rolls.tower, iif(replaces < roll, replaces, NULL), rolls.place
        FROM chain JOIN rolls ON rolls.tower = chain.tower AND roll = earlier)
    UPDATE rolls SET place = first FROM (SELECT id, min(place) AS first FROM chain GROUP BY id) AS originals
        WHERE originals.id = rolls.id;""",
}
_HEADING = (
    "tower,tower_id,roll,time,player,check,result,number,success,chain,dice,faces,typed,status,replaces,simulated,uid"
)
_BATCH = 1000


class Stored(NamedTuple):
    tower: str
    row: int
    time: float
    """By the board's clock."""
    roll: RollMessage


class HallLog:
    """For one thread at a time."""

    def __init__(self, file: Path) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        self.file = file
        self._database = sqlite3.connect(file, check_same_thread=False)
        try:
            _require_known(self._database)
            # A power cut may lose the last commits, but `have` goes back with them, so the towers are asked again.
            self._database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
            if script := _TO_THIS_VERSION.get(self._database.execute("PRAGMA user_version").fetchone()[0]):
                self._database.executescript(f"BEGIN; {script} PRAGMA user_version = {VERSION}; COMMIT;")
        except sqlite3.DatabaseError as error:
            advice = "Move it away, and the towers that are online will send their rolls again."
            raise LogError(f"The hall's log {file} cannot be opened: {error}. {advice}") from None

    def towers(self) -> list[tuple[str, str, int]]:
        return self._database.execute("SELECT id, name, have FROM towers").fetchall()

    def put_tower(self, tower: str, name: str, have: int) -> None:
        self._database.execute("INSERT OR REPLACE INTO towers VALUES (?, ?, ?)", (tower, name, have))

    def forget_tower(self, tower: str) -> None:
        self._database.execute("DELETE FROM towers WHERE id = ?", (tower,))

    def merge(self, tower: str, entry: LogEntry, time: float) -> tuple[Stored, int] | None:
        """Stores a tower's message about a roll. Returns None if that changes nothing.

        Otherwise it returns the roll, and the change in the count of standing rolls: 1, 0 or -1. A withdrawn roll never
        stands again.
        """
        roll, stands = entry.roll, entry.roll.status is Status.STANDING
        news: tuple[Stored, int] | None = None
        if not (known := self._find(tower, roll)):
            values = (tower, roll.id, roll.uid, roll.replaces, time, roll.status, roll.model_dump_json())
            row = self._database.execute("INSERT INTO rolls VALUES (NULL, ?, ?, ?, ?, 0, ?, ?, ?)", values).lastrowid
            news = (known := Stored(tower, row or 0, time, roll)), int(stands)
        elif not stands:
            withdraw = "UPDATE rolls SET status = ? WHERE id = ? AND status = 'standing'"
            news = (known, -1) if self._database.execute(withdraw, (roll.status, known.row)).rowcount else None
        if known.tower == tower and (stands or news == (known, 0)):
            self._place(known, entry.sequence if stands else 0)
        return news

    def forget_order(self, tower: str) -> None:
        """Call it when a tower's sequences start again, so that the rolls already known sort before the new."""
        self._database.execute("UPDATE rolls SET place = 0 WHERE tower = ? AND place > 0", (tower,))

    def _find(self, tower: str, roll: RollMessage) -> Stored | None:
        """Finds a stored roll by its uid. For an older tower, which sends none, it goes by number and faces."""
        query = "SELECT tower, id, time, json FROM rolls WHERE "
        if found := self._database.execute(f"{query} uid = ?", (roll.uid,)).fetchone():
            return Stored(found[0], found[1], found[2], RollMessage.model_validate_json(found[3]))
        alike = f"{query} tower = ? AND roll = ? AND (+uid IS NULL OR ? IS NULL) ORDER BY id DESC LIMIT 20"
        for _, row, time, text in self._database.execute(alike, (tower, roll.id, roll.uid)).fetchall():
            if _throw_of(known := RollMessage.model_validate_json(text)) == _throw_of(roll):
                if roll.uid:
                    known = known.model_copy(update={"uid": roll.uid, "total": roll.total})
                    name = "UPDATE rolls SET uid = ?, json = ? WHERE id = ?"
                    self._database.execute(name, (roll.uid, known.model_dump_json(), row))
                return Stored(tower, row, time, known)
        return None

    def _place(self, stored: Stored, sequence: int) -> None:
        """Sets a roll's place in the order of play. A correction shares its original's, whichever arrives first."""
        replaced = "SELECT place FROM rolls WHERE tower = ? AND roll = ? ORDER BY id DESC LIMIT 1"
        (place,) = self._database.execute(replaced, (stored.tower, stored.roll.replaces)).fetchone() or (sequence,)
        self._database.execute(
            """UPDATE rolls SET place = :place WHERE id IN (
                WITH RECURSIVE chain(id, roll) AS (VALUES (:row, :roll) UNION SELECT rolls.id, rolls.roll
                FROM chain CROSS JOIN rolls ON tower = :tower AND replaces = chain.roll) SELECT id FROM chain)""",
            {"place": place, "row": stored.row, "roll": stored.roll.id, "tower": stored.tower},
        )

    def last_of(self, tower: str) -> Stored | None:
        return next(self._standing("tower = ? ORDER BY place DESC, id DESC LIMIT 1", tower), None)

    def since(self, time: float) -> Iterator[Stored]:
        return self._standing("time >= ? ORDER BY time", time)

    def commit(self) -> None:
        self._database.commit()

    def rollback(self) -> None:
        self._database.rollback()

    def close(self) -> None:
        self._database.close()

    def _standing(self, condition: str, *values: object) -> Iterator[Stored]:
        query = f"SELECT tower, id, time, json FROM rolls WHERE status = 'standing' AND {condition}"
        for tower, row, time, text in self._database.execute(query, values):
            yield Stored(tower, row, time, RollMessage.model_validate_json(text))


def _throw_of(roll: RollMessage) -> object:
    return roll.player, roll.check, roll.replaces, roll.dice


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
        roll.get("total") if roll["number"] is None else roll["number"],
        words[roll["success"]],
        roll["chain"],
        *(" | ".join(str(die[key]) for die in kept) for key in ("kind", "value")),
        words[any(die["typed"] for die in roll["dice"])],
        roll["status"],
        roll["replaces"],
        words[roll["simulated"]],
        as_text(roll.get("uid") or ""),
    ]


def _exported(file: Path) -> Iterator[list[dict[str, Any]]]:
    """Oldest first, in constant memory, and safe while a board runs."""
    query = """SELECT coalesce(name, ''), tower, time, status, json FROM rolls
        LEFT JOIN towers ON towers.id = tower ORDER BY time, rolls.rowid"""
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
