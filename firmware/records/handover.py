"""Swaps a tower's data for an unpacked backup. A swap that is interrupted is finished before the data is next used."""

import shutil
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock

from firmware.board.paths import Paths
from firmware.records.claim import Claim, InUse
from vision.files import replace_file

Moves = list[tuple[Path, Path]]


class Handover:
    """The folder through which a restore reaches the tower. Whoever renames `offer` to `taken` makes the swap."""

    def __init__(self, paths: Paths) -> None:
        self.paths = paths
        self.folder = paths.restoring
        self.offer, self.taken, self.answer = self.folder / "offer", self.folder / "taken", self.folder / "answer"
        self.lock = FileLock(paths.data / "restore.lock", timeout=0, thread_local=False)
        # During a swap one of these exists. Its name is the stage, and it holds the name of the old data's folder.
        self._clearing, self._placing = self.folder / "clearing", self.folder / "placing"

    @property
    def is_half_done(self) -> bool:
        return self._clearing.exists() or self._placing.exists()

    def take(self) -> bool:
        try:
            self.offer.rename(self.taken)
        except FileNotFoundError:
            return False
        return True

    def swap(self) -> None:
        """Only renames, so it is quick. What is there now is moved aside, and is put back if a move fails."""
        if not self.is_half_done:
            aside = tempfile.mkdtemp(prefix=time.strftime("before-restore-%Y%m%d-%H%M%S-"), dir=self.paths.data)
            replace_file(self._clearing, Path(aside).name.encode())
        done: Moves = []
        try:
            self._go_on(done)
        except OSError:
            for source, target in reversed(done):
                shutil.move(target, source)
            self._clearing.unlink(missing_ok=True)
            raise

    def finish(self) -> str | None:
        """Finish a swap that was interrupted, and give a message that says so. The caller holds the `Claim`."""
        if not self.is_half_done:
            return None
        return f"A restore was interrupted, and has now been finished. What it replaced is in {self._go_on([])}."

    def reply(self, refusal: str = "") -> None:
        replace_file(self.answer, refusal.encode())

    def _go_on(self, done: Moves) -> Path:
        """Each stage can be repeated from its start. Gives the folder of the old data."""
        paths, is_clearing = self.paths, self._clearing.exists()
        aside = paths.data / (self._clearing if is_clearing else self._placing).read_text()
        # Paired phones are left out, so that a restore cannot bring back one that was revoked.
        parts = [paths.log, paths.settings, paths.calibration, paths.taught]
        moves: Moves = []
        if is_clearing:
            old = [Path(f"{paths.log}-wal"), Path(f"{paths.log}-shm"), *parts]
            moves = [*((path, aside / path.name) for path in old), (self._clearing, self._placing)]
        for source, target in (*moves, *((self.taken / path.name, path) for path in parts)):
            if source.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(source, target)
                done.append((source, target))
        self._placing.unlink()
        return aside


def finish_restore(paths: Paths) -> str | None:
    """As `Handover.finish`, for a command that is about to use the data. A running tower sees to it itself."""
    if (handover := Handover(paths)).is_half_done:
        with suppress(InUse), closing(Claim(paths)) as claim:
            claim.take()
            return handover.finish()
    return None
