"""A webcam."""

import os
import sys
import time
from collections.abc import Callable, Generator

import cv2

from firmware.board import gpio
from firmware.cameras.camera import Camera, CameraError
from firmware.cameras.video import quieten_opencv
from vision.tracking import Frame

WISHES = {
    cv2.CAP_PROP_FOURCC: cv2.VideoWriter.fourcc(*"MJPG"),  # USB 2 carries uncompressed 720p at only 10 fps
    cv2.CAP_PROP_FRAME_WIDTH: 1280,
    cv2.CAP_PROP_FRAME_HEIGHT: 720,
    cv2.CAP_PROP_FPS: 30,
    cv2.CAP_PROP_BUFFERSIZE: 2,  # one to fill while the other is read; more would only be staler
}
"""A camera grants what it can."""
READ_TIMEOUT_SECONDS = 3
WARM_UP_FRAMES = 10
"""A webcam's first frames are black or badly exposed."""
_OR_PRIVACY = "" if sys.platform == "linux" else ", or the privacy settings keep it from this terminal"


class UsbCamera(Camera):
    live = True

    def __init__(self, number: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._number = number
        self._clock = clock

    def frames(self) -> Generator[Frame, None, None]:
        quieten_opencv()
        os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", str(READ_TIMEOUT_SECONDS))
        capture = cv2.VideoCapture(self._device())
        try:
            if not capture.isOpened():
                raise CameraError(f"usb:{self._number} is not plugged in, or another program is using it{_OR_PRIVACY}")
            for name, value in WISHES.items():
                capture.set(name, value)
            if all(capture.grab() for _ in range(WARM_UP_FRAMES)):
                while (image := capture.read()[1]) is not None:
                    yield Frame(image, self._clock())
            raise CameraError(f"usb:{self._number} stopped sending pictures; check its cable")
        finally:
            capture.release()

    def _device(self) -> int:
        """On a Pi /dev/video0 is often no webcam, and on any Linux the numbers move when one is plugged in again."""
        webcams = sorted(gpio.DEVICES.glob("v4l/by-id/usb-*-video-index0"))
        if self._number < len(webcams):
            return int(webcams[self._number].resolve().name.removeprefix("video"))
        if webcams or gpio.on_pi():
            raise CameraError(f"usb:{self._number} is not plugged in (webcams found: {len(webcams)})")
        return self._number
