"""Puts a backup in place. A running tower takes the last step itself, between two frames, so no roll is lost."""

import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from firmware.board.paths import Paths
from firmware.records.backup.archive import BackupError, parts_of, unpack_backup, write_backup
from firmware.records.log.schema import LogError
from firmware.settings.secrets import carry_over
from vision.files import replace_file

PATIENCE_SECONDS = 20


class Handover:
    """The folder through which a restore reaches the tower. Whoever renames `offer` to `taken` makes the swap."""

    def __init__(self, paths: Paths) -> None:
        self.paths = paths
        self.folder = paths.data / "restoring"
        self.offer, self.taken, self.answer = self.folder / "offer", self.folder / "taken", self.folder / "answer"
        self.lock = FileLock(paths.data / "restore.lock", timeout=0, thread_local=False)

    def take(self) -> bool:
        try:
            self.offer.rename(self.taken)
        except FileNotFoundError:
            return False
        return True

    def swap(self) -> None:
        """Only renames, so it is quick. What is there now is moved aside, never deleted."""
        stamp = time.strftime("%Y%m%d-%H%M%S")
        aside = Path(tempfile.mkdtemp(prefix=f"before-restore-{stamp}-", dir=self.paths.data))
        live = parts_of(self.paths)
        moves = [(path, aside / path.name) for path in (*(Path(f"{live[0]}{end}") for end in ("-wal", "-shm")), *live)]
        moves += [(self.taken / path.name, path) for path in live]
        done = []
        try:
            for source, target in moves:
                if source.exists():
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.move(source, target)
                    done.append((source, target))
        except OSError:
            for source, target in reversed(done):
                shutil.move(target, source)
            raise

    def reply(self, refusal: str = "") -> None:
        replace_file(self.answer, refusal.encode())


def restore(paths: Paths, source: Path, pause: Callable[[float], object] = time.sleep) -> dict[str, Any]:
    """Gives the backup's manifest, where the data it replaced is kept, and whether a tower is running."""
    handover = Handover(paths)
    try:
        handover.lock.acquire()
    except Timeout:
        raise BackupError("Another restore is going on.") from None
    try:
        shutil.rmtree(handover.folder, ignore_errors=True)
        (draft := handover.folder / "draft").mkdir(parents=True)
        manifest = unpack_backup(source, draft)
        carry_over(paths.settings, draft / paths.settings.name)
        before = set(paths.data.glob("before-restore-*"))
        draft.rename(handover.offer)
        running = _see_it_done(handover, pause)
        (aside,) = set(paths.data.glob("before-restore-*")) - before
        return manifest | {"kept": _packed(aside), "running": running}
    finally:
        if handover.answer.exists() or not handover.taken.exists():
            shutil.rmtree(handover.folder, ignore_errors=True)
        handover.lock.release()


def _see_it_done(handover: Handover, pause: Callable[[float], object]) -> bool:
    for _ in range(PATIENCE_SECONDS * 10):
        with suppress(Timeout), FileLock(handover.paths.lock, timeout=0):
            if not handover.answer.exists():
                handover.take()
                handover.swap()
                handover.reply()
                return False
        if handover.answer.exists():
            if refusal := handover.answer.read_text():
                raise BackupError(f"The running tower cannot restore now, and nothing has changed. {refusal}")
            return True
        pause(0.1)
    raise BackupError("The running tower does not answer. Stop it, and restore again.")


def _packed(aside: Path) -> str | None:
    """The replaced data as a backup of its own; or, if its log is damaged, as the folder that it is."""
    if not any(aside.iterdir()):
        aside.rmdir()
        return None
    try:
        if write_backup(Paths(aside, aside), packed := aside.with_suffix(".zip"))["damage"]:
            packed.unlink()
            return str(aside)
    except (BackupError, LogError, OSError):
        return str(aside)
    shutil.rmtree(aside)
    return str(packed)
