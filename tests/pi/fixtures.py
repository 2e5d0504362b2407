"""A pretend Raspberry Pi: its camera module and its pins."""

import json
import os
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from firmware.board import gpio
from vision.files import replace_file

MOCKS = Path(__file__).parent / "mock"
TRAY = ((0.25, 0.15), (0.75, 0.15), (0.75, 0.85), (0.25, 0.85))


def table_with_tray(shift=0.0, size=(640, 480), floor=(30, 40, 30)):
    """A plain tray on a blotchy table. `shift` slides the camera by a share of the picture's width."""
    blotches = np.random.default_rng(1).integers(90, 220, (18, 24, 3), dtype=np.uint8)
    table = cv2.resize(blotches, size, interpolation=cv2.INTER_CUBIC)
    cv2.fillPoly(table, [(np.array(TRAY) * size).astype(np.int32)], floor)
    return np.roll(table, round(shift * size[0]), axis=1)


class MockModule:
    """What the mock picamera2 finds on the end of its ribbon. See tests/pi/mock/picamera2.py for the keys."""

    def __init__(self, folder):
        self.file, self._world, self._scenes = folder / "camera.json", {}, 0
        self.set()

    def set(self, **changes):
        self._world |= changes
        replace_file(self.file, json.dumps(self._world).encode())

    def show(self, image):
        self._scenes += 1
        np.save(scene := self.file.with_name(f"scene-{self._scenes}.npy"), image)
        self.set(scene=str(scene))


@pytest.fixture
def camera_module(tmp_path, monkeypatch):
    if sys.platform != "linux":
        pytest.skip("a Pi's camera needs Linux")
    module = MockModule(tmp_path)
    monkeypatch.setenv("MOCK_CAMERA", str(module.file))
    monkeypatch.setenv("PYTHONPATH", f"{MOCKS}{os.pathsep}{MOCKS.parents[2]}")
    monkeypatch.syspath_prepend(MOCKS)
    yield module
    for name in ("picamera2", "libcamera", "firmware.picamera.sensor"):
        sys.modules.pop(name, None)


@pytest.fixture
def pi(tmp_path, monkeypatch):
    """Makes this computer a Pi 5 with no devices. Gives the folder that stands for /dev."""
    (tmp_path / "model").write_bytes(b"Raspberry Pi 5 Model B Rev 1.0\0")
    (tmp_path / "dev").mkdir()
    monkeypatch.setattr(gpio, "MODEL", tmp_path / "model")
    monkeypatch.setattr(gpio, "DEVICES", tmp_path / "dev")
    return tmp_path / "dev"
