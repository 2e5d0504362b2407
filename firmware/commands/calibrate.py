from argparse import ArgumentParser, Namespace
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

import cv2

from firmware.activities.calibrate.activity import FIRST_STEP
from firmware.activities.calibrate.survey import Survey, surveying
from firmware.board.paths import Paths
from firmware.cameras import Camera, open_camera
from firmware.cameras.reading import open_reader
from firmware.cameras.viewpoint import fixed_camera, tilt_in_words
from firmware.doctor.bench import agrees, someone_is_there, tower_stopped, tray_lit
from firmware.settings import load_settings
from firmware.text.console import CommandError, complain, emit, say
from vision.fixed_camera import FixedCamera
from vision.tray import Corners, checked_corners
from vision.tray.outline import area, in_pixels

LATER_PICTURES = 10


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--camera", metavar="pi|usb:N|URL|VIDEO|FOLDER", help="of a recording, the first picture is used"
    )
    parser.add_argument(
        "--corners", metavar='"X,Y ..."', help="the tray's corners in order, from 0,0 (top left) to 1,1"
    )
    parser.add_argument("--picture", metavar="FILE", type=Path, help="save a JPEG with the tray's outline drawn on it")
    parser.add_argument("--forget", action="store_true", help="go back to reading the whole picture")
    parser.add_argument("--yes", action="store_true", help="ask nothing")


def run(args: Namespace) -> int:
    paths = Paths.find()
    if args.forget:
        paths.calibration.unlink(missing_ok=True)
        emit({"calibrated": False}) if args.json else say("The calibration is forgotten. Restart the tower.")
        return 0
    corners = None if args.corners is None else _typed_corners(args.corners)
    settings = load_settings(paths.settings)
    skipped: list[str] = []
    camera = open_camera(args.camera or settings.camera.source, skipped.append, settings.camera.mains_hz)
    guided = camera.live and someone_is_there(args)
    with tower_stopped(paths), tray_lit(settings):
        reader = fixed_camera(open_reader(paths), camera, paths.data)
        if guided:
            if not agrees(f"{' '.join(FIRST_STEP)} Ready?"):
                return 0
            say("Focusing...")
        try:
            survey = _survey(camera, reader)
            survey = replace(survey, corners=corners or survey.corners)
            judged = survey if camera.live or survey.dice else _with_later_dice(survey, camera, reader)
        finally:
            for problem in dict.fromkeys(skipped):
                complain(problem)
    if args.picture:
        _draw(survey, args.picture)
    if not args.json:
        _describe(judged, camera)
    if guided and not agrees("Save it?"):
        return 0
    survey.calibration.save(paths.calibration)
    emit(_as_json(judged)) if args.json else say(f"Saved in {paths.calibration}")
    return int(bool(skipped))


def _typed_corners(text: str) -> Corners:
    try:
        numbers = [float(number) for number in text.replace(",", " ").replace(";", " ").split()]
        pairs = list(zip(numbers[::2], numbers[1::2], strict=True))
    except ValueError:
        raise CommandError('--corners takes pairs of numbers, such as "0.1,0.1 0.9,0.1 0.9,0.9 0.1,0.9"') from None
    return checked_corners(pairs)


def _survey(camera: Camera, reader: FixedCamera) -> Survey:
    steps = surveying(camera, reader)
    next(steps)
    with closing(camera.frames()) as frames:
        for frame in frames:
            if survey := steps.send(frame):
                return survey
    raise CommandError("The camera gave no picture, so nothing has changed.")


def _with_later_dice(survey: Survey, recording: Camera, reader: FixedCamera) -> Survey:
    """A recording may open on the empty tray. Its dice are then judged in a later picture."""
    with closing(recording.frames()) as frames:
        pictures = (frame.image for number, frame in enumerate(frames) if frame.photo or number % 30 == 0)
        for image in islice(pictures, 1, LATER_PICTURES):
            later = replace(survey, image=image, all_dice=(dice := reader.read(image)), tilt=reader.tilt_given(dice))
            if later.dice and all(die.sure for die in later.dice):  # a tumbling die is always blurred
                return later
    return survey


def _draw(survey: Survey, path: Path) -> None:
    outline = in_pixels(survey.corners, survey.image)
    drawn = cv2.polylines(survey.image.copy(), [outline], True, (0, 220, 255), 1 + len(survey.image) // 250)
    path.write_bytes(cv2.imencode(".jpg", drawn)[1].tobytes())


def _describe(survey: Survey, camera: Camera) -> None:
    corners = " ".join(f"{x:.2f},{y:.2f}" for x, y in survey.corners)
    say(f"The tray is {area(survey.corners):.0%} of the picture, with corners at {corners}.")
    if camera.controls and camera.controls.lock:
        say(camera.controls.lock.describe())
    say(tilt_in_words(survey.tilt))
    for die in survey.dice:
        say(f"In the tray: a {die.kind} showing {die.value}, {die.box.size} pixels wide.")
    if ignored := len(survey.all_dice) - len(survey.dice):
        say(f"Dice ignored outside it: {ignored}.")
    for warning in survey.warnings:
        say(f"Warning: {warning}")


def _as_json(survey: Survey) -> dict[str, object]:
    return {
        "calibrated": True,
        "tray_found": survey.found is not None,
        "corners": survey.corners,
        "focus": survey.tuning.focus,
        "tilt": None if survey.tilt is None else round(survey.tilt),
        "dice": [die.to_json() for die in survey.dice],
        "warnings": survey.warnings,
    }
