"""The interface by which the table keeps secret dice out of sight. `firmware.cameras.privacy` implements it."""

from collections.abc import Mapping
from typing import Any, Protocol

from vision.tracking import Throw


class Curtain(Protocol):
    """While it is drawn, there is no camera preview and every throw is checked for secret dice.

    It is drawn when a secret roll begins, and opens once the tray has been seen without that roll's dice.
    """

    is_drawn: bool
    suspects_cover: bool
    """Something lies in the tray that could hide a die."""

    def draw(self, owner: str, roll: str = "") -> None:
        """Marks the start of a secret roll.

        `roll` keeps it apart from the same owner's others, if it is revealed alone.
        """

    def release(self) -> None:
        """The secret has ended. The curtain opens by itself once it safely can."""

    def sift(self, throw: Throw) -> tuple[Throw | None, Throw | None, Throw | None]:
        """Splits a throw into three: dice to play now, late dice of the secret that just ended, and dice to ask about.

        The tower asks about a die that was not seen to fly in, if every secret die that it could be still lies in its
        place. A die that is in none of the three is withheld.
        """

    def disclose(self, throw: Throw) -> None:
        """These dice have become public, so they may stay in the tray."""

    def accept_floor(self) -> None:
        """A person says that nothing in the tray hides a die."""

    @property
    def saved(self) -> dict[str, Any]:
        """What to keep through a restart, as JSON."""

    def restore(self, saved: Mapping[str, Any]) -> None:
        """Takes up what `saved` gave before a restart. It can hide more, but never reveals anything."""
