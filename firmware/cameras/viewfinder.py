"""What outputs may see of the camera."""

from typing import Protocol

from vision.die import Image
from vision.tracking.throw import Tray


class Viewfinder(Protocol):
    """Read only, and safe on any thread."""

    @property
    def live(self) -> bool: ...

    @property
    def is_webcam(self) -> bool:
        """Whether another camera can be chosen while the tower runs."""

    @property
    def preview(self) -> Image | None:
        """The latest whole frame. None while it might show a secret roll, or the camera is out."""

    @property
    def tray(self) -> Tray | None:
        """None where the whole picture is read."""

    def fits(self, image: Image) -> bool:
        """Whether `tray` is the tray in this very picture, so that it holds none of the room."""
