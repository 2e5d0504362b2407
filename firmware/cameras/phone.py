"""Photos from a paired phone. Each is one throw, taken from wherever the phone was held."""

from collections.abc import Generator

from firmware.cameras.camera import Camera, CameraError
from vision.die import SURE_FROM, Die, Doubt
from vision.geometry.level import ANY_PHOTO
from vision.reader import Reader
from vision.tracking import Frame

SLANTED_FROM = 35
"""Degrees off vertical. Less than a fixed camera may be, since a lone photo has only its own dice to level it."""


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
    if _is_too_steep(dice):
        raise CameraError("Not every die can be read from that angle. Leave them lying, and shoot from above.")
    return dice


def _is_too_steep(dice: tuple[Die, ...]) -> bool:
    """Then the photo is at fault and not the throw, which must not be lost to "throw again"."""
    doubts = {die.doubt for die in dice if not die.sure and max(die.fudge) < SURE_FROM}
    if not doubts:
        return False
    level = ANY_PHOTO.given([die.pose.likelihood() for die in dice if die.pose])
    return Doubt.TILT in doubts or level.chance_beyond(SLANTED_FROM) > 0.5
