"""Shuts the Pi down when the last button is held. Only the installed service has this."""

import os
from collections import deque
from pathlib import Path

from firmware.outputs.output import Output, Unavailable
from firmware.outputs.tower import Tower
from firmware.table.commands import Call, Notify, Offer, Refused
from firmware.table.view import Choice, Notice

BUTTON = 3
BOOTH_HOLDS, BOOTH_SECONDS = 3, 15.0
"""Visitors hold every button, so at a booth it takes this many holds in a row."""


class PowerButton(Output):
    def __init__(self, tower: Tower) -> None:
        super().__init__(tower)
        if not (request := os.environ.get("DICETOWER_POWEROFF")):
            raise Unavailable
        self._request = Path(request)
        self._holds: deque[float] = deque(maxlen=BOOTH_HOLDS if tower.settings.convention.enabled else 1)
        tower.send(Offer(Choice("Shut down", Call(self._held)), held_button=BUTTON))

    def _held(self) -> None:
        self._holds.append(self.tower.clock.monotonic())
        if len(self._holds) != self._holds.maxlen or self._holds[-1] - self._holds[0] > BOOTH_SECONDS:
            return
        try:
            self._request.touch()  # systemd watches for it, and stops the tower before the Pi
        except OSError as error:
            raise Refused(f"The tower cannot shut down: {error.strerror}.") from None
        self.tower.send(Notify("power", Notice("Shutting down. Wait 20 seconds before you unplug.")))
