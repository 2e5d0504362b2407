"""Runs frames through the tower's own pipeline, and puts what it reports into words."""

from functools import cache
from itertools import chain
from types import SimpleNamespace

from firmware.cameras.calibration import Calibration
from firmware.cameras.pipeline import Pipeline
from vision.geometry.background import thumbnail
from vision.geometry.level import ANY_FIXED_CAMERA, PRINTED_TOWER
from vision.reader import Reader
from vision.tracking import Frame

reader = cache(Reader)


def pipeline(level=ANY_FIXED_CAMERA):
    """As at a first start, with a camera of which only `level` is known."""
    return Pipeline(SimpleNamespace(level=level, live=False, controls=None), reader())


def throws_in(frames, wanted=1, tray=None, level=ANY_FIXED_CAMERA):
    """A table that wants one die is the quickest to count what it should not, so that is the default."""
    tower, frames = pipeline(level), iter(frames)
    first = next(frames)
    if tray:
        tower.calibrate(Calibration(tuple(tray), thumbnail(first.image), live=False))
    throws = [tower.see(frame, wanted) for frame in chain([first], frames)]
    return [*filter(None, throws), *iter(tower.flush, None)]


def words(throws):
    """A throw is its sure dice, as "d12=7", and the doubt about each of the others."""
    return [" ".join(sorted(die.doubt or f"{die.kind}={die.value}" for die in throw.dice)) for throw in throws]


def seen(camera, wanted=1, tray=None):
    """By the printed tower, which knows that it looks straight down."""
    return words(throws_in(camera.frames(), wanted, tray, PRINTED_TOWER))


def at_rate(images, fps=30):
    return (Frame(image, number / fps) for number, image in enumerate(images))
