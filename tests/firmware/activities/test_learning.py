"""Learning from play, through the table and the real reader."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

from engine.kinds import Colour, Kind
from firmware.activities.fairness import StartFairnessTest
from firmware.activities.teach.tutor import Tutor
from firmware.board.paths import Paths
from firmware.cameras.reading import open_reader
from firmware.doctor.computer import check_log
from firmware.table import commands
from firmware.table.commands import BeginSecret, ClaimDice, Confirm, Correct, OnRoll, Undo
from tests import odd_dice
from tests.cameras import real_photos
from tests.pictures import lay
from tests.pictures import table as bare_table
from tests.teaching import shown_again
from vision.die import Doubt
from vision.fixed_camera import FixedCamera
from vision.photos import load_photo
from vision.render import plain_die
from vision.taught import Gallery, gallery
from vision.tracking import Frame, Throw

BRANDED = odd_dice.with_logo("blue", seed=1)
RED = plain_die(Kind.D12, Colour.RED)
HARD = ("d20_wood0527", "d20", 9), ("d4032", "d4", 2), ("d6_wood0104", "d6", 1)
WHITE, GOLD = (0.97, 0.97, 0.97), (0.2, 0.7, 0.9)


@pytest.fixture
def start(tables):
    def started(check, **options):
        table = tables(check, reader=open_reader(Paths.find()), **options)
        table.attach(lambda tower: Tutor(tower, table.reader))
        return table

    return started


def show(table, image):
    table.loop.see(Frame(image, 0, photo=True))
    return table.wait(2)


def land(table, design, *faces):
    """Each is a value and a turn."""
    return show(table, np.hstack([odd_dice.photo_of(design, *face) for face in faces]))


def throw_as(table, image, **mistake):
    """The general reader makes this mistake."""
    (die,) = table.reader.read(image)
    table.loop.take(Throw(0, 0, (replace(die, **mistake),), image))
    return table


def stored():
    box = Gallery(Paths.find().taught)
    dice = (box.get(each.label.name) for each in box.entries())
    return {die.label.name: [(each.value, each.origin) for each in die.pictures] for die in dice}


def test_one_answer_settles_the_other_logos_in_the_tray_and_those_to_come(start, cli):
    table = land(start("3d6"), BRANDED, (6, 10), (2, 30), (6, 140))
    assert table.view.result is None
    assert table.send(Correct(0, 6)).wait().view.result.number == 14
    table = land(start("3d6"), BRANDED, (6, 250), (6, 75), (5, 0))
    assert (table.view.result.number, table.view.result.mark) == (17, "")
    assert [(each["die"], each["faces"][5]["count"]) for each in cli("fairness", "--json").lines] == [("blue d6", 4)]


def test_undo_takes_back_an_answer_and_what_it_settled(start):
    table = land(start("2d6"), BRANDED, (6, 10), (6, 140)).send(Correct(0, 6)).wait()
    assert (table.view.result.number, stored()) == (12, {"blue d6 #1": [(6, "answer")]})
    assert (table.send(Undo()).view.ask.reason, stored()) == ("unreadable", {})


def test_a_sure_reading_teaches_until_it_is_undone_and_read_teaches_nothing(start, cli, tmp_path):
    table = land(land(start("d12"), RED, (7, 0)), RED, (3, 50))
    assert stored() == {"red d12 #1": [(7, "reading"), (3, "reading")]}
    table.send(Undo())
    cv2.imwrite(str(tmp_path / "a.png"), odd_dice.photo_of(RED, 9))
    assert cli("read", tmp_path / "a.png", "--json").lines[0]["dice"][0]["name"] == "red d12 #1"
    assert stored() == {"red d12 #1": [(7, "reading")]}


def test_one_wrong_answer_about_a_logo_is_asked_again_and_outvoted(start):
    table = land(start("d6"), BRANDED, (6, 10)).send(Correct(0, 3))
    for turn in (200, 100):
        assert land(table, BRANDED, (6, turn)).view.result is None
        table.send(Correct(0, 6))
    assert land(table, BRANDED, (6, 300)).view.result.number == 6
    assert land(table, BRANDED, (3, 300)).view.result.number == 3


def test_a_slip_against_a_sure_reading_of_a_real_die_costs_one_ask(start):
    photo = load_photo(real_photos() / "rig/d12-7.jpg")
    table = show(start("d12"), photo).send(Correct(0, 11)).send(commands.RememberFace())
    assert (show(table, photo).view.result, table.view.dice[0].value) == (None, 7)
    assert show(table.send(Confirm()), photo).view.result.number == 7


def test_a_sure_misreading_is_asked_about_after_one_correction_and_mended_after_two(start):
    table = land(start("d12"), RED, (7, 0)).send(Correct(0, 1))
    assert land(table, RED, (7, 80)).view.result is None
    assert land(table.send(Correct(0, 1)), RED, (7, 160)).view.result.number == 1
    assert land(table, RED, (5, 160)).view.result.number == 5


def test_a_value_alone_takes_the_kind_that_the_check_wants(start):
    table = throw_as(start("d12"), odd_dice.photo_of(RED, 7), kind=Kind.D20, value=17, doubt=Doubt.UNREADABLE)
    assert table.send(Correct(0, 7)).view.result.number == 7
    assert stored() == {"red d12 #1": [(7, "answer")]}


def test_a_face_that_the_reader_calls_stacked_is_asked_about_once(start):
    table = start("d12")
    guess = table.reader.detector.guess

    def stacked(evidence):
        for look in evidence.predictions:
            look.flaws[2] = 0.8
        evidence.verdict = None
        return guess(evidence)

    table.reader.detector.guess = stacked
    assert land(table, RED, (7, 0)).view.ask.reason == "stacked"
    assert land(table.send(Correct(0, 7)), RED, (7, 100)).view.result.number == 7


def test_through_a_slanted_camera_it_is_the_top_face_that_is_learned(start):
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
    throw(6, 3).send(Correct(0, 6))
    assert [die.value for die in table.reader.read(odd_dice.photo_of(BRANDED, 6)) if die.sure] == [6]
    assert throw(6, 200).view.result.number == 6


def test_real_dice_at_a_slant_are_not_asked_about_at_their_third_showing(start):
    rng, asks = np.random.default_rng(0), []
    photos = [(load_photo(real_photos() / f"check/lurig/{name}.jpg"), *face) for name, *face in HARD]
    for showing in range(3):
        asks.append(0)
        for photo, kind, value in photos:
            table, image = start(kind), shown_again(photo, rng) if showing else photo
            table.loop.take(Throw(0, 0, tuple(table.reader.read(image)), image))
            if not table.view.result:
                asks[-1] += 1
                table.send(Correct(0, value))
            assert table.view.result.number == value
    assert asks[0] > asks[2] == 0


def test_a_secret_roll_teaches_nothing_even_once_it_is_revealed(start):
    table = start("2d6").send(BeginSecret(), "gm")
    image = np.hstack([odd_dice.photo_of(BRANDED, value, 10) for value in (6, 2)])
    table.loop.take(Throw(0, 0, tuple(table.reader.read(image)), image))
    table.send(Correct(0, 6), "gm")
    assert table.secret_view.result.number == 8
    table.send(commands.Reveal(1), "gm").wait()
    assert (table.logged()[-1].number, stored()) == (8, {})


def test_the_demo_teaches_nothing_even_if_a_real_tower_is_asked_to_correct_it(start, cli):
    assert cli("demo", "--fast", "--throws", "1", "--check", "d20", "--json").said("result")
    with pytest.raises(commands.Refused):
        start("d20").send(OnRoll(1, Correct(0, 1)))
    assert stored() == {}


def test_a_fast_run_has_learned_each_throw_before_the_next(cli, tmp_path):
    odd_dice.save_faces(RED, tmp_path / "throws", {1: 4, 2: 9})
    run = cli("run", "--camera", tmp_path / "throws", "--check", "d12", "--fast", "--json")
    assert [each["dice"][0].get("name") for each in run.said("throw")] == [None, "red d12 #1"]


def blue(kind, ink):
    die = plain_die(kind, Colour.BLUE)
    return replace(die, material=replace(die.material, ink=np.array(ink, np.float32)))


def test_two_blue_sets_name_their_owners_and_a_renamed_die_keeps_its_owner(start, cli):
    ada, bo = blue(Kind.D12, WHITE), blue(Kind.D12, GOLD)
    table = start("auto")
    for design, player in ((ada, "Ada"), (bo, "Bo")):
        land(table, design, (5, 0)).send(ClaimDice(player))
    cli("taught", "rename", "blue d12 #2", "Goldie")
    for design, value in ((ada, 3), (bo, 8), (ada, 10), (bo, 2)):
        land(table, design, (value, value * 30))
    assert [each.player for each in table.logged()[-4:]] == ["Ada", "Bo", "Ada", "Bo"]


def test_a_full_box_lets_its_least_known_nameless_die_go(start, cli, monkeypatch):
    monkeypatch.setattr(gallery, "MAX_DICE", 2)
    table = land(land(start("free"), RED, (7, 0)), plain_die(Kind.D8, Colour.GREEN), (3, 0))
    cli("taught", "rename", "red d12 #1", "Lucky")
    land(table, plain_die(Kind.D20, Colour.YELLOW), (3, 0))
    assert list(stored()) == ["Lucky", "yellow d20 #1"]


def test_a_disk_that_fails_loses_no_roll_and_no_die_and_a_backup_holds_the_box(start, cli, tmp_path, monkeypatch):
    table = land(start("d12"), RED, (7, 0))
    known = stored()
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", lambda _: (_ for _ in ()).throw(OSError(28, "No space left on device")))
        assert land(table, RED, (3, 0)).view.result.number == 3
    assert "cannot learn its dice: No space" in str(table.view)
    assert stored() == known
    cli("backup", tmp_path / "b.zip")
    cli("taught", "forget", "red d12 #1")
    table.close()
    table.close = lambda: None
    assert (cli("restore", tmp_path / "b.zip").status, stored()) == (0, known)


def test_the_summary_doctor_and_misreads_show_where_the_reader_needed_help(start, cli, tmp_path):
    table = start("d6").send(commands.SetPlayer("Ada"))
    land(land(table, BRANDED, (6, 10)).send(Correct(0, 6)), BRANDED, (2, 0))
    table.send(BeginSecret(), "gm").throw("unreadable d6=1").send(Correct(0, 4), "gm")
    reader = cli("history", "--summary", "--json").lines[0]["reader"]
    assert (reader["dice"], reader["asked_share"]) == (2, 0.5)
    assert "asked about 1 (50.0%)" in "".join(each.detail for each in check_log(Paths.find()))
    assert cli("history", "--misreads", tmp_path / "out").out.startswith("Wrote 1 labelled picture to")
    labels = (tmp_path / "out/labels.jsonl").read_text()
    assert "Ada" not in labels and "#" not in labels and len(list((tmp_path / "out").iterdir())) == 2
    assert '"accepted": 1' in cli("score", tmp_path / "out", "--json").out


def test_a_fair_die_all_over_the_tray_is_not_biased_by_a_face_that_is_hard_to_read(start, cli):
    @cache
    def seen(value, place):
        image, at = bare_table(640, 480), (80 + 160 * place, 80 + 320 * (value % 2))
        lay(image, "d6", value, at, "blue", turn=value * 50 + place * 20, tilt=12, towards=place * 90)
        if value == 3:  # worn away
            cv2.circle(image, at, 26, image[at[1] + 24, at[0]].tolist(), -1)
        return Throw(0, 0, tuple(table.reader.read(image)), image)

    table = start("d6")
    for is_test in (False, True):
        if is_test:
            table.send(StartFairnessTest())
        for number in range(144):
            table.loop.take(seen(number % 6 + 1, number // 6 % 4))
    reports = cli("fairness", "--json").lines
    assert [(each["throws"], each["faces"][2]["count"]) for each in reports] == [(120, 0)] * 2
    assert all(each["text"].startswith("No verdict") for each in reports)
