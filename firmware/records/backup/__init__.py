"""Backing up and restoring the roll log, settings, calibration and taught dice."""
