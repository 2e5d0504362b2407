"""Puts the tower together, and runs its loop."""
