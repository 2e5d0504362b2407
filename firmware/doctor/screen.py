"""What keeps a Pi's screen from showing the tower, though it is plugged in."""

import os
import platform
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from firmware.doctor.finding import Finding, Severity

BOOT_CONFIG = Path("/boot/firmware/config.txt")
OVERLAY = "vc4-kms-dsi-waveshare-800x480"
CORRUPT_FROM = (6, 6, 30)
_SET_SCREEN = "sudo hardware/pi/install.sh screen"
_AUTH_MAGIC = 0x40046411
"""A DRM request that only the master may make. With a magic of 0 it changes nothing."""


def is_held(card: Path) -> bool:
    """Whoever opens a card becomes its DRM master, unless another program is."""
    import fcntl  # Windows has none

    descriptor = os.open(card, os.O_RDWR)
    try:
        fcntl.ioctl(descriptor, _AUTH_MAGIC, bytes(4))
    except OSError as error:
        return isinstance(error, PermissionError)
    finally:
        os.close(descriptor)
    return False


def check_panel(monitors: tuple[str, ...]) -> Iterator[Finding]:
    """The parts list's screen passes for the official one, so only a person can say which is fitted."""
    config = ""
    with suppress(OSError):
        config = BOOT_CONFIG.read_text(errors="replace")
    forced = re.search(rf"(?m)^\s*dtoverlay={OVERLAY}", config)
    detects = re.findall(r"(?m)^\s*display_auto_detect=(\d)", config)[-1:] == ["1"]
    kernel = tuple(map(int, re.findall(r"\d+", platform.release())[:3]))
    ribbon = [each for each in monitors if "-DSI-" in each]
    if forced and detects:
        detail = "The 4.3 inch screen's overlay clashes with display_auto_detect=1."
        yield Finding("panel", Severity.FAIL, detail, f"Run {_SET_SCREEN} waveshare, and reboot.")
    elif forced and (not ribbon or ribbon != list(monitors)):
        detail = "The 4.3 inch screen's overlay is forced, which can stop HDMI."
        yield Finding("panel", Severity.WARN, detail, f"If that screen is not fitted, run {_SET_SCREEN} other.")
    elif ribbon and not forced and kernel >= CORRUPT_FROM:
        detail = "If this is the 4.3 inch Waveshare screen, its picture is corrupt without its overlay."
        fix = f"Run {_SET_SCREEN} waveshare (waveshare-dsi0 for a Pi 5's port 0), and reboot."
        yield Finding("panel", Severity.WARN, detail, fix)
