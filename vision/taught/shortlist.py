"""Keeps the cost of many taught dice of one colour near that of one."""

from functools import lru_cache

import numpy as np

from vision.die import Array
from vision.taught.matcher import LEAST_ROUGH, Matcher, Route
from vision.taught.template import Figure
from vision.taught.windows import Canvas, Rings

_SHORTLIST = 2


class Shortlist:
    """Narrows many dice of one colour down to those whose marks are worth a close look."""

    def __init__(self) -> None:
        self._groups = lru_cache(64)(_grouped)

    def of(self, dice: list[Matcher], seen: Figure) -> list[Matcher]:
        """Tetrahedra have no top face to sift them by, and are all kept."""
        faced = [each for each in dice if each.route is Route.FACE]
        return [each for each in dice if each not in faced] + self._sifted(faced, seen)

    def _sifted(self, dice: list[Matcher], seen: Figure) -> list[Matcher]:
        if len(dice) <= _SHORTLIST:
            return dice
        rough: dict[Matcher, float] = {}
        for group, rings, starts in self._groups(frozenset(dice)):
            scores = rings.compare(Canvas(seen.pixels, seen.face, group[0].ink).waves()).max(axis=1)
            rough.update(zip(group, np.maximum.reduceat(scores, starts).tolist(), strict=True))
        least = max(max(rough.values()) - 0.1, LEAST_ROUGH - 0.15)
        return sorted((each for each in dice if rough[each] > least), key=lambda each: -round(rough[each], 2))[
            :_SHORTLIST
        ]


def _grouped(dice: frozenset[Matcher]) -> list[tuple[list[Matcher], Rings, Array]]:
    """Dice with much the same ink are compared in one go."""
    groups: list[list[Matcher]] = []
    for die in sorted(dice, key=lambda each: each.ink.tolist()):
        near = (each for each in groups if np.abs(each[0].ink - die.ink).sum() < 0.8)
        if group := next(near, None):
            group.append(die)
        else:
            groups.append([die])
    parts = [[die.index.rings[Route.FACE] for die in group] for group in groups]
    return [
        (group, Rings.joined(rings), np.cumsum([0, *map(len, rings[:-1])]))
        for group, rings in zip(groups, parts, strict=True)
    ]
