"""Says whose dice are whose, from the settings and from what the dice box knows of the dice that they name."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from engine.dice_key import DiceKey
from engine.kinds import COLOUR_NAMES
from engine.text import tidy
from firmware.records.log.records import RolledDie
from firmware.records.pictures import key_of
from firmware.settings import Settings
from vision.taught import Gallery
from vision.taught.die import Entry
from vision.taught.recogniser import are_one_set

_Lists = tuple[tuple[str | None, tuple[str, ...]], ...]


def dice_key_of(settings: Settings, gallery: Gallery) -> DiceKey:
    """A booth's visitors throw whatever dice lie there, so those name no player."""
    owners = () if settings.convention.enabled else ((name, tuple(own)) for name, own in settings.owners.items())
    lists: _Lists = ((None, tuple(settings.table.difficulty_dice)), *owners)
    has_names = any(tidy(each) not in COLOUR_NAMES for _, own in lists for each in own)
    return _key(lists, _Dice(gallery.entries() if has_names else _NO_DICE))


def identified(die: RolledDie, gallery: Gallery) -> RolledDie:
    """A die that the tower has only just met gets its name a moment after its throw."""
    entry = gallery.holder_of(key_of(die.picture)) if die.picture and not die.name else None
    return replace(die, name=entry.label.name) if entry else die


class _Dice:
    """The gallery gives the very same list until it changes, so that list serves as a key."""

    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries

    def __hash__(self) -> int:
        return id(self.entries)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Dice) and other.entries is self.entries


_NO_DICE: list[Entry] = []


@lru_cache(4)
def _key(lists: _Lists, dice: _Dice) -> DiceKey:
    """A name follows its die through a rename or a merge, and also stands for the unlisted dice of its set."""
    by_name = {tidy(name): each for each in dice.entries for name in each.label.aliases}
    by_name |= {tidy(each.label.name): each for each in dice.entries}
    named = {holder: [by_name[tidy(x)] for x in own if tidy(x) in by_name] for holder, own in lists}
    listed = {each.label.name for own in named.values() for each in own}
    entries = {holder: [*own, *(each.label.name for each in named[holder])] for holder, own in lists}
    for die in (each for each in dice.entries if each.label.name not in listed):
        if len(holders := [holder for holder, own in named.items() if _is_in_set(die, own)]) == 1:
            entries[holders[0]].append(die.label.name)
    owners = {name: own for name, own in entries.items() if name is not None}
    return DiceKey(entries[None], owners, {each.label.name: each.label.colour for each in dice.entries})


def _is_in_set(die: Entry, others: Iterable[Entry]) -> bool:
    return any(are_one_set(die, other) for other in others)
