"""The interface of a guided activity, such as calibrating or teaching, which takes over the tower for a while."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from firmware.table.commands import Refused
from firmware.table.view import Panel
from vision.die import Image
from vision.tracking import Frame, Throw


class Activity(ABC):
    """Started by a `Begin`. Every method runs on the loop's thread. No throw is refereed or logged meanwhile."""

    done = False
    """Set it to hand the tower back."""
    parting = ""
    """What to tell people as it does."""
    wanted: int | None = 1
    """How many dice make a throw, or None for any number."""

    @abstractmethod
    def panel(self) -> Panel:
        """What to show. Asked after every frame and command."""

    def on_frame(self, frame: Frame) -> None:
        return

    def on_throw(self, throw: Throw) -> None:
        return

    def on_photo(self, image: Image, read: Callable[[], Throw]) -> None:
        """From a phone, if the panel takes those. `read` gives its dice, or raises `Refused`."""
        self.on_throw(read())

    def act(self, action: str, value: object) -> None:
        """Answer an `Act` command, from one of the panel's buttons or a phone."""
        raise Refused(f"There is no step called {action}.")

    def cancel(self) -> None:
        """Called before `close`, if a person cancelled it."""
        return

    def close(self) -> None:
        """Called once, whether it is done, cancelled or the tower stops."""
        return
