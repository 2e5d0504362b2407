"""Weighs the pictures of one taught die against the general reading of a die that has landed."""

import math
from typing import NamedTuple

import numpy as np

from vision.detection.labels import Shape
from vision.detection.posing import Prediction
from vision.die import SURE_FROM, Array, Die, Doubt
from vision.geometry.level import TILTS, Level
from vision.taught.die import TaughtDie
from vision.taught.matcher import CLEAR_LEAD, MATCHES, OVERRULES, RESEMBLES, Match
from vision.taught.template import MOST_TINT, OWN_TINT, Probe, brightness, is_usual, tint_gap

_SAME_OUTLINE, _VERY_OUTLINE = 0.8, 0.93
_SAME_PLACE = 0.15  # in dice


class Finding(NamedTuple):
    verifier: "Verifier"
    match: Match
    doubt: Doubt | None = None
    as_taught: bool = False
    """An odd shape lies just as it was taught, so the general reader's doubts are set aside."""

    @property
    def sure(self) -> bool:
        return self.doubt is None


class _View(NamedTuple):
    """One way of lining the die up with the templates."""

    probe: Probe
    matches: list[Match]
    outline: float
    """How well the rest of the die agrees with the best match."""


class Verifier:
    def __init__(self, die: TaughtDie) -> None:
        self.die, self._matcher = die, die.matcher
        self._misread = [each for each in die.templates if each.read_as not in (None, each.value)]
        shown = len(die.kind.faces) - len(die.missing)
        self._renumbered = len({each.value for each in self._misread}) >= max(shown / 2, 2)
        """Its numerals stand for other values, so no general reading of it holds."""
        seen_as, usual = {each.seen_as for each in die.templates}, {each for each in Shape if is_usual(each, die.kind)}
        self.odd = sum(each.seen_as not in usual for each in die.templates) > len(die.templates) / 4
        """The networks do not know its shape, so their word on it counts for little."""
        self._shapes = np.array([shape in usual | seen_as for shape in Shape], np.float32)

    def may_be(self, prediction: Prediction, die: Die | None, body: Array) -> bool:
        """Whether a die has about this one's shape and colour."""
        same_kind = die is not None and die.kind is self.die.kind
        if not (self.odd or same_kind or self._shapes @ prediction.shapes > 0.02):
            return False
        return tint_gap(self.die.templates, body) < (OWN_TINT if die and die.sure and not self.odd else MOST_TINT)

    def may_mean_otherwise(self, die: Die, shape: Shape, body: Array) -> bool:
        """Whether a die that matches no picture could still be this one, showing marks that the reader misreads."""
        if die.kind is not self.die.kind or self.die.whole_set:  # a logo's set also has the face that it is taken for
            return False
        return any(
            tint_gap([each], body) < OWN_TINT / 2 and 0.5 < brightness(each.body) / brightness(body) < 2
            for each in self._misread
            if (each.seen_as is Shape.PIPPED) == (shape is Shape.PIPPED)
            if self._renumbered or each.read_as == die.value
        )

    def verify(self, probe: Probe, prediction: Prediction, die: Die | None, level: Level) -> Finding | None:
        matcher, taught = self._matcher, self.die
        guess, sure = die.value if die and die.kind is taught.kind else None, bool(die and die.sure)
        misread = guess is not None and (self._renumbered or any(each.read_as == guess for each in self._misread))
        # A tetrahedron's faces share their marks. If those are not numerals, a sure general reading is a fluke.
        trusted = sure and not misread and (taught.legible or not matcher.tetrahedron)
        matches = matcher.matches(probe, hurry=trusted)
        if trusted and matches and matches[0].value == guess and MATCHES.passes(matches[0]):
            return Finding(self, matches[0])
        if not (view := self._best_view(probe, matches, search=not trusted)):
            return None
        (best, *rivals), same_outline = view.matches, view.outline >= _SAME_OUTLINE
        if die and die.confidence > 0.5 and best.value != guess:  # the better the reading, the more it takes
            if not ((misread and taught.whole_set) or (OVERRULES if trusted else MATCHES).passes(best)):
                return None
            # A face that was never shown may look much like one that was, but the faces round it then differ.
            if trusted and guess in taught.missing and (taught.legible or view.outline < _VERY_OUTLINE):
                return None
        if not (same_outline or (guess is not None if sure else self._shape_fits(prediction, die))):
            return None  # another die of the same set has the same marks
        close = [rival for rival in rivals if matcher.lead(view.probe, best, rival) < CLEAR_LEAD]
        if trusted and (agreeing := [each for each in close if each.value == guess]):
            return Finding(self, agreeing[0])
        unshown = (taught.missing or matcher.partly_shown) and best.value != guess
        one_pip_of_many = prediction.shape is Shape.PIPPED and best.value != guess and view.outline < 0.35
        if close or one_pip_of_many or not (OVERRULES if sure or unshown or not die else MATCHES).passes(best):
            return Finding(self, best, Doubt.UNREADABLE)
        if self._chance_on_top(best, view.probe, prediction, level) < SURE_FROM:
            return Finding(self, best, Doubt.TILT)
        return Finding(self, best, as_taught=same_outline and self.odd)

    def _best_view(self, probe: Probe, matches: list[Match], search: bool) -> _View | None:
        """The poser may misplace the top face, and an odd shape's middle too. Then the whole dice are lined up."""
        best = self._view(probe, matches)
        for by_colour in (False, True) if self.odd else (False,) if search else ():
            if best and OVERRULES.passes(best.matches[0]) and (best.outline >= _SAME_OUTLINE or not self.odd):
                break
            if other := probe.outlined() if by_colour else probe:
                views = filter(None, (best, self._view(other, self._matcher.matches(other, whole=True))))
                best = max(views, key=lambda view: view.matches[0].score + view.outline / 5, default=None)
        return best

    def _view(self, probe: Probe, matches: list[Match]) -> _View | None:
        if matches and RESEMBLES.passes(matches[0]):
            return _View(probe, matches, self._matcher.outline_score(probe, matches[0]))
        return None

    def _shape_fits(self, prediction: Prediction, die: Die | None) -> bool:
        shapes = prediction.shapes
        return (self.odd and not die) or self._shapes @ shapes + shapes[Shape.ODD] * self.odd > 0.3

    def _chance_on_top(self, match: Match, probe: Probe, prediction: Prediction, level: Level) -> float:
        """A side face matches too."""
        if self.odd:  # the poser knows none of its faces, but a top lies from the die's middle the way that up leans
            lean = level.weights.reshape(-1, len(TILTS)).sum(axis=0) @ TILTS
            return float(not level.fixed or (match.window[:, 2] - probe.centre) @ lean > -0.02 * probe.size)
        if self._matcher.tetrahedron:
            return prediction.top_share
        apart = [math.dist(match.window[:, 2], prediction.patch.within(face.centre)) for face in prediction.faces]
        chances = prediction.tops * prediction.cautious_tops / prediction.tops.sum()  # shadows alone must not settle it
        return float(chances[np.argmin(apart)]) if min(apart) < _SAME_PLACE * probe.size else 0
