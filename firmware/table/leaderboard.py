"""The day's finished challenges. A score follows its rolls, so putting one right later changes it."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from engine.effects import Opportunity
from firmware.records.log.numbering import Renumbering
from firmware.records.log.records import RollRecord
from firmware.table.context import Context
from firmware.table.view import Leader

VERSION = 1
SHOWN = 5
MAX_ENTRIES = 2000
SUCCESS_POINTS = 10
OPPORTUNITY_POINTS = {Opportunity.BETTER: 5, Opportunity.WORSE: -3}


def points(record: RollRecord) -> int:
    """A success scores its quality, in a system that has one."""
    success = (record.quality or SUCCESS_POINTS) if record.success else 0
    return success + sum(OPPORTUNITY_POINTS[each] for each in record.outcome.get("opportunities", ()))


@dataclass
class _Entry:
    visitor: int
    tour: str
    name: str
    rolls: dict[int, int | None]
    """Each roll's points, by its id. None once it is withdrawn."""

    @property
    def score(self) -> int:
        return sum(filter(None, self.rolls.values()))


class Leaderboard:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._day = self._today()
        self._entries: list[_Entry] = []
        # A demo neither takes up a real day's scores nor disturbs them.
        self._key = "" if context.simulated else "leaderboard"
        context.log.keep_informed(self)
        with suppress(KeyError, TypeError, ValueError):
            saved = context.log.recall(self._key)
            if (saved["version"], saved["day"]) == (VERSION, self._day):
                self._entries = [
                    _Entry(visitor, tour, name, dict(rolls)) for visitor, tour, name, rolls in saved["entries"]
                ]

    def enter(self, visitor: int | None, tour: str, name: str, records: list[RollRecord]) -> int:
        """Gives the visitor's number. With that number, it replaces their entry."""
        entries = self._current()
        visitor = visitor or max((each.visitor for each in entries), default=0) + 1
        entry = _Entry(visitor, tour, name, {record.id: points(record) for record in records})
        if entry not in entries:
            others = [each for each in entries if each.visitor != visitor]
            self._entries = [*sorted(others, key=_best_first)[: MAX_ENTRIES - 1], entry]
            self._save()
        return visitor

    def follow(self, record: RollRecord, stands: bool) -> None:
        was = record.replaces if stands else record.id
        for entry in self._entries:
            if was is not None and was in entry.rolls:
                del entry.rolls[was]
                entry.rolls[record.id] = points(record) if stands else None
                self._save()

    def renumber(self, renumbering: Renumbering) -> None:
        for entry in self._entries:
            entry.rolls = {renumbering.number(roll): score for roll, score in entry.rolls.items()}
        if self._entries:
            self._save()

    def leaders(self, tour: str, visitor: int | None = None) -> tuple[tuple[Leader, ...], int]:
        """The best few, with the visitor in the last row if they are not among them; and how many have played."""
        whole = (each for each in self._current() if each.tour == tour and None not in each.rolls.values())
        entries, places = sorted(whole, key=_best_first), dict[int, int]()
        rows = [
            Leader(
                places.setdefault(each.score, place),
                each.name or f"Visitor {each.visitor}",
                each.score,
                each.visitor == visitor,
            )
            for place, each in enumerate(entries, 1)
        ]
        mine = [row for row in rows[SHOWN:] if row.current]
        return (*rows[: SHOWN - len(mine)], *mine), len(rows)

    def _current(self) -> list[_Entry]:
        if (today := self._today()) != self._day:
            self._day, self._entries = today, []
        return self._entries

    def _today(self) -> str:
        return date.fromtimestamp(self._context.calendar.now()).isoformat()

    def _save(self) -> None:
        if self._key:
            entries = [(each.visitor, each.tour, each.name, list(each.rolls.items())) for each in self._entries]
            self._context.log.remember(self._key, {"version": VERSION, "day": self._day, "entries": entries})


def _best_first(entry: _Entry) -> tuple[int, int]:
    return -entry.score, entry.visitor
