from dataclasses import replace

import numpy as np
import pytest

from firmware.board.paths import Paths
from firmware.records.backup.archive import write_backup
from firmware.records.backup.restoring import restore
from firmware.table.commands import (
    BeginSecret,
    Correct,
    CountWithheld,
    EndSecret,
    Refused,
    Reveal,
    SetCheck,
    SetPlayer,
    TypeFaces,
    Undo,
)
from firmware.table.view import Phase
from tests.tables import TRAY, die
from vision.tracking import Frame, Throw


def preview(table):
    table.loop.see(Frame(TRAY, table.now))
    return table.pipeline.preview


def test_nothing_of_a_secret_roll_is_public_until_it_is_revealed(tables):
    table = tables("d8 vs d10").send(BeginSecret(), "gm")
    heard, seen = len(table.events), len(table.views)
    table.send(SetCheck("d11 tough"), "gm").throw("d12=12").throw("d6=1").throw("d12=9").send(Correct(1, 10), "gm")
    assert (len(table.events), len(table.views), table.view.phase) == (heard, seen, Phase.SECRET)
    assert (table.logged(), preview(table)) == ([], None)
    assert (table.secret_view.secret, table.secret_view.result.number) == (True, 10)

    table.send(Reveal(), "gm")
    assert [event.event for event in table.events[heard:]] == ["result"]
    assert (table.view.result.number, table.view.check.text, table.secret_view) == (10, "d8 vs d10", None)
    assert [each.number for each in table.logged()] == [10]


@pytest.mark.parametrize("command", [Reveal(), Reveal(1), Undo(), TypeFaces((3,)), BeginSecret()])
def test_nobody_else_can_touch_it(tables, command):
    table = tables("d11").send(BeginSecret(), "gm").throw("d12=9")
    with pytest.raises(Refused):
        table.send(command, "player")
    assert table.logged() == []


def test_it_can_be_revealed_later_by_its_owner_alone(tables):
    table = tables("d11").send(BeginSecret(), "gm").throw("d12=9").press("End secret").throw("d12=2")
    assert [each.number for each in table.view.recent] == [2]
    table = tables()
    with pytest.raises(Refused):
        table.send(Reveal(1), "player")
    assert table.send(Reveal(1), "gm").view.result.number == 9
    with pytest.raises(Refused):
        table.send(Reveal(1), "gm")


def test_an_open_chain_waits_for_it(tables):
    table = tables("d11").throw("d12=12").send(BeginSecret(), "gm")
    assert not table.view.reroll
    table.throw("d12=3").send(Reveal(), "gm")
    assert (table.view.reroll, "3 against 6" in table.view.notices[0].text) == (True, True)
    assert table.throw("d12=8").view.result.chain == 1


def test_the_preview_stays_off_while_its_dice_may_lie_in_the_tray(tables):
    table = tables("d11")
    assert preview(table) is TRAY
    table.send(BeginSecret(), "gm").throw("d12=9").send(EndSecret())
    assert preview(table) is None
    assert preview(table.throw("d12=4", left_lying=True)) is None
    assert preview(table.throw("d12=4")) is TRAY


def test_a_restart_does_not_make_it_public(tables):
    tables("d11").send(BeginSecret(), "gm").throw("d12=12")
    table = tables().throw("d12=4")
    assert (table.said("throw"), table.said("led"), table.secret_view.result.chain) == ([], [], 1)


def test_a_die_that_lay_unread_at_the_end_stays_secret_and_is_not_lost(tables):
    table = tables("free").send(BeginSecret(), "gm").press("End secret").wait(60).throw("d6=4", flew=False)
    assert (table.said("throw"), table.logged()) == ([], [])
    assert table.send(Reveal(), "gm").view.result.number == 4


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("seen", ["d12=9", "covered d12=6", "d12=2"])
def test_a_die_that_did_not_fly_in_is_never_public_while_secret_ones_may_lie_there(tables, seen, restart):
    table = tables("d11").send(BeginSecret(), "gm").throw("d12=9").send(EndSecret()).wait(600)
    table = (tables() if restart else table).throw(seen, at=4, flew=False)
    assert (table.said("throw"), table.view.dice, table.logged(), preview(table)) == ([], (), [], None)
    assert "throw it again" in table.view.notices[0].text
    assert table.throw("d12=3", at=8).throw("d12=5", at=4, flew=False).view.result.number == 5


def test_one_owners_secret_die_is_not_shown_to_the_next(tables):
    table = tables("d11").send(BeginSecret(), "gm").throw("d12=9").send(EndSecret()).send(BeginSecret(), "other")
    assert table.throw("d12=9", at=4, flew=False).secret_view.dice == ()
    assert table.throw("d12=3", at=8).secret_view.result.number == 3


def test_a_public_dies_picture_has_none_of_the_secret_die_beside_it(tables):
    def picture(shade):
        table = tables("d11").send(BeginSecret(), "gm").throw("d12=9").send(EndSecret())
        image, thrown = TRAY.copy(), die("d12=4")
        image[10:50, 10:50], thrown = shade, replace(thrown, box=thrown.box.moved(36, 0))
        table.loop.take(Throw(2, 0, (thrown,), image))
        return table.view.dice[0].picture

    assert picture(0) == picture(255)


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize(("end", "public"), [(EndSecret(), []), (Reveal(), [9])])
@pytest.mark.parametrize("uncovered", ["d12=9", "covered d12=6"])
def test_a_secret_die_that_the_tracker_reports_again_is_no_throw(tables, end, public, uncovered, restart):
    table = tables("d11").send(BeginSecret(), "gm").throw("d12=9").send(end, "gm")
    table = (tables() if restart else table).throw(uncovered)
    assert (table.said("throw"), [each.number for each in table.logged()], preview(table)) == ([], public, None)
    assert table.throw("d12=9", at=3, left_lying=True).view.result.number == 9


def test_the_preview_stays_off_while_a_hand_hides_the_die(tables):
    table = tables("d11").send(BeginSecret(), "gm").throw("d12=9").send(EndSecret())
    hand, thrown = TRAY.copy(), die("d12=4", 4)
    hand[:70, :70], table.reader.dice = np.uint8([120, 150, 220]), [thrown]
    table.loop.take(Throw(2, 0, (thrown,), hand))
    assert (table.view.result.number, preview(table)) == (4, None)


def test_it_has_a_player_and_undo_does_not_void_what_was_revealed(tables):
    table = tables("d11").send(SetPlayer("Ada")).throw("d12=12").send(BeginSecret(), "gm").throw("d12=9")
    table.send(Reveal(), "gm")
    assert (table.view.latest.result.player, table.view.latest.result.number, table.view.reroll) == ("Ada", 9, True)
    with pytest.raises(Refused):
        table.send(Undo(), "gm")


def beside_a_secret_die(tables):
    """The tray has been seen since, with the secret 9 in it."""
    table = tables("d11").send(BeginSecret(), "gm").throw("d12=9").send(EndSecret())
    table.throw("d12=4", at=8, left_lying=True)
    return table


@pytest.mark.parametrize("face", [7, 9])
def test_a_die_that_was_not_seen_to_fly_is_offered_with_no_value_while_the_secret_die_lies_still(tables, face):
    table = beside_a_secret_die(tables).throw(f"d12={face}", at=4, flew=False, left_lying=True)
    assert (len(table.said("throw")), table.view.result.number, table.view.extras[0].asks) == (1, 4, True)
    assert table.press("Count it").view.result.number == face
    with pytest.raises(Refused):
        table.send(CountWithheld())


@pytest.mark.parametrize("seen", ["d12=9", "covered d12=6"])
def test_a_die_that_may_be_the_secret_one_moved_is_never_offered(tables, seen):
    table = beside_a_secret_die(tables).throw(seen, at=4, flew=False)
    assert (table.view.extras, "type it" in table.view.notices[0].text) == ((), True)
    with pytest.raises(Refused):
        table.send(CountWithheld())


@pytest.mark.parametrize("meanwhile", [TypeFaces((7,)), SetPlayer("Bo"), BeginSecret()])
def test_the_offer_lapses_when_play_moves_on(tables, meanwhile):
    table = beside_a_secret_die(tables).throw("d12=7", at=4, flew=False, left_lying=True).send(meanwhile, "gm")
    with pytest.raises(Refused):
        table.send(CountWithheld(), "gm")


@pytest.mark.parametrize("has_ended", [False, True])
@pytest.mark.parametrize("loss", ["restore", "damage", "both files"])
def test_the_tower_remembers_secret_dice_when_the_log_is_lost(tables, tmp_path, loss, has_ended):
    paths, table = Paths.find(), tables("d11").throw("d12=2")
    write_backup(paths, backup := tmp_path / "backup.zip")
    table.send(BeginSecret(), "gm").throw("d12=9")
    (table.send(EndSecret()) if has_ended else table).close()
    if loss == "restore":
        restore(paths, backup)
    else:
        for path in (paths.log, paths.data / "curtain.json")[: 1 + (loss == "both files")]:
            path.write_bytes(b"\xff" * 4096)
    table = tables().throw("d12=9", at=4, flew=False)
    assert (table.said("throw"), table.view.extras, preview(table)) == ([], (), None)
    assert preview(table.throw("d12=3", at=8)) is TRAY
    assert preview(tables()) is TRAY


def test_a_revealed_dies_picture_has_none_of_an_earlier_secret_die(tables):
    def picture(shade):
        table = tables("d11").send(BeginSecret(), "gm").throw("d12=9")
        image, thrown = TRAY.copy(), die("d12=4")
        image[10:50, 10:50], thrown = shade, replace(thrown, box=thrown.box.moved(36, 0))
        table.loop.take(Throw(2, 0, (thrown,), image))
        return table.send(Reveal(), "gm").view.dice[0].picture

    assert picture(0) == picture(255)
