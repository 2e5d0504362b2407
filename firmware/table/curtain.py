"""What the table asks of the camera's side, so that no secret die is seen."""

from collections.abc import Mapping
from typing import Any, Protocol

from vision.tracking import Throw


class Curtain(Protocol):
    """It is drawn from the start of a secret until the tray has been seen without its dice."""

    def draw(self, owner: str) -> None:
        """A secret begins."""

    def release(self) -> None:
        """The secret has ended. The curtain opens by itself once it safely can."""

    def sift(self, throw: Throw) -> tuple[Throw | None, Throw | None]:
        """The dice that may be played now, and those that came late for the secret that has just ended."""

    def look(self) -> None:
        """Someone needs the camera's picture, so look for the secret dice now."""

    @property
    def saved(self) -> dict[str, Any]:
        """What to keep through a restart, as JSON."""

    def restore(self, saved: Mapping[str, Any]) -> None: ...
