"""The tower as an output sees it. Any thread may use all of it, and a change can only be asked for, by a command."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from threading import Event
from typing import TYPE_CHECKING

from gpiozero import Factory

from firmware.board.clock import Clock
from firmware.board.paths import Paths
from firmware.records.log.reader import LogReader
from firmware.settings import Settings
from firmware.settings.options import Options
from firmware.table.commands import AT_TOWER, Command
from firmware.table.inbox import Inbox
from firmware.table.names import Names
from firmware.table.view import View

if TYPE_CHECKING:  # `dicetower phones` should not wait for OpenCV
    from firmware.cameras.viewfinder import Viewfinder


@dataclass(frozen=True)
class Tower:
    settings: Settings
    names: Names
    """The presets and characters as they are now."""
    paths: Paths
    options: Options
    clock: Clock
    pins: Factory | None
    """gpiozero's pins: mock ones off a Pi, and None where a Pi's have failed."""
    viewfinder: "Viewfinder"
    inbox: Inbox
    read_log: Callable[[], AbstractContextManager[LogReader]]
    view_for: Callable[[str], View]
    """The latest view as one sender has it, which for the owner of a secret roll is that roll's."""
    screen_attached: Event = field(default_factory=Event)
    """Set by the output that draws on a screen. Without one, the terminal also shows menus and codes."""

    @property
    def view(self) -> View:
        """The latest public view, which may be newer than the one that this output has been shown."""
        return self.view_for(AT_TOWER)

    def send(self, command: Command, sender: str = AT_TOWER) -> Future[None]:
        """The reply raises `Refused` if the table will not do it."""
        return self.inbox.send(command, sender)

    def fault(self, key: str, text: str | None) -> None:
        """Show a fault on every output, until the same key is given None."""
        self.inbox.fault(key, text)
