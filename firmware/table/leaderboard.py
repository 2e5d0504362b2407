"""The day's finished challenges. A score follows its rolls, so putting one right later changes it."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from firmware.records.log.numbering import Renumbering
from firmware.records.log.records import RollRecord
from firmware.table.challenge import Challenge
from firmware.table.context import Context
from firmware.table.view import Leader

VERSION = 2
SHOWN = 5
MAX_ENTRIES = 2000
SUCCESS_POINTS = 10
EXTRA_POINTS = 5
"""An extra roll wins or loses this many, so that more rolls are no gain by themselves."""


def points(record: RollRecord, is_extra: bool) -> int:
    """A success scores its quality, in a system that has one."""
    if is_extra:
        return EXTRA_POINTS if record.success else -EXTRA_POINTS
    return (record.quality or SUCCESS_POINTS) if record.success else 0


def label(name: str, visitor: int) -> str:
    return name or f"Visitor {visitor}"


class _Scored(NamedTuple):
    points: int | None
    """None once the roll is withdrawn."""
    is_extra: bool = False


@dataclass
class _Entry:
    id: str
    visitor: int
    tour: str
    steps: int
    """Scenes of one length share a board."""
    name: str
    rolls: dict[int, _Scored]
    """By the roll's id."""

    @property
    def score(self) -> int:
        return sum(each.points or 0 for each in self.rolls.values())


class Leaderboard:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._day = self._today()
        self._entries: list[_Entry] = []
        self._ranking: dict[str, tuple[_Entry, Leader]] | None = None
        self._scores: tuple[Leader, ...] = ()
        # A demo neither takes up a real day's scores nor disturbs them.
        self._key = "" if context.simulated else "leaderboard"
        context.log.keep_informed(self)
        with suppress(KeyError, TypeError, ValueError):
            saved = context.log.recall(self._key)
            if saved["version"] <= VERSION and saved["day"] == self._day:
                self._entries = [_entry_from(row, saved["version"], self._day) for row in saved["entries"]]

    @property
    def next_visitor(self) -> int:
        return max((each.visitor for each in self._current()), default=0) + 1

    def played(self, tour: str) -> int:
        return sum(each.tour == tour for each in self._current())

    def enter(self, challenge: Challenge) -> None:
        """It replaces any entry that the challenge has already."""
        entries, steps = self._current(), len(challenge.scene.steps)
        rolls = {record.id: _Scored(points(record, each.is_extra), each.is_extra) for record, each in challenge.played}
        entry = _Entry(challenge.id, challenge.visitor, challenge.system, steps, challenge.name, rolls)
        if entry not in entries:
            others = [each for each in entries if each.id != entry.id]
            self._entries = [*sorted(others, key=_best_first)[: MAX_ENTRIES - 1], entry]
            self._save()

    def remove(self, score: str) -> None:
        """For a challenge that a correction has opened again."""
        if any(each.id == score for each in self._entries):
            self._entries = [each for each in self._entries if each.id != score]
            self._save()

    def rename(self, score: str, name: str) -> bool:
        """Returns whether there is such a score."""
        if entry := next((each for each in self._current() if each.id == score), None):
            entry.name = name
            self._save()
        return bool(entry)

    def score_of(self, roll: int) -> str | None:
        """The id of the score that this roll counts towards."""
        return next((each.id for each in self._current() if roll in each.rolls), None)

    def follow(self, record: RollRecord, stands: bool) -> None:
        was = record.replaces if stands else record.id
        for entry in self._entries:
            if was is not None and was in entry.rolls:
                is_extra = entry.rolls.pop(was).is_extra
                entry.rolls[record.id] = _Scored(points(record, is_extra) if stands else None, is_extra)
                self._save()

    def renumber(self, renumbering: Renumbering) -> None:
        for entry in self._entries:
            entry.rolls = {renumbering.number(roll): score for roll, score in entry.rolls.items()}
        if self._entries:
            self._save()

    @property
    def scores(self) -> tuple[Leader, ...]:
        """All of today's, newest first."""
        self._ranked()
        return self._scores

    def leaders(self, tour: str, steps: int, mine: str = "") -> tuple[tuple[Leader, ...], int]:
        """The best few, with the score `mine` in the last row if it is not among them; and how many there are."""
        rows = [row for entry, row in self._ranked().values() if (entry.tour, entry.steps) == (tour, steps)]
        below = [row for row in rows[SHOWN:] if row.id == mine]
        shown = (*rows[: SHOWN - len(below)], *below)
        return tuple(Leader(row.place, row.name, row.score, row.id == mine, row.id) for row in shown), len(rows)

    def _ranked(self) -> dict[str, tuple[_Entry, Leader]]:
        """Best first. A score with a withdrawn roll has no place, and equal scores share one."""
        entries = self._current()
        if self._ranking is None:
            self._ranking, last = {}, dict[tuple[str, int], tuple[int, Leader]]()
            for entry in sorted(entries, key=_best_first):
                if all(each.points is not None for each in entry.rolls.values()):
                    count, above = last.get((entry.tour, entry.steps), (0, None))
                    place = above.place if above and above.score == entry.score else count + 1
                    row = Leader(place, label(entry.name, entry.visitor), entry.score, id=entry.id)
                    last[entry.tour, entry.steps], self._ranking[entry.id] = (count + 1, row), (entry, row)
            self._scores = tuple(row for _, row in sorted(self._ranking.values(), key=lambda each: -each[0].visitor))
        return self._ranking

    def _current(self) -> list[_Entry]:
        if (today := self._today()) != self._day:
            self._day, self._entries, self._ranking = today, [], None
        return self._entries

    def _today(self) -> str:
        return date.fromtimestamp(self._context.calendar.now()).isoformat()

    def _save(self) -> None:
        self._ranking = None
        if self._key:
            entries = [
                (each.visitor, each.tour, each.name, [(roll, *one) for roll, one in each.rolls.items()], each.id)
                for each in self._entries
            ]
            self._context.log.remember(self._key, {"version": VERSION, "day": self._day, "entries": entries})


def _entry_from(row: list[Any], version: int, day: str) -> _Entry:
    """Version 1 had no extra rolls, and knew a score by its visitor's number."""
    visitor, tour, name, rolls = row[:4]
    scored = {roll: _Scored(*rest) for roll, *rest in rolls}
    steps = sum(not each.is_extra for each in scored.values())
    return _Entry(row[4] if version > 1 else f"{day}-{visitor}", visitor, tour, steps, name, scored)


def _best_first(entry: _Entry) -> tuple[int, int]:
    return -entry.score, entry.visitor
