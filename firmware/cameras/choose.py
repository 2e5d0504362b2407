"""From the text after `--camera` to a camera."""

import re
from collections.abc import Callable
from pathlib import Path

from firmware.board import gpio
from firmware.cameras.camera import Camera, CameraError
from firmware.cameras.folder import FolderCamera
from firmware.cameras.phone import PhoneCamera
from firmware.cameras.pi import PiCamera
from firmware.cameras.usb import UsbCamera, ask_for_permission
from firmware.cameras.video import VideoCamera
from firmware.settings.addresses import shown_camera

UNNAMED = ("auto", "")
"""The sources that name no camera. A backup leaves an address blank."""


def open_camera(name: str, on_problem: Callable[[str], None], mains_hz: int = 50) -> Camera:
    """`on_problem` hears of each damaged file or part of one that is passed over."""
    if name in UNNAMED:
        name = _usual_camera()
    camera = _named(name, on_problem, mains_hz)
    camera.source = camera.source or (name if camera.live else str(Path(name).expanduser().absolute()))
    return camera


def _named(name: str, on_problem: Callable[[str], None], mains_hz: int) -> Camera:
    if name.strip().lower() == "pi":
        return PiCamera(mains_hz)
    if name.strip().lower() == "phone":
        return PhoneCamera()
    if usb := re.fullmatch(r"usb(?::([0-9]{1,2})|:(.+))?", name.strip(), re.IGNORECASE):
        ask_for_permission()
        return UsbCamera(usb[2] or int(usb[1] or 0))
    if "://" in name:
        from firmware.cameras.stream import StreamCamera  # httpx is slow to import

        return StreamCamera(name)
    path = Path(name).expanduser()
    if path.is_dir():
        return FolderCamera(path, on_problem)
    if path.is_file():
        return VideoCamera(path, on_problem)
    raise CameraError(
        f"{shown_camera(name)}: no such camera, video or folder. "
        "Give pi, usb:0, phone, an http:// or rtsp:// stream, a video or a folder of photos."
    )


def has_camera_module() -> bool:
    return gpio.on_pi() and any(gpio.DEVICES.glob("v4l-subdev*"))  # its sensor


def _usual_camera() -> str:
    has_webcam = any(gpio.DEVICES.glob("v4l/by-id/usb-*"))
    return "pi" if has_camera_module() or (gpio.on_pi() and not has_webcam) else "usb:0"
