"""The webcams that are plugged in, by name. Only Linux says."""

from pathlib import Path
from typing import NamedTuple

from firmware.board import gpio

VIDEO_CLASS = Path("/sys/class/video4linux")


class Webcam(NamedTuple):
    name: str
    built_in: bool
    device: int
    """The N of /dev/videoN, which moves when it is plugged in again."""


def webcams() -> list[Webcam]:
    """In the order of `usb:N`: a laptop's own camera first."""
    found = [_webcam(link) for link in sorted(gpio.DEVICES.glob("v4l/by-id/usb-*-video-index0"))]
    return sorted(found, key=lambda webcam: not webcam.built_in)


def _webcam(link: Path) -> Webcam:
    node = link.resolve().name
    usb = (VIDEO_CLASS / node / "device").resolve().parent
    serial_name = link.name.removeprefix("usb-").removesuffix("-video-index0").replace("_", " ")
    built_in = _attribute(usb / "removable") == "fixed" and not gpio.on_pi()
    return Webcam(_attribute(usb / "product") or serial_name, built_in, int(node.removeprefix("video")))


def _attribute(path: Path) -> str:
    try:
        return path.read_text(errors="replace").strip()
    except OSError:
        return ""
