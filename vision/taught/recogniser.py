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
from vision.taught.die import TaughtDie
from vision.taught.gallery import Gallery
from vision.taught.matcher import OWN_TINT, Match
from vision.taught.shortlist import Shortlist
from vision.taught.template import Figure, body_colour, outline_contrast, tints
from vision.taught.verifier import Finding, Known, Verifier

MOST_TINT = 0.38
"""How far a die's colour may stray, since the lamp may not be the one that it was taught under."""
_ODD_TINT = 0.45
_LEAST_OUTLINE = 12  # grey levels
CUT_OFF_FROM = 0.025
"""The share of a die's width that may seem to lie beyond the frame."""


class _Stock:
    """One state of the gallery."""

    def __init__(self, dice: list[TaughtDie], before: list[Known]) -> None:
        kept = {each.die: each for each in before}
        self.dice = dice
        self.known = [kept.get(die) or Known(die) for die in dice]
        self.shortlist = Shortlist()
        self._tints = np.vstack([np.zeros((0, 3)), *(each.tints for each in self.known)])
        self._starts = np.cumsum([0, *(len(die.templates) for die in dice)])[:-1]
        self._shapes = np.array([each.shapes for each in self.known])
        self._kinds = np.array([die.kind for die in dice], str)
        self._odd = np.array([each.odd for each in self.known])
        self.any_odd = bool(self._odd.any())

    def candidates(self, prediction: Prediction, die: Die | None) -> list[Known]:
        """Those of about this colour and shape, the nearest in colour first."""
        apart = self._tints - tints(body_colour(prediction))
        nearest = np.minimum.reduceat(np.einsum("pc,pc->p", apart, apart), self._starts)
        possible = self._odd & (nearest < _ODD_TINT**2)
        if _may_be_die(prediction, die):
            shape_may_fit = self._shapes @ prediction.shapes > 0.02 * (1 - prediction.shapes[Shape.NO_DIE])
            if die:  # the face may tell the kind where the outline misleads
                shape_may_fit |= self._kinds == die.kind
            possible |= shape_may_fit & (nearest < (OWN_TINT if die and die.sure else MOST_TINT) ** 2)
        return [self.known[index] for index in sorted(possible.nonzero()[0].tolist(), key=nearest.__getitem__)]


class Recogniser:
    def __init__(self, gallery: Gallery) -> None:
        self.gallery = gallery
        self._stock = _Stock(gallery.dice(), [])

    def recognise(self, prediction: Prediction, die: Die | None) -> Die | None:
        stock = self._stock
        if (dice := self.gallery.dice()) is not stock.dice and (dice or stock.dice):
            stock = self._stock = _Stock(dice, stock.known)
        if not (dice and (stock.any_odd or _may_be_die(prediction, die))) or prediction.box.size < SMALLEST:
            return die
        if die is None and outline_contrast(prediction) < _LEAST_OUTLINE:
            return None  # a speck of dust, with no die round it
        if not (candidates := {each.die.matcher: each for each in stock.candidates(prediction, die)}):
            return die
        figure = Figure.of(prediction)
        likely = stock.shortlist.of(list(candidates), figure)
        findings = [
            found for each in likely if (found := Verifier(candidates[each], figure, prediction, die).finding())
        ]
        if findings:
            return _reading(findings, prediction, die)
        if (
            die
            and die.sure
            and any(each.may_mean_otherwise(die, prediction.shape, figure.body) for each in candidates.values())
        ):
            return replace(die, confidence=die.confidence / 2, doubt=Doubt.UNREADABLE)
        return die


def _may_be_die(prediction: Prediction, die: Die | None) -> bool:
    return die is not None or prediction.shapes[Shape.NO_DIE] < 0.5


def _reading(findings: list[Finding], prediction: Prediction, die: Die | None) -> Die | None:
    best, *others = sorted(findings, key=lambda each: (each.sure, each.match.score), reverse=True)
    taught, match = best.known.die, best.match
    if die is None and not best.sure:
        return None
    contested = any(
        (each.known.die.kind, each.match.value) != (taught.kind, match.value)
        and each.sure
        and 1 - each.match.score < 2 * (1 - match.score) + 0.005
        for each in others
    )
    if best.known.odd and best.sure:
        prediction = _moved_to(match, prediction)
    box = prediction.inside
    doubt: Doubt | None = die.doubt if die and die.doubt is not Doubt.UNREADABLE and not best.as_taught else None
    if prediction.beyond > CUT_OFF_FROM:
        doubt = Doubt.CUT_OFF
    elif doubt is None and (contested or not best.sure):
        doubt = Doubt.UNREADABLE
    confidence = min(SURE_FROM + (1 - SURE_FROM) * match.score, 1) if best.sure and not contested else match.score * 0.7
    if die is None:
        colour, could_be = name_colour(prediction)
        return Die(taught.kind, match.value, confidence, colour, box, doubt, could_be, taught.name)
    if die.sure and (die.kind, die.value) == (taught.kind, match.value) and (best.sure or best.known.legible):
        return replace(die, name=taught.name)
    return replace(
        die,
        kind=taught.kind,
        value=match.value,
        confidence=confidence,
        box=box,
        doubt=doubt,
        name=taught.name,
        chances=None,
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
