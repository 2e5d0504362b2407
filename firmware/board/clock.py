"""The computer's clocks. A Pi has no battery, so with no network its time goes on from when it was switched off."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from firmware.board.gpio import on_pi

EARLIEST = 1_700_000_000
"""Unix seconds, from before the first release. An earlier time is wrong."""
_SYNCHRONISED = Path("/run/systemd/timesync/synchronized")


@cache
def _boot() -> str:
    with suppress(OSError):
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    return ""


def _is_set() -> bool:
    return time.time() > EARLIEST and (not on_pi() or _SYNCHRONISED.exists())


def _slept() -> float:
    """Returns the seconds that this computer has been asleep, which `time.monotonic` leaves out on Linux."""
    return round(time.clock_gettime(time.CLOCK_BOOTTIME) - time.monotonic()) if sys.platform == "linux" else 0


class Clock(NamedTuple):
    monotonic: Callable[[], float] = time.monotonic
    wall: Callable[[], float] = time.time
    boot: Callable[[], str] = _boot
    """Differs each time that the power comes on."""
    is_set: Callable[[], bool] = _is_set
    """Whether `wall` can be believed."""
    slept: Callable[[], float] = _slept

    def uptime(self) -> float:
        """Seconds since the power came on. Setting the clock does not change it."""
        return self.monotonic() + self.slept()
