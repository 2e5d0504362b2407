"""Delivers the roll log's changes to one service, one at a time and in order, on a thread of its own."""

import time
from collections.abc import Callable
from threading import Event, Thread

from firmware.records.log.outbox import Outbox
from firmware.records.log.records import Change
from firmware.records.log.schema import LogError

RETRY_SECONDS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 15.0)
QUIET_FAILURES = 4
"""A blip is not worth a line on the table's screen."""
LOOK_SECONDS = 2.0
"""A roll that waited for room on the disk is stored with no event."""
_BATCH = 50


class Later(Exception):
    """Try the same change again. A message is for people, and means that something is wrong."""

    is_lasting = False
    """It will not pass by itself, so people are told at once."""

    def __init__(self, why: str = "", seconds: float = 0) -> None:
        super().__init__(why)
        self.seconds = seconds


class Stopped(Exception):
    """Nothing more can be sent until a person acts. The message is for people."""


class Service:
    """Made and used on the courier's thread, so its imports delay nothing."""

    def deliver(self, change: Change, following: Change | None) -> None:
        """Ends with `Outbox.done`, or raises."""
        raise NotImplementedError

    def attend(self) -> None:
        """Does the service's other work, such as sending a status. It may raise as `deliver` does."""

    def close(self) -> None:
        pass


class Courier:
    def __init__(
        self, name: str, outbox: Outbox, make: Callable[["Courier"], Service], report: Callable[[str | None], object]
    ) -> None:
        """`report` is told what is wrong, and None once it is right again."""
        self.name, self.outbox, self._make, self._report = name, outbox, make, report
        self._news, self._nudged, self._stopping = Event(), Event(), Event()
        self._finishing = False
        self._trouble: str | None = None
        self._thread = Thread(target=self._run, name=name, daemon=True)
        self._thread.start()

    def wake(self) -> None:
        """The log may have changed."""
        self._news.set()

    def nudge(self) -> None:
        """The service is back, so a wait after a failure can end."""
        self._nudged.set()
        self._news.set()

    def finish(self) -> None:
        """Stop once nothing is waiting."""
        self._finishing = True
        self.nudge()

    def stop(self, patience: float = 0) -> bool:
        """Returns whether changes are left waiting."""
        self._thread.join(max(0, patience))
        self._stopping.set()
        self.nudge()
        self._thread.join(0.2)
        try:
            return bool(self.outbox.changes(self.outbox.position, 1))
        except LogError:
            return False

    def _run(self) -> None:
        try:
            service = self._make(self)
            try:
                self._serve(service)
            finally:
                service.close()
        except Stopped as reason:
            self._say(str(reason))
        except Exception as error:  # its own words might hold the address
            self._say(f"Sending to {self.name} has failed ({type(error).__name__}). Restart the tower.")
        finally:
            self.outbox.close()

    def _serve(self, service: Service) -> None:
        failures = 0
        while not self._stopping.is_set():
            self._news.clear()
            self._nudged.clear()
            finishing, changes = self._finishing, []
            try:
                changes = self.outbox.waiting(_BATCH)
                service.attend()
                for change, following in zip(changes, [*changes[1:], None], strict=False):
                    if self._stopping.is_set():
                        return
                    service.deliver(change, following)
                    failures = 0
                    self._say(None)
            except (Later, LogError) as error:
                if finishing and not changes:
                    return
                failures += bool(str(error))
                self._back_off(error, failures)
                continue
            failures = 0
            self._say(None)
            if not changes:
                if finishing:
                    return
                self._news.wait(LOOK_SECONDS)

    def _back_off(self, error: Exception, failures: int) -> None:
        if str(error) and (failures > QUIET_FAILURES or getattr(error, "is_lasting", False)):
            why = error if isinstance(error, Later) else "The roll log cannot be read."
            self._say(f"{why} Rolls for {self.name} are kept, and will be sent.")
        started = time.monotonic()
        self._stopping.wait(getattr(error, "seconds", 0))  # nothing cuts short a wait that the service asked for
        if str(error):
            self._nudged.wait(started + RETRY_SECONDS[min(failures, len(RETRY_SECONDS)) - 1] - time.monotonic())

    def _say(self, trouble: str | None) -> None:
        if trouble != self._trouble and not self._stopping.is_set():
            self._trouble = trouble
            self._report(trouble)
