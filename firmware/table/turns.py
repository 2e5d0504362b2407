"""Refuses a command from a phone if the turn has changed since the user began it. Every web route passes here."""

import secrets
import time
from collections.abc import Hashable

from firmware.table.commands import Conditional, MovedOn, TooLate
from firmware.table.view import View


class TurnNames:
    """Gives each turn a name that no other has, even across a restart, and that tells nothing about it."""

    def __init__(self) -> None:
        self._turn: Hashable = None
        self._name = ""

    def name(self, turn: Hashable) -> str:
        if turn != self._turn:
            self._turn, self._name = turn, secrets.token_hex(6)
        return self._name


def require_current(given: Conditional, view: View) -> None:
    """Raises unless the command is in time, and is for the sender's current `view`."""
    if time.monotonic() > given.deadline:
        raise TooLate
    if given.command.belongs_to_turn and given.turn not in (None, view.turn):
        raise MovedOn("The table has moved on to another turn, so that was not done. Look again.")
    if given.tag not in (None, view.tag):
        raise MovedOn
