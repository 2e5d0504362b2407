"""The tower's main loop. It passes each frame to the vision pipeline, and each throw and command to the table."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from threading import Event

from firmware.app.feed import Feed
from firmware.board.clock import Clock
from firmware.cameras import CameraError
from firmware.cameras.pipeline import Pipeline
from firmware.table.commands import Refused, ThrowPhoto
from firmware.table.inbox import Inbox
from firmware.table.reading import is_reading_of
from firmware.table.table import Table
from firmware.table.view import Notice
from firmware.table.view_commands import Notify
from vision.tracking import Frame, Throw

MOVED = "The camera has moved. Calibrate again."


class Loop:
    def __init__(self, pipeline: Pipeline, table: Table, inbox: Inbox, clock: Clock) -> None:
        self._pipeline, self._table, self._inbox, self._clock = pipeline, table, inbox, clock
        inbox.register(ThrowPhoto, self._read_photo)
        self._notices: dict[str, Notice | None] = {}
        self.heartbeat = 0.0
        """When it last came round, by `clock.monotonic`. Any thread may read it."""

    def run(
        self, feed: Feed, stopping: Event, most_throws: int | None = None, catch_up: Callable[[], None] = lambda: None
    ) -> None:
        """Until the frames end, or someone stops it. `catch_up` waits for the outputs that keep in step."""
        with closing(feed):
            while not stopping.is_set():
                catch_up()
                self.handle_commands()
                catch_up()
                self.tick()
                if self._table.stopped or (most_throws is not None and self._table.throws >= most_throws):
                    return
                try:
                    self._poll(feed)
                except StopIteration:
                    self.flush()
                    self.handle_commands()
                    return
                self.heartbeat = self._clock.monotonic()

    def see(self, frame: Frame) -> None:
        """Processes one frame, and plays the throw if the frame completes one."""
        if throw := self._pipeline.see(frame, self._table.wanted):
            self.take(throw)
        self._say_if_moved()
        self._table.see(frame)

    def take(self, throw: Throw) -> None:
        self._table.take(throw)
        self._pipeline.curtain.save()

    def flush(self) -> None:
        """Plays any dice that the tracker was still holding when a recording ended."""
        while throw := self._pipeline.flush():
            self.take(throw)

    def handle_commands(self) -> None:
        """Carries out the waiting commands, and tells the camera model about any die that a person confirmed or set."""
        for queued in self._inbox.waiting():
            self._table.handle(queued)
        for answer in self._table.take_answers():
            self._pipeline.fixed.confirm(
                partial(is_reading_of, answer.die), None if answer.undone else answer.die.value
            )
        self._pipeline.save_level()  # here, so that no result waits for it
        self._pipeline.curtain.save()
        self._say_if_moved()

    def tick(self) -> None:
        self._table.tick()

    def _poll(self, feed: Feed) -> None:
        frame = feed.poll()
        if self._notify("camera", feed.trouble):
            self._pipeline.hide_preview()
        if frame:
            if feed.after_switch:
                self._pipeline.forget_scene()
            elif feed.after_gap:
                self._pipeline.restart()
            self.see(frame)

    def _read_photo(self, photo: ThrowPhoto) -> Throw:
        try:
            throw = self._pipeline.read_photo(Frame(photo.image, self._clock.monotonic(), photo=True))
        except CameraError as error:
            raise Refused(str(error)) from None
        photo.dice.extend(throw.dice)
        return throw

    def _say_if_moved(self) -> None:
        self._notify("camera moved", Notice(MOVED, fault=True) if self._pipeline.camera_moved else None)

    def _notify(self, key: str, notice: Notice | None) -> bool:
        """Shows or clears a notice. Returns whether it differs from the last one under this key."""
        if is_news := notice != self._notices.get(key):
            self._notices[key] = notice
            self._inbox.send(Notify(key, notice))
        return is_news
