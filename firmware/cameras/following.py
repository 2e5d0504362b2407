"""Keeps the calibrated outline on the tray, and notices when the camera has moved."""

import math

from firmware.cameras.calibration import Calibration
from vision.die import Image
from vision.tracking import Frame
from vision.tray import Corners
from vision.tray.landmarks import MOVED as SLIPPED
from vision.tray.landmarks import Landmarks, Lost

SECONDS_BETWEEN_LOOKS = 2.0
PATIENCE = 3
"""Looks in a row that must find the camera moved. An arm over the tray is gone sooner."""


class TrayFollower:
    def __init__(self, live: bool, calibration: Calibration | None = None) -> None:
        self._live = live
        self.moved = False
        self._calibration = calibration
        self._landmarks = calibration and Landmarks(calibration.scene, calibration.corners)
        # A recording may be of any table, so the camera's tray applies to it only once it is recognised.
        self.tray: Corners | None = calibration.corners if calibration and calibration.live == self._live else None
        self._looked_at = -math.inf
        self._doubts = PATIENCE  # so that the first frame settles it

    def see(self, frame: Frame) -> None:
        is_due = frame.photo or not 0 <= frame.time - self._looked_at < SECONDS_BETWEEN_LOOKS
        if self._calibration and self._landmarks and is_due:
            self._looked_at = frame.time
            self._look(frame, self._calibration, self._landmarks)

    def fits(self, image: Image) -> bool:
        """Whether `tray` is the tray in this very picture, so that it holds none of the room. For any thread."""
        landmarks, tray = self._landmarks, self.tray
        try:
            found = landmarks and landmarks.locate(image)
        except Lost:
            return False
        if not (found and tray):
            return not self.moved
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
            self.moved = moved and (self._live or not calibration.live)
