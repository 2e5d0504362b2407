"""The interface of a rule system. Given the faces so far, a check says which dice it still needs, or its outcome."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import ClassVar, NamedTuple, Self

from engine.effects import Opportunity
from engine.kinds import Kind
from engine.odds import Odds
from engine.outcome import Mark, Outcome, Progress
from engine.slots import Faces, Slot, face_of, name_dice, place_face
from engine.text import CheckError, NamedFace, Words

__all__ = ["MAX_DICE", "Check", "Faces", "HouseRules", "Odds", "Outcome", "Slot", "face_of", "name_dice", "percent"]

MAX_DICE = 100
MAX_FACES = 500
"""Typed at once, with those thrown again."""

_AGAIN = {"explosion": "It explodes"}


class HouseRules(NamedTuple):
    effect_modifier: int = 0
    doubles_quality: int = 0
    doubles_text: str = ""


class Prospect(NamedTuple):
    """What one choice of dice offers, where a check leaves the choice open."""

    name: str
    check: "Check"
    chance: Fraction
    quality: Fraction | None
    """The mean quality of a success."""
    best: int | None


class Check(ABC):
    """What the players ask for. A rule system is one subclass, listed in `engine.rulebook.SYSTEMS`."""

    system: ClassVar[str]
    examples: ClassVar[tuple[str, ...]]
    """Valid check texts. They fill the tower's menu, and the first appears in error messages."""
    steps: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """Menus that build check text with the buttons: a title for each, and the pieces of text to pick from."""
    vocabulary: ClassVar[tuple[str, ...]] = ()
    """Its own words. A misspelling is matched against them, and a new name cannot be one."""
    group: ClassVar[str] = ""
    """With one, the tower's menu keeps its examples in a submenu of that name."""
    open_ended: ClassVar[bool] = False
    """True if it takes whatever dice land, as `free` does. `for_dice` then gives it their slots."""

    @classmethod
    @abstractmethod
    def parse(cls, words: Words, house: HouseRules) -> "Check | None":
        """None if the text belongs to another system. Raise `words.error(...)` if it is this one's but wrong."""

    @property
    @abstractmethod
    def text(self) -> str:
        """Tidy text that parses back to this check."""

    @abstractmethod
    def slots(self, faces: Faces) -> list[Slot]:
        """Every die called for, given the faces so far, whether thrown yet or not."""

    @abstractmethod
    def outcome(self, faces: Faces) -> Outcome:
        """Called only once every slot has its face."""

    @abstractmethod
    def odds(self) -> Odds: ...

    @property
    def chance(self) -> Fraction | None:
        """The chance of success, or None where there is no such thing."""
        return self.odds().success

    @property
    def judged(self) -> bool:
        """True if it succeeds or fails, even where the chance of that is not known."""
        return self.chance is not None

    @property
    def is_task(self) -> bool:
        """True if an effect such as "your next task is easier" applies to it. A damage roll is not a task."""
        return self.judged

    @property
    def typed_label(self) -> str:
        return ""

    @property
    def dice_count(self) -> int:
        """How many dice count against `MAX_DICE`."""
        return len(self.slots({}))

    @property
    def prospects(self) -> tuple[Prospect, ...]:
        return ()

    @property
    def goal(self) -> str:
        """What it takes to succeed, in a few words."""
        return ""

    @property
    def expected(self) -> str:
        """What it gives on average, where the chance of success says little."""
        return ""

    @property
    def warning(self) -> str:
        if self.chance not in (0, 1):
            return ""
        return f"This check cannot {'fail' if self.chance else 'succeed'}: no need to roll."

    def shifted(self, modifier: int) -> Self:
        """The same check made easier by `modifier`, where the system has modifiers."""
        return self

    def with_advantage(self, advantage: int) -> Self | None:
        """With advantage (1) or disadvantage (-1), if it can have that. Dice already thrown keep their slots."""
        return None

    def as_thrown(self, faces: Faces) -> Self:
        """Fills in the open dice, so that `any vs d10` with a d8 becomes `d8 vs d10`. The slots stay the same."""
        return self

    def for_dice(self, kinds: Sequence[Kind]) -> "Check":
        """Returns an open-ended check with a slot for each of these dice. Any other check returns itself."""
        return self

    def for_values(self, values: Sequence[int]) -> "Check":
        """As `for_dice`, for typed faces."""
        return self.for_dice(self.kinds_of(values)) if self.open_ended else self

    def kinds_of(self, values: Sequence[int]) -> list[Kind]:
        """The die that each typed face names, or else the smallest that can show it."""
        if not values:
            raise CheckError(f"Too few faces: {self.text} needs at least one.")
        kinds = [
            value.kind if isinstance(value, NamedFace) else next((kind for kind in Kind if value in kind.faces), None)
            for value in values
        ]
        if None in kinds:
            raise CheckError(f"No die has a face {values[kinds.index(None)]}.")
        return [kind for kind in kinds if kind]

    def opportunities(self, faces: Faces) -> tuple[Opportunity | None, ...]:
        """The Opportunities so far. None is one that the next throw will judge."""
        return ()

    def calls_again(self, key: str, face: int) -> bool:
        """Whether this face in this slot calls for another throw."""
        return False

    def progress(self, faces: Faces) -> Progress:
        """What to show of a roll that is still open."""
        why = next((slot.again for slot in self.needs(faces) if slot.again), "")
        marks = {key: Mark.AGAIN for key, face in faces.items() if self.calls_again(key, face)}
        return Progress(_AGAIN.get(why, why.capitalize()), marks=marks)

    def needs(self, faces: Faces) -> list[Slot]:
        return [slot for slot in self.slots(faces) if slot.key not in faces]

    def place(self, values: Sequence[int], faces: Faces | None = None) -> dict[str, int]:
        """Give typed values to the dice still needed, in the order that the check names them."""
        if len(values) > MAX_FACES:
            raise CheckError(f"Too many faces: the most allowed is {MAX_FACES}, and this is {len(values)}.")
        placed = dict(faces or {})
        run: list[Slot] = []
        for value in values:
            named = isinstance(value, NamedFace)
            if named or not run:
                needed = self.needs(placed)
                run = needed if named else needed[: self._settled_order(needed)]
            if not run:
                raise CheckError(f"Too many faces: {self.text} is already settled before the {value}.")
            slot, face = place_face(value, run)
            placed[slot.key] = face
            run = [] if named else run[1:]
        return placed

    def _settled_order(self, needed: Sequence[Slot]) -> int:
        """Returns how many of the needed slots are sure to come next, whatever their faces turn out to be.

        `place` fills that many before it asks for the slots again, which is quicker.
        """
        return 1

    def resolve(self, values: Sequence[int]) -> Outcome:
        check = self.for_values(values)
        faces = check.place(values)
        if needed := check.needs(faces):
            why = f", thrown again for the {needed[0].again}" if needed[0].again else ""
            raise CheckError(f"Too few faces: {self.text} still needs {name_dice(needed)}{why}.")
        return check.outcome(faces)


def percent(chance: Fraction) -> str:
    """Rounds a chance to a percentage. Only an impossible or certain one is shown as 0% or 100%."""
    if 0 < chance < Fraction(1, 100):
        return "<1%"
    return ">99%" if Fraction(99, 100) < chance < 1 else f"{int(chance * 100 + Fraction(1, 2))}%"
