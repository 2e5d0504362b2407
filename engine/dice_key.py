"""What a table has said about its physical dice: which are the difficulty dice, and which are each player's."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from engine.kinds import COLOUR_NAMES, Colour, Kind
from engine.text import tidy


class ThrownDie(NamedTuple):
    kind: Kind
    sure: bool = True
    could_be: frozenset[Colour] = frozenset()
    """Every colour that a person might call it. Empty if its colour is not known."""
    fudge: bool = False
    """It is a Fudge die, whose value is -1, 0 or 1."""
    colour: Colour | None = None
    """The likeliest colour."""
    name: str | None = None
    """The name of this physical die, if the tower knows it."""


class _DiceSet(NamedTuple):
    colours: frozenset[Colour]
    names: frozenset[str]

    @classmethod
    def of(cls, entries: Iterable[str]) -> "_DiceSet":
        """An entry that is not a colour is the name of a die."""
        words = {tidy(entry) for entry in entries} - {""}
        return cls(frozenset(COLOUR_NAMES[w] for w in words if w in COLOUR_NAMES), frozenset(words - set(COLOUR_NAMES)))


class DiceKey:
    """Each entry is a colour or the name of a die. A name beats a colour, so two blue sets can be told apart."""

    def __init__(self, difficulty: Iterable[str] = (), owners: Mapping[str, Iterable[str]] | None = None) -> None:
        self._difficulty = _DiceSet.of(difficulty)
        self._owners = {player: _DiceSet.of(entries) for player, entries in (owners or {}).items()}

    @property
    def has_difficulty_dice(self) -> bool:
        return any(self._difficulty)

    def is_difficulty(self, die: ThrownDie) -> bool | None:
        """None if its colour leaves that unclear."""
        name, colours = tidy(die.name or ""), self._difficulty.colours
        if name in self._difficulty.names:
            return True
        if not colours or any(name in own.names for own in self._owners.values()):
            return False
        if die.could_be and not die.could_be & colours:
            return False
        rivals = {colour for own in self._owners.values() for colour in own.colours} - colours
        return True if _is_plainly(die, colours, rivals) else None

    def owner(self, dice: Sequence[ThrownDie]) -> str | None:
        """The player whose dice these plainly all are, difficulty dice aside."""
        owners = {self._owner_of(die) for die in dice if not self.is_difficulty(die)}
        return owners.pop() if len(owners) == 1 else None

    def _owner_of(self, die: ThrownDie) -> str | None:
        found = [player for player, own in self._owners.items() if tidy(die.name or "") in own.names]
        found = found or [player for player, own in self._owners.items() if self._has_colour(die, player, own)]
        return found[0] if len(found) == 1 else None

    def _has_colour(self, die: ThrownDie, player: str, own: _DiceSet) -> bool:
        others = [self._difficulty, *(each for name, each in self._owners.items() if name != player)]
        return _is_plainly(die, own.colours, {colour for each in others for colour in each.colours})


def _is_plainly(die: ThrownDie, colours: frozenset[Colour], rivals: set[Colour]) -> bool:
    """It can only be one of these colours, or it most likely is and cannot be a colour that means something else."""
    return bool(die.could_be) and not die.could_be & rivals and (die.could_be <= colours or die.colour in colours)
