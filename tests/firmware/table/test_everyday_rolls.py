"""What the table adds to everyday notation: late advantage, Fudge dice, and the words of the view."""

from dataclasses import replace

import pytest

from firmware.inputs.keyboard import command_for
from firmware.records.fairness.tally import tallies
from firmware.table.commands import AddAdvantage, Correct, OnRoll, Refused, SetCheck, SetPlayer, TakeTurn, TypeFaces
from tests.tables import TRAY, die
from vision.tracking import Throw


def standing(table):
    return [(each.check, each.number) for each in table.logged() if each.status == "standing"]


def test_one_press_adds_advantage_to_that_roll_alone(tables):
    table = tables("sword", settings='[presets]\nsword = "attack +5 vs 15; 1d8"').throw("d20=4", "d8=6")
    assert table.press("Advantage").view.prompt == "Throw a d20"
    result = table.throw("d20=13").view.result
    assert (result.preset, result.headline, [part.number for part in result.parts]) == ("sword", "Success", [6])
    assert standing(table) == [("attack +5 adv vs 15; 1d8", 18)]
    assert (table.view.extras, table.view.check.text) == ((), "attack +5 vs 15; 1d8")


@pytest.mark.parametrize("command", [command_for("dis"), SetCheck("d20 dis", amend=True)])
def test_late_disadvantage_keeps_the_lower(tables, command):
    table = tables("d20").throw("d20=14").send(command).throw("d20=3").throw("d20=9")
    assert standing(table) == [("1d20 dis", 3), ("1d20", 9)]


@pytest.mark.parametrize("way_out", ["Cancel", "Undo", "restart", "another check"])
def test_advantage_pressed_by_mistake_loses_no_roll(tables, way_out):
    table = tables("d20+1").throw("d20=14").press("Advantage")
    if way_out == "restart":
        table = tables().press("Cancel")
    else:
        table.send(SetCheck("2d6")) if way_out == "another check" else table.press(way_out)
    assert standing(table) == [("1d20+1", 15)]


@pytest.mark.parametrize("command", [SetPlayer("Bo"), TakeTurn("Bo", "d11")])
def test_passing_the_turn_while_advantage_waits_loses_no_roll(tables, command):
    table = tables("d20+1", settings='[table]\nplayers = ["Ada", "Bo"]').send(SetPlayer("Ada")).throw("d20=14")
    table.send(AddAdvantage())
    with pytest.raises(Refused):
        table.send(command)
    table.press("Cancel").send(command)
    assert [(each.player, each.number) for each in table.logged() if each.status == "standing"] == [("Ada", 15)]


@pytest.mark.parametrize(
    ("check", "dice"), [("d20", ()), ("2d6", ("d6=1", "d6=2")), ("2x d20", ("d20=5",)), ("d20 adv", ("d20=1", "d20=2"))]
)
def test_advantage_is_refused_where_it_means_nothing(tables, check, dice):
    table = tables(check).throw(*dice) if dice else tables(check)
    assert not table.view.extras
    with pytest.raises(Refused, match="one d20"):
        table.send(AddAdvantage())


MINUS, BLANK, PLUS, FAINT = (0.97, 0, 0), (0, 0.97, 0), (0, 0, 0.97), (0.1, 0, 0.7)


def throw_cubes(table, *cubes):
    dice = tuple(replace(die(text, place), fudge=fudge) for place, (text, fudge) in enumerate(cubes))
    table.loop.take(Throw(table.table.throws + 1, 0, dice, TRAY))
    return table


def test_fudge_dice_are_read_and_a_d6_stands_in(tables):
    cubes = ("d6=1", MINUS), ("unreadable d6=1", BLANK), ("unreadable d8=4", PLUS), ("d6=5", (0, 0, 0))
    table = throw_cubes(tables("4dF+2"), *cubes)
    assert [each.face for each in table.view.dice] == ["−", "0", "+", "5"]
    assert (table.view.result.number, table.view.result.mark) == (3, "")
    assert table.send(Correct(2, -1)).view.result.number == 1


@pytest.mark.parametrize(
    ("cube", "reason", "button"),
    [
        (("unreadable d6=1", FAINT), "unreadable", "It is +"),
        (("cocked d6=1", MINUS), "cocked", "It is −"),
        (("d6=1", FAINT), "unreadable", "It is −"),
        (("unreadable d6=6", (0, 0, 0)), "unreadable", "It is +"),
    ],
)
def test_a_fudge_die_in_doubt_is_asked_about(tables, cube, reason, button):
    table = throw_cubes(tables("1dF"), cube)
    assert (table.view.ask.reason, table.logged()) == (reason, [])
    assert table.press(button).view.result.number == int(button[-1].replace("−", "-") + "1")


def test_a_fudge_die_is_no_d6_to_another_check_or_to_fairness(tables):
    assert throw_cubes(tables("1d6"), ("unreadable d6=1", MINUS)).view.ask.reason == "unreadable"
    table = throw_cubes(tables("1dF"), ("d6=1", MINUS), ("d6=1", PLUS))
    assert (table.view.ask.reason, [each.face for each in table.view.dice]) == ("too-many", ["−", "+"])
    assert throw_cubes(table, ("d6=1", BLANK)).view.result.number == 0
    with table.log.reader() as log:
        assert tallies(log) == []


def test_fudge_faces_can_be_typed_in_a_terminal(tables):
    assert tables("4dF").send(command_for("-1 0, +1 -1")).view.result.number == -1


def test_a_pool_is_drawn_sorted_with_a_running_count_and_commands_keep_the_landing_order(tables):
    view = tables("6d6 4+").throw("d6=2", "cocked d6=6", "d6=6", "d6=4").view
    drawn = sorted(view.dice, key=lambda each: each.position)
    assert [(each.value, each.mark) for each in drawn] == [(6, "hit"), (4, "hit"), (2, "miss"), (6, None)]
    assert ([each.value for each in view.dice], view.doubt.die) == ([2, 6, 6, 4], 1)
    assert (view.tally.count, view.tally.so_far) == ("3 of 6 dice", "2 hits so far")


def test_only_a_success_in_the_two_dice_system_has_a_number(tables):
    table = tables("d12 vs d10").throw("d12=1", "d10=10")
    assert (table.view.result.number, table.view.result.caption, table.view.result.remarks) == (1, "Quality", ())
    assert [each.has_number for each in table.throw("d12=12", "d10=10").view.recent] == [False, True]


def test_an_open_check_offers_five_difficulties_until_a_die_lands(tables):
    table = tables("any vs adept")
    offered = [(each.name, each.kind, each.chance, each.quality, each.best) for each in table.view.prospects]
    assert (len(offered), offered[2]) == (5, ("tricky", "d8", "65%", "3.7", "up to 8"))
    assert not table.throw("d6=3").view.prospects
    assert table.throw("d10=3").view.prospects


@pytest.mark.parametrize(
    ("text", "faces"),
    [
        ("d20+5 adv vs 15 # Axe", (3, 12)),
        ("6d10>=8", (1, 2, 3, 8, 9, 10)),
        ("2d6ro1kh1", (4, 1, 5)),
        ("(2d6+3)*2", (4, 2)),
        ("{1d8!,1d6!}kh1", (4, 6, 2)),
        ("d3+d66", (4, 3, 5)),
        ("d100<=45", (4, 7)),
        ("4dF", (0, -1, 0, 1)),
        ("2x 4d6kh3", (4, 2, 3, 1, 5, 6, 1, 1)),
        ("attack +5 vs 15; 1d8+3", (12, 4)),
        ("pf2 +7 dc 20", (12,)),
        ("blades 3", (4, 2, 2)),
        ("pbta +1", (4, 2)),
        ("coc 45 bonus", (30, 60, 4)),
        ("savage d8", (4, 2)),
        ("d11; 1d4", (4, 2)),
    ],
)
def test_each_notation_works_as_a_preset_and_can_be_corrected_after_a_restart(tables, cli, text, faces):
    table = tables("mine", settings=f'[presets]\nmine = "{text}"').send(TypeFaces(faces))
    first, value = table.view.result, table.view.dice[0].values[-2] if faces[0] else 1
    table = tables("d11").send(OnRoll(first.roll, Correct(0, value)))
    expected = cli("resolve", "mine", "--json", "--", value, *faces[1:]).lines
    assert [each.outcome for each in table.logged() if each.status == "standing"] == expected
    assert [each["outcome"] for each in cli("history", "--check", "mine", "--json").lines][-1:] == expected
    assert cli("history", "--summary").status == 0


def test_the_evenings_luck_counts_hits_parts_fudge_dice_and_criticals(tables, cli):
    table = tables()
    for text, faces in (
        ("4d6 4+ # Spears", (4, 5, 6, 6)),
        ("2x d20 vs 11", (11, 3)),
        ("d11; 1d4", (12, 8, 2)),
        ("attack +5 vs 16; 1d8", (20, 1)),
        ("4dF", (1, 1, 0, 1)),
    ):
        table.send(SetCheck(text)).send(TypeFaces(faces))
    (player,) = cli("history", "--summary", "--json").lines[0]["players"]
    luck = {key: tuple(player[key].values())[:3] for key in ("hits", "checks", "faces")}
    assert luck == {"hits": (1, 4, 2), "checks": (4, 3, 2.05), "faces": (4, 3, 0)}
    assert (player["criticals"], player["fumbles"], player["better"]) == (1, 0, 1)
    assert "4 hits in 1 pool, where the odds give 2.0: very lucky" in cli("history", "--summary").out


def test_a_label_stays_text_in_a_spreadsheet(tables, cli, tmp_path):
    tables("d11; 1d4 # a;=1+1").send(TypeFaces((12, 8, 2)))
    cli("history", "--export", tmp_path / "rolls.csv")
    assert all(text in (tmp_path / "rolls.csv").read_text() for text in ("a;'=1+1", ",better,"))


@pytest.mark.parametrize(
    "throws",
    [
        [("d10=6",), ("d10=3",), ("d10=4",)],
        [("d10=1", "d10=2"), ("d10=6",), ("d10=3",), ("d10=4",)],
        [("d10=4",), ("d100=60",), ("d10=9",), ("d100=30",)],
    ],
)
def test_plain_d10s_in_turn_stand_in_for_a_bonus_die(tables, throws):
    table = tables("coc 45 bonus")
    for dice in throws:
        assert not table.view.result
        table.throw(*dice)
    assert table.view.result.number == table.send(TypeFaces((6, 3, 4))).view.result.number == 34
