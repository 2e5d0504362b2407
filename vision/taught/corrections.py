"""What a taught die learns when someone sets its value."""

from dataclasses import replace

from engine.kinds import Kind
from vision.taught.die import MAX_CORRECTIONS, TaughtDie
from vision.taught.matcher import OVERRULES, Matcher
from vision.taught.template import OWN_TINT, Template, tint_gap


def corrected(die: TaughtDie, template: Template) -> TaughtDie:
    """With one more picture, and without those that it shows to be wrong.

    One correction may be a slip, so against a taught picture it only makes the tower ask. A second one settles it.
    """
    others = uncorrected(die, template.correction).templates
    alike = [each for each in others if _are_alike(each, template)]
    agreeing = [each for each in alike if each.value == template.value]
    outvoted = bool(agreeing) and all(each.correction for each in agreeing)  # else two faces really do look alike
    wrong = [each for each in alike if each.value != template.value and (each.correction or outvoted)]
    stale = [each for each in others if each.correction and each.value == template.value][: 1 - MAX_CORRECTIONS]
    return replace(die, templates=(*(each for each in others if each not in wrong + stale), template))


def uncorrected(die: TaughtDie, correction: str) -> TaughtDie:
    return replace(die, templates=tuple(each for each in die.templates if each.correction != correction))


def lacking(dice: list[TaughtDie], kind: Kind, template: Template) -> TaughtDie | None:
    """The one taught die of this kind and colour that has never been shown this face."""
    found = [
        die
        for die in dice
        if die.kind is kind and template.value in die.missing and not die.whole_set
        if tint_gap(die.templates, template.body) < OWN_TINT / 2
    ]
    return found[0] if len(found) == 1 else None


def _are_alike(taught: Template, seen: Template) -> bool:
    return any(map(OVERRULES.passes, Matcher([taught]).matches(seen.probe)))
