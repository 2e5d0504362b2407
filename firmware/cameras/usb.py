"""A webcam."""

import os
import sys
import time
from collections.abc import Callable, Generator
from contextlib import closing

import cv2

from firmware.board import gpio
from firmware.cameras.camera import Camera, CameraError, CameraSwitched
from firmware.cameras.video import quieten_opencv
from firmware.cameras.webcams import WebcamSelector, places_of, webcams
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
_OR_PRIVACY = {
    "darwin": ", or macOS has yet to let this terminal use it. If it is asking, allow that and start again",
    "win32": ", or the privacy settings keep it from this terminal",
}.get(sys.platform, "")


def ask_for_permission() -> None:
    """macOS asks its user only if a camera is first opened on the main thread, so call this from there."""
    if sys.platform == "darwin":
        quieten_opencv()
        cv2.VideoCapture(0).release()


class UsbCamera(Camera):
    live = True
    selector: WebcamSelector

    def __init__(self, which: int | str, clock: Callable[[], float] = time.monotonic) -> None:
        """`which` is its place among `webcams()`, or a part of its name."""
        self.selector = WebcamSelector(which)
        self._clock = clock

    def frames(self) -> Generator[Frame, None, None]:
        quieten_opencv()
        os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", str(READ_TIMEOUT_SECONDS))
        wanted = self.selector.wanted
        for which in wanted:
            with closing(self._frames_of(which)) as frames:
                try:
                    frame = next(frames)
                except CameraError:
                    if which == wanted[-1]:
                        raise
                    continue
                if self.selector.wanted is wanted:
                    self.source = self.source if which == self.selector.current else f"usb:{which}"
                    self.selector.settle(which)
                while self.selector.wanted == (which,):
                    yield frame
                    frame = next(frames)
                raise CameraSwitched

    def _frames_of(self, which: int | str) -> Generator[Frame, None, None]:
        """It never ends but with `CameraError`."""
        capture = cv2.VideoCapture(_device(which))
        holding_focus = False
        try:
            if not capture.isOpened():
                raise CameraError(f"usb:{which} is not plugged in, or another program is using it{_OR_PRIVACY}")
            for name, value in WISHES.items():
                capture.set(name, value)
            focuses = capture.get(cv2.CAP_PROP_AUTOFOCUS) == 1
            if all(capture.grab() for _ in range(FOCUSING_FRAMES if focuses else WARM_UP_FRAMES)):
                # Or it would hunt after every hand, and blur the dice as they land.
                holding_focus = focuses and capture.set(cv2.CAP_PROP_AUTOFOCUS, 0)
                while (image := capture.read()[1]) is not None:
                    yield Frame(image, self._clock())
            raise CameraError(f"usb:{which} stopped sending pictures; check its cable")
        finally:
            if holding_focus:  # the camera would keep it for the next program
                capture.set(cv2.CAP_PROP_AUTOFOCUS, 1)
            capture.release()


def _device(which: int | str) -> int:
    """OpenCV's number for it. On a Pi /dev/video0 is often no webcam, and on any Linux the numbers can move."""
    found = webcams()
    if isinstance(which, int) and not (found or gpio.on_pi()):
        return which
    if len(places := places_of(which, found)) == 1:
        return found[places[0]].device
    listed = ", ".join(f"usb:{number} is {each.name}" for number, each in enumerate(found)) or "no webcam is"
    raise CameraError(f"usb:{which} {'fits several webcams' if places else 'is not plugged in'} ({listed})")
