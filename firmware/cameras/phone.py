"""Photos from a paired phone. Each is one throw, taken from wherever the phone was held."""

from collections.abc import Generator

from firmware.cameras.camera import Camera, CameraError
from vision.die import Die
from vision.reader import Reader
from vision.tracking import Frame


class PhoneCamera(Camera):
    """For a tower with no camera of its own. The photos come as commands, as they do beside any camera."""

    live = True
    watches = False

    def frames(self) -> Generator[Frame, None, None]:
        raise CameraError("A phone sends photos only to a running tower: dicetower run --camera phone")


def dice_in_photo(reader: Reader, frame: Frame) -> tuple[Die, ...]:
    """Raises `CameraError` for a photo that should be taken again."""
    dice = tuple(reader.read(frame.image))
    if not dice:
        raise CameraError("No dice were found in that photo. Move closer, and shoot from above.")
    return dice
