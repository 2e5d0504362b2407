"""The running tower's side of a restore."""

from contextlib import suppress
from threading import Event, Thread

from filelock import Timeout

from firmware.board.paths import Paths
from firmware.records.backup.restoring import PATIENCE_SECONDS
from firmware.records.handover import Handover
from firmware.table.commands import Reload
from firmware.table.inbox import Inbox

LOOK_EVERY_SECONDS = 0.25


class RestoreListener:
    def __init__(self, inbox: Inbox, paths: Paths) -> None:
        self._inbox, self._handover = inbox, Handover(paths)
        inbox.register(Reload, lambda _: self._handover.swap())
        self._closing = Event()
        self._thread = Thread(target=self._listen, name="restore", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join(1)

    def _listen(self) -> None:
        while not self._closing.wait(LOOK_EVERY_SECONDS):
            with suppress(OSError):
                if self._handover.offer.exists() and self._someone_waits() and self._handover.take():
                    self._handover.reply(self._swap())

    def _someone_waits(self) -> bool:
        """Whether the `restore` command is still running. If it was killed, its backup must not be swapped in."""
        try:
            with self._handover.lock:
                return False
        except Timeout:
            return True

    def _swap(self) -> str:
        reply = self._inbox.send(Reload())
        try:
            error = reply.exception(PATIENCE_SECONDS / 2)
        except TimeoutError:
            if reply.cancel():
                return "It is busy."
            error = reply.exception()
        return str(error) if error else ""
