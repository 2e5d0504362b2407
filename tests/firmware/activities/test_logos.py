"""Remembering a face for a whole set, through the real reader."""

from dataclasses import replace

import numpy as np
import pytest
from firmware.activities.teach.logos import LogoKeeper

from firmware.activities.teach.tutor import Tutor
from firmware.board.paths import Paths
from firmware.cameras.reading import open_reader
from firmware.records.fairness.tally import tallies
from firmware.table.commands import BeginSecret, Correct, Refused, RememberFace, Undo
from tests import odd_dice
from vision.detection.labels import Shape
from vision.fixed_camera import FixedCamera
from vision.taught import Gallery
from vision.tracking import Frame, Throw

BRANDED = odd_dice.with_logo("blue", seed=1)


@pytest.fixture
def start(tables):
    def started(check):
        table = tables(check, reader=open_reader(Paths.find()))
        for keeper in (Tutor, LogoKeeper):
            table.attach(lambda tower, keeper=keeper: keeper(tower, table.reader))
        return table

    return started


def land(table, *faces):
    """Each is a value and a turn."""
    image = np.hstack([odd_dice.photo_of(BRANDED, *face) for face in faces])
    table.loop.see(Frame(image, 0, photo=True))
    return table


def stored():
    return [(die.name, len(die.templates)) for die in Gallery(Paths.find().taught).dice()]


def test_one_press_settles_the_other_logos_in_the_tray_and_those_to_come(start):
    table = land(start("3d6"), (6, 10), (2, 30), (6, 140)).send(Correct(0, 6))
    assert table.view.result is None
    assert table.press("Remember face").wait().view.result.number == 14
    assert "Remember face" not in [each.label for each in table.view.buttons]
    table = land(start("3d6"), (6, 250), (6, 75), (5, 0))
    assert (table.view.result.number, table.view.result.mark) == (17, "")
    with table.log.reader() as log:
        assert [(each.die, each.faces[6]) for each in tallies(log)] == [("blue d6", 4)]


def test_nothing_is_remembered_unasked_and_undo_forgets(start):
    table = land(start("2d6"), (6, 10), (6, 140)).send(Correct(0, 6))
    assert stored() == []
    table.send(RememberFace()).wait()
    assert stored() == [("blue d6 logo 6", 1)]
    table.send(Undo())
    assert (stored(), table.view.ask.reason, table.said("remembered")[-1]["undone"]) == ([], "unreadable", True)


def test_one_correction_forgets_a_wrong_value_and_other_faces_leave_the_set_alone(start):
    table = land(start("1d6"), (6, 10)).send(Correct(0, 1)).send(RememberFace())
    land(table, (3, 0)).send(Correct(0, 2))
    assert stored() == [("blue d6 logo 1", 1)]
    assert land(table, (6, 200)).view.result.number == 1
    table.send(Correct(0, 6))
    assert stored() == []
    table.send(Undo())
    assert stored() == [("blue d6 logo 1", 1)]


def test_a_logo_that_was_misread_leaves_the_face_that_it_was_taken_for_alone(start):
    land(start("1d6"), (6, 10)).send(Correct(0, 6)).send(RememberFace())
    gallery = Gallery(Paths.find().taught)
    (die,) = gallery.dice()
    gallery.put(replace(die, templates=(replace(die.templates[0], read_as=5, seen_as=Shape.PIPPED),)))
    assert land(start("1d6"), (5, 0)).view.result.number == 5


def test_through_a_slanted_camera_it_is_the_top_face_that_is_remembered(start):
    def throw(value, turn):
        # This camera is mounted sideways, so a picture of the die alone suggests another top.
        image = odd_dice.photo_of(BRANDED, value, turn, tilt=40, towards=90)
        camera.learn(dice := camera.read(image))
        table.loop.take(Throw(0, 0, tuple(dice), image))
        return table

    table = start("1d6")
    camera = FixedCamera(table.reader)
    for turn in range(0, 200, 25):
        camera.learn(camera.read(odd_dice.photo_of(BRANDED, 4, turn, tilt=40, towards=90)))
    throw(6, 3).send(Correct(0, 6)).send(RememberFace())
    assert [die.value for die in table.reader.read(odd_dice.photo_of(BRANDED, 6)) if die.sure] == [6]
    assert throw(6, 200).view.result.number == 6


@pytest.mark.parametrize(
    ("thrown", "simulated", "secret"), [("cocked", 0, 0), ("unreadable", 1, 0), ("unreadable", 0, 1)]
)
def test_a_cocked_die_the_demo_and_a_secret_roll_teach_nothing(tables, thrown, simulated, secret):
    table = tables("1d6", simulated=bool(simulated))
    if secret:
        table.send(BeginSecret(), "gm")
    table.throw(f"{thrown} d6=1").send(Correct(0, 6), "gm")
    with pytest.raises(Refused, match="Set the value"):
        table.send(RememberFace(), "gm")
