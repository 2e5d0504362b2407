import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from engine.kinds import Kind
from firmware.board.paths import Paths
from firmware.records.log import store
from firmware.records.log.reader import Filter, LogReader
from firmware.records.log.records import RolledDie
from firmware.records.log.schema import LogError
from firmware.records.log.store import RollLog
from firmware.table.commands import BeginSecret, EndSecret, Reload, SetCheck, SetPlayer, TypeFaces, Undo
from tests.kills import kill_at_random
from tests.logs import fill_with_faces, full_disk


class Witness:
    """Looks in the log at the moment that a result is announced."""

    def __init__(self, tower):
        self.found = []
        self.show = self.close = lambda *_: None

    def handle(self, event):
        if event.event == "result":
            with LogReader(Paths.find().log) as log:
                self.found.append(log.roll(event.record.id) == event.record)


def test_a_result_is_stored_whole_before_it_is_announced(tables):
    table = tables("d11")
    witness = table.attach(Witness)
    table.throw("d12=12").throw("cocked d12=3").throw("red d12=4")
    assert witness.found == [True]


def test_a_chain_survives_a_restart_with_its_pictures(tables):
    tables("d11").throw("d12=12").throw("d12=12")
    table = tables("d11 average")
    assert [event.event for event in table.events] == ["check", "led", "need"]
    (roll,) = table.throw("d12=7").logged(pictures=True)
    assert roll.outcome["opportunities"] == ["better", "worse"]
    assert all(die.picture for die in roll.dice)


def test_a_restart_with_another_check_or_a_demo_does_not_join_the_chain(tables):
    tables("d11").throw("d12=12")
    assert tables("d11", simulated=True).throw("d12=7").view.result.chain == 0
    assert tables().view.reroll
    assert tables("d11 tough").throw("d12=7").view.result.chain == 0


def test_a_new_first_check_in_the_settings_wins_over_the_remembered_one(tables):
    tables().send(SetCheck("2d6"))
    assert tables().view.check.text == "2d6"
    assert tables(settings='[table]\ncheck = "1d20"').view.check.text == "1d20"


def test_on_a_full_disk_it_plays_on_says_so_and_catches_up(tables):
    table = tables("d11").throw("d12=1")
    with full_disk():
        table.throw("d12=2").throw("d12=3").send(Undo())
    assert [(line["roll"], line["outcome"]["total"]) for line in table.said("result")] == [(1, 1), (None, 2), (None, 3)]
    assert [(notice.text[:10], notice.fault) for notice in table.view.notices] == [("Not saving", True)]
    assert table.wait(11).view.notices == ()
    assert [(each.number, each.status) for each in table.logged()] == [(1, "standing"), (2, "standing"), (3, "undone")]


def test_a_data_folder_that_cannot_be_made_is_no_reason_to_stop(tables, home):
    home.write_text("a file in the way")
    table = tables("d11").throw("d12=7")
    assert (table.view.result.number, table.view.notices[0].fault) == (7, True)


@pytest.mark.parametrize(
    "damage",
    [lambda old: b"rubbish" * 999, lambda old: old[:10_000], lambda old: old[:8192] + b"\xff" * 4096 + old[12288:]],
    ids=["overwritten", "cut short", "one page"],
)
def test_a_damaged_log_is_set_aside_and_no_id_is_reused(tables, home, damage):
    tables("d11").throw("d12=1").throw("d12=2").close()
    damaged = damage(Paths.find().log.read_bytes())
    Paths.find().log.write_bytes(damaged)
    table = tables("d11").throw("d12=3")
    (aside,) = home.glob("rolls-damaged-*.sqlite3")
    assert (aside.read_bytes(), aside.name in table.view.notices[0].text) == (damaged, True)
    *saved, new = table.logged()
    assert (new.id > 2, [(each.id, each.number) for each in saved]) in [(True, []), (True, [(1, 1), (2, 2)])]


def spoil(old, new):
    log = Paths.find().log
    assert old in log.read_bytes()
    log.write_bytes(log.read_bytes().replace(old, new))


@pytest.mark.parametrize("garbled", [b'"total": }', b'"total":\xff\xff'], ids=["not JSON", "not text"])
def test_damage_that_only_a_reader_meets_costs_only_the_rolls_that_it_hit(tables, cli, home, garbled):
    table = tables("d11").throw("d12=1").throw("d12=2")
    for _ in range(200):
        table.send(TypeFaces((3,)))
    table.send(BeginSecret(), "gm").throw("d12=4").send(EndSecret()).throw("d12=12").close()
    spoil(b'"total": 2', garbled)
    table = tables()
    assert (table.view.notices, "sets it aside" in cli("history", "--all").err) == ((), True)
    assert "damaged" in table.throw("d12=5").view.notices[0].text
    rolls = cli("history", "--all", "--json").lines
    assert [[die["value"] for die in roll["dice"]] for roll in rolls] == [[1], *[[3]] * 200, [12, 5]]
    assert len(table.logged(which=Filter(viewer="gm"))) == len(rolls) + 1
    assert len(list(home.glob("rolls-damaged-*"))) == 1


@pytest.mark.parametrize(
    ("old", "new"), [(b'"total": 2', b'"total": }'), (b"INDEX rolls_by_time", b"\xffNDEX rolls_by_time")]
)
def test_a_garbled_log_does_not_stop_the_start_or_lose_the_chain(tables, old, new):
    tables("d11").throw("d12=1").throw("d12=2").throw("d12=12").close()
    spoil(old, new)
    first, *_, last = tables().throw("d12=5").logged()
    assert (first.number, last.number, last.chain) == (1, 5, 1)


def test_a_log_deleted_in_play_is_made_again(tables):
    table = tables("d11").throw("d12=1")
    Paths.find().log.unlink()
    assert [each.id for each in table.throw("d12=2").logged()] == [2]


def test_a_later_releases_log_is_refused_and_left_alone(home):
    home.mkdir()
    with closing(sqlite3.connect(Paths.find().log)) as database:
        database.execute("PRAGMA user_version = 99")
    before = Paths.find().log.read_bytes()
    with pytest.raises(LogError, match="later"):
        RollLog.open(Paths.find())
    assert Paths.find().log.read_bytes() == before


@pytest.fixture
def version_1(home):
    """The first release's log, with two more rolls a day later under other spellings of its player."""
    home.mkdir()
    rest = '"check", system, ?, outcome, headline, number, working, success, quality, chance, chain, notes, effects'
    with closing(sqlite3.connect(Paths.find().log)) as database:
        database.executescript(Path(__file__).with_name("version-1.sql").read_text())
        for roll, name in ((2, "\uff21da"), (3, "ADA")):
            copy = f"SELECT ?, time - 86400, {rest}, 0, status, NULL, NULL FROM rolls WHERE id = 1"
            database.execute(f"INSERT INTO rolls {copy}", (roll, name))
        database.commit()


def test_the_first_releases_log_reads_the_same_before_and_after_the_tower_migrates_it(version_1, tables, cli):
    def read():
        forms = (["--json", "--player", "ada"], ["--csv", "--evening", "last"], ["--summary", "--all"], ["--evenings"])
        return [cli("history", *words) for words in forms] + [cli("fairness")]

    untouched, before = Paths.find().log.read_bytes(), read()
    assert Paths.find().log.read_bytes() == untouched
    assert [(line["roll"], line["evening"]) for line in before[0].lines] == [(1, 1), (2, 2), (3, 2)]
    table = tables()
    assert (read(), table.view.players, len(table.view.reminders)) == (before, ("ADA",), 1)
    first, *_, last = table.throw("d12=4").logged(pictures=True)
    assert (first.number, first.dice[0].picture, last.number, last.chain) == (8, b"\xff\xd8", 4, 1)


def zero_page(name, leaf=0.5):
    """One page of a table or an index: a leaf this far along, or with None its root."""
    with closing(sqlite3.connect(Paths.find().log)) as database:
        (page,) = database.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (name,)).fetchone()
    with Paths.find().log.open("r+b") as file:
        file.seek((page - 1) * 4096)
        while leaf is not None and (content := file.read(4096))[0] in (2, 5):  # an inner page
            cell = int.from_bytes(content[12 + 2 * int(leaf * int.from_bytes(content[3:5])) :][:2])
            page = int.from_bytes(content[cell : cell + 4])
            file.seek((page - 1) * 4096)
        file.seek((page - 1) * 4096)
        file.write(bytes(4096))


def test_a_damaged_log_of_the_first_release_is_salvaged(version_1, tables):
    zero_page("rolls_by_time")
    assert [(each.id, each.evening) for each in tables().logged()] == [(1, 1), (2, 2), (3, 2)]


@pytest.mark.parametrize("stop", [False, True], ids=["between frames", "through a power cut"])
def test_a_damaged_index_costs_no_roll_and_no_picture_in_a_log_of_any_size(tables, cli, home, monkeypatch, stop):
    monkeypatch.setattr(store, "SALVAGED_AT_ONCE", 500)
    tables("d11").throw("d12=7").close()
    fill_with_faces("d6", [1] * 2000)
    zero_page("rolls_by_time")
    table = tables().throw("d12=8")
    assert table.log.salvaging
    assert cli("backup", home, "--json").lines[0]["rolls"] == 2002
    if stop:
        table.log._damaged.clear()
        table = tables()
    while table.wait().log.salvaging:
        pass
    rolls = table.logged(pictures=True)
    assert (len(rolls), all(each.dice for each in rolls), bool(rolls[0].dice[0].picture)) == (2002, True, True)
    assert "Saved: 2,001 rolls. Lost: nothing." in table.view.notices[0].text


def test_bad_pages_cost_only_their_own_rows_and_the_tower_says_how_many(tables):
    fill_with_faces("d6", [1] * 3000)
    for name, leaf in (("rolls", 0), ("rolls", 0.3), ("rolls", 0.7), ("dice", 0.5)):
        zero_page(name, leaf)
    table = tables()
    rolls = table.logged()
    assert 3000 - 3 * 70 < len(rolls) < 3000
    bare = sum(not each.dice for each in rolls)
    assert 0 < bare < 130
    assert f"Lost: {3000 - len(rolls)} rolls, the dice of {bare} rolls." in table.view.notices[0].text


@pytest.mark.parametrize("name", ["rolls", "dice", "pictures", "the first page"])
def test_a_lost_page_that_only_leads_to_others_costs_nothing(tables, name):
    table = tables("3d6").send(SetPlayer("Zoë"))
    for face in [1, 2, 3] * 30:
        table.throw(*[f"d6={face}"] * 3)
    # A picture that overflows its page.
    table.log.add(replace(table.logged()[0], id=500, dice=(RolledDie(Kind.D6, 1, picture=bytes(range(250)) * 40),)))
    before = table.send(Undo()).logged(pictures=True)
    table.close()
    if name == "the first page":
        Paths.find().log.write_bytes(bytes(4096) + Paths.find().log.read_bytes()[4096:])
    else:
        zero_page(name, None)
    table = tables()
    after = table.logged(pictures=True)
    assert (table.view.player, "Saved: 91 rolls" in table.view.notices[0].text) == ("Zoë", True)
    # The dice's tree keeps a few of them on its inner pages.
    assert after == before or (name == "dice" and sum(old != new for old, new in zip(before, after, strict=True)) < 5)


@pytest.mark.parametrize("power_cut", [False, True])
def test_history_is_whole_on_a_full_disk(tables, cli, home, tmp_path, monkeypatch, power_cut):
    table = tables("d11").throw("d12=1").throw("d12=2")
    if not power_cut:
        table.close()
    shutil.copytree(home, tmp_path / "copy", ignore=shutil.ignore_patterns("*-shm"))
    monkeypatch.setenv("DICETOWER_HOME", str(tmp_path / "copy"))
    for _ in range(2):
        with full_disk():
            run = cli("history", "--json")
        assert [line["roll"] for line in run.lines] == [1, 2]


def test_rolls_that_wait_at_the_end_get_the_room_that_was_held_for_them(tables, home, monkeypatch):
    table, write = tables("d11"), RollLog._write

    def while_there_is_no_room(log):
        if (home / "rolls.reserve").exists():
            raise sqlite3.OperationalError("database or disk is full")
        write(log)

    with monkeypatch.context() as disk:
        disk.setattr(RollLog, "_write", while_there_is_no_room)
        table.throw("d12=5").close()
    assert [each.number for each in tables().logged()] == [5]


def test_rolls_that_cannot_be_stored_are_printed_and_the_exit_is_a_failure(cli, home):
    home.write_text("a file in the way")
    run = cli("demo", "--keep", "--fast", "--check", "1d6", "--throws", 1, "--seed", 1, "--port", 0)
    assert (run.status, "1 roll could not be saved" in run.err, '"check": "1d6"' in run.err) == (1, True, True)


def test_a_second_tower_on_the_same_data_is_refused(tables):
    table = tables()
    with pytest.raises(LogError, match="already running"):
        RollLog.open(table.tower.paths)


def test_pictures_have_a_budget_and_results_do_not(tables):
    table = tables("100d6", "[log]\npicture_megabytes = 1")
    for _ in range(8):
        table.throw(*["d6=1"] * 100)
    sizes = [len(die.picture or b"") for roll in table.logged(pictures=True) for die in roll.dice]
    assert (len(sizes), sizes[0], sizes[-1] > 0) == (800, 0, True)
    assert 990_000 < sum(sizes) < 1_010_000


def test_restoring_an_older_log_reuses_no_id(tables, home, tmp_path):
    tables("d11").throw("d12=1").close()
    shutil.copy(Paths.find().log, tmp_path / "old")
    table = tables().throw("d12=2")
    table.send(table.delegated(lambda: shutil.copy(tmp_path / "old", Paths.find().log), Reload))
    assert ([each.number for each in table.view.recent], table.view.can_undo) == ([1], False)
    assert [each.id for each in table.throw("d12=3").logged()] == [1, 3]


def test_filters(tables):
    table = tables("d11").throw("d12=1").send(SetPlayer("Ada")).throw("d12=2").wait(86_400).throw("d12=3")
    day = table.logged()[0].when.date()
    assert [each.id for each in table.logged(which=Filter(player="ada"))] == [2, 3]
    assert [each.id for each in table.logged(which=Filter(day=day), last=1)] == [2]


def test_kills_lose_no_announced_result_and_reuse_no_id(home):
    announced, lost, reused = kill_at_random(home, kills=3)
    assert (announced > 0, lost, reused) == (True, 0, 0)
