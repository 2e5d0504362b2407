"""`dicetower restore`: put a backup in place."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from firmware.board.paths import Paths
from firmware.commands.backup import contents
from firmware.records.backup.restoring import restore
from firmware.text.console import emit, say


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="made by: dicetower backup")


def run(args: Namespace) -> int:
    done = restore(Paths.find(), args.file)
    if args.json:
        emit(done)
        return 0
    say(f"Restored {contents(done['rolls'], done['taught'])}, as of {done['made']}.")
    if done["kept"]:
        say(f"What was there before is kept in {done['kept']}")
    if done["running"]:
        say("The running tower has the rolls and dice now. Restart it to use the settings and calibration.")
    return 0
