"""The loop with its real threads. Each test waits for a flag, never for a length of time."""

import os
import signal
from threading import Event

import numpy as np
import pytest

from firmware.app import feed
from firmware.app.assemble import assemble
from firmware.board.clock import Clock
from firmware.board.paths import Paths
from firmware.cameras import Camera, CameraError
from firmware.outputs import fanout
from firmware.outputs.fanout import make_outputs
from firmware.outputs.led import RerollLed
from firmware.outputs.output import Output
from firmware.records.log.store import RollLog
from firmware.settings import Settings
from firmware.settings.options import Options
from firmware.table.commands import Stop
from tests.tables import TRAY, die
from vision.tracking import Frame

PATIENCE = 20


class Photos(Camera):
    """A camera and its reader. A step is a d12's face, or a function to call between frames."""

    def __init__(self, *steps, live=False):
        self.steps, self.live = iter(steps), live

    def frames(self):
        for step in self.steps:
            if callable(step):
                step()
            else:
                yield Frame(np.full_like(TRAY, step), step, photo=True)

    def proposals(self, image):
        return []

    def read(self, image, *known):
        return [die(f"d12={image[0, 0, 0]}")]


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


def app_on(camera, /, **options):
    options = Options("d11", fast=True, **options)
    return assemble(Settings(), Paths.find(), options, RollLog.in_memory(), camera, camera, Clock())


def test_a_stuck_output_delays_no_other_nor_the_exit(monkeypatch):
    monkeypatch.setattr(fanout, "CLOSING_SECONDS", 0.2)
    release = Event()

    class Stuck(Output):
        def handle(self, event):
            release.wait(PATIENCE)

    app = app_on(Photos(3, lambda: heard.append(listener.rolled.wait(PATIENCE / 2)), 4))
    heard, listener = [], Listener(app.tower)
    listener.lossless = True
    app.run([Stuck(app.tower), listener])
    release.set()
    assert (heard, listener.totals, listener.views[-1].result.number) == ([True], [3, 4], 4)


def test_a_slow_output_gets_every_event_but_only_the_newest_view():
    release = Event()

    class Slow(Listener):
        def handle(self, event):
            release.wait(PATIENCE)
            super().handle(event)

    app = app_on(Photos(1, 2, 3, release.set))
    slow = Slow(app.tower)
    app.run([slow])
    assert (slow.totals, [view.result.number for view in slow.views]) == ([1, 2, 3], [3])


def test_an_output_that_fails_is_reported_once():
    class Watching(Listener):
        def handle(self, event):
            super().handle(event)
            if len(self.faults) == 2:
                self.tower.send(Stop())

    app = app_on(Photos(*[5] * 2000))
    listener = Watching(app.tower)
    app.run([Broken(app.tower), listener, *make_outputs(app.tower, [f"{__name__}:Stillborn"])])
    assert sorted(listener.faults) == ["Stillborn could not start: no driver", "The Broken output has failed: on fire"]


def test_a_screen_that_fails_leaves_the_table_playing():
    failed = Event()

    class Screen(Listener):
        needs_main_thread = True

        def main(self, stopping):
            failed.set()
            raise RuntimeError("no EGL")

    app = app_on(Photos(lambda: failed.wait(PATIENCE), 6))
    screen = Screen(app.tower)
    app.run([screen])
    assert screen.totals == [6]


@pytest.mark.unix
def test_sigterm_in_a_chain_puts_the_led_out():
    app = app_on(Photos(12, lambda: os.kill(os.getpid(), signal.SIGTERM), 12, 7))
    led, listener, pin = RerollLed(app.tower), Listener(app.tower), app.tower.pins.pin(17)
    app.run([led, listener])
    assert ([state.state for state in pin.states][:3], listener.totals) == ([False, True, False], [])


def unplug():
    raise CameraError("unplugged")


def test_a_live_camera_that_fails_is_opened_again(monkeypatch):
    monkeypatch.setattr(feed, "RETRY_SECONDS", (0.05,))
    steps = (unplug, lambda: listener.faulted.wait(PATIENCE), 9, lambda: listener.rolled.wait(PATIENCE))
    app = app_on(Photos(*steps, live=True), throws=1)
    listener = Listener(app.tower)
    app.run([listener])
    assert (listener.faults, listener.totals, listener.views[-1].notices) == (["No camera: unplugged"], [9], ())


def test_a_named_camera_that_never_works_is_an_error():
    with pytest.raises(CameraError, match="unplugged"):
        app_on(Photos(unplug, live=True), camera="usb:9").run([])
