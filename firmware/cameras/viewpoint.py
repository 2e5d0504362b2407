"""Keeps what has been learned of the camera's place from one run to the next, and puts its tilt into words."""

import json
from base64 import b64decode, b64encode
from contextlib import closing, suppress
from itertools import islice, takewhile
from pathlib import Path

import numpy as np

from firmware.cameras.camera import Camera
from vision.files import replace_file
from vision.fixed_camera import FixedCamera, Viewpoint
from vision.geometry.background import BLOCK, WIDTH, Background, blocks
from vision.geometry.level import STEEPEST
from vision.reader import Reader

VERSION = 1
MAX_BYTES = 1_000_000
TOO_STEEP = f"The camera looks from too low down. Raise it, to within {STEEPEST - 5} degrees of straight down."
_PHOTOS_FOR_A_TILT = 12


class ViewpointFile:
    """A few throws would teach all of it again, so one that cannot be read or written is passed over."""

    def __init__(self, data: Path, camera: Camera) -> None:
        self._camera = camera
        self._path = data / ("level.json" if camera.live else "level-of-recording.json")

    def load(self) -> Viewpoint | None:
        with suppress(OSError, ValueError, LookupError, TypeError, OverflowError, RecursionError):
            with self._path.open("rb") as file:
                stored = json.loads(file.read(MAX_BYTES))
            if stored["version"] == VERSION:
                return self._from_json(stored)
        return None

    def save(self, viewpoint: Viewpoint) -> None:
        if background := viewpoint.background:
            stored = {
                "version": VERSION,
                "source": self._camera.source,
                "weights": b64encode(np.log(viewpoint.level.weights).astype("<f2").tobytes()).decode(),
                "scene": b64encode(background.scene.tobytes()).decode(),
                "clear": background.clear.tolist(),
                "tint": background.tint.tolist(),
                "die_size": viewpoint.die_size,
            }
            with suppress(OSError):
                replace_file(self._path, json.dumps(stored).encode())

    def _from_json(self, stored: dict) -> Viewpoint:
        start, size = self._camera.level, stored["die_size"]
        logs = np.frombuffer(b64decode(stored["weights"]), "<f2").astype(float).reshape(start.weights.shape)
        scene = np.frombuffer(b64decode(stored["scene"]), np.uint8).reshape(-1, WIDTH)
        if len(scene) < BLOCK or not (-60 < logs.min() <= logs.max() <= 0 and (size is None or 0 < size < 1)):
            raise ValueError
        clear = np.array(stored["clear"], bool).reshape(len(blocks(scene)))
        background = Background(scene, clear, np.array(stored["tint"], float).reshape(3))
        return Viewpoint(start.reweighted(np.exp(logs)), background, size, stored["source"] != self._camera.source)


def fixed_camera(reader: Reader, camera: Camera, data: Path) -> FixedCamera:
    """For a command that looks through the camera while the tower is stopped. A folder's first photos give its tilt."""
    fixed = FixedCamera(reader, camera.level, ViewpointFile(data, camera).load())
    if not camera.live:
        with closing(camera.frames()) as frames:
            for frame in islice(takewhile(lambda frame: frame.photo, frames), 1, _PHOTOS_FOR_A_TILT):
                fixed.learn(fixed.read(frame.image))
    return fixed


def tilt_in_words(tilt: float | None) -> str:
    if tilt is None:
        return "The camera's tilt is not known yet. A few throws, or a few dice laid in the tray, will show it."
    return f"The camera is {tilt:.0f} degrees off vertical."


def is_too_steep(tilt: float | None) -> bool:
    return tilt is not None and tilt > STEEPEST
