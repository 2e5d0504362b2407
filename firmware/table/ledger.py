"""Stores and withdraws records so that the roll log matches a game's rolls, and adds an event for each change."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from engine.check import Outcome
from engine.details import one_step
from firmware.records.log.numbering import Renumbering
from firmware.records.log.records import RollRecord, Status
from firmware.records.log.schema import LogError
from firmware.table.context import Context
from firmware.table.events import Event, Picked, Result, Withdrawn
from firmware.table.roll import Roll

KEPT_RECENT = 110
"""Enough that the list on show stays full through any run of undos."""


class Ledger:
    def __init__(self, context: Context, secret_of: str | None, events: list[Event]) -> None:
        self._context, self._secret_of, self._events = context, secret_of, events
        self.records: dict[int, RollRecord] = {}
        """The latest record of each roll that undo or a reminder can reach, by serial."""
        self.recent: list[RollRecord] = []
        """Standing rolls, newest first."""
        self.latest: Roll | None = None
        """The last roll to be announced as it was played or revealed, while it stands."""
        context.log.keep_informed(self)

    def renumber(self, renumbering: Renumbering) -> None:
        self.records = {serial: renumbering.apply(record) for serial, record in self.records.items()}
        self.recent = [renumbering.apply(record) for record in self.recent]
        for place, event in enumerate(self._events):
            if isinstance(event, Result | Withdrawn):
                self._events[place] = replace(event, record=renumbering.apply(event.record))
            elif isinstance(event, Picked):
                self._events[place] = replace(event, roll=renumbering.number(event.roll))

    def serial_of(self, roll: int) -> int | None:
        return next((serial for serial, record in self.records.items() if record.id == roll), None)

    def keep_only(self, serials: Collection[int]) -> None:
        self.records = {serial: record for serial, record in self.records.items() if serial in serials}

    def follow(self, roll: Roll, why: Status, earlier: bool = False) -> None:
        """Brings the log up to date with this roll.

        If its record no longer matches, that record is withdrawn with the status `why`. If the roll is settled and has
        no standing record, one is stored. A record that replaces another keeps the other's time. With `earlier`, for a
        roll that is not on show, it also keeps the other's place in the list of recent rolls.
        """
        was = self.records.get(roll.serial)
        place = next((place for place, each in enumerate(self.recent) if was and each.uid == was.uid), None)
        is_latest = bool(self.latest and self.latest.serial == roll.serial)
        if was and not _still_stands(was, roll):
            self.withdraw(roll.serial, why)
        if not roll.outcome:
            return
        if (was := self.records.get(roll.serial)) and was.status is Status.STANDING:
            self._pick(roll, was)
        else:
            is_revision = was and (earlier or was.status is Status.CORRECTED or why is Status.UNDONE)
            record = self._record_of(roll, roll.outcome, was if is_revision else None)
            self._context.log.add(record)
            self.announce(roll, record, place if earlier else 0)
            is_latest = is_latest or not earlier
        if is_latest:
            self.latest = roll

    def announce(self, roll: Roll, record: RollRecord, place: int | None = 0) -> None:
        self.records[roll.serial] = record
        if place is None:
            place = sum((each.time, each.id) > (record.time, record.id) for each in self.recent)
        self.recent = [*self.recent[:place], record, *self.recent[place:]][:KEPT_RECENT]
        self._context.log.publish(record)
        self._events.append(Result(record))

    def withdraw(self, serial: int, why: Status) -> None:
        if (record := self.records.get(serial)) and record.status is Status.STANDING:
            self.records[serial] = record = replace(record, status=why)
            self._context.log.update(record)
            self.recent = [each for each in self.recent if each.uid != record.uid]
            self._context.log.publish(record)
            self._events.append(Withdrawn(record))
            if self.latest and self.latest.serial == serial:
                self.latest = None

    def _pick(self, roll: Roll, was: RollRecord) -> None:
        """Stores any change to the effects that were picked for a roll's Opportunities."""
        effects = tuple(roll.picks.get(place) for place in range(len(was.effects)))
        if effects != was.effects:
            changes = enumerate(zip(was.effects, effects, strict=True))
            self._events += [Picked(was.id, place, new) for place, (old, new) in changes if old != new]
            self.records[roll.serial] = record = replace(was, effects=effects)
            self.recent = [record if each.uid == was.uid else each for each in self.recent]
            self._context.log.update(record)

    def _record_of(self, roll: Roll, outcome: Outcome, replaced: RollRecord | None) -> RollRecord:
        context = self._context
        number, chance = context.log.next_id(), roll.check.chance
        if replaced:
            with suppress(LogError):  # The log has the later word on its time, which changes when the clock is set.
                stored = context.log.find(replaced.id, self._secret_of)
                replaced = stored if stored and stored.uid == replaced.uid else replaced
            time, evening, boot, uptime = replaced.time, replaced.evening, replaced.boot, replaced.uptime
        else:
            (time, evening), boot, uptime = context.calendar.stamp(number), context.clock.boot(), context.clock.uptime()
        return RollRecord(
            id=number,
            time=time,
            check=roll.check.text,
            system=roll.check.system,
            player=roll.player,
            outcome=dict(outcome.data),
            headline=outcome.headline,
            number=outcome.number,
            working=outcome.working,
            success=outcome.success,
            quality=outcome.quality,
            chance=None if chance is None else float(chance),
            chain=len(outcome.opportunities),
            notes=outcome.notes,
            effects=tuple(roll.picks.get(place) for place in range(len(outcome.opportunities))),
            simulated=self._context.simulated,
            replaces=replaced.id if replaced else None,
            original=(replaced.original or replaced.id) if replaced else None,
            boot=boot,
            uptime=uptime,
            secret_of=self._secret_of,
            evening=evening,
            preset=roll.preset,
            asked=roll.as_asked,
            shown={"banner": outcome.banner, "remarks": list(outcome.remarks), "in_force": _in_force(roll)},
            tone=outcome.tone,
            caption=outcome.caption,
            dice=roll.dice,
        )


def _in_force(roll: Roll) -> list[list[str]]:
    """As `RollRecord.in_force` reads them. The last says what they all come to."""
    effects = [each.effect for each in roll.reminders if each.effect.direction]
    direction = sum(each.direction for each in effects)
    meaning = f"{roll.shift:+} on this roll" if roll.shift else one_step(roll.check, roll.faces, direction)
    return [[each, each.briefly, meaning * (place == len(effects))] for place, each in enumerate(effects, 1)]


def _still_stands(record: RollRecord, roll: Roll) -> bool:
    logged = (record.dice, record.player, record.check, record.preset or "")
    effects = record.shown is None or [each.effect for each in record.in_force] == [each[0] for each in _in_force(roll)]
    return bool(roll.outcome) and effects and logged == (roll.dice, roll.player, roll.check.text, roll.preset)
