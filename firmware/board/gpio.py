"""The pins: a Pi's own, or mock ones anywhere else."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

from gpiozero import Factory
from gpiozero.pins.mock import MockFactory, MockPWMPin

MODEL = Path("/proc/device-tree/model")
DEVICES = Path("/dev")
HEADER_CHIPS = ("pinctrl-rp1", "pinctrl-bcm2711", "pinctrl-bcm2835")
"""The header's chip on a Pi 5, a Pi 4 and the rest. Its number changes from kernel to kernel."""


class PinsError(Exception):
    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(f"{cause} {fix}")
        self.cause, self.fix = cause, fix


def on_pi() -> bool:
    with suppress(OSError):
        return MODEL.read_bytes().startswith(b"Raspberry Pi")
    return False


def mock_pins() -> Factory:
    return MockFactory(pin_class=MockPWMPin)


def open_pins() -> Factory:
    """A Pi's own pins. Raises if they cannot be opened: that must be shown, never hidden behind mock ones."""
    chip = _header_chip(_import_lgpio())
    from gpiozero.pins.lgpio import LGPIOFactory

    factory = LGPIOFactory(chip=chip)
    if factory.chip != chip:
        factory.close()
        raise PinsError("This gpiozero opens the wrong chip.", "Install gpiozero 2.0.1.post3 or later.")
    return factory


def _import_lgpio() -> ModuleType:
    """Imports lgpio from a temporary folder. It makes a pipe in the working directory, and crashes if it cannot."""
    os.environ.pop("LG_WD", None)  # with this it would change the directory for good
    try:
        with TemporaryDirectory() as folder, _working_in(folder):
            import lgpio
    except ImportError:
        lgpio = None
    # On Python 3.13, pip installs an empty package of this name.
    if not hasattr(lgpio, "gpiochip_open"):
        raise PinsError("lgpio is not installed.", "Run hardware/pi/install.sh, which takes it from apt.")
    return lgpio


@contextmanager
def _working_in(folder: str) -> Iterator[None]:
    """Changes directory for a while. It returns by descriptor, since under sudo the old path may be closed to us."""
    try:
        before = os.open(".", os.O_RDONLY)
    except PermissionError:  # then no relative path worked before, either
        before = os.open("/", os.O_RDONLY)
    try:
        os.chdir(folder)
        yield
    finally:
        os.fchdir(before)
        os.close(before)


def _header_chip(lgpio: ModuleType) -> int:
    for number in sorted(int(path.name.removeprefix("gpiochip")) for path in DEVICES.glob("gpiochip[0-9]*")):
        with suppress(lgpio.error):
            handle = lgpio.gpiochip_open(number)
            try:
                *_, label = lgpio.gpio_get_chip_info(handle)
            finally:
                lgpio.gpiochip_close(handle)
            if label in HEADER_CHIPS:
                return number
    raise PinsError("No GPIO chip for the header can be opened.", "Add this user to the group gpio.")
