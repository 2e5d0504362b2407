"""The guided lesson: show each face once, and the die is known."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2

from engine.kinds import Kind
from firmware.board.paths import Paths
from firmware.cameras.pipeline import Pipeline
from firmware.table.activity import Activity
from firmware.table.commands import Act, Begin, Refused
from firmware.table.view import Choice, DieView, Panel
from vision.die import Doubt, Image
from vision.geometry.crops import shrunk
from vision.geometry.level import ANY_PHOTO, Level
from vision.taught import Gallery, TaughtDie, TaughtError
from vision.taught.die import free_name
from vision.taught.lesson import UNCLEAR_TOP, Lesson, absorb_met
from vision.tracking import Frame, Throw
from vision.tray import WHOLE_PICTURE, tray_only
from vision.tray.outline import tray_mask

STILL_SECONDS = 0.6
_MOVED_FROM = 28  # grey levels, in any pixel of a small picture


@dataclass(frozen=True)
class StartLesson(Begin):
    name: str | None = None
    kind: Kind | None = None
    again: bool = True
    """Without it, a name that is in use is refused."""


class TeachAtTower(Activity):
    """A die turned over by hand is no throw, so this watches the frames itself: a picture each time all is still."""

    wanted = None

    def __init__(self, pipeline: Pipeline, paths: Paths, asked: StartLesson, simulated: bool) -> None:
        if simulated:
            raise Refused("The demo's dice are not real, so it cannot be taught one.")
        self._pipeline, self._reader, self._gallery = pipeline, pipeline.reader, Gallery(paths.taught)
        kind = asked.kind
        self._name = asked.name or None
        self._kind = kind or Kind.D12
        self._lesson: Lesson | None = None
        self._steps: list[bool] = []
        """For each face so far, whether it has a picture."""
        self._frame: Frame | None = None
        self._rest: Image | None = None
        self._moved_at: float | None = None
        self._before: TaughtDie | None = None
        """What the box held under its name, until the lesson was saved."""
        self.warnings: list[str] = []
        self.taught: TaughtDie | None = None
        try:
            earlier = self._gallery.find(self._name) if self._name else None
        except TaughtError as error:
            raise Refused(str(error)) from None
        if earlier and not asked.again:
            raise Refused(
                f'A die is already called "{earlier.label.name}". Choose another name, or teach that die again.'
            )
        if kind or earlier:
            self._start(earlier.label.kind if earlier and not kind else self._kind)

    def panel(self) -> Panel:
        if not self._lesson:
            buttons = _buttons("Fewer sides", "More sides", "Start")
            return Panel(
                "teach",
                "Teach a die",
                (f"Is it a {self._kind.words}?", "Choose its kind, then press Start."),
                buttons=buttons,
            )
        warnings, dice = tuple(self.warnings), self._last_picture(self._lesson)
        if self.taught:
            lines = ("It is saved. The tower knows it from now on.",)
            return Panel(
                "teach", f"Taught: {self.taught.label.name}", lines, warnings, 1, buttons=_buttons("Back", "Done")
            )
        faces, done = self._kind.faces, len(self._steps)
        face, has_camera = self._kind.printed(faces[done]), self._pipeline.camera.watches
        laying = f"Lay it in the tray showing {face}.", "Then take your hand away."
        return Panel(
            "teach",
            f"Teach {self._name or 'a ' + self._kind.words}",
            laying if has_camera else (f"Lay it down showing {face}.", "Then take a photo of it alone, from above."),
            warnings,
            done / len(faces),
            dice=dice,
            preview=has_camera,
            buttons=_buttons("Back", *["Take it now"] * has_camera, "Skip"),
            photo=True,
        )

    def on_frame(self, frame: Frame) -> None:
        self._frame = frame
        if self._lesson and not self.taught and (frame.photo or self._has_settled(frame)):
            self._capture(self._lesson, frame, asked=frame.photo)

    def on_photo(self, image: Image, read: Callable[[], Throw]) -> None:
        if self._lesson:
            self._show(self._lesson, image, ANY_PHOTO, asked=True)

    def cancel(self) -> None:
        self._unsave()

    def close(self) -> None:
        if self.taught:
            self.taught = absorb_met(self._gallery, self.taught)

    def act(self, action: str, value: object) -> None:
        kinds, lesson = list(Kind), self._lesson
        if not lesson and action in ("Fewer sides", "More sides"):
            self._kind = kinds[(kinds.index(self._kind) + (1 if action == "More sides" else -1)) % len(kinds)]
        elif not lesson and action == "Start":
            self._start(self._kind)
        elif lesson and action == "Back":
            self.warnings = []
            self._unsave()
            if self._steps and self._steps.pop():
                lesson.take_back()
        elif self.taught and action == "Done":
            self.done = True
        elif lesson and not self.taught and action == "Skip":
            self.warnings = []
            self._advance(lesson, pictured=False)
        elif lesson and not self.taught and action == "Take it now" and self._frame:
            self._capture(lesson, self._frame, asked=True)
        else:
            super().act(action, value)

    def _start(self, kind: Kind) -> None:
        try:
            earlier = self._gallery.find(self._name) if self._name else None
            self._lesson = Lesson(self._reader, self._name or kind.words, kind, earlier)
        except TaughtError as error:
            raise Refused(str(error)) from None
        self._kind = kind

    def _has_settled(self, frame: Frame) -> bool:
        small = self._in_tray(shrunk(frame.image, 160 / frame.image.shape[1]))
        rest = self._rest
        if rest is None or rest.shape != small.shape:
            self._rest = small
        elif cv2.norm(small, rest, cv2.NORM_INF) > _MOVED_FROM:
            self._rest, self._moved_at = small, frame.time
        elif self._moved_at is not None and frame.time - self._moved_at >= STILL_SECONDS:
            self._moved_at = None
            return True
        return False

    def _in_tray(self, image: Image) -> Image:
        return tray_only(image, self._pipeline.tray)

    def _capture(self, lesson: Lesson, frame: Frame, asked: bool) -> None:
        # The level holds for the whole frame, so the tray is masked and not cut out.
        image = cv2.copyTo(frame.image, tray_mask(self._pipeline.tray or WHOLE_PICTURE, frame.image))
        fixed = self._pipeline.fixed
        level = fixed.level_of(frame.image, self._reader.find(image))
        dice = self._reader.read(image, level)
        if len(dice) > 1:
            self.warnings = ["Take the other dice out of the tray."]
            return
        if not asked and (not dice or dice[0].doubt is Doubt.COVERED):
            return
        if self._show(lesson, image, level, asked):
            fixed.learn(dice, certain=True)

    def _show(self, lesson: Lesson, image: Image, level: Level, asked: bool) -> bool:
        """Returns whether there was a die in it."""
        try:
            faults = lesson.show(image, value := self._kind.faces[len(self._steps)], level)
        except TaughtError as error:
            self.warnings = [f"That picture is no use: {error}."]
            return False
        if not asked and UNCLEAR_TOP in faults:
            trouble = "It is not clear yet which face is on top. Spin the die a little, with the same face up."
        elif not asked and (same := lesson.looks_like()):
            trouble = f"That looks like face {self._kind.printed(same[0])} again. Turn it, or take it now."
        elif not asked and lesson.is_another_die():
            trouble = "That does not look like the same die. If it is, take it now."
        else:
            self.warnings = [f"Face {self._kind.printed(value)}: {fault}." for fault in faults]
            self._advance(lesson, pictured=True)
            return True
        lesson.take_back()
        self.warnings = [trouble]
        return True

    def _advance(self, lesson: Lesson, pictured: bool) -> None:
        self._steps.append(pictured)
        if len(self._steps) < len(self._kind.faces):
            return
        try:
            taken = (each.label.name for each in self._gallery.entries())
            lesson.name = self._name or free_name(lesson.die.label.colour, self._kind, taken, met_in_play=False)
            self._before = self._gallery.find(lesson.name)
            self.taught = self._gallery.put(lesson.die)
        except (TaughtError, OSError) as error:
            self.act("Back", None)
            self.warnings = [str(error) if isinstance(error, TaughtError) else f"Not saved: {error.strerror}."]
        else:
            self.warnings += [f"{fault[0].upper()}{fault[1:]}." for fault in lesson.review()]

    def _unsave(self) -> None:
        if self.taught and self._before:
            self._gallery.put(self._before)
        elif self.taught:
            self._gallery.forget(self.taught.label.name)
        self.taught = None

    def _last_picture(self, lesson: Lesson) -> tuple[DieView, ...]:
        if not (shown := lesson.latest):
            return ()
        picture, colour = shown
        face = self._kind.printed(picture.value)
        return (DieView(self._kind, picture.value, face, colour=colour, note="taken", picture=picture.jpeg),)


def _buttons(*labels: str) -> tuple[Choice, ...]:
    return tuple(Choice(label, Act(label)) for label in labels)
