"""Calibration: where the tray is, and how the camera is focused and exposed."""
