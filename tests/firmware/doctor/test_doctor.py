import json
import os
import sys

import cv2
import pytest

from firmware.board.gpio import mock_pins
from firmware.board.paths import Paths
from firmware.cameras import open_camera
from firmware.cameras.reading import open_reader
from firmware.doctor import computer, examination, screen
from firmware.doctor.computer import check_power, check_reader, check_screen
from firmware.doctor.wiring import check_wiring
from firmware.settings.model import PinSettings
from tests.cameras import real_photos
from tests.pi.fixtures import table_with_tray
from tests.tables import TrayReader
from vision.files import replace_file


@pytest.fixture
def doctor(cli, monkeypatch):
    """Without the reader's test, which is slow and has its own."""
    monkeypatch.setattr(examination, "check_reader", lambda reader: ())

    def run(*arguments):
        ran = cli("doctor", "--json", *arguments)
        assert all(line["fix"] for line in ran.lines if line["status"] in ("warn", "fail"))
        assert ran.status == any(line["status"] == "fail" for line in ran.lines)
        return {line["check"]: f"{line['status']}: {line['detail']}" for line in ran.lines}

    return run


def test_the_models_are_tried_on_drawn_dice(home):
    assert next(check_reader(open_reader(Paths.find()))).status == "ok"
    assert next(check_reader(TrayReader())).status == "fail"


def test_a_working_pi_passes(doctor, pi, camera_module, monkeypatch):
    monkeypatch.setattr(examination, "open_pins", mock_pins)
    camera_module.show(table_with_tray())
    found = doctor()
    assert found["camera"] == "ok: imx708, 1920x1080 at 30 frames a second. Focus 20 cm. Exposure 30.0 ms at gain 1.5."
    assert found["pins"].startswith("ok") and found["button 4"].startswith("skip: GPIO 26 is free")
    assert not [text for text in found.values() if text.startswith("fail")]


def test_every_fault_is_found_in_one_go(doctor, pi, camera_module, home, monkeypatch):
    monkeypatch.setitem(sys.modules, "lgpio", None)
    camera_module.set(fault="missing")
    replace_file(home / "settings.toml", b"[web]\nport = 0")
    replace_file(home / "calibration.json", b"{")
    replace_file(home / "rolls.sqlite3", b"not a database" * 99)
    failed = {check for check, text in doctor().items() if text.startswith("fail")}
    assert failed == {"settings", "calibration", "roll log", "pins", "camera"}
    assert (home / "rolls.sqlite3").read_bytes() == b"not a database" * 99


def test_a_folder_that_cannot_be_written_fails(doctor, home):
    home.touch()
    assert doctor("--camera", home / "absent")["disk"].startswith("fail")


def test_a_running_tower_is_left_alone(doctor, tables):
    tables()
    found = doctor()
    assert found["tower"].startswith("warn") and "camera" not in found


def test_each_lamp_and_button_is_tried_with_a_person():
    pins, lit = mock_pins(), []

    class Person:
        def agrees(self, question):
            lit.append([pin for pin in (17, 12, 13) if pins.pin(pin).state])
            return "tray light" not in question

        def does(self, request, wait):
            pin = pins.pin(6 if "button 1" in request else 26)  # the first two are wired the wrong way round
            pin.drive_low()
            pin.drive_high()

    pins.pin(16)._set_pull = lambda pull: None
    found = {each.check: (each.status, each.detail) for each in check_wiring(pins, PinSettings(), Person())}
    assert lit == [[17], [12], [13]] and not any(pins.pin(pin).state for pin in (17, 12, 13))
    assert found["reroll LED"][0] == found["buzzer"][0] == found["button 4"][0] == "ok"
    assert found["tray light"] == ("fail", "GPIO 12: it does not light.")
    assert found["button 1"] == ("fail", "GPIO 5: no press was seen.")
    assert found["button 3"] == ("fail", "GPIO 16: it is stuck down.")


@pytest.mark.parametrize(
    ("answer", "status", "said"),
    [
        ("throttled=0x0", "ok", "No low voltage"),
        ("throttled=0x50005", "fail", "voltage is too low"),
        ("throttled=0x50000", "warn", "voltage has been too low"),
        ("throttled=0x80008", "fail", "processor is slowed"),
        ("VCHI initialization failed", "warn", "no answer"),
    ],
)
@pytest.mark.linux
def test_power_and_heat_are_told_apart(tmp_path, monkeypatch, answer, status, said):
    (tmp_path / "vcgencmd").write_text(f"#!/bin/sh\necho {answer}\n")
    (tmp_path / "vcgencmd").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    [finding] = check_power()
    assert finding.status == status and said in finding.detail


def test_a_screen_needs_its_libraries_and_its_device(pi, monkeypatch):
    monkeypatch.setattr(computer, "find_monitors", lambda: ("card1-HDMI-A-1",))
    monkeypatch.setattr(computer, "find_library", lambda name: None)
    assert "EGL" in next(check_screen(pi)).detail
    monkeypatch.setattr(computer, "find_library", lambda name: name)
    assert "video" in next(check_screen(pi)).fix
    (pi / "card1").touch()
    assert next(check_screen(pi)).status == "ok"


@pytest.mark.linux
def test_a_screen_that_the_desktop_holds_fails(pi, monkeypatch):
    monkeypatch.setattr(computer, "find_monitors", lambda: ("card1-HDMI-A-1",))
    monkeypatch.setattr(computer, "find_library", lambda name: name)
    (pi / "card1").touch()

    def not_master(*arguments):
        raise PermissionError

    monkeypatch.setattr("fcntl.ioctl", not_master)
    assert "multi-user.target" in next(check_screen(pi)).fix
    assert next(check_screen(pi, tower_runs=True)).status == "ok"


@pytest.mark.parametrize(
    ("kernel", "config", "monitors", "statuses"),
    [
        ("6.12.47+rpt-rpi-v8", "display_auto_detect=1\n#{}", "DSI-1", ["warn"]),
        ("6.6.20+rpt-rpi-v8", "display_auto_detect=1", "DSI-1", []),
        ("6.12.47", "display_auto_detect=1", "HDMI-A-1", []),
        ("6.12.47", "display_auto_detect=1\n{}", "DSI-1", ["fail"]),
        ("6.12.47", "display_auto_detect=0\n{},dsi0", "DSI-1", []),
        ("6.12.47", "display_auto_detect=0\n{}", "DSI-1 HDMI-A-1", ["warn"]),
    ],
)
def test_the_small_screen_needs_its_overlay(tmp_path, monkeypatch, kernel, config, monitors, statuses):
    monkeypatch.setattr(screen, "BOOT_CONFIG", tmp_path / "config.txt")
    monkeypatch.setattr("platform.release", lambda: kernel)
    screen.BOOT_CONFIG.write_text(config.format(f"dtoverlay={screen.OVERLAY}"))
    found = screen.check_panel(tuple(f"card1-{each}" for each in monitors.split()))
    assert [each.status for each in found] == statuses


def test_a_report_holds_the_tray_alone_and_no_names(doctor, home, tmp_path):
    replace_file(home / "settings.toml", b'[table]\nplayers = ["Ada"]')
    writer = cv2.VideoWriter(str(video := tmp_path / "table.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 15, (640, 480))
    for _ in range(15):
        writer.write(table_with_tray())
    writer.release()
    assert doctor("--camera", video, "--report", tmp_path / "report")["recording"].startswith("ok: The tray alone")
    report = (tmp_path / "report" / "report.json").read_text()
    assert json.loads(report)["packages"]["numpy"] and "Ada" not in report
    frames = list(open_camera(str(tmp_path / "report" / "tray.mp4"), pytest.fail).frames())
    assert frames[-1].time == pytest.approx(14 / 15, abs=0.05)
    assert frames[0].image.shape[1] < 350 and frames[0].image[12:-12, 12:-12].max() < 70


def test_a_real_throw_replays_from_the_report(doctor, cli, tmp_path):
    doctor("--camera", real_photos() / "clips" / "five-d6-1.mp4", "--report", tmp_path / "report")
    run = cli("run", "--camera", tmp_path / "report" / "tray.mp4", "--check", "free", "--fast", "--json", "--port", "0")
    assert [len(throw["dice"]) for throw in run.said("throw")] == [5]


def test_a_live_camera_with_no_tray_in_sight_is_not_recorded(doctor, camera_module, tmp_path):
    assert doctor("--camera", "pi", "--report", tmp_path / "report")["recording"].startswith("warn")
    assert [path.name for path in (tmp_path / "report").iterdir()] == ["report.json"]


def test_a_report_overwrites_nothing(cli, tmp_path):
    (tmp_path / "notes.txt").touch()
    assert "not empty" in cli("doctor", "--report", tmp_path).err
