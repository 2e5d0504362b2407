"""How far one service has got through the roll log's changes. The rolls themselves stay in the log."""

import json
import secrets
import sqlite3
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from firmware.records.log.damage import READ_ERRORS, is_damage, open_read_only
from firmware.records.log.reader import LogReader
from firmware.records.log.records import Change
from firmware.records.log.schema import LogError

VERSION = 2
"""Version 1 knew rolls by their numbers, and did not list what it had sent."""
_SENT = "sent "
ReadLog = Callable[[], AbstractContextManager[LogReader]]


class Outbox:
    """A service that is turned on starts at the end of the log, or at `start`. A new address keeps what is waiting.

    The file's name is the service's. With no file it lasts for one run, as the demo's does.
    """

    def __init__(
        self, file: Path | None, destination: str, read_log: ReadLog, simulated: bool = False, start: int | None = None
    ) -> None:
        self.read_log, self._simulated, self._service = read_log, simulated, file.stem if file else ""
        self._unsaved: dict[str, str] = {}
        self._digest = sha256(destination.encode()).hexdigest()
        self._database = _open(file)
        try:
            with read_log() as log, self._database:
                self._migrate(log)
                self._point_at(log, start)
        except BaseException:
            self.close()
            raise
        self.since: int = self.recall("since")
        """Changes up to this one are not for this address."""
        self.position: int = self.recall("position")
        """The last change that was delivered."""
        self._joined: int = self.recall("joined")
        """The end of the log when the service was turned on."""

    @property
    def is_held(self) -> bool:
        """True while a damaged log is being salvaged. Its changes have gaps until then, so nothing is sent."""
        with self.read_log() as log:
            return log.is_being_salvaged

    def changes(self, after: int, most: int) -> list[Change]:
        """Returns this service's changes that follow `after`, whether they have been delivered or not."""
        with self.read_log() as log:
            return log.changes(max(after, self.since), most, self._simulated, self._service, self._joined)

    def waiting(self, most: int) -> list[Change]:
        """Returns the next changes to deliver. It skips any that a restore brought back after they had been sent."""
        while not self.is_held and (changes := self.changes(self.position, most)) and not self.is_held:
            if unsent := [each for each in changes if not (each.owed and self.recall(_sent_key(each)))]:
                return unsent
            self.done(changes[-1])
        return []

    def may_have_gone(self, change: Change) -> bool:
        """Returns whether a restored change may have been sent already, by an outbox that this tower lacks."""
        return bool(change.owed and change.owed[self._service] != self.recall("id"))

    def done(self, change: Change, **notes: Any) -> None:
        self.position = change.id
        self.remember(position=change.id, **{_sent_key(change): True}, **notes)

    def remember(self, **notes: Any) -> None:
        """Stores these notes in one transaction. On a full disk they wait in memory for the next call."""
        self._unsaved |= {key: json.dumps(value) for key, value in notes.items()}
        with suppress(sqlite3.DatabaseError):
            if self.recall("destination") != self._digest:
                return  # The address was changed while this one's last request was on its way.
            with self._database:
                self._database.executemany("INSERT OR REPLACE INTO notes VALUES (?, ?)", self._unsaved.items())
            self._unsaved.clear()

    def recall(self, key: str) -> Any:
        return json.loads(self._unsaved[key]) if key in self._unsaved else _note(self._database, key)

    def close(self) -> None:
        if self._unsaved:
            self.remember()
        self._database.close()

    def _migrate(self, log: LogReader) -> None:
        if self.recall("since") is not None and self.recall("joined") is None:
            _write(self._database, joined=self.recall("since"))
            for (key,) in self._database.execute("SELECT key FROM notes WHERE key GLOB 'message *'").fetchall():
                if uid := log.uid_of(int(key.removeprefix("message "))):
                    self._database.execute("UPDATE notes SET key = ? WHERE key = ?", (f"message {uid}", key))

    def _point_at(self, log: LogReader, start: int | None) -> None:
        if (was := self.recall("destination")) == self._digest:
            return
        position, joined, name = map(self.recall, ("position", "joined", "id"))
        if not was:
            position = joined = log.newest_change() if start is None else start
        if was is None:
            name = secrets.token_hex(4)
            if owed := log.first_owed(self._service):
                position = min(position, owed - 1)
        self._database.execute("DELETE FROM notes WHERE key NOT GLOB ?", (f"{_SENT}*",))
        _write(self._database, destination=self._digest, since=position, position=position, joined=joined, id=name)


class Bookmark(NamedTuple):
    """How far a service has got, as read from its outbox's file by code that does not send, such as a backup."""

    is_on: bool
    position: int
    joined: int
    id: str | None


def places_in(folder: Path) -> dict[str, Bookmark]:
    """By service. An outbox that cannot be read is left out."""
    places = {}
    for file in folder.glob("*.sqlite3"):
        with suppress(*READ_ERRORS, ValueError), closing(open_read_only(file)) as database:
            address, position, joined, since, name = (
                _note(database, key) for key in ("destination", "position", "joined", "since", "id")
            )
            if position is not None:
                places[file.stem] = Bookmark(bool(address), position, since if joined is None else joined, name)
    return places


def keep_only_waiting(copy: sqlite3.Connection, places: dict[str, Bookmark]) -> None:
    """In a backup's copy of the log, keep just the changes that a service has yet to get, and say which services.

    They get ids below zero, which no reader sees. The tower that opens the log puts them after all that it has had.
    """
    lowest = min((place.position for place in places.values() if place.is_on), default=2**62)
    query = "SELECT id, roll, status, owed FROM changes WHERE id > ? OR owed IS NOT NULL ORDER BY id"
    kept = []
    for number, roll, status, restored in copy.execute(query, (lowest,)):
        owed = json.loads(restored) if restored else {name: at.id for name, at in places.items() if number > at.joined}
        for name, place in places.items():
            if not place.is_on or 0 < number <= place.position:
                owed.pop(name, None)
        if owed:
            kept.append((roll, status, json.dumps(owed)))
    with copy:
        copy.execute("DELETE FROM changes")
        copy.executemany(
            "INSERT INTO changes VALUES (?, ?, ?, ?)", [(n, *row) for n, row in enumerate(kept, -len(kept))]
        )


def turn_off(file: Path) -> None:
    """What is waiting is dropped, and so is every roll until the service is turned on again."""
    with closing(_open(file)) as database, database:
        if _note(database, "destination"):
            _write(database, destination="")


def _sent_key(change: Change) -> str:
    """Returns a key that is the same for this change in every copy of the log."""
    return f"{_SENT}{change.record.uid} {change.record.status}"


def _note(database: sqlite3.Connection, key: str) -> Any:
    row = database.execute("SELECT value FROM notes WHERE key = ?", (key,)).fetchone()
    return row and json.loads(row[0])


def _write(database: sqlite3.Connection, **notes: Any) -> None:
    database.executemany("INSERT OR REPLACE INTO notes VALUES (?, ?)", [(k, json.dumps(v)) for k, v in notes.items()])


def _open(file: Path | None) -> sqlite3.Connection:
    if file:
        file.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(file or ":memory:", check_same_thread=False)
    try:
        if database.execute("PRAGMA user_version").fetchone()[0] > VERSION:
            raise LogError("Its outbox was written by a later dicetower.")
        database.executescript(
            f"""PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA user_version = {VERSION};
            CREATE TABLE IF NOT EXISTS notes (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;"""
        )
        if database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("it is damaged")
    except Exception as error:
        database.close()
        if not (file and is_damage(error)):
            raise
        # Starting again from now loses less than guessing would, and doubles nothing.
        for ending in ("", "-wal", "-shm"):
            Path(f"{file}{ending}").unlink(missing_ok=True)
        return _open(file)
    return database
