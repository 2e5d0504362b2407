"""How far one service has got through the roll log's changes. The rolls themselves stay in the log."""

import json
import sqlite3
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from firmware.records.log.damage import is_damage
from firmware.records.log.reader import LogReader
from firmware.records.log.records import Change
from firmware.records.log.schema import LogError

VERSION = 1
ReadLog = Callable[[], AbstractContextManager[LogReader]]


class Outbox:
    """A new destination starts at the end of the log. With no file it lasts for one run, as the demo's does."""

    def __init__(self, file: Path | None, destination: str, read_log: ReadLog, simulated: bool = False) -> None:
        self.read_log, self._simulated = read_log, simulated
        self._unsaved: dict[str, str] = {}
        self._database = _open(file)
        with read_log() as log:
            newest = log.newest_change()
        if self.recall("destination") != (digest := sha256(destination.encode()).hexdigest()):
            self._database.execute("DELETE FROM notes")
            self.remember(destination=digest, since=newest, position=newest)
        self.since: int = min(self.recall("since"), newest)
        """Changes up to this one are from before the service was turned on."""
        self.position: int = min(self.recall("position"), newest)
        """The last change that was delivered."""
        self.remember(since=self.since, position=self.position)

    def changes(self, after: int, most: int) -> list[Change]:
        with self.read_log() as log:
            return log.changes(max(after, self.since), most, self._simulated)

    def done(self, change: Change, **notes: Any) -> None:
        self.position = change.id
        self.remember(position=change.id, **notes)

    def remember(self, **notes: Any) -> None:
        """All or none are stored. On a full disk they are kept in memory, and go with the next."""
        self._unsaved |= {key: json.dumps(value) for key, value in notes.items()}
        with suppress(sqlite3.DatabaseError):
            with self._database:
                self._database.executemany("INSERT OR REPLACE INTO notes VALUES (?, ?)", self._unsaved.items())
            self._unsaved.clear()

    def recall(self, key: str) -> Any:
        if key in self._unsaved:
            return json.loads(self._unsaved[key])
        row = self._database.execute("SELECT value FROM notes WHERE key = ?", (key,)).fetchone()
        return row and json.loads(row[0])

    def close(self) -> None:
        self._database.close()


def discard(file: Path) -> None:
    for ending in ("", "-wal", "-shm"):
        Path(f"{file}{ending}").unlink(missing_ok=True)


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
        discard(file)  # to start again from now loses less than to guess, and doubles nothing
        return _open(file)
    return database
