"""The one way to put a roll right, whether it is on show or in the history.

A roll is what was asked, by whom, and the faces. A change to any of them judges it afresh.
"""

import re
from dataclasses import replace

from engine.rulebook import Rulebook
from firmware.records.log.records import RolledDie
from firmware.settings.presets import Asked, ask_for
from firmware.table import commands, skills
from firmware.table.commands import Refused
from firmware.table.roll import Roll
from firmware.table.state import State


def revise(rulebook: Rulebook, state: State, roll: Roll, change: commands.Change) -> tuple[State, Roll]:
    """The roll after the change, and the state with the reminders that it now takes and gives.

    The turn is left as it is. A voided roll comes back with no dice.
    """
    if is_on_show := bool(state.roll and state.roll.serial == roll.serial):
        state = replace(state, roll=None)
    before = roll
    match change:
        case commands.SetCheck(text):
            state, roll = state.dealt_again(roll.judged_as(*ask_for(rulebook, text, roll.player)))
        case commands.AddDetail(text):
            detailed = roll.judged_as(*ask_for(rulebook, text, roll.player))
            state, roll = state.dealt_again(replace(detailed, called=roll.called or roll.asked.text))
        case commands.ApplyEffect(reminder):
            state, roll = state.applied_late(roll, reminder)
        case commands.SetPlayer(name):
            state, roll = state.dealt_again(given_to(rulebook, roll, name))
        case commands.Correct(die, value):
            roll = fixed(roll, die, value)[0]
        case commands.PickEffect(place, effect):
            roll = roll.picked(place, effect)
        case commands.Void():
            state, roll = state.given_back(roll.reminders), replace(roll, dice=(), picks={}, reminders=())
    if roll.dice and not (roll.outcome or is_on_show):
        raise Refused("That roll would then need another throw. Void it, and type its faces.")
    # An Opportunity gives its effect once, so a pick that has been used gives no second reminder.
    waiting = {each.opportunity for each in state.all_reminders if each.roll == roll.serial}
    used = {(place, effect.opportunity) for place, effect in before.picks.items() if place not in waiting}
    roll = replace(roll, spent=roll.spent | {each for each in used if each[0] not in roll.picks})
    state = state.revised(roll)
    for place, effect in roll.picks.items():
        is_new = place not in before.picks and (place, effect.opportunity) not in roll.spent
        if is_new or (place in waiting and effect is not before.picks[place]):
            state = state.reminded(roll, place)
    return state.showing(roll) if is_on_show and roll.dice else state, roll


def fixed(roll: Roll, shown: int | None, value: int | None) -> tuple[Roll, RolledDie | None]:
    """The roll after a person has set a die or, with no value, confirmed it; and the die, if it has changed."""
    place = roll.place_of(shown)
    die, slot = roll.dice[place], roll.slot_for(place)
    if value is None and slot and not roll.can_confirm(place):
        raise Refused(f"That was read as a {die.kind.words}. Set its value, or throw a {slot.kind.words}.")
    after = roll.fixed(place, die.value if value is None else value)
    return after, None if after is roll else after.dice[place]


def given_to(rulebook: Rulebook, roll: Roll, player: str) -> Roll:
    """Gives the roll to another player. Any skill in its check becomes that player's skill of the same name."""
    if player == roll.player or not any(rulebook.is_own(roll.preset, each) for each in (roll.player, player)):
        return replace(roll, player=player)
    text = roll.named or _likely_text(rulebook, roll)
    old, new = skills.reread(rulebook, text, roll.player), asked_of(rulebook, text, roll.player, player)
    if not new:
        whose = f"{player} has no" if player else "Only a player has a"
        raise Refused(f"{whose} {roll.preset}. Set the right check first, and then the player.")
    for advantage in (1, -1):  # It may have been added after the throw.
        if old and old.check.with_advantage(advantage) == roll.asked:
            new = new._replace(check=new.check.with_advantage(advantage) or new.check)
    return replace(roll.judged_as(*new), player=player)


def asked_of(rulebook: Rulebook, text: str, owner: str, player: str) -> Asked | None:
    """Parses one player's check text for another, leaving out any named modifier that the second lacks."""
    if asked := skills.reread(rulebook, text, player):
        return asked
    for name in rulebook.own_names(owner):
        if name not in rulebook.checks_of(owner) and not rulebook.is_own(name, player):
            text = re.sub(rf"\s*[+-]?\s*(?<!\w){re.escape(name)}(?!\w)", "", text, flags=re.IGNORECASE)
    return skills.reread(rulebook, text, player) if text.strip() else None


def _likely_text(rulebook: Rulebook, roll: Roll) -> str:
    """Older logs hold a skill's name, but not the text round it. This finds the text that gives the logged check."""
    ways = (way.check for skill in skills.skills_of(rulebook, roll.player) for way in skill.ways)
    for text in (roll.preset, *ways):
        asked = skills.reread(rulebook, text, roll.player)
        if asked and (asked.preset, asked.check.text) == (roll.preset, roll.asked.text):
            return text
    if rulebook.checks_of(roll.player).get(roll.preset):
        return roll.preset
    raise Refused(f"The log does not say how {roll.preset} was used. Set the right check first, and then the player.")
