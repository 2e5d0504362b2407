"""How well a die that has just been seen matches each face of one taught die."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from vision.detection.labels import Shape
from vision.die import Array
from vision.taught.sides import Sides, TaughtSides, side_details
from vision.taught.template import Figure, Template
from vision.taught.windows import DISC, RIM, Canvas, Pattern, Rings, details, ink_of, preference, squared

_WHOLE_REACH = 0.45
LEAST_ROUGH = 0.6
NEAR = 0.75
"""A score that is no match, but makes it worth trying harder."""
_CLOSE_BEHIND, _FAR_BEHIND = 0.06, 0.24
"""How far behind in rough score a face is still aligned: to find a match at all, and to rule out its rivals."""
_MOST_TRIES = 6
_MOST_ZOOM = 1.3
_SCORE_PER_MISFIT = 0.7
"""Puts the fit of a tetrahedron's sides on the scale of the other scores."""


class Route(Enum):
    """Ways to line up two dice."""

    FACE = auto()
    SIDES = auto()  # of a tetrahedron
    WHOLE = auto()  # needs no more than a rough centre and size, so it serves any shape

    def window(self, figure: Figure | Template) -> Array:
        if self is Route.WHOLE:
            return np.column_stack([np.eye(2) * figure.size * _WHOLE_REACH, figure.centre])
        return figure.face


class Match(NamedTuple):
    template: Template
    score: float
    flaw: float
    route: Route
    window: Array
    """Where the template's marks lie on the die that was seen."""
    across: Array
    """The 3 by 3 map from the template's pixels to those of the die that was seen."""

    @property
    def value(self) -> int:
        return self.template.value


class Bar(NamedTuple):
    """What a match must clear."""

    score: float
    flaw: float

    def passes(self, match: Match) -> bool:
        return match.score >= self.score and match.flaw <= self.flaw


RESEMBLES = Bar(0.86, 0.52)
"""Enough for a best guess."""
MATCHES = Bar(0.89, 0.48)
"""Enough to be sure, where the general reader is not."""
OVERRULES = Bar(0.935, 0.4)
"""Enough to contradict a sure general reading."""
FLAWLESS = Bar(0.95, 0.25)
OWN_TINT = 0.28
"""Dice of one make share their marks, so only a die this close in colour may contradict the general reading."""


class Index(NamedTuple):
    """What it takes to turn a stranger away without opening a picture. It can be made again from the templates."""

    ink: Array
    rings: dict[Route, Rings]


class Matcher:
    def __init__(self, templates: Sequence[Template], index: Index | None = None) -> None:
        self._templates = templates
        self._cornered = [(each, each.corners) for each in templates if each.corners is not None]
        tetrahedron = sum(each.seen_as is Shape.D4 for each, _ in self._cornered) > len(templates) / 2
        self.route = Route.SIDES if tetrahedron else Route.FACE
        """The one to try first."""
        self._indexed_routes = [Route.WHOLE] if tetrahedron else [Route.FACE, Route.WHOLE]
        self._patterns: dict[tuple[Route, int], Pattern] = {}
        fits = index and all(len(index.rings.get(route, ())) == len(templates) for route in self._indexed_routes)
        self.index = index if index and fits else self._indexed()
        self.ink = self.index.ink

    def matches(self, seen: Figure, route: Route, sure_of: int | None = None) -> list[Match]:
        """The best match for each value that comes near, best first.

        `sure_of` is a sure general reading. That is nearly always right, so the search then gives up sooner.
        """
        if self.route is Route.SIDES:
            corners = seen.corners if route is Route.SIDES else self._corners_by_whole(seen)
            return [] if corners is None else self._side_matches(Sides(seen.pixels, corners, self.ink, bool(sure_of)))
        canvas = Canvas(seen.pixels, route.window(seen), self.ink)
        scores = self.index.rings[route].compare(canvas.waves())
        rough = scores.max(axis=1)
        if (top := rough.max()) < LEAST_ROUGH:
            return []
        best: dict[int, Match] = {}
        reach, promising = _CLOSE_BEHIND, NEAR if sure_of is None else OVERRULES.score
        for rank, row in enumerate(np.argsort(-rough)[:_MOST_TRIES].tolist()):
            value, read_as = self._templates[row].value, self._templates[row].read_as
            if rough[row] < top - (_FAR_BEHIND if sure_of is not None and read_as == sure_of else reach):
                continue
            for place in Rings.placings(scores[row]):
                if value in best and FLAWLESS.passes(best[value]):
                    break
                match = self._align(seen, route, canvas, row, place)
                if match and (value not in best or match.score > best[value].score):
                    best[value] = match
                if (
                    match
                    and value == sure_of
                    and rank == 0
                    and (MATCHES if value == read_as else FLAWLESS).passes(match)
                ):
                    return [match]
            if any(each.score >= promising for each in best.values()):
                reach = _FAR_BEHIND / 2 if any(map(FLAWLESS.passes, best.values())) else _FAR_BEHIND
            elif sure_of is not None and (rank or top < NEAR):
                reach = 0
        return sorted(best.values(), key=lambda match: -match.score)

    def lead(self, seen: Figure, best: Match, rival: Match) -> float:
        """About 1 where the details that tell the two faces apart are all the best one's."""
        if best.route is Route.SIDES:
            return 1 - (1 - best.score) / (1 - rival.score)
        if 1 - rival.score > 5 * (1 - best.score) and rival.flaw > max(3 * best.flaw, 0.5):
            return 1
        window = squared(best.window)
        first, second = (
            Canvas(each.template.pixels, (np.linalg.inv(each.across) @ window)[:2], self.ink) for each in (best, rival)
        )
        return preference(Canvas(seen.pixels, best.window, self.ink), first, second)

    def whole_score(self, seen: Figure, match: Match) -> float:
        """How well the rest of the die agrees: its outline, edges and other faces."""
        window, taught = Route.WHOLE.window(seen), Route.WHOLE.window(match.template)
        pattern = Pattern(Canvas(match.template.pixels, taught, None), RIM)
        place = np.linalg.inv(squared(window)) @ match.across @ squared(taught)
        return pattern.align(Canvas(seen.pixels, window, None), place, steps=3).score

    def contrast(self, template: Template) -> float:
        """Of its marks, in grey levels."""
        return self._pattern(Route.FACE, self._templates.index(template)).contrast

    @cached_property
    def partly_shown(self) -> list[int]:
        """A tetrahedron's values that have no template with all three sides in view."""
        if self.route is not Route.SIDES:
            return []
        shown = {each.value for each, _ in compress(self._cornered, self._sides.all_in_view)}
        return sorted({each.value for each in self._templates} - shown)

    def _indexed(self) -> Index:
        some = self._templates[:: len(self._templates) // 8 + 1]
        if self.route is Route.SIDES:
            ink = ink_of(np.concatenate([side_details(each.pixels, corners) for each, corners in self._cornered]))
        else:
            ink = ink_of(np.concatenate([details(each.pixels, each.face) for each in some]))
        canvases = {
            route: [Canvas(each.pixels, route.window(each), ink) for each in self._templates]
            for route in self._indexed_routes
        }
        return Index(ink, {route: Rings.of(own) for route, own in canvases.items()})

    def _pattern(self, route: Route, row: int) -> Pattern:
        if (route, row) not in self._patterns:
            template = self._templates[row]
            self._patterns[route, row] = Pattern(Canvas(template.pixels, route.window(template), self.ink), DISC)
        return self._patterns[route, row]

    @cached_property
    def _sides(self) -> TaughtSides:
        return TaughtSides([Sides(each.pixels, corners, self.ink) for each, corners in self._cornered])

    def _side_matches(self, seen: Sides) -> list[Match]:
        best: dict[int, Match] = {}
        for row, misfit, across in sorted(self._sides.fits(seen), key=lambda fit: fit.misfit):
            template, score = self._cornered[row][0], 1 - misfit * _SCORE_PER_MISFIT
            match = Match(template, score, 0, Route.SIDES, across @ squared(template.face), squared(across))
            best.setdefault(template.value, match)
        return list(best.values())

    def _corners_by_whole(self, seen: Figure) -> Array | None:
        """Those of the template that fits best as a whole. Its faces are too alike for that to tell them apart."""
        canvas = Canvas(seen.pixels, Route.WHOLE.window(seen), self.ink)
        scores = self.index.rings[Route.WHOLE].compare(canvas.waves())
        row = int(scores.max(axis=1).argmax())
        if (corners := self._templates[row].corners) is None or scores[row].max() < NEAR:
            return None
        pattern = self._pattern(Route.WHOLE, row)
        across = canvas.window @ pattern.align(canvas, next(Rings.placings(scores[row]))).place @ pattern.from_picture
        return corners @ across[:, :2].T + across[:, 2]

    def _align(self, seen: Figure, route: Route, canvas: Canvas, row: int, place: Array) -> Match | None:
        template, pattern = self._templates[row], self._pattern(route, row)
        if route is Route.WHOLE:  # the top face alone gives the score, as on the other routes
            fit = pattern.align(canvas, place, steps=3)
            if fit.score < LEAST_ROUGH:
                return None
            whole, pattern = canvas.window @ fit.place @ pattern.from_picture, self._pattern(Route.FACE, row)
            canvas, place = Canvas(seen.pixels, whole @ squared(pattern.window), self.ink), np.eye(3)
        fit = pattern.align(canvas, place)
        window = canvas.window @ fit.place
        across = squared(window) @ pattern.from_picture
        (a, b), (c, d) = across[:2, :2].tolist()
        zoom = abs(a * d - b * c) ** 0.5 * template.size / seen.size
        if not 1 / _MOST_ZOOM < zoom < _MOST_ZOOM:
            return None
        # Ink and body grow bright or dim together, and only so far.
        brighter = (seen.body.max() + 16) / (template.body.max() + 16)
        if not (1 / 5 < brighter < 5 and 1 / 3.5 < fit.gain / brighter < 3.5):
            return None
        return Match(template, fit.score, fit.flaw, route, window, across)
