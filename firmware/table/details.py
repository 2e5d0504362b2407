"""What can still be said of the result on show: its difficulty, a skill, a +1, or an effect that was waiting."""

from functools import lru_cache

from engine.check import Check
from engine.details import About, Detail, details, effect_detail, near_misses
from engine.rulebook import Rulebook
from firmware.table import actions
from firmware.table.commands import AddDetail, ApplyEffect
from firmware.table.roll import Reminder, Roll
from firmware.table.state import State
from firmware.table.view import ActionView

MOST_SKILLS = 12
_LIKELIEST = "average"


def details_of(rulebook: Rulebook, state: State) -> tuple[tuple[ActionView, ...], ActionView | None]:
    """Every detail, and the likeliest: a first difficulty, or else what follows one."""
    if not ((roll := state.roll) and roll.outcome):
        return (), None
    found = _details(rulebook, roll)
    if roll.outcome.success is not None:  # It has a difficulty, so the others come last.
        found.sort(key=lambda each: each.about is About.DIFFICULTY)
    offers = [
        actions.DETAIL.offer(AddDetail(each.text), each.label, each.check.text, {"text": each.text}) for each in found
    ]
    effects = [
        actions.APPLY_EFFECT.offer(ApplyEffect(each.id), each.taking, each.words, {"reminder": each.id})
        for each in state.waiting_for(roll)
    ]
    likely = (
        offer
        for each, offer in zip(found, offers, strict=True)
        if (each.label == _LIKELIEST and roll.outcome.success is None)
        or (each.about is not About.DIFFICULTY and not (each.about is About.SKILL and roll.preset))
    )
    return (*effects, *offers), next(likely, None)


def near_miss(rulebook: Rulebook, state: State) -> str:
    """Such as "With +1: success, quality 5". Presets are left out: nobody forgets that they cast a spell."""
    if not ((roll := state.roll) and roll.outcome):
        return ""
    own = [each for each in _details(rulebook, roll) if each.label not in rulebook.presets]
    offered = [each._replace(check=each.check.shifted(roll.shift)) for each in own]
    effects = [_as_detail(each, roll, state.effect_modifier) for each in state.waiting_for(roll)]
    return next((each.words for each in near_misses(roll.check, roll.faces, [*effects, *offered])), "")


def _as_detail(reminder: Reminder, roll: Roll, modifier: int) -> Detail:
    return effect_detail(roll.check, "the effect", modifier * reminder.effect.direction)


def _details(rulebook: Rulebook, roll: Roll) -> list[Detail]:
    found = _cached(roll.asked.as_thrown(roll.faces), rulebook, roll.player, roll.named)
    skills = [each for each in found if each.about is About.SKILL and each.label != roll.preset][:MOST_SKILLS]
    return [each for each in found if each.about is not About.SKILL or each in skills]


@lru_cache(maxsize=256)
def _cached(check: Check, rulebook: Rulebook, player: str, named: str) -> tuple[Detail, ...]:
    return tuple(details(check, rulebook, player, named))
