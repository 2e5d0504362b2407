"""Choosing a webcam by its picture, with a running verdict on whether dice could be read from it."""

import math
import statistics
from dataclasses import dataclass
from pathlib import Path

from firmware.cameras.pipeline import Pipeline
from firmware.settings import SettingsError, save_setting
from firmware.table.activity import Activity
from firmware.table.commands import Act, Begin, Refused
from firmware.table.view import Choice, Panel
from firmware.text.plurals import counted
from vision.tracking import Frame
from vision.tray import WHOLE_PICTURE
from vision.tray.quality import Flaw, flaws

CHOOSING = "choose-camera"
SECONDS_BETWEEN_LOOKS = 0.5
NO_DIE = "Point it at the tray, and lay a die there."
_NOT_ABOUT_DICE = (Flaw.NO_DIE, Flaw.GLARE)
"""The tray has not been found yet, so a window in the picture would pass for glare on it."""


@dataclass(frozen=True)
class StartChoosingCamera(Begin):
    pass


class ChooseCamera(Activity):
    def __init__(self, pipeline: Pipeline, settings: Path) -> None:
        if not (selector := pipeline.camera.selector):
            raise Refused("This tower's camera is not a webcam. Choose another with --camera.")
        if pipeline.curtain.is_drawn:  # In another camera's picture, the secret dice would seem to have gone.
            raise Refused("Take the secret roll's dice out of the tray first.")
        self._reader, self._selector, self._settings = pipeline.reader, selector, settings
        self._kept = self._left = selector.current
        """The webcam to end on, and the one in use when Next camera was last pressed."""
        self._has_looked_for_another = False
        self._looked_at, self._name, self._verdict = -math.inf, "", ""
        self._warnings: tuple[str, ...] = ()

    def panel(self) -> Panel:
        following = Choice("Next camera", Act("next"))
        if self._selector.is_switching or not self._verdict:
            return Panel(CHOOSING, "Choose camera", ("Waiting for a picture.",), buttons=(following,))
        is_alone = self._has_looked_for_another and self._selector.current == self._left
        lines = (self._verdict, self._name, *["No other camera was found."] * is_alone)
        buttons = (following, Choice("Use this one", Act("use")))
        return Panel(CHOOSING, "Choose camera", lines, self._warnings, preview=True, buttons=buttons)

    def on_frame(self, frame: Frame) -> None:
        if self._selector.is_switching or 0 <= frame.time - self._looked_at < SECONDS_BETWEEN_LOOKS:
            return
        dice = self._reader.read(frame.image)
        found = [flaw for flaw in flaws(frame.image, WHOLE_PICTURE, dice) if flaw not in _NOT_ABOUT_DICE]
        self._looked_at, self._warnings = frame.time, tuple(flaw.value for flaw in found)
        self._name, self._verdict = self._selector.name, NO_DIE
        if dice:
            width = round(statistics.median(die.box.size for die in dice), -1)  # Rounded, so that it holds still.
            seen = f"{counted(len(dice), 'die', 'dice')}, about {width:.0f} pixels wide"
            self._verdict = f"{seen}." if found else f"{seen}: large and sharp enough."

    def act(self, action: str, value: object) -> None:
        if action == "next":
            self._left, self._has_looked_for_another = self._selector.current, True
            self._selector.select_next()
            self._looked_at, self._verdict = -math.inf, ""
        elif action == "use" and self._verdict:
            self._use()
        else:
            super().act(action, value)

    def close(self) -> None:
        self._selector.select(self._kept)

    def _use(self) -> None:
        self._kept, self.done = self._selector.current, True
        try:
            save_setting(self._settings, "camera", "source", self._selector.source)
        except (SettingsError, OSError):
            self.parting = "The camera is in use, but could not be saved for the next start."
        else:
            self.parting = "The camera is chosen. Calibrate, so that dice outside the tray are ignored."
