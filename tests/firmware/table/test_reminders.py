import pytest

from engine.effects import Effect
from firmware.table.commands import (
    ApplyReminder,
    BeginSecret,
    Correct,
    DismissReminder,
    OnRoll,
    PickEffect,
    Refused,
    Reveal,
    SetCheck,
    SetPlayer,
    Undo,
)

HOUSE = "[house]\neffect_modifier = 2"


def after_picking(tables, effect, settings=""):
    table = tables("d11", settings).send(SetPlayer("Ada")).throw("d12=12")
    return table.throw("d12=8" if effect.opportunity == "better" else "d12=7").send(PickEffect(0, effect))


def reminders(table):
    return [(each.text, each.applied) for each in table.view.reminders]


def test_a_pick_is_logged_and_shown_on_that_players_next_check(tables):
    table = after_picking(tables, Effect.TASK_EASIER)
    assert table.logged()[0].effects == (Effect.TASK_EASIER,)
    table.send(SetPlayer("Bo")).throw("d12=3")
    assert reminders(table) == [("Ada: Your next task is easier", False)]
    assert reminders(table.send(SetPlayer("Ada"))) == [("Ada: Your next task is easier", True)]
    assert table.throw("d12=12").view.reminders
    assert (table.throw("d12=5").view.result.number, reminders(table)) == (5, [])


@pytest.mark.parametrize(("effect", "check"), [(Effect.TASK_EASIER, "+2"), (Effect.TASK_HARDER, "-2")])
def test_a_house_rule_gives_it_a_modifier_once(tables, effect, check):
    table = after_picking(tables, effect, HOUSE)
    assert table.view.check.text == f"d11 average {check}"
    table.throw("d12=5").throw("d12=5")
    assert [each.number for each in table.logged()[1:]] == [5 + int(check), 5]


def test_other_effects_stay_until_applied(tables):
    table = after_picking(tables, Effect.ATTACKER_ADVANTAGE, HOUSE).throw("d12=5")
    assert (table.view.result.number, len(table.view.reminders)) == (5, 1)
    table.send(SetCheck("d8 vs d10")).throw("d8=6").send(ApplyReminder(table.view.reminders[0].id)).throw("d10=4")
    assert (table.view.result.check, table.view.result.quality, reminders(table)) == ("d8 vs d10 +2", 6, [])


def test_dismissing_with_the_buttons(tables):
    table = after_picking(tables, Effect.NARRATE_ADVANTAGE).press("Menu", "Reminders", "Choose", "Dismiss")
    assert reminders(table) == []


def test_a_21st_reminder_is_refused_and_none_is_dropped(tables):
    table, pick = tables("d11"), PickEffect(0, Effect.NARRATE_ADVANTAGE)
    for _ in range(20):
        table.throw("d12=12").throw("d12=8").send(pick)
    kept = table.send(PickEffect(0, Effect.ALLY_EASIER)).view.reminders
    table.throw("d12=12").throw("d12=8").throw("d12=12").throw("d12=8")
    for command in (pick, OnRoll(21, pick)):
        with pytest.raises(Refused, match=r"20 reminders\. Dismiss one"):
            table.send(command)
    assert (table.view.reminders, [each.effects for each in table.logged()[20:]]) == (kept, [(None,)] * 2)
    assert len(table.send(DismissReminder(kept[5].id)).send(pick).view.reminders) == 20

    table.send(BeginSecret(), "gm").throw("d12=12").throw("d12=8").send(pick, "gm").send(Reveal(), "gm")
    assert (table.view.reminders[0], len(table.view.reminders)) == (kept[0], 21)


def test_a_damage_roll_or_a_cancelled_check_does_not_use_it_up(tables):
    table = after_picking(tables, Effect.TASK_EASIER, HOUSE).send(SetCheck("1d6")).throw("d6=3")
    assert table.view.result.number == 3
    assert table.send(SetCheck("d11")).throw("d12=12").press("Cancel").view.check.text == "d11 average +2"


def test_picking_again_correcting_or_undoing_takes_the_reminder_back(tables):
    table = after_picking(tables, Effect.TASK_EASIER).send(PickEffect(0, Effect.ALLY_EASIER))
    assert reminders(table) == [("Ada: The next ally to act has it easier", False)]
    assert len(reminders(table.send(Correct(1, 6)))) == 1
    assert reminders(table.send(Correct(1, 5))) == []
    table.send(Undo()).send(Undo()).send(Undo()).send(Undo())
    assert (reminders(table), table.logged()[-1].effects) == ([], (None,))


def test_only_the_opportunitys_own_effects_are_offered(tables):
    table = tables("d11").throw("d12=12").throw("d12=7")
    with pytest.raises(Refused, match="Things Get Worse"):
        table.send(PickEffect(0, Effect.TASK_EASIER))
    table.send(SetPlayer("Bo")).press("Pick effect", "Your next task is harder")
    assert reminders(table) == [("Your next task is harder", False)]


def test_reminders_player_and_check_survive_a_restart(tables):
    after_picking(tables, Effect.TASK_EASIER, HOUSE).send(SetCheck("d11 tough")).throw("d12=12")
    table = tables()
    assert (table.view.player, table.view.check.text, table.view.reroll) == ("Ada", "d11 tough +2", True)
    assert (table.throw("d12=8").view.result.success, reminders(table)) == (True, [])


@pytest.mark.parametrize("name", ["\x1b[2J", "x" * 41])
def test_names_stay_short_text(tables, name):
    with pytest.raises(Refused):
        tables().send(SetPlayer(name))
