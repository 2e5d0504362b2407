"""Brings a camera's frames to the loop, which must never wait long for one."""

import time
from collections import deque
from contextlib import closing
from threading import Condition, Event, Thread
from typing import Protocol

from firmware.board.clock import Clock
from firmware.cameras import Camera, CameraError
from firmware.cameras.camera import CameraSwitched
from firmware.settings.options import Options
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
"""After a longer gap between frames, new dice in the tray were not seen thrown, so they are only offered."""


class Feed(Protocol):
    trouble: Notice | None
    """Why there are no frames."""
    after_gap: bool
    """Frames were missed before the one just given."""
    after_switch: bool
    """The last frame was the first from another webcam."""

    def poll(self) -> Frame | None:
        """The next frame, or None if there is none yet. Raises StopIteration after the last."""

    def close(self) -> None: ...


def open_feed(camera: Camera, clock: Clock, options: Options) -> Feed:
    if not camera.watches:
        return EmptyFeed()
    return LiveFeed(camera, clock, bool(options.camera)) if camera.live else RecordedFeed(camera, clock, options.fast)


class EmptyFeed:
    trouble: Notice | None = None
    after_gap = after_switch = False

    def poll(self) -> Frame | None:
        time.sleep(PATIENCE)
        return None

    def close(self) -> None:
        pass


class RecordedFeed:
    """Every frame, on the loop's own thread, so that the same input gives the same events."""

    def __init__(self, camera: Camera, clock: Clock, fast: bool) -> None:
        self._clock, self._fast = clock, fast
        self.trouble: Notice | None = None
        self.after_gap = self.after_switch = False
        self._frames = camera.frames()
        self._next: Frame | None = None
        self._start: float | None = None

    def poll(self) -> Frame | None:
        frame = self._next or next(self._frames)
        now = self._clock.monotonic()
        if self._start is None:
            self._start = now - frame.time
        early = 0 if self._fast else self._start + frame.time - now
        self._next = frame if early > PATIENCE else None
        if early > 0:
            time.sleep(min(early, PATIENCE))
        return None if self._next else frame

    def close(self) -> None:
        self._frames.close()


class LiveFeed:
    """The newest frames, from a thread of its own. A camera that fails is opened again until it works."""

    def __init__(self, camera: Camera, clock: Clock, must_work: bool) -> None:
        """With `must_work`, a camera that fails before its first frame raises."""
        self._camera, self._clock, self._must_work = camera, clock, must_work
        self.after_gap = self.after_switch = False
        self._frames: deque[Frame] = deque(maxlen=2)
        self._arrived = Condition()
        self._closing = Event()
        self._error: str | None = None
        self._switched = False
        """The next frame is the first from another webcam."""
        self.trouble: Notice | None = None
        self._last: float | None = None
        self._waiting_since = clock.monotonic()
        self._thread = Thread(target=self._capture, name="camera", daemon=True)
        self._thread.start()

    def poll(self) -> Frame | None:
        with self._arrived:
            frame = self._frames.popleft() if self._arrived.wait_for(lambda: self._frames, PATIENCE) else None
            switched, self._switched = self._switched, self._switched and not frame
        now = self._clock.monotonic()
        if frame:
            self.after_gap = self._last is not None and bool(
                self.trouble or not 0 <= frame.time - self._last <= GAP_SECONDS
            )
            self.after_switch = switched
            self._last, self._waiting_since = frame.time, now
            self.trouble = None
        elif self._error:
            if self._last is None and self._must_work:
                raise CameraError(self._error)
            self.trouble = Notice(f"No camera: {self._error}", fault=True)
        elif now - self._waiting_since > FROZEN_SECONDS and not self._is_busy():
            self.trouble = Notice("The camera has stopped sending pictures. Check its cable.", fault=True)
        elif now - self._waiting_since > STARTING_SECONDS and self._last is None:
            self.trouble = STARTING
        return frame

    def close(self) -> None:
        self._closing.set()
        self._thread.join(2)

    def _is_busy(self) -> bool:
        """Whether the camera is metering, focusing or switching. Those take seconds, so it has not frozen."""
        controls, selector = self._camera.controls, self._camera.selector
        return bool((controls and not controls.tuned) or (selector and selector.is_switching))

    def _capture(self) -> None:
        failures = 0
        while not self._closing.is_set():
            try:
                with closing(self._camera.frames()) as frames:
                    for frame in frames:
                        if self._closing.is_set():
                            return
                        with self._arrived:
                            self._error, failures = None, 0
                            self._frames.append(frame)
                            self._arrived.notify()
            except CameraSwitched:
                with self._arrived:
                    self._frames.clear()
                    self._switched, self._waiting_since = True, self._clock.monotonic()
                continue
            except Exception as error:
                self._error = str(error) or type(error).__name__
            self._closing.wait(RETRY_SECONDS[min(failures, len(RETRY_SECONDS) - 1)])
            failures += 1
