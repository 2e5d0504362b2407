"""Looks at proposed dice, as often as it takes to be sure of each or to give up."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from vision.detection.colours import name_colour
from vision.detection.confidence import CONFIDENCE_FILE, FACTORS, TO_FACES, Confidence, Evidence, Verdict
from vision.detection.faces import read_faces, take_count
from vision.detection.finding import Proposal
from vision.detection.labels import FUDGE_READINGS, READINGS, Shape
from vision.detection.models import Models
from vision.detection.posing import Prediction, count, heed_cues, pose
from vision.die import FACES, SURE_FROM, Array, Die, Doubt, Image
from vision.geometry.crops import Crop
from vision.geometry.level import Level

SETTLED_FROM = 0.985
"""A reading this confident needs no further look."""
LEAST_BELIEF = 0.3
"""A thing that is less likely to be a die is not reported."""
_NO_DIE_FROM = 0.97
_VIEWS = ((0, 1.0), (135, 1.06), (250, 0.95))  # the turn and zoom of each look by the poser
_FUDGE = np.eye(len(READINGS))[FUDGE_READINGS]
_FUDGE[0, READINGS.index((Shape.D6, 1))] = 1  # on a Fudge die, a bar is a minus
_NO_FUDGE = list(np.zeros((len(_FUDGE), 1)))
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
        _weigh(found, level)
        for turn, zoom in _VIEWS:
            if not (unsettled := [each for each in found if careful or not self._is_settled(each)]):
                break
            wanted = [Crop(each.predictions[-1].centre, each.predictions[-1].size * zoom, turn) for each in unsettled]
            for each, prediction in zip(unsettled, pose(image, wanted, self.models.poser), strict=True):
                each.posed.append(prediction)
                heed_cues(each.posed)
            _weigh(found, level)
            read_faces([each.posed[-1] for each in unsettled], self.models.face)
        return found

    def judge(self, evidence: Evidence) -> Die | None:
        """None when it shows no die."""
        (chances, best, factors), first = self._verdict(evidence), evidence.predictions[0]
        may_be_fudge = chances.sum() < 0.98 and evidence.chances[FUDGE_READINGS].sum() > 0.02
        as_fudge = [self._factors(evidence, sign) for sign in _FUDGE] if may_be_fudge else _NO_FUDGE
        if max(each[0] for each in (factors, *as_fudge)) < LEAST_BELIEF:
            return None
        confidence, (colour, could_be) = float(factors.prod()), name_colour(evidence.predictions[-1])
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
            fudge=tuple(float(each.prod()) for each in as_fudge),
            pose=replace(first.pose, shows=shows),
        )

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
        return [prediction for prediction, _ in counts]

    def _verdict(self, evidence: Evidence) -> Verdict:
        if not evidence.verdict:
            best = int((chances := evidence.chances @ TO_FACES).argmax())
            evidence.verdict = Verdict(chances, best, self._factors(evidence, TO_FACES[:, best]))
        return evidence.verdict

    def _factors(self, evidence: Evidence, readings: Array) -> Array:
        return self.confidence.factors(evidence.features(readings))

    def _is_settled(self, evidence: Evidence) -> bool:
        if all(each.shapes[Shape.NO_DIE] > _NO_DIE_FROM for each in evidence.predictions):
            return bool(evidence.posed) or evidence.score < 0.5
        if not evidence.posed and evidence.counted.shape is not Shape.PIPPED:
            return False
        return bool(self._verdict(evidence).factors.prod() >= SETTLED_FROM)


def _weigh(found: Sequence[Evidence], level: Level) -> None:
    """Choose tops. The dice in one picture share a level, so each is judged by what the others show of it."""
    votes: list[Array] = []
    for evidence in found:
        first = evidence.predictions[0]
        posed = first.shapes[Shape.D4 : Shape.ODD].sum() if evidence.posed else first.shapes[Shape.PIPPED]
        votes.append(1 + posed * (first.pose.likelihood() - 1) if len(found) > 1 else np.ones(1))
    shared = level.given(votes)
    for evidence, vote in zip(found, votes, strict=True):
        others, evidence.verdict = shared.reweighted(shared.weights / vote), None
        for prediction in evidence.predictions:
            prediction.tops = others.tops(prediction.pose) + 1e-12
            prediction.cautious_tops = others.tops(prediction.pose, cautious=True) + 1e-12


def _doubt(factors: Array) -> Doubt:
    """A flaw that people can see and mend is named before a mere failure to read."""
    flaws = [index for index in range(len(factors) - 1, 2, -1) if factors[index] < 0.5]
    return _DOUBTS[flaws[0] if flaws else int(factors.argmin())]


def _was_badly_aimed(prediction: Prediction) -> bool:
    slip = math.dist(prediction.centre, prediction.crop.centre) / prediction.size
    zoom = abs(math.log(prediction.size / prediction.crop.size))
    return prediction.shapes[Shape.NO_DIE] < _NO_DIE_FROM and (slip > 0.1 or zoom > 0.18)
