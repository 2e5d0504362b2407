"""Players and presets are known by who and what they are; and an unsure die is settled on its own."""

import unicodedata

import pytest

from engine.effects import Effect
from firmware.table.commands import Confirm, ForgetPlayer, LeaveOut, PickEffect, Refused, SetCheck, SetPlayer

PRESETS = '[presets]\naxe = "2d6+3"\nsword = "2d6+3"'


@pytest.mark.parametrize("names", [("Ada", " ada"), ("Émile", "émile"), ("Zoë", unicodedata.normalize("NFD", "zoë"))])
def test_a_player_has_one_name_and_stays_without_having_rolled(tables, names):
    table = tables().send(SetPlayer(names[0])).send(SetPlayer("Bo")).send(SetPlayer(names[1]))
    assert (table.view.player, tables().view.players) == (names[0], (names[0], "Bo"))
    assert tables().send(ForgetPlayer(names[1])).view.players == ("Bo",)


def test_a_41st_added_player_is_refused_and_nobody_is_dropped(tables):
    table, names = tables(), [f"Player {number}" for number in range(40)]
    for name in names:
        table.send(SetPlayer(name))
    with pytest.raises(Refused, match=r"40 players .* Remove one"):
        table.send(SetPlayer("Ada"))
    assert table.send(SetPlayer("player 0")).view.players == tuple(names)
    assert table.send(ForgetPlayer("Player 39")).send(SetPlayer("Ada")).view.players == (*names[:39], "Ada")


def test_presets_with_one_formula_keep_their_own_names(tables, cli):
    tables(settings=PRESETS).send(SetCheck("Sword")).throw("d6=1")
    table = tables().throw("d6=2")
    assert (table.view.check.name, table.view.result.preset) == ("sword", "sword")
    assert table.send(SetCheck("2d6+3")).throw("d6=1", "d6=1").view.check.name == ""
    table.send(SetCheck("axe")).throw("d6=1", "d6=1")
    found = [[line["roll"] for line in cli("history", "--check", c, "--json").lines] for c in ("sword", "axe", "2d6+3")]
    assert found == [[1], [3], [1, 2, 3]]


def test_setting_the_check_that_is_on_show_counts_a_reminder_once(tables):
    table = tables("d11", "[house]\neffect_modifier = 1").throw("d12=12").throw("d12=2")
    table.send(PickEffect(0, Effect.TASK_EASIER))
    assert table.send(SetCheck(table.view.check.asked)).view.check.text == "d11 average +1"
    assert table.send(SetPlayer("Bo")).view.check.text == "d11 average"


@pytest.mark.parametrize("fifth", ["cocked d6=1", "unreadable d8=1"])
def test_leaving_out_a_fifth_die_settles_four(tables, fifth):
    table = tables("4d6kh3").throw("d6=6", fifth, "d6=5", "d6=4", "d6=3")
    assert (table.send(LeaveOut()) if table.view.doubt else table).view.result.number == 15


@pytest.mark.parametrize("check", ["free", "2d6"])
def test_one_unsure_die_is_left_out_at_a_time(tables, check):
    table = tables(check).throw("d6=6", "cocked d6=1", "cocked d6=2").send(LeaveOut())
    assert table.view.doubt.confirm == "It is 2"
    assert table.send(Confirm()).view.result.number == 8


def test_only_what_the_table_would_do_is_offered(tables):
    assert tables("d11").throw("cocked d8=3").view.doubt.confirm == ""
    assert tables("d11").throw("d12=7", "cocked d8=3").view.doubt is None


def test_the_units_of_a_d100_show_0(tables):
    table = tables("1d100")
    assert table.view.wanted[1].labels[-1] == "0"
    assert ([die.face for die in table.throw("d100=40", "d10=10").view.dice], table.view.result.number) == (
        ["40", "0"],
        40,
    )
    assert tables("1d10").throw("d10=10").view.dice[0].face == "10"
