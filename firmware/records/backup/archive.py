"""The backup file: a plain zip."""

import json
import re
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from firmware.board.paths import Paths
from firmware.records.claim import has_unsaved_rolls
from firmware.records.log.damage import awaiting_salvage, is_damage
from firmware.records.log.outbox import keep_only_waiting, places_in
from firmware.records.log.reader import LogReader
from firmware.records.log.salvage import Salvage
from firmware.records.log.schema import ROLL_COLUMNS, SCHEMA, LogError, migrate
from firmware.settings.secrets import without_secrets
from firmware.text.plurals import counted
from vision.files import replacing

FORMAT = "dicetower backup"
VERSION = 1
_MANIFEST = "backup.json"
_TAUGHT_FILE = re.compile(r"taught/[^./\\][^/\\]*\.die\.json")
_MAX_MANIFEST_BYTES = 10_000
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, RuntimeError)


class BackupError(Exception):
    """The message is for people."""


def write_backup(paths: Paths, target: Path, outbox: Path | None = None) -> dict[str, Any]:
    """Safe while a tower runs: the log is copied as it stood at one moment. Gives the manifest.

    Its `damage` says what was lost if the log was damaged, in which case the backup holds all that could be read.
    `unsaved` says that the tower holds rolls which are not on disk, and so not in the backup.
    """
    replaces = target.exists() and target.stat().st_size > 0
    if replaces and not _is_backup(target):
        raise BackupError(f"{target} already exists and is no backup. Choose another name.")
    unsaved = has_unsaved_rolls(paths)
    taught = sorted(paths.taught.glob("[!.]*.die.json"))
    with replacing(target) as draft, tempfile.TemporaryDirectory(prefix=".backup-", dir=target.parent) as folder:
        scratch = Paths(Path(folder), Path(folder))
        rolls, damage = _copy_log(paths.log, scratch.log)
        if damage and replaces:
            raise BackupError(f"The roll log is damaged, so {target} is left as it is. Choose another name. {damage}")
        with closing(sqlite3.connect(scratch.log)) as copy:
            keep_only_waiting(copy, places_in(outbox or paths.outbox))
        made = datetime.now().astimezone().isoformat(timespec="seconds")
        manifest = {"format": FORMAT, "version": VERSION, "made": made, "rolls": rolls, "taught": len(taught)}
        draft.touch(0o600)  # it holds secret rolls too
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            archive.writestr(zipfile.ZipInfo(_MANIFEST), json.dumps(manifest))  # a zip has no date before 1980
            with suppress(FileNotFoundError):
                settings = zipfile.ZipInfo.from_file(paths.settings, paths.settings.name, strict_timestamps=False)
                archive.writestr(settings, without_secrets(paths.settings))
            for path in (scratch.log, paths.calibration, *taught):
                with suppress(FileNotFoundError):
                    archive.write(path, f"taught/{path.name}" if path in taught else path.name)
            members = set(archive.namelist())
        scratch.log.unlink()
        try:
            unpack_backup(draft, scratch.data)
        except BackupError as error:
            cause = str(error).replace(str(draft), "it")
            raise BackupError(f"The new backup could not be read back, so it is not kept: {cause}") from None
        if replaces and (lacking := _lacking(target, scratch, members if not rolls else None)):
            why = f"The data folder is {paths.data}."
            raise BackupError(f"{target} holds {lacking} that the new backup lacks. {why} Choose another name.")
    return manifest | {"damage": damage, "unsaved": unsaved}


def _copy_log(log: Path, copy: Path) -> tuple[int, str | None]:
    """Gives the number of rolls, and an account of any damage."""
    try:
        with LogReader(log) as reader, closing(sqlite3.connect(copy)) as database:
            reader.database.backup(database)
            database.execute("PRAGMA journal_mode = DELETE")
            if database.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("it is damaged")
            migrate(database)
            for damaged in awaiting_salvage(log):
                Salvage(damaged).copy(database)
            return database.execute("SELECT count(*) FROM rolls").fetchone()[0], None
    except LogError as error:
        if not (error.__cause__ and is_damage(error.__cause__)):
            raise
    copy.unlink(missing_ok=True)
    with closing(sqlite3.connect(copy)) as database:
        database.executescript(SCHEMA)
        (salvage := Salvage(log)).copy(database)
        return database.execute("SELECT count(*) FROM rolls").fetchone()[0], salvage.account


def _lacking(older: Path, newer: Paths, members: set[str] | None) -> str:
    """Says what the older backup holds that the newer lacks: rolls and, if `members` is given, files."""
    rolls: set[int] = set()
    files = 0
    with suppress(*_UNREADABLE), zipfile.ZipFile(older) as archive:
        if _manifest(archive)["version"] > VERSION:
            raise BackupError(f"{older} was made by a later dicetower. Choose another name.")
        files = len(set(archive.namelist()) - members) if members else 0
        old_log = Path(archive.extract(newer.log.name, newer.data / "older"))
        with closing(sqlite3.connect(newer.log)) as new:
            same = """SELECT 1 FROM rolls WHERE id = ? AND "check" = ? AND player = ? AND outcome = ?
                AND coalesce(uid = ?, 1)"""
            uid = ROLL_COLUMNS.index("uid")
            dice = "SELECT 1 FROM dice WHERE roll = ? AND place = ?"
            for table, row in Salvage(old_log).rows():
                asked = (same, (row[0], row[2], *row[4:6], row[uid])) if table == "rolls" else (dice, row[:2])
                if table in ("rolls", "dice") and not new.execute(*asked).fetchone():
                    rolls.add(row[0])
    return counted(len(rolls), "roll") if rolls else counted(files, "file") if files else ""


def unpack_backup(source: Path, folder: Path) -> dict[str, Any]:
    """Unpack into an empty folder, and check all of it. Gives the manifest."""
    unpacked = Paths(folder, folder)
    names = {unpacked.log.name, unpacked.settings.name, unpacked.calibration.name}
    try:
        with zipfile.ZipFile(source) as archive:
            manifest = _manifest(archive)
            if manifest["version"] > VERSION:
                raise BackupError(f"{source} was made by a later dicetower. Upgrade to restore it.")
            members = [
                each for each in archive.infolist() if each.filename in names or _TAUGHT_FILE.fullmatch(each.filename)
            ]
            if sum(each.file_size for each in members) > shutil.disk_usage(folder).free:
                raise BackupError(f"There is no room on the disk to unpack {source}.")
            archive.getinfo(unpacked.log.name)
            archive.extractall(folder, members)
        with LogReader(unpacked.log) as log:
            if log.database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise ValueError
            if log.database.execute("SELECT count(*) FROM rolls").fetchone() != (manifest["rolls"],):
                raise ValueError
    except _UNREADABLE:
        raise BackupError(f"{source} is not a dicetower backup, or is damaged. Nothing has changed.") from None
    except LogError as error:
        raise BackupError(f"{source} cannot be restored, and nothing has changed. {error}") from None
    return manifest


def _manifest(archive: zipfile.ZipFile) -> dict[str, Any]:
    with archive.open(_MANIFEST) as file:
        manifest = json.loads(file.read(_MAX_MANIFEST_BYTES))
    if manifest["format"] != FORMAT:
        raise ValueError
    return {key: manifest[key] for key in ("version", "made", "rolls", "taught")}


def _is_backup(path: Path) -> bool:
    with suppress(OSError, *_UNREADABLE), zipfile.ZipFile(path) as archive:
        return bool(_manifest(archive))
    return False
