"""A result that was thrown before anyone changed the player or the check, and any roll in the history."""

import pytest

from engine.effects import Effect
from firmware.table.commands import (
    BeginSecret,
    Correct,
    EndSecret,
    OnRoll,
    PickEffect,
    Refused,
    Reveal,
    SetCheck,
    SetPlayer,
    TypeFaces,
    Undo,
    Void,
)

SETTINGS = '[table]\nplayers = ["Ada", "Bo"]\n[house]\neffect_modifier = 1'


def rolls(table):
    return [(each.player, each.check, each.success, each.status) for each in table.logged()]


def test_the_wrong_check_is_put_right_with_the_buttons_and_undone(tables):
    table = tables("d11").throw("d12=7").press("Menu", "Wrong check", "Other d11", "d11 tough", "d11 tough +1")
    assert rolls(table) == [("", "d11 average", True, "corrected"), ("", "d11 tough +1", False, "standing")]
    assert (table.said("result")[-1]["replaces"], table.view.check.text) == (1, "d11 tough +1")
    assert rolls(table.send(Undo()))[1:] == [
        ("", "d11 tough +1", False, "undone"),
        ("", "d11 average", True, "standing"),
    ]


def test_the_wrong_player_gets_their_reminder_back_and_the_right_one_the_pick(tables):
    table = tables("d11", SETTINGS).send(SetPlayer("Ada")).throw("d12=12").throw("d12=2")
    table.send(PickEffect(0, Effect.TASK_EASIER)).throw("d12=12").throw("d12=5").send(PickEffect(0, Effect.TASK_HARDER))
    table.press("Menu", "Wrong player", "Bo")
    assert rolls(table)[1:] == [("Ada", "d11 average +1", True, "corrected"), ("Bo", "d11 average", False, "standing")]
    assert [each.text for each in table.view.reminders] == [
        "Ada: Your next task is easier",
        "Bo: Your next task is harder",
    ]
    assert (table.logged()[-1].effects, table.view.check.text) == ((Effect.TASK_HARDER,), "d11 average -1")


def test_keeping_other_dice_marks_them_afresh(tables):
    table = tables("2d20kh1").throw("d20=3", "d20=18").send(SetCheck("2d20kl1", amend=True))
    assert (table.view.result.number, [die.use for die in table.view.dice]) == (3, ["counted", "dropped"])


@pytest.mark.parametrize(
    ("check", "dice", "other"),
    [
        ("d8 vs d10", ["d8=1", "d10=2"], "d10 vs d6"),
        ("1d12", ["d12=12"], "d11"),
        ("2d6", ["d6=1", "d6=2"], "1d6"),
        ("1d6", ["d6=6"], "1d6!"),
    ],
)
def test_a_check_that_needs_other_dice_is_refused(tables, check, dice, other):
    table = tables(check)
    with pytest.raises(Refused, match="no result"):
        table.send(SetCheck(other, amend=True))
    with pytest.raises(Refused, match="other dice"):
        table.throw(*dice).send(SetCheck(other, amend=True))
    assert [each.status for each in table.logged()] == ["standing"]


@pytest.mark.parametrize(
    ("check", "dice", "other", "working"),
    [
        ("d8 vs d10", ["d8=1", "d10=2"], "d10 vs d8", "1 against 2"),
        ("red d8 vs blue d8", ["red d8=1", "blue d8=2"], "blue d8 vs red d8", "1 against 2"),
        ("free", ["d8=7", "d6=2"], "1d6+1d8+2", "2 + 7 + 2 = 11"),
        ("1d6+1d8+2", ["d8=7", "d6=2"], "free", "7 + 2 = 9"),
        ("1d12", ["d12=3"], "d11", "3 against 6"),
    ],
)
def test_the_same_dice_do_for_any_check_in_any_order(tables, check, dice, other, working):
    assert tables(check).throw(*dice).send(SetCheck(other, amend=True)).view.result.working == working


def test_faces_typed_under_free_take_the_kinds_of_the_right_check(tables):
    assert tables("free").send(TypeFaces((3, 5))).send(SetCheck("1d6+1d8+2", amend=True)).view.result.number == 10


def test_it_never_guesses_which_twin_is_which(tables):
    with pytest.raises(Refused, match="Which d8"):
        tables("2d8").throw("d8=1", "d8=5").send(SetCheck("d8 vs d8", amend=True))


def standing(table):
    return [(each.player, each.check, each.number) for each in table.logged() if each.status == "standing"]


@pytest.mark.parametrize(
    ("change", "after"),
    [
        (Correct(0, 9), [("Ada", "d11 average", 9)]),
        (SetPlayer("bo"), [("Bo", "d11 average", 3)]),
        (SetCheck("d11 easy +2"), [("Ada", "d11 easy +2", 5)]),
        (Void(), []),
    ],
)
def test_any_roll_is_put_right_on_its_own_evening_and_play_is_not_disturbed(tables, change, after):
    tables("d11", SETTINGS).send(SetPlayer("Ada")).throw("d12=3")
    table = tables("2d6").wait(86_400).throw("d6=1").send(OnRoll(1, change))
    assert (standing(table), table.view.check.text, table.view.player) == (after, "2d6", "Ada")
    assert (table.view.phase, table.view.latest) == ("waiting", None)
    with pytest.raises(Refused, match="undone or replaced"):
        table.send(OnRoll(1, change))
    assert standing(table.send(Undo())) == [("Ada", "d11 average", 3)]
    assert len({(each.time, each.evening) for each in table.logged()}) == 1


def test_an_old_roll_is_not_left_half_done(tables):
    with pytest.raises(Refused, match="another throw"):
        tables("d11").throw("d12=3").throw("d12=4").send(OnRoll(1, Correct(0, 12)))


def test_an_effect_is_picked_after_the_next_throw_and_goes_with_its_roll_after_a_restart(tables):
    table = tables("d11", SETTINGS).send(SetPlayer("Ada")).throw("d12=12").throw("d12=2")
    table.send(SetPlayer("Bo")).throw("d12=5").wait(1)
    table.press("Menu", "Pick an earlier effect", "Things Get Better", "Your next task is easier")
    assert ([each.text for each in table.view.reminders], table.view.unpicked) == (
        ["Ada: Your next task is easier"],
        (),
    )
    assert (table.logged()[0].effects, table.view.result.number) == ((Effect.TASK_EASIER,), 5)
    assert tables().send(OnRoll(1, Void())).view.reminders == ()


def test_only_its_owner_puts_a_secret_roll_right_and_nobody_hears(tables):
    table = tables("d11").send(BeginSecret(), "gm").throw("d12=3").send(EndSecret())
    with pytest.raises(Refused, match="no such roll"):
        table.send(OnRoll(1, Void()), "player")
    assert (table.send(OnRoll(1, Correct(0, 4)), "gm").said("result"), table.logged()) == ([], [])
    assert table.send(Reveal(), "gm").view.result.number == 4
