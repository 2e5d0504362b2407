"""Guided jobs that borrow the tower for a while: calibrating, teaching a die and testing one."""
