"""The folder of taught dice: one file each. Several programs may use it at once."""

import re
import secrets
import time
from contextlib import suppress
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path

from vision.files import replace_file
from vision.taught.die import MAX_FILE_BYTES, TaughtDie, TaughtError, tidy_name

SUFFIX = ".die.json"
MAX_DICE = 500
_CLOCK_GRAIN_NS = 50_000_000
"""A folder changed this lately may change again and keep its time."""


def read_die_file(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_FILE_BYTES + 1)


def _new_id() -> str:
    return secrets.token_hex(8)


class Gallery:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.damaged: list[str] = []
        """What is wrong with each file that `dice` had to leave out."""
        self._stamp: object = None
        self._files: dict[tuple[object, ...], TaughtDie] = {}
        self._dice: list[TaughtDie] = []

    def dice(self) -> list[TaughtDie]:
        """By name. While the folder is unchanged this is the very same list, at almost no cost."""
        try:
            status = self.folder.stat()
        except OSError:
            self._stamp, self._files, self._dice = None, {}, []
            return self._dice
        if (stamp := (status.st_ino, status.st_mtime_ns)) != self._stamp:
            self._stamp = stamp if abs(time.time_ns() - status.st_mtime_ns) > _CLOCK_GRAIN_NS else None
            self._scan()
        return self._dice

    def find(self, name: str) -> TaughtDie | None:
        wanted = tidy_name(name).casefold()
        return next((die for die in self.dice() if die.name.casefold() == wanted), None)

    def get(self, name: str) -> TaughtDie:
        if die := self.find(name):
            return die
        known = ", ".join(die.name for die in self.dice()[:10])
        raise TaughtError(f'No die has been taught as "{name}".' + (f" There are: {known}." if known else ""))

    def put(self, die: TaughtDie) -> None:
        """Store it. Under a name in use it is that die, taught again, unless it has an id of its own."""
        known = self.find(die.name)
        if len(self.dice()) >= MAX_DICE and not known:
            raise TaughtError(f"The tower knows {MAX_DICE} dice, which is its limit. Forget one first.")
        die = replace(die, id=die.id or (known.id if known else _new_id()))
        paths = self._paths(die.name)
        slug = re.sub(r"[^a-z0-9]+", "-", die.name.casefold()).strip("-") or "die"
        fresh = self.folder / f"{slug}-{blake2b(die.name.casefold().encode(), digest_size=4).hexdigest()}{SUFFIX}"
        replace_file(paths[0] if paths else fresh, die.to_file())

    def forget(self, name: str) -> None:
        for path in self._paths(self.get(name).name):
            path.unlink(missing_ok=True)

    def export(self, name: str) -> bytes:
        return self.get(name).to_file()

    def receive(self, content: bytes, name: str | None = None, replace_known: bool = False) -> TaughtDie:
        """Import an exported die, under its own name or this one."""
        try:
            die = TaughtDie.from_file(content)
            die.check_pictures()
        except TaughtError as error:
            raise TaughtError(f"That file cannot be imported: {error}.") from None
        if name is not None:
            die = replace(die, name=tidy_name(name))
        if (known := self.find(die.name)) and known.to_file() == replace(die, id=known.id).to_file():
            return known
        if known and not replace_known:
            raise TaughtError(f'Another die is called "{known.name}". Forget it first, or give this one a new name.')
        self.put(die := replace(die, id=die.id or _new_id()))
        return die

    def _paths(self, name: str) -> list[Path]:
        self.dice()
        return [Path(str(key[0])) for key, die in self._files.items() if die.name.casefold() == name.casefold()]

    def _scan(self) -> None:
        files: dict[tuple[object, ...], TaughtDie] = {}
        damaged = []
        for path in sorted(self.folder.glob(f"[!.]*{SUFFIX}")):
            try:
                with suppress(FileNotFoundError):
                    status = path.stat()
                    key = (path, status.st_ino, status.st_mtime_ns, status.st_size)
                    files[key] = self._files.get(key) or TaughtDie.from_file(read_die_file(path))
            except (OSError, TaughtError) as error:
                damaged.append(f"{path} is left out: {getattr(error, 'strerror', error)}.")
        if files != self._files:
            self._dice = sorted(files.values(), key=lambda die: die.name.casefold())
        self._files, self.damaged = files, damaged
