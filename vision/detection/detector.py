"""Looks at proposed dice, as often as it takes to be sure of each or to give up."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from vision.detection.colours import name_colour
from vision.detection.confidence import CONFIDENCE_FILE, FACTORS, LIKELY_SCORE, TO_FACES, Confidence, Evidence, Verdict
from vision.detection.faces import confirm_ones, read_faces, take_count
from vision.detection.finding import DEFAULT_SCORE, SMALLEST, Proposal
from vision.detection.labels import FUDGE_READINGS, READINGS, Shape
from vision.detection.levelling import heed_cues, read_cues
from vision.detection.models import Models
from vision.detection.posing import Prediction, count, pose
from vision.die import FACES, SURE_FROM, Array, Die, Doubt, Image
from vision.geometry.crops import Crop
from vision.geometry.level import Level

SETTLED_FROM, COUNTED_FROM = 0.98, 0.96
"""A reading this confident needs no further look. The second is for pips, which are quickly counted."""
LEAST_BELIEF, LEAST_CONFIDENCE = 0.8, 0.15
"""A thing is reported if it is this likely to be a die, or can be read with this confidence."""
_DISMISSED_BELOW = 0.08
_NO_DIE_FROM, _PLAINLY_UP = 0.97, 0.997
_VIEWS = ((0, 1.0), (135, 1.06), (250, 0.95))  # the turn and zoom of each look by the poser
_FUDGE = np.eye(len(READINGS))[FUDGE_READINGS]
_FUDGE[0, READINGS.index((Shape.D6, 1))] = 1  # on a Fudge die, a bar is a minus
_DOUBTS = [Doubt.UNREADABLE, *map(Doubt, list(FACTORS)[1:])]


class Detector:
    def __init__(self, folder: Path) -> None:
        self.models = Models(folder)
        self.confidence = Confidence.load(folder / CONFIDENCE_FILE)

    def examine(
        self, image: Image, proposals: Sequence[Proposal], level: Level, careful: bool = False
    ) -> list[Evidence]:
        """`careful` takes every look, however plain the die."""
        found = [
            Evidence(each.score, counted)
            for each, counted in zip(proposals, self._count(image, proposals), strict=True)
        ]
        everything, found = found, [each for each in found if careful or not _is_clutter(each)]
        _weigh(found, level)
        for turn, zoom in _VIEWS:
            if not (unsettled := [each for each in found if careful or not self._is_settled(each)]):
                break
            wanted = [Crop(each.predictions[-1].centre, each.predictions[-1].size * zoom, turn) for each in unsettled]
            for each, prediction in zip(unsettled, pose(image, wanted, self.models.poser), strict=True):
                each.posed.append(prediction)
                if each.cues is not None:
                    heed_cues(prediction, each.cues)
            _weigh(found, level)
            if not turn:
                self._level([each for each in unsettled if _may_lie_otherwise(each.posed[0])], found, level)
            read_faces([each.posed[-1] for each in unsettled], self.models.face)
            if not turn and len(found) > 1 and not level.known:  # now that they have been read, they can vote
                _weigh(found, level)
        return everything

    def judge(self, evidence: Evidence) -> Die | None:
        """None when it shows no die."""
        if (first := evidence.predictions[0]).box.size <= SMALLEST or _is_clutter(evidence):
            return None
        chances, best, factors = self._verdict(evidence)
        may_be_fudge = chances.sum() < 0.98 and evidence.chances[FUDGE_READINGS].sum() > 0.02
        fudge = tuple(float(self._factors(evidence, sign).prod()) if may_be_fudge else 0.0 for sign in _FUDGE)
        minus, blank, plus = fudge  # any square patch is a little like a blank
        if max(factors[0], blank) < LEAST_BELIEF and max(factors.prod(), minus, plus) < LEAST_CONFIDENCE:
            return None
        confidence = float(factors.prod() * (chances[best] if may_be_fudge else 1))  # a 1 may be a minus
        colour, could_be = name_colour(evidence.predictions[-1])
        likeliest = zip(first.values.argmax(axis=1).tolist(), first.values.max(axis=1).tolist(), strict=True)
        shows = tuple(READINGS[reading][1] if chance > 0.3 else None for reading, chance in likeliest)
        return Die(
            *FACES[best],
            confidence,
            colour,
            first.inside,
            doubt=None if confidence >= SURE_FROM else _doubt(factors),
            could_be=could_be,
            chances=chances,
            fudge=fudge,
            pose=replace(first.pose, shows=shows),
        )

    def _level(self, doubtful: Sequence[Evidence], found: Sequence[Evidence], level: Level) -> None:
        if doubtful:
            looks = [each.posed[0] for each in doubtful]
            for each, look, cues in zip(doubtful, looks, read_cues(looks, self.models.leveller), strict=True):
                each.cues = cues
                heed_cues(look, cues)
            _weigh(found, level)

    def _count(self, image: Image, proposals: Sequence[Proposal]) -> list[Prediction]:
        counts = count(image, [each.crop for each in proposals], self.models.counter)
        missed = [index for index, (prediction, _) in enumerate(counts) if _was_badly_aimed(prediction)]
        again = count(
            image, [Crop(counts[index][0].centre, counts[index][0].size) for index in missed], self.models.counter
        )
        for index, better in zip(missed, again, strict=True):
            counts[index] = better
        for prediction, pips in counts:
            take_count(prediction, pips)
        confirm_ones(counted := [prediction for prediction, _ in counts], self.models.face)
        return counted

    def _verdict(self, evidence: Evidence) -> Verdict:
        if not evidence.verdict:
            best = int((chances := evidence.chances @ TO_FACES).argmax())
            evidence.verdict = Verdict(chances, best, self._factors(evidence, TO_FACES[:, best]))
        return evidence.verdict

    def _factors(self, evidence: Evidence, readings: Array) -> Array:
        return self.confidence.factors(evidence.features(readings))

    def _is_settled(self, evidence: Evidence) -> bool:
        factors = self._verdict(evidence).factors
        if evidence.posed and min(factors[0], factors[-1]) < _DISMISSED_BELOW:  # no die, or cut off
            return True
        if factors[0] < _DISMISSED_BELOW:
            return evidence.score < DEFAULT_SCORE
        return bool(factors.prod() >= (SETTLED_FROM if evidence.posed else COUNTED_FROM))


def _is_clutter(evidence: Evidence) -> bool:
    """So plainly that the confidence need not be worked out."""
    return not evidence.posed and evidence.score < DEFAULT_SCORE and evidence.counted.shapes[Shape.NO_DIE] > 0.99


def _weigh(found: Sequence[Evidence], level: Level) -> None:
    """Choose tops. The dice in one picture share a level, so each is judged by what the others show of it."""
    votes: list[Array | None] = [None] * len(found)
    if len(found) > 1 and not level.known:  # a heap of cocked dice must not outvote what is known
        voters, cast = _votes(found)
        votes, level = [cast.get(each) for each in voters], level.given(list(cast.values()))
    for evidence, vote in zip(found, votes, strict=True):
        others, evidence.verdict = level if vote is None else level.reweighted(level.weights / vote), None
        for prediction in evidence.predictions:
            prediction.tops, prediction.cautious_tops = others.both_tops(prediction.pose) + 1e-12


def _votes(found: Sequence[Evidence]) -> tuple[list[int], dict[int, Array]]:
    """Who votes for each, and what they say of the level. One die may be found twice, or in parts, and has one vote."""
    looks = [each.predictions[0] for each in found]
    legible, places = [_legible(each) for each in looks], [each.centre.tolist() for each in looks]
    voters: dict[int, int] = {}
    for own in sorted(range(len(found)), key=lambda index: -looks[index].size * legible[index]):
        near = (
            x for x in voters.values() if math.dist(places[x], places[own]) <= max(looks[x].size, looks[own].size) / 2
        )
        voters[own] = next(near, own)
    heard = [x for x in voters if voters[x] == x and found[x].score > LIKELY_SCORE and legible[x] > 0.8]
    return [voters[x] for x in range(len(found))], {x: looks[x].pose.likelihood() + (1 / legible[x] - 1) for x in heard}


def _may_lie_otherwise(prediction: Prediction) -> bool:
    return prediction.top_share < _PLAINLY_UP * prediction.tops.sum() and prediction.shapes[Shape.NO_DIE] < _NO_DIE_FROM


def _legible(prediction: Prediction) -> float:
    """The chance that it is a die with a numbered face. Clutter must have no say in the level."""
    return float(prediction.values[:, : FUDGE_READINGS.start].sum(axis=1).max() * (1 - prediction.shapes[Shape.NO_DIE]))


def _doubt(factors: Array) -> Doubt:
    """A flaw that people can see and mend is named before a mere failure to read."""
    flaws = [index for index in range(len(factors) - 1, 2, -1) if factors[index] < 0.5]
    return _DOUBTS[flaws[0] if flaws else int(factors.argmin())]


def _was_badly_aimed(prediction: Prediction) -> bool:
    slip = math.dist(prediction.centre, prediction.crop.centre) / prediction.size
    zoom = abs(math.log(prediction.size / prediction.crop.size))
    return prediction.shapes[Shape.NO_DIE] < _NO_DIE_FROM and (slip > 0.1 or zoom > 0.18)
