"""The interface of a mode, and the services that the table gives each one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from firmware.table.commands import Command, Delegated
from firmware.table.context import Context
from firmware.table.curtain import Curtain
from firmware.table.memory import Memory
from firmware.table.notices import Notices
from firmware.table.view import Notice, View
from vision.tracking import Frame, Throw


@dataclass(frozen=True)
class Services:
    context: Context
    curtain: Curtain
    memory: Memory
    notices: Notices
    delegate: Callable[[Delegated], Any]
    """Runs the handler that another part of the tower has registered for this command."""

    def mention(self, text: str, fault: bool = False) -> None:
        """Tell everyone, for a few seconds."""
        self.notices.set("passing", Notice(text, fault), self.context.clock.monotonic())


class Mode(ABC):
    """One way for the table to behave, such as open play or a secret roll. One mode at a time has the table."""

    is_private = False
    """True if nothing public may change while it plays. Even a menu closing would show that a die had landed."""

    @abstractmethod
    def take(self, throw: Throw) -> None: ...

    @abstractmethod
    def obey(self, command: Command, sender: str) -> None:
        """Raises `Refused`."""

    @abstractmethod
    def view(self) -> View:
        """What everyone may see."""

    @property
    @abstractmethod
    def wanted(self) -> int | None:
        """How many dice make the next throw, or None for any number."""

    @property
    @abstractmethod
    def turn(self) -> Hashable:
        """A value that changes whenever the turn does. It must hold nothing secret."""

    def see(self, frame: Frame) -> bool:
        """Returns whether the view may have changed."""
        return False

    def tick(self) -> bool:
        """Let time pass. Returns whether the view may have changed."""
        return False

    def settle(self) -> None:
        """Lets the mode tidy up. It is called on every mode after each change, before that is stored and shown."""
        return


class Interlude(Mode):
    """A mode that borrows the table for a while. Play goes on afterwards from where it was."""

    @property
    @abstractmethod
    def is_on(self) -> bool: ...

    @abstractmethod
    def claims(self, command: Command, sender: str) -> bool:
        """Returns whether this mode wants the command while it is off. Such a command may start it."""
