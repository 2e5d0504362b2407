"""The roll log's changes as JSON, for pages that pass each public roll on to a virtual tabletop."""

import re
from typing import Any

from engine.kinds import Kind
from firmware.records.log.reader import Filter, LogReader
from firmware.records.log.records import Change, RolledDie, RollRecord, Use
from firmware.table.wording import result_view

_PAGE = 50
_DIGITS = ("t", "u", "s")
"""What ends the slots of a d100's d10s: the tens, the first d10 of unknown place, and a second that follows it."""


def page_of(log: LogReader, after: int | None, simulated: bool) -> dict[str, Any]:
    """Returns the changes that follow `after`. If that is missing, or from another log, it starts from now."""
    if after is None or after > log.newest_change():
        return {"after": log.newest_change(), "changes": []}
    found = log.changes(after, _PAGE, simulated)
    entries = [change_json(each, _stands(log, each.record.id)) for each in found]
    return {"after": found[-1].id if found else after, "changes": entries}


def change_json(change: Change, stands: bool) -> dict[str, Any]:
    record, result, dice = change.record, result_view(change.record), results(change.record)
    return {
        "change": change.id,
        "roll": record.id,
        "status": record.status,
        "stands": stands,
        "replaces": record.replaces,
        "check": record.check,
        "name": record.preset or "",
        "player": record.player,
        "headline": record.headline,
        "summary": record.summary,
        "number": result.number if result.has_number else None,
        "modifier": _modifier(record, result.number - sum(die["result"] for die in dice if die["active"])),
        "mark": "demo" if record.simulated else record.mark,
        "dice": dice,
        "faces": [die.face for die in record.played],
    }


def results(record: RollRecord) -> list[dict[str, Any]]:
    """Returns the value of each die that counted, in the order of the check's rolls. A d100's two dice give one."""
    groups: dict[str, list[RolledDie]] = {}
    for die in sorted(record.played, key=lambda die: int(die.slot.rpartition("/")[0] or 0)):
        is_digit = die.kind is Kind.D10 and die.slot.endswith(_DIGITS)
        groups.setdefault(die.slot[:-1] if is_digit else die.slot, []).append(die)
    found = []
    for first, *rest in groups.values():
        if rest:
            tens, units = sorted((first, *rest), key=_place)
            value = ((tens.value if tens.kind is Kind.D100 else tens.value * 10) + units.value % 10) % 100 or 100
            found.append({"faces": 100, "result": value, "active": units.use is Use.COUNTED})
        elif first.kind is not Kind.D100 and not first.fudge:
            found.append({"faces": len(first.kind.faces), "result": first.value, "active": first.use is Use.COUNTED})
    return found


def _place(die: RolledDie) -> int:
    return -1 if die.kind is Kind.D100 else _DIGITS.index(die.slot[-1])


def _modifier(record: RollRecord, difference: int) -> int | None:
    """What the check adds to its dice. None if its number is no such sum, as with hits or a product."""
    added = re.findall(r"[+-][0-9]+\b", record.check.partition("#")[0])
    return difference if not difference or f"{difference:+}" in added else None


def _stands(log: LogReader, roll: int) -> bool:
    """Whether the roll still stands now. A page that is catching up must skip one that was corrected since."""
    return any(log.rolls(Filter(after=roll - 1, before=roll + 1, standing=True)))
