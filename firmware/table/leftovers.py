"""What a secret roll leaves in the tray: dice that must not be seen, or taken for a throw in the open."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

from engine.kinds import Kind
from vision.die import Box, Die

_MOST = 200


class SecretDie(NamedTuple):
    kind: Kind
    value: int
    box: Box

    def may_be(self, die: Die) -> bool:
        near = math.dist(die.box.centre, self.box.centre) < self.box.size
        return near and (not die.sure or (die.kind, die.value) == (self.kind, self.value))


class Leftovers:
    def __init__(self) -> None:
        self.in_tray = False
        self.dice: tuple[SecretDie, ...] = ()

    def add(self, dice: Sequence[Die]) -> None:
        self.dice = (*self.dice, *(SecretDie(die.kind, die.value, die.box) for die in dice))[-_MOST:]

    def holds(self, die: Die) -> bool:
        """Whether this may be a secret die again: uncovered, nudged or half seen."""
        return any(each.may_be(die) for each in self.dice)

    def keep_only(self, places: Collection[Box], strays: bool) -> None:
        """With `strays`, the tray also holds dice that were not thrown in the open."""
        self.dice = tuple(each for each in self.dice if each.box in places)
        self.in_tray = strays or bool(self.dice)
