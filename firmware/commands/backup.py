"""`dicetower backup`: everything in one file."""

import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from firmware.board.paths import Paths
from firmware.records.backup.archive import write_backup
from firmware.text.console import complain, emit, say
from firmware.text.plurals import counted


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, default=Path(), metavar="FILE", help="a zip file, or a folder")


def run(args: Namespace) -> int:
    target = args.file / time.strftime("dicetower-%Y%m%d-%H%M%S.zip") if args.file.is_dir() else args.file
    made = write_backup(Paths.find(), target)
    if args.json:
        emit({"file": str(target), "rolls": made["rolls"], "taught": made["taught"]})
    else:
        say(f"Wrote {target}: {contents(made['rolls'], made['taught'])}.")
    if made["damage"]:
        complain(f"The roll log is damaged, so the backup holds what could be read. {made['damage']}")
    if made["unsaved"]:
        complain(
            "The running tower has rolls that the disk has not taken, and the backup lacks them. "
            "Leave it running, make room on its disk, and back up again once it no longer says Not saving rolls."
        )
    return int(bool(made["damage"] or made["unsaved"]))


def contents(rolls: int, taught: int) -> str:
    return f"{counted(rolls, 'roll')}, {counted(taught, 'taught die', 'taught dice')} and the settings"
