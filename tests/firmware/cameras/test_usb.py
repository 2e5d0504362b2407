from itertools import count
from unittest.mock import create_autospec

import cv2
import numpy as np
import pytest

from firmware.board import gpio
from firmware.cameras import CameraError, open_camera, webcams
from firmware.cameras.usb import UsbCamera

PICTURE = (True, np.zeros((4, 4, 3), np.uint8))


@pytest.fixture
def opencv(monkeypatch, tmp_path):
    monkeypatch.setattr(gpio, "DEVICES", tmp_path)
    monkeypatch.setattr(webcams, "VIDEO_CLASS", tmp_path / "class")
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


@pytest.mark.linux
def test_numbers_count_webcams_and_not_device_nodes(opencv, tmp_path):
    plug_in(tmp_path, "usb-A-video-index0", "video8")
    plug_in(tmp_path, "usb-A-video-index1", "video9")
    plug_in(tmp_path, "usb-B-video-index0", "video2")
    next(open_camera("USB:1", pytest.fail).frames())
    opencv.assert_called_once_with(2)
    with pytest.raises(CameraError, match=r"usb:2 is not plugged in \(usb:0 is A, usb:1 is B\)"):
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


@pytest.mark.linux
def test_cameras_are_listed_and_chosen_by_name_with_the_built_in_one_first(opencv, tmp_path, cli):
    plug_in(tmp_path, "usb-046d_HD_Pro_Webcam_C920-video-index0", "video4")
    plug_in(tmp_path, "usb-Sonix_0001-video-index0", "video0")
    (tmp_path / "1-5/1-5:1.0").mkdir(parents=True)
    (tmp_path / "1-5/removable").write_text("fixed\n")
    (tmp_path / "1-5/product").write_text("Integrated Webcam\n")
    (tmp_path / "class/video0").mkdir(parents=True)
    (tmp_path / "class/video0/device").symlink_to(tmp_path / "1-5/1-5:1.0")
    assert cli("cameras").out.startswith("usb:0  Integrated Webcam (built in)\nusb:1  046d HD Pro Webcam C920\n")
    for name in ("usb:1", "usb:c920", "usb:920"):
        next(open_camera(name, pytest.fail).frames())
        opencv.assert_called_with(4)
    with pytest.raises(CameraError, match="fits several"):
        next(open_camera("usb:webcam", pytest.fail).frames())


@pytest.mark.parametrize(("autofocus", "settings"), [(1, [0, 1]), (0, []), (-1, [])])
def test_it_asks_for_1080p_and_holds_the_focus_only_while_it_is_open(opencv, autofocus, settings):
    opencv.return_value.get.return_value = autofocus
    next(frames := UsbCamera(0).frames())
    frames.close()
    asked = [call.args for call in opencv.return_value.set.call_args_list]
    assert (cv2.CAP_PROP_FRAME_HEIGHT, 1080) in asked
    assert [value for name, value in asked if name == cv2.CAP_PROP_AUTOFOCUS] == settings
