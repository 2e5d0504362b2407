"""Brings a camera's frames to the loop, which must never wait long for one."""

import time
from collections import deque
from contextlib import closing
from threading import Condition, Event, Thread
from typing import Protocol

from firmware.cameras import CameraError
from firmware.cameras.pi import PiCamera
from firmware.outputs.tower import Tower
from firmware.table.commands import Notify
from firmware.table.view import Notice
from vision.tracking import Frame

PATIENCE = 0.02
"""The longest that a command waits behind the camera."""
RETRY_SECONDS = (1.0, 1.0, 2.0, 4.0)
"""Longer as failures go on, since starting the Pi's camera takes seconds of a core."""
STARTING_SECONDS = 1.0
FROZEN_SECONDS = 5.0
STARTING = Notice("The camera is starting. Wait to throw.")
GAP_SECONDS = 1.5
"""After a longer gap between frames, dice in the tray were not seen thrown."""


class Feed(Protocol):
    def poll(self) -> Frame | None:
        """The next frame, or None if there is none yet. Raises StopIteration after the last."""

    def close(self) -> None: ...


def open_feed(tower: Tower) -> Feed:
    return LiveFeed(tower) if tower.camera.live else RecordedFeed(tower)


class RecordedFeed:
    """Every frame, on the loop's own thread, so that the same input gives the same events."""

    def __init__(self, tower: Tower) -> None:
        self._tower = tower
        self._frames = tower.camera.frames()
        self._next: Frame | None = None
        self._start: float | None = None

    def poll(self) -> Frame | None:
        frame = self._next or next(self._frames)
        now = self._tower.clock.monotonic()
        if self._start is None:
            self._start = now - frame.time
        early = 0 if self._tower.options.fast else self._start + frame.time - now
        self._next = frame if early > PATIENCE else None
        if early > 0:
            time.sleep(min(early, PATIENCE))
        return None if self._next else frame

    def close(self) -> None:
        self._frames.close()


class LiveFeed:
    """The newest frames, from a thread of its own. A camera that fails is opened again until it works."""

    def __init__(self, tower: Tower) -> None:
        self._tower = tower
        self._frames: deque[Frame] = deque(maxlen=2)
        self._arrived = Condition()
        self._closing = Event()
        self._error: str | None = None
        self._shown: Notice | None = None
        self._last: float | None = None
        self._waiting_since = tower.clock.monotonic()
        self._thread = Thread(target=self._capture, name="camera", daemon=True)
        self._thread.start()

    def poll(self) -> Frame | None:
        with self._arrived:
            frame = self._frames.popleft() if self._arrived.wait_for(lambda: self._frames, PATIENCE) else None
        now = self._tower.clock.monotonic()
        if frame:
            if self._last is not None and (self._shown or not 0 <= frame.time - self._last <= GAP_SECONDS):
                self._tower.tracker.restart()
            self._last, self._waiting_since = frame.time, now
            self._show(None)
        elif self._error:
            if self._last is None and self._tower.options.camera:
                raise CameraError(self._error)
            self._show(Notice(f"No camera: {self._error}", fault=True))
        elif now - self._waiting_since > FROZEN_SECONDS and not self._is_tuning():
            self._show(Notice("The camera has stopped sending pictures. Check its cable.", fault=True))
        elif now - self._waiting_since > STARTING_SECONDS and self._last is None:
            self._show(STARTING)
        return frame

    def close(self) -> None:
        self._closing.set()
        self._thread.join(2)

    def _is_tuning(self) -> bool:
        """Metering and focusing take seconds, and have a time limit of their own."""
        return isinstance(self._tower.camera, PiCamera) and not self._tower.camera.tuned

    def _show(self, notice: Notice | None) -> None:
        if notice != self._shown:
            self._shown = notice
            self._tower.preview = None
            self._tower.send(Notify("camera", notice))

    def _capture(self) -> None:
        failures = 0
        while not self._closing.is_set():
            try:
                with closing(self._tower.camera.frames()) as frames:
                    for frame in frames:
                        if self._closing.is_set():
                            return
                        with self._arrived:
                            self._error, failures = None, 0
                            self._frames.append(frame)
                            self._arrived.notify()
            except Exception as error:
                self._error = str(error) or type(error).__name__
            self._closing.wait(RETRY_SECONDS[min(failures, len(RETRY_SECONDS) - 1)])
            failures += 1
