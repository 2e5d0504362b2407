"""Commits the roll log, and then sends the outputs the events in order, and the view if it has changed."""

from dataclasses import replace
from typing import Protocol

from firmware.board.clock import Clock
from firmware.records.log.store import RollLog
from firmware.table.events import Called, Corrected, Event, Led, Need, Result
from firmware.table.game import Game
from firmware.table.notices import Notices
from firmware.table.view import Notice, View

RETRY_SECONDS = 10


class Audience(Protocol):
    """Whatever receives the table's events and views. In a running tower that is the fan-out to the outputs."""

    def handle(self, event: Event) -> None: ...

    def show(self, view: View) -> None: ...

    def show_secret(self, owner: str | None, view: View | None) -> None: ...


class Announcer:
    def __init__(self, log: RollLog, clock: Clock) -> None:
        self._log, self._clock = log, clock
        self.audience: Audience
        self.view = View()
        self._called: Called | None = None
        self._secret: tuple[str, View] | None = None
        self.answers: list[Corrected] = []
        """What people have said of dice, until the loop takes it."""
        self._lit = False
        self._tried = 0.0

    def view_for(self, sender: str) -> View:
        """The owner of a secret roll sees that roll, and everyone else the public view."""
        secret = self._secret
        return secret[1] if secret and secret[0] == sender else self.view

    def save(self, notices: Notices) -> None:
        """Commits the roll log if there is anything to write, and shows a fault if that fails."""
        log, now = self._log, self._clock.monotonic()
        if self.wants_to_save(now):
            self._tried = now
            log.commit()
        trouble = log.trouble and Notice(f"Not saving rolls: {log.trouble}.", fault=True)
        notices.set("log", trouble or None)
        if log.salvaged:
            notices.set("damage", Notice(log.salvaged, fault=True), now + 60)
            log.salvaged = None

    def wants_to_save(self, now: float) -> bool:
        log = self._log
        return log.changed or log.salvaging or (log.trouble is not None and now - self._tried >= RETRY_SECONDS)

    def announce(self, game: Game, notices: Notices, view: View) -> None:
        called = Called(game.state.check.text, game.state.player)
        events: list[Event] = [*notices.events, *game.events]
        self.answers += [event for event in events if isinstance(event, Corrected)]
        notices.events.clear()
        game.events.clear()
        if called != self._called:
            # After a result, the check that has changed is the next one.
            events.insert(len(events) if any(isinstance(each, Result) for each in events) else 0, called)
            self._called = called
        for event in events:
            if isinstance(event, Need | Result):
                self._light(view.reroll)
            if isinstance(event, Result):
                event = replace(event, saved=self._log.trouble is None)
            self.audience.handle(event)
        self._light(view.reroll)
        if view != self.view:
            self.view = view
            self.audience.show(view)

    def announce_in_secret(self, secret: tuple[str, View] | None) -> None:
        if secret != self._secret:
            self._secret = secret
            self.audience.show_secret(*secret or (None, None))

    def put_out_led(self) -> None:
        self._light(False)

    def _light(self, lit: bool) -> None:
        if lit != self._lit:
            self._lit = lit
            self.audience.handle(Led("reroll", "on" if lit else "off"))
