"""Cameras that a test scripts in a line.

simulated("throw a d12 showing 12, then 7")
simulated("throw a red d8 showing 3 and a d10 showing 7")
simulated().lay("d6=2").throw("red d8=3", "cocked d10").hover(rest=2).nudge().clear()
recorded("five-d6-1.mp4")
recorded("check/burks/a.jpg", "check/burks/b.jpg")
"""

import os
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from engine.kinds import Colour, Kind
from firmware.cameras import Camera, open_camera
from firmware.cameras.simulated import Toss
from firmware.cameras.simulated.camera import ADMIRING, PAUSE
from firmware.cameras.simulated.play import Play
from firmware.cameras.simulated.rig import TOWER
from vision.geometry.level import PRINTED_TOWER

DIE = re.compile(r"(?:an? )?(?:(cocked|stacked) )?(?:([a-z]+) )?(d\d+)(?:(?:=| showing )(\d+))?")
THROWS = ("throw", "throw_by_hand", "throw_again", "scoop_and_throw", "throw_from_cup", "knock", "cut_to")


def toss(text, **details):
    """From "d12", "red d8=3" or "a cocked d10 showing 7"."""
    match = DIE.fullmatch(text.strip())
    if not match:
        raise ValueError(f"{text!r} is not a die such as 'red d8=3'")
    lie, colour, kind, value = match.groups()
    return Toss(Kind(kind), value and int(value), colour and Colour(colour), lie=lie or "flat", **details)


class Script(Camera):
    """A camera. Every act of `Play` is a method that adds to the script, and takes dice as text.

    Each act is followed by a wait long enough for the tower to answer, or by `then` seconds.
    """

    def __init__(self, text="", **setting):
        self._setting = setting
        if setting.get("rig", TOWER).tower:
            self.level = PRINTED_TOWER
        self._steps = []
        self.landings = []
        """What was thrown, and the frame in which it came to rest. Filled in as the frames are taken."""
        dice = []
        for go in re.split(r",? then ", text.removeprefix("throw ")) if text else []:
            if dice:
                self.clear()
            go = go.removeprefix("throw ")
            dice = [replace(dice[-1], value=int(go))] if go.isdigit() else list(map(toss, re.split(",? and |, ", go)))
            self.throw(*dice)

    def __getattr__(self, act):
        getattr(Play, act)

        def add(*arguments, then=None, **options):
            arguments = [toss(each) if isinstance(each, str) else each for each in arguments]
            usual = 0 if act == "wait" else ADMIRING if act in THROWS else PAUSE
            self._steps.append((act, arguments, options, usual if then is None else then))
            return self

        return add

    def frames(self):
        """Dice laid by the first act are there from the first frame."""
        play, self.landings = Play(**self._setting), []
        if not self._steps or self._steps[0][0] not in ("lay", "light"):
            yield from play.film(play.wait(PAUSE))
        for act, arguments, options, then in self._steps:
            yield from play.film(getattr(play, act)(*arguments, **options))
            if act in THROWS:
                self.landings.append(play.landing)
            yield from play.film(play.wait(then))


def real_photos():
    folder = os.environ.get("DICETOWER_PHOTOS")
    if not folder:
        pytest.skip("set DICETOWER_PHOTOS to the folder of real photos and clips")
    return Path(folder)


@pytest.fixture
def simulated():
    return Script


@pytest.fixture
def recorded(tmp_path_factory):
    """A camera on a real clip, or on photos in the order given. Paths start from DICETOWER_PHOTOS."""

    def camera(*names):
        if Path(names[0]).suffix in (".mp4", ".avi"):
            return open_camera(str(real_photos() / "clips" / names[0]), pytest.fail)
        folder = tmp_path_factory.mktemp("photos")
        for number, name in enumerate(names):
            shutil.copyfile(real_photos() / name, folder / f"{number}{Path(name).suffix}")
        return open_camera(str(folder), pytest.fail)

    return camera
