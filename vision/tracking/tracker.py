"""Turns a camera's frames into numbered throws. It deals with photos and gaps, and hands video to `VideoTracker`."""

from dataclasses import replace

from vision.die import Die, Image
from vision.tracking.report import ThrowReport
from vision.tracking.throw import DiceReader, Frame, Throw, Tray
from vision.tracking.tuning import FRAMES
from vision.tracking.video import VideoTracker
from vision.tray.outline import contains


class Tracker:
    def __init__(self, reader: DiceReader, tray: Tray | None = None) -> None:
        self._reader = reader
        self.tray = tray
        """Dice whose middles lie outside it are never reported."""
        self._video: VideoTracker | None = None
        self._shape: tuple[int, ...] = ()
        self._time = self._offset = 0.0
        """The video's own clock runs on through a gap. It is the camera's clock plus the offset."""
        self._after_gap = True
        self._frames = self._throws = 0

    @property
    def is_covered(self) -> bool:
        """A hand may be hiding dice."""
        return bool(self._video and self._video.is_covered)

    @property
    def is_at_rest(self) -> bool:
        """Nothing is moving, and every die that has landed in view has been reported."""
        return not self._video or self._video.is_at_rest

    def see(self, frame: Frame, wanted: int | None = None) -> Throw | None:
        """Take the next frame. `wanted` is how many dice the table waits for, or None for any number."""
        self._frames += 1
        if frame.photo:
            self.restart()
            dice, tray = self._reader.read(frame.image), self.tray
            inside = (die for die in dice if not tray or contains(tray, die.box.centre, frame.image))
            return self.count_in(tuple(inside), frame.image)
        if frame.image.shape != self._shape and (landed := self.finish()):
            return landed
        if self._after_gap:
            self._offset = self._time + FRAMES.gap_seconds - frame.time
        elif frame.time + self._offset - self._time < FRAMES.shortest_step:
            return None
        after_gap, self._after_gap, self._time = self._after_gap, False, frame.time + self._offset
        frame = Frame(frame.image, self._time)
        if self._video and frame.image.shape == self._shape:
            return self._numbered(self._video.see(frame, self.tray, wanted, after_gap))
        self._video, self._shape = VideoTracker(self._reader, frame, self.tray), frame.image.shape
        return None

    def count_in(self, dice: tuple[Die, ...], image: Image) -> Throw:
        """Numbers a throw that another camera saw among this one's, and leaves the tracking as it is."""
        self._throws += 1
        return Throw(self._throws, max(self._frames - 1, 0), dice, image)

    def finish(self) -> Throw | None:
        """The frames have ended: give up the dice that were waiting for company. Call it until it gives None."""
        self.restart()
        return self._numbered(self._video.close()) if self._video else None

    def restart(self) -> None:
        """Frames have been missed. Dice that came meanwhile are reported as `unseen`.

        A throw that was open stays open, so they join any dice that had landed before the gap.
        """
        self._after_gap = True

    def forget_scene(self) -> None:
        """The next frame is from another camera, so tracking starts afresh with it."""
        self._video, self._after_gap = None, True

    def _numbered(self, report: ThrowReport | None) -> Throw | None:
        if not report:
            return None
        flights = tuple(each and each._replace(time=each.time - self._offset) for each in report.flights)
        return replace(self.count_in(report.dice, report.image), flights=flights, answers=report.answers)
