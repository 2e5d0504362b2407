import json
import os
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest

from engine.kinds import Kind
from firmware.activities.catalogue import offer_activities
from firmware.activities.teach.lesson import StartLesson
from firmware.activities.teach.tutor import Tutor
from firmware.board.paths import Paths
from firmware.cameras.reading import open_reader
from firmware.table.commands import Cancel, Correct, Refused, Undo
from tests import odd_dice
from tests.pictures import lay
from tests.pictures import table as bare_table
from tests.teaching import at_a_slant
from vision.taught import Gallery
from vision.tracking import Frame

RUNES = odd_dice.runic("d6", "purple", 3)
VERSION_1 = Path(__file__).with_name("version-1.die.json")


@pytest.fixture
def faces(tmp_path):
    return odd_dice.save_faces(RUNES, tmp_path / "faces")


@pytest.fixture
def taught(cli, faces):
    run = cli("teach", "Rúna", "--kind", "D6", "--photos", faces)
    assert (run.status, run.err) == (0, "")


@pytest.fixture
def read(cli, tmp_path):
    def reading(value):
        cv2.imwrite(str(tmp_path / "a.png"), odd_dice.photo_of(RUNES, value, turn=17, radius=64, brightness=0.7))
        dice = cli("read", tmp_path / "a.png", "--json").lines[0]["dice"]
        return [(die["value"], die["name"]) for die in dice if die["sure"] and "name" in die]

    return reading


def test_teach_export_forget_and_import(taught, cli, read, tmp_path):
    assert read(4) == [(4, "Rúna")]
    assert cli("taught").out == '"Rúna": purple d6, 6 pictures\n'
    cli("taught", "export", "rúna", tmp_path / "r.json")
    assert cli("taught", "forget", "RÚNA").status == 0
    assert (read(4), cli("taught", "--json").lines) == ([], [])
    cli("taught", "import", tmp_path / "r.json", "../x")
    assert read(5) == [(5, "../x")]
    assert len(list(Paths.find().taught.iterdir())) == 1


def test_warnings_still_teach(cli, faces):
    (faces / "6.jpg").rename(faces / "7.jpg")
    shutil.copy(faces / "1.jpg", faces / "2.jpg")
    cv2.imwrite(str(faces / "3.jpg"), cv2.GaussianBlur(cv2.imread(str(faces / "3.jpg")), (0, 0), 4))
    cv2.imwrite(str(faces / "4-b.PNG"), bare_table(400, 300))
    shutil.copy(faces / "5.jpg", faces / "IMG_1.jpg")
    (faces / "notes.txt").write_text("mine")
    run = cli("teach", "r", "--kind", "d6", "--photos", faces, "--json")
    assert (run.status, run.lines[0]["pictures"]) == (0, 5)
    for words in (
        "no face 7",
        "missing face 6",
        "faces 1 and 2 look alike",
        "blurred",
        "no die was found",
        "name each",
    ):
        assert words in run.err
        assert words in str(run.lines[0]["warnings"])


def test_a_broken_file_is_named_and_the_rest_teach_until_it_is_mended(cli, faces, tmp_path):
    (faces / "2.jpg").write_bytes(b"")
    run = cli("teach", "r", "--kind", "d6", "--photos", faces, "--json")
    assert (run.status, run.lines[0]["missing"]) == (1, [2])
    assert "2.jpg: the file is empty" in run.err
    mended = odd_dice.save_faces(RUNES, tmp_path / "more", {"2-b": 2})
    assert cli("teach", "r", "--kind", "d6", "--photos", mended, "--json").lines[0]["pictures"] == 6
    assert "is a d6. Forget it first" in cli("teach", "r", "--kind", "d8", "--photos", mended).err


def test_with_no_usable_photo_nothing_is_taught(cli, tmp_path):
    cv2.imwrite(str(tmp_path / "1.jpg"), bare_table(400, 300))
    run = cli("teach", "r", "--kind", "d6", "--photos", tmp_path)
    assert (run.status, cli("taught", "--json").lines) == (1, [])
    assert "Nothing was taught" in run.err


def test_a_die_from_the_first_release_still_works(cli, read):
    assert cli("taught", "import", VERSION_1).status == 0
    assert read(1) == [(1, "runes")]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda die: die.update(version=3), "later dicetower"),
        (lambda die: die.update(name="\x1b[2J"), "printable"),
        (lambda die: die.update(pictures=[]), "1 to 96 pictures"),
        (lambda die: die.pop("kind"), "no 'kind'"),
        (lambda die: die["pictures"][0].update(value=9), "no such face"),
        (lambda die: die["pictures"][0].update(jpeg="AAAA"), "picture of face 1 is damaged"),
        (lambda die: die["pictures"][0].update(face=[[float("nan")] * 3] * 2), "out of range"),
    ],
)
def test_a_bad_file_is_not_imported(cli, tmp_path, spoil, cause):
    spoil(die := json.loads(VERSION_1.read_text()))
    (tmp_path / "bad.json").write_text(json.dumps(die))
    run = cli("taught", "import", tmp_path / "bad.json")
    assert (run.status, cli("taught", "--json").lines) == (1, [])
    assert cause in run.err


def test_an_import_replaces_no_other_die_and_a_damaged_one_stops_no_reading(taught, cli, read):
    assert "Another die is called" in cli("taught", "import", VERSION_1, "Rúna").err
    (Paths.find().taught / "cut.die.json").write_bytes(VERSION_1.read_bytes()[:500])
    assert "cut.die.json is left out" in cli("taught").err
    assert read(2) == [(2, "Rúna")]


def hold(table, image):
    """A hand passes, and then this lies still."""
    for picture in (255 - image, image, image):
        table.wait(0.7).loop.see(Frame(picture, table.now))


def test_the_lesson_from_the_buttons(tables, read):
    table = tables("d11", reader=open_reader(Paths.find()))
    offer_activities(table.tower.inbox, simulated=False)
    table.wait().press("Menu", "Teach a die", *["Fewer sides"] * 3, "Start")
    hold(table, bare_table(400, 300))
    hold(table, odd_dice.photo_of(RUNES, 2))
    table.press("Back")
    hold(table, odd_dice.photo_of(RUNES, 1))
    hold(table, odd_dice.photo_of(RUNES, 1, turn=50))
    assert "looks like face 1 again" in table.view.panel.warnings[0]
    assert "showing 2" in table.view.panel.lines[0]
    for value in (2, 3, 4, 5):
        hold(table, odd_dice.photo_of(RUNES, value))
    panel = table.press("Skip").view.panel
    assert (panel.title, panel.warnings) == ("Taught: purple d6", ("Missing face 6: there is no picture.",))
    assert table.press("Done").logged() == []
    assert read(2) == [(2, "purple d6")]


def test_a_lesson_through_a_slanted_camera_learns_the_top_faces(tables):
    design, table = odd_dice.runic("d20", "purple", 4), tables("d11", reader=open_reader(Paths.find()))
    table.send(StartLesson("r", Kind.D20))
    value, rng = 1, np.random.default_rng(0)
    for _ in range(12):
        hold(table, at_a_slant(design, value, 41, rng))
        value += f"showing {value + 1}." in table.view.panel.lines[0]
    table.press(*["Skip"] * (21 - value))
    assert value > 4
    for shown in range(1, value):
        (die,) = table.reader.read(odd_dice.photo_of(design, shown))
        assert (die.name, die.value) == ("r", shown)


def test_a_lesson_that_is_cancelled_or_refused_changes_nothing(tables):
    table = tables("d11")
    with pytest.raises(Refused, match="1 to 40"):
        table.send(StartLesson("x" * 41, Kind.D6))
    table.send(StartLesson("r", Kind.D6))
    hold(table, odd_dice.photo_of(RUNES, 1))
    table.send(Cancel())
    assert Gallery(Paths.find().taught).entries() == []


def test_the_lesson_and_the_fairness_test_from_the_command_line(cli, faces):
    run = cli("teach", "r", "--kind", "d6", "--camera", faces, "--fast", "--json")
    assert (run.status, run.lines[-1]["pictures"]) == (0, 6)
    report = cli("fairness", "--throw", "--camera", faces, "--fast", "--json").lines[-1]
    assert (report["name"], [face["count"] for face in report["faces"]]) == ("r", [1] * 6)


@pytest.fixture
def tutored(cli, tables, tmp_path):
    """Teaches these files, and gives a table on which to throw the die."""

    def start(files):
        cli("teach", "r", "--kind", "d6", "--photos", odd_dice.save_faces(RUNES, tmp_path / "faces", files))
        table = tables("1d6", reader=open_reader(Paths.find()))
        table.attach(lambda tower: Tutor(tower, table.reader))
        return table

    return start


def land(table, value, turn):
    table.loop.see(Frame(odd_dice.photo_of(RUNES, value, turn), 0, photo=True))
    return table


def test_a_correction_teaches_a_missing_face_and_an_undo_takes_it_back(tutored, read):
    table, gallery = tutored({value: value for value in range(1, 6)}), Gallery(Paths.find().taught)
    before = gallery.export("r")
    land(table, 6, turn=100).send(Correct(0, 6))
    assert read(6) == [(6, "r")]
    table.send(Correct(0, 4)).send(Undo())
    assert read(6) == [(6, "r")]
    table.send(Undo())
    assert (gallery.export("r"), read(6)) == (before, [])


def test_a_wrongly_taught_face_is_doubted_after_one_correction_and_mended_after_two(tutored, read):
    table = tutored({1: 2, 2: 1, 3: 3, 4: 4, 5: 5, 6: 6})
    gallery = Gallery(Paths.find().taught)
    assert read(1) == [(2, "r")]
    land(table, 1, turn=100).send(Correct(0, 1))
    assert (2, "r") not in read(1)
    assert gallery.get("r").entry.missing == []
    land(table, 1, turn=200).send(Correct(0, 1))
    assert (read(1), gallery.get("r").entry.missing) == ([(1, "r")], [2])
    table.send(Undo())
    assert gallery.get("r").entry.missing == []


def test_a_slip_is_mended_by_the_next_answer(tutored, read):
    table = tutored({value: value for value in range(1, 7)})
    land(table, 1, turn=100).send(Correct(0, 6))
    land(table, 1, turn=200).send(Correct(0, 1))
    assert read(1) == [(1, "r")]


@pytest.mark.skipif("DICETOWER_PHOTOS" not in os.environ, reason="DICETOWER_PHOTOS names no folder of real photos")
def test_the_real_bar_shaped_d4(cli):
    folder = Path(os.environ["DICETOWER_PHOTOS"]) / "teach/bar-d4"
    assert cli("teach", "bar", "--kind", "d4", "--photos", folder / "faces").status == 0
    lines = cli("read", folder, "--json").lines
    read = [[(die["kind"], die["value"], die["sure"]) for die in line["dice"] if "name" in die] for line in lines]
    assert read == [[("d4", value, True)] for value in (1, 2, 3, 4) for _ in range(4)]


def test_a_die_of_another_shape_is_warned_of(cli, tmp_path):
    for value in range(1, 5):
        image = bare_table(400, 300)
        lay(image, Kind.D20, value, (200, 150))
        cv2.imwrite(str(tmp_path / f"{value}.png"), image)
    assert "looks like a d20, not a d4" in cli("teach", "Odd", "--kind", "d4", "--photos", tmp_path).err


def test_teaching_a_die_again_keeps_its_identity_and_a_new_die_gets_its_own(taught, cli, faces):
    def teach():
        cli("teach", "rúna", "--kind", "d6", "--photos", faces)
        return Gallery(Paths.find().taught).get("Rúna").label.id

    first = Gallery(Paths.find().taught).get("Rúna").label.id
    assert teach() == first
    cli("taught", "forget", "Rúna")
    assert teach() not in (first, "")
