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
from weakref import WeakSet

from firmware.board.paths import Paths
from firmware.records.claim import Claim, InUse
from firmware.records.handover import Handover
from firmware.records.log import damage, schema
from firmware.records.log.numbering import HoldsNumbers, IdCounter, Renumbering
from firmware.records.log.outbox import places_in
from firmware.records.log.reader import LogReader, stored_uid
from firmware.records.log.records import RollRecord
from firmware.records.log.salvage import Salvage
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

    def __init__(self, source: Path | str, picture_bytes: int, claim: Claim | None = None) -> None:
        self._source = source
        self._picture_bytes = picture_bytes
        self._claim = claim
        self._database: sqlite3.Connection | None = None
        self.waiting: dict[int, RollRecord] = {}
        """The rolls that are not on disk as they now stand."""
        self._unsaved: set[str] = set()
        """The uids of those that have never been on disk."""
        self._renumberings: list[Renumbering] = []
        self._holders: WeakSet[HoldsNumbers] = WeakSet()
        self._shifts: list[tuple[float, int]] = []
        self._salvage: Salvage | None = None
        self._damaged = damage.awaiting_salvage(source)
        self._identity = ""
        self._pictures: list[tuple[int, int, bytes]] = []
        self._state: dict[str, str] = {}
        self._changes: list[tuple[int, str]] = []
        self._roll_ids, self._change_ids = IdCounter(source, ".count"), IdCounter(source, ".changes")
        self._last_id = 0
        """The last that was handed out."""
        self.changed = False
        """Since the last try to commit."""
        self.trouble: str | None = None
        """Why nothing is being saved."""
        self.salvaged: str | None = None
        """What became of a damaged log, or of an interrupted restore."""
        self.commit()

    @classmethod
    def open(cls, paths: Paths, picture_megabytes: int = 200) -> Self:
        """Raises `LogError` if another tower has this data."""
        claim = Claim(paths)
        try:
            claim.take()
        except InUse as error:
            raise LogError(str(error)) from None
        except OSError:
            pass  # The disk takes no writes. The first commit says so, and each one tries again.
        try:
            log = cls(paths.log, picture_megabytes * 1_000_000, claim)
        except BaseException:
            claim.close()
            raise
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
        self._last_id = max(self._last_id, self._roll_ids.used) + 1
        return self._last_id

    def keep_informed(self, holder: HoldsNumbers) -> None:
        """For as long as it lives, `holder` is told when unsaved rolls get new numbers, which is during `commit`."""
        self._holders.add(holder)

    @property
    def salvaging(self) -> bool:
        return bool(self._damaged) and not self.trouble

    def add(self, record: RollRecord) -> None:
        self._unsaved.add(record.uid)
        self.update(record)
        self._pictures += [(record.id, place, die.picture) for place, die in enumerate(record.dice) if die.picture]

    def update(self, record: RollRecord) -> None:
        """Store a new status, picked effects or the end of a secret. Nothing else of a roll ever changes."""
        self.changed = True
        for renumbering in self._renumberings:
            record = renumbering.apply(record)
        dice = tuple(replace(die, picture=None) if die.picture else die for die in record.dice)
        self.waiting[record.id] = replace(record, time=self.waiting.get(record.id, record).time, dice=dice)
        if len(self.waiting) > MAX_WAITING_ROLLS:
            self._unsaved.discard(self.waiting.pop(next(iter(self.waiting))).uid)

    def publish(self, record: RollRecord) -> None:
        """Queues a public roll's new status for Discord, the hall and other services. A secret roll is not queued."""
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
            if self._claim:
                self._claim.take()
            if damage.take_report(self._source):
                self._set_aside()
            try:
                self._write()
            except damage.READ_ERRORS as error:
                if not damage.is_damage(error):
                    raise
                self._set_aside()
                self._write()
        except (sqlite3.DatabaseError, OSError, InUse) as error:
            self.trouble = getattr(error, "strerror", None) or str(error).removesuffix(".")
            if not self._database:  # It may still be readable, and new rolls should be numbered after its own.
                with suppress(LogError), self.reader() as log:
                    self._settle_numbers(log.database)
        else:
            self.trouble = None
        if self._claim:
            self._claim.show_unsaved(bool(self.waiting))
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
        if self._claim:
            self._claim.close()

    def _finish(self) -> None:
        while self.commit() and self._damaged:
            pass

    def _write(self) -> None:
        if damage.identity(self._source) != self._identity:
            self._disconnect()  # The file has been deleted or moved, and SQLite would write on into the void.
        database = self._database or self._connect()
        if self._damaged:
            self._go_on_salvaging(database)
        self._settle_numbers(database)
        with database:
            # An older roll's uid follows from its time, so it is stored before that changes.
            shift = f"UPDATE rolls SET uid = {schema.UID}, time = time + ? WHERE evening >= ?"
            database.executemany(shift, self._shifts)
            database.executemany(_PUT_ROLL, map(roll_row, self.waiting.values()))
            dice = ((each.id, place, die) for each in self.waiting.values() for place, die in enumerate(each.dice))
            database.executemany(_PUT_DIE, ([roll, place, *die_row(die)] for roll, place, die in dice))
            changes = [(number, *change) for number, change in enumerate(self._changes, self._change_ids.used + 1)]
            database.executemany("INSERT OR REPLACE INTO changes VALUES (?, ?, ?, NULL)", changes)
            database.executemany("INSERT OR REPLACE INTO state VALUES (?, ?)", self._state.items())
            if self._pictures and self._picture_bytes:
                rows = [(len(jpeg), roll, place, jpeg) for roll, place, jpeg in self._pictures]
                database.executemany(f"INSERT INTO pictures VALUES ({_ALL_PICTURE_BYTES} + ?, ?, ?, ?)", rows)
            database.execute(f"DELETE FROM pictures WHERE running <= {_ALL_PICTURE_BYTES} - ?", (self._picture_bytes,))
        if self.waiting:
            self._roll_ids.reach(max(self.waiting))
            self._roll_ids.save()
        if changes:
            self._change_ids.reach(self._change_ids.used + len(changes))
            self._change_ids.save()
        self.waiting.clear()
        self._unsaved.clear()
        self._changes.clear()
        self._shifts.clear()
        self._state.clear()

    def _settle_numbers(self, database: sqlite3.Connection) -> None:
        """Learn which numbers the log has used. An unsaved roll that has one of them gets another."""
        self._roll_ids.reach(database.execute("SELECT coalesce(max(id), 0) FROM main.rolls").fetchone()[0])
        used = self._roll_ids.used

        def is_displaced(record: RollRecord) -> bool:
            stored = stored_uid(database, record.id)
            return stored != record.uid if stored else record.uid in self._unsaved

        if not (moving := [each for each in self.waiting.values() if each.id <= used and is_displaced(each)]):
            return
        moving += [each for each in self.waiting.values() if each.id > used]  # They stay in order.
        numbers = {old: self.next_id() for old in sorted(each.id for each in moving)}
        self._renumberings.append(renumbering := Renumbering({each.uid: each.id for each in moving}, numbers))
        self.waiting = {each.id: each for each in map(renumbering.apply, self.waiting.values())}
        self._changes = [(renumbering.number(roll), status) for roll, status in self._changes]
        self._pictures = [(renumbering.number(roll), place, jpeg) for roll, place, jpeg in self._pictures]
        self._shifts = [(seconds, renumbering.number(evening)) for seconds, evening in self._shifts]
        for holder in list(self._holders):
            holder.renumber(renumbering)

    def _queue_restored_changes(self, database: sqlite3.Connection) -> None:
        """A backup's waiting changes go after every change that this tower has made, or that a service has had."""
        places = places_in(self._claim.paths.outbox).values() if self._claim else ()
        (lowest,), (highest,) = (
            database.execute(f"SELECT {end}(id) FROM changes").fetchone() for end in ("min", "max")
        )
        self._change_ids.reach(max([highest or 0, *(place.position for place in places)]))
        if lowest and lowest < 0:
            with database:
                database.execute("UPDATE changes SET id = id + ? WHERE id < 0", (self._change_ids.used + 1 - lowest,))
            self._change_ids.reach(self._change_ids.used - lowest)
            self._change_ids.save()

    def _connect(self) -> sqlite3.Connection:
        if self._claim and (message := Handover(self._claim.paths).finish()):
            self.salvaged = message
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
            schema.migrate(database)
            self._queue_restored_changes(database)
        except BaseException:
            self._disconnect()
            raise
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
        search = not self._roll_ids.used
        for table, counter in (("rolls", self._roll_ids), ("changes", self._change_ids)):
            counter.reach(Salvage(aside).highest(table, search))
            counter.reach(counter.used and counter.used + IDS_SKIPPED_AFTER_DAMAGE)
            counter.save()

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
