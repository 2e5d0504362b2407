"""The computer itself: its pins, clock, folders and watchdog."""
