"""Settings and rolls from before ambiguous check text was refused keep their meaning."""

import json
import sqlite3
import tomllib
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import pytest

from firmware.board.paths import Paths
from firmware.settings import load_settings, read_settings, save_setting
from firmware.table.commands import Correct, SetCheck, TypeFaces

OLD = """[table]
check = "2d6>=6"
[convention]
d11_challenge = ["d11 easy", "3d6<=5 # Dodge"]
[presets]
pool = "3d6"
volley = "pool>=5 # 2d6>=6" # ours
loot = "1d6x6"
sixes = "3d6!>4"
ace = "1d6!>4"
[characters.Ada]
big = "small+1"
small = "2d6x2"
twice = "x2"
"""


@pytest.mark.parametrize("version", ["", "version = 1\n"])
def test_old_settings_are_respelled_and_saved_with_the_next_edit(tmp_path, version):
    (path := tmp_path / "settings.toml").write_text(version + OLD)
    settings = load_settings(path)
    assert (settings.table.check, settings.convention.d11_challenge[1]) == ("2d6cs>=6", "3d6cs<=5 # Dodge")
    assert list(settings.presets.values()) == ["3d6", "pool cs>=5 # 2d6>=6", "1d6*6", "3d6!cs>4", "(1d6!)>4"]
    assert settings.characters["Ada"] == {"big": "small+1", "small": "2d6*2", "twice": "*2"}
    with pytest.raises(ValueError, match="count hits or judge the total"):
        save_setting(path, "presets", "fresh", "2d6>=6")
    save_setting(path, "house", "doubles_quality", 0)
    assert load_settings(path) == settings
    assert "version = 2" in path.read_text() and "# ours" in path.read_text() and "1d6x6" not in path.read_text()


@pytest.mark.parametrize("commit", ["96ba123", "169aee2"])
def test_a_released_file_opens_whole_and_one_command_moves_it_to_auto(tables, cli, commit):
    """Each was made and then edited by that release's own `settings` command."""
    text = (Path(__file__).parent / f"records/released/settings-{commit}.toml").read_text()
    table = tables(settings=text).throw("d12=7")
    settings, mistakes = read_settings(Paths.find().settings)
    now, written = json.loads(json.dumps(asdict(settings))), tomllib.loads(text.replace("3d6>=5", "3d6cs>=5"))
    assert (mistakes, written.pop("version")) == ([], 1)
    assert {name: {key: now[name][key] for key in section} for name, section in written.items()} == written
    assert table.view.result.check == "d11 average"
    assert cli("settings", "table.check", "auto").status == 0
    table = tables().press("Menu", "Set up dice").throw("red d8=1").throw("blue d8=1").press("Done")
    result = tables().throw("red d8=5", "blue d10=7").view.result
    assert (result.player, result.check) == ("Ada", "d8 vs d10")
    assert load_settings(Paths.find().settings).presets == settings.presets


def test_version_2_refuses_ambiguous_text(tmp_path):
    (path := tmp_path / "settings.toml").write_text('version = 2\n[presets]\nloot = "1d6x6"')
    assert "1d6*6 or 1d6!" in read_settings(path)[1][0]
    path.write_text("[web]")
    with pytest.raises(ValueError, match="multiply or explode"):
        save_setting(path, "presets", "loot", "1d6x6")


def respell(table, column):
    """Puts back the text that was stored before."""
    with closing(sqlite3.connect(Paths.find().log)) as log, log:
        assert log.execute(f"""UPDATE {table} SET "{column}" = replace("{column}", '2d6cs', '2d6')""").rowcount


def test_old_rolls_and_saved_play_keep_their_meaning(tables, cli):
    table = tables().send(SetCheck("2d6 6+")).send(TypeFaces((6, 1))).throw("d6=5")
    table.close()
    respell("rolls", "check")
    respell("state", "value")
    table = tables().throw("d6=5").send(Correct(0, 6))
    assert (table.view.check.text, table.said("result")[-1]["outcome"]) == ("2d6cs>=6", {"success": True, "hits": 1})
    for text in ("2d6>=6", "2d6 6+"):
        found = cli("history", "--check", text, "--json").lines
        assert {each["check"] for each in found} == {"2d6>=6", "2d6cs>=6"}
