from statistics import median

import pytest

from engine.effects import Effect
from firmware.table.commands import PickEffect, Refused, SetCheck, SetPlayer, TakeTurn, Undo
from tests import evening

PARTY = """
[table]
check = "d11 average"
players = ["Ada", "Bo", "Cy"]
[presets]
fireball = "d10 vs d8 +1"
[characters.Ada]
sneak = "adept +1"
lore = "poor"
charm = "virtuoso"
climb = "+2"
[characters.Bo]
smash = "virtuoso"
sneak = "average"
"""


def keys(table):
    return [each.label for each in table.view.buttons]


def turn(table, player, check, *dice):
    table.send(SetPlayer(player)).send(SetCheck(check))
    return table.throw(*dice) if dice else table


def test_each_players_last_check_comes_back_even_after_a_restart(tables):
    table = turn(tables(settings=PARTY), "Ada", "tricky vs sneak", "d8=3", "d10=4")
    turn(table, "Bo", "d11 tough", "d12=3")
    turn(table, "Cy", "fireball")
    table = tables()
    checks = [table.send(SetPlayer(name)).view.check for name in ("ada", "Bo", "Cy")]
    assert [(each.asked, each.text) for each in checks] == [
        ("tricky vs sneak", "d8 vs d10 +1"),
        ("d11 tough", "d11 tough"),
        ("fireball", "d10 vs d8 +1"),
    ]


@pytest.mark.parametrize(
    ("check", "player", "gets"),
    [
        ("sneak", "Bo", "any vs d6"),
        ("charm", "Bo", "any vs d12"),
        ("d8 vs d10", "Bo", "any vs d12"),
        ("sneak", "Cy", "d11 average"),
        ("d11 tough", "Bo", "d11 tough"),
    ],
)
def test_nobody_inherits_a_skill_on_their_first_turn(tables, check, player, gets):
    assert turn(tables(settings=PARTY), "Ada", check).send(SetPlayer(player)).view.check.text == gets


def test_a_check_called_before_its_player_is_named_is_theirs(tables):
    table = turn(tables(settings=PARTY), "Bo", "2d6", "d6=1", "d6=2")
    turn(table, "Ada", "d11 easy", "d12=5").send(SetCheck("d11 tough")).send(SetPlayer("Bo"))
    assert table.throw("d12=5").view.result.check == "d11 tough"
    assert table.send(SetPlayer("Ada")).view.check.text == "d11 easy"


def test_one_press_passes_the_turn_and_one_more_picks_a_skill(tables):
    table = turn(tables(settings=PARTY), "Cy", "d11", "d12=5").press("Ada's turn")
    assert keys(table) == ["sneak", "lore", "charm", "Menu"]
    assert [row.label for row in table.press("Menu").view.menu.rows[:3]] == ["Next player", "d11", "climb"]
    table.press("Back", "sneak").throw("d6=4", "d10=3").throw("d12=11", "d10=10")
    assert [(each.player, each.preset, each.check, each.quality) for each in table.logged()[1:]] == [
        ("Ada", "sneak", "d6 vs d10 +1", 4),
        ("Ada", "sneak", "d12 vs d10 +1", 11),
    ]


def test_a_modifier_skill_offers_the_other_difficulties_and_is_logged_by_name(tables):
    table = tables(settings=PARTY).send(SetPlayer("Ada")).press("Menu", "climb")
    assert (table.view.check.text, keys(table)) == ("d11 average +2", ["easy", "challenging", "tough", "Menu"])
    (roll,) = table.wait(1).press("tough").throw("d12=8").logged()
    assert (roll.preset, roll.check, roll.success) == ("climb", "d11 tough +2", True)
    table.send(SetPlayer("Bo")).send(SetPlayer("Ada"))
    table.press(*["Menu"] * ("Difficulty" not in keys(table)), "Difficulty", "easy")
    assert table.view.check.asked == "d11 easy climb"


def test_the_check_menu_starts_with_skills_and_then_recent_checks(tables):
    table = turn(tables(settings=PARTY), "Bo", "2d6 # Axe", "d6=1", "d6=2").press("Check")
    assert [row.label for row in table.view.menu.rows[:4]] == ["smash", "sneak", "2d6 # Axe", "fireball"]


def test_taking_a_turn_is_one_step_and_waits_for_a_half_done_roll(tables):
    table = turn(tables(settings=PARTY), "Ada", "d11", "d12=12")
    with pytest.raises(Refused, match="half done"):
        table.send(TakeTurn("Bo", "smash"))
    table.throw("d12=4").send(TakeTurn("Bo", "smash"))
    assert (table.view.player, table.view.check.text) == ("Bo", "any vs d12")
    assert (table.send(Undo()).view.player, table.view.result.number) == ("Ada", 4)


def test_an_allys_effect_is_offered_as_the_turn_passes_and_one_press_takes_it(tables):
    table = turn(tables(settings=PARTY + "[house]\neffect_modifier = 1"), "Ada", "d11", "d12=12").throw("d12=4")
    assert not table.send(PickEffect(0, Effect.ALLY_EASIER)).view.reminders[0].offer
    assert keys(table.press("Bo's turn"))[0] == "Take easier"
    table.throw("d12=5").press("Cy's turn", "Take easier").throw("d12=5")
    assert ([each.number for each in table.logged()[1:]], table.view.reminders) == ([5, 6], ())


@pytest.mark.parametrize(("kind", "habits"), [("two-dice", False), ("mixed", False), ("d11", True)])
def test_a_turn_of_the_scripted_evening_takes_a_median_of_two_presses(tables, kind, habits):
    turns = list(evening.script(kind, 1, habits))
    presses = evening.AtTheButtons(tables(settings=evening.SETTINGS)).play(turns, seed=1)
    repeats = evening.in_repeats(presses, turns)
    assert len(presses) == 100 and median(presses) <= 2
    assert repeats and not any(repeats)
