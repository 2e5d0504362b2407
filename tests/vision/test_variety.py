"""Fancy dice, odd framings and clutter, on real photos that the models never learned from."""

import json
import shutil

import cv2
import numpy as np
import pytest

from tests.cameras import real_photos
from vision.photos import load_photo
from vision.reader import Reader
from vision.scoring.labels import load_labels
from vision.scoring.marking import Score, mark_photo


@pytest.fixture(scope="module")
def reader():
    return Reader()


def marks_of(reader, photos):
    return [mark for photo in photos for mark in mark_photo(photo, reader.read(load_photo(photo.path)))]


@pytest.fixture(scope="module")
def marks(reader):
    photos = load_labels(real_photos() / "variety")
    (d12,) = [die for photo in photos if photo.file == "metal-maze/01.jpg" for die in photo.dice if die.kind == "d12"]
    d12.value = 9  # it is labelled 6, but shows a 9 with its dot
    return marks_of(reader, photos)


@pytest.mark.parametrize(
    ("group", "found", "right", "accepted", "silent"),
    [
        ("shop", 0.97, 0.94, 0.8, 0),
        ("resin", 1, 0.8, 0.62, 0),
        ("metal-maze", 1, 0.8, 0.4, 1),
        ("metal-patterned", 1, 0.5, 0.1, 0),
        ("cup", 1, 0.95, 0.85, 0),
        ("roller", 1, 1, 1, 0),
    ],
)
def test_lone_photos(marks, group, found, right, accepted, silent):
    score = Score.of([mark for mark in marks if mark.photo.set == group])
    assert score.found >= found * score.dice > 5
    assert score.right >= right * score.dice
    assert score.accepted >= accepted * score.dice
    assert score.silent <= silent


def test_clutter_is_never_sure(marks):
    assert not any(mark.sure for mark in marks if not mark.label)


def test_a_total_has_every_die_of_a_set(cli, tmp_path):
    (folder := tmp_path / "throws").mkdir()
    shutil.copy(real_photos() / "variety/shop/04.jpg", folder)
    run = cli("run", "--camera", folder, "--check", "free", "--json", "--fast")
    (result,) = [event for event in map(json.loads, run.out.splitlines()) if event["event"] == "result"]
    assert len(result["dice"]) == 7


def alone(mark, margin, side=None):
    """The die of this mark, in a picture `margin` dice wide."""
    box, image = mark.reading.box, load_photo(mark.photo.path)
    (left, top), (right, bottom) = np.maximum(box.centre + np.array([[-0.5], [0.5]]) * box.size * margin, 0).astype(int)
    picture = image[top:bottom, left:right]
    scale = side / max(picture.shape) if side else 1
    return cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def test_one_die_in_a_steep_photo_is_seldom_sure_of_a_side(reader, marks):
    steep = [mark for mark in marks if mark.photo.set in ("metal-maze", "shop") and mark.right]
    wrong = [
        mark.photo.file
        for mark in steep
        for die in reader.read(alone(mark, 1.3))
        if die.sure and (die.kind, die.value) != (mark.label.kind, mark.label.value)
    ]
    assert len(steep) > 44
    assert len(wrong) <= len(steep) / 22


def test_a_pipped_die_that_fills_a_small_picture_is_one_die(reader):
    photos = [photo for photo in load_labels(real_photos() / "check") if photo.set == "penlington"]
    for mark in [mark for mark in marks_of(reader, photos[:4]) if mark.label]:
        assert [(die.kind, die.value) for die in reader.read(alone(mark, 1.15, 64))] == [("d6", mark.label.value)]


def test_a_tightly_framed_grey_d20_is_not_stacked(reader):
    check = load_labels(real_photos() / "check")
    photos = [photo for photo in check if photo.view == "overhead" and [die.kind for die in photo.dice] == ["d20"]]
    for mark in marks_of(reader, photos[::4]):
        grey = cv2.cvtColor(alone(mark, 1.05, 200), cv2.COLOR_BGR2GRAY)
        (die,) = reader.read(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR))
        assert (die.value, die.doubt == "stacked") == (mark.label.value, False)


@pytest.mark.parametrize("name", ["check/imac/Images_unprocessed_test1.jpg", "tilted/dome/38.jpg"])
def test_a_tray_does_not_hide_its_one_faint_die(reader, name):
    (die,) = reader.read(image := load_photo(real_photos() / name))
    assert die.box.size < image.shape[1] / 5
