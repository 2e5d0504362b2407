"""A reader for a camera that stays where it is. It learns the level, and the size of dice, from ordinary throws."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from vision.detection.finding import LIKELY_SCORE
from vision.die import Array, Box, Die, Doubt, Image
from vision.geometry.background import Background
from vision.geometry.level import ANY_FIXED_CAMERA, Level
from vision.reader import Reader

CHANCE_OF_A_MOVE = {True: 0.001, None: 0.1, False: 1}
"""Between two throws, if the background is the same, shows too little to tell, or differs."""
_LEGIBLE = 0.2
_SIZE_RANGE = 3  # no die is this many times as wide as the usual one


@dataclass(frozen=True)
class Viewpoint:
    """What is known of where the camera is."""

    level: Level
    background: Background | None = None
    die_size: float | None = None
    """In picture widths."""
    borrowed: bool = False
    """It was learned from another source of pictures, so it holds only if the background is plainly the same."""


class FixedCamera:
    """Reading changes nothing. Give each throw to `learn`, and each answer about its dice to `confirm`."""

    def __init__(self, reader: Reader, start: Level = ANY_FIXED_CAMERA, known: Viewpoint | None = None) -> None:
        """`start` is what is believed of a camera that has just been put up, or moved."""
        self.reader, self._start = reader, start
        self.viewpoint = self._expected = self._before_throw = known or Viewpoint(start)
        self._answers: dict[Die, int | None] = {}
        self._found: list[Box] = []
        self._width, self._certain = 1, False

    def read(self, image: Image) -> list[Die]:
        proposals = self.reader.proposals(image)
        level = self.level_of(image, [each.box for each in proposals if each.score > LIKELY_SCORE])
        return self.reader.read(image, level, proposals, self._widest)

    def find(self, image: Image) -> list[Box]:
        self._found = self.reader.find(image)
        return self._found

    def read_at(self, image: Image, boxes: Sequence[Box]) -> list[Die]:
        level = self.level_of(image, [*self._found, *boxes])
        return self.reader.read_at(image, [box for box in boxes if box.size < self._widest], level)

    def level_of(self, image: Image, dice: Sequence[Box]) -> Level:
        """What is believed of this picture before its dice are read. The camera may have moved since the last throw."""
        known, self._width = self.viewpoint, image.shape[1]
        widest = self._width * min((known.die_size or math.inf) * _SIZE_RANGE, 0.5)  # a tray must not hide it all
        background = Background.of(image, [box for box in dice if box.size < widest])
        same = known.background.is_same(background) if known.background else False
        level = known.level.mixed(self._start, CHANCE_OF_A_MOVE[bool(same) if known.borrowed else same])
        self._expected = Viewpoint(level, background, known.die_size if same else None)
        return level

    def learn(self, dice: Sequence[Die], certain: bool = False) -> None:
        """Take in the dice of a throw that has just been read. `certain` if they are dice, legible or not."""
        self._before_throw, self._answers, self._certain = self._expected, dict.fromkeys(dice), certain
        if sizes := [die.box.size / self._width for die in dice if die.sure]:
            usual = self._expected.die_size or sizes[0]
            self._before_throw = replace(self._expected, die_size=0.8 * usual + 0.2 * statistics.median(sizes))
        self._update()

    @property
    def level_at_throw(self) -> Level:
        """What the latest throw was read under."""
        return self._before_throw.level

    def tilt_given(self, dice: Sequence[Die]) -> float | None:
        """The camera's degrees off vertical, were these dice, which have just been read, learned from."""
        return self._expected.level.given(_likelihoods(dict.fromkeys(dice))).tilt

    def confirm(self, is_it: Callable[[Die], bool], value: int | None) -> None:
        """Take a person's word for one die of the latest throw. None takes it back."""
        if die := next(filter(is_it, self._answers), None):
            self._answers[die] = value
            self._update()

    def _update(self) -> None:
        level = self._before_throw.level.given(_likelihoods(self._answers, self._certain))
        self.viewpoint = replace(self._before_throw, level=level)

    @property
    def _widest(self) -> float:
        return (self._expected.die_size or math.inf) * self._width * _SIZE_RANGE


def _likelihoods(answers: dict[Die, int | None], certain: bool = False) -> list[Array]:
    """Clutter, and a die that may not lie on the table or is partly hidden, say nothing about the level."""
    unfit = (Doubt.STACKED, Doubt.COVERED, Doubt.CUT_OFF)
    told = {die: value for die, value in answers.items() if certain or value is not None or die.confidence > _LEGIBLE}
    return [die.pose.likelihood(value) for die, value in told.items() if die.pose and die.doubt not in unfit]
