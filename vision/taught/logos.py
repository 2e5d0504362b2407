"""One face that a whole set of dice shares, such as a logo for the six. It is a taught die with no other face."""

from dataclasses import replace

from engine.kinds import Colour, Kind
from vision.taught.die import MAX_CORRECTIONS, TaughtDie, free_name
from vision.taught.matcher import RESEMBLES
from vision.taught.template import OWN_TINT, Template, tint_gap


def with_logo(dice: list[TaughtDie], kind: Kind, colour: Colour, template: Template) -> TaughtDie:
    """The set that already has this face, with one more picture of it, or else a new set."""
    for die in _sets_like(dice, kind, template):
        if die.templates[0].value == template.value and _resembling(die, template):
            return replace(die, templates=(*die.templates[1 - MAX_CORRECTIONS :], template))
    name = free_name(f"{colour} {kind.words} logo {kind.printed(template.value)}", dice)
    return TaughtDie(name, kind, colour, (template,), whole_set=True)


def contradicted(dice: list[TaughtDie], kind: Kind, template: Template) -> list[TaughtDie]:
    """The sets that have this face under another value. It took one press to remember, so one correction forgets it."""
    others = (die for die in _sets_like(dice, kind, template) if die.templates[0].value != template.value)
    return [die for die in others if _resembling(die, template)]


def _sets_like(dice: list[TaughtDie], kind: Kind, template: Template) -> list[TaughtDie]:
    sets = [die for die in dice if die.whole_set and die.kind is kind]
    return [die for die in sets if tint_gap(die.templates, template.body) < OWN_TINT]


def _resembling(die: TaughtDie, template: Template) -> bool:
    return any(RESEMBLES.passes(each) for whole in (False, True) for each in die.matcher.matches(template.probe, whole))
