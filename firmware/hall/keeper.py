"""Runs the board on a thread of its own, between the broker and the pages."""

import sqlite3
import time
from collections import deque
from collections.abc import Callable
from threading import Event, Thread
from typing import Any, NamedTuple

from firmware.board.clock import Clock
from firmware.hall.board import Board
from firmware.hall.log import HallLog
from firmware.remote.mqtt.connection import Connect, Listener

GATHER_SECONDS = 0.02
"""Messages that come within this share one commit, and one message to each page."""
FIGURES_SECONDS = 0.2
_IDLE_SECONDS = 0.5
_WAITING_BYTES = 64_000_000
_OVERHEAD_BYTES = 300


class Shown(NamedTuple):
    """Never changed once it is made. A part that is the same as before is the same object."""

    towers: dict[str, dict[str, Any]]
    day: dict[str, Any]
    trouble: str | None


class Keeper:
    def __init__(self, log: HallLog, clock: Clock, connect: Connect) -> None:
        self._log = log
        self._waiting: deque[tuple[str, bytes, bool]] = deque()
        self._bytes_in = self._bytes_out = 0
        """Each has one writer."""
        self._news, self._stopping = Event(), Event()
        self._board = Board(log, clock, lambda topic, payload: self._connection.publish(topic, payload))
        self.shown = Shown(self._board.settle(), self._board.figures(), None)
        self.on_change: Callable[[], object] = lambda: None
        self._connection = connect(Listener("+/+", self._heard, self._news.set))
        self._thread = Thread(target=self._run, name="hall", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._connection.close()
        self._stopping.set()
        self._news.set()
        self._thread.join()

    def _heard(self, topic: str, payload: bytes, retained: bool) -> None:
        """Queues a message, or drops it if the queue is full. The board later asks the tower for what it missed."""
        if self._bytes_in - self._bytes_out < _WAITING_BYTES:
            self._bytes_in += len(topic) + len(payload) + _OVERHEAD_BYTES
            self._waiting.append((topic, payload, retained))
            self._news.set()

    def _run(self) -> None:
        figures_due, is_spoiled = 0.0, False
        while not self._stopping.wait(GATHER_SECONDS):
            self._news.wait(_IDLE_SECONDS if time.monotonic() > figures_due else FIGURES_SECONDS)
            self._news.clear()
            shown = self.shown
            try:
                if is_spoiled:
                    self._log.rollback()
                    self._board.reload()
                shown = shown._replace(towers=self._catch_up(), trouble=self._connection.trouble)
                is_spoiled = False
            except sqlite3.DatabaseError as error:
                shown, is_spoiled = shown._replace(trouble=f"Not saving rolls: {error}."), True
            if time.monotonic() >= figures_due and (day := self._board.figures()) != shown.day:
                shown, figures_due = shown._replace(day=day), time.monotonic() + FIGURES_SECONDS
            if shown != self.shown:
                self.shown = shown
                self.on_change()
            if is_spoiled:
                self._stopping.wait(2)

    def _catch_up(self) -> dict[str, dict[str, Any]]:
        for _ in range(len(self._waiting)):
            topic, payload, retained = self._waiting.popleft()
            self._bytes_out += len(topic) + len(payload) + _OVERHEAD_BYTES
            self._board.hear(topic, payload, retained)
        return self._board.settle()
