"""The one interface of every camera."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from dataclasses import dataclass, field

from firmware.cameras.webcams import WebcamSelector
from firmware.picamera.messages import Lock, Tuning
from vision.geometry.level import ANY_FIXED_CAMERA, Level
from vision.tracking import Frame


class CameraError(Exception):
    """The camera cannot give frames. The message names the cause, for people."""


class CameraSwitched(Exception):
    """Another webcam has been selected. Call `frames` again for its pictures."""


@dataclass
class CameraControls:
    """A camera's focus and exposure."""

    tuning: Tuning = field(default_factory=Tuning)
    """Any thread may set a new one. It is applied before the next frame."""
    applied: Tuning | None = None
    lock: Lock | None = None
    """What the camera made of the tuning that it applied."""

    @property
    def tuned(self) -> bool:
        return self.applied is self.tuning


class Camera(ABC):
    """A camera says here what it can do. Nothing asks for its class."""

    live = False
    """A live camera paces itself. The others give frames as fast as they are taken."""
    watches = True
    """False where throws come only as photos from a phone."""
    controls: CameraControls | None = None
    """None where the tower cannot set the focus and exposure."""
    selector: WebcamSelector | None = None
    """None unless another webcam can take this one's place while the tower runs."""
    level: Level = ANY_FIXED_CAMERA
    """Which way is likely to be up, before any die has shown it."""
    source = ""
    """What it was opened as, without any password."""

    @abstractmethod
    def frames(self) -> Generator[Frame, None, None]:
        """Open the camera and give its frames. Closing the generator releases it."""
