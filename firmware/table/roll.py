"""One check being rolled: its dice so far, and what a throw or a person does to them. Immutable."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from engine.check import MAX_DICE, Check, Outcome, Slot
from engine.effects import Effect, Opportunity
from engine.kinds import Colour, Kind
from engine.outcome import Progress
from engine.rulebook import Rulebook
from engine.slots import FUDGE_KEY
from engine.sorting import Objection, ThrownDie, slot_for, sort_dice
from engine.text import NamedFace
from firmware.records.log.records import RolledDie, RollRecord, Source, Use, name_key
from firmware.table.commands import Refused

MAX_LEFTOVERS = 100
"""Of the dice that never counted, a roll keeps only the latest."""


@dataclass(frozen=True)
class Reminder:
    id: int
    effect: Effect
    player: str
    roll: int
    """The serial of the roll that it came from."""
    opportunity: int
    applied: bool = False
    taken_by: str = ""
    """The player in whose turn it was applied. Empty where it is for whoever rolls next."""

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        return replace(cls(**saved), effect=Effect(saved["effect"]))

    def bears_on(self, player: str) -> bool:
        if self.applied:
            return name_key(self.taken_by) in ("", name_key(player))
        return self.effect.personal and name_key(self.player) == name_key(player)


@dataclass(frozen=True)
class Roll:
    serial: int
    """Stays the same through corrections, while the id in the roll log changes."""
    asked: Check
    player: str = ""
    reminders: tuple[Reminder, ...] = ()
    shift: int = 0
    """The modifier that its reminders give."""
    dice: tuple[RolledDie, ...] = ()
    fresh: int = 0
    """Where the last throw starts in `dice`."""
    objections: dict[Objection, Kind | None] = field(default_factory=dict)
    in_turn: bool = False
    picks: dict[int, Effect] = field(default_factory=dict)
    preset: str = ""
    could_be: tuple[frozenset[Colour], ...] = ()
    """The colours that each die of the last throw could be."""
    before_advantage: Check | None = None
    """What it was, if advantage was added after its dice were thrown."""
    just_set: RolledDie | None = None
    """The die whose face could be remembered, until the next throw."""
    named: str = ""
    """The text that asked for it, if that has a name in it."""
    first_serial: int | None = None
    """The serial that it was thrown under, if it has since been read back from the log."""
    spent: frozenset[tuple[int, Opportunity]] = frozenset()
    """The place and verdict of each Opportunity whose effect had been used when a correction took it away."""

    @classmethod
    def of(cls, record: RollRecord, serial: int, check: Check) -> Self:
        """A logged roll, to show or to put right. `check` is that of `record.check`."""
        if check.open_ended:
            counted = sorted(filter(_has_counted, record.dice), key=lambda die: (len(die.slot), die.slot))
            check = check.for_dice([die.kind for die in counted])
        picks = {place: effect for place, effect in enumerate(record.effects) if effect}
        return cls(serial, check, record.player, dice=record.dice, picks=picks, preset=record.preset or "")

    @classmethod
    def logged(cls, record: RollRecord, serial: int, rulebook: Rulebook) -> Self:
        """A logged roll as it was asked for, so that it can be judged afresh. An older log holds only its check."""
        asked = record.asked or {}
        return replace(
            cls.of(record, serial, rulebook.parse_plain(asked.get("check", record.check))),
            named=asked.get("named", ""),
            shift=asked.get("shift", 0),
            reminders=tuple(map(Reminder.from_json, asked.get("reminders", ()))),
            first_serial=asked.get("serial", 0),
            spent=frozenset((place, Opportunity(verdict)) for place, verdict in asked.get("spent", ())),
        )

    @property
    def as_asked(self) -> dict[str, Any]:
        """What the log keeps beside the check, as JSON. Keys may be added, and `logged` does without any of them."""
        taken = {"shift": self.shift, "reminders": [dict(vars(each)) for each in self.reminders]}
        asked: dict[str, Any] = {"check": self.asked.text, "serial": self.order, "named": self.named}
        asked |= {"spent": [list(each) for each in sorted(self.spent)]} if self.spent else {}
        return asked | taken if self.reminders else asked

    @property
    def order(self) -> int:
        """Reminders from rolls with a lower serial were there when it was thrown."""
        return self.serial if self.first_serial is None else self.first_serial

    @cached_property
    def check(self) -> Check:
        return self.asked.shifted(self.shift).as_thrown(self.faces)

    @cached_property
    def faces(self) -> dict[str, int]:
        return {die.slot: die.value for die in self.dice if die.use in (Use.COUNTED, Use.DROPPED)}

    @cached_property
    def slots(self) -> dict[str, Slot]:
        return {slot.key: slot for slot in self.check.slots(self.faces)}

    @cached_property
    def needed(self) -> list[Slot]:
        return [slot for key, slot in self.slots.items() if key not in self.faces]

    @cached_property
    def outcome(self) -> Outcome | None:
        return self.check.outcome(self.faces) if self.faces and not self.needed else None

    @cached_property
    def progress(self) -> Progress:
        return self.check.progress(self.faces) if self.needed else Progress()

    @cached_property
    def opportunities(self) -> tuple[Opportunity | None, ...]:
        return self.check.opportunities(self.faces)

    @property
    def wants_fudge(self) -> bool:
        """The next cube to land is for a Fudge die's slot."""
        return next((slot.fudge for slot in self.needed if slot.kind is Kind.D6), False)

    @property
    def reroll(self) -> str:
        """Why a die must be thrown again, or nothing."""
        return next((slot.again for slot in self.needed if slot.again), "")

    @cached_property
    def shown(self) -> list[int]:
        """The places in `dice` of those on show: all that have counted, and the last throw."""
        return [place for place, die in enumerate(self.dice) if place >= self.fresh or _has_counted(die)]

    @property
    def in_doubt(self) -> list[int]:
        """The places of the dice that the tower is asking about."""
        asking = [place for place in self.shown if self.dice[place].use is Use.UNSURE]
        return asking if self.needed else []

    @property
    def unsure(self) -> list[RolledDie]:
        return [self.dice[place] for place in self.in_doubt]

    def place_of(self, shown: int | None) -> int:
        """From a die's place among those on show. None is the first in doubt."""
        if shown is None and self.in_doubt:
            return self.in_doubt[0]
        if shown is None or not 0 <= shown < len(self.shown):
            raise Refused("No die is in doubt." if shown is None else "There is no such die on show.")
        return self.shown[shown]

    def can_confirm(self, place: int) -> bool:
        slot = self.slot_for(place)
        return slot is not None and (slot.kind, slot.fudge) == (self.dice[place].kind, self.dice[place].fudge)

    def thrown(self, dice: Sequence[RolledDie], could_be: Sequence[frozenset[Colour]]) -> Self:
        """After a throw. Each of `dice` is UNSURE or IGNORED until it is given a slot here."""
        if self.asked.open_ended and dice:
            return self._thrown_freely(dice)
        return replace(self._with(dice, {}), could_be=tuple(could_be))._sorted()

    def typed(self, values: Sequence[int]) -> Self:
        if not values:
            raise Refused("Type at least one face.")
        roll = self if self.faces else replace(self, asked=self.asked.for_values(values))
        faces = roll.check.place(values, roll.faces)
        kinds = {slot.key: slot.kind for slot in roll.check.slots(faces)}
        new = [key for key in faces if key not in roll.faces]
        return roll._with([RolledDie(kinds[key], faces[key], Source.TYPED, slot=key) for key in new], {})

    def slot_for(self, place: int) -> Slot | None:
        """The slot that `dice[place]` fills, or would fill at a person's word."""
        die = self.dice[place]
        if _has_counted(die):
            return self.slots.get(die.slot)
        return slot_for(die.slot, die.kind, self.needed)

    def kinds_for(self, place: int) -> list[Slot]:
        """Each die that `dice[place]` could be, where the player picks it. Empty where the check says."""
        if not (self._open and (slot := self.slot_for(place))):
            return []
        if _has_counted(self.dice[place]):
            return [option for each in self._open if each.role == slot.role for option in each.options]
        options = (
            option for each in sorted(self.needed, key=lambda each: each.role != slot.role) for option in each.options
        )
        by_kind = {option.kind: option for option in reversed(list(options))}
        return list(by_kind.values()) if len(by_kind) > 1 else []

    @cached_property
    def _open(self) -> list[Slot]:
        return [slot for slot in self.asked.slots({}) if slot.open]

    def _by_role(self, check: Check) -> tuple[RolledDie, ...] | None:
        """The dice, each keyed for its own part in a check with open dice. None if one cannot play it."""
        parts, dice = {slot.role: slot for slot in check.slots({})}, list(self.dice)
        for place, die in enumerate(dice):
            if _has_counted(die) and die.slot in self.slots:
                part = parts.get(self.slots[die.slot].role)
                if not (option := part and part.taking(die.kind)):
                    return None
                dice[place] = replace(die, slot=option.key)
        return tuple(dice)

    def fixed(self, place: int, value: int) -> Self:
        """After a person has said what `dice[place]` shows."""
        die, slot = self.dice[place], self.slot_for(place)
        if slot is None:
            raise Refused("That die is no part of this roll.")
        dice = self.dice
        if isinstance(value, NamedFace) and value.kind is not slot.kind:
            if not (slot := next((each for each in self.kinds_for(place) if each.kind is value.kind), None)):
                raise Refused(f"That die cannot be a {value.kind.words} in {self.asked.text}.")
            if _has_counted(die):  # Twins are keyed by the order in which they landed, and may now be twins no more.
                dice = self._by_role(self.asked) or dice
        value = slot.face(value)
        if _has_counted(die) and (slot.kind, value) == (die.kind, die.value):
            return self
        agreed = (slot.kind, value) == (die.kind, die.read_as)
        source = die.source if die.source is Source.TYPED else Source.CONFIRMED if agreed else Source.CORRECTED
        die = replace(die, kind=slot.kind, value=value, source=source, use=Use.COUNTED, slot=slot.key)
        roll = replace(self, dice=tuple(dice))._replaced(place, die)
        return replace(roll, just_set=die if die.shows_a_face and not die.name else None)

    @property
    def only_read(self) -> list[int]:
        """The places of the dice that count, or would once sure, on the camera's word alone."""
        dice = ((place, self.dice[place]) for place in self.shown)
        return [place for place, die in dice if die.source is Source.READ and die.slot and die.shows_a_face]

    def reread(self, picture: bytes, kind: Kind, value: int, confidence: float) -> Self:
        for place in self.only_read:
            die, slot = self.dice[place], self.slot_for(place)
            is_news = die.use is Use.UNSURE or die.value != value
            if die.picture == picture and is_news and slot and slot.kind is kind and not slot.fudge:
                die = replace(die, kind=kind, value=value, read_as=value, confidence=round(confidence, 4), doubt=None)
                return self._replaced(place, replace(die, use=Use.COUNTED, slot=slot.key))
        return self

    def _replaced(self, place: int, die: RolledDie) -> Self:
        return replace(self, dice=(*self.dice[:place], die, *self.dice[place + 1 :]), objections={})._recounted()

    def picked(self, place: int, effect: Effect) -> Self:
        if not (self.outcome and 0 <= place < len(self.outcome.opportunities)):
            raise Refused("There is no such Opportunity to pick an effect for.")
        if effect.opportunity is not (verdict := self.outcome.opportunities[place]):
            raise Refused(f"That is not an effect of {verdict.words}.")
        return replace(self, picks=self.picks | {place: effect})

    @property
    def takes_advantage(self) -> bool:
        """Among several rolls of a d20, one press could not say which it is for."""
        d20s = [slot for slot in self.slots.values() if slot.kind is Kind.D20 and not slot.again]
        return bool(self.faces and len(d20s) == 1 and self.asked.with_advantage(1))

    def advantaged(self, advantage: int) -> Self:
        """It then needs a second d20, and keeps its other dice."""
        check = self.asked.with_advantage(advantage) or self.asked
        return replace(self, asked=check, before_advantage=self.asked, objections={})._recounted()

    def without_advantage(self) -> Self:
        dice = tuple(filter(_has_counted, self.dice))
        roll = replace(self, asked=self.before_advantage or self.asked, before_advantage=None, objections={})
        return replace(roll, dice=dice, fresh=0, could_be=())._recounted()

    def judged_as(self, check: Check, preset: str = "", named: str = "") -> Self:
        """The same dice under another check, which must call for just those, in any order. Advantage may add a d20."""
        roll = self._under(check, preset)
        return replace(roll, named=named) if roll.preset == preset else roll

    def _under(self, check: Check, preset: str) -> Self:
        before, after = ([(s.key, s.kind, s.colour) for s in each.slots(self.faces)] for each in (self.asked, check))
        same = check.system == self.asked.system and before == after
        if same:
            return replace(self, asked=check, preset=preset, before_advantage=None)._recounted()
        for advantage in (1, -1):
            if check == self.asked.with_advantage(advantage):
                return self.advantaged(advantage)
        if any(slot.open for slot in check.slots({})):
            if check.system == self.asked.system and (keyed := self._by_role(check)):
                return replace(self, asked=check, preset=preset, dice=keyed)._recounted()
            raise Refused(f"{check.text} does not say which die is which. Name the dice that were thrown.")
        waiting = [place for place, die in enumerate(self.dice) if die.use in (Use.COUNTED, Use.DROPPED)]
        check = check.for_dice([self.dice[place].kind for place in waiting])
        dice = [_loose(die) for die in self.dice]
        faces: dict[str, int] = {}
        while needed := check.needs(faces):
            slot = needed[0].taking(needed[0].kind) or needed[0]
            if not (fitting := self._fitting(slot, waiting, check)):
                break
            place = fitting[0]
            twins = any(each.kind is slot.kind and each.group != slot.group for each in needed)
            if twins and len({self.dice[each].value for each in fitting}) > 1:
                raise Refused(f"Which {slot.kind.words} is which in {check.text}? Undo, and throw again.")
            waiting.remove(place)
            dice[place], faces[slot.key] = replace(dice[place], slot=slot.key, kind=slot.kind), dice[place].value
        if needed or waiting:
            raise Refused(f"{check.text} needs other dice. Undo, and throw again.")
        return replace(self, asked=check, preset=preset, dice=tuple(dice), before_advantage=None)._recounted()

    def _fitting(self, slot: Slot, places: list[int], check: Check) -> list[int]:
        """Those of its kind: of its colour if any are, or else the one that had this part before."""
        dice = {place: self.dice[place] for place in places}
        # Under `free`, the kind of a typed face was only a guess.
        guessed = [place for place in places if self.asked.open_ended and dice[place].source is Source.TYPED]
        fit = [p for p in places if dice[p].kind is slot.kind or (p in guessed and dice[p].value in slot.kind.faces)]
        fit = [place for place in fit if not dice[place].fudge]
        by_colour = [place for place in fit if slot.colour and dice[place].colour is slot.colour]
        as_before = [place for place in fit if check.system == self.asked.system and dice[place].slot == slot.key]
        return by_colour or as_before or fit

    def without(self, place: int) -> Self:
        """As if this unsure die had not landed with the rest of its throw."""
        if place not in self.in_doubt:
            raise Refused("That die is not in doubt.")
        out, at = self.dice[place], place - self.fresh
        dice = (
            *self.dice[: self.fresh],
            _loose(out),
            *self.dice[self.fresh : place],
            *self.dice[place + 1 :],
        )
        could_be = (*self.could_be[:at], *self.could_be[at + 1 :])
        roll = replace(self, dice=dice, fresh=self.fresh + 1, could_be=could_be, objections={})
        if not self.asked.open_ended:
            return roll._sorted() if any(not _has_counted(die) for die in dice[roll.fresh :]) else roll
        kept = [slot for slot in self.slots.values() if slot.key != out.slot]
        check = self.asked.for_dice([slot.kind for slot in kept])
        keys = {old.key: new.key for old, new in zip(kept, check.slots({}), strict=True)}
        dice = tuple(replace(die, slot=keys.get(die.slot, "")) for die in dice)
        return replace(roll, asked=check, dice=dice)._recounted()

    def _sorted(self) -> Self:
        """Gives slots to the dice of the last throw that have not counted."""
        dice = list(self.dice)
        colours = dict(enumerate(self.could_be, self.fresh))
        loose = [place for place in range(self.fresh, len(dice)) if not _has_counted(dice[place])]
        landed = [
            ThrownDie(dice[p].kind, dice[p].use is not Use.UNSURE, colours.get(p, frozenset()), dice[p].fudge)
            for p in loose
        ]
        slots, objections = sort_dice(landed, list(self.slots.values()), self.needed, self.in_turn)
        for number, place in enumerate(loose):
            dice[place] = replace(dice[place], slot=slots[number].key) if number in slots else _loose(dice[place])
        in_turn = self.in_turn or Objection.TWINS in objections
        return replace(self, dice=tuple(dice), objections=objections, in_turn=in_turn)._recounted()

    def _thrown_freely(self, dice: Sequence[RolledDie]) -> Self:
        """Any die stands in for an unsure one, whose kind was only a guess."""
        if len(dice) > MAX_DICE:
            return self._with(dice, {Objection.TOO_MANY: None})
        counted = [die.kind for die in self.dice if _has_counted(die)]
        missing = [slot.kind for slot in self.needed[len(dice) :]]
        check = self.asked.for_dice([*counted, *(die.kind for die in dice), *missing])
        keys = (slot.key for slot in check.slots({}))
        earlier = tuple(replace(die, slot=next(keys) if _has_counted(die) else "") for die in self.dice)
        return replace(self, asked=check, dice=earlier)._with([replace(die, slot=next(keys)) for die in dice], {})

    def _with(self, dice: Sequence[RolledDie], objections: dict[Objection, Kind | None]) -> Self:
        stale = set([place for place, die in enumerate(self.dice) if not _has_counted(die)][:-MAX_LEFTOVERS])
        earlier = [die for place, die in enumerate(self.dice) if place not in stale]
        roll = replace(self, dice=(*earlier, *dice), fresh=len(earlier), objections=objections, could_be=())
        return replace(roll, just_set=None)._recounted()

    def _recounted(self) -> Self:
        """A correction can cut dice off the end of a chain, and another can bring them back."""
        faces = {die.slot: die.value for die in self.dice if _has_counted(die)}
        uses = {slot.key: Use.COUNTED for slot in self.check.slots(faces)}
        faces = {key: face for key, face in faces.items() if key in uses}
        if faces and len(faces) == len(uses):
            uses.update(dict.fromkeys(self.check.outcome(faces).dropped, Use.DROPPED))
        dice = tuple(
            replace(die, use=use) if _has_counted(die) and (use := uses.get(die.slot, Use.IGNORED)) != die.use else die
            for die in self.dice
        )
        verdicts = dict(enumerate(self.check.opportunities(faces)))
        picks = {place: effect for place, effect in self.picks.items() if verdicts.get(place) is effect.opportunity}
        return replace(self, dice=dice, picks=picks)


def _has_counted(die: RolledDie) -> bool:
    return die.slot not in ("", FUDGE_KEY) and die.use is not Use.UNSURE


def _loose(die: RolledDie) -> RolledDie:
    return replace(die, slot=FUDGE_KEY if die.fudge else "")
