"""Settles readings that lie on top of each other, so that each die is reported once."""

import math
from collections.abc import Sequence
from dataclasses import replace

from engine.kinds import Kind
from vision.detection.detector import LEAST_PRESENCE
from vision.die import Die, Doubt

_SAME_PLACE, _WITHIN = 0.42, 0.55
"""From centre to centre, in the larger one's widths."""
_A_FACE, _A_SPECK = 0.62, 0.36
"""A box under the first share of another may be one of its faces. Under the second, it is a pip, a mark or dust."""
_PLAIN = 0.7
"""The confidence of a die that is plainly read."""


def without_repeats(dice: Sequence[Die]) -> list[Die]:
    """One die may be seen twice, a face or a corner taken for a die, or a tray of dice for one die with pips."""
    dice = [die for die in dice if not _is_a_tray(die, dice)]
    smallest = min((die.box.size for die in dice if die.clarity > _PLAIN), default=0)
    wholes = [die for die in dice if die.box.size > smallest * _A_SPECK and not any(_is_part(die, x) for x in dice)]
    kept: list[Die] = []
    for die in sorted(
        wholes, key=lambda die: (die.sure, die.name is not None, die.clarity + die.presence), reverse=True
    ):
        for index, other in enumerate(kept):
            if _apart(die, other) < _SAME_PLACE:
                if die.sure and (die.name or not other.name) and (die.kind, die.value) != (other.kind, other.value):
                    kept[index] = replace(other, doubt=Doubt.STACKED)
                break
        else:
            kept.append(die)
    return sorted(kept, key=lambda die: die.box)


def _apart(first: Die, second: Die) -> float:
    return math.dist(first.box.centre, second.box.centre) / max(first.box.size, second.box.size)


def _holds(whole: Die, part: Die, share: float) -> bool:
    return part.box.size < whole.box.size * share and _apart(whole, part) < _WITHIN


def _is_a_tray(die: Die, dice: Sequence[Die]) -> bool:
    """Whether it holds far smaller dice that are better read than itself, or has dice for pips."""
    held = [other for other in dice if _holds(die, other, _A_SPECK)]
    is_unlikely = die.presence <= LEAST_PRESENCE  # it is reported on the finder's word alone
    has_dice_for_pips = die.kind is Kind.D6 and sum(each.clarity > _PLAIN for each in held) >= die.value
    return has_dice_for_pips or any(each.sure or (is_unlikely and each.presence > die.presence) for each in held)


def _is_part(die: Die, whole: Die) -> bool:
    return _holds(whole, die, _A_FACE) and whole.presence + whole.clarity / 4 > die.presence - 0.1
