"""The box's folder: one file for each die. Several threads and programs may use it at once."""

import os
import re
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from threading import RLock
from typing import NamedTuple

from vision.files import locked, replace_file
from vision.taught.die import (
    MAX_FILE_BYTES,
    MOST_ALIASES,
    Entry,
    TaughtDie,
    TaughtError,
    is_numbered,
    tidy_name,
    within_limits,
)

SUFFIX = ".die.json"
MAX_DICE = 500
_DICE_IN_MEMORY, _LATEST = 48, 12
_CLOCK_GRAIN_NS = 50_000_000
"""A folder changed this lately by another program may change again and keep its time."""


class _File(NamedTuple):
    """One version of a file."""

    path: str
    inode: int
    time: int
    size: int


class _Contents(NamedTuple):
    files: dict[_File, Entry]
    entries: list[Entry]
    by_name: dict[str, _File]
    outdated: frozenset[_File]
    """Those of an earlier version, or of other networks."""


def read_die_file(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_FILE_BYTES + 1)


class Gallery:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.damaged: list[str] = []
        """What is wrong with each file that `entries` had to leave out."""
        self._stamp: object = None
        self._contents = _Contents({}, [], {}, frozenset())
        self._loaded = lru_cache(_DICE_IN_MEMORY)(lambda file: TaughtDie.from_file(read_die_file(Path(file.path))))
        self._writing, self._is_locked = RLock(), False

    def entries(self) -> list[Entry]:
        """By name. While the folder is unchanged this is the very same list, at almost no cost."""
        return self._current().entries

    def entry(self, name: str) -> Entry | None:
        contents = self._current()
        return contents.files[file] if (file := contents.by_name.get(tidy_name(name).casefold())) else None

    def find(self, name: str) -> TaughtDie | None:
        """With its pictures."""
        if file := self._current().by_name.get(tidy_name(name).casefold()):
            try:
                return self._loaded(file)
            except (OSError, TaughtError) as error:
                self.damaged = list(dict.fromkeys([*self.damaged, _left_out(file.path, error)]))
        return None

    def holder_of(self, key: str) -> Entry | None:
        """The die that a picture with this key has lately been filed under."""
        latest = sorted(self._current().by_name.items(), key=lambda each: -each[1].time)[:_LATEST]
        dice = filter(None, (self.find(name) for name, _ in latest))
        return next((die.entry for die in dice if any(each.key == key for each in die.pictures)), None)

    def get(self, name: str) -> TaughtDie:
        if die := self.find(name):
            return die
        known = ", ".join(each.label.name for each in self.entries()[:10])
        raise TaughtError(f'No die has been taught as "{name}".' + (f" There are: {known}." if known else ""))

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Keeps other writers out between reading a die and storing it. It may be nested."""
        with self._writing:
            if self._is_locked:
                yield
                return
            with locked(self.folder):
                self._is_locked = True
                try:
                    yield
                finally:
                    self._is_locked = False

    def put(self, die: TaughtDie, was: str | None = None, absorbed: Sequence[str] = ()) -> TaughtDie:
        """Store it, in place of the die that has its name or that `was` called this. A new die is given an id.

        The files of the dice that it has `absorbed` go last. Their ids are in its label, which hides them meanwhile.
        """
        with self.changing():
            by_name = self._current().by_name
            if not (file := by_name.get((was or die.label.name).casefold())):
                self._make_room(len(absorbed))
                die = replace(die, label=replace(die.label, id=die.label.id or secrets.token_hex(8)))
            slug = re.sub(r"[^a-z0-9]+", "-", die.label.name.casefold()).strip("-") or "die"
            path = Path(file.path) if file else self.folder / f"{slug}-{secrets.token_hex(4)}{SUFFIX}"
            replace_file(path, die.to_file())
            for name in absorbed:
                Path(by_name[name.casefold()].path).unlink(missing_ok=True)
            self._scan(is_own_change=True)
            return die

    def forget(self, name: str) -> Entry:
        with self.changing():
            entry = self.entry(name) or self.get(name).entry
            for file, each in self._contents.files.items():
                if each.label.name.casefold() == entry.label.name.casefold() or each.label.id in entry.label.merged:
                    Path(file.path).unlink(missing_ok=True)
            self._scan(is_own_change=True)
            return entry

    def rename(self, name: str, new: str) -> TaughtDie:
        with self.changing():
            die, new = self.get(name), tidy_name(new)
            if (other := self.entry(new)) and other.label.name != die.label.name:
                raise TaughtError(f'Another die is called "{other.label.name}". Merge them, or choose another name.')
            label = replace(die.label, name=new, aliases=die.label.names[:MOST_ALIASES])
            return self.put(replace(die, label=label), was=die.label.name)

    def merge(self, name: str, into: str) -> TaughtDie:
        """They are one die. It keeps the name of `into`, unless only the other's was given by a person."""
        with self.changing():
            other, die = self.get(name), self.get(into)
            if other.label.name == die.label.name or other.label.kind is not die.label.kind:
                raise TaughtError("Only two dice of one kind can be merged.")
            if is_numbered(die.label.name) and not is_numbered(other.label.name):
                other, die = die, other
            return self.put(joined(die, other), absorbed=[other.label.name])

    def export(self, name: str) -> bytes:
        return self.get(name).to_file()

    def receive(self, content: bytes, name: str | None = None) -> TaughtDie:
        """Import an exported die, under its own name or this one."""
        try:
            die = TaughtDie.from_file(content, trusted=False)
        except TaughtError as error:
            raise TaughtError(f"That file cannot be imported: {error}.") from None
        label = die.label if name is None else replace(die.label, name=tidy_name(name))
        with self.changing():
            if known := self.find(label.name):
                if {(x.value, x.jpeg) for x in die.pictures} <= {(x.value, x.jpeg) for x in known.pictures}:
                    return known
                raise TaughtError(
                    f'Another die is called "{known.label.name}". Forget it first, or give this one a new name.'
                )
            label = replace(label, aliases=())
            if any(set(label.ids) & set(each.label.ids) for each in self.entries()):
                label = replace(label, id="", merged=())  # It is a copy of a die that is here under another name.
            return self.put(replace(die, label=label))

    def store_afresh(self) -> None:
        """Rewrites the files of an earlier version or of other networks, which are slow to open."""
        contents = self._current()
        for name in [name for name, file in contents.by_name.items() if file in contents.outdated]:
            with self.changing():
                if die := self.find(name):
                    self.put(die)

    def _make_room(self, leaving: int) -> None:
        """Of the dice that nobody has named, the one that the box knows least about gives way."""
        contents = self._contents
        if len(contents.entries) - leaving < MAX_DICE:
            return
        unnamed = [file for file, each in contents.files.items() if is_numbered(each.label.name)]
        if not unnamed:
            raise TaughtError(f"The tower knows {MAX_DICE} dice, which is its limit. Forget one first.")
        traits = {file: contents.files[file].traits for file in unnamed}
        Path(min(unnamed, key=lambda file: (traits[file].corrections, traits[file].pictures, file.time)).path).unlink()

    def _current(self) -> _Contents:
        if self._stamp is None or self._stamp != self._folder_stamp():
            self._scan()
        return self._contents

    def _folder_stamp(self) -> tuple[int, int]:
        try:
            return (status := self.folder.stat()).st_ino, status.st_mtime_ns
        except OSError:
            return 0, 0

    def _scan(self, is_own_change: bool = False) -> None:
        stamp, old = self._folder_stamp(), self._contents
        is_settled = is_own_change or abs(time.time_ns() - stamp[1]) > _CLOCK_GRAIN_NS
        files, damaged, outdated = {}, [], set()
        for path in self._paths():
            try:
                with suppress(FileNotFoundError):
                    file = _File(path.path, (status := path.stat()).st_ino, status.st_mtime_ns, status.st_size)
                    entry = old.files.get(file) or _first_line(path.path)
                    if not entry or file in old.outdated:
                        outdated.add(file)
                    files[file] = entry or self._loaded(file).entry
            except (OSError, TaughtError) as error:
                damaged.append(_left_out(path.path, error))
        if files.keys() != old.files.keys():
            merged = {each for entry in files.values() for each in entry.label.merged}
            by_name = {x.label.name.casefold(): file for file, x in files.items() if x.label.id not in merged}
            entries = [files[by_name[name]] for name in sorted(by_name)]
            self._contents = _Contents(files, entries, by_name, frozenset(outdated))
        self._stamp, self.damaged = stamp if is_settled else None, damaged

    def _paths(self) -> list[os.DirEntry[str]]:
        with suppress(OSError), os.scandir(self.folder) as listing:
            dice = [each for each in listing if each.name.endswith(SUFFIX) and each.name[0] != "."]
            return sorted(dice, key=lambda each: each.name)
        return []


def joined(die: TaughtDie, other: TaughtDie) -> TaughtDie:
    """One die with the pictures and the history of both. Where a face has too many, `die` keeps its own."""
    ours, theirs = die.label, other.label
    label = replace(
        ours,
        merged=tuple(filter(None, (*theirs.ids, *ours.merged)))[:MOST_ALIASES],
        aliases=(*ours.aliases, *theirs.names)[:MOST_ALIASES],
        whole_set=ours.whole_set and theirs.whole_set,
        unnamed_throws=ours.unnamed_throws + theirs.unnamed_throws,
        unnamed_asks=ours.unnamed_asks + theirs.unnamed_asks,
    )
    return TaughtDie(label, within_limits((*other.pictures, *die.pictures)))


def _first_line(path: str) -> Entry | None:
    with open(path, "rb") as file:  # noqa: PTH123 - with 500 dice, a Path for each is most of the cost
        return Entry.from_first_line(file.readline(MAX_FILE_BYTES))


def _left_out(path: str, error: Exception) -> str:
    return f"{path} is left out: {getattr(error, 'strerror', error)}."
