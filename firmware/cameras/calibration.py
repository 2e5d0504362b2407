"""The calibration and its file."""

import json
from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from firmware.picamera.messages import Tuning
from vision.die import Image
from vision.files import replace_file
from vision.geometry.background import BLOCK, WIDTH
from vision.tray import Corners, checked_corners

VERSION = 1
MAX_BYTES = 1_000_000


class CalibrationError(ValueError):
    """The message is for people."""


@dataclass(frozen=True)
class Calibration:
    corners: Corners
    scene: Image = field(repr=False, compare=False)
    """A grey thumbnail, by which the tower knows that the camera has moved."""
    live: bool
    """Made with a camera, not a recording."""
    tuning: Tuning = field(default_factory=Tuning)

    def save(self, path: Path) -> None:
        stored = {"version": VERSION, "corners": self.corners, "live": self.live, **self.tuning._asdict()}
        replace_file(path, json.dumps(stored | {"scene": b64encode(self.scene.tobytes()).decode()}).encode())


def load_calibration(path: Path) -> Calibration | None:
    """None if the tower has never been calibrated."""
    try:
        with path.open("rb") as file:
            stored = json.loads(file.read(MAX_BYTES))
        if stored["version"] == VERSION:
            return _from_json(stored)
        cause = "is from a later dicetower"
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        cause = f"cannot be read ({error.strerror})"
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        cause = "is damaged"
    raise CalibrationError(f"{path.name} {cause}. Calibrate again.")


def _from_json(stored: dict) -> Calibration:
    scene = np.frombuffer(b64decode(stored["scene"]), np.uint8).reshape(-1, WIDTH)
    tuning = Tuning(None if stored["focus"] is None else float(stored["focus"]), float(stored["stops"]))
    if len(scene) < BLOCK or not (0 <= (tuning.focus or 0) <= 100 and -8 <= tuning.stops <= 8):
        raise ValueError
    return Calibration(checked_corners(stored["corners"]), scene, bool(stored["live"]), tuning)
