"""What goes wrong in a day, with the whole tower running on its own threads."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest

from firmware.app import assemble, feed
from firmware.board.gpio import mock_pins
from firmware.board.watchdog import Watchdog
from firmware.cameras import pi as pi_camera
from firmware.cameras.pi import PiCamera
from firmware.inputs.power import PowerButton
from firmware.outputs.output import Output
from firmware.settings.options import Options
from firmware.table.commands import Press, Stop, TypeFaces
from tests.pi.fixtures import table_with_tray
from tests.tables import NOON, TrayReader, die
from vision.files import replace_file

PINS = ("firmware.outputs.led:RerollLed", "firmware.outputs.tray_light:TrayLight")
RECORDED = []


class Recorder(Output):
    def handle(self, event):
        RECORDED.append(event)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def faults(app):
    return " ".join(notice.text for notice in app.tower.view.notices if notice.fault)


@pytest.fixture
def running(camera_module, monkeypatch):
    """The tower as the service starts it, on the mock camera module."""
    monkeypatch.setattr(assemble, "OUTPUTS", PINS)
    monkeypatch.setattr(assemble, "open_reader", lambda paths: TrayReader())
    monkeypatch.setattr(feed, "RETRY_SECONDS", (0.05,))
    camera_module.set(fps=200)
    camera_module.show(table_with_tray())
    make_outputs = assemble.make_outputs
    monkeypatch.setattr(assemble, "make_outputs", lambda tower, names: [*make_outputs(tower, names), Recorder(tower)])
    RECORDED.clear()

    @contextmanager
    def start():
        apps = []
        with ThreadPoolExecutor() as pool:
            status = pool.submit(assemble.play, Options(), PiCamera(), apps.append)
            until(lambda: (apps and apps[0].loop.heartbeat) or (status.done() and status.result()))
            try:
                yield apps[0]
            finally:
                apps[0].inbox.send(Stop())
        assert status.result() == 0

    return start


@pytest.mark.parametrize(("fault", "said"), [("missing", "finds no camera"), ("busy", "is busy")])
def test_a_camera_that_is_not_there_at_boot_is_used_once_it_is(running, camera_module, fault, said):
    camera_module.set(fault=fault)
    with running() as app:
        until(lambda: said in faults(app))
        app.inbox.send(TypeFaces((7,))).result(10)
        assert app.tower.view.result.number == 7
        camera_module.set(fault=None)
        until(lambda: app.pipeline.preview is not None and not faults(app))


@pytest.mark.parametrize(("fault", "said"), [("loose", "ribbon"), ("stuck", "frozen")])
def test_a_die_that_turned_up_while_the_camera_was_out_is_no_roll(running, camera_module, monkeypatch, fault, said):
    monkeypatch.setattr(pi_camera, "EXIT_SECONDS", 0.1)
    with running() as app:
        until(lambda: app.pipeline.preview is not None)
        with monkeypatch.context() as patch:
            patch.setattr(pi_camera, "SHOT_SECONDS", 0.5 if fault == "stuck" else 60)
            camera_module.set(fault=fault)
            until(lambda: said in faults(app))
        assert app.pipeline.preview is None
        beat = app.loop.heartbeat
        until(lambda: app.loop.heartbeat > beat)

        scene = table_with_tray()
        scene[200:240, 300:340] = 230
        camera_module.show(scene)
        app.pipeline.reader.dice = [die("d12=7")]
        camera_module.set(fault=None)
        until(lambda: not faults(app))
        seen = app.pipeline._tracker._frames
        until(lambda: app.pipeline._tracker._frames > seen + 45)
    assert not [event for event in RECORDED if event.event in ("throw", "result")]


def test_broken_settings_at_boot_are_named_and_the_tower_plays(running, home):
    replace_file(home / "settings.toml", broken := b"[pins]\nreroll_led = 5\n[camera]\nmains_hz = 55\n")
    replace_file(home / "calibration.json", b"\0" * 100)
    with running() as app:
        app.inbox.send(TypeFaces((7,))).result(10)
        for part in ("both on GPIO 5", "camera.mains_hz", "calibration.json is damaged"):
            assert part in faults(app)
        assert app.tower.view.result.number == 7
    assert (home / "settings.toml").read_bytes() == broken


def test_failed_pins_on_a_pi_are_shown_and_never_mocked(running, pi, monkeypatch):
    monkeypatch.setitem(sys.modules, "lgpio", None)
    with running() as app:
        until(lambda: "lgpio is not installed" in faults(app))
        assert app.tower.pins is None


def test_stopping_in_the_middle_of_a_chain_puts_out_both_lamps(running, pi, monkeypatch):
    pins = mock_pins()
    monkeypatch.setattr(assemble, "open_pins", lambda: pins)
    with running() as app:
        app.inbox.send(TypeFaces((12,)))
        until(lambda: pins.pin(17).state and pins.pin(12).state)
    assert not pins.pin(17).state and not pins.pin(12).state


def test_a_stuck_button_is_named_and_neither_presses_nor_shuts_down(tables, tmp_path):
    request = tmp_path / "poweroff"
    table = tables("d11")
    button = table.buttons().buttons[3]
    PowerButton(table.tower.inbox, request, False, table.tower.clock)
    table.wait()
    before = table.view
    button.device.pin.drive_low()
    table.wait(25)
    button.still_down()
    assert faults(table.wait()) == "Button 4 is stuck down."
    button.device.pin.drive_high()
    assert table.wait().view == before and not request.exists()

    button.device.pin.drive_low()
    table.wait(3)
    button.device.pin.drive_high()
    assert "Shutting down" in table.wait().wait().view.notices[0].text and request.exists()


def test_at_a_booth_only_three_holds_in_a_row_shut_down(tables, tmp_path):
    request = tmp_path / "poweroff"
    table = tables(settings="[convention]\nenabled = true")
    PowerButton(table.tower.inbox, request, True, table.tower.clock)
    for pause in (0, 20, 20, 20, 3):
        table.wait(pause).send(Press(3, held=True))
    assert not request.exists()
    table.wait(3).send(Press(3, held=True))
    assert request.exists()


def test_a_clock_that_jumps_neither_reorders_rolls_nor_breaks_a_chain(tables):
    wall = NOON
    table = tables("d11", clock={"wall": lambda: wall})
    for wall, face in ((NOON, 3), (0.0, 12), (NOON + 4e8, 5), (NOON - 86_400, 9)):  # noqa: B007
        table.wait(1).throw(f"d12={face}")
    assert [result.number for result in table.view.recent] == [9, 5, 3]
    assert [(roll.id, len(roll.dice)) for roll in table.logged()] == [(1, 1), (2, 2), (3, 1)]
    assert [result.number for result in tables("d11").view.recent] == [9, 5, 3]


def test_the_watchdog_vouches_only_for_a_loop_that_turns():
    address, beat = f"@dicetower-test-{os.getpid()}", 0
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK) as systemd:
        systemd.bind(address.replace("@", "\0"))
        watchdog, heard = Watchdog(address, lambda: beat), []
        for beat in (0, 1, 1, 1, 2):
            watchdog.beat()
            with suppress(BlockingIOError):
                heard.append((beat, systemd.recv(99)))
    assert heard == [(1, b"READY=1"), (2, b"WATCHDOG=1")]


@pytest.mark.linux
def test_sigterm_in_the_middle_of_a_check_ends_cleanly_and_the_chain_goes_on(tables, camera_module, home):
    table = tables("d11 average").throw("d12=12")
    table.close()
    replace_file(home / "settings.toml", b'[camera]\nsource = "pi"')
    camera_module.set(fps=30)
    command = [sys.executable, "-m", "firmware", "run", "--json", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as tower:
        events = map(json.loads, tower.stdout)
        assert next(event for event in events if event["event"] == "led")["state"] == "on"
        tower.send_signal(signal.SIGTERM)
        rest, errors = list(events), tower.stderr.read()
    assert tower.returncode == 0 and "Traceback" not in errors
    assert [event.get("state") for event in rest if event["event"] in ("led", "result")] == ["off"]
    assert tables().throw("d12=7").view.result.chain == 1


def test_on_a_read_only_disk_the_tower_plays_on_and_says_so(tables, home, tmp_path):
    tables("d11").throw("d12=3").close()
    mount = ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -o bind,ro "$0" "$0" && exec "$@"', home]
    if subprocess.run([*mount, "true"], capture_output=True).returncode:
        pytest.skip("this system allows no private mounts")
    command = [sys.executable, "-m", "firmware", "demo", "--keep", "--fast", "--json", "--port", "0", "--throws", "1"]
    run = subprocess.run([*mount, *command, "--check", "free"], capture_output=True, text=True)
    results = [event for event in map(json.loads, run.stdout.splitlines()) if event["event"] == "result"]
    assert "not saving" in run.stderr.lower() and "Traceback" not in run.stderr
    assert results and all(result["roll"] is None for result in results)
    assert len(tables().logged()) == 1
