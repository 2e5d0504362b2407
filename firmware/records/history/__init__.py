"""Exports and summaries of the roll log."""
