"""Decides which of the dice that just landed fills which slot.

Twins are dice of one kind with different roles, as in `d8 vs d8`. It never guesses between twins, and never picks some
dice out of too many. It returns an `Objection` instead, and the table asks.
"""

from collections.abc import Sequence
from enum import StrEnum
from itertools import permutations
from typing import NamedTuple

from engine.check import Check
from engine.dice_key import DiceKey, ThrownDie
from engine.kinds import Kind
from engine.slots import Slot
from engine.two_dice import SECOND_TWIN

__all__ = ["Objection", "Sorted", "ThrownDie", "both_orders", "next_turn", "slot_for", "sort_dice", "starts_afresh"]


class Objection(StrEnum):
    """Why dice that were read did not count."""

    NO_DICE = "no-dice"
    WRONG_KIND = "wrong-kind"
    WRONG_COLOUR = "wrong-colour"
    TOO_MANY = "too-many"
    TWINS = "twins"
    OTHER_OWNER = "other-owner"  # another player's dice would complete a roll that is half done


class Sorted(NamedTuple):
    slots: dict[int, Slot]
    """By the die's place in the throw. An unsure die has the slot that it would fill."""
    objections: dict[Objection, Kind | None]


def sort_dice(
    dice: Sequence[ThrownDie],
    slots: Sequence[Slot],
    needed: Sequence[Slot],
    in_turn: bool = False,
    key: DiceKey | None = None,
) -> Sorted:
    """Gives each die a slot where it can.

    `slots` are all of the check's, and `needed` those with no face yet. `in_turn` means that the tower has asked for
    twins one at a time, so order decides between them. `key` says which are the table's difficulty dice.
    """
    if key and key.has_difficulty_dice and (by_key := _by_difficulty_dice(dice, slots, needed, in_turn, key)):
        return by_key
    if dice and any(slot.open for slot in needed):
        return _sort_open(dice, slots, needed, in_turn)
    result = Sorted({}, {} if dice else {Objection.NO_DICE: None})
    needed = _with_d10_for_tens(dice, needed, in_turn)
    kinds = dict.fromkeys(slot.kind for slot in needed)
    # An unsure die's kind is only a guess, so it may be any die that is needed.
    strays = sum(not die.sure and die.kind not in kinds for die in dice)
    crowded = sum(die.kind in kinds for die in dice) > len(needed)
    for kind in kinds:
        open_slots = [slot for slot in needed if slot.kind is kind]
        places = sorted((i for i, die in enumerate(dice) if die.kind is kind), key=lambda i: not dice[i].sure)
        if len(places) > len(open_slots) and (crowded or dice[places[len(open_slots)]].sure):
            result.objections[Objection.TOO_MANY] = kind
        elif places:
            twins = [slot for slot in slots if slot.kind is kind]
            chosen = _choose([dice[i] for i in places], twins, open_slots, in_turn, strays)
            if isinstance(chosen, Objection):
                result.objections[chosen] = kind
            else:
                for place, slot in zip(places, chosen, strict=False):
                    if option := slot.taking(kind, dice[place].fudge):
                        result.slots[place] = option
                    else:
                        result.objections[Objection.WRONG_KIND] = kind
    wrong = [die.kind for die in dice if die.sure and die.kind not in kinds]
    if wrong and len(result.slots) < len(needed):
        result.objections[Objection.WRONG_KIND] = wrong[0]
    return result


def starts_afresh(asked: Check, needed: Sequence[Slot], dice: Sequence[ThrownDie]) -> bool:
    """Whether a throw has more dice than a half-done roll needs, and is a whole roll of `asked` by itself."""
    if len(dice) <= len(needed):
        return False
    whole = [slot for slot in asked.slots({}) if not slot.early or any(slot.taking(die.kind) for die in dice)]
    # Twins that cannot be told apart are still the right dice.
    objections = sort_dice(dice, whole, whole).objections
    return asked.open_ended or (len(dice) == len(whole) and set(objections) <= {Objection.TWINS})


def both_orders(dice: Sequence[ThrownDie], needed: Sequence[Slot]) -> list[tuple[Slot, Slot]]:
    """Returns the two ways in which two dice could fill two slots, for a person to pick from; or none."""
    if not len(dice) == len(needed) == 2:
        return []
    orders = [[slot.taking(die.kind) for slot, die in zip(order, dice, strict=True)] for order in permutations(needed)]
    both = [(first, second) for first, second in orders if first and second]
    return both if len(both) == 2 else []


def next_turn(needed: Sequence[Slot], in_turn: bool = False) -> list[Slot]:
    """The needed dice that may be thrown together."""
    needed = [slot for slot in needed if not slot.early] or needed
    if any(slot.open for slot in needed):
        apart = all(slot.open for slot in needed) and needed[0].colour == needed[-1].colour
        return list(needed[:1] if in_turn or apart else needed)
    if in_turn and any(slot.kind is Kind.D100 and slot.stand_ins for slot in needed):
        needed = [slot for slot in needed if slot.kind is not Kind.D10]
    first: dict[Kind, Slot] = {}
    return [
        slot
        for slot in needed
        if first.setdefault(slot.kind, slot).group == slot.group
        or (not in_turn and first[slot.kind].colour != slot.colour)
    ]


def slot_for(key: str, kind: Kind, needed: Sequence[Slot]) -> Slot | None:
    """Returns the slot that an uncounted die would fill if a person confirmed it. `key` is the slot it was offered."""
    options = [option for slot in needed for option in slot.options]
    likely = [
        slot.taking(kind) for slot in sorted(needed, key=lambda slot: slot.open) if slot.open or slot.kind is kind
    ]
    given = [option for option in options if option.key == key]
    return next(filter(None, (*given, *likely, *options)), None)


def _by_difficulty_dice(
    dice: Sequence[ThrownDie], slots: Sequence[Slot], needed: Sequence[Slot], in_turn: bool, key: DiceKey
) -> Sorted | None:
    """For a two-dice check that names no colours. None where the table's difficulty dice decide nothing."""
    if [(slot.role, slot.colour) for slot in slots] != [("difficulty", None), ("skill", None)]:
        return None
    (difficulty, skill), marks = slots, key.marks(dice)
    if len(dice) == len(needed) == 2 and set(marks) == {True, False}:
        options = [(difficulty if mark else skill).taking(die.kind) for die, mark in zip(dice, marks, strict=True)]
        if None not in options:
            return Sorted({place: option for place, option in enumerate(options) if option}, {})
        # An unsure die's kind is only a guess, so it contradicts nothing.
        misfits = [die.kind for die, option in zip(dice, options, strict=True) if not option and die.sure]
        return Sorted({}, {Objection.WRONG_KIND: misfits[0]}) if misfits else None
    if len(dice) != 1 or difficulty not in needed:
        return None
    kind, mark = dice[0].kind, marks[0]
    if not (option := difficulty.taking(kind)):
        return None
    if mark or (mark is None and skill not in needed and not in_turn):
        return Sorted({0: option._replace(key=f"difficulty {kind}") if option.key == SECOND_TWIN else option}, {})
    if in_turn or mark is None:
        return None
    if skill in needed:
        return Sorted({0: own}, {}) if (own := skill.taking(kind)) else None
    # Neither die is a difficulty die, so they were thrown in turn, and the first was the difficulty after all.
    if skill.key == "skill":
        return Sorted({0: option._replace(key=SECOND_TWIN)}, {}) if skill.kind is kind else None
    return Sorted({}, {Objection.TWINS: None}) if difficulty.open or difficulty.kind is skill.kind else None


def _with_d10_for_tens(dice: Sequence[ThrownDie], needed: Sequence[Slot], in_turn: bool) -> Sequence[Slot]:
    """With no tens die in the throw, a d10 that cannot be the units stands in for it."""
    digits = [slot for slot in needed if slot.kind in (Kind.D100, Kind.D10)]
    d10s = [die for die in dice if die.kind is Kind.D10]
    if not digits or any(die.kind is Kind.D100 for die in dice) or not any(die.sure for die in d10s):
        return needed
    tens = digits[0]
    has_units = any(slot.key == f"{tens.key}u" for slot in digits)
    if has_units and not in_turn and len(d10s) == 1:
        return needed
    return [(tens.taking(Kind.D10) or tens) if slot == tens else slot for slot in needed]


def _sort_open(dice: Sequence[ThrownDie], slots: Sequence[Slot], needed: Sequence[Slot], in_turn: bool) -> Sorted:
    """Sorts dice for a two-dice check in which the player picks one die or both, such as `any vs d10`."""
    places = [place for place, die in enumerate(dice) if any(slot.taking(die.kind) for slot in needed)]
    if not _fittings(dice, places, needed):  # An unsure die's kind is only a guess.
        places = [place for place in places if dice[place].sure]
    if not (fittings := _fittings(dice, places, needed)):
        return Sorted({}, {Objection.TOO_MANY: None})
    mine, strays = (
        [dice[place] for place in places],
        sum(not die.sure for die in dice) - sum(not dice[p].sure for p in places),
    )
    named = [slot for slot in needed if not slot.open]
    chosen: Sequence[Slot] | Objection = fittings[0]
    if len(needed) < len(slots) and places:
        if needed[0].colour or any(slot.kind is mine[0].kind for slot in slots if slot not in needed):
            chosen = _choose(mine, list(slots), list(needed), in_turn, strays)
    elif len(fittings) > 1:
        by_kind = named and len(places) == 1 and not in_turn and slots[0].colour == slots[-1].colour
        chosen = named if by_kind else _choose(mine, list(slots), list(needed), in_turn, strays)
    if isinstance(chosen, Objection):
        return Sorted({}, {chosen: mine[0].kind if len({die.kind for die in mine}) == 1 else None})
    filled = {place: slot.taking(dice[place].kind) or slot for place, slot in zip(places, chosen, strict=False)}
    wrong = [die.kind for place, die in enumerate(dice) if die.sure and place not in filled]
    return Sorted(filled, {Objection.WRONG_KIND: wrong[0]} if wrong and len(filled) < len(needed) else {})


def _fittings(dice: Sequence[ThrownDie], places: list[int], needed: Sequence[Slot]) -> list[tuple[Slot, ...]]:
    """Each way to give these dice a slot that takes their kind."""
    orders = permutations(needed, len(places))
    return [order for order in orders if all(slot.taking(dice[p].kind) for slot, p in zip(order, places, strict=True))]


def _choose(
    dice: list[ThrownDie], twins: list[Slot], open_slots: list[Slot], in_turn: bool, strays: int
) -> list[Slot] | Objection:
    """Picks slots for dice of one kind: by colour if the check names colours, and otherwise in the check's order."""
    named = {slot.colour for slot in twins}
    if len(named) > 1 and not (in_turn and len(dice) == 1):
        matches = [_by_colour(die, twins) for die in dice]
        clear = [slot for slot in matches if slot in open_slots]
        if len(set(clear)) == len(dice):
            return clear
        if len(open_slots) > 1:
            return Objection.TWINS
        return Objection.WRONG_COLOUR if matches[0] else open_slots
    first = [slot for slot in open_slots if slot.group == open_slots[0].group]
    return Objection.TWINS if len(first) < len(open_slots) and len(dice) + strays > len(first) else first


def _by_colour(die: ThrownDie, twins: list[Slot]) -> Slot | None:
    """The one slot whose colour the die matches. A slot with no colour takes a die that matches none."""
    matches = [slot for slot in twins if slot.colour in die.could_be] or [slot for slot in twins if not slot.colour]
    return matches[0] if len(matches) == 1 else None
