"""What the tower's parts share. It is passed to each of them; nothing is global."""

from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import cached_property
from queue import Full, Queue
from typing import TYPE_CHECKING, NamedTuple

from firmware.board.clock import Clock
from firmware.board.paths import Paths
from firmware.records.log.calendar import Calendar
from firmware.settings import Settings
from firmware.table.commands import AT_TOWER, Command, Notify, Refused
from firmware.table.view import Notice, View

if TYPE_CHECKING:
    from gpiozero import Factory

    from firmware.cameras import Camera
    from firmware.records.log.store import RollLog
    from vision.die import Image
    from vision.taught import Shelf
    from vision.tracking import DiceReader, Tracker

MAX_WAITING_COMMANDS = 1000


@dataclass(frozen=True)
class Options:
    """What the command line asked for."""

    check: str | None = None
    json: bool = False
    fast: bool = False
    port: int | None = None
    """None means the settings' port."""
    throws: int | None = None
    simulated: bool = False
    keep: bool = True
    """Write to the roll log on disk."""
    camera: str | None = None
    """None means the settings' camera, which the tower waits for. One named here must work from the start."""


class Letter(NamedTuple):
    command: Command
    sender: str
    reply: Future[None]


@dataclass
class Tower:
    settings: Settings
    paths: Paths
    options: Options
    log: "RollLog"
    """Other threads use only `log.reader()`."""
    camera: "Camera"
    reader: "DiceReader"
    tracker: "Tracker"
    """The camera, reader and tracker belong to the loop: touch them only in an activity or a `Call`."""
    pins: "Factory | None" = None
    """gpiozero's pins: mock ones off a Pi, and None where a Pi's have failed."""
    clock: Clock = field(default_factory=Clock)
    preview: "Image | None" = None
    """The latest whole frame, or None while it might show a secret roll. Any thread may read it."""
    view: View = field(default_factory=View)
    """The latest public view. Any thread may read it."""
    heartbeat: float = 0.0
    """When the loop last came round, by `clock.monotonic`."""
    screen_attached: bool = False
    """Set by the output that draws on a screen. Without one, the terminal also shows menus and codes."""
    inbox: Queue[Letter] = field(default_factory=lambda: Queue(MAX_WAITING_COMMANDS))

    @cached_property
    def calendar(self) -> Calendar:
        """For the loop."""
        return Calendar(self.log, self.clock)

    @cached_property
    def shelf(self) -> "Shelf":
        """The taught dice, for the loop."""
        from vision.taught import Shelf

        return Shelf(self.paths.taught)

    def send(self, command: Command, sender: str = AT_TOWER) -> Future[None]:
        """Queue a command from any thread. The reply raises `Refused` if the table will not do it."""
        reply: Future[None] = Future()
        try:
            self.inbox.put_nowait(Letter(command, sender, reply))
        except Full:
            reply.set_exception(Refused("The tower is busy. Try again."))
        return reply

    def fault(self, key: str, text: str | None) -> None:
        """Show a fault on every output, until the same key is given None."""
        self.send(Notify(key, Notice(text, fault=True) if text else None))
