"""The small interface of every output."""

from threading import Event as Flag

from firmware.outputs.tower import Tower
from firmware.table.events import Event
from firmware.table.view import View


class Unavailable(Exception):
    """Raised by an output's constructor. The tower says the message once and goes on; with none it says nothing."""


class Output:
    """Override what you need. Each output has its own thread, so it may block; if it raises, only it is affected.

    The constructor runs on the main thread before the first frame, so keep it quick.
    """

    needs_main_thread = False
    """Have `main` called. At most one output may."""
    lossless = False
    """It is shown every view, and at exit the tower waits for it however long it takes."""
    in_step = False
    """The tower waits for it before each frame."""

    def __init__(self, tower: Tower) -> None:
        self.tower = tower

    def handle(self, event: Event) -> None:
        """Every public event, in order."""

    def show(self, view: View) -> None:
        """The public view, whenever it changes, after the events that changed it. A slow output skips stale ones."""

    def show_secret(self, owner: str | None, view: View | None) -> None:
        """The view for the owner of a secret roll alone; (None, None) when open play resumes."""

    def main(self, stopping: Flag) -> None:
        """Runs on the main thread until `stopping` is set, while `handle` and `show` go on arriving on another."""

    def close(self) -> None:
        """Called on the output's thread, after its last event and after `main` has returned."""
