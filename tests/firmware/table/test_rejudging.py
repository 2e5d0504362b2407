"""A roll is what was asked, by whom, and the faces. The table and the history judge it afresh in the same way."""

import sqlite3
from contextlib import closing

import pytest

from engine.effects import Effect
from firmware.table.commands import Correct, OnRoll, PickEffect, Refused, SetCheck, SetPlayer, Undo, Void

PARTY = """
[table]
players = ["Ada", "Bo", "Cy"]
[house]
effect_modifier = 1
[characters.Ada]
climb = "+2"
sneak = "adept +1"
[characters.Bo]
climb = "-1"
"""


def standing(table):
    return [(each.player, each.check, each.success) for each in table.logged() if each.status == "standing"]


def reminders(table):
    return [each.text for each in table.view.reminders]


def ada(tables, check="d11"):
    return tables(None, PARTY).send(SetPlayer("Ada")).send(SetCheck(check))


def with_effect(table, effect=Effect.TASK_EASIER):
    return table.throw("d12=12").throw("d12=4").send(PickEffect(0, effect))


@pytest.fixture(params=["table", "history", "history after a restart"])
def put_right(request, tables):
    """Changes the last roll, and gives the table."""

    def change(table, change):
        if request.param == "table":
            return table.send(type(change)(**vars(change) | ({"amend": True} if "amend" in vars(change) else {})))
        roll = table.view.result.roll
        table.send(SetPlayer("Cy"))
        table = tables() if "restart" in request.param else table
        assert table.send(OnRoll(roll, change)).view.player == "Cy"
        return table

    return change


@pytest.mark.parametrize(("player", "check"), [("Bo", "d11 average -1"), ("Cy", "d11 average")])
def test_the_right_player_rolls_with_their_own_skill(tables, put_right, player, check):
    table = put_right(ada(tables, "d11 climb").throw("d12=5"), SetPlayer(player))
    assert standing(table) == [(player, check, False)]
    assert standing(table.send(Undo())) == [("Ada", "d11 average +2", True)]


def test_a_roll_from_an_older_log_is_given_the_right_players_skill_too(tables):
    table = ada(tables, "d11 tough climb").throw("d12=9")
    with closing(sqlite3.connect(table.tower.paths.log)) as log, log:
        log.execute("UPDATE rolls SET asked = NULL")
    assert standing(tables().send(OnRoll(1, SetPlayer("Bo")))) == [("Bo", "d11 tough -1", False)]


def test_the_right_players_next_rolls_have_their_own_skill_too(tables):
    table = ada(tables, "d11 climb").throw("d12=5").press("Menu", "Wrong player", "Bo").throw("d12=5")
    assert standing(table) == [("Bo", "d11 average -1", False)] * 2


def test_a_half_done_roll_takes_its_new_players_skill(tables):
    table = ada(tables, "d11 climb").throw("d12=12").send(SetPlayer("Bo")).throw("d12=5")
    assert standing(table) == [("Bo", "d11 average -1", False)]


def test_a_skill_that_the_right_player_lacks_is_not_lent(tables, put_right):
    with pytest.raises(Refused, match="Bo has no sneak"):
        put_right(ada(tables, "sneak").throw("d6=4", "d10=3"), SetPlayer("Bo"))


@pytest.mark.parametrize(
    ("change", "after", "is_returned"),
    [
        (SetPlayer("Bo"), [("Bo", "d11 average", False)], True),
        (Void(), [], True),
        (SetCheck("1d12"), [("Ada", "1d12", None)], True),
        (SetCheck("d11 tough"), [("Ada", "d11 tough +1", False)], False),
        (Correct(0, 6), [("Ada", "d11 average +1", True)], False),
    ],
)
def test_an_effect_stays_with_a_roll_or_goes_back_to_its_player(tables, put_right, change, after, is_returned):
    table = put_right(with_effect(ada(tables)).throw("d12=5"), change)
    assert (standing(table)[1:], reminders(table)) == (after, ["Ada: Your next task is easier"] * is_returned)
    assert (standing(table.send(Undo()))[1:], reminders(table)) == ([("Ada", "d11 average +1", True)], [])


def test_the_right_player_spends_the_effect_that_they_had_then(tables, put_right):
    table = with_effect(tables("d11", PARTY).send(SetPlayer("Bo"))).send(SetPlayer("Ada")).throw("d12=5")
    table = put_right(table, SetPlayer("Bo"))
    assert (standing(table)[1:], reminders(table)) == ([("Bo", "d11 average +1", True)], [])


def test_an_effect_that_came_later_does_not_reach_back(tables):
    table = with_effect(ada(tables).throw("d12=5").send(SetPlayer("Bo"))).send(OnRoll(1, SetPlayer("Bo")))
    assert (("Bo", "d11 average", False) in standing(table), len(reminders(table))) == (True, 1)


@pytest.mark.parametrize("change", [SetPlayer("Cy", amend=True), SetCheck("d11 easy", amend=True)])
def test_putting_a_roll_right_leaves_a_turn_that_has_passed(tables, change):
    table = ada(tables).throw("d12=12").throw("d12=4").send(SetPlayer("Bo")).send(SetCheck("d20"))
    assert (table.send(change).view.player, table.view.check.text, len(table.logged())) == ("Bo", "1d20", 2)


@pytest.mark.parametrize("restart", [False, True])
def test_a_spent_effect_is_not_given_again(tables, restart):
    table = with_effect(ada(tables)).throw("d12=5")
    table = tables() if restart else table
    for effect in (Effect.NARRATE_ADVANTAGE, Effect.TASK_EASIER):
        assert (reminders(table.send(OnRoll(1, PickEffect(0, effect)))), table.logged()[0].effects) == ([], (effect,))
    assert table.throw("d12=5").view.result.number == 5


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("is_spent", [False, True])
def test_an_opportunity_that_is_flipped_and_flipped_back_gives_its_effect_once(tables, restart, is_spent):
    table = with_effect(ada(tables))
    table.throw("d12=5") if is_spent else table.send(SetPlayer("Bo"))
    for change in (Correct(1, 3), Correct(1, 4), PickEffect(0, Effect.TASK_EASIER)):
        table = tables() if restart else table
        table.send(OnRoll(next(each.roll for each in table.view.recent if each.chain), change))
    assert reminders(table) == ([] if is_spent else ["Ada: Your next task is easier"])


@pytest.mark.parametrize("change", [Void(), PickEffect(0, Effect.NARRATE_ADVANTAGE)])
def test_an_effect_is_not_given_back_once_its_own_roll_no_longer_gives_it(tables, change):
    assert reminders(with_effect(ada(tables)).throw("d12=5").send(OnRoll(1, change)).send(Void())) == []


def test_undo_says_when_it_would_take_back_an_edit_and_what_it_took_back(tables):
    table = ada(tables).throw("d12=3").throw("d12=8").send(OnRoll(1, Correct(0, 9)), "gm")
    assert "Undo" not in [each.label for each in table.view.buttons]
    assert "Ada's earlier roll. Failure: 3" in table.press("Undo edit").view.notices[0].text
    assert (table.view.undo, table.view.result.number) == ("Undo", 8)
