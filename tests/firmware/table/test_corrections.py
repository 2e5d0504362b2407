import random
from contextlib import suppress

import pytest

from firmware.records.log.reader import Filter
from firmware.table import commands
from firmware.table.commands import Confirm, Correct, Refused, SetCheck, Undo
from firmware.table.view import Phase


def history(table):
    return [(each.id, each.number, each.status, each.replaces) for each in table.logged()]


def test_confirming_an_unsure_die(tables):
    table = tables("d11").throw("cocked d12=7")
    assert (table.view.dice[0].note, table.view.ask.text) == ("cocked", "The d12 is cocked")
    (die,) = table.press("It is 7").logged(pictures=True)[0].dice
    assert (die.source, die.value, die.confidence, die.picture[:2]) == ("confirmed", 7, 0.5, b"\xff\xd8")


def test_setting_an_unsure_die_with_the_buttons(tables):
    table = tables("d11").throw("unreadable d12=1").press("Set value", "Up", "Choose")
    assert (table.view.phase, table.view.menu) == (Phase.REROLL, None)


def test_a_die_of_a_misread_kind_is_set_but_never_confirmed(tables):
    table = tables("d11").throw("unreadable d20=17")
    with pytest.raises(Refused, match="read as a d20"):
        table.send(Confirm())
    (die,) = table.send(Correct(0, 11)).logged()[0].dice
    assert (die.kind, die.value, die.read_as, die.source) == ("d12", 11, 17, "corrected")


def test_people_can_say_which_twin_is_which(tables):
    table = tables("d8 vs d8").throw("d8=6", "d8=3").send(Confirm(1)).send(Confirm(0))
    assert table.view.result.quality == 3


def test_a_twelve_corrected_to_two_settles_the_check(tables):
    table = tables("d11").throw("d12=12").send(Correct(0, 2))
    assert (table.view.reroll, table.view.result.success, table.view.opportunities) == (False, False, ())


def test_a_two_corrected_to_twelve_opens_it_again_and_keeps_the_original(tables):
    table = tables("d11").throw("d12=2").press("Correct", "12")
    assert (table.view.reroll, table.view.result, table.view.recent) == (True, None, ())
    assert table.said("withdrawn") == [{"event": "withdrawn", "roll": 1, "reason": "corrected"}]
    assert history(table.throw("d12=9")) == [(1, 2, "corrected", None), (2, 9, "standing", 1)]


def test_correcting_the_start_of_a_chain_cuts_it_and_can_mend_it(tables):
    table = tables("d11").throw("d12=12").throw("d12=12").throw("d12=7").send(Correct(0, 2))
    assert (table.view.result.number, table.view.result.chain, table.view.result.mark) == (2, 0, "corrected")
    assert (table.send(Correct(0, 12)).view.result.number, table.view.result.chain) == (7, 2)


@pytest.mark.parametrize("command", [Correct(0, 13), Correct(1, 3), Correct(-1, 3), Confirm()])
def test_a_correction_that_makes_no_sense_changes_nothing(tables, command):
    table = tables("d11").throw("d12=7")
    with pytest.raises(Refused):
        table.send(command)
    assert history(table) == [(1, 7, "standing", None)]


def test_undo_takes_back_one_throw_at_a_time(tables):
    table = tables("d11").throw("d12=3").throw("d12=12").throw("d12=7").press("Undo")
    assert table.view.reroll
    assert table.press("Undo").view.result.number == 3
    assert history(table.press("Undo")) == [(1, 3, "undone", None), (2, 7, "undone", None)]
    with pytest.raises(Refused):
        table.send(Undo())
    assert table.throw("d12=5").view.result.roll == 3


def test_undoing_a_correction_gives_the_old_result_a_new_id(tables):
    table = tables("d11").throw("d12=3").send(Correct(0, 8)).send(Undo())
    assert [(each.id, each.number) for each in table.logged(which=Filter(standing=True))] == [(3, 3)]
    assert [line["die"]["value"] for line in table.said("corrected") if line["undone"]] == [8]


def test_undo_brings_back_a_cancelled_chain_and_the_check_before(tables):
    table = tables("d11").throw("d12=12").send(SetCheck("2d6")).send(Undo())
    assert (table.view.check.text, table.view.reroll) == ("d11 average", True)


@pytest.mark.parametrize("seed", range(6))
def test_whatever_people_do_the_log_and_the_announcements_agree(tables, seed):
    rng = random.Random(seed)
    checks = ["d11", "d11", "d8 vs d12", "red d8 vs blue d8", "free", "2d8!", "3d8kh2"]
    settings = (
        f"[house]\neffect_modifier = 1\n[table]\nplayers = ['A']\n[convention]\nenabled = {str(seed > 4).lower()}"
    )
    table, events = tables(settings=settings), []

    def any_die():
        sides = rng.choice([8, 12])
        return (
            f"{rng.choice(['', '', '', 'cocked '])}{rng.choice(['red', 'blue'])} d{sides}={rng.choice([1, 2, sides])}"
        )

    moves = [
        lambda: table.throw(*(any_die() for _ in range(rng.choice([0, 1, 1, 1, 2, 3])))),
        lambda: table.send(commands.Press(rng.randrange(4))),
        lambda: table.send(commands.Choose(rng.randrange(6))),
        lambda: table.send(Correct(rng.randrange(3), rng.choice([1, 2, 8, 12]))),
        lambda: table.send(rng.choice([Undo(), Undo(), Confirm(), commands.LeaveOut(), commands.Cancel()])),
        lambda: table.send(rng.choice([SetCheck(rng.choice(checks)), commands.SetPlayer(rng.choice("AB"))])),
        lambda: table.send(commands.TypeFaces((rng.choice([2, 8, 12]),))),
        lambda: table.wait(rng.choice([1, 50])),
    ]
    for step in range(400):
        with suppress(Refused):
            rng.choices(moves, [5, 5, 2, 2, 3, 1, 1, 0.3])[0]()
        lit = [event.state == "on" for event in table.events if event.event == "led"]
        assert table.view.reroll == (lit or [False])[-1]
        assert not any(notice.fault for notice in table.view.notices)
        if step % 100 == 99:
            events += table.events
            table = tables()
    announced = [event.record.id for event in events if event.event == "result"]
    withdrawn = {event.roll for event in events if event.event == "withdrawn"}
    assert announced == [each.id for each in table.logged()] == list(range(1, len(announced) + 1))
    assert withdrawn == {each.id for each in table.logged() if each.status != "standing"}
    assert len(announced) > 10
    for each in table.logged():
        check = table.tower.settings.rulebook.parse(each.check)
        dice = [die for die in each.dice if die.use in ("counted", "dropped")]
        check = check.for_dice([die.kind for die in dice])
        assert check.outcome({die.slot: die.value for die in dice}).data == each.outcome
