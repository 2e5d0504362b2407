"""What a taught die learns when someone sets its value."""

from dataclasses import replace

import numpy as np

from engine.kinds import Kind
from vision.taught.die import MAX_CORRECTIONS, TaughtDie
from vision.taught.likeness import OVERRULES, OWN_TINT, Likeness
from vision.taught.portrait import Portrait, tints


def corrected(die: TaughtDie, portrait: Portrait) -> TaughtDie:
    """With one more picture, and without those that it shows to be wrong.

    One correction may be a slip, so against a taught picture it only makes the tower ask. A second one settles it.
    """
    others = uncorrected(die, portrait.correction).portraits
    alike = [each for each in others if _are_alike(each, portrait)]
    agreeing = [each for each in alike if each.value == portrait.value]
    outvoted = bool(agreeing) and all(each.correction for each in agreeing)  # else two faces really do look alike
    wrong = [each for each in alike if each.value != portrait.value and (each.correction or outvoted)]
    stale = [each for each in others if each.correction and each.value == portrait.value][: 1 - MAX_CORRECTIONS]
    return replace(die, portraits=(*(each for each in others if each not in wrong + stale), portrait))


def uncorrected(die: TaughtDie, correction: str) -> TaughtDie:
    return replace(die, portraits=tuple(each for each in die.portraits if each.correction != correction))


def lacking(dice: list[TaughtDie], kind: Kind, portrait: Portrait) -> TaughtDie | None:
    """The one taught die of this kind and colour that has never been shown this face."""
    found = [
        die
        for die in dice
        if die.kind is kind and portrait.value in die.missing and not die.whole_set
        if min(np.linalg.norm(tints(each.body) - tints(portrait.body)) for each in die.portraits) < OWN_TINT / 2
    ]
    return found[0] if len(found) == 1 else None


def _are_alike(taught: Portrait, seen: Portrait) -> bool:
    likeness = Likeness([taught])
    return any(map(OVERRULES.passes, likeness.matches(seen.figure, likeness.route)))
