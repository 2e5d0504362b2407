"""Secret dice under the simulated camera, with the real reader and tracker."""

import cv2
import numpy as np
import pytest

from firmware.cameras.simulated.layers import HAND_HEIGHT
from firmware.cameras.simulated.play import Play
from firmware.records.log.reader import Filter
from firmware.table.commands import BeginSecret, EndSecret, Reveal
from tests.cameras import Script, toss
from vision.die import Box
from vision.reader import Reader
from vision.tracking import Frame

BLUE, GREY = (200, 60, 20), (200, 200, 200)


class Evening:
    """A table, and the people at its tray."""

    def __init__(self, tables, seed):
        self._tables, self.play, self.card = tables, Play(seed), None
        self.restart().do(self.play.wait(0.8))

    def restart(self):
        self.table, self.previews = self._tables("d12", reader=Reader(), camera=Script()), 0
        return self

    def do(self, *acts):
        for act in acts:
            for frame in self.play.film(act):
                if self.card:
                    frame = Frame(cv2.circle(frame.image.copy(), *self.card, -1), frame.time)
                self.table.loop.see(frame)
                self.table.wait(frame.time - self.table.now)
                self.previews += self.table.pipeline.preview is not None
        return self

    def send(self, command):
        self.table.send(command, "gm")
        self.previews = 0
        return self

    def throw(self, text):
        return self.do(self.play.throw(toss(text)), self.play.wait(1.2))

    def cover(self, place):
        return self.do(self.play._reach(place))

    def slide_under_the_palm(self):
        play, die = self.play, self.play.stage.pieces[0]
        ahead = play._clear_place(die.place, 55, ignoring=die)
        play._move(die, play._shift(die, ahead, None), "pushed")
        return self.do(play._reach(ahead, die.path.seconds), play.wait(0.2))

    def lift(self):
        return self.do(self.play._withdraw(), self.play.wait(1.5))

    def lay_card(self, radius=110, colour=BLUE):
        box = self.table.pipeline.reader.read(self.play.stage.draw(self.play.time))[0].box
        self.card = tuple(round(each) for each in box.centre), radius, colour
        return self

    @property
    def public(self):
        return self.table.said("throw"), self.table.logged(), self.previews

    @property
    def secret(self):
        return [each.number for each in self.table.logged(which=Filter(viewer="gm")) if each.secret_of]


@pytest.mark.parametrize(("seed", "rest"), [(1, 0.2), (2, 17)])
def test_a_secret_die_that_is_slid_aside_under_a_palm_is_never_seen(tables, seed, rest):
    it = Evening(tables, seed).send(BeginSecret()).throw("d12=9")
    it.cover(it.play.stage.pieces[0].place).send(EndSecret()).do(it.play.wait(rest))
    assert (it.slide_under_the_palm().lift().public, it.secret) == (([], [], 0), [9])
    assert (it.throw("d12=4").table.view.result.number, it.previews) == (4, 0)
    assert it.do(it.play.clear(), it.play.wait(1)).previews > 0


@pytest.mark.parametrize("ends_first", [False, True])
def test_a_hand_that_screens_the_tray_before_the_secret_begins_loses_no_roll(tables, ends_first):
    it = Evening(tables, 3).cover(np.array([0, 0, HAND_HEIGHT]))
    it.do(it.play.wait(1)).send(BeginSecret()).throw("d12=9")
    it.send(EndSecret()).lift() if ends_first else it.lift().send(EndSecret())
    assert (it.do(it.play.wait(0.8)).public, it.secret) == (([], [], 0), [9])
    assert it.do(it.play.clear()).throw("d12=4").table.view.result.number == 4


def test_after_a_restart_the_preview_returns_once_the_secret_die_has_gone(tables):
    it = Evening(tables, 4).send(BeginSecret()).throw("d12=9").send(EndSecret())
    assert it.restart().do(it.play.wait(1)).public == ([], [], 0)
    assert it.do(it.play.clear(), it.play.wait(1)).previews > 0


def test_a_secret_die_under_a_card_has_not_gone(tables):
    it = Evening(tables, 5).send(BeginSecret()).throw("d12=9")
    it.lay_card(colour=GREY).send(EndSecret()).do(it.play.wait(4))
    it.card = None
    assert (it.do(it.play.wait(1.5)).public, it.secret) == (([], [], 0), [9])


def test_dice_from_before_the_secret_may_stay_in_the_tray(tables):
    it = Evening(tables, 6).throw("d12=2").send(BeginSecret()).throw("d12=9").send(EndSecret())
    assert it.do(it.play.wait(1)).previews == 0
    it.cover(it.play.stage.pieces[1].place).play._pick_up(it.play.stage.pieces[1:])
    assert it.lift().previews > 0


@pytest.mark.parametrize(("radius", "then"), [(60, "nothing"), (110, "a throw"), (110, "a restart")])
def test_a_secret_die_that_is_slid_and_then_hidden_under_a_card_has_not_gone(tables, radius, then):
    it = Evening(tables, 1).send(BeginSecret()).throw("d12=9")
    it.cover(it.play.stage.pieces[0].place).send(EndSecret()).slide_under_the_palm()
    hand, it.play.stage.hand = it.play.stage.hand, None
    it.lay_card(radius).play.stage.hand = hand
    it.lift()
    if then == "a throw":
        assert it.throw("d12=4").do(it.play.wait(2)).table.view.result.number == 4
    elif then == "a restart":
        it.restart().do(it.play.hover(), it.play.wait(1))
    assert (it.previews, [each.label for each in it.table.view.extras]) == (0, ["Tray is clear"])
    it.card = None
    it.do(it.play.wait(1.5))
    assert (it.previews, "9" in str([each.number for each in it.table.logged()]), it.secret) == (0, False, [9])
    assert all(die["value"] == 4 for throw in it.table.said("throw") for die in throw["dice"])


def test_a_person_can_say_that_what_lies_in_the_tray_hides_nothing(tables):
    it = Evening(tables, 5).send(BeginSecret()).throw("d12=9").send(EndSecret()).lay_card()
    assert it.do(it.play.clear(), it.play.wait(5)).previews == 0
    it.table.press("Menu", "Tray is clear")
    assert it.do(it.play.wait(0.1)).previews > 0


def test_a_revealed_die_may_stay_in_the_tray(tables):
    it = Evening(tables, 6).send(BeginSecret()).throw("d12=9").send(Reveal())
    assert it.do(it.play.wait(1)).previews > 0


def test_a_tray_that_the_finder_takes_for_a_die_excuses_no_card(tables, monkeypatch):
    find = Reader.find
    monkeypatch.setattr(Reader, "find", lambda self, image: [Box(80, 0, 480, 480), *find(self, image)])
    it = Evening(tables, 5).send(BeginSecret()).throw("d12=9")
    assert it.lay_card(colour=GREY).send(EndSecret()).do(it.play.wait(4)).previews == 0
    it.card = None
    assert it.do(it.play.wait(1.5)).previews == 0
    assert it.do(it.play.clear(), it.play.wait(1)).previews > 0
