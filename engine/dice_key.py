"""What a table has said about its physical dice: which are the difficulty dice, and which are each player's."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from engine.kinds import COLOUR_NAMES, Colour, Kind
from engine.text import tidy

_SHADES = {Colour.BLACK, Colour.GREY, Colour.WHITE}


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

    def __init__(
        self,
        difficulty: Iterable[str] = (),
        owners: Mapping[str, Iterable[str]] | None = None,
        colours: Mapping[str, Colour] | None = None,
    ) -> None:
        """`colours` are those of the dice that are listed by name."""
        self._difficulty = _DiceSet.of(difficulty)
        self._owners = {player: _DiceSet.of(entries) for player, entries in (owners or {}).items()}
        self._named = {tidy(name): colour for name, colour in (colours or {}).items()}
        self._colours = {colour for each in (self._difficulty, *self._owners.values()) for colour in each.colours}

    @property
    def has_difficulty_dice(self) -> bool:
        return any(self._difficulty)

    def is_difficulty(self, die: ThrownDie) -> bool | None:
        """None if its colour leaves that unclear."""
        name, colours = tidy(die.name or ""), self._difficulty.colours
        if name in self._difficulty.names:
            return True
        if any(name in own.names for own in self._owners.values()):
            return False
        if self._colour_of(die) in colours:
            return None if any(self._may_be_named(die, own) for own in self._owners.values()) else True
        if self._may_be_named(die, self._difficulty):
            return None
        if not colours:
            return False
        return False if die.could_be and not die.could_be & colours else None

    def marks(self, dice: Sequence[ThrownDie]) -> list[bool | None]:
        """Applies `is_difficulty` to each die of a throw. An unclear die beside a player's own is a difficulty die."""
        marks = [self.is_difficulty(die) for die in dice]
        if len(dice) == 2 and set(marks) == {None, False}:
            unclear, other = dice[marks.index(None)], dice[marks.index(False)]
            if unclear.could_be and self._owner_of(other) not in (None, self._owner_of(unclear)):
                return [mark is None for mark in marks]
        return marks

    def owner(self, dice: Sequence[ThrownDie]) -> str | None:
        """The player whose dice these plainly all are, difficulty dice aside."""
        owners = {self._owner_of(die) for die, mark in zip(dice, self.marks(dice), strict=True) if not mark}
        return owners.pop() if len(owners) == 1 else None

    def entries_for(self, dice: Iterable[ThrownDie], player: str | None) -> list[str]:
        """What to note so that these dice are a player's or, with None, difficulty dice.

        A colour stands for a whole set. Where it means something else already, a die that has a name goes by that.
        """
        others = [own for name, own in self._owners.items() if name != player] + [self._difficulty] * (
            player is not None
        )
        taken = {colour for each in others for colour in each.colours}
        entries = (die.name if die.name and (die.colour in taken or not die.colour) else die.colour for die in dice)
        return list(dict.fromkeys(map(str, filter(None, entries))))

    def is_free(self, die: ThrownDie) -> bool:
        """Whether its colour means nothing yet, so that it could be remembered as the difficulty's."""
        return self._colour_of(die) not in self._colours

    def _owner_of(self, die: ThrownDie) -> str | None:
        found = [player for player, own in self._owners.items() if tidy(die.name or "") in own.names]
        found = found or [player for player, own in self._owners.items() if self._colour_of(die) in own.colours]
        is_shared = any(self._may_be_named(die, own) for player, own in self._owners.items() if player not in found)
        return found[0] if len(found) == 1 and not is_shared else None

    def _may_be_named(self, die: ThrownDie, dice: _DiceSet) -> bool:
        """Whether it was not recognised, and has the colour of one of those that go by name."""
        return not die.name and die.colour is not None and die.colour in map(self._named.get, dice.names)

    def _colour_of(self, die: ThrownDie) -> Colour | None:
        """The likeliest. Black, grey and white shift with the exposure, so there the table's only candidate will do."""
        shades = die.could_be & _SHADES & self._colours
        is_shifted = die.colour in _SHADES and die.colour not in self._colours and len(shades) == 1
        return min(shades) if is_shifted else die.colour
