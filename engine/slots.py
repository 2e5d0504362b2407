"""The dice that a check calls for, and the faces that fill them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from engine.kinds import Colour, Kind
from engine.text import CheckError, NamedFace

Faces: TypeAlias = Mapping[str, int]
"""The faces so far, by the key of the slot that each fills."""

FUDGE_FACES = range(-1, 2)
FUDGE_KEY = "±"
"""It ends the key of a Fudge die's slot. The roll log knows such a die only by that."""


class Slot(NamedTuple):
    """One die that a check calls for."""

    key: str
    kind: Kind
    group: str = ""
    """Dice of one kind and group may swap places without changing the outcome."""
    role: str = ""
    """What players call this die, such as "skill"."""
    colour: Colour | None = None
    again: str = ""
    """Why a die is thrown again, such as "opportunity". It lights the reroll LED."""
    stand_ins: tuple["Slot", ...] = ()
    """Other dice that would do. Each has a key of its own, so the faces alone say which was thrown."""
    open: bool = False
    """The player picks the die, so `kind` is only one of the `options`."""
    fudge: bool = False
    """A cube marked minus, blank and plus."""
    early: bool = False
    """It may turn out not to be needed, like damage before a hit. It is taken if thrown, but not yet asked for."""

    @property
    def words(self) -> str:
        die = "Fudge die" if self.fudge else self.kind.words
        if self.open:
            die = "die" if self.colour else "die of any size"
        name = " ".join(filter(None, (self.colour, die)))
        return f"{name} ({self.role})" if self.role else name

    @property
    def faces(self) -> range:
        return FUDGE_FACES if self.fudge else self.kind.faces

    @property
    def options(self) -> tuple["Slot", ...]:
        """Each die that would fill it."""
        return (self._replace(stand_ins=(), open=False), *self.stand_ins) if self.stand_ins else (self,)

    def taking(self, kind: Kind, fudge: bool = False) -> "Slot | None":
        """Returns the option that a die of this kind would fill, or None if it cannot fill this slot."""
        return next((each for each in self.options if (each.kind, each.fudge) == (kind, fudge)), None)

    def filled(self, faces: Faces) -> "Slot":
        """The option that has a face, if any has."""
        return next((each for each in self.options if each.key in faces), self)

    def face(self, value: int) -> int:
        """The value of a typed face. Raises if the die has no such face."""
        if not self.fudge:
            return face_of(self.kind, value)
        if value not in FUDGE_FACES:
            raise CheckError(f"A Fudge die has no face {value}: it shows -1, 0 or 1. Type an ordinary d6 as d6=4.")
        return int(value)


def as_fudge(face: int) -> int:
    """Returns the Fudge value, -1, 0 or 1, that this face of an ordinary d6 stands for."""
    return (face - 3) // 2


def face_of(kind: Kind, value: int) -> int:
    """The value of a typed face. Raises if the die has no such face."""
    if kind is Kind.D10 and value == 0:
        return 10
    if value not in kind.faces:
        shown = "0, 10, 20 ... 90" if kind is Kind.D100 else f"1 to {kind.faces[-1]}"
        raise CheckError(f"A {kind.words} has no face {value}: it shows {shown}.")
    return int(value)


def place_face(value: int, needed: Sequence[Slot]) -> tuple[Slot, int]:
    """The slot that a typed face fills, and its value."""
    slot = needed[0]
    if isinstance(value, NamedFace):
        if not (named := next(filter(None, (each.taking(value.kind) for each in needed)), None)):
            raise CheckError(f"No {value.kind.words} is needed: the check still needs {name_dice(needed)}.")
        slot = named
    elif slot.open:
        kind = next((each.kind for each in slot.options if value in each.faces), slot.kind)
        raise CheckError(f"Say which die shows the {value}, as in {kind}={value}.")
    elif slot.kind is Kind.D100 and 0 < value < 10:
        slot = slot.taking(Kind.D10) or slot
    return slot, slot.face(value)


def without_unclear_stand_ins(slots: list[Slot]) -> list[Slot]:
    """Stops a d10 from standing in for a tens die, if the check also has d10s of its own."""
    if all(slot.kind is not Kind.D10 or slot.role.startswith(("tens", "units")) for slot in slots):
        return slots
    return [slot._replace(stand_ins=()) if slot.kind is Kind.D100 else slot for slot in slots]


def name_dice(slots: Iterable[Slot]) -> str:
    counts = Counter(slot.words for slot in slots)
    names = [f"{n} × {name}" if n > 1 else f"{'an' if name[0] == 'o' else 'a'} {name}" for name, n in counts.items()]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
