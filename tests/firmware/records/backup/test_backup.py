import json
import os
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from firmware.board.paths import Paths
from firmware.inputs import restore as listener
from firmware.records.backup.archive import unpack_backup
from firmware.records.handover import Handover
from firmware.records.log.reader import LogReader
from firmware.table.commands import BeginSecret
from tests.logs import fill_with_faces
from vision.files import replace_file


@pytest.fixture
def backup(cli, tmp_path, monkeypatch):
    """Of another tower, with rolls of 1, 2 and 3."""
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("DICETOWER_HOME", str(tmp_path / "other"))
        paths = Paths.find()
        replace_file(paths.settings, b'[table]\nplayers = ["Ada"]\n')
        replace_file(paths.calibration, b"tray")
        replace_file(paths.taught / "a.die.json", b"die")
        replace_file(paths.pairings, b"phones")
        fill_with_faces("d6", [1, 2, 3])
        assert cli("backup", tmp_path / "b.zip").status == 0
    return tmp_path / "b.zip"


def rolls(cli):
    return [(line["roll"], line["outcome"]["total"]) for line in cli("history", "--all", "--json").lines]


def restore_under(table, cli, backup, monkeypatch):
    monkeypatch.setattr(listener, "LOOK_EVERY_SECONDS", 0.01)
    table.connect(listener.RestoreListener(table.tower.inbox, table.tower.paths))
    with ThreadPoolExecutor() as pool:
        restoring = pool.submit(cli, "restore", backup)
        while not wait([restoring], 0.01).done:
            table.wait()
    return restoring.result()


@pytest.mark.unix
def test_everything_comes_back_but_the_phones(backup, cli):
    assert cli("restore", backup).status == 0
    paths = Paths.find()
    assert rolls(cli) == [(1, 1), (2, 2), (3, 3)]
    assert "Ada" in paths.settings.read_text()
    assert (paths.calibration.read_text(), (paths.taught / "a.die.json").read_text()) == ("tray", "die")
    assert not paths.pairings.exists()
    assert backup.stat().st_mode & 0o077 == 0


def test_a_restore_can_be_taken_back_and_reuses_no_id(backup, cli):
    fill_with_faces("d6", [6] * 5)
    kept = cli("restore", backup, "--json").lines[0]["kept"]
    fill_with_faces("d6", [4])
    assert rolls(cli) == [(1, 1), (2, 2), (3, 3), (6, 4)]
    cli("restore", kept)
    assert rolls(cli) == [(roll, 6) for roll in range(1, 6)]
    assert not Paths.find().taught.exists()


def test_a_damaged_log_is_kept_when_it_is_restored_over(backup, cli, home):
    replace_file(Paths.find().log, b"rubbish" * 1000)
    assert cli("restore", backup).status == 0
    assert len(rolls(cli)) == 3
    assert next(home.glob("before-restore-*/rolls.sqlite3")).read_bytes() == b"rubbish" * 1000


def test_backup_and_restore_under_a_running_tower(backup, tables, cli, tmp_path, monkeypatch):
    table = tables("d11").throw("d12=9")
    assert cli("backup", tmp_path / "live.zip", "--json").lines[0]["rolls"] == 1
    assert restore_under(table, cli, backup, monkeypatch).status == 0
    assert not table.view.can_undo
    table.throw("d12=8")
    assert rolls(cli) == [(1, 1), (2, 2), (3, 3), (4, 8)]


def test_a_tower_that_refuses_changes_nothing(backup, tables, cli, monkeypatch):
    table = tables("d11").throw("d12=9").send(BeginSecret(), "phone")
    assert "secret roll" in restore_under(table, cli, backup, monkeypatch).err
    assert rolls(cli) == [(1, 9)]


def test_an_abandoned_restore_is_not_acted_on(tables, monkeypatch):
    monkeypatch.setattr(listener, "LOOK_EVERY_SECONDS", 0.001)
    table = tables("d11")
    (offer := Handover(Paths.find()).offer).mkdir(parents=True)
    table.connect(listener.RestoreListener(table.tower.inbox, table.tower.paths))._thread.join(0.05)
    assert offer.exists()


def rewritten(backup, **changes):
    with zipfile.ZipFile(backup) as archive:
        files = {name: archive.read(name) for name in archive.namelist()} | changes
    with zipfile.ZipFile(backup, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:900]), "is damaged"),
        (lambda path: path.write_bytes(b""), "not a dicetower backup"),
        (lambda path: path.unlink(), "No such file"),
        (lambda path: rewritten(path, **{"rolls.sqlite3": b"rubbish" * 1000}), "cannot be restored"),
        (lambda path: rewritten(path, **{"rolls.sqlite3": b""}), "is damaged"),
        (lambda path: rewritten(path, **{"backup.json": json.dumps(LATER)}), "later dicetower"),
    ],
)
def test_a_bad_backup_changes_nothing(backup, cli, spoil, cause):
    fill_with_faces("d6", [6])
    spoil(backup)
    run = cli("restore", backup)
    assert (run.status, rolls(cli)) == (1, [(1, 6)])
    assert cause in run.err


LATER = {"format": "dicetower backup", "version": 2, "made": "", "rolls": 3, "taught": 0}


def test_stray_members_are_not_unpacked(backup, cli, tmp_path):
    rewritten(backup, **{"../stray": b"x", "taught/../../stray.die.json": b"x", "pairings.json": b"x"})
    assert cli("restore", backup).status == 0
    assert not [*tmp_path.rglob("stray*"), *(tmp_path / "home").rglob("pairings.json")]


def test_a_backup_overwrites_only_another_backup(backup, cli, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    assert (cli("backup", notes).status, notes.read_text()) == (1, "mine")
    cli("restore", backup)
    fill_with_faces("d6", [4])
    assert cli("backup", backup, "--json").lines[0]["rolls"] == 4


@pytest.mark.parametrize("faces", [[], [1, 2], [6, 6, 6, 6]], ids=["an empty folder", "fewer", "another tower's"])
def test_a_backup_never_replaces_one_with_rolls_that_it_lacks(backup, cli, faces):
    before = backup.read_bytes()
    if faces:
        fill_with_faces("d6", faces)
    run = cli("backup", backup)
    assert (run.status, "that the new backup lacks" in run.err, backup.read_bytes()) == (1, True, before)


def test_whichever_page_is_zeroed_the_backup_restores_and_holds_what_it_held(cli, tmp_path):
    fill_with_faces("d6", [1] * 80)
    log, good, fresh = Paths.find().log, tmp_path / "good.zip", tmp_path / "fresh.zip"
    sound = log.read_bytes()
    cli("backup", good)
    for start in range(0, len(sound), 4096):
        log.write_bytes(sound[:start] + bytes(4096) + sound[start + 4096 :])
        fresh.unlink(missing_ok=True)
        for target in (good, fresh):
            run = cli("backup", target)
            assert (run.status, "damaged" in run.err) == (1, True)
        with TemporaryDirectory() as one, TemporaryDirectory() as other:
            assert unpack_backup(good, Path(one))["rolls"] == 80 >= unpack_backup(fresh, Path(other))["rolls"]
            with LogReader(Path(one, log.name)) as kept:
                assert all(each.dice for each in kept.rolls())


def test_the_clock_may_stand_at_1970(backup, cli, tmp_path, monkeypatch):
    fill_with_faces("d6", [6])
    os.utime(Paths.find().log, (5, 5))
    monkeypatch.setattr(time, "time", lambda: 5.0)
    assert (cli("backup", tmp_path / "old.zip").status, cli("restore", backup).status) == (0, 0)
