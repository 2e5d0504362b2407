"""Every activity: what it is given, and its row in the tower's menu."""

from firmware.activities.calibrate.activity import Calibrate, StartCalibration
from firmware.activities.choose_camera import ChooseCamera, StartChoosingCamera
from firmware.activities.fairness import StartFairnessTest, ThrowOneDie
from firmware.activities.teach.lesson import StartLesson, TeachAtTower
from firmware.board.paths import Paths
from firmware.cameras.pipeline import Pipeline
from firmware.table.context import Context
from firmware.table.inbox import Inbox
from firmware.table.view import Choice
from firmware.table.view_commands import Offer


def register_activities(inbox: Inbox, pipeline: Pipeline, context: Context, paths: Paths) -> None:
    # The demo's tray must not replace the real one.
    file = None if context.simulated else paths.calibration
    inbox.register(StartCalibration, lambda _: Calibrate(pipeline, file, inbox))
    inbox.register(StartChoosingCamera, lambda _: ChooseCamera(pipeline, paths.settings))
    inbox.register(StartLesson, lambda asked: TeachAtTower(pipeline, paths, asked, context.simulated))
    inbox.register(StartFairnessTest, lambda asked: ThrowOneDie(context, asked.resume))


def offer_activities(inbox: Inbox, simulated: bool, has_camera: bool = True, has_webcam: bool = False) -> None:
    if has_webcam:
        inbox.send(Offer(Choice("Choose camera", StartChoosingCamera())))
    if has_camera:
        inbox.send(Offer(Choice("Calibrate", StartCalibration())))
    if not simulated:
        inbox.send(Offer(Choice("Teach a die", StartLesson())))
        inbox.send(Offer(Choice("Is this die fair?", StartFairnessTest())))
