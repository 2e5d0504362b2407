"""The open event streams."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager

from firmware.web import limits
from firmware.web.hub import MISSED, Hub, message
from firmware.web.pairings import Pairings, Phone, id_of

HEAD_START_SECONDS = 0.1
"""Phones wait this long, so that the tower's own screen has the processor to itself for a new number."""
PULSE_SECONDS = 2
"""Each pulse is a comment with the tower's clock, from which a phone sets the deadline of a tap."""


class Streams:
    """Made and used on the server's event loop."""

    def __init__(self, hub: Hub, pairings: Pairings) -> None:
        self._hub = hub
        self._pairings = pairings
        self._loop = asyncio.get_running_loop()
        self._open: Counter[str | None] = Counter()
        self.news = asyncio.Event()
        """Set, and replaced, at each change and each pulse."""
        self._due = False
        self._pulses = 0
        self.closing = False
        hub.on_change = self._publish_soon
        hub.publish()
        self._pulse()

    def _publish_soon(self) -> None:
        if not self._due:
            self._due = True
            try:
                self._loop.call_soon_threadsafe(self._loop.call_later, HEAD_START_SECONDS, self._publish)
            except RuntimeError:
                return  # this server has stopped; the next one publishes as it starts

    def _publish(self) -> None:
        self._due = False
        self._hub.publish()
        self.wake()

    def _pulse(self) -> None:
        self._pulses += 1
        self.wake()
        self._loop.call_later(PULSE_SECONDS, self._pulse)

    def wake(self) -> None:
        news, self.news = self.news, asyncio.Event()
        news.set()

    def close(self) -> None:
        """End each stream once it has had everything."""
        self.closing = True
        self._publish()

    def has_room(self, phone: Phone | None) -> bool:
        """Whether another stream may open. Paired phones have their own quota, so spectators cannot lock them out."""
        return self._open[phone.id] < limits.STREAMS_PER_PHONE if phone else self._open[None] < limits.SPECTATORS

    @contextmanager
    def seat(self, phone: Phone | None) -> Iterator[None]:
        self._open[id_of(phone)] += 1
        try:
            yield
        finally:
            self._open[id_of(phone)] -= 1

    async def follow(self, phone: Phone | None, last_event_id: str | None) -> AsyncIterator[bytes]:
        hub, view, pulses = self._hub, b"", self._pulses
        place = hub.place_of(last_event_id) if last_event_id else hub.count
        chunk = b"retry: 2000\n" + message("hello", {"event": "hello", "phone": phone and phone.to_json()})
        if place is None:
            chunk, place = chunk + hub.bookmark(hub.count) + MISSED, hub.count
        else:
            chunk += hub.bookmark(place)
        while not phone or phone in self._pairings.phones():
            news, closing = self.news, self.closing
            chunk += hub.events_after(place)
            place = hub.count
            if (latest := hub.view_message(id_of(phone))) != view:
                chunk, view = chunk + latest, latest
            # A wake-up with no news sends nothing: even the timing of a secret roll stays secret.
            if chunk or pulses != self._pulses:
                pulses = self._pulses
                yield b": %.2f\n\n" % time.monotonic() + chunk
            if closing:
                return
            chunk = b""
            await news.wait()
