"""Keeps a second tower out of a data folder, and lets other commands see that rolls are waiting for the disk.

Both must work on a disk that takes no writes, so besides the lock file there is an `flock` on the folder itself. A
tower holds that one shared while every roll is saved, and exclusive while some are not. Windows and some network drives
cannot lock a folder, so a tower with unsaved rolls also holds a second lock file, which is empty and needs no room.
"""

import os
import sys
from contextlib import closing, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from firmware.board.paths import Paths


class InUse(Exception):
    """Another tower has the data folder. The message is for people."""


class _FolderLock:
    def __init__(self, folder: Path) -> None:
        self._descriptor: int | None = None
        with suppress(OSError):
            self._descriptor = os.open(folder, os.O_RDONLY)

    def hold(self, exclusive: bool) -> bool:
        """False only if someone else's lock is in the way."""
        if sys.platform != "win32" and self._descriptor is not None:
            import fcntl

            try:
                fcntl.flock(self._descriptor, (fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH) | fcntl.LOCK_NB)
            except OSError as error:  # Some network drives have no such locks.
                return not isinstance(error, BlockingIOError)
        return True

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None


class Claim:
    def __init__(self, paths: Paths) -> None:
        self.paths = paths
        self._file = FileLock(paths.lock, timeout=0, thread_local=False)
        self._unsaved_file = _unsaved_lock(paths)
        self._folder: _FolderLock | None = None

    def take(self) -> None:
        """Call it before writing. Raises `InUse`, or `OSError` while the disk will not take the lock file."""
        if self._file.is_locked:
            return
        with suppress(OSError):
            self.paths.data.mkdir(parents=True, exist_ok=True)
        try:
            if not self._folder and self.paths.data.is_dir():
                self._folder = _FolderLock(self.paths.data)
                if not self._folder.hold(exclusive=True):
                    raise Timeout(str(self.paths.data))
                self._folder.hold(exclusive=False)
            self._file.acquire()
        except Timeout:
            self.close()
            raise InUse(f"Another tower is already running on {self.paths.data}. Stop it first.") from None

    def show_unsaved(self, unsaved: bool) -> None:
        if self._folder:
            self._folder.hold(exclusive=unsaved)
        if unsaved != self._unsaved_file.is_locked:
            with suppress(OSError):  # The next commit tries again.
                self._unsaved_file.acquire() if unsaved else self._unsaved_file.release()

    def close(self) -> None:
        self._unsaved_file.release()
        self._file.release()
        if self._folder:
            self._folder.close()
            self._folder = None


def has_unsaved_rolls(paths: Paths) -> bool:
    """Whether a running tower holds rolls that the disk has not taken."""
    with closing(_FolderLock(paths.data)) as folder:
        if not folder.hold(exclusive=False):
            return True
    if not Path((file := _unsaved_lock(paths)).lock_file).exists():
        return False
    try:
        with file:
            return False
    except OSError as error:
        return isinstance(error, Timeout)


def _unsaved_lock(paths: Paths) -> BaseFileLock:
    return FileLock(paths.lock.with_stem("unsaved"), timeout=0, thread_local=False)
