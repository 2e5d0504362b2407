import ast
import subprocess
import sys
from contextlib import closing
from importlib.metadata import PackageNotFoundError, distribution
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firmware.cameras import CameraError, open_camera
from firmware.cameras import pi as pi_camera
from firmware.cameras.pi import PiCamera
from firmware.picamera.exposure import FRAME_US, flicker_period_us, flicker_safe
from firmware.picamera.messages import Tuning
from tests.pi.fixtures import MOCKS, table_with_tray


@pytest.fixture
def locked(camera_module):
    """The sensor in this process, with the mock behind it and a picture to fill."""

    def start(tuning=Tuning(), mains_hz=50, **world):  # noqa: B008
        from firmware.picamera.sensor import Sensor

        camera_module.set(**world)
        sensor = Sensor(mains_hz)
        sensor.locked_at = sensor.lock(tuning)
        return sensor, sensor._camera, np.zeros((*sensor.size[::-1], 3), np.uint8)

    return start


def signatures(*files):
    found = {}
    for file in files:
        for kind in (node for node in ast.parse(Path(file).read_text()).body if isinstance(node, ast.ClassDef)):
            for method in (node for node in kind.body if isinstance(node, ast.FunctionDef)):
                is_property = "property" in map(ast.unparse, method.decorator_list)
                names = [argument.arg for argument in method.args.args]
                found[kind.name, method.name] = (names, len(method.args.defaults), is_property)
    return found


def test_the_mock_has_the_real_librarys_signatures():
    try:
        package = distribution("picamera2").locate_file("picamera2")
    except PackageNotFoundError:
        pytest.skip("needs: pip install --no-deps picamera2")
    real, mock = signatures(package / "picamera2.py", package / "request.py"), signatures(MOCKS / "picamera2.py")
    del mock["Picamera2", "draw"]
    assert len(mock) > 15
    assert mock == {name: real.get(name) for name in mock}


@pytest.mark.parametrize(
    ("model", "mode", "size"), [("imx219", (1640, 1232), (1640, 1232)), ("imx708", (2304, 1296), (1920, 1080))]
)
def test_it_takes_the_mode_that_sees_the_whole_sensor(locked, model, mode, size):
    sensor, camera, _ = locked(model=model)
    assert camera.config["sensor"] == {"output_size": mode, "bit_depth": 10}
    assert sensor.size == size
    assert camera.config["queue"] is False


@pytest.mark.parametrize(("mains_hz", "exposure"), [(50, 30_000), (60, 24_999)])
def test_focus_exposure_and_colour_are_fixed_before_the_first_frame(locked, mains_hz, exposure):
    sensor, camera, _ = locked(mains_hz=mains_hz)
    controls = camera.controls
    assert (controls["AfMode"], controls["LensPosition"]) == (0, 5.0)
    assert (controls["AwbEnable"], controls["ColourGains"]) == (False, (2.1, 1.6))
    assert controls["ExposureTime"] == exposure == sensor.locked_at.exposure_us
    assert controls["ExposureTime"] * controls["AnalogueGain"] == pytest.approx(45_000)
    assert camera.unreleased == 0


@pytest.mark.parametrize(
    ("world", "asked", "focus"), [({"focus": None}, None, 4.4), ({}, 6.5, 6.5), ({"model": "imx219"}, 6.5, None)]
)
def test_focus_is_the_calibrated_one_or_the_towers_or_none_without_a_motor(locked, world, asked, focus):
    sensor, camera, _ = locked(Tuning(focus=asked), **world)
    assert sensor.locked_at.focus == camera.controls.get("LensPosition") == focus


@settings(derandomize=True, deadline=None)
@given(light=st.floats(50, 2e6), mains_hz=st.sampled_from([50, 60]))
def test_an_exposure_is_whole_flicker_periods_whenever_the_light_allows(light, mains_hz):
    period = flicker_period_us(mains_hz)
    exposure, gain = flicker_safe(light, period, (1.12, 16))
    assert 0 < exposure < FRAME_US and 1.12 <= gain <= 16
    assert exposure % period == 0 or light < period * 1.12
    assert exposure * gain == pytest.approx(light, rel=0.02) or gain == 16


def test_a_still_tray_is_rarely_copied_and_a_change_at_once(locked, camera_module):
    camera_module.show(scene := table_with_tray())
    sensor, _, picture = locked(Tuning(stops=0))
    shots = [sensor.shoot(picture) for _ in range(120)]
    assert all(shot.copied for shot in shots[:70])
    assert 2 <= sum(shot.copied for shot in shots[90:]) <= 5
    scene[230:240, 310:320] = 200
    camera_module.show(scene)
    assert all(sensor.shoot(picture).copied for _ in range(60))
    assert picture[528, 945, 0] == 200


def test_the_exposure_follows_the_room_but_not_a_passing_shadow(locked, camera_module):
    sensor, camera, picture = locked(model="imx219")
    gain = camera.controls["AnalogueGain"]
    for needs, frames in ((450_000, 90), (90_000, 5), (450_000, 200)):
        camera_module.set(needs=needs)
        for _ in range(frames):
            sensor.shoot(picture)
        assert camera.controls["AnalogueGain"] == gain
    for _ in range(60):
        sensor.shoot(picture)
    assert camera.controls["AnalogueGain"] == pytest.approx(5 * gain, rel=0.1)


def test_frames_cross_from_the_cameras_process_blue_first_and_unshared(camera_module):
    camera = open_camera("pi", pytest.fail)
    camera.controls.tuning = Tuning(stops=0)
    with closing(camera.frames()) as frames:
        first = next(frames)
        camera.controls.tuning = Tuning(focus=7, stops=-2.2)
        assert not camera.controls.tuned
        second = next(frames)
    assert first.image.shape == (1080, 1920, 3) and first.time < second.time
    assert first.image[0, 0].tolist() == [150, 100, 50]
    assert second.image[0, 0].tolist() == pytest.approx([75, 50, 25], abs=1)
    assert camera.controls.tuned and camera.controls.lock.focus == 7


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("missing", "finds no camera module"),
        ("busy", "is busy"),
        ("loose", "stopped sending pictures"),
        ("crashed", "driver crashed"),
    ],
)
def test_a_camera_that_will_not_start_says_why(camera_module, capfd, fault, said):
    camera_module.set(fault=fault)
    with pytest.raises(CameraError, match=said):
        next(PiCamera().frames())
    assert "Traceback" not in capfd.readouterr().err


def test_a_process_stuck_in_the_driver_is_ended(camera_module, monkeypatch):
    started = []
    popen = subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(popen(*a, **k)) or started[-1])
    frames = PiCamera().frames()
    next(frames)
    monkeypatch.setattr(pi_camera, "SHOT_SECONDS", 0.1)
    monkeypatch.setattr(pi_camera, "EXIT_SECONDS", 0.2)
    camera_module.set(fault="stuck")
    with pytest.raises(CameraError, match="frozen"):
        list(islice(frames, 2))
    assert started[0].wait(10) == -9


def test_without_picamera2_the_message_says_how_to_get_it(tmp_path, monkeypatch):
    (tmp_path / "libcamera.py").write_text("raise ValueError('numpy.dtype size changed')")
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}:{MOCKS.parents[2]}")
    with pytest.raises(CameraError, match=r"cannot be loaded \(numpy.dtype size changed\).*install.sh"):
        next(PiCamera().frames())


def test_the_cameras_process_loads_no_opencv(camera_module):
    probe = "import sys, firmware.picamera.__main__, firmware.picamera.sensor; sys.exit('cv2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", probe]).returncode == 0


@pytest.mark.parametrize(
    ("devices", "is_module"),
    [
        ([], True),
        (["v4l/by-id/usb-cam-video-index0"], False),
        (["v4l/by-id/usb-cam-video-index0", "v4l-subdev0"], True),
    ],
)
def test_a_pi_uses_whichever_camera_it_has(pi, devices, is_module):
    for device in devices:
        (pi / device).mkdir(parents=True)
    assert isinstance(open_camera("auto", pytest.fail), PiCamera) == is_module
