"""A video file."""

import os
from collections.abc import Callable, Generator, Iterator
from io import BufferedReader
from pathlib import Path

import cv2
import numpy as np

from firmware.cameras.camera import Camera, CameraError
from vision.photos import PHOTO_SUFFIXES
from vision.tracking import Frame

MAX_MEGAPIXELS = 36
"""8K is 33."""
USUAL_STEP = 1 / 30
HELD = 0.4
"""A frame that is shown for longer than this is a still picture: a slide show, or a recorder that skips stillness."""
HELD_STEP, HELD_FOR_AT_MOST = 0.1, 1.5


class VideoCamera(Camera):
    def __init__(self, path: Path, on_problem: Callable[[str], None]) -> None:
        if path.suffix.lower() in PHOTO_SUFFIXES:
            raise CameraError(f"{path} is a photo. Give its folder as the camera, or use `dicetower read`.")
        self._path = path
        self._on_problem = on_problem

    def frames(self) -> Generator[Frame, None, None]:
        try:
            with self._path.open("rb") as file:  # OpenCV cannot open every name that a file may have
                yield from self._play(self._open(file))
        except OSError as error:
            raise CameraError(f"{self._path}: {error.strerror}") from error

    def _play(self, capture: cv2.VideoCapture) -> Iterator[Frame]:
        try:
            rate, promised = capture.get(cv2.CAP_PROP_FPS), capture.get(cv2.CAP_PROP_FRAME_COUNT)
            step = 1 / rate if 0 < rate < 1000 else USUAL_STEP
            last, count = None, 0
            while (image := capture.read()[1]) is not None:
                time = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                if last:
                    time = time if time > last.time else last.time + step  # bare streams carry no times
                    yield from _held(last, until=time)
                yield (last := Frame(image, time))
                count += 1
        finally:
            capture.release()
        if not last:
            raise CameraError(f"{self._path} holds no pictures that can be decoded. Export it as H.264 MP4.")
        yield from _held(last, until=last.time + step)
        # Both are estimates where the frame rate varies, so both must fall short.
        if count < 0.9 * promised and last.time + step < 0.9 * promised * step:
            self._on_problem(f"{self._path} is cut off or damaged after {last.time:.1f} of {promised * step:.1f} s")

    def _open(self, file: BufferedReader) -> cv2.VideoCapture:
        quieten_opencv()
        empty = not file.peek(1)
        capture = cv2.VideoCapture(file, cv2.CAP_FFMPEG, [])  # type: ignore[call-overload]
        if not capture.isOpened():
            raise CameraError(f"{self._path} is " + ("empty" if empty else "not a video, or is cut off"))
        if capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT) > MAX_MEGAPIXELS * 1e6:
            raise CameraError(f"{self._path} is larger than the limit of {MAX_MEGAPIXELS} megapixels a frame")
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # not the default in OpenCV 4.11
        return capture


def quieten_opencv() -> None:
    """Its own complaints would come before ours, in words for programmers."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    getattr(cv2.utils, "logging", cv2).setLogLevel(0)  # OpenCV 4.11 has it at the top level


def _held(frame: Frame, until: float) -> Iterator[Frame]:
    if until - frame.time > HELD:
        for time in np.arange(frame.time, min(until - HELD_STEP / 2, frame.time + HELD_FOR_AT_MOST), HELD_STEP)[1:]:
            yield Frame(frame.image, float(time))
