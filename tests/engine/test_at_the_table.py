"""Whatever the engine accepts is refereed at the real table, from thrown dice."""

from collections import Counter
from random import Random

import pytest

from engine.effects import Effect
from engine.rulebook import parse
from engine.sorting import ThrownDie, next_turn, sort_dice
from firmware.table.commands import Correct, PickEffect, SetCheck, SetPlayer, TypeFaces
from tests.engine.expressions import seeded


def play(table, throws):
    for throw in throws.split(" | "):
        table.throw(*throw.split(", "))
    return table


@pytest.mark.parametrize(
    ("check", "throws", "outcome"),
    [
        ("d20+5 adv vs 15", "d20=3, d20=10", {"success": True, "total": 15}),
        ("d20 dis", "d20=20 | d20=1", {"total": 1, "natural": 1}),
        ("2d6ro<3", "d6=1, d6=2 | d6=1, d6=6", {"total": 7}),
        ("2d6rr1", "d6=1, d6=4 | d6=1 | d6=2", {"total": 6}),
        ("2d20ro1kh1", "d20=1, d20=5 | d20=4", {"total": 5}),
        ("d66", "d6=1, d6=2 | d6=3 | d6=5", {"total": 35}),
        ("d66 red blue", "blue d6=1, red d6=2", {"total": 21}),
        ("d100", "d10=7 | d100=40", {"total": 47}),
        ("d100", "d10=7 | d10=4", {"total": 74}),
        ("d100", "d10=1, d10=2 | d10=10 | d10=10", {"total": 100}),
        ("2d100kl1", "d10=9 | d10=1 | d10=2 | d10=3", {"total": 23}),
        ("d100+1d10", "d10=7 | d10=2 | d100=40", {"total": 49}),
        ("red d100", "blue d10=7, red d10=4", {"total": 47}),
        ("4dF", "d6=1, d6=3, d6=5, d6=6", {"total": 1}),
        ("1d6+1d3", "d6=6, d6=2 | d6=6 | d6=2", {"total": 7}),
        ("coc 45 bonus", "d100=70, d10=1, d100=0", {"success": True, "grade": "critical", "total": 1}),
        ("savage d8", "d6=6, d8=8 | d8=1, d6=5", {"success": True, "grade": "success", "total": 11, "raises": 1}),
        ("savage d6", "d6=2, d6=6 | d6=1", {"success": True, "grade": "success", "total": 7, "raises": 0}),
        ("d20 vs 9; 2d8", "d8=1, d20=9, d8=2", {"parts": [{"success": True, "total": 9}, {"total": 3}]}),
        ("2x 2d6kh1", "d6=1, d6=2, d6=3 | d6=1, d6=2 | d6=5, d6=4", {"parts": [{"total": 2}, {"total": 5}]}),
        ("free # Loot", "d6=1, d8=2", {"total": 3, "label": "Loot"}),
    ],
)
def test_thrown_dice_are_refereed(tables, check, throws, outcome):
    assert [result["outcome"] for result in play(tables(check), throws).said("result")] == [outcome]


@pytest.mark.parametrize(
    ("check", "throws", "thrown", "quality"),
    [
        ("any vs adept +1", "d10=4, d8=5", "d8 vs d10 +1", 5),
        ("any vs adept", "d12=3 | d10=4", "d12 vs d10", 3),
        ("any vs adept", "d10=4 | d4=3", "d4 vs d10", 3),
        ("any vs adept", "d10=3 | d10=4", "d10 vs d10", 3),
        ("any vs adept", "d10=9, d10=1 | d10=3 | d10=4", "d10 vs d10", 3),
        ("any vs adept", "d8=1, d6=1 | d20=1 | d6=2, d10=4", "d6 vs d10", 2),
        ("any vs adept", "d10=4, cocked d8=1 | d8=2", "d8 vs d10", 2),
        ("any vs blue d8", "blue d8=4 | blue d6=2", "d6 vs blue d8", 2),
        ("any vs blue d8", "blue d8=4, red d8=2", "d8 vs blue d8", 2),
        ("red vs blue", "blue d12=9, red d4=2", "red d4 vs blue d12", 2),
        ("red vs blue", "blue d6=6 | blue d8=1 | red d6=2", "red d6 vs blue d6", 2),
        ("red vs blue", "red/blue d6=1, blue d8=1 | d6=3 | d8=4", "red d6 vs blue d8", 3),
        ("any vs any", "d6=1, d8=1 | d8=3 | d6=4", "d8 vs d6", 3),
        ("tricky vs any", "d8=3 | d8=4", "d8 vs d8", 3),
        ("tricky vs any", "d4=4, d8=3", "d8 vs d4", 3),
    ],
)
def test_the_dice_choose(tables, check, throws, thrown, quality):
    table = play(tables(check), throws)
    assert [(each["check"], each["outcome"]["quality"]) for each in table.said("result")] == [(thrown, quality)]
    assert table.logged()[0].chance == float(parse(thrown).chance)
    assert table.view.check.text == parse(check).text


def test_an_open_die_outlasts_a_restart_and_can_be_corrected_and_judged_again(tables):
    tables("any vs adept").throw("d12=11")
    table = tables().throw("d10=7").send(Correct(0, 6))
    assert (table.view.result.check, table.view.result.number) == ("d12 vs d10", 6)
    assert not table.send(SetCheck("any vs adept -2", amend=True)).view.result.success


def test_an_open_check_takes_a_reminder(tables):
    table = tables("d11", settings="[house]\neffect_modifier = 1").send(TypeFaces((12, 8)))
    table.send(PickEffect(0, Effect.TASK_EASIER)).send(SetCheck("any vs adept")).throw("d8=5", "d10=4")
    assert (table.view.result.check, table.view.result.success) == ("d8 vs d10 +1", True)


def test_a_reroll_lights_the_led_and_marks_the_die(tables):
    table = tables("2d6ro1").throw("d6=4", "d6=1")
    assert (table.view.reroll, table.view.prompt) == (True, "Throw the d6 again")
    assert [die.again for die in table.view.dice] == [False, True]
    assert table.said("need")[-1]["reason"] == "reroll"
    table.throw("d6=1")
    assert [(die.use, die.again) for die in table.view.dice] == [("counted", 0), ("dropped", 1), ("counted", 0)]
    assert (table.view.reroll, table.view.result.number) == (False, 5)
    assert table.send(Correct(1, 2)).view.result.number == 6


def test_forty_dice_go_in_handfuls(tables):
    table = tables("40d6 3+")
    for left in (40, 28, 16):
        assert table.view.prompt == f"Throw {left} × d6"
        table.throw(*(f"d6={1 + n % 6}" for n in range(12)))
    assert table.throw(*["d6=6"] * 5).view.ask.reason == "too-many"
    assert table.throw(*["d6=6"] * 4).said("result")[0]["outcome"] == {"success": True, "hits": 28}


def test_advantage_remembered_after_the_throw_adds_a_d20_to_that_roll(tables):
    table = tables("attack +5 vs 15; 1d8").throw("d20=4", "d8=6")
    table.send(SetCheck("attack +5 adv vs 15; 1d8", amend=True))
    assert table.view.prompt == "Throw a d20"
    first, second = table.throw("d20=20").said("result")
    assert (second["replaces"], second["outcome"]["parts"][1]) == (first["roll"], {"total": 6})
    assert table.view.result.headline == "Critical"


def test_a_cube_in_doubt_under_fudge_is_asked_for_minus_blank_or_plus(tables):
    table = tables("3dF").throw("d6=1", "unreadable d6=4")
    assert [die.values for die in table.view.dice] == [(1, 2, 3, 4, 5, 6), (-1, 0, 1)]
    table.press("Set value", "+").press("Menu", "Type a face", "−")
    assert table.view.result.working == "-1 + 1 − 1 = -1"


def test_a_players_names_work_and_are_not_expanded_again_after_a_restart(tables):
    table = tables(settings='[presets]\nattack = "attack +5"\n[characters.Ada]\nsword = "attack adv vs 15"')
    table.send(SetPlayer("Ada")).send(SetCheck("sword")).throw("d20=9")
    assert tables().throw("d20=2").view.result.working == "9 + 5 = 14 against 15"


def test_the_order_of_dice_within_a_throw_never_matters():
    texts = [seeded(seed).text for seed in range(120)] + ["savage d6", "{2d6!,2d6!}kh1", "2x 1d6ro1+1d6"] * 10
    for seed, text in enumerate(texts):
        check, random, faces = parse(text), Random(seed), ({}, {})
        while needed := check.needs(faces[0]):
            slots = random.choice((next_turn(needed), random.sample(needed, random.randint(1, len(needed)))))
            dice = [(slot.kind, random.choice(slot.kind.faces)) for slot in slots]
            for own, order in zip(faces, (dice, dice[::-1]), strict=True):
                filled, _ = sort_dice([ThrownDie(kind) for kind, _ in order], check.slots(own), check.needs(own))
                own.update({slot.key: order[place][1] for place, slot in filled.items()})
            assert Counter(faces[0].values()) == Counter(faces[1].values()), text
        assert check.outcome(faces[0]).data == check.outcome(faces[1]).data, text
