"""Passes the table's events and view on to every client.

Clients pull from one shared ring, so a stalled one holds no memory and delays nobody.
"""

import json
import secrets
from base64 import b64encode
from collections import OrderedDict, deque
from collections.abc import Callable
from itertools import islice
from typing import Any

from firmware.table.events import Event
from firmware.table.view import DieView, View
from firmware.web import limits

_KEPT_PICTURES = 400


class Hub:
    """`handle` and the two `show`s may be called from any one thread; the rest only from the server's."""

    def __init__(self) -> None:
        self.view = View()
        self.secret: tuple[str, View] | None = None
        self.changes = 0
        self.on_change: Callable[[], object] = lambda: None
        self.count = 0
        """How many events have been published."""
        self._handled = 0
        self._waiting: deque[tuple[int, Event]] = deque(maxlen=limits.KEPT_EVENTS)
        self._events: deque[bytes] = deque(maxlen=limits.KEPT_EVENTS)
        self._run = secrets.token_hex(4)
        self._public = b""
        self._private: dict[str, bytes] = {}
        self._pictures: OrderedDict[str, bytes] = OrderedDict()

    def handle(self, event: Event) -> None:
        self._handled += 1
        self._waiting.append((self._handled, event))
        self._changed()

    def show(self, view: View) -> None:
        self.view = view
        self._changed()

    def show_secret(self, owner: str | None, view: View | None) -> None:
        self.secret = (owner, view) if owner and view else None
        self._changed()

    def _changed(self) -> None:
        self.changes += 1
        self.on_change()

    def view_for(self, phone_id: str | None) -> View:
        secret = self.secret
        return secret[1] if secret and secret[0] == phone_id else self.view

    def json_for(self, phone_id: str | None) -> dict[str, Any]:
        view = self.view_for(phone_id)
        shown: dict[str, Any] = view.to_json()
        dice = zip(view.dice, shown["dice"], strict=True)
        panel_dice = zip(view.panel.dice, shown["panel"]["dice"], strict=True) if view.panel else ()
        latest_dice = zip(view.latest.dice, shown["latest"]["dice"], strict=True) if view.latest else ()
        for die, entry in (*dice, *panel_dice, *latest_dice):
            entry["picture_url"] = self._picture_url(die, view.secret)
        return shown

    def _picture_url(self, die: DieView, secret: bool) -> str | None:
        if not (die.picture and die.picture_id):
            return None
        if secret:  # it travels inside its owner's view, so there is no address to guard
            return f"data:image/jpeg;base64,{b64encode(die.picture).decode()}"
        self._pictures[die.picture_id] = die.picture
        self._pictures.move_to_end(die.picture_id)
        if len(self._pictures) > _KEPT_PICTURES:
            self._pictures.popitem(last=False)
        return f"/api/pictures/{die.picture_id}"

    def picture(self, picture_id: str) -> bytes | None:
        return self._pictures.get(picture_id)

    def publish(self) -> None:
        """Encode what has changed, once for all clients."""
        secret = self.secret
        # The views are taken first, so that none runs ahead of the events that led to it.
        self._public = message("view", self.json_for(None))
        self._private = {secret[0]: message("view", self.json_for(secret[0]))} if secret else {}
        while self._waiting:
            number, event = self._waiting.popleft()
            if number != self.count + 1:
                self._events.clear()  # a flood has left a gap, and clients must be told
            self.count = number
            self._events.append(message(event.event, event.to_json()) + self.bookmark(self.count))

    def view_message(self, phone_id: str | None) -> bytes:
        return self._private.get(phone_id or "", self._public) + b"\n"

    def bookmark(self, count: int) -> bytes:
        return f"id: {self._run}-{count}\n\n".encode()

    def place_of(self, last_event_id: str) -> int | None:
        """How many events a client with that Last-Event-ID has had. None if the id is not from this run."""
        run, _, count = last_event_id.partition("-")
        known = run == self._run and count.isdecimal() and len(count) < 20 and int(count) <= self.count
        return int(count) if known else None

    def events_after(self, place: int) -> bytes:
        behind = self.count - place
        events = b"".join(reversed(list(islice(reversed(self._events), behind))))
        return events if behind <= len(self._events) else MISSED + events


def message(name: str, data: object) -> bytes:
    """A server-sent event, less the empty line that ends it."""
    return f"event: {name}\ndata: {json.dumps(data, separators=(',', ':'))}\n".encode()


MISSED = message("missed", {"event": "missed"}) + b"\n"
