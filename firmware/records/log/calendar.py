"""When a roll was made, and on which evening, on a tower whose clock stops with the power."""

from contextlib import suppress
from typing import NamedTuple

from firmware.board.clock import Clock
from firmware.records.log.numbering import Renumbering
from firmware.records.log.schema import BREAK_SECONDS, LogError
from firmware.records.log.store import RollLog

_KEY = "calendar"


class _Mark(NamedTuple):
    """One moment, as the wall clock and the uptime of that boot both give it."""

    boot: str
    uptime: float
    time: float
    sure: bool


class Calendar:
    """Gives each new roll its time and its evening. Only the loop's thread uses it."""

    def __init__(self, log: RollLog, clock: Clock) -> None:
        self._log, self._clock = log, clock
        self._told: _Mark | None = None
        """The time as a phone gave it."""
        self.reload()
        log.keep_informed(self)

    def reload(self) -> None:
        self._last: _Mark | None = None
        self._evening = 0
        self._guessed_from: int | None = None
        """The first evening since the power came on, while its times are only a guess."""
        try:
            saved = self._log.recall(_KEY)
            self._last, self._evening, self._guessed_from = _Mark(*saved["last"]), saved["evening"], saved["guessed"]
            self._told = self._told or (saved["told"] and _Mark(*saved["told"]))
        except (KeyError, TypeError):
            with suppress(LogError), self._log.reader() as log:
                for record in log.rolls(last=1):
                    self._last, self._evening = _Mark("", 0, record.time, True), record.evening

    def renumber(self, renumbering: Renumbering) -> None:
        self._evening = renumbering.number(self._evening)
        self._guessed_from = self._guessed_from and renumbering.number(self._guessed_from)
        self._save()

    def now(self) -> float:
        return self._mark().time

    def stamp(self, roll: int) -> tuple[float, int]:
        """The time and the evening of a new roll."""
        now = self._mark()
        self._catch_up(now)
        if not (self._last and _pause(self._last, now) <= BREAK_SECONDS):
            self._evening = roll
        if not now.sure and self._guessed_from is None:
            self._guessed_from = self._evening
        self._last = now
        self._save()
        return now.time, self._evening

    def set_time(self, time: float) -> None:
        """Takes the time from a phone, unless the clock is known to be right or an earlier phone has set it."""
        if not (now := self._mark()).sure:
            self._told = now._replace(time=time, sure=True)
        self._catch_up(self._mark())
        self._save()

    def _mark(self) -> _Mark:
        now = _Mark(self._clock.boot(), self._clock.monotonic(), self._clock.wall(), self._clock.is_set())
        if not now.sure and self._told and _same_boot(self._told, now):
            return now._replace(time=self._told.time + now.uptime - self._told.uptime, sure=True)
        return now

    def _catch_up(self, now: _Mark) -> None:
        """Corrects the times of the rolls made since the power came on, once the real time is known."""
        if not (self._last and _same_boot(self._last, now)):
            self._guessed_from = None
        elif now.sure and self._guessed_from is not None:
            then = now.time - (now.uptime - self._last.uptime)
            self._log.shift_times(then - self._last.time, self._guessed_from)
            self._last, self._guessed_from = self._last._replace(time=then, sure=True), None

    def _save(self) -> None:
        saved = {"last": self._last, "evening": self._evening, "guessed": self._guessed_from, "told": self._told}
        self._log.remember(_KEY, saved)


def _same_boot(earlier: _Mark, later: _Mark) -> bool:
    return earlier.boot == later.boot and earlier.uptime <= later.uptime


def _pause(earlier: _Mark, later: _Mark) -> float:
    """Returns the seconds between two moments. A power-off of unknown length counts as endless."""
    if earlier.sure and later.sure:
        return abs(later.time - earlier.time)
    return later.uptime - earlier.uptime if _same_boot(earlier, later) else float("inf")
