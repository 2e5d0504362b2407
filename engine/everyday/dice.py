"""The dice that notation can name, and the real dice that are thrown for each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from engine.kinds import Colour, Kind
from engine.slots import FUDGE_FACES, FUDGE_KEY, Faces, Slot, as_fudge


@dataclass(frozen=True)
class DieType:
    name: str
    kind: Kind
    divisor: int = 1
    """A d3 is a d6 divided by two, rounded up."""

    @cached_property
    def ways(self) -> dict[int, int]:
        """Each value, lowest first, and the number of throws that give it."""
        return dict.fromkeys(range(1, len(self.kind.faces) // self.divisor + 1), 1)

    def slots(self, like: Slot, faces: Faces) -> list[Slot]:
        """The real dice for one throw of this die."""
        return [like._replace(role=like.role or f"as {self.name}") if self.divisor > 1 else like]

    def value(self, slots: Sequence[Slot], faces: Faces) -> int:
        return -(-faces[slots[0].key] // self.divisor)

    def unused(self, slots: Sequence[Slot], faces: Faces) -> list[Slot]:
        return []


@dataclass(frozen=True)
class Fudge(DieType):
    @cached_property
    def ways(self) -> dict[int, int]:
        return dict.fromkeys(FUDGE_FACES, 1)

    def slots(self, like: Slot, faces: Faces) -> list[Slot]:
        slot = like._replace(key=like.key + FUDGE_KEY, fudge=True, stand_ins=(like,)).filled(faces)
        if slot.key in faces and not slot.fudge:
            return [slot._replace(role=("blank", "plus", "minus")[self.value([slot], faces)])]
        return [slot]

    def value(self, slots: Sequence[Slot], faces: Faces) -> int:
        face = faces[slots[0].key]
        return face if slots[0].fudge else as_fudge(face)


@dataclass(frozen=True)
class TwoDigits(DieType):
    """A d66, or a d100 whose two d10s are told apart by colour."""

    colours: tuple[Colour | None, Colour | None] = (None, None)

    @cached_property
    def ways(self) -> dict[int, int]:
        return dict.fromkeys(
            sorted(join_digits(10 * tens, units) for tens, units in product(self.kind.faces, repeat=2)), 1
        )

    def slots(self, like: Slot, faces: Faces) -> list[Slot]:
        return [
            _digit(like, role[0], self.kind, role)._replace(colour=colour)
            for role, colour in zip(("tens", "units"), self.colours, strict=True)
        ]

    def value(self, slots: Sequence[Slot], faces: Faces) -> int:
        return join_digits(10 * faces[slots[0].key], faces[slots[1].key])


@dataclass(frozen=True)
class Percentile(DieType):
    """A tens die and a d10, or two d10s thrown in turn."""

    bonus: int = 0
    """More tens dice, of which the lowest total counts. Negative for the highest."""

    @cached_property
    def ways(self) -> dict[int, int]:
        throws = product(product(Kind.D100.faces, repeat=1 + abs(self.bonus)), Kind.D10.faces)
        return dict(sorted(Counter(self._best(tens, units) for tens, units in throws).items()))

    def slots(self, like: Slot, faces: Faces) -> list[Slot]:
        tens, units = like._replace(group=like.key), _digit(like, "u", Kind.D10, "units")
        if self.bonus:
            more = [tens._replace(key=f"{like.key}b{n}") for n in range(abs(self.bonus))]
            return _with_d10s([tens, *more], units, faces)
        # A lone d10 is the units until a second d10 follows it, which shows that it was the tens.
        first, second = _digit(like, "t", Kind.D10, "tens"), _digit(like, "s", Kind.D10, "units")
        if second.key in faces:
            return [units._replace(role=first.role), second]
        stand_in = second if units.key in faces and first.key not in faces else first
        return [tens._replace(stand_ins=(stand_in,)).filled(faces), units]

    def value(self, slots: Sequence[Slot], faces: Faces) -> int:
        tens = [faces[slot.key] * (1 if slot.kind is Kind.D100 else 10) for slot in slots[:-1]]
        return self._best(tens, faces[slots[-1].key])

    def unused(self, slots: Sequence[Slot], faces: Faces) -> list[Slot]:
        value = self.value(slots, faces)
        used = next(slot for slot in slots[:-1] if self.value([slot, slots[-1]], faces) == value)
        return [slot for slot in slots[:-1] if slot != used]

    def _best(self, tens: Sequence[int], units: int) -> int:
        totals = [join_digits(each, units) for each in tens]
        return min(totals) if self.bonus > 0 else max(totals)


def _with_d10s(tens: list[Slot], units: Slot, faces: Faces) -> list[Slot]:
    """Several tens dice or, where none has been thrown, d10s in turn, of which the last is the units."""
    first, later = ([_digit(slot, suffix, Kind.D10, "tens") for slot in tens] for suffix in "ts")
    if later[0].key in faces:
        return [units._replace(role=first[0].role), *later[:-1], later[-1]._replace(role=units.role)]
    if any(slot.key in faces for slot in tens):
        return [*(d10 if d10.key in faces else slot for slot, d10 in zip(tens, first, strict=True)), units]
    if first[0].key in faces:
        return [*first, units]
    stand_ins = later if units.key in faces else first
    return [*(slot._replace(stand_ins=(d10,)) for slot, d10 in zip(tens, stand_ins, strict=True)), units]


def _digit(like: Slot, suffix: str, kind: Kind, role: str) -> Slot:
    key = like.key + suffix
    return like._replace(key=key, kind=kind, group=key, role=", ".join(filter(None, (role, like.role))))


def join_digits(tens: int, units: int) -> int:
    """The number that a tens die and a d10 show together. 00 with 0 is 100."""
    return tens % 100 + units % 10 or 100


D6, D20, D100 = DieType("d6", Kind.D6), DieType("d20", Kind.D20), Percentile("d100", Kind.D100)
DICE = {
    "d2": DieType("d2", Kind.D6, 3),
    "d3": DieType("d3", Kind.D6, 2),
    **{kind.value: DieType(kind.value, kind) for kind in Kind if kind is not Kind.D100},
    "d66": TwoDigits("d66", Kind.D6),
    "d100": D100,
    "d%": D100,
    "df": Fudge("dF", Kind.D6),
}
"""By the word that names each."""
