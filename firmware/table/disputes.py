"""One-press answers to "Which die is new?", and for dice that the camera did not see thrown."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from firmware.records.log.records import RolledDie
from firmware.table.roll import Roll
from firmware.table.state import State
from firmware.table.throwing import Option, Question, Throwing
from vision.die import Doubt


class Dispute(NamedTuple):
    """The camera could not tell which dice were thrown. An answer plays the throw again, with the right ones."""

    before: State
    roll: Roll
    """The roll that the throw left open. The question stands only while that is on show, unchanged."""
    dice: Sequence[RolledDie]
    answers: Sequence[Sequence[RolledDie]]
    """What may have been thrown in place of the disputed dice."""

    @property
    def is_only_an_offer(self) -> bool:
        """No die was seen thrown, so the next throw does not join these."""
        return all(die.doubt == Doubt.UNSEEN for die in self.dice)

    def state_before(self, state: State) -> State:
        return replace(self.before, counter=state.counter)

    def question(self, state: State, throwing: Throwing) -> Question:
        before = self.state_before(state)
        certain = [die for die in self.dice if die.doubt not in (Doubt.MIXED_UP, Doubt.UNSEEN)]

        def played(dice: Sequence[RolledDie]) -> State:
            return throwing.thrown(before, [*certain, *dice]) if certain or dice else before

        first, *others = self.answers
        if others:
            return Question("", tuple(Option(self._label(x), "", partial(played, x)) for x in self.answers))
        count = Option("Count it" if len(first) == 1 else "Count them", self._label(first), partial(played, first))
        return Question("", (count, Option("Not thrown", "", partial(played, ()))))

    def _label(self, dice: Sequence[RolledDie]) -> str:
        is_one_kind = len({die.kind for each in self.answers for die in each}) == 1
        faces = [die.face if is_one_kind else f"{die.kind} {die.face}" for die in dice]
        return f"The {faces[0]}" if len(faces) == 1 else ", ".join(faces)
