"""Checks made of other checks: one with a label, and several rolls as one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby
from typing import Self

from engine.check import MAX_DICE, Check, HouseRules, Prospect
from engine.effects import Opportunity
from engine.kinds import Kind
from engine.odds import Odds
from engine.outcome import Outcome, Progress
from engine.slots import Faces, Slot, without_unclear_stand_ins
from engine.text import CheckError, Words


class Compound(Check):
    """The rulebook puts these together from their parts."""

    @classmethod
    def parse(cls, words: Words, house: HouseRules) -> None:
        return None


@dataclass(frozen=True)
class Labelled(Compound):
    check: Check
    name: str

    def __post_init__(self) -> None:
        vars(self).update(system=self.check.system, open_ended=self.check.open_ended)

    @property
    def typed_label(self) -> str:
        return self.name

    @property
    def text(self) -> str:
        return f"{self.check.text} # {self.name}"

    @property
    def chance(self) -> Fraction | None:
        return self.check.chance

    @property
    def judged(self) -> bool:
        return self.check.judged

    @property
    def is_task(self) -> bool:
        return self.check.is_task

    @property
    def dice_count(self) -> int:
        return self.check.dice_count

    @property
    def goal(self) -> str:
        return self.check.goal

    @property
    def expected(self) -> str:
        return self.check.expected

    @property
    def prospects(self) -> tuple[Prospect, ...]:
        return self.check.prospects

    def shifted(self, modifier: int) -> Self:
        return replace(self, check=self.check.shifted(modifier))

    def with_advantage(self, advantage: int) -> Self | None:
        check = self.check.with_advantage(advantage)
        return replace(self, check=check) if check else None

    def as_thrown(self, faces: Faces) -> Self:
        return replace(self, check=self.check.as_thrown(faces))

    def for_dice(self, kinds: Sequence[Kind]) -> Self:
        return replace(self, check=self.check.for_dice(kinds))

    def for_values(self, values: Sequence[int]) -> Self:
        return replace(self, check=self.check.for_values(values))

    def slots(self, faces: Faces) -> list[Slot]:
        return self.check.slots(faces)

    def calls_again(self, key: str, face: int) -> bool:
        return self.check.calls_again(key, face)

    def opportunities(self, faces: Faces) -> tuple[Opportunity | None, ...]:
        return self.check.opportunities(faces)

    def progress(self, faces: Faces) -> Progress:
        return self.check.progress(faces)

    def place(self, values: Sequence[int], faces: Faces | None = None) -> dict[str, int]:
        return self.check.place(values, faces)

    def outcome(self, faces: Faces) -> Outcome:
        outcome = self.check.outcome(faces)
        return replace(outcome, data={**outcome.data, "label": self.name}, label=self.name)

    def odds(self) -> Odds:
        return self.check.odds()


@dataclass(frozen=True)
class Several(Compound):
    """Where just one part can succeed or fail, as with an attack and its damage, that part speaks for the roll."""

    system = "several"

    parts: tuple[Check, ...]

    def __post_init__(self) -> None:
        if self.dice_count > MAX_DICE:
            raise CheckError(f"A check has at most {MAX_DICE} dice, and this has {self.dice_count}.")
        for part in self.parts:
            if part.open_ended or any(slot.open or slot.colour for slot in part.slots({})):
                raise CheckError(f"{part.text} must be rolled on its own: its dice could not be told from the others.")

    @property
    def text(self) -> str:
        runs = [(len(list(run)), part.text) for part, run in groupby(self.parts)]
        if self.parts[-1].typed_label and not any(part.typed_label for part in self.parts[: -runs[-1][0]]):
            runs[0] = (runs[0][0], f"{runs[0][1]} #")  # Else the last part's label would be read as the whole's.
        return "; ".join(f"{times}x {text}" if times > 1 else text for times, text in runs)

    @property
    def dice_count(self) -> int:
        return sum(part.dice_count for part in self.parts)

    @property
    def judged(self) -> bool:
        return any(part.judged for part in self.parts)

    @property
    def chance(self) -> Fraction | None:
        return self._lead.chance if self._lead else None

    @property
    def goal(self) -> str:
        return self._lead.goal if self._lead else ""

    @property
    def _lead(self) -> Check | None:
        judged = [part for part in self.parts if part.judged]
        return judged[0] if len(judged) == 1 else None

    def shifted(self, modifier: int) -> Self:
        """Applies the modifier to each part that can succeed or fail.

        With none, it goes to the first and its repeats.
        """
        chosen = [part for part in self.parts if part.judged] or self.parts[:1]
        return replace(self, parts=tuple(p.shifted(modifier) if p in chosen else p for p in self.parts))

    def with_advantage(self, advantage: int) -> Self | None:
        first = self.parts[0].with_advantage(advantage) if self.dice_count < MAX_DICE else None
        return replace(self, parts=(first, *self.parts[1:])) if first else None

    def slots(self, faces: Faces) -> list[Slot]:
        each = [(prefix, part.slots(own)) for prefix, part, own in self._split(faces)]
        users = Counter(kind for _, slots in each for kind in {slot.kind for slot in slots})
        return without_unclear_stand_ins(
            [
                _of_part(slot, prefix, self._role(place) if users[slot.kind] > 1 else "")
                for place, (prefix, slots) in enumerate(each)
                for slot in slots
            ]
        )

    def calls_again(self, key: str, face: int) -> bool:
        place, _, own = key.partition("/")
        return self.parts[int(place)].calls_again(own, face)

    def opportunities(self, faces: Faces) -> tuple[Opportunity | None, ...]:
        return tuple(each for _, part, own in self._split(faces) for each in part.opportunities(own))

    def progress(self, faces: Faces) -> Progress:
        split = list(self._split(faces))
        done = [part.outcome(own).number for _, part, own in split if not part.needs(own)]
        each = [
            (prefix, own, part.progress(own) if part.needs(own) else part.outcome(own)) for prefix, part, own in split
        ]
        marks = {prefix + key: mark for prefix, _, shown in each for key, mark in shown.marks.items()}
        order = tuple(prefix + key for prefix, own, shown in each for key in shown.order or own)
        count = f"{len(done)} of {len(split)} rolls" if done else ""
        return Progress(super().progress(faces).headline, count, ", ".join(map(str, done)), marks, order)

    def outcome(self, faces: Faces) -> Outcome:
        split = list(self._split(faces))
        outcomes = tuple(replace(part.outcome(own), label=self._name(n)) for n, (_, part, own) in enumerate(split))
        keyed = [(prefix, outcome) for (prefix, _, _), outcome in zip(split, outcomes, strict=True)]
        order = [
            prefix + key
            for (prefix, part, own), outcome in zip(split, outcomes, strict=True)
            for key in outcome.order or [slot.key for slot in part.slots(own)]
        ]
        return replace(
            self._verdict(outcomes),
            data={"parts": [_part_data(outcome) for outcome in outcomes]},
            opportunities=tuple(each for outcome in outcomes for each in outcome.opportunities),
            dropped=frozenset(prefix + key for prefix, outcome in keyed for key in outcome.dropped),
            marks={prefix + key: mark for prefix, outcome in keyed for key, mark in outcome.marks.items()},
            order=tuple(order),
            label="",
            parts=outcomes,
        )

    def _verdict(self, outcomes: Sequence[Outcome]) -> Outcome:
        lines = tuple(outcome.line for outcome in outcomes)
        judged = [place for place, part in enumerate(self.parts) if part.judged]
        if len(judged) > 1:
            passed = sum(bool(outcomes[place].success) for place in judged)
            return Outcome({}, passed, f"{passed} of {len(judged)}", notes=lines, echoes=lines, headline="Successes")
        if len(set(self.parts)) == 1:
            numbers = [outcome.number for outcome in outcomes]
            return Outcome({}, sum(numbers), ", ".join(map(str, numbers)))
        lead = judged[0] if judged else 0
        own, others = outcomes[lead], lines[:lead] + lines[lead + 1 :]
        return replace(own, notes=own.notes + others, echoes=own.echoes + others, lead=lead)

    def odds(self) -> Odds:
        each = {part: part.odds() for part in dict.fromkeys(self.parts)}
        return Odds(self.chance, parts=tuple((part.text, each[part]) for part in self.parts))

    def _name(self, place: int) -> str:
        return self.parts[place].typed_label or self.parts[place].text

    def _role(self, place: int) -> str:
        """What tells a part's dice from those of the same kind in other parts."""
        return self.parts[place].typed_label or f"roll {place + 1}"

    def _in_play(self, own: list[dict[str, int]]) -> tuple[Check, ...]:
        """The parts to roll, given each one's faces so far."""
        return self.parts

    def _own_faces(self, faces: Faces) -> list[dict[str, int]]:
        own: list[dict[str, int]] = [{} for _ in self.parts]
        for key, face in faces.items():
            place, slash, rest = key.partition("/")
            if slash and int(place) < len(own):
                own[int(place)][rest] = face
        return own

    def _split(self, faces: Faces) -> Iterator[tuple[str, Check, dict[str, int]]]:
        """Each part with the prefix of its keys, and its own faces."""
        own = self._own_faces(faces)
        return ((f"{place}/", part, own[place]) for place, part in enumerate(self._in_play(own)))


def _part_data(outcome: Outcome) -> dict[str, object]:
    """Returns one part's JSON. A part that has parts of its own gets a `success` key, as the others have."""
    return {"success": outcome.success, **outcome.data} if outcome.parts else dict(outcome.data)


def _of_part(slot: Slot, prefix: str, name: str) -> Slot:
    return slot._replace(
        key=prefix + slot.key,
        group=prefix + slot.group,
        role=", ".join(filter(None, (slot.role, name))),
        stand_ins=tuple(_of_part(each, prefix, name) for each in slot.stand_ins),
    )
