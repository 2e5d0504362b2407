"""Recognises a damaged roll log, and lets a reader in any process report that to the tower."""

import os
import sqlite3
from contextlib import ExitStack, closing, suppress
from pathlib import Path

READ_ERRORS = (sqlite3.DatabaseError, UnicodeDecodeError)
"""The second comes when SQLite's own message quotes damaged bytes."""
_NO_LOCKS = "win32-none" if os.name == "nt" else "unix-none"
_NO_SIDE_FILES = ("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_IOERR", "SQLITE_FULL")
_GARBLED = ("Could not decode", "no such table", "no such column", "unsupported file format")


def is_damage(error: BaseException) -> bool:
    """Whether this error means that the file is corrupt. A full, locked or read-only disk does not."""
    return type(error) in READ_ERRORS or (isinstance(error, sqlite3.Error) and str(error).startswith(_GARBLED))


def identity(log: Path | str) -> str:
    """Returns a string that changes when another file takes the log's place, or "" if there is no file."""
    with suppress(OSError):
        return str(log.stat().st_ino) if isinstance(log, Path) else ""
    return ""


def report(log: Path | str, which: str) -> None:
    """Leaves a note for the tower that a reader met damage. The tower does not check all of a large log."""
    with suppress(OSError):
        if which:
            _note(log).write_text(which)


def take_report(log: Path | str) -> bool:
    """Whether a reader has met damage in this very file."""
    with suppress(OSError, ValueError):
        if which := identity(log):
            reported = _note(log).read_text()
            _note(log).unlink()
            return reported == which
    return False


def _note(log: Path | str) -> Path:
    return Path(log).with_suffix(".suspect")


def awaiting_salvage(log: Path | str) -> list[Path]:
    """Damaged logs that are set aside, and not yet all copied. Their names say so, in case the power fails."""
    return sorted(log.parent.glob(f"{log.stem}-salvaging-*{log.suffix}")) if isinstance(log, Path) else []


def open_read_only(source: Path | str) -> sqlite3.Connection:
    """`source` is a file, or the SQLite URI of a database in memory."""
    uri = source if isinstance(source, str) else f"{source.absolute().as_uri()}?mode=ro"
    try:
        with ExitStack() as on_failure:
            database = on_failure.enter_context(closing(sqlite3.connect(uri, uri=True, check_same_thread=False)))
            database.execute("PRAGMA user_version")
            on_failure.pop_all()
        return database
    except sqlite3.OperationalError as error:
        # On a full or read-only disk SQLite cannot make its side files; but then nobody is writing, either.
        if not error.sqlite_errorname.startswith(_NO_SIDE_FILES):
            raise
        return open_untouched(Path(source))


def open_untouched(log: Path) -> sqlite3.Connection:
    """Reads a log that nobody is writing, with its write-ahead log, and makes no file."""
    ahead = Path(f"{log}-wal")
    # With the exclusive mode, SQLite keeps the write-ahead log's index in memory.
    mode = f"vfs={_NO_LOCKS}" if ahead.exists() and ahead.stat().st_size else "immutable=1"
    database = sqlite3.connect(f"{log.absolute().as_uri()}?mode=ro&{mode}", uri=True, check_same_thread=False)
    database.execute("PRAGMA locking_mode = EXCLUSIVE")
    return database
