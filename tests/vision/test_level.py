"""Which way is up: the level's arithmetic on exact poses, and a fixed camera on drawn dice."""

import math

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.kinds import Kind
from tests.pictures import exact_pose, slanted
from vision.die import SURE_FROM, Doubt
from vision.fixed_camera import FixedCamera
from vision.geometry.directions import FACING, direction_of, swing, tilt_of
from vision.geometry.level import ANY_FIXED_CAMERA, PRINTED_TOWER
from vision.reader import Reader

tilts = st.tuples(st.floats(-1, 1), st.floats(-1, 1)).map(np.array)


@pytest.fixture(scope="module")
def reader():
    return Reader()


@settings(derandomize=True, max_examples=30)
@given(tilts, tilts)
def test_directions_survive_the_round_trip(tilt, other):
    direction, second = direction_of(tilt), direction_of(other)
    assert tilt_of(direction) == pytest.approx(tilt, abs=1e-5)
    assert FACING @ swing(*direction) == pytest.approx(direction, abs=1e-6)
    assert second @ swing(*direction) @ direction == pytest.approx(second @ FACING, abs=1e-6)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(0, 45), st.lists(st.floats(0, 360), min_size=8, max_size=8))
def test_a_side_face_is_never_sure_while_the_level_is_learned(tilt, turns):
    level = ANY_FIXED_CAMERA
    for turn in turns:
        pose, top = exact_pose(Kind.D20, 7, turn, tilt)
        assert np.delete(level.tops(pose), top).max() < 0.9
        level = level.mixed(ANY_FIXED_CAMERA, 0.001).given([pose.likelihood()]) if turn else level
        if len({round(each % 120 / 20) for each in turns}) < 4:
            break  # the same lie again and again is no ordinary play


@pytest.mark.parametrize("tilt", [0, 15, 30, 42])
def test_eight_throws_show_the_tilt(tilt):
    turns = np.random.default_rng(tilt).uniform(0, 360, 8)
    level = ANY_FIXED_CAMERA.given([exact_pose(Kind.D20, 7, turn, tilt)[0].likelihood() for turn in turns])
    assert level.tilt == pytest.approx(tilt, abs=3)


def test_one_answer_shows_the_tilt():
    pose, _ = exact_pose(Kind.D20, 7, 0, 42)
    assert ANY_FIXED_CAMERA.given([pose.likelihood()]).tilt is None
    assert ANY_FIXED_CAMERA.given([pose.likelihood(7)]).tilt == pytest.approx(42, abs=4)


@pytest.mark.parametrize("kind", [Kind.D10, Kind.D20])
def test_a_die_that_leans_is_not_sure_under_a_known_level(kind):
    for turn in range(0, 360, 23):
        assert PRINTED_TOWER.tops(exact_pose(kind, 7, turn, 0, lean=18)[0]).max() < SURE_FROM


def play(camera, tilt, count, kind="d20", table=0):
    """For each throw, its value and the dice that were read."""
    rng, throws = np.random.default_rng(tilt), []
    for _ in range(count):
        value = int(rng.choice(Kind(kind).faces))
        camera.learn(dice := camera.read(slanted(kind, value, tilt, rng, table)))
        throws.append((value, dice))
    return throws


def silent(throws):
    return [die for value, dice in throws for die in dice if die.sure and die.value != value]


def accepted(throws):
    return sum([(die.value, die.sure) for die in dice] == [(value, True)] for value, dice in throws)


@pytest.mark.parametrize("tilt", [0, 25, 42])
def test_a_fixed_camera_learns_from_ordinary_play(reader, tilt):
    throws = play(camera := FixedCamera(reader), tilt, 20)
    assert not silent(throws)
    assert accepted(throws[8:]) >= 10
    assert camera.viewpoint.level.tilt == pytest.approx(tilt, abs=7)


def test_a_camera_that_has_moved_starts_again(reader):
    play(camera := FixedCamera(reader), 0, 10)
    throws = play(camera, 42, 16, table=1)
    assert not silent(throws)
    assert camera.viewpoint.level.tilt == pytest.approx(42, abs=7)


@pytest.mark.parametrize("kind", ["d4", "d6", "d8", "d10", "d12"])
def test_other_dice_count_from_above_at_the_first_throw(reader, kind):
    assert accepted(play(FixedCamera(reader), 0, 1, kind)) == 1


def test_the_first_d20_is_asked_about_and_the_answer_settles_it(reader):
    camera, rng = FixedCamera(reader), np.random.default_rng(0)
    (die,) = camera.read(slanted("d20", 7, 42, rng, turn=0))
    assert die.doubt is Doubt.TILT
    camera.learn([die])
    camera.confirm(lambda each: each is die, 7)
    assert [(each.value, each.sure) for each in camera.read(slanted("d20", 13, 42, rng, turn=0))] == [(13, True)]
    camera.confirm(lambda each: each is die, None)
    assert camera.viewpoint.level.tilt is None


def test_a_fixed_camera_knows_how_large_its_dice_are(reader):
    play(camera := FixedCamera(reader), 0, 3, "d8")
    picture = slanted("d8", 3, 0, np.random.default_rng(0))
    huge = cv2.resize(picture[120:360, 200:440], None, fx=3.6, fy=3.6)
    (die,) = reader.read(huge)
    x, y, width, height = die.box
    picture[40 : 40 + height, 40 : 40 + width] = huge[y : y + height, x : x + width]
    assert math.isclose(max(each.box.size for each in reader.read(picture)), die.box.size, rel_tol=0.2)
    assert all(each.box.size < die.box.size / 2 for each in camera.read(picture))
