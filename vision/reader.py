"""Pixels to dice: find, pose, read, doubt."""

import math
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from vision.detection.confidence import Confidence, Evidence
from vision.detection.detector import Detector, is_reported
from vision.detection.finding import (
    FOUND_FROM,
    LIKELY_SCORE,
    Proposal,
    are_distant,
    propose,
    propose_thoroughly,
    with_neighbours,
)
from vision.detection.models import SHIPPED
from vision.detection.overlaps import without_repeats
from vision.die import Box, Die, Image
from vision.geometry.level import ANY_PHOTO, Level

_A_PART = 0.7


class Taught(Protocol):
    def recognise(
        self, found: Sequence[Evidence], dice: Sequence[Die], confidence: Confidence, level: Level
    ) -> list[Die]:
        """The readings of the things found, given the general reader's best guess at each."""


class Reader:
    """Reads the dice in a frame or photo. It remembers nothing, so one reader may serve several threads.

    Without a `level`, a picture is a lone photo, and only its own dice say which way is up.
    """

    def __init__(self, taught: Taught | None = None, models: Path = SHIPPED) -> None:
        self.taught = taught
        self.detector = Detector(models)

    def read(
        self,
        image: Image,
        level: Level = ANY_PHOTO,
        proposals: Sequence[Proposal] | None = None,
        widest: float = math.inf,
    ) -> list[Die]:
        """Every die in the image, from left to right. Nothing over `widest` pixels is taken for one."""
        dice = self._judge(self.examine(image, level, proposals), level)
        return without_repeats([die for die in dice if die.box.size < widest])

    def examine(self, image: Image, level: Level, proposals: Sequence[Proposal] | None = None) -> list[Evidence]:
        """What the small networks make of everything in the image that may be a die."""
        proposals = self.proposals(image) if proposals is None else proposals
        found = self._examine(image, proposals, level)
        legible = self._legible(found)
        marks = [Proposal.of(each.counted.box, each.score) for each in found if self.detector.may_be_part(each)]
        more = [each.widened for each in marks if _may_be_part(each, legible)]
        left_over = [each for each in proposals if each.score > LIKELY_SCORE and _may_be_part(each, legible)]
        if left_over or are_distant(image, legible):
            more += propose_thoroughly(image, self.detector.models.finder, legible)
            more += [each.narrowed for each in left_over]
        fresh = [each for each in more if not any(map(each.repeats, [*proposals, *legible]))]
        return found + self._examine(image, fresh, level, found)

    def find(self, image: Image) -> list[Box]:
        """Where dice probably are. Quicker than `read`, and less careful."""
        proposals = self.proposals(image)
        huge = min(image.shape[:2]) / 2  # an empty tray looks a little like one huge die
        likely = [each for each in proposals if each.score > (LIKELY_SCORE if each.size > huge else FOUND_FROM)]
        return [each.box for each in with_neighbours(image, likely, self.detector.models)]

    def read_at(self, image: Image, boxes: Sequence[Box], level: Level = ANY_PHOTO) -> list[Die]:
        """The dice at these places, from left to right. A box with no die in it gives nothing."""
        places = [Proposal.of(box) for box in boxes]
        dice = self._judge(self._examine(image, places, level), level)
        # On a table of its own colour, a die shows as its numeral.
        unread = [each for each in places if not any(Proposal.of(die.box).holds(each) for die in dice)]
        wider = self._examine(image, [each.widened for each in unread], level)
        dice += [die for die in self._judge(wider, level) if die.sure and any(map(Proposal.of(die.box).holds, unread))]
        return without_repeats(dice)

    def proposals(self, image: Image) -> list[Proposal]:
        """Everything that may be a die, likeliest first."""
        if image.ndim != 3 or image.shape[2] != 3 or image.dtype != np.uint8 or not image.size:
            raise ValueError(f"an image must be rows x columns x 3 of uint8, not {image.shape} of {image.dtype}")
        return propose(image, self.detector.models.finder)

    def _examine(
        self, image: Image, proposals: Sequence[Proposal], level: Level, beside: Sequence[Evidence] = ()
    ) -> list[Evidence]:
        """A die's marks look a little like dice, and a group of dice like one die. These wait, and may be explained."""
        known = [*proposals, *self._legible(beside)] if proposals else []
        waiting = [each for each in proposals if each.is_part_or_group(known)]
        found = self.detector.examine(image, [each for each in proposals if each not in waiting], level, beside=beside)
        if waiting:
            dice = self._legible([*beside, *found])
            waiting = [each for each in waiting if not each.is_part_or_group(dice)]
            found += self.detector.examine(image, waiting, level, beside=[*beside, *found])
        return found

    def _legible(self, found: Sequence[Evidence]) -> list[Proposal]:
        """The places of those that are dice with a face that can be read."""
        return [Proposal.of(each.predictions[0].box) for each in found if self.detector.is_legible(each)]

    def _judge(self, found: Sequence[Evidence], level: Level) -> list[Die]:
        self.detector.ask_second_opinions(found, level)
        guesses = {each: die for each in found if (die := self.detector.guess(each))}
        dice = list(guesses.values())
        if self.taught:
            dice = self.taught.recognise(list(guesses), dice, self.detector.confidence, level)
        return list(filter(is_reported, dice))


def _may_be_part(place: Proposal, dice: Sequence[Proposal]) -> bool:
    """Whether it may be part of a die that has been missed. It is not, if it is as large as most of these dice."""
    is_small = len(dice) < 3 or place.size < statistics.median(die.size for die in dice) * _A_PART
    return is_small and not any(die.holds(place) for die in dice)
