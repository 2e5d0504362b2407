import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from firmware.settings import Settings, SettingsError, load_settings, read_settings, save_setting
from firmware.settings.editing import save_name
from firmware.settings.file import template


@pytest.fixture
def file(home):
    home.mkdir()
    return home / "settings.toml"


def test_the_commented_file_holds_the_defaults(file):
    assert load_settings(file) == Settings()
    file.write_text(template())
    assert load_settings(file) == Settings()


def test_a_file_saved_on_windows(file, cli):
    text = '[house]\r\ndoubles_quality = 1\r\n[presets]\r\n"Éclair" = "D10 vs D8 –1"\r\n'
    file.write_bytes(text.encode("utf-8-sig"))
    assert cli("odds", "éclair").out.startswith("d10 vs d8 -1")
    assert cli("resolve", "d4 vs d4", 3, 3, "--json").lines[0]["quality"] == 4
    file.write_bytes(text.encode("utf-16"))
    assert "save it again as UTF-8" in cli("odds", "d11").err


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[web]\nport = 70000", ["web.port", "1 to 65535"]),
        ("[web]\nport = true", ["web.port", "whole number"]),
        ('[web]\nshare = "false"', ["web.share", "true or false"]),
        ("[web]\nshared = true", ["web.shared", "Did you mean share?"]),
        ("[houses]\neffect_modifier = 1", ["houses", "Did you mean house?"]),
        ("port = 1", ["port is not a [section]"]),
        ('[table]\nplayers = "Ada"', ["table.players", "[list]"]),
        (f'[table]\nplayers = ["{"x" * 41}"]', ["players", "40 characters"]),
        ('[table]\ncheck = "d13"', ["table.check", '"d13"']),
        ('[presets]\nfireball = "d10 vs"', ["presets.fireball", "skill die"]),
        ("[presets]\nfireball = 3", ["presets.fireball", "in quotes"]),
        ("[pins]\nreroll_led = 5", ["reroll_led and button_1"]),
        ("[pins]\nbuttons = [5, 6]", ["buttons", "four"]),
        ("[table]\ncheck = “d11”", ["line 2", "straight quotes"]),
        ("[web]\nshare = True", ["line 2", "lower case"]),
        (r'display.font = "C:\Windows\Fonts\arial.ttf"', ["line 1", "/ in place of"]),
        (r'display.font = "C:\Users\me\a.ttf"', ["line 1", "/ in place of"]),
        ('[presets]\nmagic missile = "3d4"', ["line 2", "needs quotes"]),
        ('[presets]\néclair = "3d4"', ["line 2", "needs quotes"]),
        ("[web]\n[web]", ["line 2", "only once"]),
        ("[web]\nport = 1\nport = 2\n", ["line 3", "only once"]),
        ("[web]\nport =\u00a080", ["line 2", "no-break spaces"]),
        ("version = 3", ["later dicetower"]),
        ('version = "1"', ["no quotes"]),
        ("a = " + "[" * 5000, ["not valid TOML"]),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_mistake_names_the_key_and_what_is_allowed(file, text, words):
    file.write_text(text, encoding="utf-8")
    with pytest.raises(SettingsError) as error:
        load_settings(file)
    assert [word for word in [str(file), *words] if word not in str(error.value)] == []


def test_the_good_keys_beside_a_mistake_still_hold(file):
    file.write_text("[web]\nport = 0.5\nshare = true")
    settings, mistakes = read_settings(file)
    assert (settings.web.port, settings.web.share, len(mistakes)) == (Settings().web.port, True, 1)


def test_saving_keeps_the_comments_and_refuses_a_mistake(file):
    file.write_text("# mine\n[web]\nport = 9000 # hall\n")
    save_setting(file, "web", "share", True)
    with pytest.raises(SettingsError):
        save_setting(file, "web", "port", 0)
    assert file.read_text() == "# mine\n[web]\nport = 9000 # hall\nshare = true\n"


def test_the_settings_command(cli):
    assert cli("settings", "presets.fireball", "d10 vs d8 +1").status == 0
    assert cli("settings", "table.players", '["Ada"]').status == 0
    assert "true or false" in cli("settings", "web.share", "maybe").err
    values = cli("settings", "--json").lines[0]["settings"]
    assert (values["presets.fireball"], values["table.players"], values["web.share"]) == (
        "d10 vs d8 +1",
        ["Ada"],
        False,
    )


@pytest.mark.parametrize(
    ("key", "typed", "value"),
    [
        *(("table.players", text, ["Ada", "Bo B"]) for text in ("Ada, Bo B", "[Ada, Bo B]", "'[“Ada”, “Bo B”]'")),
        ("table.players", '["Smith, J"]', ["Smith, J"]),
        ("table.players", "007", ["007"]),
        ("table.players", "", []),
        ("pins.buttons", "5,6,20,21", [5, 6, 20, 21]),
        ("web.share", "True", True),
        ("display.enabled", "off", False),
        ("display.oled", "off", "off"),
        ("display.oled_address", "0x3D", 61),
    ],
)
def test_values_as_people_type_them(cli, key, typed, value):
    assert cli("settings", key, typed).status == 0
    assert cli("settings", key, "--json").lines[0]["settings"] == {key: value}


def test_a_preset_is_changed_in_any_letter_case_and_removed(cli):
    cli("settings", "presets.Magic Missile", "3d4+3")
    cli("settings", "presets.magic missile", "3d4+4")
    assert cli("settings", "presets", "--json").lines[0]["settings"] == {"presets.Magic Missile": "3d4+4"}
    assert cli("settings", "presets.magic missile", "--reset").status == 0
    assert cli("settings", "presets", "--json").lines[0]["settings"] == {}
    assert cli("settings", "presets.magic missile", "--reset").status == 1


def test_a_wrong_value_is_reset_and_a_wrong_key_gets_a_guess(cli, file):
    file.write_text("[web]\nport = 0\n[table]\nplayers = ['Ada']\n")
    assert cli("settings", "web.port", "--reset").status == cli("settings", "table.players", "--reset").status == 0
    assert load_settings(file) == Settings()
    assert "Did you mean web.share?" in cli("settings", "web.shaer").err
    assert "Did you mean web.share?" in cli("settings", "share", "true").err


def test_text_is_shown_as_written_but_cannot_drive_the_terminal(cli):
    cli("settings", "house.doubles_text", "Très\u00a0bien 👨\u200d💻\x1b[2J")
    assert cli("resolve", "d4 vs d4", 3, 3).out.endswith("Très\u00a0bien 👨\u200d💻?[2J\n")


def test_edits_from_several_programs_at_once_are_all_kept(file):
    code = """import sys; from firmware.cli import main
print(flush=True); sys.stdin.read()
sys.exit(any([main(["settings", f"presets.{sys.argv[1]}{letter}", "2d6"]) for letter in "abcdef"]))"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    others = [subprocess.Popen([sys.executable, "-c", code, name], **pipes) for name in ("spell", "trick")]
    for other in others:
        other.stdout.readline()
    with ThreadPoolExecutor() as pool:
        finished = pool.map(subprocess.Popen.communicate, others)
        for letter in "abcdefghijkl":
            save_name(file, "Ada", f"skill{letter}", "+1")
        list(finished)
    settings = load_settings(file)
    assert [len(settings.presets), len(settings.characters["Ada"]), *(each.returncode for each in others)] == [
        12,
        12,
        0,
        0,
    ]
