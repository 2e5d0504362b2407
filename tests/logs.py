"""Fills a roll log without playing, and fills the disk."""

import contextlib
import shutil
from pathlib import Path

import pytest

from engine.kinds import Colour, Kind
from engine.rulebook import parse
from firmware.board.paths import Paths
from firmware.records.log.records import RolledDie, RollRecord
from firmware.records.log.store import RollLog


def record(log, check, dice, player="", chance=None):
    outcome = check.resolve([die.value for die in dice])
    roll = log.next_id()
    figures = (outcome.headline, outcome.number, outcome.working, outcome.success, outcome.quality, chance)
    chain = len(outcome.opportunities)
    log.add(
        RollRecord(roll, 1.8e9 + roll / 4, check.text, check.system, player, outcome.data, *figures, chain, dice=dice)
    )


def fill_with_faces(kind, faces, colour="red", name=None):
    with contextlib.closing(RollLog.open(Paths.find())) as log:
        for face in faces:
            record(log, parse("free"), (RolledDie(Kind(kind), face, colour=Colour(colour), name=name),))


@contextlib.contextmanager
def full_disk():
    """No file can grow."""
    resource = pytest.importorskip("resource", reason="Windows cannot limit the size of files")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def unpack_release(log_version, folder):
    """Files that a release wrote: its data folder `home`, its `backup.zip`, and the `history.jsonl` that it printed.

    Ada has five rolls of 1d20, of which 3 and 4 are corrections. In version 2, the last waits for Discord and the hall.
    """
    shutil.unpack_archive(Path(__file__).parent / f"firmware/records/released/log-version-{log_version}.zip", folder)
    return folder


def unpack_saved_play(version, name, home):
    """Put the log and settings in `home` that a release left as it stopped: `half-done`, `secret` or `booth`."""
    folder = home.with_name("saved-play")
    shutil.unpack_archive(Path(__file__).parent / f"firmware/records/released/play-version-{version}.zip", folder)
    (folder / name).rename(home)
