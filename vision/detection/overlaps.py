"""Settles readings that lie on top of each other."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from engine.kinds import Kind
from vision.die import Die, Doubt

_NEAR = 0.55
"""In the larger one's widths."""
_SAME_DIE = 0.6
"""Boxes nearer in size than this show the same die."""
_A_FACE = 0.4
"""A box smaller than this share of another is too small to be one of its faces."""
_PLAIN, _A_SPECK = 0.7, 0.36
"""Beside dice that are plainly read, a doubtful thing under this share of the smallest is dust."""


def without_repeats(dice: Sequence[Die]) -> list[Die]:
    """One die may be seen twice, a face or a corner taken for a die, or a tray of dice for one die with pips."""
    if any(_apart(*pair) <= _NEAR for pair in combinations(dice, 2)):
        return _settled(_without_dust([die for die in dice if not _is_a_tray(die, dice)]))
    return sorted(_without_dust(dice), key=lambda die: die.box)


def _without_dust(dice: Sequence[Die]) -> list[Die]:
    plain = min((die.box.size for die in dice if die.clarity > _PLAIN), default=0)
    return [die for die in dice if die.box.size > plain * _A_SPECK]


def _settled(dice: Sequence[Die]) -> list[Die]:
    wholes = [die for die in dice if not any(_explains(other, die) for other in dice if other is not die)]
    kept: list[Die] = []
    for die in sorted(wholes, key=lambda die: (die.sure, die.name is not None, die.clarity), reverse=True):
        for index, other in enumerate(kept):
            if _apart(die, other) < 0.42:
                if die.sure and (die.name or not other.name) and (die.kind, die.value) != (other.kind, other.value):
                    kept[index] = replace(other, doubt=Doubt.STACKED)
                break
        else:
            kept.append(die)
    return sorted(kept, key=lambda die: die.box)


def _apart(first: Die, second: Die) -> float:
    return math.dist(first.box.centre, second.box.centre) / max(first.box.size, second.box.size)


def _is_a_tray(die: Die, dice: Sequence[Die]) -> bool:
    """Whether its pips are dice."""
    small = [other for other in dice if other.box.size < die.box.size * 0.3 and _apart(die, other) < 0.4]
    return die.kind is Kind.D6 and len(small) >= die.value


def _explains(winner: Die, loser: Die) -> bool:
    if _apart(winner, loser) > _NEAR:
        return False
    if loser.box.size < winner.box.size * _SAME_DIE:
        if loser.sure:
            return loser.box.size > winner.box.size * _A_FACE and winner.clarity > 0.4
        return winner.clarity > loser.clarity or loser.clarity < 0.3
    return winner.sure and winner.box.size < loser.box.size * _A_FACE
