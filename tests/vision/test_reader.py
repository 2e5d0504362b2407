"""The reader on drawn dice. Its accuracy is measured on real photos, in test_accuracy.py."""

import subprocess
import sys

import cv2
import numpy as np
import pytest

from engine.kinds import Colour, Kind
from tests.pictures import lay, spread, table
from vision.die import Box, Doubt
from vision.geometry.level import PRINTED_TOWER
from vision.reader import Reader
from vision.render import draw_hand, paste


@pytest.fixture(scope="module")
def reader():
    return Reader()


def seen(dice):
    return sorted((die.kind, die.value) for die in dice)


def test_nothing_under_the_least_size_is_a_die_however_it_is_asked_for(reader):
    picture = spread([("d6", 5)], across=1, pips=True, colour="white")
    (die,) = reader.read(picture)
    scale = 17 / die.box.size
    tiny = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    assert reader.read(tiny) == reader.read_at(tiny, [Box(*(round(each * scale) for each in die.box))]) == []


@pytest.mark.parametrize("kind", Kind)
def test_reads_every_face(reader, kind):
    faces = [(kind, value) for value in kind.faces]
    dice = reader.read(spread(faces, across=5))
    assert seen(dice) == faces
    assert sum(die.sure for die in dice) >= len(faces) * 0.8


@pytest.mark.parametrize("radius", [18, 48])
def test_counts_pips(reader, radius):
    faces = [("d6", value) for value in range(1, 7)]
    dice = reader.read(spread(faces, pips=True, colour="white", radius=radius))
    assert seen(dice) == faces
    assert all(die.sure for die in dice)


@pytest.mark.parametrize("radius", [28, 70, 130, 200, 290])
def test_finds_a_die_at_any_size(reader, radius):
    (die,) = reader.read(lay(table(), "d12", 7, (470, 350), radius=radius))
    assert (die.kind, die.value, die.sure) == ("d12", 7, True)
    assert die.box.centre == pytest.approx((470, 350), abs=radius * 0.15)
    assert die.box.size == pytest.approx(radius * 1.85, rel=0.15)


def test_finds_distant_dice_in_a_large_photo(reader):
    faces = [("d10", 7), ("d12", 12), ("d8", 3)]
    assert seen(reader.read(spread(faces, 5000, 2000, radius=42))) == faces


@pytest.mark.parametrize("tilt", [0, 43])
def test_a_tray_with_one_die_is_not_a_die_with_one_pip(reader, tilt):
    picture = table(colour=(150, 175, 190))
    cv2.rectangle(picture, (200, 80), (760, 640), (15, 15, 15), -1)
    (die,) = reader.read(lay(picture, "d6", 4, (480, 360), "white", turn=0, tilt=tilt, towards=90))
    assert die.box.size < 120


def test_tells_touching_dice_apart(reader):
    picture = table()
    for index in range(6):
        lay(picture, "d6", index + 1, (400 + index % 3 * 60, 300 + index // 3 * 60), "white", pips=True, turn=0, tilt=0)
    assert seen(reader.read(picture)) == [("d6", value) for value in range(1, 7)]


@pytest.mark.parametrize("colour", Colour)
def test_names_colours(reader, colour):
    (die,) = reader.read(lay(table(), "d8", 3, (400, 300), colour))
    assert die.colour == colour
    assert colour in die.could_be
    assert len(die.could_be) <= 4


def test_the_highest_side_of_a_d10_does_not_pass_for_its_top(reader):
    for turn in range(305, 320):
        picture = lay(table(320, 240), "d10", 4, (160, 120), "yellow", radius=45, turn=turn, tilt=1, towards=21)
        assert seen(reader.read(picture)) == [("d10", 4)]


def test_a_die_half_out_of_view_is_not_sure(reader):
    for at in [(22, 300), (938, 300), (400, 22), (400, 698)]:
        assert [die.doubt for die in reader.read(lay(table(), "d12", 5, at))] == [Doubt.CUT_OFF]


@pytest.mark.parametrize(("pips", "value"), [(True, 5), (False, 2)])
def test_a_cocked_die_is_not_sure(reader, pips, value):
    picture = lay(table(), "d6", value, (400, 300), pips=pips, turn=0, tilt=43, towards=90)
    assert [die.doubt for die in reader.read(picture, PRINTED_TOWER)] == [Doubt.COCKED]
    assert not any(die.sure for die in reader.read(picture))


def test_a_partly_covered_face_is_not_sure(reader):
    for reach in range(-20, 5, 6):
        picture = lay(table(), "d6", 6, (400, 300), "white", pips=True, turn=0, tilt=0)
        cv2.ellipse(picture, (400, 420 + reach), (45, 120), 0, 0, 360, (130, 160, 215), -1, cv2.LINE_AA)
        assert not any(die.sure for die in reader.read(picture))


def test_nothing_is_sure_without_dice(reader):
    rng = np.random.default_rng(1)
    pictures = [table(colour=colour) for colour in ((8, 8, 8), (245, 245, 245))]
    for seed in range(4):
        paste(hand := table(), draw_hand(600, seed * 80, seed), (480, 360))
        paper, dots = table(colour=(240, 240, 240)), table(colour=(20, 20, 20))
        for number, at in enumerate(rng.integers(60, 660, (8, 2)).tolist(), 1):
            cv2.putText(paper, str(number + seed * 3), at, seed * 2, 1 + seed * 0.6, (20, 20, 20), 3, cv2.LINE_AA)
            cv2.circle(dots, at, 3 + seed * 3, (230, 230, 230), -1, cv2.LINE_AA)
        pictures += [hand, paper, dots]
    pictures.append(rng.integers(0, 256, (480, 640, 3), np.uint8))
    assert [die for picture in pictures for die in reader.read(picture) if die.sure] == []


@pytest.mark.parametrize("shape", [(1, 1), (2, 5000), (5000, 2), (31, 33)])
def test_any_shape_of_image_is_taken(reader, shape):
    assert reader.read(np.zeros((*shape, 3), np.uint8)) == []


def test_other_arrays_are_refused(reader):
    with pytest.raises(ValueError, match="rows x columns x 3 of uint8"):
        reader.read(np.zeros((40, 40), np.float32))


def test_a_box_round_only_the_numeral_still_reads_the_die(reader):
    picture = lay(table(colour=(8, 8, 8)), "d6", 3, (400, 300), "orange", radius=70, tilt=0)
    assert seen(reader.read_at(picture, [Box(378, 278, 44, 44)])) == [("d6", 3)]


def test_reads_only_the_places_asked_for(reader):
    picture = spread([("d8", 3), ("d10", 7)])
    left, _ = sorted(reader.find(picture))
    assert seen(reader.read_at(picture, [left, Box(800, 50, 90, 90)])) == [("d8", 3)]


def test_the_runtime_is_told_to_send_no_telemetry_before_it_loads():
    script = """
import os, sys
sys.addaudithook(lambda event, args: event == "import" and args[0] == "onnxruntime" and print(os.environ[name]))
del os.environ[name := "ORT_DISABLE_TELEMETRY"]
import vision.reader
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split()[0] == "1"
