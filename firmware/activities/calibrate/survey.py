"""The work of calibrating, a frame at a time: focus, expose, find the tray, judge the picture."""

from collections.abc import Generator
from dataclasses import dataclass, replace

from firmware.cameras import Camera
from firmware.cameras.calibration import Calibration
from firmware.cameras.viewpoint import TOO_STEEP, is_too_steep
from firmware.picamera.messages import Tuning
from vision.die import Die, Image
from vision.fixed_camera import FixedCamera
from vision.geometry.background import thumbnail
from vision.tracking import Frame
from vision.tray import WHOLE_PICTURE, Corners, contains
from vision.tray.finding import find_tray
from vision.tray.quality import flaws, is_burnt

SETTLING_FRAMES = 15
"""For a webcam's own exposure to settle, and for frames taken before a change to pass."""
DARKEST_STOPS = -3.0
NO_TRAY = "No tray stands out, so the whole picture is used."


@dataclass(frozen=True)
class Survey:
    image: Image
    all_dice: list[Die]
    found: Corners | None
    corners: Corners
    live: bool
    tuning: Tuning
    tilt: float | None
    """The camera's degrees off vertical, if they are known."""

    @property
    def dice(self) -> list[Die]:
        return [die for die in self.all_dice if contains(self.corners, die.box.centre, self.image)]

    @property
    def warnings(self) -> list[str]:
        no_tray = [NO_TRAY] if self.found is None and self.corners == WHOLE_PICTURE else []
        return (
            no_tray
            + [TOO_STEEP] * is_too_steep(self.tilt)
            + [flaw.value for flaw in flaws(self.image, self.corners, self.dice)]
        )

    @property
    def calibration(self) -> Calibration:
        return Calibration(self.corners, thumbnail(self.image), self.live, self.tuning)


def surveying(camera: Camera, reader: FixedCamera) -> Generator[Survey | None, Frame, None]:
    """Start it with `next`, then send it frames until it answers one with the survey."""
    if not (controls := camera.controls):
        frame = yield from _frame_after(SETTLING_FRAMES if camera.live else 0)
        yield look_at(frame.image, reader, camera.live)
        return
    controls.tuning = Tuning()
    while True:
        while not controls.tuned:
            yield None
        frame = yield from _frame_after(SETTLING_FRAMES)
        survey = look_at(frame.image, reader, live=True)
        tuning = controls.tuning._replace(focus=controls.lock and controls.lock.focus)
        if tuning.stops <= DARKEST_STOPS or not is_burnt(survey.image, survey.dice):
            yield replace(survey, tuning=tuning)
            return
        controls.tuning = tuning._replace(stops=tuning.stops - 0.5)


def look_at(image: Image, reader: FixedCamera, live: bool) -> Survey:
    found, dice = find_tray(image), reader.read(image)
    return Survey(image, dice, found, found or WHOLE_PICTURE, live, Tuning(), reader.tilt_given(dice))


def _frame_after(skipped: int) -> Generator[None, Frame, Frame]:
    for _ in range(skipped):
        yield None
    return (yield None)
