"""A tracker that keeps to the calibrated tray, and notices when the camera has moved."""

import math
from collections.abc import Callable

from firmware.cameras.calibration import Calibration
from vision.die import Image
from vision.tracking import DiceReader, Frame, Throw, Tracker
from vision.tray import Corners
from vision.tray.landmarks import MOVED as SLIPPED
from vision.tray.landmarks import Landmarks, Lost

SECONDS_BETWEEN_LOOKS = 2.0
PATIENCE = 3
"""Looks in a row that must find the camera moved. An arm over the tray is gone sooner."""
MOVED = "The camera has moved. Calibrate again."


class TrayTracker(Tracker):
    def __init__(self, reader: DiceReader, live: bool, on_moved: Callable[[str | None], None]) -> None:
        """`on_moved` is given a notice, and None once the camera is back."""
        super().__init__(reader)
        self._live = live
        self._on_moved = on_moved
        self._moved = False
        self.calibrate(None)

    def calibrate(self, calibration: Calibration | None) -> None:
        self._calibration = calibration
        self._landmarks = calibration and Landmarks(calibration.scene, calibration.corners)
        # A recording may be of any table, so the camera's tray applies to it only once it is recognised.
        self.tray = calibration.corners if calibration and calibration.live == self._live else None
        self._looked_at = -math.inf
        self._doubts = PATIENCE  # so that the first frame settles it
        self._report(moved=False)

    def see(self, frame: Frame, wanted: int | None = None) -> Throw | None:
        is_due = frame.photo or not 0 <= frame.time - self._looked_at < SECONDS_BETWEEN_LOOKS
        if self._calibration and self._landmarks and is_due:
            self._looked_at = frame.time
            self._look(frame, self._calibration, self._landmarks)
        return super().see(frame, wanted)

    def fits(self, image: Image) -> bool:
        """Whether `tray` is the tray in this very picture, so that it holds none of the room. For any thread."""
        landmarks, tray = self._landmarks, self.tray
        try:
            found = landmarks and landmarks.locate(image)
        except Lost:
            return False
        if not (found and tray):
            return not self._moved
        return all(min(math.dist(corner, other) for other in tray) < SLIPPED for corner in found)

    def _look(self, frame: Frame, calibration: Calibration, landmarks: Landmarks) -> None:
        tray: Corners | None
        try:
            if (tray := landmarks.locate(frame.image)) is None:
                return
            moved = tray != calibration.corners
        except Lost:
            tray, moved = calibration.corners if self._live and calibration.live else None, True
        self._doubts = self._doubts + 1 if moved else 0
        if not moved or frame.photo or self._doubts >= PATIENCE:
            self.tray = tray
            self._report(moved and (self._live or not calibration.live))

    def _report(self, moved: bool) -> None:
        if moved != self._moved:
            self._moved = moved
            self._on_moved(MOVED if moved else None)
