"""Pixels to dice: find, pose, read, doubt."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from vision.die import Box, Die, Image
from vision.labels import Shape
from vision.reading.faces import Look, read_faces
from vision.reading.finding import Candidate, find_candidates, needs_zoom, second_thoughts
from vision.reading.models import SHIPPED, Models
from vision.reading.overlaps import without_repeats
from vision.reading.posing import Aim, Sighting, pose, steadiest
from vision.reading.verdict import judge, next_aims, wider_views

LIKELY_HEAT = 0.35


class Taught(Protocol):
    def recognise(self, sighting: Sighting, die: Die | None) -> Die | None:
        """The die to report, given the general reading. That is None where the networks see no die."""


class Reader:
    """Reads the dice in a frame or photo, with no calibration. One reader may serve several threads."""

    def __init__(self, taught: Taught | None = None, models: Path = SHIPPED) -> None:
        self.taught = taught
        self._models = Models(models)

    def read(self, image: Image) -> list[Die]:
        """Every die in the image, from left to right."""
        candidates = self._candidates(image)
        dice = self._read(image, candidates)
        explained = _readable(dice)
        if needs_zoom(image, explained):
            closer = find_candidates(image, self._models.finder, zoom=2)
            dice += self._read(image, [each for each in closer if not any(map(each.repeats, explained))])
            explained = _readable(dice)
        parts = [each for each in candidates if not any(die.holds(each) for die in explained)]
        if not explained or sum(each.heat for each in parts) > len(explained):
            wholes = second_thoughts(image, parts, self._models.finder)
            dice += self._read(image, [each for each in wholes if not any(map(each.repeats, explained))])
        return without_repeats(dice)

    def find(self, image: Image) -> list[Box]:
        """Where dice probably are. Quicker than `read`, and less careful."""
        likely = [each for each in self._candidates(image) if each.heat > LIKELY_HEAT]
        return [each.box for each in likely if not any(big.outshines(each) for big in likely)]

    def read_at(self, image: Image, boxes: Sequence[Box]) -> list[Die]:
        """The dice at these places, from left to right. A box with no die in it gives nothing."""
        return without_repeats(self._read(image, [Candidate.of(box) for box in boxes]))

    def sightings(self, image: Image) -> list[Sighting]:
        """The pose of everything that may be a die, likeliest first."""
        return self._sight(image, self._candidates(image))

    def looks(self, image: Image, candidates: Sequence[Candidate]) -> list[list[Look]]:
        """For each candidate, as many looks as it takes to be sure, or to give up."""
        looks = [[look] for look in read_faces(self._sight(image, candidates), self._models)]
        while wanted := [(each, aim) for each in looks for aim in next_aims(each)]:
            further = read_faces(pose(image, [aim for _, aim in wanted], self._models.poser), self._models)
            for (each, _), look in zip(wanted, further, strict=True):
                each.append(look)
        return looks

    def _candidates(self, image: Image) -> list[Candidate]:
        if image.ndim != 3 or image.shape[2] != 3 or image.dtype != np.uint8 or not image.size:
            raise ValueError(f"an image must be rows x columns x 3 of uint8, not {image.shape} of {image.dtype}")
        return find_candidates(image, self._models.finder)

    def _sight(self, image: Image, candidates: Sequence[Candidate]) -> list[Sighting]:
        sightings = pose(image, [Aim(np.array(each[:2]), each.size) for each in candidates], self._models.poser)
        missed = [index for index, sighting in enumerate(sightings) if _was_badly_aimed(sighting)]
        again = pose(image, [Aim(sightings[i].centre, sightings[i].size) for i in missed], self._models.poser)
        for index, sighting in zip(missed, again, strict=True):
            sightings[index] = sighting
        return sightings

    def _read(self, image: Image, candidates: Sequence[Candidate]) -> list[Die]:
        # A large die's numerals and pips look a little like dice. Once it is read, they need no look of their own.
        holders = {each: [big for big in candidates if big.outshines(each)] for each in candidates}
        found = self._judge(image, [each for each in candidates if not holders[each]])
        sure = {candidate for candidate, die in found.items() if die.sure}
        found |= self._judge(image, [each for each in candidates if holders[each] and sure.isdisjoint(holders[each])])
        return list(found.values())

    def _judge(self, image: Image, candidates: Sequence[Candidate], widen: bool = True) -> dict[Candidate, Die]:
        found, wider = {}, []
        for candidate, looks in zip(candidates, self.looks(image, candidates), strict=True):
            die = judge(looks, candidate.heat)
            if self.taught:
                die = self.taught.recognise(steadiest([look.sighting for look in looks]), die)
            if die:
                found[candidate] = die
            elif widen:
                wider += wider_views(candidate, looks[0].sighting)
        return found | self._judge(image, wider, widen=False) if wider else found


def _readable(dice: Sequence[Die]) -> list[Candidate]:
    return [Candidate.of(die.box) for die in dice if die.confidence > 0.6]


def _was_badly_aimed(sighting: Sighting) -> bool:
    slip = math.dist(sighting.centre, sighting.aim.centre) / sighting.size
    return sighting.shapes[Shape.NO_DIE] < 0.9 and (
        slip > 0.09 or abs(math.log(sighting.size / sighting.aim.size)) > 0.16
    )
