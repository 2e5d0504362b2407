"""Looks at proposed dice, as often as it takes to be sure of each or to give up."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from vision.detection.colours import name_colour
from vision.detection.confidence import CONFIDENCE_FILE, FACTORS, TO_FACES, WRONG_KIND, Confidence, Evidence, Verdict
from vision.detection.expert import consult_expert
from vision.detection.faces import confirm_ones, read_faces, take_count
from vision.detection.finding import DEFAULT_SCORE, FOUND_FROM, LIKELY_SCORE, SMALLEST, Proposal
from vision.detection.labels import FUDGE_READINGS, READINGS, Shape
from vision.detection.levelling import heed_cues, read_cues
from vision.detection.models import Models
from vision.detection.ocr import consult_recogniser
from vision.detection.posing import Prediction, count, pose
from vision.die import FACES, SURE_FROM, Array, Die, Doubt, Image
from vision.geometry.crops import Crop
from vision.geometry.level import Level

SETTLED_FROM, COUNTED_FROM = 0.98, 0.96
"""A reading this confident needs no further look. The second is for pips, which are quickly counted."""
LEAST_PRESENCE, SURE_PLACE = 0.6, 0.74
"""A thing is reported if it is this likely to be a die, or if the finder scores it this high and it is not hopeless."""
CLEAR_FROM = 0.99
"""A numeral this clear needs no second opinion, whatever else is in doubt."""
_DISMISSED_BELOW, _LIKELY_DIE = 0.08, 0.3
_NO_DIE_FROM, _PLAINLY_UP = 0.97, 0.997
_VIEWS = ((0, 1.0), (135, 1.06), (250, 0.95), (60, 0.97), (195, 1.03))  # the turn and zoom of each look by the poser
_USUAL_LOOKS = 3  # the rest are for a legible die whose kind is in doubt
_RETRIES, _CREEP = 2, 1.2
"""How often a badly aimed look is taken again, and the growth over all looks at which a die is examined afresh."""
_LEAST_SHARE = 1 / 40  # of the frame's width
_COVERED_FROM = 0.75
"""Clutter looks like a covered die, so a thing that is less likely to be a die is only called unreadable."""
_LEAST_TRAY = 10 * SMALLEST  # in pixels, for its pips to be dice
_FUDGE = np.eye(len(READINGS))[FUDGE_READINGS]
_FUDGE[0, READINGS.index((Shape.D6, 1))] = 1  # on a Fudge die, a bar is a minus
_DOUBTS = [name if isinstance(name, Doubt) else Doubt.UNREADABLE for name in FACTORS]
_KIND, _VALUE, _TILT = (list(FACTORS).index(name) for name in (WRONG_KIND, Doubt.UNREADABLE, Doubt.TILT))


class Detector:
    def __init__(self, folder: Path) -> None:
        self.models = Models(folder)
        self.confidence = Confidence.load(folder / CONFIDENCE_FILE)

    def examine(
        self,
        image: Image,
        proposals: Sequence[Proposal],
        level: Level,
        careful: bool = False,
        beside: Sequence[Evidence] = (),
    ) -> list[Evidence]:
        """`careful` takes every look, however plain the die. Things `beside` them in the picture share their level."""
        found = self._look(image, proposals, level, careful, beside)
        # Where the looks crept from a part of a die to the whole of it, the early ones are worthless.
        crept = [each for each in found if _has_crept(each) and self._verdict(each).factors[0] > LEAST_PRESENCE]
        wholes = [Proposal.of(each.posed[-1].box, each.score)._replace(size=each.posed[-1].size) for each in crept]
        for each in crept:
            each.is_repeat = True
        return found + self._look(image, wholes, level, careful, [*beside, *found])

    def _look(
        self, image: Image, proposals: Sequence[Proposal], level: Level, careful: bool, beside: Sequence[Evidence]
    ) -> list[Evidence]:
        if not proposals:
            return []
        counts = self._count(image, proposals)
        new = [Evidence(each.score, counted) for each, counted in zip(proposals, counts, strict=True)]
        _weigh(found := [each for each in (*beside, *new) if careful or _may_be_die(each)], level)
        for turn, zoom in _VIEWS[: _USUAL_LOOKS if careful else None]:
            if not (unsettled := [x for x in new if x in found and (careful or not self._is_settled(x))]):
                break
            wanted = [Crop(each.predictions[-1].centre, each.predictions[-1].size * zoom, turn) for each in unsettled]
            for each, prediction in zip(unsettled, self._pose(image, wanted), strict=True):
                each.posed.append(prediction)
                if each.cues is not None:
                    heed_cues(prediction, each.cues)
            for each in unsettled:
                each.is_repeat = not careful and any(_repeats(each, other) for other in found)
            found, unsettled = ([each for each in some if not each.is_repeat] for some in (found, unsettled))
            _weigh(found, level)
            if not turn:
                self._level([each for each in unsettled if _may_lie_otherwise(each.posed[0])], found, level)
            read_faces([each.posed[-1] for each in unsettled], self.models.face)
            if not turn and len(found) > 1 and not level.known:  # now that they have been read, they can vote
                _weigh(found, level)
        return new

    def ask_second_opinions(self, found: Sequence[Evidence], level: Level) -> None:
        """Have the large networks read the doubtful dice. They are slow, so each sees only what is still in doubt."""
        found = list(filter(_may_be_die, found))
        if doubtful := [each for each in found if self._is_in_doubt(each)]:
            for each in doubtful:
                consult_expert(each.steadiest, each.posed, self.models.expert)
            _weigh(found, level)  # a die that has become legible gains a vote
        for each in doubtful:
            if self._is_in_doubt(each):
                consult_recogniser(each.steadiest, each.posed, self.models.ocr)
                each.verdict = None

    def is_legible(self, evidence: Evidence, least: float = 0.5) -> bool:
        """Whether it is this likely to be a die with a face that has been read, however it lies."""
        return _may_be_die(evidence) and bool(self._verdict(evidence).factors[[0, _VALUE]].prod() > least)

    def may_be_part(self, evidence: Evidence) -> bool:
        """Whether it passed for a die at a glance, but has no face that can be read."""
        is_passed = _may_be_die(evidence) and evidence.counted.shapes[Shape.NO_DIE] < 0.5
        return bool(is_passed and not self.is_legible(evidence))

    def guess(self, evidence: Evidence) -> Die | None:
        """The best reading of a thing, were it a die. None for dust and plain clutter."""
        first = evidence.predictions[0]
        is_speck = first.box.size < first.image.shape[1] * _LEAST_SHARE and evidence.score < FOUND_FROM
        if first.box.size <= SMALLEST or not _may_be_die(evidence) or (is_speck and not self.is_legible(evidence)):
            return None
        chances, best, factors = self._verdict(evidence)
        may_be_fudge = chances.sum() < 0.98 and evidence.chances[FUDGE_READINGS].sum() > 0.02
        fudge = tuple(float(self._factors(evidence, sign).prod()) if may_be_fudge else 0.0 for sign in _FUDGE)
        confidence = float(factors.prod() * (chances[best] if may_be_fudge else 1))  # a 1 may be a minus
        colour, could_be = name_colour(evidence.predictions[-1])
        likeliest = zip(first.values.argmax(axis=1).tolist(), first.values.max(axis=1).tolist(), strict=True)
        shows = tuple(READINGS[reading][1] if chance > 0.3 else None for reading, chance in likeliest)
        return Die(
            *FACES[best],
            confidence,
            colour,
            first.inside,
            doubt=None if confidence >= SURE_FROM else doubt_of(factors),
            could_be=could_be,
            chances=chances,
            fudge=fudge,
            presence=max(float(factors[0]), *fudge, LEAST_PRESENCE * _is_sure_place(evidence)),
            pose=replace(first.pose, shows=shows),
        )

    def _level(self, doubtful: Sequence[Evidence], found: Sequence[Evidence], level: Level) -> None:
        if doubtful:
            looks = [each.posed[0] for each in doubtful]
            for each, look, cues in zip(doubtful, looks, read_cues(looks, self.models.leveller), strict=True):
                each.cues = cues
                heed_cues(look, cues)
            _weigh(found, level)

    def _pose(self, image: Image, wanted: Sequence[Crop]) -> list[Prediction]:
        """A look that missed its die is taken again, since it would spoil the mean of the good ones."""
        looks = pose(image, wanted, self.models.poser)
        for _ in range(_RETRIES):
            missed = [index for index, look in enumerate(looks) if _was_badly_aimed(look, _LIKELY_DIE)]
            again = [Crop(looks[index].centre, looks[index].size, wanted[index].turn) for index in missed]
            for index, better in zip(missed, pose(image, again, self.models.poser), strict=True):
                looks[index] = better
        return looks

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

    def _is_in_doubt(self, evidence: Evidence) -> bool:
        """Whether it is a likely die, whose value is not plainly read."""
        factors = self._verdict(evidence).factors
        is_unclear = factors[_VALUE] < CLEAR_FROM and factors.prod() < SETTLED_FROM
        return bool(evidence.posed and is_unclear and min(factors[0], factors[-1]) > _LIKELY_DIE)

    def _is_settled(self, evidence: Evidence) -> bool:
        factors = self._verdict(evidence).factors
        if evidence.posed and min(factors[0], factors[-1]) < _DISMISSED_BELOW:  # no die, or cut off
            return True
        if factors[0] < _DISMISSED_BELOW:
            return evidence.score < DEFAULT_SCORE
        if len(evidence.posed) >= _USUAL_LOOKS:
            return bool(factors[_KIND] >= SURE_FROM) or not self.is_legible(evidence)
        if evidence.posed:
            return bool(factors.prod() >= SETTLED_FROM)
        may_be_tray = evidence.counted.size > max(min(evidence.counted.image.shape[:2]) / 2, _LEAST_TRAY)
        return bool(factors.prod() >= COUNTED_FROM) and not may_be_tray


def is_reported(die: Die) -> bool:
    return die.presence >= LEAST_PRESENCE


def _is_sure_place(evidence: Evidence) -> bool:
    """At the finder's scale any square with a dot in it is a 1, so there its score proves nothing."""
    is_hopeless = all(each.shapes[Shape.NO_DIE] > _NO_DIE_FROM for each in (evidence.counted, *evidence.posed))
    return evidence.score > SURE_PLACE and evidence.one_pip < 0.5 and not is_hopeless


def _may_be_die(evidence: Evidence) -> bool:
    """It is neither a repeat, nor so plainly clutter that the confidence need not be worked out."""
    is_clutter = not evidence.posed and evidence.score < DEFAULT_SCORE and evidence.counted.shapes[Shape.NO_DIE] > 0.99
    return not (is_clutter or evidence.is_repeat)


def _repeats(evidence: Evidence, other: Evidence) -> bool:
    """Whether the poser has put it in the place of another thing, which it has looked at as often."""
    if other is evidence or other.is_repeat or len(other.posed) < len(evidence.posed):
        return False
    ours, theirs = evidence.posed[-1], other.posed[-1]
    is_better_aimed = _miss(ours, ours.crop) < _miss(theirs, theirs.crop) and not theirs.sides
    return _miss(ours, Crop(theirs.centre, theirs.size)) < 1 and not is_better_aimed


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


def doubt_of(factors: Array) -> Doubt:
    """A flaw that people can see and mend is named before a mere failure to read."""
    flaws = [index for index in range(len(factors) - 1, _TILT, -1) if factors[index] < 0.5]
    doubt = _DOUBTS[flaws[0] if flaws else int(factors.argmin())]
    return Doubt.UNREADABLE if doubt is Doubt.COVERED and factors[0] < _COVERED_FROM else doubt


def _has_crept(evidence: Evidence) -> bool:
    return not evidence.is_repeat and evidence.predictions[-1].size > evidence.predictions[0].size * _CREEP


def _was_badly_aimed(prediction: Prediction, no_die_from: float = _NO_DIE_FROM) -> bool:
    return prediction.shapes[Shape.NO_DIE] < no_die_from and _miss(prediction, prediction.crop) > 1


def _miss(prediction: Prediction, crop: Crop) -> float:
    """How far a crop is from the die, in place or in size. Up to 1, the networks do not mind."""
    slip = math.dist(prediction.centre, crop.centre) / prediction.size
    return max(slip / 0.1, abs(math.log(prediction.size / crop.size)) / 0.18)
