"""Kills the tower at random moments, and compares what it announced with its roll log."""

import sys
import tempfile
from pathlib import Path

from tests.kills import kill_at_random

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        announced, lost, reused = kill_at_random(Path(folder), 100)
    print(f"100 kills: {announced} results announced, {lost} lost, {reused} ids reused")
    sys.exit(bool(lost or reused))
