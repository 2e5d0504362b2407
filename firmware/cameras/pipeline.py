"""Turns frames into throws. It owns the camera, the reader, the tracker and the current calibration."""

from pathlib import Path

from firmware.cameras.calibration import Calibration
from firmware.cameras.camera import Camera
from firmware.cameras.curtain_file import CurtainFile
from firmware.cameras.following import TrayFollower
from firmware.cameras.phone import dice_in_photo
from firmware.cameras.privacy import TrayCurtain
from firmware.cameras.viewpoint import ViewpointFile
from vision.die import Image
from vision.fixed_camera import FixedCamera
from vision.reader import Reader
from vision.tracking import Frame, Throw, Tracker
from vision.tracking.throw import Tray


class Pipeline:
    """It belongs to the loop's thread. Other threads see it as a `Viewfinder`."""

    def __init__(self, camera: Camera, reader: Reader, data: Path | None = None) -> None:
        """With no `data` folder, the level and the curtain last only until the tower stops."""
        file = ViewpointFile(data, camera) if data else None
        self.camera, self.reader, self._file = camera, reader, file
        self.fixed = FixedCamera(reader, camera.level, file.load() if file else None)
        self._saved = self.fixed.viewpoint
        self._tracker = Tracker(self.fixed)
        self._follower = TrayFollower(camera.live)
        self.curtain = TrayCurtain(reader, self._tracker, CurtainFile(data) if data else None)

    @property
    def preview(self) -> Image | None:
        is_leaving = self.camera.selector and self.camera.selector.is_switching  # Its last picture may be of the room.
        return None if is_leaving else self.curtain.public_image

    @property
    def live(self) -> bool:
        return self.camera.live

    @property
    def is_webcam(self) -> bool:
        return self.camera.selector is not None

    @property
    def tray(self) -> Tray | None:
        return self._follower.tray

    @property
    def camera_moved(self) -> bool:
        return self._follower.moved

    def read_photo(self, frame: Frame) -> Throw:
        """Reads a phone's photo as one throw. The tray's outline does not apply, and the photo is not previewed."""
        return self._tracker.count_in(dice_in_photo(self.reader, frame), frame.image)

    def fits(self, image: Image) -> bool:
        return self._follower.fits(image)

    def calibrate(self, calibration: Calibration) -> None:
        """Starts using this calibration. Without one, the whole picture is read."""
        self._follower = TrayFollower(self.camera.live, calibration)
        if self.camera.controls:
            self.camera.controls.tuning = calibration.tuning

    def see(self, frame: Frame, wanted: int | None) -> Throw | None:
        """Takes one frame, and returns a throw if one has just ended. `wanted` is how many dice the table expects."""
        self._follower.see(frame)
        self._tracker.tray = self.tray
        throw = self._tracker.see(frame, wanted)
        self.curtain.see(frame, is_throw=throw is not None)
        return self._learned(throw)

    def flush(self) -> Throw | None:
        """Returns a throw that the tracker was holding in case more dice came. Call it until it returns None."""
        return self._learned(self._tracker.finish())

    def save_level(self) -> None:
        if self._file and self.fixed.viewpoint is not self._saved:
            self._saved = self.fixed.viewpoint
            self._file.save(self._saved)

    def restart(self) -> None:
        """Frames have been missed. Dice that came meanwhile are offered, and not counted."""
        self._tracker.restart()

    def forget_scene(self) -> None:
        """Another webcam has taken over. Dice that lie in its first frame are old, as at the start."""
        self._tracker.forget_scene()

    def hide_preview(self) -> None:
        """Hides the camera's picture until the next frame that may be shown."""
        self.curtain.public_image = None

    def _learned(self, throw: Throw | None) -> Throw | None:
        if throw:
            self.fixed.learn(throw.dice)
        return throw
