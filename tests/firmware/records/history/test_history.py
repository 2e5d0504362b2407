import csv
import io
import json
from datetime import datetime

import pytest

from firmware.table.commands import BeginSecret, SetCheck, SetPlayer, Undo
from tests.tables import NOON

DAY = 24 * 3600


@pytest.fixture
def played(tables):
    """Rolls 1 and 2 on one evening; 3 to 7 two days later, of which 6 is undone and 7 is secret."""
    table = tables("d11", settings='[presets]\nfireball = "d10 vs d8"')
    table.send(SetPlayer("Ada")).throw("d12=2").send(SetPlayer("Émile")).throw("d12=9").wait(2 * DAY)
    table.send(SetPlayer("Ada")).throw("d12=12").throw("d12=12").throw("d12=7")
    table.send(SetCheck("fireball")).throw("d10=6", "d8=8").send(SetPlayer("<b>Bo</b>")).throw("d10=9", "d8=1")
    table.throw("d10=8", "d8=8").send(Undo())
    return table.send(BeginSecret(), "phone").throw("d10=7", "d8=8")


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize(
    ("words", "rolls"),
    [
        ((), [1, 2, 3, 4, 5, 6]),
        (("--player", " ada "), [1, 3, 4]),
        (("--player", "éMILE"), [2]),
        (("--check", "D11"), [1, 2, 3]),
        (("--check", "fireball", "--player", "Ada"), [4]),
        (("--day", datetime.fromtimestamp(NOON).date()), [1, 2]),
        (("--player", "Ada", "--last", 1), [4]),
        (("--player", "' OR 1=1 --"), []),
    ],
)
def test_filters_apply_to_every_form(played, cli, words, rolls):
    assert [line["roll"] for line in cli("history", *words, "--json").lines] == rolls
    assert [int(row["roll"]) for row in rows(cli("history", *words, "--csv").out)] == rolls


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--day", "01/02/2027"), "year-month-day"),
        (("--check", "d11 tuff"), "tuff"),
        (("--export", "rolls.sqlite3"), "must end in .csv or .jsonl or .html"),
        (("--summary", "--last", 3), "no --last"),
    ],
)
def test_mistakes_are_named(cli, words, cause):
    run = cli("history", *words)
    assert run.status != 0
    assert cause in run.err


def test_exported_files(played, cli, tmp_path):
    cli("history", "--export", tmp_path / "a.CSV")
    cli("history", "--export", tmp_path / "a.jsonl")
    assert (tmp_path / "a.CSV").read_bytes().startswith(b"\xef\xbb\xbf")
    exported = rows((tmp_path / "a.CSV").read_text("utf-8-sig"))
    assert exported[1]["player"] == "Émile"
    assert (exported[2]["faces"], exported[2]["opportunities"]) == ("12 | 12 | 7", "better | worse")
    assert (exported[3]["quality"], exported[5]["status"]) == ("6", "undone")
    assert [json.loads(line) for line in (tmp_path / "a.jsonl").open()] == cli("history", "--all", "--json").lines


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        *((name, f"'{name}") for name in ("=1+1", "+Bo", "-2", "@me", "007", "1/2", "1e5", "true", '"=A1')),
        ("a;=A1", "a;'=A1"),
        *((name, name) for name in ('Bo, "the Bold"', "2Pac", "O'Neil", "骰子")),
    ],
)
def test_names_stay_text_in_a_spreadsheet(tables, cli, name, cell):
    tables("d11").send(SetPlayer(name)).throw("d12=3")
    assert rows(cli("history", "--csv").out)[0]["player"] == cell


def test_the_summary_is_of_the_latest_evening(played, cli):
    (summary,) = cli("history", "--summary", "--json").lines
    ada = summary["players"][0]
    assert (summary["rolls"], ada["player"], ada["better"], ada["worse"]) == (3, "Ada", 1, 1)
    assert (ada["checks"]["got"], ada["checks"]["expected"]) == (2, round(6 / 11 + 0.45, 2))
    assert [roll["roll"] for roll in summary["best_qualities"] + summary["longest_chains"]] == [4, 3]
    assert cli("history", "--summary", "--all", "--json").lines[0]["rolls"] == 5
    assert "Quality 6: Ada, d10 vs d8" in cli("history", "--summary").out


def test_the_page_has_pictures_and_keeps_names_as_text(played, cli, tmp_path):
    cli("history", "--export", tmp_path / "evening.html")
    page = (tmp_path / "evening.html").read_text()
    assert (page.count("<svg"), page.count("data:image/jpeg")) == (2, 5)
    assert "&lt;b&gt;Bo" in page
    assert "<b>Bo" not in page


def test_everyday_dice_have_luck_too(tables, cli):
    table = tables("2d6")
    for _ in range(4):
        table.throw("d6=6", "d6=5")
    assert "44 on 8 everyday dice, where the odds give 28.0: very lucky" in cli("history", "--summary").out


def test_demo_rolls_are_summed_up_only_when_there_are_no_others(tables, cli):
    assert cli("history", "--summary").out == "No rolls to sum up\n"
    tables("d11", simulated=True).throw("d12=3").throw("d12=4")
    assert "2 simulated rolls" in cli("history", "--summary").out
    tables("d11").throw("d12=3")
    assert ": 1 roll\n" in cli("history", "--summary").out


def test_dropped_dice_have_a_column_of_their_own(tables, cli):
    tables("4d6kh3").throw("d6=6", "d6=1", "d6=5", "d6=4")
    (row,) = rows(cli("history", "--csv").out)
    assert (row["dice"], row["faces"], row["dropped"]) == ("d6 | d6 | d6", "6 | 5 | 4", "1")


@pytest.mark.parametrize(
    ("check", "dice", "got", "expected"),
    [
        ("1d100", ("d100=0", "d10=10"), 100, 50.5),
        ("1d100 # Loot", ("d100=40", "d10=10"), 40, 50.5),
        ("4d6kh3", ("d6=6", "d6=1", "d6=5", "d6=4"), 15, 12.24),
        ("1d20-1d4", ("d20=10", "d4=4"), 6, 8),
        ("1d100; 1d6+1", ("d100=40", "d10=10", "d6=2"), 43, 55),
        ("free", ("d6=2", "d8=3"), 5, 8),
    ],
)
def test_the_summary_takes_its_totals_from_the_rules(tables, cli, check, dice, got, expected):
    tables(check).throw(*dice)
    luck = cli("history", "--summary", "--json").lines[0]["players"][0]["faces"]
    assert (luck["got"], luck["expected"]) == (got, expected)


def test_the_check_filter_takes_every_name_that_the_list_shows(tables, cli):
    table = tables("d11", '[presets]\naxe = "1d20+3"\n[characters.Ada]\nclimb = "d11 average +2"')
    table.send(SetPlayer("Ada")).send(SetCheck("climb")).throw("d12=5").send(SetCheck("axe")).throw("d20=5")
    table.send(SetCheck("1d20 # Émile's luck")).throw("d20=5").send(SetCheck("1d20 # 2d6")).throw("d20=5")
    cli("settings", "presets.axe", "--reset")
    found = [cli("history", "--check", name, "--json").lines for name in ("Climb", "axe", " émile's LUCK", "2d6")]
    assert [[line["roll"] for line in lines] for lines in found] == [[1], [2], [3], [4]]
