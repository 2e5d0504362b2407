import pytest

from firmware.table.commands import Correct, OnRoll, OpenMenu, Refused, SetCheck, SetPlayer, Stop, Undo, Void
from firmware.table.view import Choice, Code, Phase
from firmware.table.view_commands import Offer, SetWatchCode

BOOTH = "[convention]\nenabled = true"
SHORT = BOOTH + '\nd11_challenge = ["d11 easy # Climb", "d11 tough"]\n'


def test_the_attract_screen_shows_examples_that_are_never_rolls(tables):
    table = tables(settings=BOOTH)
    views = [table.wait(4).view for _ in range(6)]
    assert all(view.phase is Phase.ATTRACT and view.convention.example and not view.reroll for view in views)
    assert {view.check.system for view in views} == {"d11", "two-dice"}
    assert (table.logged(), table.said("result"), table.said("led")) == ([], [], [])


def play(table, *faces):
    for face in faces:
        table.throw(f"d12={face}")
    return table


def board(table):
    return [(each.place, each.name, each.score) for each in table.view.convention.leaders]


def test_a_visitor_who_just_throws_is_walked_through_a_challenge_to_a_score(tables):
    table = tables(settings=SHORT).throw("d12=4")
    assert (table.view.result.check, table.view.convention.marks) == ("d11 easy", (True, None))
    booth = play(table, 5).view.convention
    assert (booth.title, booth.lines, booth.take_home) == (
        "You scored 10",
        ("Passed 1 of 2.", "Number 1 of 1 today."),
        None,
    )
    assert "Things Get Better" in table.wait(3).view.convention.take_home.url
    booth = table.throw("d12=7", "d10=9").view.convention
    assert (booth.marks, booth.score, booth.take_home) == ((True, None, None, None, None), 7, None)


def test_most_visitors_meet_a_12_within_a_minute(tables):
    """Of five seconds a throw. Only a 12 adds a throw, so a challenge with none is as long as this one."""
    table, throws = tables(settings=BOOTH).press("Try d11"), 0
    while None in table.view.convention.marks:
        table, throws = table.throw("d12=5"), throws + 1
    assert throws * 5 <= 60 and 1 - (11 / 12) ** throws > 0.64


def test_the_leaderboard_shares_places_follows_corrections_and_lasts_the_day(tables):
    table = tables(settings=SHORT)
    play(table, 4, 10, 1, 1, 4, 10).send(SetPlayer("Ada"), "phone")
    assert board(table) == [(1, "Visitor 1", 20), (1, "Ada", 20), (3, "Visitor 2", 0)]
    play(table, 5, 1).send(Undo(), "phone").throw("d12=11")
    table.send(OnRoll(1, Correct(0, 1)), "phone").send(OnRoll(3, Void()), "phone")
    live, table = board(table), tables()
    assert live == board(table) == [(1, "Ada", 20), (1, "Visitor 4", 20), (3, "Visitor 1", 10)]
    assert board(play(table, 4, 1, 4, 1, 4, 1, 1, 1))[-1] == (7, "Visitor 8", 0)
    assert board(table.wait(86_400)) == []


def test_the_code_opens_the_towers_page_or_the_booths_own(tables):
    table = play(tables(settings=SHORT).send(SetWatchCode(Code("Watch", "http://127.0.0.1:8011/"))), 1, 1)
    assert table.press("Rules").view.code.url == "http://127.0.0.1:8011/rules"
    table = play(tables(settings=SHORT + 'rules_url = "https://rules.example/d11"'), 1, 1).wait(3)
    assert table.view.convention.take_home.url == "https://rules.example/d11"


def test_the_title_and_the_challenges_are_settings(tables, cli):
    table = tables(settings=SHORT + 'title = "Stand 12"\ntwo_dice_challenge = []')
    assert (table.view.convention.title, table.view.buttons[1].label) == ("Stand 12", "")
    assert [table.press("Try d11").view.convention.title, play(table, 3).view.convention.title] == ["Climb", "Roll 2"]
    for value, words in [
        ("2d6", "neither succeed nor fail"),
        ("d11 hardish", "hardish"),
        ("[]", "must be a challenge"),
    ]:
        assert words in cli("settings", "convention.d11_challenge", value).err


def test_a_tour_from_the_buttons_survives_a_fistful_of_dice(tables):
    table = tables(settings=BOOTH).press("Try two dice")
    assert table.view.prompt == "Throw a die of any size (difficulty) and a d10 (skill)"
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
        (["d12=5", "d20=1"], "d11 easy"),
        (["d20=5"], "d11 easy"),
        (["d4=1", "d6=1", "d8=1", "d10=1", "d12=12", "d20=1"], "d11 easy"),
        (["d8=1", "d10=2"], "d8 vs d10"),
        (["d12=1", "d10=2"], "d12 vs d10"),
    ],
)
def test_a_handful_starts_the_tour_that_it_fits_best(tables, dice, check):
    view = tables(settings=BOOTH).throw(*dice).view
    assert (view.result.check if view.result else view.check.text) == check


def test_only_a_button_or_a_die_that_counts_holds_a_visitor_to_a_tour(tables):
    table = tables(settings=BOOTH).throw("d10=1", "d10=2", "d10=3").throw("d12=5")
    assert table.view.result.check == "d11 easy"
    assert table.throw("d4=1", "d10=2").view.ask.reason == "wrong-kind"
    assert table.press("Start again", "Try two dice").throw("d12=5").view.prompt == "Throw a d10 (skill)"


def test_the_booths_own_check_comes_back_after_a_visitors_tour(tables):
    table = tables("2d6", BOOTH).press("Start again", "Try d11").throw("d12=5").wait(46)
    assert table.view.prompt == "Throw 2 × d6 to play"
    assert table.throw("d6=1", "d6=2").view.result.check == "2d6"
