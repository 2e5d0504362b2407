"""Lists the webcams that are plugged in, and keeps track of which one is in use. Only Linux gives their names."""

from pathlib import Path
from typing import NamedTuple

from firmware.board import gpio

VIDEO_CLASS = Path("/sys/class/video4linux")
UNNAMED_TRIED = 6
"""Where the system gives no list, `usb:0` to `usb:5` are tried."""


class Webcam(NamedTuple):
    name: str
    built_in: bool
    device: int
    """The N of /dev/videoN, which moves when it is plugged in again."""


def webcams() -> list[Webcam]:
    """In the order of `usb:N`: a laptop's own camera first."""
    found = [_webcam(link) for link in sorted(gpio.DEVICES.glob("v4l/by-id/usb-*-video-index0"))]
    return sorted(found, key=lambda webcam: not webcam.built_in)


def places_of(which: int | str, found: list[Webcam]) -> list[int]:
    """The places in `found` that fit a number, or a part of a name."""
    if isinstance(which, int):
        return [which] * (which < len(found))
    return [place for place, each in enumerate(found) if which.casefold() in each.name.casefold()]


class WebcamSelector:
    """Any thread may ask for another webcam. The camera's thread opens the first of `wanted` that works."""

    def __init__(self, which: int | str) -> None:
        self.current = which
        """A place among `webcams()`, or a part of a name."""
        self.wanted: tuple[int | str, ...] = (which,)

    @property
    def is_switching(self) -> bool:
        return self.wanted != (self.current,)

    def select(self, which: int | str) -> None:
        self.wanted = (which,)

    def select_next(self) -> None:
        """After the last it comes back to the first."""
        count, place = len(webcams()) or UNNAMED_TRIED, self._place
        self.wanted = tuple((place + step) % count for step in range(1, count + 1))

    def settle(self, which: int | str) -> None:
        """That one works. If it fails later, no other takes its place unasked."""
        self.current, self.wanted = which, (which,)

    @property
    def name(self) -> str:
        found = webcams()
        return found[self._place].name if self._place < len(found) else f"Camera {self._place + 1}"

    @property
    def source(self) -> str:
        """For the settings. A name stays right when other webcams are plugged in, so it is used if it is unique."""
        return f"usb:{self.name if len(places_of(self.name, webcams())) == 1 else self._place}"

    @property
    def _place(self) -> int:
        return self.current if isinstance(self.current, int) else next(iter(places_of(self.current, webcams())), 0)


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
