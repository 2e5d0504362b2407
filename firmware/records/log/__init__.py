"""The roll log, in SQLite."""
