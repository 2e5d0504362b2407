"""Pixels to dice: find, pose, read, doubt."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from engine.kinds import Kind
from vision.detection.detector import Detector
from vision.detection.finding import (
    FOUND_FROM,
    NEAREST,
    Proposal,
    coarse_proposals,
    needs_zoom,
    propose,
    with_neighbours,
)
from vision.detection.models import SHIPPED
from vision.detection.overlaps import without_repeats
from vision.detection.posing import Prediction
from vision.die import Box, Die, Image
from vision.geometry.level import ANY_PHOTO, Level

_READ_FROM = 0.6
_NUMERALS_A_DIE = 2.4


class Taught(Protocol):
    def recognise(self, prediction: Prediction, die: Die | None, level: Level) -> Die | None:
        """The die to report, given the general reading. That is None where the networks see no die."""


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
        finder, proposals = self.detector.models.finder, self.proposals(image) if proposals is None else proposals
        dice = self._read(image, proposals, level)
        if needs_zoom(image, _explained(dice)):
            dice += self._read(image, _fresh(propose(image, finder, NEAREST), dice), level)
        explained = _explained(dice)
        parts = [each for each in proposals if not any(die.holds(each) for die in explained)]
        if not explained or sum(each.score for each in parts) > len(explained):
            parts.sort(key=lambda each: (not any(Proposal.of(die.box).holds(each) for die in dice), -each.size))
            wholes = self._read(image, _fresh(coarse_proposals(image, parts, finder), dice), level)
            # A blurred tray with one die in it is a face with one pip, but to the finder.
            wholes = [die for die in wholes if (die.kind, die.value) != (Kind.D6, 1)]
            dice += [die for die in wholes if die.clarity > _READ_FROM / 2 or _holds_any(die, dice)]
        return without_repeats([die for die in dice if die.box.size < widest])

    def find(self, image: Image) -> list[Box]:
        """Where dice probably are. Quicker than `read`, and less careful."""
        likely = [each for each in self.proposals(image) if each.score > FOUND_FROM]
        wholes = [each for each in likely if not any(big.suppresses(each) for big in likely)]
        return [each.box for each in with_neighbours(image, wholes, self.detector.models)]

    def read_at(self, image: Image, boxes: Sequence[Box], level: Level = ANY_PHOTO) -> list[Die]:
        """The dice at these places, from left to right. A box with no die in it gives nothing."""
        places = [Proposal.of(box) for box in boxes]
        dice = self._read(image, places, level)
        # On a table of its own colour, a die shows as its numeral.
        unread = [each for each in places if not any(Proposal.of(die.box).holds(each) for die in dice)]
        wider = self._read(image, [each._replace(size=each.size * _NUMERALS_A_DIE) for each in unread], level)
        dice += [die for die in wider if die.sure and any(map(Proposal.of(die.box).holds, unread))]
        return without_repeats(dice)

    def proposals(self, image: Image) -> list[Proposal]:
        """Everything that may be a die, likeliest first."""
        if image.ndim != 3 or image.shape[2] != 3 or image.dtype != np.uint8 or not image.size:
            raise ValueError(f"an image must be rows x columns x 3 of uint8, not {image.shape} of {image.dtype}")
        return propose(image, self.detector.models.finder)

    def _read(self, image: Image, proposals: Sequence[Proposal], level: Level) -> list[Die]:
        # A large die's numerals and pips look a little like dice. Once it is read, they need no look of their own.
        holders = {each: [big for big in proposals if big.suppresses(each)] for each in proposals}
        found = self._judge(image, [each for each in proposals if not holders[each]], level)
        read = {proposal for proposal, die in found.items() if die.clarity > _READ_FROM}
        found |= self._judge(
            image, [each for each in proposals if holders[each] and read.isdisjoint(holders[each])], level
        )
        return list(found.values())

    def _judge(self, image: Image, proposals: Sequence[Proposal], level: Level) -> dict[Proposal, Die]:
        found: dict[Proposal, Die] = {}
        if not proposals:
            return found
        for proposal, evidence in zip(proposals, self.detector.examine(image, proposals, level), strict=True):
            die = self.detector.judge(evidence)
            if die := self.taught.recognise(evidence.steadiest, die, level) if self.taught else die:
                found[proposal] = die
        return found


def _explained(dice: Sequence[Die]) -> list[Proposal]:
    return [Proposal.of(die.box) for die in dice if die.clarity > _READ_FROM]


def _holds_any(whole: Die, dice: Sequence[Die]) -> bool:
    return any(Proposal.of(whole.box).holds(Proposal.of(die.box)) for die in dice)


def _fresh(proposals: Sequence[Proposal], dice: Sequence[Die]) -> list[Proposal]:
    explained = _explained(dice)
    return [each for each in proposals if not any(map(each.repeats, explained))]
