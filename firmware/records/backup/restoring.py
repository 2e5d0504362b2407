"""Puts a backup in place. A running tower takes the last step itself, between two frames, so no roll is lost."""

import shutil
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from filelock import Timeout

from firmware.board.paths import Paths
from firmware.records.backup.archive import BackupError, unpack_backup, write_backup
from firmware.records.claim import Claim, InUse
from firmware.records.handover import Handover, finish_restore
from firmware.records.log.schema import LogError
from firmware.settings.secrets import carry_over

PATIENCE_SECONDS = 20


def restore(paths: Paths, source: Path, pause: Callable[[float], object] = time.sleep) -> dict[str, Any]:
    """Gives the backup's manifest, where the data it replaced is kept, and whether a tower is running."""
    handover = Handover(paths)
    try:
        handover.lock.acquire()
    except Timeout:
        raise BackupError("Another restore is going on.") from None
    try:
        finish_restore(paths)
        if handover.is_half_done:
            raise BackupError("The running tower has yet to finish an earlier restore.")
        shutil.rmtree(handover.folder, ignore_errors=True)
        (draft := handover.folder / "draft").mkdir(parents=True)
        manifest = unpack_backup(source, draft)
        carry_over(paths.settings, draft / paths.settings.name)
        before = set(paths.data.glob("before-restore-*"))
        draft.rename(handover.offer)
        running = _see_it_done(handover, pause)
        (aside,) = set(paths.data.glob("before-restore-*")) - before
        return manifest | {"kept": _packed(aside, paths), "running": running}
    finally:
        if not handover.is_half_done and (handover.answer.exists() or not handover.taken.exists()):
            shutil.rmtree(handover.folder, ignore_errors=True)
        handover.lock.release()


def _see_it_done(handover: Handover, pause: Callable[[float], object]) -> bool:
    for _ in range(PATIENCE_SECONDS * 10):
        with suppress(InUse), closing(Claim(handover.paths)) as claim:
            claim.take()
            if not handover.answer.exists():
                handover.take()
                if (handover.taken / handover.paths.log.name).exists() or handover.is_half_done:
                    handover.swap()  # Otherwise a tower has made the swap, and stopped before it could answer.
                handover.reply()
                return False
        if handover.answer.exists():
            if refusal := handover.answer.read_text():
                raise BackupError(f"The running tower cannot restore now, and nothing has changed. {refusal}")
            return True
        pause(0.1)
    raise BackupError("The running tower does not answer. Stop it, and restore again.")


def _packed(aside: Path, paths: Paths) -> str | None:
    """The replaced data as a backup of its own; or, if its log is damaged, as the folder that it is."""
    if not any(aside.iterdir()):
        aside.rmdir()
        return None
    try:
        if write_backup(Paths(aside, aside), packed := aside.with_suffix(".zip"), paths.outbox)["damage"]:
            packed.unlink()
            return str(aside)
    except (BackupError, LogError, OSError):
        return str(aside)
    shutil.rmtree(aside)
    return str(packed)
