"""Writes the roll log. A write that fails is kept, and tried again with the next."""

import json
import sqlite3
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from firmware.board.paths import Paths
from firmware.records.log import damage, schema
from firmware.records.log.reader import LogReader
from firmware.records.log.records import RollRecord
from firmware.records.log.salvage import Salvage, awaiting_salvage
from firmware.records.log.schema import DIE_COLUMNS, ROLL_COLUMNS, LogError, die_row, roll_row, version_of

MAX_WAITING_ROLLS = 50_000
RESERVE_BYTES = 1_000_000
"""Held on the disk, and given up to store the rolls that are still waiting for room when the tower stops."""
SALVAGED_AT_ONCE, SALVAGED_EACH_TURN = 200_000, 500
"""Rows. The rest of a very large log is copied between frames."""
IDS_SKIPPED_AFTER_DAMAGE = 1000
"""The power cut that damaged a log may also have lost the last few writes to the counter."""
CHECKED_WHOLE_BYTES = 16_000_000
"""A larger log would slow the start, so only its newest pages are checked."""
_PUT_ROLL = f"""INSERT INTO rolls VALUES ({", ".join("?" * len(ROLL_COLUMNS))}) ON CONFLICT (id)
    DO UPDATE SET status = excluded.status, effects = excluded.effects, secret_of = excluded.secret_of"""
_PUT_DIE = f"INSERT OR IGNORE INTO dice VALUES (?, ?, {', '.join('?' * len(DIE_COLUMNS))})"
_ALL_PICTURE_BYTES = "(SELECT coalesce(max(running), 0) FROM pictures)"


class RollLog:
    """Owned by the table's loop. Changes wait until `commit`, which stores all of them or none."""

    def __init__(self, source: Path | str, picture_bytes: int, lock: FileLock | None = None) -> None:
        self._source = source
        self._picture_bytes = picture_bytes
        self._lock = lock
        self._database: sqlite3.Connection | None = None
        self.waiting: dict[int, RollRecord] = {}
        """The rolls that are not on disk as they now stand."""
        self._shifts: list[tuple[float, int]] = []
        self._salvage: Salvage | None = None
        self._damaged = awaiting_salvage(source) if isinstance(source, Path) else []
        self._identity = ""
        self._pictures: list[tuple[int, int, bytes]] = []
        self._state: dict[str, str] = {}
        self._changes: list[tuple[int, str]] = []
        self._last_id = self._read_counter(".count")
        self._last_change = self._read_counter(".changes")
        self.changed = False
        """Since the last try to commit."""
        self.trouble: str | None = None
        """Why nothing is being saved."""
        self.salvaged: str | None = None
        """What became of a damaged log."""
        self.commit()

    @classmethod
    def open(cls, paths: Paths, picture_megabytes: int = 200) -> Self:
        """Raises `LogError` if another tower has this data."""
        lock = FileLock(paths.lock, timeout=0, thread_local=False)
        try:
            lock.acquire()
        except Timeout:
            raise LogError(f"Another tower is already running on {paths.data}. Stop it first.") from None
        except OSError:
            pass  # A read-only disk: the first commit says so.
        log = cls(paths.log, picture_megabytes * 1_000_000, lock)
        with suppress(OSError):
            if not (log.trouble or (reserve := paths.log.with_suffix(".reserve")).exists()):
                reserve.write_bytes(bytes(RESERVE_BYTES))
        return log

    @classmethod
    def in_memory(cls) -> Self:
        return cls(f"file:/{uuid.uuid4().hex}?vfs=memdb", 2_000_000)

    def reader(self) -> LogReader:
        """For any thread."""
        return LogReader(self._source)

    def next_id(self) -> int:
        self._last_id += 1
        return self._last_id

    @property
    def salvaging(self) -> bool:
        return bool(self._damaged) and not self.trouble

    def add(self, record: RollRecord) -> None:
        self.update(record)
        self._pictures += [(record.id, place, die.picture) for place, die in enumerate(record.dice) if die.picture]

    def update(self, record: RollRecord) -> None:
        """Store a new status, picked effects or the end of a secret. Nothing else of a roll ever changes."""
        self.changed = True
        dice = tuple(replace(die, picture=None) if die.picture else die for die in record.dice)
        self.waiting[record.id] = replace(record, time=self.waiting.get(record.id, record).time, dice=dice)
        if len(self.waiting) > MAX_WAITING_ROLLS:
            del self.waiting[next(iter(self.waiting))]

    def publish(self, record: RollRecord) -> None:
        """Note for other services that it now stands, or no longer does. A secret roll leaves no note."""
        if not record.secret_of:
            self.changed = True
            self._changes.append((record.id, record.status))
            del self._changes[:-MAX_WAITING_ROLLS]

    def shift_times(self, seconds: float, evening: int) -> None:
        """Put right the times of this evening and the later ones."""
        self.changed = True
        self._shifts.append((seconds, evening))
        for record in self.waiting.values():
            if record.evening >= evening:
                self.waiting[record.id] = replace(record, time=record.time + seconds)

    def find(self, roll: int, viewer: str | None = None) -> RollRecord | None:
        """One roll, stored or waiting."""
        if record := self.waiting.get(roll):
            return record if record.secret_of in (None, viewer) else None
        with self.reader() as log:
            return log.roll(roll, viewer) if 0 < roll < 2**62 else None

    def remember(self, key: str, value: object) -> None:
        self.changed = True
        self._state[key] = json.dumps(value)

    def recall(self, key: str) -> Any:
        if key in self._state:
            return json.loads(self._state[key])
        with suppress(LogError, ValueError), self.reader() as reader:
            row = reader.database.execute("SELECT value FROM state WHERE key = ?", (key,)).fetchone()
            return row and json.loads(row[0])
        return None

    def commit(self) -> bool:
        """Whether everything so far is now on disk. If not, `trouble` says why."""
        try:
            if damage.take_report(self._source):
                self._set_aside()
            try:
                self._write()
            except damage.READ_ERRORS as error:
                if not damage.is_damage(error):
                    raise
                self._set_aside()
                self._write()
        except (sqlite3.DatabaseError, OSError) as error:
            self.trouble = getattr(error, "strerror", None) or str(error)
        else:
            self.trouble = None
        self.changed = False
        self._pictures.clear()  # Results wait for room on the disk; pictures do not.
        return self.trouble is None

    def swap(self, move: Callable[[], None]) -> None:
        """Let `move` replace the log's files. Ids go on from the higher of the two logs."""
        self._finish()
        self._disconnect()
        try:
            move()
        finally:
            self.commit()

    def close(self) -> None:
        """What could not be stored is left in `waiting`."""
        if self.waiting or self._state or self._damaged:
            self._finish()
        if self.trouble and isinstance(self._source, Path):
            with suppress(OSError):
                self._source.with_suffix(".reserve").unlink()
                self._finish()
        self._disconnect()
        if self._lock:
            self._lock.release()

    def _finish(self) -> None:
        while self.commit() and self._damaged:
            pass

    def _write(self) -> None:
        if damage.identity(self._source) != self._identity:
            self._disconnect()  # The file has been deleted or moved, and SQLite would write on into the void.
        database = self._database or self._connect()
        if self._damaged:
            self._go_on_salvaging(database)
        with database:
            database.executemany("UPDATE rolls SET time = time + ? WHERE evening >= ?", self._shifts)
            database.executemany(_PUT_ROLL, map(roll_row, self.waiting.values()))
            dice = ((each.id, place, die) for each in self.waiting.values() for place, die in enumerate(each.dice))
            database.executemany(_PUT_DIE, ([roll, place, *die_row(die)] for roll, place, die in dice))
            changes = [(number, *change) for number, change in enumerate(self._changes, self._last_change + 1)]
            database.executemany("INSERT OR REPLACE INTO changes VALUES (?, ?, ?)", changes)
            database.executemany("INSERT OR REPLACE INTO state VALUES (?, ?)", self._state.items())
            if self._pictures and self._picture_bytes:
                rows = [(len(jpeg), roll, place, jpeg) for roll, place, jpeg in self._pictures]
                database.executemany(f"INSERT INTO pictures VALUES ({_ALL_PICTURE_BYTES} + ?, ?, ?, ?)", rows)
            database.execute(f"DELETE FROM pictures WHERE running <= {_ALL_PICTURE_BYTES} - ?", (self._picture_bytes,))
        if self.waiting:
            self._write_counter(".count", self._last_id)
        if changes:
            self._last_change += len(changes)
            self._write_counter(".changes", self._last_change)
        self.waiting.clear()
        self._changes.clear()
        self._shifts.clear()
        self._state.clear()

    def _connect(self) -> sqlite3.Connection:
        in_memory = isinstance(self._source, str)
        database = self._database = sqlite3.connect(self._source, timeout=2, uri=in_memory, check_same_thread=False)
        try:
            version = version_of(database)
            database.execute("PRAGMA journal_mode = WAL")
            database.execute("PRAGMA synchronous = FULL")
            database.execute("PRAGMA secure_delete = ON")  # or a salvage could find stale rows on freed pages
            schema.prepare(database)
            if not version:
                database.executescript(schema.SCHEMA)
            _check(database)
            if version == 1:
                database.executescript(schema.FROM_VERSION_1)
            newest = database.execute("SELECT max(id) FROM rolls").fetchone()[0]
            newest_change = database.execute("SELECT max(id) FROM changes").fetchone()[0]
        except BaseException:
            self._disconnect()
            raise
        self._last_id = max(self._last_id, newest or 0)
        self._last_change = max(self._last_change, newest_change or 0)
        self._identity = damage.identity(self._source)
        return database

    def _disconnect(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def _set_aside(self) -> None:
        self._disconnect()
        path = Path(self._source)
        aside = path.with_stem(f"{path.stem}-salvaging-{time.strftime('%Y%m%d')}-{uuid.uuid4().hex[:6]}")
        _rename(path, aside)
        self._damaged.append(aside)
        self._salvage = None
        rolls = (row[0] for table, row in Salvage(aside).rows() if table == "rolls")
        self._last_id = self._last_id or max(rolls, default=0)
        if self._last_id:
            self._last_id += IDS_SKIPPED_AFTER_DAMAGE
            self._write_counter(".count", self._last_id)
        if self._last_change:
            self._last_change += IDS_SKIPPED_AFTER_DAMAGE
            self._write_counter(".changes", self._last_change)

    def _go_on_salvaging(self, database: sqlite3.Connection) -> None:
        most = SALVAGED_EACH_TURN if self._salvage else SALVAGED_AT_ONCE
        salvage, self._salvage = self._salvage or Salvage(self._damaged[-1]), None  # after a failure, it starts again
        if not salvage.copy(database, most):
            self._salvage = salvage
            return
        kept = salvage.damaged.with_name(salvage.damaged.name.replace("-salvaging-", "-damaged-"))
        _rename(salvage.damaged, kept)
        self._damaged.pop()
        self.salvaged = f"The roll log was damaged. {salvage.account} It is kept as {kept.name}."

    def _read_counter(self, suffix: str) -> int:
        """The last id is also kept beside the log, so that a new or restored log reuses none."""
        with suppress(OSError, ValueError):
            if isinstance(self._source, Path):
                return int(self._source.with_suffix(suffix).read_text())
        return 0

    def _write_counter(self, suffix: str, last: int) -> None:
        with suppress(OSError):
            if isinstance(self._source, Path):
                # In place, so that it is never empty.
                counter = self._source.with_suffix(suffix)
                with counter.open("r+" if counter.exists() else "w") as file:
                    file.write(f"{last:020}\n")


def _rename(log: Path, target: Path) -> None:
    for ending in ("-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            Path(f"{log}{ending}").rename(f"{target}{ending}")


def _check(database: sqlite3.Connection) -> None:
    (size,) = database.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()
    if size <= CHECKED_WHOLE_BYTES and database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise sqlite3.DatabaseError("the log is damaged")
    for newest in ("rolls ORDER BY id DESC", "dice ORDER BY roll DESC", "state"):
        database.execute(f"SELECT * FROM {newest} LIMIT 200").fetchall()
