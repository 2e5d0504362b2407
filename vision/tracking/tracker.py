"""Turns a camera's frames into throws."""

from collections import deque
from dataclasses import replace

import numpy as np

from vision.die import Die, Image
from vision.tracking.ledger import Ledger
from vision.tracking.throw import DiceReader, Flight, Frame, Point, Throw, Tray
from vision.tray.outline import contains

SHORTEST_STEP = 1 / 45
"""A faster camera's extra frames are passed over, so that rest and movement mean the same at any rate."""
GAP = 0.1
"""Seconds that a gap in the frames counts as, whatever the camera's clock did in it."""


class Tracker:
    def __init__(self, reader: DiceReader, tray: Tray | None = None) -> None:
        self._reader = reader
        self.tray = tray
        """Dice whose middles lie outside it are never reported."""
        self._ledger: Ledger | None = None
        self._time = self._offset = 0.0
        self._after_gap = True
        self._waiting: deque[Throw] = deque()
        self._image: Image = np.zeros((1, 1, 3), np.uint8)
        self._frames = self._throws = 0

    @property
    def is_covered(self) -> bool:
        """A hand may be hiding dice."""
        return bool(self._ledger and self._ledger.is_covered)

    @property
    def is_at_rest(self) -> bool:
        """Nothing is moving, and every die that has landed in view has been reported."""
        return not self._waiting and (not self._ledger or self._ledger.is_at_rest)

    def see(self, frame: Frame, wanted: int | None = None) -> Throw | None:
        """Take the next frame. `wanted` is how many dice the table waits for, or None for any number."""
        self._frames += 1
        if frame.photo or frame.image.shape != self._image.shape:
            self.restart()
            self._ledger = None
        self._image = frame.image
        if frame.photo:
            dice = self._reader.read(frame.image)
            self._report(tuple(die for die in dice if self._in_tray(die.box.centre)), frame.image)
        elif self._after_gap or frame.time + self._offset - self._time >= SHORTEST_STEP:
            self._track(frame, wanted)
        return self._waiting.popleft() if self._waiting else None

    def count_in(self, dice: tuple[Die, ...], image: Image) -> Throw:
        """Numbers a throw that another camera saw among this one's, and leaves the tracking as it is."""
        self._throws += 1
        return Throw(self._throws, max(self._frames - 1, 0), dice, image)

    def finish(self) -> Throw | None:
        """The frames have ended: give up the dice that were waiting for company."""
        self.restart()
        return self._waiting.popleft() if self._waiting else None

    def restart(self) -> None:
        """After a gap in the frames: whatever lies in the tray next was not seen thrown.

        Dice that had landed before the gap are still reported, with the next frame.
        """
        if self._ledger:
            self._ledger.close_throw()
        self._after_gap = True

    def _track(self, frame: Frame, wanted: int | None) -> None:
        if self._after_gap:
            self._offset = self._time + GAP - frame.time
        self._time = frame.time + self._offset
        frame = Frame(frame.image, self._time)
        if self._ledger:
            self._ledger.see(frame, wanted, self._after_gap)
        else:
            self._ledger = Ledger(self._reader, frame, self._in_tray, self._report)
        self._after_gap = False

    def _report(self, dice: tuple[Die, ...], image: Image, flights: tuple[Flight | None, ...] | None = None) -> None:
        flights = flights and tuple(each and each._replace(time=each.time - self._offset) for each in flights)
        self._waiting.append(replace(self.count_in(dice, image), flights=flights))

    def _in_tray(self, point: Point) -> bool:
        return not self.tray or contains(self.tray, point, self._image)
