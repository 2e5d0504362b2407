"""One press says which die is new, or counts dice that were not seen thrown."""

from dataclasses import replace

import pytest

from firmware.table.commands import BeginSecret, EndSecret, Undo
from tests.cameras import Script
from tests.tables import TRAY, die
from vision.reader import Reader
from vision.tracking import Frame, Throw


def disputed(table, dice, *answers, flew=True):
    """An answer gives the places of its dice among `dice`, or the text of another die."""
    thrown = tuple(die(text, place) for place, text in enumerate(dice))
    sure = [replace(each, doubt=None, confidence=0.99) for each in thrown]
    answers = tuple(tuple(sure[x] if isinstance(x, int) else die(x, 9) for x in each) for each in answers)
    table.reader.dice = [*table.reader.dice, *thrown]
    table.loop.take(Throw(table.table.throws + 1, 0, thrown, TRAY, None if flew else (None,) * len(thrown), answers))
    return table


def totals(table):
    return [each.record.number for each in table.events if each.event == "result"]


@pytest.mark.parametrize(("press", "total"), [("The 7", 10), ("The 5", 8)])
def test_one_press_says_which_twin_is_new_and_the_other_die_stands(tables, press, total):
    table = disputed(tables("d8+d6"), ["d6=3", "mixed-up d8=7"], [1], ["d8=5"])
    assert (table.view.ask.text, totals(table)) == ("Which die is new?", [])
    assert totals(table.press(press)) == [total]
    assert table.said("corrected") == [], "no reading was wrong, so nothing is taught"


def test_undo_asks_again(tables):
    table = disputed(tables("d8"), ["mixed-up d8=7"], [0], ["d8=5"]).press("The 7").send(Undo())
    assert table.press("The 5").view.result.number == 5


def test_throwing_the_die_again_still_answers(tables):
    table = disputed(tables("d8+d6"), ["d6=3", "mixed-up d8=7"], [1], ["d8=5"]).throw("d8=1")
    assert (totals(table), table.view.answers) == ([4], ())


@pytest.mark.parametrize("check", ["2d6", "free"])
def test_one_press_counts_all_the_dice_of_a_gap(tables, check):
    table = disputed(tables(check), ["unseen d6=3", "unseen d6=4"], [0, 1])
    assert ([each["reason"] for each in table.said("ask")], totals(table)) == (["unseen"], [])
    assert totals(table.press("Count them")) == [7]


def test_not_thrown_brings_back_the_last_result_and_logs_nothing(tables):
    table = disputed(tables("d6").throw("d6=2"), ["unseen d6=3"], [0]).press("Not thrown")
    assert (table.view.result.number, table.view.ask, totals(table), len(table.logged())) == (2, None, [2], 1)
    assert totals(table.throw("d6=5")) == [2, 5]
    assert table.send(Undo()).view.result.number == 2


@pytest.mark.parametrize("check", ["d20", "auto", "free"])
def test_an_offer_that_is_ignored_does_not_hold_up_the_next_throw(tables, check):
    table = disputed(tables(check), ["unseen d6=3", "unseen d6=4", "unseen d6=1"], [0, 1, 2])
    assert totals(table.throw("d20=5")) == [5]


def test_no_answer_shows_a_secret_die(tables):
    table = tables("d8").send(BeginSecret(), "gm").throw("d8=5").send(EndSecret(), "gm")
    disputed(table, ["d6=1", "mixed-up d8=7"], [1], ["d8=5"])
    assert "5" not in " ".join(each.label + each.detail for each in table.view.answers)


def test_a_throw_during_a_stall_is_counted_with_one_press(tables):
    camera = Script().throw("d12=7")
    frames, table = list(camera.frames()), tables("d12", reader=Reader(), camera=camera)
    landed = camera.landings[0].frame
    for frame in frames[: landed - 8]:
        table.loop.see(frame)
    table.pipeline.restart()
    for frame in frames[landed + 5 :]:
        table.loop.see(Frame(frame.image, frame.time + 2))
    assert totals(table) == []
    assert totals(table.press("Count it")) == [7]
