"""The state of play that an earlier release saved. Each file was written by that release's own code."""

import pytest

from firmware.table.view import Phase
from tests.logs import unpack_saved_play

pytestmark = pytest.mark.parametrize("version", [1, 2])


def test_a_half_done_roll_goes_on_with_its_player_effect_and_unsure_die(tables, home, version):
    """Bo took "your next task is easier" at +1, threw a 12 under `leap`, and then a cocked 9."""
    unpack_saved_play(version, "half-done", home)
    table = tables()
    assert (table.view.phase, table.view.player, table.view.players) == (Phase.ASK, "Bo", ("Ada", "Bo"))
    assert [bool(die.picture) for die in table.view.dice] == [True, True]
    last = table.press("It is 9").logged()[-1]
    assert (last.player, last.check, last.success, last.opportunities) == ("Bo", "d11 tough +1", True, ["worse"])
    assert last.preset == ("leap" if version == 2 else "")
    assert tables().throw("d12=9").logged()[-1].check == "d11 tough"


def test_a_secret_roll_stays_secret(tables, home, version):
    """Under `d8 vs d10`, the d8 has shown 5."""
    unpack_saved_play(version, "secret", home)
    table = tables().throw("d10=7", at=3)
    assert (table.view.phase, table.said("result"), table.secret_view.result.quality) == (Phase.SECRET, [], 5)
