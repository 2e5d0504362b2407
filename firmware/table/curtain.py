"""What the table asks of the camera's side, so that no secret die is seen."""

from collections.abc import Mapping
from typing import Any, Protocol

from vision.tracking import Throw


class Curtain(Protocol):
    """It is drawn from the start of a secret until the tray has been seen without its dice."""

    is_drawn: bool
    suspects_cover: bool
    """Something lies in the tray that could hide a die."""

    def draw(self, owner: str, roll: str = "") -> None:
        """A secret begins. The dice of one named `roll` are kept out of the same owner's others."""

    def release(self) -> None:
        """The secret has ended. The curtain opens by itself once it safely can."""

    def sift(self, throw: Throw) -> tuple[Throw | None, Throw | None, Throw | None]:
        """The dice to play now, those that came late for the secret that has just ended, and those to ask about.

        The last were not seen to fly in, but every secret die that they could be still lies in its place.
        """

    def disclose(self, throw: Throw) -> None:
        """These dice have become public, so they may stay in the tray."""

    def accept_floor(self) -> None:
        """A person says that nothing in the tray hides a die."""

    @property
    def saved(self) -> dict[str, Any]:
        """What to keep through a restart, as JSON."""

    def restore(self, saved: Mapping[str, Any]) -> None:
        """It only ever adds to what is hidden."""
