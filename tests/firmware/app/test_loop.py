"""The loop with its real threads. Each test waits for a flag, never for a length of time."""

import os
import signal
from threading import Event

import pytest

from firmware.app import feed
from firmware.app.loop import run_tower
from firmware.board.gpio import mock_pins
from firmware.board.paths import Paths
from firmware.cameras import CameraError
from firmware.outputs import fanout
from firmware.outputs.fanout import make_outputs
from firmware.outputs.led import RerollLed
from firmware.outputs.output import Output
from firmware.outputs.tower import Options, Tower
from firmware.records.log.store import RollLog
from firmware.settings import Settings
from firmware.table.commands import Stop
from tests.tables import TRAY, die
from vision.tracking import Frame, Tracker

PATIENCE = 20


class Photos:
    """A camera and its reader. A step is a d12's face, or a function to call between frames."""

    def __init__(self, *steps, live=False):
        self.steps, self.live = iter(steps), live

    def frames(self):
        for step in self.steps:
            if callable(step):
                step()
            else:
                yield Frame(TRAY, step, photo=True)

    def read(self, image):
        return [die(f"d12={self.face}")]


class Faces(Tracker):
    def see(self, frame, wanted=None):
        self._reader.face = frame.time
        return super().see(frame, wanted)


class Listener(Output):
    def __init__(self, tower):
        super().__init__(tower)
        self.totals, self.faults, self.views = [], [], []
        self.rolled, self.faulted = Event(), Event()

    def handle(self, event):
        if event.event == "result":
            self.totals.append(event.record.number)
            self.rolled.set()
        if event.event == "notice":
            self.faults.append(event.text)
            self.faulted.set()

    def show(self, view):
        self.views.append(view)


class Broken(Output):
    def handle(self, event):
        raise RuntimeError("on fire")


class Stillborn(Output):
    def __init__(self, tower):
        raise RuntimeError("no driver")


def tower_on(camera, /, **options):
    options = Options("d11", fast=True, **options)
    return Tower(Settings(), Paths.find(), options, RollLog.in_memory(), camera, camera, Faces(camera), mock_pins())


def test_a_stuck_output_delays_no_other_nor_the_exit(monkeypatch):
    monkeypatch.setattr(fanout, "CLOSING_SECONDS", 0.2)
    release = Event()

    class Stuck(Output):
        def handle(self, event):
            release.wait(PATIENCE)

    tower = tower_on(Photos(3, lambda: heard.append(listener.rolled.wait(PATIENCE / 2)), 4))
    heard, listener = [], Listener(tower)
    listener.lossless = True
    run_tower(tower, [Stuck(tower), listener])
    release.set()
    assert (heard, listener.totals, listener.views[-1].result.number) == ([True], [3, 4], 4)


def test_a_slow_output_gets_every_event_but_only_the_newest_view():
    release = Event()

    class Slow(Listener):
        def handle(self, event):
            release.wait(PATIENCE)
            super().handle(event)

    tower = tower_on(Photos(1, 2, 3, release.set))
    slow = Slow(tower)
    run_tower(tower, [slow])
    assert (slow.totals, [view.result.number for view in slow.views]) == ([1, 2, 3], [3])


def test_an_output_that_fails_is_reported_once():
    class Watching(Listener):
        def handle(self, event):
            super().handle(event)
            if len(self.faults) == 2:
                self.tower.send(Stop())

    tower = tower_on(Photos(*[5] * 2000))
    listener = Watching(tower)
    run_tower(tower, [Broken(tower), listener, *make_outputs(tower, [f"{__name__}:Stillborn"])])
    assert sorted(listener.faults) == ["Stillborn could not start: no driver", "The Broken output has failed: on fire"]


def test_a_screen_that_fails_leaves_the_table_playing():
    failed = Event()

    class Screen(Listener):
        needs_main_thread = True

        def main(self, stopping):
            failed.set()
            raise RuntimeError("no EGL")

    tower = tower_on(Photos(lambda: failed.wait(PATIENCE), 6))
    screen = Screen(tower)
    run_tower(tower, [screen])
    assert screen.totals == [6]


def test_sigterm_in_a_chain_puts_the_led_out():
    tower = tower_on(Photos(12, lambda: os.kill(os.getpid(), signal.SIGTERM), 12, 7))
    led, listener, pin = RerollLed(tower), Listener(tower), tower.pins.pin(17)
    run_tower(tower, [led, listener])
    assert ([state.state for state in pin.states][:3], listener.totals) == ([False, True, False], [])


def unplug():
    raise CameraError("unplugged")


def test_a_live_camera_that_fails_is_opened_again(monkeypatch):
    monkeypatch.setattr(feed, "RETRY_SECONDS", (0.05,))
    steps = (unplug, lambda: listener.faulted.wait(PATIENCE), 9, lambda: listener.rolled.wait(PATIENCE))
    tower = tower_on(Photos(*steps, live=True), throws=1)
    listener = Listener(tower)
    run_tower(tower, [listener])
    assert (listener.faults, listener.totals, listener.views[-1].notices) == (["No camera: unplugged"], [9], ())


def test_a_named_camera_that_never_works_is_an_error():
    with pytest.raises(CameraError, match="unplugged"):
        run_tower(tower_on(Photos(unplug, live=True), camera="usb:9"), [])
