"""The accuracy that the manual gives, on real photos that the models never learned from."""

import cv2
import pytest

from tests.cameras import real_photos
from vision.fixed_camera import FixedCamera
from vision.photos import load_photo
from vision.reader import Reader
from vision.scoring.labels import load_labels
from vision.scoring.marking import Score, mark_photo

# Each of these has a die that is mislabelled or has no label; docs/accuracy.md says how.
WRONG_LABELS = ("111730.jpg", "095555.jpg", "100002.jpg", "valid_56.jpg", "valid_9.jpg", "dome/20.jpg")


@pytest.fixture(scope="module")
def reader():
    return Reader()


def photos_in(folder):
    return [photo for photo in load_labels(real_photos() / folder) if not photo.file.endswith(WRONG_LABELS)]


@pytest.fixture(scope="module")
def marks(reader):
    photos = [photo for photo in photos_in("check") + photos_in("tilted") if photo.set != "dome"]
    return [mark for photo in photos for mark in mark_photo(photo, reader.read(load_photo(photo.path)))]


def group_of(mark):
    if mark.photo.set in ("byler", "penlington", "glitter"):
        return mark.photo.set
    return "oblique d4" if (mark.photo.view, mark.kind) == ("oblique", "d4") else mark.photo.view


@pytest.mark.parametrize(
    ("group", "right", "accepted", "silent"),
    [
        ("overhead", 0.99, 0.97, 0),
        ("byler", 0.97, 0.9, 0.004),
        ("penlington", 0.99, 0.97, 0),
        ("handheld", 0.97, 0.85, 0.007),
        ("oblique d4", 0.9, 0.78, 0),
        ("oblique", 0.83, 0.6, 0.035),
        ("glitter", 0.85, 0.65, 0.03),
    ],
)
def test_lone_photos(marks, group, right, accepted, silent):
    score = Score.of([mark for mark in marks if group_of(mark) == group])
    assert score.dice > 20
    assert score.right >= right * score.dice
    assert score.accepted >= accepted * score.dice
    assert score.silent <= silent * score.dice


def test_a_fixed_camera_at_a_slant(reader):
    camera, throws = FixedCamera(reader), []
    for photo in [photo for photo in photos_in("tilted") if photo.set == "dome"]:
        camera.learn(dice := camera.read(load_photo(photo.path)))
        throws.append(mark_photo(photo, dice))
    whole, learned = (Score.of([mark for marks in throws[first:] for mark in marks]) for first in (0, 8))
    assert whole.silent == 0
    assert learned.right >= 0.95 * learned.dice
    assert learned.accepted >= 0.8 * learned.dice


def hard(reader, name):
    return reader.read(load_photo(real_photos() / "hard" / name))


def test_flat_dice_at_a_slant_are_not_cocked(reader):
    dice = hard(reader, "many-at-a-slant.jpg")
    sure = sorted((die.kind, die.value) for die in dice if die.sure)
    truth = [("d4", 2), ("d8", 2), ("d10", 8), ("d12", 7), *(("d6", int(value)) for value in "111334445566")]
    assert "cocked" not in [die.doubt for die in dice]
    assert len(sure) >= 12
    assert all(sure.count(die) <= truth.count(die) for die in sure)


@pytest.mark.parametrize("frame", [1, 2, 3])
def test_a_dark_d10_is_no_d8(reader, frame):
    dice = hard(reader, f"dark-d10-{frame}.png")
    sure = {(die.kind, die.value) for die in dice if die.sure}
    assert ("d10", 5) in [(die.kind, die.value) for die in dice]
    assert ("d6", 4) in sure
    assert sure <= {("d6", 4), ("d8", 2), ("d10", 5), ("d100", 70), ("d12", 12), ("d20", 19)}


@pytest.mark.parametrize("name", ["d4-in-a-cluster.jpg", "d4-on-paper.jpg"])
def test_a_d4_that_reads_at_its_base_is_reported(reader, name):
    assert "d4" in [die.kind for die in hard(reader, name)]


def test_fudge_faces_are_no_sure_numerals(reader):
    dice = hard(reader, "fudge.jpg")
    assert not any(die.sure for die in dice)
    assert sorted(die.fudge.index(max(die.fudge)) - 1 for die in dice) == [-1] * 5 + [0] + [1] * 5


@pytest.mark.parametrize("sigma", [8, 11, 14])
def test_a_blurred_tray_is_no_die(reader, sigma):
    for path in (real_photos() / "rig").glob("*.jpg"):
        assert all(die.box.size < 300 for die in reader.read(cv2.GaussianBlur(load_photo(path), (0, 0), sigma)))
