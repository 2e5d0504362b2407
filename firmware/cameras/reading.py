"""The reader as the tower and every command use it: with the owner's taught dice."""

from firmware.board.paths import Paths
from firmware.text.console import complain
from vision.reader import Reader
from vision.taught import load_taught


def open_reader(paths: Paths) -> Reader:
    taught = load_taught(paths.taught)
    for problem in taught.gallery.damaged:
        complain(problem)
    return Reader(taught)
