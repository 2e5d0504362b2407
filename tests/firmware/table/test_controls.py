import pytest

from firmware.table import commands
from firmware.table.activity import Activity
from firmware.table.commands import Act, Press, Refused
from firmware.table.view import Choice, Code, Panel, Phase
from firmware.table.view_commands import Offer, ShowCode

SETTINGS = '[table]\nplayers = ["Ada", "Bo"]\n[presets]\nfireball = "d10 vs d8 +1"'


@pytest.mark.parametrize(
    ("presses", "check"),
    [
        (["d11 tough"], "d11 tough"),
        (["fireball"], "d10 vs d8 +1"),
        (["Other two-dice", "d12", "vs d6", "d12 vs d6 +1"], "d12 vs d6 +1"),
        (["Other d11", "d11 easy", "Up", "Choose"], "d11 easy -1"),
        (["Other everyday", "3", "d8", "Back", "d4", "3d4+2"], "3d4+2"),
    ],
)
def test_picking_a_check_with_the_buttons(tables, presses, check):
    table = tables(settings=SETTINGS).press("Check", *presses)
    assert (table.view.check.text, table.view.menu) == (check, None)
    assert table.view.check.name == ("fireball" if "fireball" in presses else "")


def test_other_games_have_one_row_of_the_check_menu(tables):
    table = tables().press("Check")
    assert [row.label for row in table.view.menu.rows if row.label.startswith("Other")][3:] == ["Other games"]
    assert table.press("Other games", "Other blades", "blades 2").view.check.text == "blades 2"


def test_the_player_menu_starts_on_the_next_player(tables):
    table = tables(settings=SETTINGS)
    assert [table.wait(1).press("Menu", "Player", "Choose").view.player for _ in range(3)] == ["Ada", "Bo", "Ada"]


def test_a_throw_or_a_long_wait_closes_the_menu(tables):
    table = tables("d11")
    assert table.press("Menu").throw("d12=3").view.menu is None
    assert table.wait(1).press("Menu").wait(30).view.menu
    assert table.wait(30).view.menu is None


def test_a_code_stays_at_the_tower_and_goes_by_itself(tables):
    table = tables().send(ShowCode(Code("Pair", "http://tower/#secret")))
    assert table.view.code
    assert "#secret" not in str(table.view.to_json())
    assert table.wait(121).view.code is None


def test_an_offer_is_a_row_and_a_hold(tables):
    calls = []
    table = tables()
    table.send(Offer(Choice("Ping", table.delegated(lambda: calls.append(1))), held_button=3))
    table.press("Menu", "Ping").send(Press(3, held=True))
    assert (calls, table.view.menu) == ([1, 1], None)


class Counting(Activity):
    throws = closed = 0

    def panel(self):
        return Panel("counting", f"{self.throws} throws", buttons=(Choice("Done", Act("done")),))

    def on_throw(self, throw):
        self.throws += 1 // len(throw.dice)

    def act(self, action, value):
        self.done = True

    def close(self):
        self.closed += 1


@pytest.mark.parametrize("end", [lambda t: t.press("Done"), lambda t: t.press("Cancel"), lambda t: t.throw()])
def test_an_activity_borrows_the_tower_and_hands_it_back_even_if_it_fails(tables, end):
    activity = Counting()
    table = tables("d11").throw("d12=12").begin(activity).throw("d12=3")
    assert (table.view.panel.title, table.view.reroll, table.logged()) == ("1 throws", False, [])
    with pytest.raises(Refused):
        table.send(commands.Undo())
    assert (end(table).view.phase, activity.closed) == (Phase.REROLL, 1)


@pytest.mark.parametrize(
    "close",
    [
        lambda table: table.throw("d12=3"),
        lambda table: table.send(commands.TypeFaces((3,)), "phone"),
        lambda table: table.wait(46),
    ],
    ids=["a throw", "a phone", "time"],
)
def test_a_press_meant_for_a_menu_that_has_just_closed_is_no_undo(tables, close):
    table = close(tables("d11").throw("d12=7").press("Check"))
    assert table.wait(0.3).press("Undo").said("withdrawn") == []
    assert len(table.wait(1).press("Undo").said("withdrawn")) == 1


def test_two_presses_pass_the_turn_round_the_table(tables):
    table = tables("d11", SETTINGS)
    for _ in range(3):
        table.press("Menu", "Choose").throw("d12=7")
    assert [roll.player for roll in table.logged()] == ["Ada", "Bo", "Ada"]
