"""Saying whose the dice on show are, or that they are difficulty dice."""

from engine.dice_key import DiceKey
from engine.text import tidy
from firmware.records.log.records import RolledDie, name_key
from firmware.settings import Settings
from firmware.table.commands import Refused
from firmware.table.identities import identified
from firmware.table.roll import Roll, as_thrown
from vision.taught import Gallery


def claimed(
    settings: Settings, key: DiceKey, gallery: Gallery, roll: Roll | None, player: str | None
) -> tuple[Settings, str]:
    """The settings in which the dice are this player's or, with None, difficulty dice; and what to tell the table."""
    dice = [as_thrown(identified(die, gallery)) for die in dice_to_claim(key, roll, player is None)]
    if not (entries := key.entries_for(dice, player)):
        raise Refused("Throw those dice first, by themselves.")
    lists: dict[str | None, tuple[str, ...]] = {None: settings.table.difficulty_dice}
    lists.update(settings.owners.items())
    holder = next((name for name in settings.owners if player and name_key(name) == name_key(player)), player)
    others = [name for name, own in lists.items() if name != holder and set(map(tidy, own)) & set(map(tidy, entries))]
    which = " and ".join(entries).capitalize()
    if others and None in (holder, *others):
        raise Refused(f"{which} dice are {_whose(others[0])} already. Set up dice in the menu changes that.")
    own = lists.get(holder, ())
    lists[holder] = (*own, *(each for each in entries if tidy(each) not in map(tidy, own)))
    owners = {name: each for name, each in lists.items() if name is not None}
    said = f"{which} dice are now {_whose(player)}."
    if others:
        said = f"{which} dice are {_whose(others[0])} too, so they name nobody. Throw them again, and say so once more."
    return settings.with_dice(lists[None], owners), said


def dice_to_claim(key: DiceKey, roll: Roll | None, as_difficulty: bool) -> list[RolledDie]:
    """Of the dice on show that the camera saw: those that played the difficulty, or the rest."""
    dice = [roll.dice[place] for place in roll.shown if roll.dice[place].colour] if roll else []
    slot = next((slot for slot in roll.slots.values() if slot.role == "difficulty"), None) if roll else None
    # With no difficulty dice, a lone die plays the difficulty, whoever's it is.
    played = [die for die in dice if slot and die.slot == slot.key and (len(dice) > 1 or as_difficulty)]
    if as_difficulty:
        return played or (dice if len({die.colour for die in dice}) == 1 else [])
    return [die for die in dice if die not in played and not key.is_difficulty(as_thrown(die))]


def colour_to_remember(key: DiceKey, roll: Roll | None) -> str:
    """After a person has picked the difficulty die: its colour, if that would have told the tower."""
    played = dice_to_claim(key, roll, as_difficulty=True) if roll and roll.answered and len(roll.counted) == 2 else []
    if not (roll and len(played) == 1 and key.is_free(as_thrown(played[0]))):
        return ""
    is_its_own = all(played[0].colour not in as_thrown(die).could_be for die in roll.counted if die is not played[0])
    return str(played[0].colour) if is_its_own else ""


def _whose(player: str | None) -> str:
    return "difficulty dice" if player is None else f"{player}'s"
