"""How well a die that has just been seen matches each face of one taught die."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from vision.detection.labels import Shape
from vision.die import Array
from vision.taught.alignment import DISC, RIM, Canvas, Pattern, details, ink_of, placings, preference, squared
from vision.taught.sides import Sides, TaughtSides, side_details
from vision.taught.template import Probe, Template, brightness

_LEAST_ROUGH, _PROMISING = 0.6, 0.85
_BEHIND = 0.12
"""How far behind in rough score a face is still aligned."""
_MOST_TRIES = 4
_MOST_ZOOM = 1.3
_MOST_GAIN = 3.5


class Match(NamedTuple):
    template: Template
    score: float
    flaw: float
    across: Array
    """The 3 by 3 map from the template's pixels to the probe's."""

    @property
    def value(self) -> int:
        return self.template.value

    @property
    def window(self) -> Array:
        """Where the template's marks lie on the probe."""
        return (self.across @ squared(self.template.face))[:2]


class Threshold(NamedTuple):
    score: float
    flaw: float

    def passes(self, match: Match) -> bool:
        return match.score >= self.score and match.flaw <= self.flaw


RESEMBLES = Threshold(0.86, 0.52)
"""Enough for a best guess."""
MATCHES = Threshold(0.89, 0.48)
"""Enough to be sure, where the general reader is not."""
OVERRULES = Threshold(0.935, 0.4)
"""Enough to contradict a sure general reading."""
FLAWLESS = Threshold(0.95, 0.25)
CLEAR_LEAD = 0.5
"""The least `Matcher.lead` that settles which of two faces it is."""


class Matcher:
    def __init__(self, templates: Sequence[Template]) -> None:
        self._templates = templates
        self._cornered = {each: each.corners for each in templates if each.corners is not None}
        self.tetrahedron = sum(each.seen_as is Shape.D4 for each in self._cornered) > len(templates) / 2
        self._canvas, self._pattern = cache(self._draw), cache(self._make_pattern)
        self._spectra = cache(self._make_spectra)

    def matches(self, probe: Probe, whole: bool = False, hurry: bool = False) -> list[Match]:
        """The best match for each value that comes near, best first.

        `whole` lines up the whole dice first. That needs no more than a rough centre and size, so it serves any shape.
        `hurry` aligns only faces that look likely to overrule a sure reading.
        """
        if self.tetrahedron and not whole:
            return [] if probe.corners is None else self._side_matches(probe.pixels, probe.corners)
        canvas = Canvas(probe.pixels, _window(probe, whole), self._ink)
        turns = canvas.turns(self._spectra(whole))
        rough, found = turns.max(axis=(1, 2)), []
        for row in np.argsort(-rough)[:_MOST_TRIES].tolist():
            if rough[row] < max(rough.max() - _BEHIND, _PROMISING if hurry else _LEAST_ROUGH):
                break
            for place in placings(turns[row]):
                found.append(self._align(probe, whole, canvas, self._templates[row], place))
                if FLAWLESS.passes(found[-1]):
                    break
        found = _best_of_each([each for each in found if each.score > _LEAST_ROUGH])
        if self.tetrahedron and found:  # its faces are too alike for this to tell them apart, but it finds the corners
            corners, across = found[0].template.corners, found[0].across
            return (
                [] if corners is None else self._side_matches(probe.pixels, corners @ across[:2, :2].T + across[:2, 2])
            )
        return found

    def rough_score(self, probe: Probe) -> float:
        """Of the top face, at little cost. A tetrahedron has none, and cannot be ruled out so."""
        return 1 if self.tetrahedron else Canvas(probe.pixels, probe.face, self._ink).turns(self._spectra(False)).max()

    def lead(self, probe: Probe, best: Match, rival: Match) -> float:
        """About 1 where the details that tell the two faces apart are all the best one's."""
        if self.tetrahedron:
            return 1 - (1 - best.score) / (1 - rival.score)
        window = squared(best.window)
        first, second = (
            Canvas(each.template.pixels, (np.linalg.inv(each.across) @ window)[:2], self._ink) for each in (best, rival)
        )
        return preference(Canvas(probe.pixels, best.window, self._ink), first, second)

    def outline_score(self, probe: Probe, match: Match) -> float:
        """How well the rest of the die agrees: its outline, edges and other faces."""
        seen, taught = (Canvas(each.pixels, _window(each, True), None) for each in (probe, match.template.probe))
        place = np.linalg.inv(seen.to_picture) @ match.across @ taught.to_picture
        return Pattern(taught.marks, RIM).align(seen.marks, place).score

    def contrast(self, template: Template) -> float:
        """Of its marks, in grey levels."""
        return self._pattern(template, False).contrast

    @cached_property
    def partly_shown(self) -> list[int]:
        """A tetrahedron's values that have no template with all three sides in view."""
        if not self.tetrahedron:
            return []
        shown = {
            each.value for each, sides in zip(self._cornered, self._sides.templates, strict=True) if sides.shares.all()
        }
        return sorted({each.value for each in self._templates} - shown)

    @cached_property
    def _ink(self) -> Array:
        if self.tetrahedron:
            return ink_of(np.vstack([side_details(each.pixels, corners) for each, corners in self._cornered.items()]))
        some = self._templates[:: len(self._templates) // 8 + 1]
        return ink_of(np.vstack([details(each.pixels, each.face) for each in some]))

    @cached_property
    def _sides(self) -> TaughtSides:
        return TaughtSides([Sides(each.pixels, corners, self._ink) for each, corners in self._cornered.items()])

    def _draw(self, template: Template, whole: bool) -> Canvas:
        return Canvas(template.pixels, _window(template.probe, whole), self._ink)

    def _make_pattern(self, template: Template, whole: bool) -> Pattern:
        return Pattern(self._canvas(template, whole).marks, DISC)

    def _make_spectra(self, whole: bool) -> Array:
        return np.concatenate([self._canvas(each, whole).spectra(1) for each in self._templates], axis=1)

    def _side_matches(self, pixels: Array, corners: Array) -> list[Match]:
        templates, fits = list(self._cornered), self._sides.fits(Sides(pixels, corners, self._ink))
        # The misfit is scaled so that the same thresholds serve.
        return _best_of_each([Match(templates[row], 1 - 0.7 * misfit, 0, squared(way)) for row, misfit, way in fits])

    def _align(self, probe: Probe, whole: bool, canvas: Canvas, template: Template, place: Array) -> Match:
        fit = self._pattern(template, whole).align(canvas.marks, place)
        across = canvas.to_picture @ fit.place @ np.linalg.inv(self._canvas(template, whole).to_picture)
        match = Match(template, fit.score, fit.flaw, across)
        if whole and not self.tetrahedron and fit.score > _LEAST_ROUGH:  # the top face alone gives the score
            return self._align(probe, False, Canvas(probe.pixels, match.window, self._ink), template, np.eye(3))
        zoom = _breadth(match.window, probe.size) / _breadth(template.face, template.size)
        # Ink and body grow bright or dim together.
        gain = fit.gain * brightness(template.body) / brightness(probe.body)
        fair = 1 / _MOST_ZOOM < zoom < _MOST_ZOOM and 1 / _MOST_GAIN < gain < _MOST_GAIN
        return match if fair else match._replace(score=0)


def _window(probe: Probe, whole: bool) -> Array:
    return np.column_stack([np.eye(2) * probe.size * 0.45, probe.centre]) if whole else probe.face


def _breadth(window: Array, size: float) -> float:
    """In dice. A slant shortens a window only one way."""
    return float(np.linalg.norm(window[:, :2], 2)) / size


def _best_of_each(matches: list[Match]) -> list[Match]:
    best: dict[int, Match] = {}
    for match in sorted(matches, key=lambda each: -each.score):
        best.setdefault(match.value, match)
    return list(best.values())
