"""Tells systemd that the tower is ready, and that its loop is still running. Otherwise systemd restarts it."""

import os
import socket
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from threading import Event, Thread

CHECK_SECONDS = 0.1
BEAT_SECONDS = 2.0


@contextmanager
def watched(heartbeat: Callable[[], float]) -> Iterator[None]:
    """`heartbeat` changes each time that the loop comes round. Outside systemd this does nothing."""
    # Taken out of the environment, so that no child process can speak for the tower.
    if address := os.environ.pop("NOTIFY_SOCKET", ""):
        with closing(Watchdog(address, heartbeat)) as watchdog:
            Thread(target=watchdog.watch, name="watchdog", daemon=True).start()
            yield
    else:
        yield


class Watchdog:
    def __init__(self, address: str, heartbeat: Callable[[], float]) -> None:
        self._heartbeat = heartbeat
        self._address = f"\0{address[1:]}" if address.startswith("@") else address
        self._reported = heartbeat()
        self._ready = False
        self._closing = Event()

    def beat(self) -> None:
        """Vouch for the loop only if it has come round since the last time."""
        if (heartbeat := self._heartbeat()) != self._reported:
            self._reported = heartbeat
            self._notify("WATCHDOG=1" if self._ready else "READY=1")
            self._ready = True

    def close(self) -> None:
        self._closing.set()
        self._notify("STOPPING=1")

    def watch(self) -> None:
        while not self._closing.wait(BEAT_SECONDS if self._ready else CHECK_SECONDS):
            self.beat()

    def _notify(self, message: str) -> None:
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
            line.sendto(message.encode(), self._address)
