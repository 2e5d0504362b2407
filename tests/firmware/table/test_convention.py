import pytest

from firmware.table.commands import OpenMenu, Refused, SetCheck, Stop
from firmware.table.view import Choice, Phase
from firmware.table.view_commands import Offer

BOOTH = "[convention]\nenabled = true"


def test_the_attract_screen_shows_examples_that_are_never_rolls(tables):
    table = tables(settings=BOOTH)
    views = [table.wait(4).view for _ in range(6)]
    assert all(view.phase is Phase.ATTRACT and view.convention.example and not view.reroll for view in views)
    assert {view.check.system for view in views} == {"d11", "two-dice"}
    assert (table.logged(), table.said("result"), table.said("led")) == ([], [], [])


def test_a_visitor_who_just_throws_is_walked_through_a_challenge(tables):
    table = tables(settings=BOOTH).throw("d12=4")
    assert (table.view.result.check, table.view.convention.marks) == ("d11 easy", (True, None, None))
    table.throw("d12=12").throw("d12=5").throw("d12=11")
    assert (table.view.convention.title, table.view.convention.example) == ("You passed 2 of 3", False)
    assert table.throw("d4=1", "d10=3").view.convention.marks == (True, None, None)


def test_a_tour_from_the_buttons_survives_a_fistful_of_dice(tables):
    table = tables(settings=BOOTH).press("Try two dice")
    assert table.view.prompt == "Throw a d4 (difficulty) and a d10 (skill)"
    table.throw("d4=1", "d4=2", "d10=1", "d10=2", "d20=3")
    assert (table.view.ask.text, table.logged()) == ("Too many dice", [])


def test_it_resets_between_visitors(tables):
    table = tables(settings=BOOTH).throw("d12=12").wait(44)
    assert table.view.reroll
    assert (table.wait(2).view.phase, table.said("led")[-1]["state"]) == (Phase.ATTRACT, "off")
    assert table.throw("d12=4").view.result.chain == 0


def test_the_days_figures_survive_a_restart_and_start_again_tomorrow(tables):
    live = tables(settings=BOOTH).throw("d12=12").throw("d12=12").throw("d12=4").throw("d12=4").view.convention
    table = tables()
    for figures in (live, table.view.convention):
        assert (figures.rolls_today, figures.longest_chain) == (2, 2)
        assert {bar.label: bar.count for bar in figures.histogram if bar.count} == {"4": 2, "12": 2}
    assert table.wait(86_404).view.convention.rolls_today == 0


def test_the_menus_are_locked_but_a_paired_phone_can_set_a_check(tables):
    table = tables(settings=BOOTH).send(Offer(Choice("Switch off", Stop())))
    with pytest.raises(Refused):
        table.send(OpenMenu())
    assert table.send(SetCheck("2d6"), "phone").throw("d6=1", "d6=2").view.result.number == 3


@pytest.mark.parametrize(
    ("dice", "check"),
    [
        (["d12=5", "d6=1"], "d11 easy"),
        (["d20=5"], "d11 easy"),
        (["d4=1", "d6=1", "d8=1", "d10=1", "d12=12", "d20=1"], "d11 easy"),
        (["d8=1", "d10=2"], "d4 vs d10"),
    ],
)
def test_a_handful_starts_the_tour_that_it_fits_best(tables, dice, check):
    view = tables(settings=BOOTH).throw(*dice).view
    assert (view.result.check if view.result else view.check.text) == check


def test_only_a_button_or_a_die_that_counts_holds_a_visitor_to_a_tour(tables):
    table = tables(settings=BOOTH).throw("d10=1", "d10=2").throw("d12=5")
    assert table.view.result.check == "d11 easy"
    assert table.throw("d4=1", "d10=2").view.ask.reason == "wrong-kind"
    assert table.press("Start again", "Try two dice").throw("d12=5").view.ask.reason == "wrong-kind"


def test_the_booths_own_check_comes_back_after_a_visitors_tour(tables):
    table = tables("2d6", BOOTH).press("Start again", "Try d11").throw("d12=5").wait(46)
    assert table.view.prompt == "Throw 2 × d6 to play"
    assert table.throw("d6=1", "d6=2").view.result.check == "2d6"
