from itertools import count
from unittest.mock import create_autospec

import cv2
import numpy as np
import pytest

from firmware.board import gpio
from firmware.cameras import CameraError, open_camera
from firmware.cameras.usb import UsbCamera

PICTURE = (True, np.zeros((4, 4, 3), np.uint8))


@pytest.fixture
def opencv(monkeypatch, tmp_path):
    monkeypatch.setattr(gpio, "DEVICES", tmp_path)
    monkeypatch.setattr(gpio, "on_pi", lambda: False)
    monkeypatch.setattr(cv2, "VideoCapture", create_autospec(cv2.VideoCapture))
    cv2.VideoCapture.return_value.read.return_value = PICTURE
    return cv2.VideoCapture


def plug_in(devices, name, node):
    (devices / node).touch()
    (devices / "v4l/by-id").mkdir(parents=True, exist_ok=True)
    (devices / "v4l/by-id" / name).symlink_to(devices / node)


def test_frames_carry_the_clock_and_closing_releases_the_camera(opencv):
    frames = UsbCamera(0, count().__next__).frames()
    assert [next(frames).time for _ in range(3)] == [0, 1, 2]
    frames.close()
    opencv.return_value.release.assert_called_once()


def test_numbers_count_webcams_and_not_device_nodes(opencv, tmp_path):
    plug_in(tmp_path, "usb-A-video-index0", "video8")
    plug_in(tmp_path, "usb-A-video-index1", "video9")
    plug_in(tmp_path, "usb-B-video-index0", "video2")
    next(open_camera("USB:1", pytest.fail).frames())
    opencv.assert_called_once_with(2)
    with pytest.raises(CameraError, match=r"usb:2 is not plugged in \(webcams found: 2\)"):
        next(UsbCamera(2).frames())


def test_a_pi_without_a_webcam_does_not_open_its_own_video_nodes(opencv, monkeypatch):
    monkeypatch.setattr(gpio, "on_pi", lambda: True)
    with pytest.raises(CameraError, match="not plugged in"):
        next(UsbCamera(0).frames())
    opencv.assert_not_called()


def test_a_busy_camera_says_so(opencv):
    opencv.return_value.isOpened.return_value = False
    with pytest.raises(CameraError, match="another program"):
        next(UsbCamera(0).frames())


def test_an_unplugged_camera_says_so_and_is_released(opencv):
    opencv.return_value.read.side_effect = [PICTURE, (False, None)]
    with pytest.raises(CameraError, match="check its cable"):
        list(UsbCamera(0).frames())
    opencv.return_value.release.assert_called_once()
