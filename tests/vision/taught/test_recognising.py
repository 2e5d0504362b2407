from dataclasses import replace

import cv2
import numpy as np
import pytest

from engine.kinds import Colour, Kind
from tests import odd_dice
from tests.cameras import real_photos
from tests.pictures import lay, table
from tests.teaching import Player, altered, at_a_slant, faces_of, scored, teach
from vision.fixed_camera import FixedCamera
from vision.photos import load_photo
from vision.reader import Reader
from vision.render import plain_die
from vision.taught import Gallery, load_taught
from vision.taught.lesson import Lesson


@pytest.fixture
def reader(tmp_path):
    return Reader(load_taught(tmp_path))


def seen(reader, image):
    return [(die.kind, die.value, die.name) for die in reader.read(image) if die.sure]


@pytest.mark.parametrize(
    ("kind", "design"),
    [
        ("d8", odd_dice.runic("d8", "purple", 1)),
        ("d4", odd_dice.runic("d4", "yellow", 24)),
        ("d4", odd_dice.runic("d4", "black", 3)),
        ("d12", odd_dice.odd_shaped("d12", "blue")),
        ("d4", odd_dice.odd_shaped("d4", "red")),
        ("d6", odd_dice.with_logo("white")),
    ],
    ids=["script", "d4 in dark ink", "d4 in pale ink", "diamond faces", "bar", "logo"],
)
def test_one_photo_a_face_is_enough(reader, tmp_path, kind, design):
    rng, faces = np.random.default_rng(0), faces_of(design)
    teach(tmp_path, "mine", kind, faces)
    trials = [(odd_dice.thrown(design, value, rng), (kind, value)) for value, _ in (faces * 2)[-8:]]
    trials += [(altered(image, rng), (kind, value)) for value, image in faces[-4:]]
    score = scored(reader, trials)
    assert score["accepted"] >= 11
    assert score["silent"] == 0


def test_a_sure_general_reading_gives_way_on_the_taught_die_alone(reader, tmp_path):
    mine = plain_die(Kind.D6, Colour.RED, seed=1)
    teach(tmp_path, "backwards", "d6", [(7 - value, image) for value, image in faces_of(mine)])
    assert seen(reader, odd_dice.photo_of(mine, 2, turn=200, radius=47)) == [("d6", 5, "backwards")]
    for other in (plain_die(Kind.D6, Colour.BLUE, seed=1), plain_die(Kind.D6, Colour.RED, pips=True)):
        assert seen(reader, odd_dice.photo_of(other, 2)) == [("d6", 2, None)]
    assert seen(reader, odd_dice.photo_of(plain_die(Kind.D8, Colour.RED, seed=1), 2)) == [("d8", 2, None)]


def test_marks_that_mean_something_else_are_not_read_as_numerals_when_no_picture_matches(reader, tmp_path):
    mine = plain_die(Kind.D12, Colour.RED, seed=1)
    teach(tmp_path, "mine", "d12", [(3, odd_dice.photo_of(mine, 7))])
    gallery = Gallery(tmp_path)
    die = gallery.get("mine")
    unlike = cv2.imencode(".jpg", cv2.flip(die.pictures[0].pixels, 1))[1].tobytes()
    gallery.put(replace(die, pictures=(replace(die.pictures[0], jpeg=unlike, cache=[]),)))
    assert seen(Reader(), odd_dice.photo_of(mine, 7, turn=100)) == [("d12", 7, None)]
    assert [(die.name, die.doubt) for die in reader.read(odd_dice.photo_of(mine, 7, turn=100))] == [
        ("mine", "unreadable")
    ]
    assert seen(reader, odd_dice.photo_of(mine, 5)) == [("d12", 5, None)]
    assert seen(reader, odd_dice.photo_of(plain_die(Kind.D12, Colour.BLUE, seed=1), 7)) == [("d12", 7, None)]


def test_no_numeral_is_trusted_on_a_die_whose_numerals_all_mean_something_else(reader, tmp_path):
    mine = plain_die(Kind.D12, Colour.RED, seed=1)
    teach(tmp_path, "mine", "d12", [(value + 1, odd_dice.photo_of(mine, value)) for value in (2, 7)])
    assert seen(Reader(), odd_dice.photo_of(mine, 5)) == [("d12", 5, None)]
    assert seen(reader, odd_dice.photo_of(mine, 5)) == []
    assert seen(reader, odd_dice.photo_of(mine, 7, turn=100)) == [("d12", 8, "mine")]


@pytest.mark.parametrize(("kind", "slant"), [("d6", 40), ("d12", 35), ("d20", 42)])
def test_a_die_taught_from_above_is_read_by_its_top_face_through_a_slanted_camera(reader, tmp_path, kind, slant):
    design, rng, camera = odd_dice.runic(kind, "purple", 4), np.random.default_rng(0), FixedCamera(reader)
    teach(tmp_path, "mine", kind, faces_of(design))
    score = scored(camera, [(at_a_slant(design, value, slant, rng), (kind, value)) for value in (3, 1, 4, 2, 6, 5) * 2])
    assert score["silent"] == 0
    assert score["accepted"] >= 6


def test_a_lone_photo_of_a_d20_at_a_slant_is_not_read_by_the_face_that_points_at_the_camera(reader, tmp_path):
    design, rng = odd_dice.runic("d20", "purple", 4), np.random.default_rng(0)
    teach(tmp_path, "mine", "d20", faces_of(design))
    trials = [(at_a_slant(design, value, 41, rng), ("d20", value)) for value in range(1, 13)]
    assert scored(reader, trials)["silent"] == 0


def test_dice_that_only_share_its_colour_are_left_alone(reader, tmp_path):
    teach(tmp_path, "runes", "d8", faces_of(odd_dice.runic("d8", "green", 1)))
    teach(tmp_path, "bar", "d4", faces_of(odd_dice.odd_shaped("d4", "green")))
    teach(tmp_path, "pyramid", "d4", faces_of(odd_dice.runic("d4", "green", 1)))
    others = [odd_dice.runic(kind, "green", 2) for kind in ("d4", "d8")]
    others += [plain_die(kind, Colour.GREEN) for kind in (Kind.D4, Kind.D6, Kind.D8)]
    general = Reader()
    images = (odd_dice.photo_of(design, value, value * 50) for design in others for value in (1, 2, 3, 4))
    changed = [die for image in images for die in set(reader.read(image)) - set(general.read(image))]
    assert len(changed) <= 1, "a numeral may be enough like a rune to be asked about"
    assert not any(die.sure or die.name for die in changed)


def test_a_face_that_was_never_shown_is_not_taken_for_one_that_was(reader, tmp_path):
    mine = plain_die(Kind.D12, Colour.BLUE)
    teach(tmp_path, "half", "d12", [face for face in faces_of(mine) if face[0] in (3, 6)])
    for value in (8, 9):
        assert {each[1] for each in seen(reader, odd_dice.photo_of(mine, value))} <= {value}


def test_a_taught_face_beats_a_sure_reading_of_a_face_that_is_missing(reader, tmp_path):
    photo = odd_dice.photo_of(plain_die(Kind.D12, Colour.RED), 7)
    teach(tmp_path, "mine", "d12", [(3, photo)])
    gallery = Gallery(tmp_path)
    die = gallery.get("mine")  # as if the reader had been unsure of that photo
    gallery.put(
        replace(die, pictures=tuple(replace(each, guess=each.guess._replace(sure=False)) for each in die.pictures))
    )
    assert seen(reader, altered(photo, np.random.default_rng(0))) == [("d12", 3, "mine")]


def test_a_d4_is_not_sure_of_the_tip_that_it_was_never_shown(reader, tmp_path):
    design = odd_dice.runic("d4", "blue", 5)
    teach(tmp_path, "three", "d4", faces_of(design)[:3])
    for turn in range(0, 120, 20):
        assert not any(name for *_, name in seen(reader, odd_dice.photo_of(design, 4, turn)))
        assert seen(reader, odd_dice.photo_of(design, 2, turn)) == [("d4", 2, "three")]


def test_the_halves_of_a_d4_s_large_side_do_not_pass_for_two_sides(reader, tmp_path):
    photo, rng = load_photo(real_photos() / "check/lurig/d4_color371.jpg"), np.random.default_rng(0)
    teach(tmp_path, "slanted", "d4", [(1, photo)])
    assert [seen(reader, altered(photo, rng)) for _ in range(6)] == [[("d4", 1, "slanted")]] * 6


@pytest.mark.parametrize(("name", "kind", "value"), [("d20_wood0522", "d20", 9), ("d6_wood0096", "d6", 1)])
def test_a_lesson_settles_the_top_of_a_real_die_that_lies_in_the_same_light(reader, tmp_path, name, kind, value):
    photo, rng = load_photo(real_photos() / f"check/lurig/{name}.jpg"), np.random.default_rng(0)
    assert [die.doubt for die in Reader().read(photo)] == ["tilt"]
    teach(tmp_path, "mine", kind, [(value, photo)])
    assert [seen(reader, altered(photo, rng)) for _ in range(4)] == [[(kind, value, "mine")]] * 4


def test_answers_about_some_faces_do_not_unsettle_the_faces_that_were_only_just_sure(tmp_path):
    player, folder = Player(tmp_path), real_photos() / "tilted/glitter"
    for name, value in (("02", 1), ("06", 16), ("24", 12)):
        image = load_photo(folder / f"{name}.jpg")
        assert player.judge(image, *player.reader.read(image), Kind.D20, value) == "asked"
    read = [seen(player.reader, load_photo(folder / f"{name}.jpg")) for name in ("15", "20", "34", "39", "62")]
    assert [value for dice in read for _, value, _ in dice] == [2, 3, 7, 20, 11]


def test_a_side_face_is_not_taken_for_the_top(reader, tmp_path):
    faces = faces_of(odd_dice.runic("d10", "green", 3))
    teach(tmp_path, "mine", "d10", faces)
    for seed in (9, 13, 31, 46, 108, 117):  # copies on which the poser points at a side face
        image = altered(dict(faces)[7], np.random.default_rng(seed))
        assert {value for _, value, _ in seen(reader, image)} <= {7}


def test_a_lesson_notices_a_d4_shown_twice_with_the_same_tip(reader):
    design, reviews = odd_dice.runic("d4", "red", 0), []
    for last in (4, 3):
        lesson = Lesson(reader, "mine", Kind.D4)
        for value, shown in enumerate((1, 2, 3, last), 1):
            lesson.show(odd_dice.photo_of(design, shown, value * 77), value)
        reviews.append(lesson.review())
    assert reviews == [[], ["faces 3 and 4 look alike, so the tower may ask which it is"]]


def test_faces_that_look_alike_are_never_sure(reader, tmp_path):
    design = odd_dice.runic("d6", "yellow")
    teach(tmp_path, "twins", "d6", [(value, odd_dice.photo_of(design, min(value, 5))) for value in range(1, 7)])
    assert seen(reader, odd_dice.photo_of(design, 5, turn=70)) == []
    assert seen(reader, odd_dice.photo_of(design, 4, turn=70)) == [("d6", 4, "twins")]


def test_many_dice_of_one_colour_are_told_apart_until_they_are_forgotten(reader, tmp_path):
    designs = [odd_dice.runic("d6", "red", seed) for seed in range(4)]
    for number, design in enumerate(designs):
        teach(tmp_path, str(number), "d6", faces_of(design))
    photos = [odd_dice.photo_of(design, 3, turn=100, radius=60) for design in designs]
    assert [seen(reader, photo) for photo in photos] == [[("d6", 3, str(number))] for number in range(4)]
    Gallery(tmp_path).forget("2")
    assert [die.name for die in reader.read(photos[2])] in ([None], [])


def test_a_taught_die_that_is_cut_off_is_not_sure(reader, tmp_path):
    teach(tmp_path, "mine", "d12", faces_of(plain_die(Kind.D12, Colour.RED)))
    assert seen(reader, lay(table(400, 300), "d12", 7, (200, 150))) == [("d12", 7, "mine")]
    assert seen(reader, lay(table(400, 300), "d12", 7, (16, 150))) == []
