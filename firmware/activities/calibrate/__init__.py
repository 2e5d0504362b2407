"""Calibration: where the tray is, and how the camera is focused and exposed."""

from firmware.activities.calibrate.activity import Calibrate, keep_to_tray, start_calibration

__all__ = ["Calibrate", "keep_to_tray", "start_calibration"]
