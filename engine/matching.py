"""Matches dice that have already counted to the slots of another check."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.auto import as_inferred, is_auto
from engine.check import Check, Faces
from engine.kinds import Colour, Kind
from engine.slots import Slot
from engine.text import CheckError


class CountedDie(NamedTuple):
    key: str
    """Of the slot that it fills."""
    kind: Kind
    value: int
    colour: Colour | None = None
    fudge: bool = False
    typed: bool = False


def has_same_slots(old: Check, new: Check, faces: Faces) -> bool:
    before, after = ([(slot.key, slot.kind, slot.colour) for slot in each.slots(faces)] for each in (old, new))
    return new.system == old.system and before == after


def rematch(old: Check, new: Check, dice: Sequence[CountedDie]) -> tuple[Check, list[CountedDie]]:
    """The new check, fixed to these dice, and each die in its slot. Raises unless it calls for just these dice."""
    faces = {die.key: die.value for die in dice}
    if is_auto(new):
        new = as_inferred(new, old.as_thrown(faces), [die.kind for die in dice])
        if has_same_slots(old, new, faces):
            return new, list(dice)
    if any(slot.open for slot in new.slots({})):
        if new.system == old.system and (keyed := by_role(old, new, dice)):
            return new, keyed
        raise CheckError(f"{new.text} does not say which die is which. Name the dice that were thrown.")
    new = new.for_dice([die.kind for die in dice])
    matched, waiting, faces = list(dice), dict(enumerate(dice)), {}
    while needed := new.needs(faces):
        slot = needed[0].taking(needed[0].kind) or needed[0]
        if not (fitting := _fitting(old, new, slot, waiting)):
            break
        twins = any(each.kind is slot.kind and each.group != slot.group for each in needed)
        if twins and len({dice[each].value for each in fitting}) > 1:
            raise CheckError(f"Which {slot.kind.words} is which in {new.text}? Undo, and throw again.")
        die = waiting.pop(fitting[0])
        matched[fitting[0]], faces[slot.key] = die._replace(key=slot.key, kind=slot.kind), die.value
    if needed or waiting:
        raise CheckError(f"{new.text} needs other dice. Undo, and throw again.")
    return new, matched


def by_role(old: Check, new: Check, dice: Sequence[CountedDie]) -> list[CountedDie] | None:
    """Each die keeps its role, such as the skill, in a check with open dice. None if one cannot play it."""
    roles = {slot.key: slot.role for slot in old.slots({die.key: die.value for die in dice})}
    slots, keyed = {slot.role: slot for slot in new.slots({})}, []
    for die in dice:
        slot = slots.get(roles[die.key])
        if not (option := slot and slot.taking(die.kind)):
            return None
        keyed.append(die._replace(key=option.key))
    return keyed


def _fitting(old: Check, new: Check, slot: Slot, dice: dict[int, CountedDie]) -> list[int]:
    """Returns the places of the dice that could fill this slot. A match of colour comes first, then the same slot."""

    def fits(die: CountedDie) -> bool:
        # Under `free`, the kind of a typed face was only a guess.
        is_guess = old.open_ended and die.typed and die.value in slot.kind.faces
        return (die.kind is slot.kind or is_guess) and not die.fudge

    fit = [place for place, die in dice.items() if fits(die)]
    by_colour = [place for place in fit if slot.colour and dice[place].colour is slot.colour]
    as_before = [place for place in fit if new.system == old.system and dice[place].key == slot.key]
    return by_colour or as_before or fit
