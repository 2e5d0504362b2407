"""The dice say what the roll is, and whose."""

from random import Random

import pytest

from engine.effects import Effect
from firmware.board.paths import Paths
from firmware.display.oled_picture import card_for
from firmware.inputs.keyboard import command_for
from firmware.outputs.terminal import Terminal
from firmware.remote.discord.message import message_of
from firmware.settings import load_settings, read_settings
from firmware.table.commands import (
    AddDetail,
    AskFor,
    BeginSecret,
    ClaimDice,
    Conditional,
    Correct,
    OnRoll,
    PickEffect,
    Press,
    Refused,
    SetCheck,
    SetPlayer,
    TakeTurn,
    Undo,
)
from firmware.table.view import Phase
from tests.tables import NOON

RED = '[table]\ndifficulty_dice = ["red"]\n'
OWNERS = RED + '[owners]\nAda = ["yellow"]\nBo = ["blue", "Old Faithful"]\n'
PARTY = OWNERS + '[characters.Ada]\nsneak = "adept +1"\nclimb = "+2"\n[characters.Bo]\nsneak = "average"\n'
BY_HAND = '[table]\nplayers = ["Ada", "Bo", "Cy"]\ndifficulty_dice = ["red"]\n'


def keys(table):
    return [each.label for each in table.view.buttons]


def standing(table):
    return [(each.player, each.check, each.working) for each in table.logged() if each.status == "standing"]


def play(table, throws):
    """Such as "red d8=5, blue d10=7; d12=3". Anything that starts with a capital is pressed."""
    for step in throws.split("; "):
        table.wait(1).press(step) if step[0].isupper() else table.throw(*step.split(", "))
    return table


def later(seconds):
    return {"wall": lambda: NOON + seconds}


@pytest.mark.parametrize(
    ("settings", "throws", "rolls"),
    [
        ("", "d12=7", [("d11 any", "7")]),
        ("", "d12=12; d12=12; d12=3", [("d11 any", "3")]),
        ("", "d8=5; d10=7", [("d8 vs d10", "7 against 5")]),
        ("", "d8=5; d12=12", [("d8 vs d12", "12 against 5")]),
        ("", "d20=20; d6=1, d6=2, d8=3", [("1d20", "20"), ("free", "1 + 2 + 3 = 6")]),
        ("", "red d8=5, blue d10=7; Blue d10", [("d10 vs d8", "5 against 7")]),
        ("", "d6=5, d6=2; Sum", [("free", "5 + 2 = 7")]),
        ("", "d6=5, d6=2; The 2", [("d6 vs d6", "5 against 2")]),
        (RED, "blue d10=7, red d10=5", [("d10 vs d10", "7 against 5")]),
        (RED, "red d12=12; blue d6=2", [("d12 vs d6", "2 against 12")]),
        (RED, "blue d8=3", [("free", "3")]),
        (RED, "orange/red d12=3; Difficulty; blue d4=3", [("d12 vs d4", "3 against 3")]),
        # Nothing is decided while a die is unsure.
        (RED, "red d8=5, cocked blue d10=7", []),
        (RED, "red d8=5, cocked blue d10=7; blue d10=2", [("d8 vs d10", "2 against 5")]),
        (RED, "red d8=5, cocked blue d10=7; It is 7", [("d8 vs d10", "7 against 5")]),
        (RED, "blue d12=5, unreadable d6=1; Menu; Leave out the unsure die", [("d11 any", "5")]),
        (RED, "cocked blue d12=5; red d6=1, blue d8=2", [("d6 vs d8", "2 against 1")]),
        # A whole new roll is not caught by one that is half done.
        (RED, "red d12=9; red d6=3, blue d10=4", [("d6 vs d10", "4 against 3")]),
        (RED, "blue d12=12; blue d12=3, red d12=2", [("d12 vs d12", "3 against 2")]),
        (RED, "blue d12=12; blue d20=3; Roll as d20", [("1d20", "3")]),
    ],
)
def test_auto_is_the_default_and_the_dice_say_what_the_roll_is(tables, settings, throws, rolls):
    table = play(tables(settings=settings), throws)
    assert [roll[1:] for roll in standing(table)] == rolls
    assert {each["check"] for each in table.said("check")} == {"auto"}
    assert not table.view.moved_on


def test_a_d11_lights_the_led_and_every_output_gives_what_it_passes(tables, capsys, cli):
    table = tables()
    table.attach(Terminal)
    assert table.throw("d12=12").view.reroll
    view = table.throw("d12=7").view
    assert table.said("result")[0]["outcome"] == {
        "success": None,
        "total": 7,
        "passes": ["easy", "average"],
        "opportunities": ["worse"],
    }
    assert [rung.passed for rung in view.result.ladder] == [True, True, False, False]
    assert (card_for(view).number, card_for(view).large) == ("7", "Passes average")
    assert "Passes easy, average" in capsys.readouterr().out
    assert "Passes easy, average" in message_of(table.logged()[0], "").body["embeds"][0]["description"]
    (player,) = cli("history", "--summary", "--json").lines[0]["players"]
    assert (player["checks"]["trials"], player["no_difficulty"]["got"], player["worse"]) == (0, 7, 1)


def test_typing_under_auto(tables):
    table = tables().send(command_for("12 8")).send(command_for("d8=5 d10=7")).press("Menu", "Type a face", "d20", "4")
    table.throw("cocked d8=3").send(command_for("6")).send(command_for("d4=1"))
    assert [check for _, check, _ in standing(table)] == ["d11 any", "d8 vs d10", "1d20", "d8 vs d4"]


def test_a_die_that_was_taken_for_another_kind_makes_another_roll(tables):
    table = tables(settings=RED).throw("blue d20=7").press("Menu", "Correct", "Die", "d12", "7")
    table.throw("red d8=5", "unreadable blue d20=15").press("Set value", "Die", "d10", "4")
    assert [roll[1:] for roll in standing(table)] == [("d11 any", "7"), ("d8 vs d10", "4 against 5")]


def test_an_answer_offers_to_remember_the_colour_and_undo_forgets_it(tables):
    table = tables(settings="# mine\n").throw("red d8=5", "blue d10=7")
    assert (table.said("ask")[0]["reason"], keys(table)) == ("undecided", ["Red d8", "Blue d10", "Sum", "Menu"])
    table = tables().press("Red d8", "Always red")
    assert load_settings(Paths.find().settings).table.difficulty_dice == ("red",)
    assert Paths.find().settings.read_text().startswith("# mine")
    assert table.throw("blue d6=5", "red d6=2").view.result.quality == 2
    assert table.send(Undo()).send(Undo()).throw("blue d6=5", "red d6=2").view.answers
    assert load_settings(Paths.find().settings).table.difficulty_dice == ()


@pytest.mark.parametrize("check", ["d10 vs d10 +1", "any vs d10 +1", "any vs any +1"])
def test_twins_go_by_the_difficulty_dice_or_else_by_one_press(tables, check):
    table = play(tables(check), "blue d10=7, red d10=3; Red d10")
    play(tables(check, RED), "blue d10=7, red d10=3")
    assert standing(tables()) == [("", "d10 vs d10 +1", "7 + 1 = 8 against 3")] * 2
    assert table.view.check.text == check


def test_owners_name_the_player_and_a_player_set_by_hand_stands_for_one_roll(tables):
    table = play(tables(settings=OWNERS), "yellow d12=3; red d8=1; blue d6=2; green d12=4; orange/yellow d12=5")
    play(table.send(SetPlayer("Ada")), "blue d12=12")
    table = play(tables(), "blue d12=6; blue d12=7; cocked yellow d12=9; It is 9")
    table.throw("yellow d12=8", name="Old Faithful")
    assert " ".join(player for player, *_ in standing(table)) == "Ada Bo Bo Bo Ada Bo Ada Bo"


@pytest.mark.parametrize(
    ("check", "throws", "roll"),
    [
        ("d11 tough", "blue d12=3", ("Bo", "d11 tough", "3 against 10")),
        ("sneak", "red d8=3, blue d6=4", ("Bo", "d8 vs d6", "4 against 3")),
        ("sneak", "red d8=3; blue d6=4", ("Bo", "d8 vs d6", "4 against 3")),
        ("sneak", "red d8=3; yellow d10=4", ("Ada", "d8 vs d10 +1", "4 + 1 = 5 against 3")),
        ("d11 easy climb", "blue d12=3", ("Bo", "d11 easy", "3 against 4")),
    ],
)
def test_under_a_named_check_the_new_players_skills_are_looked_up_afresh(tables, check, throws, roll):
    table = tables(settings=PARTY).throw("yellow d12=1").send(SetCheck(check))
    assert standing(play(table, throws))[1:] == [roll]


@pytest.mark.parametrize(("answer", "roll", "chain"), [("Ada's roll", "Ada", 1), ("New roll", "Bo", 0)])
def test_another_owners_die_completes_a_roll_only_after_an_ask(tables, answer, roll, chain):
    table = play(tables(settings=OWNERS), "yellow d12=12; blue d12=4")
    assert (table.said("ask")[0]["reason"], table.logged()) == ("other-owner", [])
    (record,) = tables().press(answer).logged()
    assert (record.player, record.chain, record.number) == (roll, chain, 4)


@pytest.mark.parametrize(
    ("check", "throws", "player"),
    [
        (None, "white d8=5; blue d10=7", "Bo"),
        (None, "white d8=5, blue d10=7; White d8", "Bo"),
        (None, "white d8=5, blue d10=7; Sum", "Ada"),
        (None, "yellow d8=5; blue d10=7; Ada's roll", "Ada"),
        ("d10 vs d10", "white d10=5, blue d10=7; White d10", "Bo"),
        ("d11", "white d8=5, blue d10=7; White d8", "Bo"),
    ],
)
def test_beside_a_difficulty_that_is_nobodys_the_skill_die_names_the_player(tables, check, throws, player):
    table = tables(settings=OWNERS.removeprefix(RED)).throw("yellow d12=1").send(SetCheck(check or "auto"))
    assert [each[0] for each in standing(play(table, throws))] == ["Ada", player]


def test_the_buttons_say_whose_the_last_dice_are(tables):
    table = play(tables(settings=BY_HAND), "red d8=1, green d6=2; Menu; Whose dice?; Bo")
    play(table, "pink d12=2; Menu; Whose dice?; New player: Pink; green d12=3")
    assert [player for player, *_ in standing(table)] == ["Bo", "Pink", "Bo"]
    table.throw("green d12=4", name="Moss").send(ClaimDice("Cy"))
    assert load_settings(Paths.find().settings).owners == {"Bo": ("green",), "Pink": ("pink",), "Cy": ("Moss",)}
    with pytest.raises(Refused, match="Bo's already"):
        table.throw("green d12=4").send(ClaimDice(None))
    with pytest.raises(Refused, match="secret"):
        table.send(BeginSecret(), "gm").throw("black d12=1").send(ClaimDice("Ada"), "gm")


def test_a_new_tower_sets_up_five_colours_in_two_presses(tables):
    table = play(tables(), "Set up dice; red d8=1; yellow d12=1; yellow d6=2")
    assert "Yellow's dice" in table.view.panel.warnings[0]
    play(table, "blue d4=1; green d6=2; cocked purple d8=2; Done; red d6=1, green d8=2")
    table = play(tables(), "purple d12=5")
    assert table.view.players == ("Yellow", "Blue", "Green", "Purple")
    assert standing(table) == [("Green", "d6 vs d8", "2 against 1"), ("Purple", "d11 any", "5")]


def test_setting_up_again_keeps_what_is_skipped_and_cancel_keeps_everything(tables):
    play(tables(settings=OWNERS), "Menu; Set up dice; black d6=1; Cancel; Menu; Set up dice; Keep; blue d6=1; Done")
    settings = load_settings(Paths.find().settings)
    assert (settings.table.difficulty_dice, settings.owners) == (("red",), {"Ada": ("blue",), "Bo": ("Old Faithful",)})


def test_owners_in_the_settings_as_people_type_them(tables, cli):
    tables(settings='[owners]\nAda = "Gray"\n')
    assert cli("settings", "owners.Bo", "pink, Old Faithful").status == 0
    assert tables().throw("grey d12=1").throw("pink d12=1").view.players == ("Ada", "Bo")
    assert [player for player, *_ in standing(tables())] == ["Ada", "Bo"]
    Paths.find().settings.write_text('[owners]\nAda = 3\nBo = ["red"]\nbo = ["blue"]\n')
    settings, mistakes = read_settings(Paths.find().settings)
    assert (settings.owners, [each.split()[0] for each in mistakes]) == ({"Bo": ("red",)}, ["owners.Ada", "owners.bo"])


def test_details_come_after_the_throw_in_any_order_and_leave_the_check_alone(tables):
    table = tables(settings=PARTY).throw("yellow d12=8")
    assert (keys(table), table.view.near_miss) == (["Details", "average", "Undo", "Menu"], "With climb: passes tough")
    table.press("Details", "tough", "climb").throw("yellow d12=2").press("Details", "More", "climb", "average")
    assert table.throw("red d8=5", "yellow d10=4").view.near_miss == "With sneak: success, quality 5"
    table.press("sneak").throw("red d8=5").throw("blue d6=4").press("sneak", "+1")
    logged = [(each.preset, each.check, each.success) for each in table.logged() if each.status == "standing"]
    assert logged == [
        ("climb", "d11 tough +2", True),
        ("climb", "d11 average +2", False),
        ("sneak", "d8 vs d10 +1", True),
        ("sneak", "d8 vs d6 +1", True),
    ]
    assert (table.view.check.text, table.view.moved_on) == ("auto", False)
    assert table.send(Undo()).view.result.success is False


def test_a_roll_of_auto_is_put_right_without_changing_the_tables_check(tables):
    table = tables(settings=PARTY).throw("yellow d12=8").send(SetCheck("d11 tough climb", amend=True))
    roll = table.throw("blue d12=2").view.recent[1].roll
    table.send(OnRoll(roll, SetPlayer("Bo")))
    assert (table.view.check.text, standing(table)[-1]) == ("auto", ("Bo", "d11 tough", "8 against 10"))
    assert play(table.send(SetCheck("d11")), "d12=12; d12=3").send(SetCheck("auto", amend=True)).view.result.chain == 1


def test_a_players_phone_adds_only_the_details_on_offer_to_its_own_roll(tables):
    table = tables(settings=PARTY).throw("yellow d12=8")
    for player, text in (("Bo", "d11 tough"), ("Ada", "d11 tough +9")):
        with pytest.raises(Refused, match="reaches only"):
            table.send(Conditional(AddDetail(text), player=player), "phone")
    assert table.send(Conditional(AddDetail("d11 tough"), player="Ada"), "phone").view.result.success is False


def test_my_turn_same_check_is_the_check_on_show(tables):
    table = tables(settings=PARTY).send(TakeTurn("Bo", "2d6")).send(TakeTurn("Ada", "sneak")).throw("d8=1", "d10=2")
    assert table.send(TakeTurn("Bo", same_check=True)).view.check.text == "any vs d6"
    with pytest.raises(Refused, match="Cy has no sneak"):
        table.send(TakeTurn("Cy", same_check=True))


@pytest.mark.parametrize(
    ("settings", "then", "roll", "check"),
    [
        (RED, lambda table: table.press("Roll as d8 vs d10"), "d8 vs d10", "d11 average"),
        ("", lambda table: table.press("Red d8"), "d8 vs d10", "d11 average"),
        ("", lambda table: table.send(SetCheck("d8 vs d10 +1")), "d8 vs d10 +1", "d8 vs d10 +1"),
        (RED, lambda table: table.send(SetCheck("auto")), "d8 vs d10", "auto"),
        ("", lambda table: table.send(SetCheck("2d6")), None, "2d6"),
        ("", lambda table: table.wait(200).send(SetCheck("d8 vs d10")), None, "d8 vs d10"),
    ],
)
def test_no_throw_is_wasted(tables, settings, then, roll, check):
    table = tables("d11 average", settings).throw("red d8=5", "blue d10=7")
    assert [die.face for die in table.view.dice] == ["5", "7"]
    assert ([each.check for each in then(table).logged()], table.view.check.text) == ([roll] * bool(roll), check)


def test_naming_the_difficulty_after_a_12_keeps_the_opportunity(tables):
    (roll,) = tables().throw("d12=12").send(SetCheck("d11 tough")).throw("d12=10").logged()
    assert (roll.check, roll.chain) == ("d11 tough", 1)


@pytest.mark.parametrize("restart", [False, True])
def test_an_old_difficulty_does_not_decide_a_whole_new_roll(tables, restart):
    table = tables("any vs adept").throw("d12=11")
    table = (tables(clock=later(1800)) if restart else table.wait(1800)).wait()
    assert "(11) is still waiting" in table.view.notices[0].text
    assert standing(table.throw("d6=3", "d10=4")) == [("", "d6 vs d10", "4 against 3")]
    assert [notice.text for notice in table.wait(9).view.notices] == []


def test_a_whole_new_throw_is_still_for_the_check_that_was_asked_for_once(tables):
    table = tables().send(AskFor("d8 vs d10 +1")).throw("d8=1").throw("d8=2", "d10=3")
    assert standing(table) == [("", "d8 vs d10 +1", "3 + 1 = 4 against 2")]


@pytest.mark.parametrize("restart", [False, True])
def test_a_waiting_difficulty_lapses_after_two_minutes_but_a_12_waits_for_the_evening(tables, restart):
    table = tables().throw("d8=5")
    assert (tables(clock=later(110)) if restart else table.wait(110)).view.phase is Phase.WAITING
    table = tables(clock=later(121)) if restart else table.wait(11)
    assert (table.view.phase, "lapsed" in table.view.notices[0].text) == (Phase.READY, True)
    assert table.throw("d12=12").wait(3600).view.reroll
    assert table.wait(5 * 3600).view.phase is Phase.READY
    assert table.send(Undo()).wait(1).throw("d12=2").view.result.chain == 1


@pytest.mark.parametrize(
    ("house", "meaning"),
    [("", "One difficulty up (challenging): failure"), ("[house]\neffect_modifier = 1", "-1 on this roll")],
)
def test_an_effect_stays_on_the_result_that_it_applies_to(tables, house, meaning):
    table = play(tables(settings=OWNERS + house), "yellow d12=12; yellow d12=3")
    play(table.send(PickEffect(0, Effect.TASK_HARDER)), "blue d12=7; yellow d6=1, yellow d6=2, yellow d6=3")
    assert [each.in_force for each in table.logged()] == [[], [], []]
    result = table.throw("yellow d12=7").press("average").view.result
    assert [(each.label, each.meaning) for each in result.in_force] == [("Harder", meaning)]
    assert meaning in result.summary and "HARDER" in card_for(table.view).heading
    assert (table.said("result")[-1]["in_force"], table.view.reminders) == (["task-harder"], ())
    assert tables().view.recent[0].in_force == result.in_force


def test_an_allys_effect_is_applied_after_the_throw(tables):
    table = play(tables(settings=OWNERS + "[house]\neffect_modifier = 1"), "yellow d12=12; yellow d12=4")
    table.send(PickEffect(0, Effect.ALLY_EASIER)).throw("yellow d12=5")
    assert "Take easier" not in [each.label for each in table.view.details]
    assert table.throw("blue d12=5").view.near_miss == "With the effect: passes average"
    view = table.press("Details", "Take easier").view
    assert (view.result.number, view.result.in_force[0].label, view.reminders) == (6, "Easier", ())
    assert len(table.send(Undo()).view.reminders) == 1


@pytest.mark.parametrize("check", [None, "d11", "free"])
def test_no_result_moves_the_buttons_that_pass_the_turn_and_undo(tables, check):
    table, random = tables(check, BY_HAND).send(SetPlayer("Ada")), Random(1)
    for _ in range(60):
        table.throw(*random.choice([["d12=12"], ["d12=5"], ["d20=4"], ["red d8=3", "blue d6=2"]]))
        if table.view.result and random.random() < 0.3:
            table.send(Correct(len(table.view.dice) - 1, 1))
        if table.view.result:
            assert keys(table)[1:] == [f"{table.view.next_player}'s turn", "Undo", "Menu"]
            table.send(Press(1))
    assert len(table.logged()) > 10


def test_under_auto_the_same_press_goes_on_round_the_table(tables):
    table = tables(settings=BY_HAND + '[characters.Bo]\na = "poor"\nb = "adept"\nc = "average"\n').send(
        SetPlayer("Ada")
    )
    assert [table.send(Press(1)).view.player for _ in range(3)] == ["Bo", "Cy", "Ada"]


@pytest.mark.parametrize(
    ("tens", "units", "notes"), [(40, 10, "As a d100: 40"), (0, 10, "As a d100: 100"), (40, 7, "")]
)
def test_a_sum_of_percentile_dice_says_where_a_d100_would_differ(tables, tens, units, notes):
    result = tables().throw(f"d10={units}", f"d100={tens}").view.result
    assert (result.number, "".join(result.remarks)) == (tens + units, notes)


def test_the_manuals_evening(tables):
    table = tables().press("Set up dice")
    for die in ("red d8=3", "yellow d12=4", "blue d10=2", "green d6=1", "purple d10=5"):
        table.throw(die)
    table.press("Done").throw("yellow d12=7").throw("red d8=5", "blue d10=4")
    assert table.view.near_miss == "With +1: success, quality 5"
    table.press("+1").throw("green d12=12").throw("green d12=3").press("Pick effect", "Your next task is harder")
    table.throw("red d12=9").throw("purple d10=10").throw("purple d6=1", "purple d6=2", "purple d6=3")
    assert [(each.player, each.summary) for each in table.throw("green d12=6").view.recent[::-1]] == [
        ("Yellow", "Passes average: 7."),
        ("Blue", "Success: 4 + 1 = 5 against 5. Quality 5."),
        ("Green", "Passes none: 3. Things Get Worse."),
        ("Purple", "Success: 10 against 9. Quality 9."),
        ("Purple", "Total: 1 + 2 + 3 = 6."),
        ("Green", "Passes average: 6. Harder. One difficulty up: passes easy."),
    ]
