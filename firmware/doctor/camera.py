"""Tests of the camera and its picture, and the recording that goes with a report."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import cv2

from firmware.activities.calibrate.survey import look_at
from firmware.cameras import Camera, CameraError
from firmware.cameras.calibration import Calibration
from firmware.cameras.following import TrayFollower
from firmware.cameras.viewpoint import TOO_STEEP, is_too_steep, tilt_in_words
from firmware.doctor.finding import Finding, Severity
from vision.die import Image
from vision.fixed_camera import FixedCamera
from vision.tracking import Frame
from vision.tray import WHOLE_PICTURE, Corners, tray_only
from vision.tray.quality import Flaw, flaws

SAMPLE_FRAMES = 30
SLOWEST_RATE = 12
RECORDING_SECONDS = 8
RECORDING_WIDTH = 1280
CAMERA_FIX = "Connect a camera, or name it with --camera. On a Pi, rpicam-hello --list-cameras must list it."


def check_camera(camera: Camera) -> tuple[Finding, Frame]:
    """With a frame to judge the picture by: a camera's last, when it has settled, or a recording's first."""
    with closing(camera.frames()) as frames:
        first = next(frames, None)
        if first is None:
            raise CameraError("The recording holds no picture.")
        height, width = first.image.shape[:2]
        if not camera.live:
            return Finding("camera", Severity.OK, f"A recording, {width}x{height}."), first
        last, count = first, 0
        for last in islice(frames, SAMPLE_FRAMES):  # noqa: B007
            count += 1
    rate = count / max(last.time - first.time, 1e-3)
    detail = f"{width}x{height} at {rate:.0f} frames a second."
    if camera.controls and (lock := camera.controls.lock):
        detail = f"{lock.model}, {detail} {lock.describe()}"
    if rate < SLOWEST_RATE:
        return Finding(
            "camera", Severity.WARN, detail, "Add light, since a webcam slows in the dark. Use no hub."
        ), last
    return Finding("camera", Severity.OK, detail), last


def check_picture(
    frame: Frame, live: bool, reader: FixedCamera, calibration: Calibration | None
) -> tuple[list[Finding], Corners | None]:
    """With the tray's corners, if they are known."""
    follower = TrayFollower(live, calibration)
    follower.see(replace(frame, photo=True))
    survey = look_at(frame.image, reader, live)
    # Where the old outline may now frame someone at the table, only a tray seen afresh will do.
    corners = follower.tray if follower.tray and not follower.moved else survey.found
    survey = replace(survey, corners=corners or WHOLE_PICTURE)
    fix = "Run dicetower calibrate."
    if follower.moved:
        findings = [Finding("calibration", Severity.WARN, "The camera has moved.", fix)]
    elif follower.tray:
        findings = [Finding("calibration", Severity.OK, "The tray is where it was.")]
    else:
        findings = [Finding("calibration", Severity.WARN, "None, so dice outside the tray count too.", fix)]
    if is_too_steep(survey.tilt):
        findings.append(Finding("tilt", Severity.WARN, tilt_in_words(survey.tilt), TOO_STEEP))
    else:
        findings.append(
            Finding("tilt", Severity.SKIP if survey.tilt is None else Severity.OK, tilt_in_words(survey.tilt))
        )
    pictured = [_finding_of(flaw) for flaw in flaws(survey.image, survey.corners, survey.dice)]
    return findings + (pictured or [Finding("picture", Severity.OK, "Sharp, well lit and close enough.")]), corners


def record(camera: Camera, corners: Corners, folder: Path, on_start: Callable[[], None]) -> Path:
    """Write a few seconds of the tray alone, and return what to give `run --camera`."""
    with closing(camera.frames()) as frames:
        first = next(frames)
        start = first.time
        on_start()
        pictures = ((frame.time - start, _small_tray(frame.image, corners)) for frame in chain([first], frames))
        if first.photo:
            return _write_photos((image for _, image in islice(pictures, RECORDING_SECONDS)), folder / "tray")
        # A Pi cannot encode 30 frames a second as it captures them.
        return _write_video(pictures, 15 if camera.live else 30, folder / "tray.mp4")


def _finding_of(flaw: Flaw) -> Finding:
    if flaw is Flaw.NO_DIE:
        return Finding("picture", Severity.SKIP, flaw.value)
    detail, fix = flaw.value.split(". ", 1)
    return Finding("picture", Severity.WARN, f"{detail}.", fix)


def _small_tray(image: Image, corners: Corners) -> Image:
    tray = tray_only(image, corners)
    scale = min(1, RECORDING_WIDTH / max(tray.shape))
    even_size = [2 * round(side * scale / 2) for side in tray.shape[1::-1]]
    return cv2.resize(tray, even_size, interpolation=cv2.INTER_LINEAR if scale > 0.5 else cv2.INTER_AREA)


def _write_photos(images: Iterable[Image], folder: Path) -> Path:
    folder.mkdir()
    for number, image in enumerate(images, 1):
        (folder / f"{number}.jpg").write_bytes(cv2.imencode(".jpg", image)[1].tobytes())
    return folder


def _write_video(pictures: Iterator[tuple[float, Image]], rate: int, path: Path) -> Path:
    first = next(pictures)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), rate, first[1].shape[1::-1])
    if not writer.isOpened():
        raise CameraError(f"{path} cannot be written.")
    written = 0
    try:
        for time, image in chain([first], pictures):
            if time > RECORDING_SECONDS:
                break
            while written <= round(time * rate):
                writer.write(image)
                written += 1
    finally:
        writer.release()
    return path
