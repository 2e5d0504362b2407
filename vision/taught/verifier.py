"""Weighs the pictures of one taught die against the general reading of a die that has landed."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from vision.detection.labels import Shape
from vision.detection.posing import Prediction
from vision.die import Array, Die, Doubt
from vision.taught.die import TaughtDie
from vision.taught.matcher import (
    FLAWLESS,
    MATCHES,
    NEAR,
    OVERRULES,
    OWN_TINT,
    RESEMBLES,
    Bar,
    Match,
    Route,
)
from vision.taught.template import Figure, is_usual, tints

SAME_OUTLINE = 0.8
"""A whole die that agrees this well lies as it was taught, whatever the networks make of it."""
_VERY_OUTLINE, _LIKE_OUTLINE, _OTHER_OUTLINE = 0.93, 0.65, 0.35
CLEAR_LEAD = 0.5
"""The least `Matcher.lead` that settles which of two faces it is."""
_PLAINLY_ON_TOP = 0.8
_SAME_TINT = 0.16
_ASKEW = 0.1  # in dice
_OTHER_SIZES = (0.78, 1.28)
"""The poser misjudges the size of a shape that it does not know."""


class Known:
    """A taught die, and what the networks made of its shape."""

    def __init__(self, die: TaughtDie) -> None:
        self.die = die
        self.missing = die.missing
        self.misread_as = {each.read_as for each in die.templates if each.read_as not in (None, each.value)}
        self.tints = tints(np.array([each.body for each in die.templates]))
        self.legible = sum(each.read_as == each.value for each in die.templates) > len(die.templates) / 2
        self.seen_as = {each.seen_as for each in die.templates}
        usual = {shape for shape in Shape if is_usual(shape, die.kind)}
        self.odd = not self.seen_as <= usual
        """The networks do not know its shape, so their word on it counts for little."""
        self.shapes = np.array([shape in usual or shape in self.seen_as for shape in Shape], np.float32)

    def may_mean_otherwise(self, die: Die, shape: Shape, body: Array) -> bool:
        """Whether a die that matches no picture could still be this one, showing marks that the reader misreads."""
        if die.kind is not self.die.kind:
            return False
        alike = [each for each in self.die.templates if each.seen_as is shape]
        misread = [each.body for each in alike if each.read_as == die.value != each.value]
        return any(
            np.linalg.norm(tints(each) - tints(body)) < _SAME_TINT and 0.5 < (each.max() + 16) / (body.max() + 16) < 2
            for each in misread
        )


class Finding(NamedTuple):
    known: Known
    match: Match
    sure: bool
    as_taught: bool = False
    """The whole die agrees, and not just its top face."""


class Verifier:
    def __init__(self, known: Known, figure: Figure, prediction: Prediction, die: Die | None) -> None:
        self._known, self._matcher, self._figure, self._prediction = known, known.die.matcher, figure, prediction
        self._die = die
        self._came_near = False
        self._sure = bool(die and die.sure)
        self._guess = die.value if die and die.kind is known.die.kind else None
        # A tetrahedron's faces share their marks. If those are not numerals, a sure general reading is a fluke.
        self._fluke = self._matcher.route is Route.SIDES and not known.legible

    def finding(self) -> Finding | None:
        """Tries further ways of lining the dice up, until one is beyond doubt. Ways that disagree leave a doubt."""
        best = None
        for route, seen in self._ways():
            if not (found := self._by(route, seen)):
                continue
            contradicts = best and best.sure and self._is_askew(best.match) and best.match.value != found.match.value
            flawless = FLAWLESS.passes(found.match) and not self._is_askew(found.match)
            if found.sure and not contradicts and (flawless or found.match.value == self._guess):
                return found
            if not best or best.match.value == found.match.value:
                best = best if best and best.sure else found
            elif abs(lead := found.match.score - best.match.score) < 0.03 or (best.sure and found.sure):
                return (found if lead > 0 else best)._replace(sure=False)
            elif lead > 0:
                best = found
        return best

    def _ways(self) -> Iterator[tuple[Route, Figure]]:
        figure, odd = self._figure, self._known.odd
        yield self._matcher.route, figure
        if odd or not self._sure or self._came_near or self._may_be_misread():
            yield Route.WHOLE, figure
        if odd and (outlined := figure.outlined()):
            yield Route.WHOLE, outlined
        if odd and not self._sure:
            yield from ((Route.WHOLE, figure._replace(size=figure.size * factor)) for factor in _OTHER_SIZES)

    def _by(self, route: Route, seen: Figure) -> Finding | None:
        matcher, known = self._matcher, self._known
        settled = self._guess if self._sure and not self._fluke else None
        if not (matches := matcher.matches(seen, route, settled)):
            return None
        best = matches[0]
        self._came_near = best.score >= NEAR and self._is_askew(best)
        if best.value == settled:
            return Finding(known, best, sure=True) if MATCHES.passes(best) else None
        outline = cache(lambda: matcher.whole_score(seen, best))
        if not self._is_credible(best, seen, outline):
            return None
        flawed = self._die is None or self._die.doubt not in (None, Doubt.UNREADABLE)
        shape_fits = self._shape_fits(outline)
        as_taught = (flawed or not shape_fits) and outline() >= SAME_OUTLINE
        if not (shape_fits or as_taught):
            # Another die of the same set has the same marks. Only one that has fooled the networks leaves a doubt.
            fooled = self._prediction.shape in known.seen_as and OVERRULES.passes(best)
            return Finding(known, best, sure=False) if fooled else None
        close = [rival for rival in matches[1:] if matcher.lead(seen, best, rival) < CLEAR_LEAD]
        for rival in close:
            if rival.value == settled:
                return Finding(known, rival, sure=True)
        sure = not close and self._bar(best, shape_fits).passes(best) and self._is_on_top(best, outline)
        return Finding(known, best, sure, as_taught)

    def _may_be_misread(self) -> bool:
        """The reader made this mistake in the lesson, or may have read a side face among marks it does not know."""
        known, off_top = self._known, self._prediction.top_share < _PLAINLY_ON_TOP
        return self._fluke or self._guess in known.misread_as or (off_top and not known.legible)

    def _is_credible(self, match: Match, seen: Figure, outline: Callable[[], float]) -> bool:
        """The better the general reading, the more it takes to set it aside."""
        die, known = self._die, self._known
        if not (die and die.confidence > 0.5 and match.value != self._guess):
            return RESEMBLES.passes(match)
        misread_before = self._guess is not None and match.template.read_as == self._guess
        # A face that was never shown may look much like one that was, but the faces round it then differ.
        unshown = self._sure and self._guess in known.missing and not misread_before
        if unshown and (known.legible or not OVERRULES.passes(match) or outline() < _VERY_OUTLINE):
            return False
        own_colour = known.odd or np.linalg.norm(known.tints - tints(seen.body), axis=1).min() <= OWN_TINT
        trusted = self._sure and not (misread_before or self._fluke)
        return bool(own_colour) and (OVERRULES if trusted else MATCHES).passes(match)

    def _bar(self, match: Match, shape_fits: bool) -> Bar:
        unshown = (self._known.missing or self._matcher.partly_shown) and match.value != self._guess
        return OVERRULES if self._sure or unshown or not (self._die and shape_fits) else MATCHES

    def _is_on_top(self, match: Match, outline: Callable[[], float]) -> bool:
        """A side face, or one pip of many, can match too. The rest of the die then does not."""
        if match.route is Route.SIDES or self._is_odd(match):
            return True
        if self._prediction.top_share < _PLAINLY_ON_TOP:
            return outline() >= SAME_OUTLINE and not self._is_askew(match)
        if match.value == self._guess:
            return True
        return (FLAWLESS.passes(match) and self._prediction.shape is not Shape.PIPPED) or outline() > _OTHER_OUTLINE

    def _is_askew(self, match: Match) -> bool:
        """Whether the face lies further from the die's middle than it was taught. The poser may have picked a side."""
        if match.route is not Route.FACE or match.value == self._guess or self._is_odd(match):
            return False
        seen, taught = (math.dist(each.face[:, 2], each.centre) / each.size for each in (self._figure, match.template))
        return seen - taught > _ASKEW

    def _is_odd(self, match: Match) -> bool:
        """One odd-looking template of an ordinary die does not excuse its other faces."""
        shapes = (match.template.seen_as, self._prediction.shape)
        return self._known.odd and not all(is_usual(shape, self._known.die.kind) for shape in shapes)

    def _shape_fits(self, outline: Callable[[], float]) -> bool:
        known, shape, shapes = self._known, self._prediction.shape, self._prediction.shapes
        if self._sure:
            return self._guess is not None
        if not ((known.odd and not self._die) or known.shapes @ shapes + shapes[Shape.ODD] * known.odd > 0.3):
            return False
        another_kind = self._guess is None and is_usual(shape, None) and shape.kind is not known.die.kind
        return not another_kind or outline() >= _LIKE_OUTLINE
