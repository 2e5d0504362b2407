"""Between Foundry's dice and the tower's checks. Foundry applies every rule, so the tower asks only for faces."""

from collections.abc import Mapping
from typing import Any, Literal

from engine.kinds import Kind
from firmware.records.log.records import Change, RolledDie, RollRecord, Use
from firmware.table.wording import result_view
from firmware.text.console import plain

Denomination = Literal["d4", "d6", "d8", "d10", "d12", "d20", "d100"]
_LABEL = "Foundry"
_FORMULA_LENGTH = 40
_DIGITS = ("t", "u", "s")
"""What ends the slots of a d100's d10s: the tens, the first d10 of unknown place, and a second that follows it."""


def check_for(dice: Mapping[Denomination, int], formula: str) -> str:
    terms = "+".join(f"{dice[name]}{name}" for name in sorted(dice, key=lambda name: -int(name[1:])))
    words = " ".join(plain(formula).replace("#", " ").replace(";", " ").split())[:_FORMULA_LENGTH].strip()
    return f"{terms} # {_LABEL}: {words}" if words else f"{terms} # {_LABEL}"


def is_foundrys(check: str) -> bool:
    return check.partition(" # ")[2].partition(":")[0] == _LABEL


def change_json(change: Change) -> dict[str, Any]:
    record, result = change.record, result_view(change.record)
    return {
        "change": change.id,
        "roll": record.id,
        "status": record.status,
        "replaces": record.replaces,
        "check": record.check,
        "asked": is_foundrys(record.check),
        "player": record.player,
        "summary": record.summary,
        "number": result.number if result.has_number else None,
        "mark": "demo" if record.simulated else record.mark,
        "dice": results(record),
    }


def results(record: RollRecord) -> list[dict[str, Any]]:
    """Only dice that have counted, so none is in doubt. The two of a d100 are one result."""
    groups: dict[str, list[RolledDie]] = {}
    for die in record.played:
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
