"""Shuts the Pi down when the last button is held. Only the installed service has this."""

from collections import deque
from dataclasses import dataclass
from pathlib import Path

from firmware.board.clock import Clock
from firmware.table.commands import QuickJob, Refused
from firmware.table.inbox import Inbox
from firmware.table.view import Choice, Notice
from firmware.table.view_commands import Notify, Offer

BUTTON = 3
BOOTH_HOLDS, BOOTH_SECONDS = 3, 15.0
"""Visitors hold every button, so at a booth it takes this many holds in a row."""


@dataclass(frozen=True)
class ShutDown(QuickJob):
    pass


class PowerButton:
    def __init__(self, inbox: Inbox, request: Path, at_booth: bool, clock: Clock) -> None:
        self._inbox, self._request, self._clock = inbox, request, clock
        self._holds: deque[float] = deque(maxlen=BOOTH_HOLDS if at_booth else 1)
        inbox.register(ShutDown, self._held)
        inbox.send(Offer(Choice("Shut down", ShutDown()), held_button=BUTTON))

    def _held(self, _: ShutDown) -> None:
        self._holds.append(self._clock.monotonic())
        if len(self._holds) != self._holds.maxlen or self._holds[-1] - self._holds[0] > BOOTH_SECONDS:
            return
        try:
            self._request.touch()  # systemd watches for it, and stops the tower before the Pi
        except OSError as error:
            raise Refused(f"The tower cannot shut down: {error.strerror}.") from None
        self._inbox.send(Notify("power", Notice("Shutting down. Wait 20 seconds before you unplug.")))
