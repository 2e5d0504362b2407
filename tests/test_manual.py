"""The code, commands and keys that the manual shows."""

import doctest
import re
import shlex
import sys
from dataclasses import asdict
from pathlib import Path
from types import ModuleType

import pytest

from engine import rulebook
from firmware.app import assemble
from firmware.commands import COMMANDS
from firmware.settings import Settings
from tests.cameras import real_photos
from vision.scoring.labels import load_labels

DOCS = Path(__file__).parents[1] / "docs"
PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]


def blocks(page, language):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    return [code for name, code in fenced if name == language]


def test_a_new_system_and_a_new_output_are_a_file_and_a_line_each(monkeypatch, tables, home, cli):
    for code in blocks("extending.md", "python"):
        module = ModuleType(re.match(r"# (\S+)\.py", code)[1].replace("/", "."))
        monkeypatch.setitem(sys.modules, module.__name__, module)
        exec(code, vars(module))
    system, output = (line.strip('",\n') for line in blocks("extending.md", ""))
    monkeypatch.setattr(rulebook, "SYSTEMS", (system, *rulebook.SYSTEMS))
    monkeypatch.setattr(assemble, "OUTPUTS", (output,))
    assert cli("demo", "--check", "pool 3", "--throws", 0) == (0, "", "")
    assert (home / "caption.txt").read_text(encoding="utf-8") == "Throw 3 × d6"
    module.test_a_pool_thrown_in_two_goes(tables, home)
    assert cli("odds", "pool 2", "--json").lines == [{"success": "5/9"}]
    assert tables().press("Check", "pool 4").view.prompt == "Throw 4 × d6"


def test_the_python_example():
    failed, tried = doctest.testfile(str(DOCS / "interface.md"), module_relative=False, encoding="utf-8")
    assert (failed, tried > 0) == (0, True)


@pytest.mark.parametrize("example", "".join(blocks("rules.md", "console")).split("$ dicetower ")[1:])
def test_the_commands_print_what_the_rules_page_shows(cli, example):
    command, _, printed = example.partition("\n")
    assert cli(*shlex.split(command)).out == printed


def test_the_readme_shows_how_its_real_photos_are_read(cli, monkeypatch):
    command, _, printed = blocks("../README.md", "console")[0].removeprefix("$ dicetower ").partition("\n")
    monkeypatch.chdir(real_photos() / "check/burks")
    assert cli(*shlex.split(command)).out == printed


def test_the_labels_example(tmp_path):
    (tmp_path / "labels.jsonl").write_text(blocks("interface.md", "json")[0])
    assert [len(photo.dice) for photo in load_labels(tmp_path)] == [1, 2]


def test_the_settings_examples(cli):
    for line in blocks("settings.md", "sh")[0].splitlines():
        assert cli(*shlex.split(line, comments=True)[1:]).status == 0, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_shown_take_those_arguments(page, monkeypatch, cli):
    text = page.read_text(encoding="utf-8")
    for line in re.findall(r"^(?:\$ |sudo )?dicetower (.*)", text, re.MULTILINE):
        name, *arguments = shlex.split(line, comments=True)
        monkeypatch.setattr(f"firmware.commands.{name}.run", lambda args: 0)
        assert cli(name, *arguments).status == 0, line


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r'(?:\]\(|src=")(?!http)([^#)"]*)#?([^)"]*)', prose(page)):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    listed = prose(PAGES[0]).partition("## Manual")[2]
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in listed] == []


def test_every_command_and_setting_is_listed():
    keys = [f"{name}.{key}" for name, section in asdict(Settings()).items() for key in section]
    for page, names in (("interface.md", COMMANDS), ("settings.md", keys)):
        text = (DOCS / page).read_text(encoding="utf-8")
        assert [name for name in names if f"`{name}" not in text] == []
