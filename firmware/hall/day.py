"""The day's figures, kept up to date a roll at a time."""

import heapq
from collections import Counter
from dataclasses import dataclass
from typing import Any

from engine.kinds import Kind
from firmware.hall.log import Stored
from firmware.records.log.records import name_key

LEADERS = 8


@dataclass
class _Player:
    name: str
    tower: str
    successes: int = 0
    checks: int = 0


class Day:
    """A roll with a typed face counts as a roll, and wins nothing."""

    def __init__(self) -> None:
        self.rolls = 0
        self._players: dict[tuple[str, str], _Player] = {}
        self._faces: Counter[tuple[Kind, int]] = Counter()
        self._chains: dict[int, dict[tuple[str, int], tuple[float, str]]] = {}

    def count(self, stored: Stored, step: int) -> None:
        roll, tower = stored.roll, stored.tower
        self.rolls += step
        if any(die.typed for die in roll.dice):
            return
        for die in roll.dice:
            self._faces[die.kind, die.value] += step * (not die.fudge)
        if roll.success is not None:
            # A name is one player at every tower. Rolls with no name are their tower's.
            key = (name_key(roll.player), "" if roll.player else tower)
            player = self._players.setdefault(key, _Player(roll.player, tower))
            player.successes, player.checks = player.successes + step * roll.success, player.checks + step
            player.tower = tower if step > 0 else player.tower
            if not player.checks:
                del self._players[key]
        if roll.chain:
            holders = self._chains.setdefault(roll.chain, {})
            holders[tower, stored.row] = (stored.time, roll.player)
            if step < 0:
                del holders[tower, stored.row]
            if not holders:
                del self._chains[roll.chain]

    def to_json(self) -> dict[str, Any]:
        leaders = heapq.nsmallest(LEADERS, self._players.values(), lambda p: (-p.successes, p.checks, p.name, p.tower))
        faces = {kind: [self._faces[kind, face] for face in kind.faces] for kind in Kind}
        return {
            "rolls": self.rolls,
            "leaders": [dict(vars(player)) for player in leaders],
            "chain": self._longest_chain(),
            "faces": {kind: counts for kind, counts in faces.items() if any(counts)},
        }

    def _longest_chain(self) -> dict[str, Any] | None:
        """Returns the day's longest chain of 12s. In a tie, the earliest wins."""
        if not self._chains:
            return None
        length = max(self._chains)
        (tower, _), (_, player) = min(self._chains[length].items(), key=lambda holder: holder[1])
        return {"length": length, "name": player, "tower": tower}
