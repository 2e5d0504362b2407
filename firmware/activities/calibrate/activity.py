"""Calibrating at the tower, with its buttons or a phone."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from pathlib import Path

from firmware.activities.calibrate.survey import Survey, surveying
from firmware.cameras.calibration import Calibration
from firmware.cameras.pipeline import Pipeline
from firmware.cameras.viewpoint import tilt_in_words
from firmware.table.activity import Activity
from firmware.table.commands import Act, Begin, Refused
from firmware.table.inbox import Inbox
from firmware.table.view import Choice, Panel
from vision.tracking import Frame
from vision.tray import WHOLE_PICTURE, OutlineError, checked_corners, resized
from vision.tray.outline import area

FIRST_STEP = ("Lay your palest die in the middle of the tray.", "Take your hands away.")
SCALES = (1, 0.92, 0.84, 1.08, None)
"""What the Resize button steps through, for a tower with no phone. None is the whole picture."""


@dataclass(frozen=True)
class StartCalibration(Begin):
    pass


class Calibrate(Activity):
    def __init__(self, pipeline: Pipeline, file: Path | None, inbox: Inbox) -> None:
        """With no `file`, the calibration lasts only until the tower stops."""
        if not pipeline.camera.watches:
            raise Refused("This tower has no camera of its own, and photos need no calibration.")
        self._pipeline, self._file, self._inbox = pipeline, file, inbox
        self._controls = pipeline.camera.controls
        self._old_tuning = self._controls.tuning if self._controls else None
        self._surveying: Generator[Survey | None, Frame, None] | None = None
        self._survey: Survey | None = None
        self._warnings: tuple[str, ...] = ()
        self._frames = self._resizes = 0

    def panel(self) -> Panel:
        panel = Panel("calibrate", "Calibrate", preview=True)
        if self._surveying:
            return replace(panel, lines=("Focusing. Keep still.",), progress=self._frames / (self._frames + 20))
        if self._survey is None:
            return replace(panel, lines=FIRST_STEP, buttons=(Choice("Next", Act("survey")),))
        return replace(
            panel,
            lines=(
                f"The tray is {area(self._survey.corners):.0%} of the picture.",
                "Dice outside it are ignored. A phone can drag its corners.",
                tilt_in_words(self._survey.tilt),
            ),
            warnings=self._warnings,
            corners=self._survey.corners,
            buttons=(Choice("Save", Act("save")), Choice("Resize", Act("resize")), Choice("Again", Act("survey"))),
        )

    def on_frame(self, frame: Frame) -> None:
        self._frames += 1
        if self._surveying and (survey := self._surveying.send(frame)):
            self._surveying = None
            self._show(survey)

    def act(self, action: str, value: object) -> None:
        survey = self._survey
        if action == "survey":
            self._survey, self._frames, self._resizes = None, 0, 0
            self._surveying = surveying(self._pipeline.camera, self._pipeline.fixed)
            next(self._surveying)
        elif survey is None:
            raise Refused("The tray has not been found yet.")
        elif action == "corners":
            try:
                self._show(replace(survey, corners=checked_corners(value)))
            except OutlineError as error:
                raise Refused(str(error)) from None
        elif action == "resize":
            self._resizes += 1
            scale = SCALES[self._resizes % len(SCALES)]
            self._show(
                replace(survey, corners=resized(survey.found or WHOLE_PICTURE, scale) if scale else WHOLE_PICTURE)
            )
        elif action == "save":
            self._save(survey.calibration)
        else:
            super().act(action, value)

    def close(self) -> None:
        if self._old_tuning and self._controls:
            self._controls.tuning = self._old_tuning

    def _show(self, survey: Survey) -> None:
        self._survey, self._warnings = survey, tuple(survey.warnings)

    def _save(self, calibration: Calibration) -> None:
        problem = None
        try:
            if self._file:
                calibration.save(self._file)
        except OSError as error:
            problem = f"The calibration is not saved ({error.strerror}). It holds until the tower stops."
        self._inbox.fault("calibration", problem)
        if not problem:
            self.parting = "The calibration is saved." if self._file else "Calibrated for this demo."
        self._pipeline.calibrate(calibration)
        self._old_tuning, self.done = None, True
