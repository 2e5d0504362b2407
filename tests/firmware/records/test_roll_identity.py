"""A roll stays itself through a restore, a salvage, a copied folder, an upgrade and a disk that fills."""

import errno
import json
import shutil
import sqlite3
from contextlib import closing, contextmanager, suppress

import pytest
from filelock import FileLock

from firmware.board.paths import Paths
from firmware.records import handover
from firmware.records.log.reader import Filter
from firmware.records.log.schema import LogError
from firmware.records.log.store import RollLog
from firmware.table.commands import Correct, OnRoll, SetTime, Undo, Void
from tests.logs import full_disk, unpack_release
from tests.tables import NOON, Sitting


@pytest.fixture
def backup(tables, cli, tmp_path, monkeypatch):
    """Of another tower, with rolls of 2, 3 and 4."""
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("DICETOWER_HOME", str(tmp_path / "other"))
        tables("1d20", '[table]\nplayers = ["Ada"]').throw("d20=2").throw("d20=3").throw("d20=4").close()
        cli("backup", tmp_path / "b.zip")
    return tmp_path / "b.zip"


@contextmanager
def read_only():
    """The tests may run as root, whom no permission stops. So lock files and writable databases are refused here."""
    connect = sqlite3.connect

    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    def connect_to_read(name, **options):
        return connect(name, **options) if isinstance(name, str) else refuse()

    with pytest.MonkeyPatch.context() as disk:
        disk.setattr(FileLock, "acquire", refuse)
        disk.setattr(sqlite3, "connect", connect_to_read)
        yield


@contextmanager
def unmounted():
    """Nothing of the data folder can be read or made."""
    data = Paths.find().data
    away = data.rename(data.with_name("away"))
    data.touch()
    yield
    data.unlink()
    away.rename(data)


def history(cli):
    return [(line["roll"], line["outcome"]["total"]) for line in cli("history", "--all", "--json").lines]


@pytest.mark.parametrize("fault", [full_disk, read_only, unmounted])
def test_rolls_made_before_the_disk_is_mended_follow_the_restored_ones(backup, tables, cli, fault):
    cli("restore", backup)
    with fault():
        table = tables("1d20").throw("d20=11").throw("d20=12")
    table.wait(11)
    assert history(cli) == [(1, 2), (2, 3), (3, 4), (4, 11), (5, 12)]
    assert (table.view.result.roll, table.view.notices) == (5, ())
    table.send(Undo()).send(OnRoll(4, Void()))
    assert [each.status for each in table.logged()] == ["standing"] * 3 + ["undone"] * 2


def test_renumbered_rolls_keep_their_links_their_evening_and_their_own_times(backup, tables, cli):
    cli("restore", backup)
    with unmounted():
        table = tables("1d20", clock={"is_set": lambda: False}).throw("d20=11").send(Correct(0, 13))
        table.send(SetTime(NOON + 10**6))
    table.throw("d20=14").throw("d20=15")
    assert [line["roll"] for line in table.said("result")] == [None, None, 6, 7]
    assert [(each.replaces, each.original, each.evening, each.time - NOON) for each in table.logged()] == [
        *[(None, None, 1, 0)] * 3,
        (None, None, 4, 10**6),
        (4, 4, 4, 10**6),
        *[(None, None, 4, 10**6)] * 2,
    ]
    with table.log.reader() as log:
        assert [change.record.number for change in log.changes(0, 10)] == [11, 11, 13, 14, 15]


def test_a_second_tower_is_refused_on_a_read_only_folder_too(tables):
    tables("1d20").throw("d20=2").close()
    with read_only():
        tables()
        with pytest.raises(LogError, match="already running"):
            RollLog.open(Paths.find())


def test_of_two_towers_that_found_no_folder_one_waits_and_no_roll_is_lost(tables, cli):
    tables("1d20").throw("d20=2").close()
    with unmounted():
        first, second = tables("1d20").throw("d20=3"), Sitting("1d20").throw("d20=4")
    with closing(second):
        first.wait(11).throw("d20=5")
        assert "Another tower" in second.wait(11).view.notices[0].text
        first.close()
    assert [total for _, total in history(cli)] == [2, 3, 5, 4]


class Killed(BaseException):
    pass


@pytest.mark.parametrize("renames", range(5))
@pytest.mark.parametrize("next_up", ["a command", "the tower"])
def test_a_restore_that_is_killed_between_renames_is_finished(backup, tables, cli, home, monkeypatch, renames, next_up):
    tables("1d20", "[tower]\nname = 'Old'").throw("d20=9").close()
    move, left = shutil.move, iter(range(renames))

    def move_or_die(source, target):
        if next(left, None) is None:
            raise Killed
        move(source, target)

    with monkeypatch.context() as dying, suppress(Killed):
        dying.setattr(handover.shutil, "move", move_or_die)
        cli("restore", backup)
    said = cli("history").err if next_up == "a command" else tables().view.notices[0].text
    assert "A restore was interrupted" in said
    assert (history(cli), "Ada" in (home / "settings.toml").read_text()) == ([(1, 2), (2, 3), (3, 4)], True)
    monkeypatch.setenv("DICETOWER_HOME", str(next(home.glob("before-restore-*"))))
    assert history(cli) == [(1, 9)]


@pytest.mark.parametrize("failing", range(5))
def test_a_restore_whose_rename_fails_changes_nothing(backup, tables, cli, home, monkeypatch, failing):
    tables("1d20", "[tower]\nname = 'Old'").throw("d20=9").close()
    move, count = shutil.move, iter(range(99))

    def move_or_fail(source, target):
        if next(count) == failing:
            raise OSError(errno.ENOSPC, "No space left on device")
        move(source, target)

    monkeypatch.setattr(handover.shutil, "move", move_or_fail)
    assert "No space" in cli("restore", backup).err
    assert (history(cli), "Old" in (home / "settings.toml").read_text()) == ([(1, 9)], True)


@pytest.mark.parametrize("locks_folders", [True, False])
def test_a_backup_says_when_it_lacks_rolls_that_wait_for_the_disk(tables, cli, tmp_path, monkeypatch, locks_folders):
    if not locks_folders:
        monkeypatch.setattr("firmware.records.claim._FolderLock.hold", lambda self, exclusive: True)
    table = tables("1d20").throw("d20=2")
    with full_disk():
        table.throw("d20=3")
    run = cli("backup", tmp_path / "b.zip")
    assert (run.status, "the backup lacks them" in run.err) == (1, True)
    table.wait(11)
    run = cli("backup", tmp_path / "b.zip", "--json")
    assert (run.status, run.lines[0]["rolls"]) == (0, 2)


def test_a_backup_does_not_replace_one_whose_rolls_only_look_the_same(backup, tables, cli):
    tables("1d20").throw("d20=2").throw("d20=3").throw("d20=4")
    assert "3 rolls that the new backup lacks" in cli("backup", backup).err


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("way", ["as it is", "from its backup", "through a new backup", "salvaged"])
def test_a_released_log_opens_whole_and_its_rolls_keep_one_identity(tables, cli, home, tmp_path, version, way):
    def read():
        return [line | {"time": None} for line in cli("history", "--all", "--json").lines]

    folder = unpack_release(version, tmp_path)
    before = read()
    for line, then in zip(before, (folder / "history.jsonl").read_text().splitlines(), strict=True):
        assert (json.loads(then) | {"time": None}).items() <= line.items()
    assert len({line["uid"] for line in before}) == 5
    assert [line["original"] for line in before] == [None, None, *[2 if version == 1 else 1] * 2, None]
    if way == "through a new backup":
        assert cli("backup", folder / "backup.zip").status == 0
    if "backup" in way:
        shutil.rmtree(home)
        assert cli("restore", folder / "backup.zip").status == 0
    if way == "salvaged":
        with closing(sqlite3.connect(Paths.find().log)) as database:
            database.execute("PRAGMA journal_mode = DELETE")
        with Paths.find().log.open("r+b") as file:
            file.write(bytes(100))
    table = tables()
    assert read() == before
    assert all(each.dice[0].picture for each in table.logged(pictures=True))
    table.log.shift_times(60, 1)
    table.send(OnRoll(4, Void())).throw("d20=7")
    assert [each.uid for each in table.logged()[:5]] == [line["uid"] for line in before]
    assert [each.number for each in table.logged(which=Filter(standing=True))][-2:] == [6, 7]
