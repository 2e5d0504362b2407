"""Decides whether a die that the reader has seen is a taught one, and which face it shows."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from vision.detection.colours import name_colour
from vision.detection.finding import SMALLEST, Proposal
from vision.detection.labels import Shape
from vision.detection.posing import Prediction
from vision.die import SURE_FROM, Die, Doubt
from vision.geometry.level import Level
from vision.taught.gallery import Gallery
from vision.taught.matcher import Match
from vision.taught.template import Probe, body_colour
from vision.taught.verifier import Finding, Verifier

CUT_OFF_FROM = 0.025
"""The share of a die's width that may seem to lie beyond the frame."""
_LEAST_OUTLINE = 12  # grey levels
_SHORTLIST = 3
"""Of many dice of one colour and shape, only so many get a close look."""


class Recogniser:
    def __init__(self, gallery: Gallery) -> None:
        self.gallery = gallery
        self._verifiers = {die: Verifier(die) for die in gallery.dice()}

    def recognise(self, prediction: Prediction, die: Die | None, level: Level) -> Die | None:
        if die and prediction.top_share >= SURE_FROM:
            die = replace(die, up=tuple(prediction.pose.ups[prediction.tops.argmax()].tolist()))
        known = self._verifiers = {each: self._verifiers.get(each) or Verifier(each) for each in self.gallery.dice()}
        may_be_die = die is not None or prediction.shapes[Shape.NO_DIE] < 0.5
        possible = [each for each in known.values() if may_be_die or each.odd]
        if not possible or prediction.box.size < SMALLEST:
            return die
        if die is None and prediction.outline < _LEAST_OUTLINE:
            return None  # a speck of dust, with no die round it
        body = body_colour(prediction)
        if not (likely := [each for each in possible if each.may_be(prediction, die, body)]):
            return die
        probe = Probe.of(prediction)
        if len(likely) > _SHORTLIST:
            likely.sort(key=lambda each: -each.die.matcher.rough_score(probe))
        if findings := [found for each in likely[:_SHORTLIST] if (found := each.verify(probe, prediction, die, level))]:
            return _reading(_best_of(findings), prediction, die)
        if die and die.sure and any(each.may_mean_otherwise(die, prediction.shape, body) for each in likely):
            pose = die.pose and replace(die.pose, shows=())
            return replace(die, confidence=die.confidence / 2, doubt=Doubt.UNREADABLE, pose=pose)
        return die


def _best_of(findings: list[Finding]) -> Finding:
    """It is not sure if another taught die fits nearly as well, and says otherwise."""
    best, *others = sorted(findings, key=lambda each: (each.sure, each.match.score), reverse=True)
    contested = any(
        (each.verifier.die.kind, each.match.value) != (best.verifier.die.kind, best.match.value)
        and each.sure
        and 1 - each.match.score < 2 * (1 - best.match.score) + 0.005
        for each in others
    )
    return best._replace(doubt=Doubt.UNREADABLE) if contested else best


def _reading(found: Finding, prediction: Prediction, die: Die | None) -> Die | None:
    taught, match, odd = found.verifier.die, found.match, found.verifier.odd
    if die is None and not found.sure:
        return None
    if die and die.sure and (die.kind, die.value) == (taught.kind, match.value) and (found.sure or taught.legible):
        return replace(die, name=taught.name)
    if odd and found.sure:
        prediction = _moved_to(match, prediction)
    flaw = die.doubt if die and die.doubt not in (Doubt.UNREADABLE, Doubt.TILT) and not found.as_taught else None
    doubt = Doubt.CUT_OFF if prediction.beyond > CUT_OFF_FROM else flaw or found.doubt
    confidence = match.score * 0.7 if doubt else min(SURE_FROM + (1 - SURE_FROM) * match.score, 1)
    if die is None:
        colour, could_be = name_colour(prediction)
        die = Die(taught.kind, match.value, confidence, colour, prediction.inside, could_be=could_be)
    # A fixed camera learns its level from the pose, and from which face a person's answer belongs to.
    top = prediction.tops.argmax()
    shows = tuple(match.value if face == top else None for face in range(len(prediction.tops)))
    return replace(
        die,
        kind=taught.kind,
        value=match.value,
        confidence=confidence,
        box=prediction.inside,
        doubt=doubt,
        name=taught.name,
        chances=None,
        pose=None if odd else replace(prediction.pose, shows=shows),
    )


def _moved_to(match: Match, prediction: Prediction) -> Prediction:
    """If the poser saw only part of the die, say where all of it lies, so that its two ends are not two dice."""
    taught, patch = match.template, prediction.patch
    x, y = (match.across @ (*taught.centre, 1))[:2] / patch.scale + patch.origin
    size = taught.size * abs(np.linalg.det(match.across)) ** 0.5 / patch.scale
    if math.dist((x, y), prediction.centre.tolist()) < size * 0.1 and 0.85 < size / prediction.size < 1.2:
        return prediction
    return replace(prediction, size=size, box=Proposal(x, y, size, 1).box)


def load_taught(folder: Path) -> Recogniser:
    """What `Reader` takes as `taught`. It follows changes to the folder, which need not exist."""
    return Recogniser(Gallery(folder))
