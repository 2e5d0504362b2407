"""Real footage. `python -m tests.clips` plays it in many more ways."""

from dataclasses import replace
from itertools import islice

import cv2
import numpy as np
import pytest

from tests.cameras import real_photos
from tests.clips import CARRIED, FIVES, decoded, expected, halved, played
from tests.vision.tracking.watching import at_rate, pipeline, seen, throws_in, words
from vision.geometry.level import PRINTED_TOWER
from vision.photos import load_photo

ONE, TWO, THREE = FIVES
TRAY = [(0.17, 0.1), (0.8, 0.08), (0.8, 0.92), (0.17, 0.92)]


@pytest.fixture(autouse=True, scope="module")
def needs_clips():
    real_photos()
    yield
    halved.cache_clear()


def rig(name):
    return load_photo(real_photos() / "rig" / f"{name}.jpg")


@pytest.mark.parametrize(
    ("names", "options"),
    [
        pytest.param([TWO, ONE], {"wanted": None}, id="scooped and thrown again"),
        pytest.param([ONE] * 5, {"fps": 10, "view": "mirrored"}, id="looped"),
        pytest.param([TWO] * 5, {"fps": 10}, id="another looped"),
        pytest.param([TWO, THREE, ONE], {"fps": 5}, id="5 fps"),
        pytest.param([THREE], {"fps": 60, "view": "turned left"}, id="60 fps"),
        pytest.param([ONE], {"view": "turned left", "wanted": None}, id="a shadow like a die"),
        pytest.param([THREE], {"view": "dimmed"}, id="dimmed"),
        pytest.param([CARRIED], {"view": "full size", "fps": 15, "wanted": 1}, id="carried"),
    ],
)
def test_every_throw_is_exact(names, options):
    assert played(names, **options) == expected(names)


@pytest.mark.parametrize("crop", [np.s_[723:957, 212:518], np.s_[670:1010, 144:586]])
def test_the_deep_shadow_of_one_large_die_is_no_second_die(crop):
    images = [cv2.resize(image[crop], (520, 400)) for image in islice(decoded(THREE), 100)]
    assert words(throws_in(at_rate(images), None)) == ["d6=5"]


def test_a_shadow_that_is_read_again_does_not_take_its_die_s_value():
    assert played([ONE, ONE, TWO], "mirrored", fps=10, wanted=None) == expected([ONE, ONE, TWO])


def test_the_pips_and_corners_of_a_large_die_are_no_second_die():
    images = [cv2.resize(image[821:1094, 618:982], (520, 390)) for image in islice(decoded(THREE), 70)]
    assert words(throws_in(at_rate(images), None)) == ["cut-off d6=2"]


@pytest.mark.parametrize("name", [ONE, TWO])
def test_dice_that_a_hand_gathers_and_puts_back_are_only_offered(name):
    """The clip's end, played backwards, puts them back."""
    images = halved(name)
    first, *others = throws_in(at_rate((images + images[:80:-1] + images[80:81] * 40)[::2], 15), 5)
    assert words([first]) == expected([name])
    assert {die.doubt for throw in others for die in throw.dice} == {"unseen"}


def test_a_throw_that_lands_in_a_stall_is_offered_whole():
    frames, tower = list(at_rate(halved(THREE))), pipeline()
    assert not any(tower.see(frame, 5) for frame in frames[:33])
    tower.restart()
    (throw,) = filter(None, [tower.see(frame, 5) for frame in frames[60:]])
    assert words([throw]) == ["unseen unseen unseen unseen unseen"]
    assert words([replace(throw, dice=each) for each in throw.answers]) == expected([THREE])


def test_a_video_cut_together_from_a_real_towers_photos():
    names = ["empty", "d12-12", "empty", "d12-12", "d12-7", "d6-4-stray-outside", "empty"]
    throws = throws_in(at_rate(photo for photo in map(rig, names) for _ in range(15)), 1, TRAY, PRINTED_TOWER)
    assert words(throws) == ["d12=12", "d12=12", "d12=7", "d6=4"]


@pytest.mark.parametrize(("degrees_a_frame", "blurred"), [(4, False), (25, False), (40, True)])
def test_a_round_die_that_spins_on_the_spot_counts_as_it_falls(degrees_a_frame, blurred):
    empty, twelve, seven = (cv2.resize(rig(name), (820, 615)) for name in ("empty", "d12-12", "d12-7"))
    window = np.s_[258:338, 360:440]

    def spun(degrees):
        turns = [cv2.getRotationMatrix2D((40, 40), degrees + 3 * step, 1) for step in range(8 if blurred else 1)]
        image = empty.copy()
        image[window] = np.mean([cv2.warpAffine(twelve[window], turn, (80, 80)) for turn in turns], axis=0)
        return image

    images = [empty] * 15 + [spun(number * degrees_a_frame) for number in range(60)] + [seven] * 20
    assert words(throws_in(at_rate(images), tray=TRAY)) == ["d12=7"]


def test_each_photo_is_a_throw_of_the_dice_in_the_tray(recorded):
    camera = recorded("rig/d12-12.jpg", "rig/d12-12.jpg", "rig/empty.jpg", "rig/d6-4-stray-outside.jpg")
    first, second, empty, last = seen(camera, tray=TRAY)
    assert (first, second, last) == ("d12=12", "d12=12", "d6=4")
    assert empty in ("", "unreadable"), "a screw at the tray's rim may be asked about"
