"""Between Foundry's dice and the tower's checks. Foundry applies every rule, so the tower asks only for faces."""

import re
from collections.abc import Mapping
from typing import Literal

from engine.reported import Reported
from firmware.text.console import plain

Denomination = Literal["d4", "d6", "d8", "d10", "d12", "d20", "d100"]
_LABEL = "Foundry"
_FORMULA_LENGTH = 40
_FLAVOUR = re.compile(r"\[[^\[\]]*\]")
_TERM = re.compile(r"(?<![a-z0-9])([0-9]{0,3})(d[0-9]+)", re.IGNORECASE)


def check_for(dice: Mapping[Denomination, int], written: str, formula: str) -> str:
    """Returns the check text that asks for these dice.

    Two terms of one kind become two rolls, so that dice such as Hope and Fear cannot swap places. `written` says how
    the dice fall into terms, and `formula` is for the label.
    """
    terms = [(name.lower(), int(count or 1)) for count, name in _TERM.findall(_FLAVOUR.sub("", written))]
    rolls: list[dict[str, int]] = []
    for name in sorted(dice, key=lambda name: -int(name[1:])):
        counts = [count for each, count in terms if each == name and count]
        # The terms may be for more than these dice, as when one of them is thrown again.
        for place, count in enumerate(counts if sum(counts) == dice[name] else [dice[name]]):
            if place == len(rolls):
                rolls.append({})
            rolls[place][name] = count
    return _labelled("; ".join("+".join(f"{count}{name}" for name, count in roll.items()) for roll in rolls), formula)


def reported_check(total: float, formula: str) -> str:
    return _labelled(Reported(total=total).text, formula)


def is_foundrys(check: str) -> bool:
    return check.partition(" # ")[2].partition(":")[0] == _LABEL


def _labelled(check: str, formula: str) -> str:
    words = " ".join(re.sub("[#;＃；]", " ", plain(formula)).split())
    words = words if len(words) <= _FORMULA_LENGTH else f"{words[: _FORMULA_LENGTH - 1].strip()}…"
    return f"{check} # {_LABEL}: {words}" if words else f"{check} # {_LABEL}"
