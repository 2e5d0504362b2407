import pytest

from engine.text import parse_faces
from firmware.inputs.keyboard import command_for
from firmware.table.commands import Correct, Refused, SetCheck


def face(text):
    return parse_faces(text)[0]


def thrown(table):
    return table.view.result.check, table.view.result.working


def test_an_open_die_is_typed_with_its_kind_at_the_buttons_or_the_keyboard(tables):
    table = tables("any vs adept").press("Menu", "Type a face", "d12", "11").throw("d10=3")
    assert thrown(table) == ("d12 vs d10", "3 against 11")
    assert thrown(table.send(command_for("d4 = 2, 7"))) == ("d4 vs d10", "7 against 2")
    assert thrown(table.send(command_for("D10=2")).send(command_for("9"))) == ("d10 vs d10", "9 against 2")


@pytest.mark.parametrize(
    ("check", "throws", "die", "to", "result"),
    [
        ("any vs d10", [("d8=5", "d10=7")], 0, "d12=11", ("d12 vs d10", "7 against 11")),
        ("any vs d10", [("d8=5", "d10=7")], 0, "d10=5", ("d10 vs d10", "7 against 5")),
        ("any vs d10", [("d10=5",), ("d10=7",)], 0, "d8=5", ("d8 vs d10", "7 against 5")),
        ("any vs any", [("d8=5",), ("d6=2",)], 1, "d12=9", ("d8 vs d12", "9 against 5")),
        ("any vs d10", [("d10=7", "cocked d8=5")], 1, "d12=12", ("d12 vs d10", "7 against 12")),
        ("any vs d10", [("d10=7",), ("cocked d20=15",)], 1, "d12=3", ("d12 vs d10", "7 against 3")),
    ],
)
def test_a_correction_can_change_which_die_was_picked(tables, check, throws, die, to, result):
    table = tables(check)
    for dice in throws:
        table.throw(*dice)
    assert thrown(table.send(Correct(die, face(to)))) == result
    assert table.logged()[-1].check == result[0]


def test_correcting_the_kind_with_the_buttons_but_never_that_of_a_named_die(tables):
    table = tables("any vs d10").throw("d8=5", "d10=7").press("Correct", "difficulty d8: 5", "Die", "d6", "5")
    assert thrown(table) == ("d6 vs d10", "7 against 5")
    with pytest.raises(Refused, match="cannot be a d8"):
        table.send(Correct(1, face("d8=3")))


def test_a_roll_can_be_judged_again_under_an_open_check(tables):
    table = tables("d8 vs d10").throw("d8=8", "d10=7").send(SetCheck("any vs adept +1", amend=True))
    assert (table.view.result.check, table.view.result.quality, table.view.check.text) == (
        "d8 vs d10 +1",
        8,
        "any vs d10 +1",
    )


@pytest.mark.parametrize("check", ["d11 average", "free", "auto", "any vs any"])
def test_a_lone_unsure_die_is_still_asked_about_after_a_restart(tables, check):
    before = tables(check).throw("cocked d12=7").view
    table = tables()
    assert (table.view.ask, table.view.prompt) == (before.ask, before.prompt)
    assert [die.face for die in table.press("It is 7").view.dice] == ["7"]
