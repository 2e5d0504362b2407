"""A roll is one check being rolled, with its dice so far. It is immutable: a throw or a correction gives a new one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from engine.auto import Interpretation, is_auto
from engine.check import MAX_DICE, Check, Outcome, Slot
from engine.dice_key import DiceKey, ThrownDie
from engine.effects import Effect, Opportunity
from engine.kinds import Kind
from engine.matching import CountedDie, by_role, has_same_slots, rematch
from engine.outcome import Progress
from engine.rulebook import Rulebook
from engine.slots import FUDGE_KEY
from engine.sorting import Objection, slot_for, sort_dice
from engine.text import NamedFace
from firmware.records.log.records import RolledDie, RollRecord, Source, Use, name_key
from firmware.table.commands import Refused

MAX_LEFTOVERS = 100
"""Of the dice that never counted, a roll keeps only the latest."""


@dataclass(frozen=True)
class Reminder:
    """An effect that was picked after an Opportunity, and is waiting to be used."""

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

    @property
    def words(self) -> str:
        return f"{self.player}: {self.effect.words}" if self.player else self.effect.words

    @property
    def taking(self) -> str:
        """The label of a button that applies it."""
        return f"Take {self.effect.briefly.lower()}" if self.effect.for_ally else self.effect.briefly

    def bears_on(self, player: str) -> bool:
        """Returns whether it applies to this player's next check."""
        if self.applied:
            return name_key(self.taken_by) in ("", name_key(player))
        return self.effect.personal and name_key(self.player) == name_key(player)


@dataclass(frozen=True)
class Roll:
    serial: int
    """Stays the same through corrections, while the id in the roll log changes."""
    asked: Check
    """The check as it was asked for. `check` is this with the reminders' modifier, and its open dice filled in."""
    player: str = ""
    reminders: tuple[Reminder, ...] = ()
    shift: int = 0
    """The modifier that its reminders give."""
    dice: tuple[RolledDie, ...] = ()
    fresh: int = 0
    """The index in `dice` at which the last throw starts."""
    objections: dict[Objection, Kind | None] = field(default_factory=dict)
    """Why dice of the last throw did not count, and the kind of die that each reason is about."""
    in_turn: bool = False
    """The tower could not tell two dice apart, and has asked for them one at a time."""
    picks: dict[int, Effect] = field(default_factory=dict)
    """The effect picked for each Opportunity, by that Opportunity's index."""
    preset: str = ""
    inferred_from: Check | None = None
    """The `auto` check that it began as, if its dice decided what it is."""
    called: str = ""
    """The text of the table's check when the roll began. It is set once the dice or a detail change the check."""
    answered: bool = False
    """A person said what its dice are."""
    before_advantage: Check | None = None
    """What it was, if advantage was added after its dice were thrown."""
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
        """The JSON from which `logged` rebuilds this roll. Keys may be added, and `logged` must cope without any."""
        taken = {"shift": self.shift, "reminders": [dict(vars(each)) for each in self.reminders]}
        asked: dict[str, Any] = {"check": self.asked.text, "serial": self.order, "named": self.named}
        asked |= {"spent": [list(each) for each in sorted(self.spent)]} if self.spent else {}
        return asked | taken if self.reminders else asked

    @property
    def order(self) -> int:
        """Its serial when it was thrown. A reminder from a roll with a lower serial already existed then."""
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
        return self.check.outcome(self.faces) if self.faces and not (self.needed or self.undecided) else None

    @property
    def undecided(self) -> bool:
        """True for an `auto` roll whose dice have not yet decided what it is."""
        return is_auto(self.asked)

    @property
    def counted(self) -> list[RolledDie]:
        return [self.dice[place] for place in self._counted]

    @cached_property
    def _counted(self) -> list[int]:
        return [place for place, die in enumerate(self.dice) if die.use in (Use.COUNTED, Use.DROPPED)]

    @property
    def last_throw(self) -> tuple[RolledDie, ...]:
        return self.dice[self.fresh :]

    @property
    def spare(self) -> tuple[RolledDie, ...]:
        """The dice of the last throw, if all were read but did not fit. Fudge dice fit no other check, so give none."""
        is_read = all(die.use is not Use.UNSURE and not die.fudge for die in self.last_throw)
        return self.last_throw if self.objections and is_read and not self.outcome else ()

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
        return asking if self.needed and Objection.OTHER_OWNER not in self.objections else []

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

    def thrown(self, dice: Sequence[RolledDie], key: DiceKey | None = None) -> Self:
        """Adds a throw. Each of `dice` comes in as UNSURE or IGNORED, and counts once it is given a slot here."""
        if self.asked.open_ended and dice:
            return self._thrown_freely(dice)
        return self._with(dice, {})._sorted(key)

    def holding(self, dice: Sequence[RolledDie]) -> Self:
        """Shows another player's dice without counting them, until a person says whose roll it is."""
        return self._with(dice, {Objection.OTHER_OWNER: None})

    def released(self) -> Self:
        """Drops the dice that `holding` added."""
        return replace(self, dice=self.dice[: self.fresh], objections={})

    def interpreted_as(self, interpretation: Interpretation) -> Self:
        """Turns an `auto` roll into the check that its dice are taken to be."""
        return self._inferred(interpretation.check)._keyed(self._counted, interpretation.keys)

    def sorted_as(self, keys: Sequence[str]) -> Self:
        """Puts the dice of the last throw in these slots, as a person has chosen."""
        return self._keyed(range(self.fresh, len(self.dice)), keys)

    def _inferred(self, check: Check) -> Self:
        return replace(self, asked=check, inferred_from=self.asked, called=self.called or self.asked.text)

    def _keyed(self, places: Sequence[int], keys: Sequence[str]) -> Self:
        slots = dict(zip(places, keys, strict=True))
        dice = (replace(die, slot=slots[place]) if place in slots else die for place, die in enumerate(self.dice))
        return replace(self, dice=tuple(dice), objections={})._recounted()

    def typed(self, values: Sequence[int]) -> Self:
        if not values:
            raise Refused("Type at least one face.")
        if self.undecided and len(values) > len(self.needed):
            roll = replace(self, dice=(), fresh=0)._inferred(self.asked.for_values(values))
        else:
            roll = self if self.faces or self.undecided else replace(self, asked=self.asked.for_values(values))
        faces = roll.check.place(values, roll.faces)
        kinds = {slot.key: slot.kind for slot in roll.check.slots(faces)}
        new = [key for key in faces if key not in roll.faces]
        return roll._with([RolledDie(kinds[key], faces[key], Source.TYPED, slot=key) for key in new], {})

    def slot_for(self, place: int) -> Slot | None:
        """Returns the slot that `dice[place]` fills, or would fill if a person confirmed it."""
        die = self.dice[place]
        if _has_counted(die):
            return self.slots.get(die.slot)
        return slot_for(die.slot, die.kind, self.needed)

    def kinds_for(self, place: int) -> list[Slot]:
        """Returns a slot for each kind that a person may say `dice[place]` is. Empty if the check fixes its kind."""
        if self._takes_any_kind and self.slot_for(place):
            return [Slot(self.dice[place].slot, kind) for kind in Kind]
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

    @property
    def _takes_any_kind(self) -> bool:
        """True if only the camera said which kinds these dice are, so that a correction may change a kind."""
        is_one_throw = self.outcome and not (self.opportunities or self.before_advantage)
        return self.undecided or bool(self.inferred_from and is_one_throw)

    def _with_kind(self, place: int, kind: Kind) -> Self:
        """With a slot of this kind for `dice[place]`. What the dice are must then be decided again."""
        roll = self
        if self.inferred_from:
            auto = self.inferred_from.for_dice([die.kind for die in self.counted])
            roll = replace(self, asked=auto, inferred_from=None, preset="", named="")
            roll = roll._keyed(self._counted, [slot.key for slot in auto.slots({})])
        kinds = [kind if slot.key == roll.dice[place].slot else slot.kind for slot in roll.slots.values()]
        return replace(roll, asked=roll.asked.for_dice(kinds))

    def _as_counted(self) -> list[CountedDie]:
        return [
            CountedDie(die.slot, die.kind, die.value, die.colour, die.fudge, die.source is Source.TYPED)
            for die in self.counted
        ]

    def _matched(self, matched: Sequence[CountedDie]) -> tuple[RolledDie, ...]:
        """The dice, with those that count in the slots that the engine has matched them to."""
        new = dict(zip(self._counted, matched, strict=True))
        return tuple(
            replace(die, slot=new[place].key, kind=new[place].kind) if place in new else _loose(die)
            for place, die in enumerate(self.dice)
        )

    def fixed(self, place: int, value: int) -> Self:
        """Returns the roll after a person has said what `dice[place]` shows."""
        die, slot = self.dice[place], self.slot_for(place)
        if slot is None:
            raise Refused("That die is no part of this roll.")
        dice = self.dice
        if isinstance(value, NamedFace) and value.kind is not slot.kind:
            if self._takes_any_kind:
                return self._with_kind(place, value.kind).fixed(place, value)
            if not (slot := next((each for each in self.kinds_for(place) if each.kind is value.kind), None)):
                raise Refused(f"That die cannot be a {value.kind.words} in {self.asked.text}.")
            # Twins are keyed by the order in which they landed, and may now be twins no more.
            if _has_counted(die) and (keyed := by_role(self.asked, self.asked, self._as_counted())):
                dice = self._matched(keyed)
        value = slot.face(value)
        if _has_counted(die) and (slot.kind, value) == (die.kind, die.value):
            return self
        agreed = (slot.kind, value) == (die.kind, die.read_as)
        source = die.source if die.source is Source.TYPED else Source.CONFIRMED if agreed else Source.CORRECTED
        die = replace(die, kind=slot.kind, value=value, source=source, use=Use.COUNTED, slot=slot.key)
        return replace(self, dice=tuple(dice))._replaced(place, die)

    def reread(self, unsure: RolledDie, shows: RolledDie, confidence: float) -> Self:
        """The camera has become sure that a die shows the same as another."""
        for place in self.in_doubt:
            die, slot = self.dice[place], self.slot_for(place)
            if die.picture == unsure.picture and slot and slot.kind is shows.kind and not slot.fudge:
                die = replace(die, kind=shows.kind, value=shows.value, read_as=shows.value, doubt=None, use=Use.COUNTED)
                return self._replaced(place, replace(die, confidence=round(confidence, 4), slot=slot.key))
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
        """Adds advantage (1) or disadvantage (-1). The roll keeps its dice, and needs a second d20."""
        check = self.asked.with_advantage(advantage) or self.asked
        return replace(self, asked=check, before_advantage=self.asked, objections={})._recounted()

    def without_advantage(self) -> Self:
        dice = tuple(filter(_has_counted, self.dice))
        roll = replace(self, asked=self.before_advantage or self.asked, before_advantage=None, objections={})
        return replace(roll, dice=dice, fresh=0)._recounted()

    def judged_as(self, check: Check, preset: str = "", named: str = "") -> Self:
        """Judges the same dice under another check, which must call for just those dice, or add advantage."""
        roll = self._under(check, preset)
        return replace(roll, named=named) if roll.preset == preset else roll

    def _under(self, check: Check, preset: str) -> Self:
        if has_same_slots(self.asked, check, self.faces):
            return replace(self, asked=check, preset=preset, before_advantage=None)._recounted()
        for advantage in (1, -1):
            if check == self.asked.with_advantage(advantage):
                return self.advantaged(advantage)
        check, matched = rematch(self.asked, check, self._as_counted())
        return replace(
            self, asked=check, preset=preset, dice=self._matched(matched), before_advantage=None
        )._recounted()

    def without(self, place: int, key: DiceKey | None = None) -> Self:
        """Leaves out an unsure die, and sorts the rest of its throw again as if it had never landed."""
        if place not in self.in_doubt:
            raise Refused("That die is not in doubt.")
        out = self.dice[place]
        dice = (
            *self.dice[: self.fresh],
            _loose(out),
            *self.dice[self.fresh : place],
            *self.dice[place + 1 :],
        )
        roll = replace(self, dice=dice, fresh=self.fresh + 1, objections={})
        if not self.asked.open_ended:
            return roll._sorted(key) if any(not _has_counted(die) for die in dice[roll.fresh :]) else roll
        kept = [slot for slot in self.slots.values() if slot.key != out.slot]
        check = self.asked.for_dice([slot.kind for slot in kept])
        keys = {old.key: new.key for old, new in zip(kept, check.slots({}), strict=True)}
        dice = tuple(replace(die, slot=keys.get(die.slot, "")) for die in dice)
        return replace(roll, asked=check, dice=dice)._recounted()

    def _sorted(self, key: DiceKey | None) -> Self:
        """Gives slots to the dice of the last throw that have not counted."""
        dice = list(self.dice)
        loose = [place for place in range(self.fresh, len(dice)) if not _has_counted(dice[place])]
        landed = [as_thrown(dice[place]) for place in loose]
        slots, objections = sort_dice(landed, list(self.slots.values()), self.needed, self.in_turn, key)
        for number, place in enumerate(loose):
            dice[place] = replace(dice[place], slot=slots[number].key) if number in slots else _loose(dice[place])
        in_turn = self.in_turn or Objection.TWINS in objections
        return replace(self, dice=tuple(dice), objections=objections, in_turn=in_turn)._recounted()

    def _thrown_freely(self, dice: Sequence[RolledDie]) -> Self:
        """Adds a throw under `free` or `auto`. Any die may replace an unsure one, whose kind was only a guess."""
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
        return replace(self, dice=(*earlier, *dice), fresh=len(earlier), objections=objections)._recounted()

    def _recounted(self) -> Self:
        """Works out again which dice count. A correction can cut dice off a chain of 12s, or bring them back."""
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


def as_thrown(die: RolledDie) -> ThrownDie:
    """All that `DiceKey` is told of a physical die, to say whose it is and whether it is a difficulty die."""
    colours = die.could_be | {die.colour} if die.colour else die.could_be
    return ThrownDie(die.kind, die.use is not Use.UNSURE, colours, die.fudge, die.colour, die.name)


def as_landed(die: RolledDie) -> RolledDie:
    """Returns the die as it was before any roll gave it a slot."""
    return replace(_loose(die), use=Use.UNSURE if die.use is Use.UNSURE else Use.IGNORED)


def _has_counted(die: RolledDie) -> bool:
    return die.slot not in ("", FUDGE_KEY) and die.use is not Use.UNSURE


def _loose(die: RolledDie) -> RolledDie:
    return replace(die, slot=FUDGE_KEY if die.fudge else "")
