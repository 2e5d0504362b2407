"""Decides whether a die that the reader has seen is a taught one, and which face it shows."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from vision.die import Die, Doubt
from vision.labels import Shape
from vision.reading.colours import name_colour
from vision.reading.finding import Candidate
from vision.reading.posing import Sighting
from vision.reading.verdict import CUT_OFF_FROM, LEAST_OUTLINE, SMALLEST, clipped, outline_contrast
from vision.taught.die import TaughtDie
from vision.taught.hearing import Finding, Hearing, Known
from vision.taught.likeness import OWN_TINT, Match
from vision.taught.portrait import Figure, body_colour, tints
from vision.taught.shelf import Shelf
from vision.taught.shortlist import Shortlist

MOST_TINT = 0.38
"""How far a die's colour may stray, since the lamp may not be the one that it was taught under."""
_ODD_TINT = 0.45


class _Stock:
    """One state of the shelf."""

    def __init__(self, dice: list[TaughtDie], before: list[Known]) -> None:
        kept = {each.die: each for each in before}
        self.dice = dice
        self.known = [kept.get(die) or Known(die) for die in dice]
        self.shortlist = Shortlist()
        self._tints = np.vstack([np.zeros((0, 3)), *(each.tints for each in self.known)])
        self._starts = np.cumsum([0, *(len(die.portraits) for die in dice)])[:-1]
        self._shapes = np.array([each.shapes for each in self.known])
        self._kinds = np.array([die.kind for die in dice], str)
        self._odd = np.array([each.odd for each in self.known])
        self.any_odd = bool(self._odd.any())

    def candidates(self, sighting: Sighting, die: Die | None) -> list[Known]:
        """Those of about this colour and shape, the nearest in colour first."""
        apart = self._tints - tints(body_colour(sighting))
        nearest = np.minimum.reduceat(np.einsum("pc,pc->p", apart, apart), self._starts)
        possible = self._odd & (nearest < _ODD_TINT**2)
        if _may_be_die(sighting, die):
            shape_may_fit = self._shapes @ sighting.shapes > 0.02 * (1 - sighting.shapes[Shape.NO_DIE])
            if die:  # the face may tell the kind where the outline misleads
                shape_may_fit |= self._kinds == die.kind
            possible |= shape_may_fit & (nearest < (OWN_TINT if die and die.sure else MOST_TINT) ** 2)
        return [self.known[index] for index in sorted(possible.nonzero()[0].tolist(), key=nearest.__getitem__)]


class Recogniser:
    def __init__(self, shelf: Shelf) -> None:
        self.shelf = shelf
        self._stock = _Stock(shelf.dice(), [])

    def recognise(self, sighting: Sighting, die: Die | None) -> Die | None:
        stock = self._stock
        if (dice := self.shelf.dice()) is not stock.dice and (dice or stock.dice):
            stock = self._stock = _Stock(dice, stock.known)
        if not (dice and (stock.any_odd or _may_be_die(sighting, die))) or sighting.box.size < SMALLEST:
            return die
        if die is None and outline_contrast(sighting) < LEAST_OUTLINE:
            return None  # a speck of dust, with no die round it
        if not (candidates := {each.die.likeness: each for each in stock.candidates(sighting, die)}):
            return die
        figure = Figure.of(sighting)
        likely = stock.shortlist.of(list(candidates), figure)
        findings = [found for each in likely if (found := Hearing(candidates[each], figure, sighting, die).finding())]
        return _reading(findings, sighting, die) if findings else die


def _may_be_die(sighting: Sighting, die: Die | None) -> bool:
    return die is not None or sighting.shapes[Shape.NO_DIE] < 0.5


def _reading(findings: list[Finding], sighting: Sighting, die: Die | None) -> Die | None:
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
        sighting = _moved_to(match, sighting)
    box, beyond = clipped(sighting)
    doubt: Doubt | None = die.doubt if die and die.doubt is not Doubt.UNREADABLE and not best.as_taught else None
    if beyond > CUT_OFF_FROM:
        doubt = Doubt.CUT_OFF
    elif doubt is None and (contested or not best.sure):
        doubt = Doubt.UNREADABLE
    # On the general reader's scale, where a sure reading has 0.85 or more.
    confidence = min((1 + match.score) / 2, 1) if best.sure and not contested else match.score * 0.7
    if die is None:
        colour, could_be = name_colour(sighting)
        return Die(taught.kind, match.value, confidence, colour, box, doubt, could_be, taught.name)
    if die.sure and (die.kind, die.value) == (taught.kind, match.value) and (best.sure or best.known.legible):
        return replace(die, name=taught.name)
    return replace(
        die, kind=taught.kind, value=match.value, confidence=confidence, box=box, doubt=doubt, name=taught.name
    )


def _moved_to(match: Match, sighting: Sighting) -> Sighting:
    """If the poser saw only part of the die, say where all of it lies, so that its two ends are not two dice."""
    taught, patch = match.portrait, sighting.patch
    x, y = (match.across @ (*taught.centre, 1))[:2] / patch.scale + patch.origin
    size = taught.size * abs(np.linalg.det(match.across)) ** 0.5 / patch.scale
    if math.dist((x, y), sighting.centre.tolist()) < size * 0.1 and 0.85 < size / sighting.size < 1.2:
        return sighting
    return replace(sighting, size=size, box=Candidate(x, y, size, 1).box)


def load_taught(folder: Path) -> Recogniser:
    """What `Reader` takes as `taught`. It follows changes to the folder, which need not exist."""
    return Recogniser(Shelf(folder))
