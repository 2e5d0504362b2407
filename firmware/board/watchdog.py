"""Tells systemd that the tower is ready, and that its loop is still turning. Otherwise systemd restarts it."""

import os
import socket
from contextlib import suppress
from threading import Event, Thread

from firmware.outputs.output import Output, Unavailable
from firmware.outputs.tower import Tower

CHECK_SECONDS = 0.1
BEAT_SECONDS = 2.0


class Watchdog(Output):
    def __init__(self, tower: Tower) -> None:
        super().__init__(tower)
        # Taken out of the environment, so that no child process can speak for the tower.
        if not (address := os.environ.pop("NOTIFY_SOCKET", "")):
            raise Unavailable
        self._address = f"\0{address[1:]}" if address.startswith("@") else address
        self._reported = tower.heartbeat
        self._ready = False
        self._closing = Event()
        Thread(target=self._watch, name="watchdog", daemon=True).start()

    def beat(self) -> None:
        """Vouch for the loop only if it has come round since the last time."""
        if self.tower.heartbeat != self._reported:
            self._reported = self.tower.heartbeat
            self._notify("WATCHDOG=1" if self._ready else "READY=1")
            self._ready = True

    def close(self) -> None:
        self._closing.set()
        self._notify("STOPPING=1")

    def _watch(self) -> None:
        while not self._closing.wait(BEAT_SECONDS if self._ready else CHECK_SECONDS):
            self.beat()

    def _notify(self, message: str) -> None:
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
            line.sendto(message.encode(), self._address)
