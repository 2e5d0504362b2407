"""The interface of a mode, and what the table lends to each."""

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
    """Has another part of the tower do its share of a command."""

    def mention(self, text: str, fault: bool = False) -> None:
        """Tell everyone, for a few seconds."""
        self.notices.set("passing", Notice(text, fault), self.context.clock.monotonic())


class Mode(ABC):
    is_private = False
    """Whether nothing public may change as it plays. Even a menu that closed would show when a die landed."""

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
        """Anything public that differs from one turn to the next."""

    def see(self, frame: Frame) -> bool:
        """Returns whether the view may have changed."""
        return False

    def tick(self) -> bool:
        """Let time pass. Returns whether the view may have changed."""
        return False

    def settle(self) -> None:
        """Called on every mode after each change, before that is stored and shown."""
        return


class Interlude(Mode):
    """A mode that borrows the table for a while. Play goes on afterwards from where it was."""

    @property
    @abstractmethod
    def is_on(self) -> bool: ...

    @abstractmethod
    def claims(self, command: Command, sender: str) -> bool:
        """Whether it should get this command while no interlude is on. Such a command may start it."""
