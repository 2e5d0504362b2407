"""One visitor's progress through a scene. It is worked out from their standing rolls, so Undo needs no code here.

Each Opportunity affects one roll: the next that no earlier Opportunity has claimed. The effect that is picked says what
that roll is. An effect changes the roll's target, and never a die.
"""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from engine.check import Check
from engine.d11 import D11, STEP
from engine.effects import Effect, Opportunity
from engine.kinds import Kind
from engine.rulebook import Rulebook
from engine.two_dice import KINDS, Side, TwoDice
from firmware.records.log.numbering import Renumbering
from firmware.records.log.records import RollRecord
from firmware.settings.scenes import Scene

MAX_EXTRA_ROLLS = 20
"""A scene ends even for someone who lays the die down on its 12 each time."""
_ATTACKS = (Effect.ATTACKER_DISADVANTAGE, Effect.ATTACKER_ADVANTAGE)
_NARRATED = {Opportunity.BETTER: Effect.NARRATE_ADVANTAGE, Opportunity.WORSE: Effect.NARRATE_DISADVANTAGE}


class Due(NamedTuple):
    """An Opportunity that has not yet affected a roll."""

    record: RollRecord
    place: int

    @property
    def key(self) -> tuple[int, int]:
        return first_id(self.record), self.place

    @property
    def verdict(self) -> Opportunity:
        return self.record.opportunities[self.place]

    @property
    def picked(self) -> Effect | None:
        return self.record.effects[self.place]


class Round(NamedTuple):
    """One roll of a challenge."""

    check: Check
    story: str
    usual: Check
    """The check without the effect."""
    is_extra: bool = False
    """An effect put it into the scene, between the steps or after them."""
    effect: Effect | None = None
    spends: tuple[int, int] | None = None
    """The `Due.key` of the Opportunity that gave the effect."""


@dataclass
class Challenge:
    rulebook: Rulebook
    system: str
    scene: Scene
    visitor: int
    """Their number today, which labels a score that has no name."""
    effect_size: int = 0
    """From a house rule. Without one, an effect is worth one difficulty."""
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    """Names the score. Unlike the visitor's number, it is never used again."""
    name: str = ""
    is_chosen: bool = True
    """False if the dice picked the rule system, and no button."""
    rounds: dict[int, Round] = field(default_factory=dict)
    """What each roll was thrown for, by its `first_id`, in order."""
    played: list[tuple[RollRecord, Round]] = field(default_factory=list)
    """The rolls that stand."""

    def follow(self, standing: Sequence[RollRecord]) -> None:
        records = {first_id(record): record for record in standing}
        self.played = [(records[roll], each) for roll, each in self.rounds.items() if roll in records]

    @property
    def steps_done(self) -> int:
        return sum(not each.is_extra for _, each in self.played)

    @property
    def due(self) -> Due | None:
        if len(self.played) - self.steps_done >= MAX_EXTRA_ROLLS:
            return None
        spent = {each.spends for _, each in self.played}
        every = (Due(record, place) for record, _ in self.played for place in range(len(record.effects)))
        return next((each for each in every if each.key not in spent), None)

    @property
    def coming(self) -> Round | None:
        """None once the challenge is over. An Opportunity with no pick is left to the visitor to narrate."""
        if due := self.due:
            return self.round_for(due, due.picked or _NARRATED[due.verdict])
        return self._next_step()

    @property
    def marks(self) -> tuple[bool | None, ...]:
        """For each roll: passed, failed or still to come."""
        coming = self.coming
        to_come = max(0, len(self.scene.steps) - self.steps_done) + bool(coming and coming.is_extra)
        return (*(bool(record.success) for record, _ in self.played), *[None] * to_come)

    def round_for(self, due: Due, effect: Effect) -> Round:
        """The next roll, if this effect is picked."""
        story = self.scene.attacker if effect in _ATTACKS else self.scene.ally if effect.for_ally else ""
        plain = (None if story else self._next_step()) or Round(D11(), story or self.scene.encore, D11(), is_extra=True)
        # The visitor throws to dodge an attack, so an attacker's disadvantage helps the roll too.
        amount = (self.effect_size or STEP) * (1 if due.verdict is Opportunity.BETTER else -1)
        return plain._replace(check=_eased(plain.usual, amount), effect=effect, spends=due.key)

    def _next_step(self) -> Round | None:
        if self.steps_done >= len(self.scene.steps):
            return None
        text, story = self.scene.steps[self.steps_done]
        check = self._with_own_skill_die(self.rulebook.parse(text))
        return Round(check, story, check)

    def _with_own_skill_die(self, check: Check) -> Check:
        """A visitor who has thrown another skill die than the scene's keeps it, until the scene asks for a new one."""
        if not (self.played and self.steps_done and isinstance(check, TwoDice) and leaves_dice_open(check)):
            return check
        asked = self.rulebook.parse(self.scene.steps[self.steps_done - 1].check)
        thrown = self.rulebook.parse_plain(self.played[-1][0].check)
        if isinstance(asked, TwoDice) and isinstance(thrown, TwoDice) and asked.skill == check.skill:
            return replace(check, skill=Side(thrown.skill.kind))
        return check

    def renumber(self, renumbering: Renumbering) -> None:
        self.rounds = {
            renumbering.number(roll): each._replace(
                spends=each.spends and (renumbering.number(each.spends[0]), each.spends[1])
            )
            for roll, each in self.rounds.items()
        }
        self.follow([renumbering.apply(record) for record, _ in self.played])

    def to_json(self) -> dict[str, Any]:
        rounds = [
            (roll, each.check.text, each.story, each.usual.text, each.is_extra, each.effect, each.spends)
            for roll, each in self.rounds.items()
        ]
        about = {name: getattr(self, name) for name in ("system", "visitor", "id", "name", "is_chosen")}
        return about | {"scene": self.scene.title, "steps": len(self.scene.steps), "rounds": rounds}

    @classmethod
    def from_json(cls, saved: dict[str, Any], rulebook: Rulebook, scene: Scene, effect_size: int) -> Self:
        parse = rulebook.parse_plain
        rounds = {
            roll: Round(parse(check), story, parse(usual), is_extra, effect and Effect(effect), key and tuple(key))
            for roll, check, story, usual, is_extra, effect, key in saved["rounds"]
        }
        about = {name: saved[name] for name in ("system", "visitor", "id", "name", "is_chosen")}
        return cls(rulebook, scene=scene, effect_size=effect_size, rounds=rounds, **about)


def first_id(record: RollRecord) -> int:
    """It stays the same through corrections."""
    return record.original or record.id


def leaves_dice_open(check: TwoDice) -> bool:
    """The visitor picks the difficulty die, and no colour is named."""
    return not (check.difficulty.kind or check.difficulty.colour or check.skill.colour)


def skill_die(kinds: Sequence[Kind], asked: Kind | None) -> Kind:
    """Of any two dice: the one that was asked for, or else the larger. A d12 is left as the difficulty if it can be."""
    return max(kinds, key=lambda kind: (kind is asked, kind is not Kind.D12, KINDS.index(kind)))


def _eased(check: Check, amount: int) -> Check:
    """A d11's target moves, but never so far that the roll becomes certain or impossible."""
    if not isinstance(check, D11) or check.target is None:
        return check.shifted(amount)
    lowest, highest = min(check.target, 2 + check.modifier), max(check.target, 11 + check.modifier)
    return replace(check, target=max(lowest, min(highest, check.target - amount), 0))
