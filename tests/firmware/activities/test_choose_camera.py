"""Choosing a webcam, with the real reader and the camera's real thread. Only OpenCV's capture is a stand-in."""

import sys
from contextlib import closing
from itertools import count
from threading import Semaphore

import cv2
import numpy as np
import pytest

from firmware.activities.choose_camera import NO_DIE, StartChoosingCamera
from firmware.app.assemble import play
from firmware.app.feed import LiveFeed
from firmware.board import gpio
from firmware.board.paths import Paths
from firmware.cameras import open_camera
from firmware.cameras.reading import open_reader
from firmware.cameras.usb import UsbCamera
from firmware.settings import load_settings
from firmware.settings.options import Options
from firmware.table.commands import BeginSecret, Cancel, EndSecret, Refused, Stop
from tests import pictures
from tests.phones import served  # noqa: F401

ROOM = pictures.table(320, 240, (120, 140, 190))
SHARP = pictures.lay(pictures.table(640, 480), "d6", 3, (300, 240), radius=60)
SMALL = pictures.lay(pictures.table(640, 480), "d6", 3, (300, 240), radius=24)
BLURRED = cv2.GaussianBlur(SHARP, (0, 0), 4)


@pytest.fixture
def scenes(monkeypatch, tmp_path):
    """What each of OpenCV's numbers shows, on a laptop that lists no webcams. Number 1 cannot be opened."""
    shown = {0: ROOM, 2: SHARP}

    class Capture:
        def __init__(self, number):
            self.isOpened = self.grab = lambda: number in shown
            self.read = lambda: (True, shown[number])
            self.set = self.get = self.release = lambda *_: 0

    monkeypatch.setattr(gpio, "DEVICES", tmp_path)
    monkeypatch.setattr(gpio, "on_pi", lambda: False)
    monkeypatch.setattr(cv2, "VideoCapture", Capture)
    return shown


@pytest.fixture
def laptop(scenes, served):  # noqa: F811
    """A served table, whose `watch()` shows it the next two seconds of the webcam."""
    ticks, allowed = count(), Semaphore(0)

    def clock():
        allowed.acquire()
        return next(ticks) / 10

    camera = UsbCamera(0, clock)
    web = served("1d6", camera=camera, reader=open_reader(Paths.find()))

    def watch():
        for _ in range(20):
            last = feed._last
            while feed._last == last:
                allowed.release()
                with web.lock:
                    web.loop._poll(feed)
        return web.wait().view.panel

    with closing(LiveFeed(camera, web.tower.clock, must_work=False)) as feed:
        web.watch = watch
        yield web
        feed._closing.set()
        allowed.release(100)


def picture_for(phone):
    answer = phone.get("/api/preview.jpg")
    return cv2.imdecode(np.frombuffer(answer.content, np.uint8), 1).shape[:2] if answer.is_success else None


def test_a_webcam_is_chosen_by_its_picture_and_its_dice_are_judged(laptop, scenes):
    phone = laptop.pair()
    assert phone.get("/api/camera").json() == {"can_choose": True}
    phone.post("/api/activity/choose-camera").raise_for_status()
    assert laptop.watch().lines == (NO_DIE, "Camera 1")
    assert (picture_for(phone), picture_for(laptop.spectator)) == ((240, 320), None)
    panel = laptop.press("Next camera").watch()
    assert (panel.lines[0].endswith("large and sharp enough."), panel.lines[1], panel.warnings) == (
        True,
        "Camera 3",
        (),
    )
    laptop.wait(1)
    assert picture_for(phone) == (480, 640)
    for scenes[2], word in ((SMALL, "closer"), (BLURRED, "blurred")):
        panel = laptop.watch()
        assert ("enough" in panel.lines[0], word in " ".join(panel.warnings)) == (False, True)
    assert laptop.press("Use this one").watch() is None
    assert (load_settings(Paths.find().settings).camera.source, laptop.said("result")) == ("usb:2", [])


def test_cancel_goes_back_and_a_die_that_lies_there_is_no_throw(laptop, scenes):
    scenes[0], scenes[2] = SHARP, pictures.table(640, 480)
    laptop.watch()
    assert laptop.send(StartChoosingCamera()).press("Next camera").watch().lines[0] == NO_DIE
    laptop.send(Cancel()).watch()
    assert (laptop.pipeline.camera.source, laptop.said("throw")) == ("usb:0", [])
    assert load_settings(Paths.find().settings).camera.source == "auto"


def test_a_lone_webcam_says_so_and_one_that_fails_is_not_replaced_unasked(laptop, scenes):
    del scenes[2]
    laptop.watch()
    assert laptop.send(StartChoosingCamera()).press("Next camera").watch().lines[-1] == "No other camera was found."
    assert laptop.pipeline.camera.selector.wanted == (0,)


def test_it_waits_until_secret_dice_have_gone(scenes, tables):
    table = tables(camera=UsbCamera(0))
    table.send(BeginSecret(), "gm").throw("d12=7").send(EndSecret(), "gm")
    with pytest.raises(Refused, match="secret"):
        table.send(StartChoosingCamera())


@pytest.mark.parametrize(
    ("named", "terminal", "opens"), [(None, True, True), ("usb:0", True, False), (None, False, False)]
)
def test_a_tower_in_a_terminal_opens_with_it_until_a_camera_is_named(
    scenes, monkeypatch, capsys, named, terminal, opens
):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    assert play(Options(port=0, camera=named), first=lambda app: app.inbox.send(Stop())) == 0
    out, err = capsys.readouterr()
    assert ("Choose camera\n" in out, "#pair=" in err) == (opens, opens)


def test_macos_is_asked_for_the_camera_before_its_thread_starts(scenes, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(
        cv2, "VideoCapture", lambda number, real=cv2.VideoCapture: opened.append(number) or real(number)
    )
    opened = []
    open_camera("usb:2", pytest.fail)
    assert opened == [0]
