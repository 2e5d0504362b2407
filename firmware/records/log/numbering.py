"""The numbers of rolls and changes. A number is a label in one log; a roll's identity is its `uid`."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from firmware.records.log.records import RollRecord


class IdCounter:
    """The highest number that has been used. It is also kept beside the log, so a new or restored log reuses none."""

    def __init__(self, log: Path | str, suffix: str) -> None:
        self._file = log.with_suffix(suffix) if isinstance(log, Path) else None
        self.used = 0
        self.reach(0)

    def reach(self, number: int) -> None:
        """Raises the counter to this number, or to the one in its file if that is higher."""
        self.used = max(self.used, number)
        with suppress(OSError, ValueError):
            if self._file:
                self.used = max(self.used, int(self._file.read_text()))

    def save(self) -> None:
        with suppress(OSError):
            if self._file and self.used:
                # In place, so that it is never empty.
                with self._file.open("r+" if self._file.exists() else "w") as file:
                    file.write(f"{self.used:020}\n")


@dataclass(frozen=True)
class Renumbering:
    """New ids for unsaved rolls that were numbered while the log was unreadable, and turn out to clash."""

    old: dict[str, int]
    """The number that each had, by uid."""
    new: dict[int, int]
    """By old number."""

    def number(self, old: int) -> int:
        return self.new.get(old, old)

    def apply(self, record: RollRecord) -> RollRecord:
        """Returns the record with its new id. One that needs no new id, or has it already, is unchanged."""
        if self.old.get(record.uid) != record.id:
            return record
        return replace(
            record,
            id=self.number(record.id),
            evening=self.number(record.evening),
            replaces=record.replaces and self.number(record.replaces),
            original=record.original and self.number(record.original),
            test=record.test and self.number(record.test),
        )


class HoldsNumbers(Protocol):
    """Keeps records or their numbers in memory. See `RollLog.keep_informed`."""

    def renumber(self, renumbering: Renumbering) -> None: ...
