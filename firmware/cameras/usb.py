"""A webcam."""

import os
import sys
import time
from collections.abc import Callable, Generator

import cv2

from firmware.board import gpio
from firmware.cameras.camera import Camera, CameraError
from firmware.cameras.video import quieten_opencv
from firmware.cameras.webcams import webcams
from vision.tracking import Frame

WISHES = {
    cv2.CAP_PROP_FOURCC: cv2.VideoWriter.fourcc(*"MJPG"),  # USB 2 carries uncompressed 1080p at only 5 fps
    cv2.CAP_PROP_FRAME_WIDTH: 1920,
    cv2.CAP_PROP_FRAME_HEIGHT: 1080,
    cv2.CAP_PROP_FPS: 30,
    cv2.CAP_PROP_BUFFERSIZE: 2,  # one to fill while the other is read; more would only be staler
}
"""A camera grants what it can."""
READ_TIMEOUT_SECONDS = 3
WARM_UP_FRAMES = 10
"""A webcam's first frames are black or badly exposed."""
FOCUSING_FRAMES = 45
_OR_PRIVACY = "" if sys.platform == "linux" else ", or the privacy settings keep it from this terminal"


class UsbCamera(Camera):
    live = True

    def __init__(self, which: int | str, clock: Callable[[], float] = time.monotonic) -> None:
        """`which` is its place among `webcams()`, or a part of its name."""
        self._which = which
        self._clock = clock

    def frames(self) -> Generator[Frame, None, None]:
        quieten_opencv()
        os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", str(READ_TIMEOUT_SECONDS))
        capture = cv2.VideoCapture(self._device())
        holding_focus = False
        try:
            if not capture.isOpened():
                raise CameraError(f"usb:{self._which} is not plugged in, or another program is using it{_OR_PRIVACY}")
            for name, value in WISHES.items():
                capture.set(name, value)
            focuses = capture.get(cv2.CAP_PROP_AUTOFOCUS) == 1
            if all(capture.grab() for _ in range(FOCUSING_FRAMES if focuses else WARM_UP_FRAMES)):
                # Or it would hunt after every hand, and blur the dice as they land.
                holding_focus = focuses and capture.set(cv2.CAP_PROP_AUTOFOCUS, 0)
                while (image := capture.read()[1]) is not None:
                    yield Frame(image, self._clock())
            raise CameraError(f"usb:{self._which} stopped sending pictures; check its cable")
        finally:
            if holding_focus:  # the camera would keep it for the next program
                capture.set(cv2.CAP_PROP_AUTOFOCUS, 1)
            capture.release()

    def _device(self) -> int:
        """On a Pi /dev/video0 is often no webcam, and on any Linux the numbers move when one is plugged in again."""
        found, which = webcams(), self._which
        if isinstance(which, str):
            matches = [each for each in found if which.casefold() in each.name.casefold()]
        elif found or gpio.on_pi():
            matches = found[which : which + 1]
        else:
            return which
        if len(matches) == 1:
            return matches[0].device
        listed = ", ".join(f"usb:{number} is {each.name}" for number, each in enumerate(found)) or "no webcam is"
        raise CameraError(f"usb:{which} {'fits several webcams' if matches else 'is not plugged in'} ({listed})")
