"""The reader as the tower and every command use it: with the owner's taught dice."""

from typing import TYPE_CHECKING

from firmware.board.paths import Paths
from firmware.text.console import complain
from vision.reader import Reader
from vision.taught import load_taught

if TYPE_CHECKING:
    from firmware.outputs.tower import Tower


def open_reader(paths: Paths) -> Reader:
    taught = load_taught(paths.taught)
    for problem in taught.shelf.damaged:
        complain(problem)
    return Reader(taught)


def reader_of(tower: "Tower") -> Reader:
    """Teaching needs poses as well as readings, which a tower given some other reader cannot supply."""
    return tower.reader if isinstance(tower.reader, Reader) else open_reader(tower.paths)
