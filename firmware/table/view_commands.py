"""Commands by which the tower's other parts put something of their own in the view."""

from dataclasses import dataclass

from firmware.table.commands import Housekeeping
from firmware.table.view import Choice, Code, Notice


@dataclass(frozen=True)
class Offer(Housekeeping):
    """Add a row to the tower's menu, or replace the one with that label. Convention mode hides these rows."""

    choice: Choice
    held_button: int | None = None
    """Holding this button also chooses it, in convention mode too."""


@dataclass(frozen=True)
class Notify(Housekeeping):
    """Show a notice until the same key is sent with None. A notice that has not changed is not repeated."""

    key: str
    notice: Notice | None


@dataclass(frozen=True)
class ShowCode(Housekeeping):
    """Put a QR code on the tower's screen for two minutes, or take it off."""

    code: Code | None


@dataclass(frozen=True)
class SetWatchCode(Housekeeping):
    """The spectators' QR code, which may show at any time."""

    code: Code | None
