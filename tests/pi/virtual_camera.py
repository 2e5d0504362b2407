"""The Pi camera's code against the real picamera2, on libcamera's virtual camera. Run by tests/pi/system.sh."""

import os
import tempfile
import time
from contextlib import closing
from itertools import islice, pairwise
from pathlib import Path

from firmware.cameras import CameraError
from firmware.cameras.pi import PiCamera
from firmware.picamera.messages import Tuning
from tests.pi.memory import children, megabytes


def failure_of(frames):
    try:
        list(islice(frames, 10))
    except CameraError as error:
        return str(error)
    raise AssertionError("the camera went on")


def main(unplugged):
    os.environ["PYTHONPATH"] = f"{Path(__file__).parent / 'virtual'}:{os.environ.get('PYTHONPATH', '')}"
    os.environ["VIRTUAL_CAMERA_UNPLUGGED"] = str(unplugged)
    camera = PiCamera()
    with closing(camera.frames()) as frames:
        first = list(islice(frames, 20))
        assert first[0].image.shape == (720, 1280, 3) and first[0].image.std() > 20, "no colour bars"
        assert all(before.time < after.time for before, after in pairwise(first))
        assert all((before.image != after.image).any() for before, after in pairwise(first[::5])), "they should scroll"
        print("captures:", camera.controls.lock)
        print(
            "its process holds {Rss:.0f} MB, of which {Private:.0f} MB are its own".format(**megabytes(children()[0]))
        )

        asked = time.monotonic()
        time.sleep(0.5)
        assert next(frames).time > asked + 0.3, "a frame from before the call"
        print("gives no stale frame")

        camera.controls.tuning = Tuning(focus=4)
        next(frames)
        assert camera.controls.tuned and camera.controls.lock.focus is None
        print("leaves alone the controls that the camera lacks")

        unplugged.touch()
        asked = time.monotonic()
        problem = failure_of(frames)
        assert "stopped sending" in problem, problem
        print(f"times out and closes in {time.monotonic() - asked:.1f} s:", problem)
    unplugged.unlink()
    with closing(camera.frames()) as frames:
        next(frames)
        print("opens again")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder) / "unplugged")
