"""Finds the stored pictures that show the same face as a die, and says how strong that evidence is.

A picture can match in its top face, however the die lies, or as a whole. `vision.training.box` fits the weights.
"""

import json
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from vision.detection.labels import Shape
from vision.detection.models import SHIPPED
from vision.die import FACES, Array
from vision.geometry import crops
from vision.taught.alignment import Fit, aligned, details, shading
from vision.taught.die import TaughtDie
from vision.taught.embedding import DieImage, likenesses
from vision.taught.picture import Picture

WEIGHTS_FILE = "matching.json"
WAYS = "face", "sides of a d4", "whole"
MEASURES = "embedding", "correlation", "flaw"
FEATURES = "bias", *MEASURES, *(f"lead in {each}" for each in MEASURES)
MATCHES, PLAINLY_MATCHES, SAME_PICTURE = 2, 5, 9
"""In log odds."""
_FACES_COMPARED, _PICTURES_A_FACE, _WORTH_COMPARING = 4, 2, 0.5
_UNLIKE = 0.4, 0.55, 1.0
"""The usual MEASURES of two different faces."""
_FACE_WIDTH, _WHOLE_WIDTH = 1.1, 1.5  # in spans
_SAME_VIEW, _SAME_SIDE = 0.8, 0.75  # a correlation, and a likeness of embeddings
_SAME_TOP = 0.15  # in dice
_NEARLY_IDENTICAL, _SAME_LIGHT = 0.95, 0.97  # correlations of the details, and of the shading
_SHADING_WIDTH, _TURN_ERROR = 2.6, 5  # in spans, and in degrees


class Match(NamedTuple):
    die: TaughtDie
    picture: Picture
    features: Array
    """For each of WAYS, its FEATURES. They are zeros for a way that does not apply."""
    is_in_same_light: bool = False
    """Whether the highlights and the shadow agree too. The die then lies just as it did, towards the same lamp."""

    @property
    def face(self) -> int:
        """Its index in FACES."""
        return FACES.index((self.die.label.kind, self.picture.value))

    @property
    def evidence(self) -> float:
        """The log of the factor by which it raises the odds of its face."""
        return float(self._by_way.max())

    @property
    def whole_evidence(self) -> float:
        """The same, from the whole die alone. It says that the die also lies as it did in the picture."""
        return float(self._by_way[-1])

    @property
    def _by_way(self) -> Array:
        return np.where(self.features[:, 0], (self.features * weights()).sum(axis=1), -np.inf)


def evidence_for_faces(found: Sequence[Match]) -> Array:
    """For each of FACES, in log odds. A match can fail for many reasons, so that counts against no face."""
    strongest = np.full(len(FACES), -np.inf)
    np.maximum.at(strongest, [each.face for each in found], [each.evidence for each in found])
    return np.logaddexp(0, strongest)


def matches(view: DieImage, marks: Array, dice: Sequence[TaughtDie], is_level_known: bool = True) -> list[Match]:
    """The pictures that are most like this view, whose `marks` these are. The strongest evidence is first.

    Unless `is_level_known`, the view's top is only inferred from shadows, and a match in the same light overrules that.
    """
    pictures = [(die, each) for die in dice for each in die.pictures]
    alike = likenesses(marks, [(each.vectors.marks, each.seen_as is Shape.D4) for _, each in pictures])
    if np.max(alike, initial=0) < _WORTH_COMPARING:
        return []
    found, counts, drawn = [], Counter[tuple[str, int]](), _drawn(view)
    for (die, picture), likeness in sorted(zip(pictures, alike, strict=True), key=lambda each: -max(each[1])):
        face = die.label.kind, picture.value
        # A lesson or an answer must not be crowded out by pictures that only the reader vouches for.
        if counts[face] < _PICTURES_A_FACE + picture.is_told and (face in counts or len(counts) < _FACES_COMPARED):
            counts[face] += 1
            found.append(Match(die, picture, *_compared(drawn, picture, likeness, is_level_known)))
    found = [_in_context(each, found) for each in found]
    if same := {each.face for each in found if each.whole_evidence >= SAME_PICTURE}:
        # A face that matches in such a view, and has another value, is one of its side faces.
        found = [x if x.face in same else x._replace(features=x.features * np.c_[[0, 0, 1]]) for x in found]
    return sorted(found, key=lambda each: -each.evidence)


def _in_context(match: Match, found: Sequence[Match]) -> Match:
    """All the faces of an ornate die look alike, and few views of it do. So a fit counts by its lead over the rest."""
    rivals = {each.face for each in found} - {match.face}
    fits = [np.max([each.features[:, 1:] for each in found if each.face == face], axis=0) for face in rivals]
    fits += [_scaled(np.array([_UNLIKE] * len(WAYS)))] * (_FACES_COMPARED - 1 - len(fits))
    features = np.hstack([match.features, match.features[:, 1:] - np.mean(fits, axis=0)])
    return match._replace(features=features * features[:, :1])


def _drawn(view: DieImage) -> tuple[DieImage, list[Array], Array]:
    """With the `details` of each window, and of the whole die."""
    windows = [details(view.pixels, each, _FACE_WIDTH) for each in view.windows]
    return view, windows, details(view.pixels, view.whole, _WHOLE_WIDTH)


def _compared(
    drawn: tuple[DieImage, list[Array], Array], picture: Picture, alike: tuple[float, float], is_level_known: bool
) -> tuple[Array, bool]:
    """For each of WAYS, whether it applies and its MEASURES; and whether the light is the same."""
    (view, ours, our_whole), (known, theirs, their_whole) = drawn, _drawn(picture.view)
    is_d4, whole = picture.seen_as is Shape.D4, aligned(our_whole, their_whole)
    top = _fit_of_sides(ours, theirs) if is_d4 else aligned(ours[0], theirs[0])
    # At a slant, a die can look just as it does from another slant with another face up.
    if is_d4:
        is_same_top = alike[0] >= _SAME_SIDE or len(ours) == len(theirs) == 3
    else:
        moved = np.linalg.norm(crops.turned(whole.degrees) @ known.lean - view.lean)
        is_same_top = moved < _SAME_TOP or not (view.top_is_clear and known.top_is_clear) or picture.is_odd
    is_in_same_light = whole.correlation >= _NEARLY_IDENTICAL and _shading_likeness(view, known, whole) >= _SAME_LIGHT
    is_same_view = whole.correlation >= _SAME_VIEW and (is_same_top or (is_in_same_light and not is_level_known))
    applies = known.top_is_clear and not is_d4, known.top_is_clear and is_d4, is_same_view
    measures = np.array([(alike[0], *top[:2])] * 2 + [(alike[1], *whole[:2])])
    return np.column_stack([applies, _scaled(measures)]), is_in_same_light


def _shading_likeness(view: DieImage, known: DieImage, fit: Fit) -> float:
    theirs = shading(known.pixels, known.whole, _SHADING_WIDTH)
    turns = (fit.degrees + error for error in (-_TURN_ERROR, 0, _TURN_ERROR))
    return max(float(shading(view.pixels, view.whole, _SHADING_WIDTH, turn) @ theirs) for turn in turns)


def _scaled(measures: Array) -> Array:
    """Each grows with the likeness, and fastest where that is nearly perfect."""
    return -np.log(np.column_stack([[1.05, 1.02] - measures[:, :2], measures[:, 2].clip(0.1, 1.5)]))


def _fit_of_sides(ours: Sequence[Array], theirs: Sequence[Array]) -> Fit:
    """Three sides meet at the tip, so two views of it must have some in common."""
    fits = sorted((max(aligned(side, known, upright=True) for side in ours) for known in theirs), reverse=True)
    return Fit(*np.mean(fits[: max(len(ours) + len(theirs) - 3, 1)], axis=0))


@cache
def weights() -> Array:
    fit = json.loads((SHIPPED / WEIGHTS_FILE).read_bytes())
    return np.array([[fit[way][name] for name in FEATURES] for way in WAYS])
