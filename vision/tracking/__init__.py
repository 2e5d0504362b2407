"""Turns a camera's frames into throws. It knows no rules. `video.py` lists the steps in order."""

from vision.tracking.throw import DiceReader, Frame, Throw, Tray
from vision.tracking.tracker import Tracker

__all__ = ["DiceReader", "Frame", "Throw", "Tracker", "Tray"]
