"""Copies everything that can still be read from a damaged roll log into a sound one."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from firmware.records.log.carving import carve
from firmware.records.log.damage import READ_ERRORS, open_untouched
from firmware.records.log.records import Status
from firmware.records.log.schema import DIE_COLUMNS, FIND_ORIGINALS, NUMBER_EVENINGS, ROLL_COLUMNS, die_from, roll_from
from firmware.text.plurals import counted

Row = tuple[Any, ...]


class _Table(NamedTuple):
    name: str
    order: tuple[str, ...]
    widths: tuple[int, ...]
    """How many columns it has had, ending with the present version."""
    is_whole: Callable[[Row], object]


_ROLLS = _Table("rolls", ("id",), (19, 24, len(ROLL_COLUMNS)), lambda row: roll_from(row, ()))
_DICE = _Table("dice", ("roll", "place"), (12, 2 + len(DIE_COLUMNS)), lambda row: die_from(row[2:]))
_PICTURES = _Table("pictures", ("running",), (4,), lambda row: isinstance(row[3], bytes))
_STATE = _Table("state", ("rowid",), (2,), lambda row: isinstance(row[0], str) and isinstance(row[1], str))
_CHANGES = _Table("changes", ("id",), (3, 4), lambda row: isinstance(row[1], int) and row[2] in tuple(Status))
_TABLES = (_STATE, _ROLLS, _DICE, _PICTURES, _CHANGES)


class Salvage:
    """Any number of rows at a time, so that play goes on. The damaged file is not changed, and a repeat is harmless."""

    def __init__(self, damaged: Path) -> None:
        self.damaged = damaged
        self._rows = self.rows()
        self._spoiled: set[_Table] = set()
        self._counts: Counter[str] = Counter()
        """How many rolls and pictures the indexes say there were."""
        self._is_older = False
        self.account = ""
        """Once all is copied: what was saved, and what was not."""

    def copy(self, database: sqlite3.Connection, most: int | None = None) -> bool:
        """Returns whether all has been copied."""
        copied = 0
        with database:
            for table, row in islice(self._rows, most):
                database.execute(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(row))})", row)
                copied += 1
        if copied == most:
            return False
        if self._is_older:
            database.executescript(f"BEGIN; {NUMBER_EVENINGS} {FIND_ORIGINALS} COMMIT;")
        self.account = self._reckon(database)
        return True

    def highest(self, table: str, search: bool) -> int:
        """The highest id in `rolls` or `changes`. If SQLite cannot tell, `search` reads the whole file for it."""
        with suppress(*READ_ERRORS), closing(open_untouched(self.damaged)) as old:
            return old.execute(f"SELECT coalesce(max(id), 0) FROM {table}").fetchone()[0]
        return max((row[0] for name, row in self.rows() if name == table), default=0) if search else 0

    def rows(self) -> Iterator[tuple[str, Row]]:
        """Each with its table's name. Some come twice, and then the first is the newer."""
        try:
            with closing(open_untouched(self.damaged)) as old:
                old.execute("PRAGMA writable_schema = ON")  # SQLite then opens a file that is cut short.
                self._count(old)
                # The newest picture goes first, so that those of new rolls are numbered after it.
                yield from islice(self._select(old, _PICTURES, "DESC"), 1)
                for table in _TABLES:
                    yield from self._select(old, table, "ASC")
                    if table in self._spoiled:  # the newest rows may be only in the write-ahead log
                        yield from self._select(old, table, "DESC")
        except READ_ERRORS:
            self._spoiled.update(_TABLES)
        for row in carve(self.damaged) if self._spoiled else ():
            for table in self._spoiled.copy():
                if len(row) in table.widths:
                    yield from self._checked(table, row)

    def _select(self, old: sqlite3.Connection, table: _Table, direction: str) -> Iterator[tuple[str, Row]]:
        order = ", ".join(f"{column} {direction}" for column in table.order)
        try:
            for row in old.execute(f"SELECT * FROM {table.name} ORDER BY {order}"):
                yield from self._checked(table, row)
        except READ_ERRORS:
            self._spoiled.add(table)

    def _checked(self, table: _Table, row: Row) -> Iterator[tuple[str, Row]]:
        if table is _ROLLS and len(row) < table.widths[-1]:
            self._is_older = True
            row = (*row, 0) if len(row) == table.widths[0] else row  # Its evening is found at the end.
        row = (*row, *[None] * (table.widths[-1] - len(row)))
        with suppress(*READ_ERRORS):
            if table.is_whole(row):
                yield table.name, row
                return
        self._spoiled.add(table)

    def _count(self, old: sqlite3.Connection) -> None:
        for table, index in (("rolls", "rolls_by_time"), ("rolls", "rolls_by_check"), ("pictures", "pictures_by_roll")):
            with suppress(*READ_ERRORS):
                (self._counts[table],) = old.execute(f"SELECT count(rowid) FROM {table} INDEXED BY {index}").fetchone()
        with suppress(*READ_ERRORS):
            (self._counts["last"],) = old.execute("SELECT max(id) FROM rolls").fetchone()

    def _reckon(self, database: sqlite3.Connection) -> str:
        def count(rows: str) -> int:
            return database.execute(f"SELECT count(*) FROM {rows}", (self._counts["last"] or 2**62,)).fetchone()[0]

        saved = count("rolls WHERE id <= ?")
        bare = count("rolls WHERE id <= ? AND id NOT IN (SELECT roll FROM dice WHERE place = 0)")
        dice = f"the dice of {counted(bare, 'roll')}" if bare else "perhaps some dice"
        losses = [
            self._lost(_ROLLS, "roll", saved),
            dice if _DICE in self._spoiled else "",
            self._lost(_PICTURES, "picture", count("pictures WHERE roll <= ?")),
            "perhaps the state of play" if _STATE in self._spoiled else "",
        ]
        return f"Saved: {counted(saved, 'roll')}. Lost: {', '.join(filter(None, losses)) or 'nothing'}."

    def _lost(self, table: _Table, noun: str, saved: int) -> str:
        if table not in self._spoiled:
            return ""
        if table.name not in self._counts:
            return f"perhaps some {noun}s"
        return counted(lost, noun) if (lost := self._counts[table.name] - saved) > 0 else ""
