"""The phones that may control the tower. The file is shared with `dicetower phones`, and holds only hashes."""

import json
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from pathlib import Path
from threading import RLock

from firmware.table.view import CODE_SECONDS
from firmware.web import limits
from vision.files import locked, replace_file

VERSION = 2
"""It adds `player` and `origin`. A version 1 phone runs the whole table."""
_CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # none that looks like another
_CODE_LENGTH = 8
_MARK = "unpaired-"


class PairingError(Exception):
    """The message is for people."""


@dataclass(frozen=True)
class Phone:
    id: str
    name: str
    paired: float
    token_hash: str
    player: str = ""
    """A player's own phone reaches only that player's turn, character and effects."""
    origin: str = ""
    """The website of a paired Foundry, which reaches only Foundry's routes."""

    def to_json(self) -> dict[str, object]:
        return {"id": self.id, "name": self.name, "paired": self.paired, "player": self.player or None}


def id_of(phone: Phone | None) -> str | None:
    return phone.id if phone else None


@dataclass(frozen=True)
class _Invitation:
    code_hash: str
    made: float
    player: str = ""


class Pairings:
    """Safe from any thread. A new pairing that cannot be saved holds until the tower stops: see `unsaved`."""

    def __init__(self, path: Path, clock: Callable[[], float] = time.time) -> None:
        self._path = path
        self._clock = clock
        self._lock = RLock()
        self._phones: list[Phone] = []
        self._invitation: _Invitation | None = None
        self._stamp: tuple[int, int] | None = None
        self._later_version = False
        self._stored: set[str] = set()
        self._ended: set[str] = set()
        """What the file grants, and which of that has ended since. See `_mark_of`."""
        self.would_return = False
        """The disk takes no change at all, so a phone that has been unpaired would be back after a restart."""
        self.unsaved: str | None = None
        """Why the last change is not on disk."""

    def phones(self) -> list[Phone]:
        with self._lock:
            self._refresh()
            return list(self._phones)

    def holder_of(self, token: str) -> Phone | None:
        wanted = _hash(token)
        return next((phone for phone in self.phones() if secrets.compare_digest(phone.token_hash, wanted)), None)

    def invite(self, player: str = "") -> str:
        """A code that pairs one phone, in place of any earlier code."""
        with self._changing():
            if len(self.phones()) >= limits.PHONES:
                raise PairingError(f"{limits.PHONES} phones are paired already. Unpair one first.")
            code = "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))
            self._invitation = _Invitation(_hash(code), self._clock(), player)
            self._save()
            return f"{code[:4]}-{code[4:]}"

    def is_inviting(self) -> bool:
        with self._lock:
            self._refresh()
            return bool(self._invitation and 0 <= self._clock() - self._invitation.made <= CODE_SECONDS)

    def pair(self, code: str, name: str, token: str = "", origin: str = "") -> tuple[Phone, str]:
        """Uses up the code, and returns the phone and its token.

        A phone that is already paired keeps its id, and so its secret rolls. It gets the permissions of the new code.
        """
        with self._changing():
            names = {phone.name for phone in self.phones()}
            invitation, given = self._invitation, _hash("".join(filter(str.isalnum, code)).upper())
            if not (invitation and self.is_inviting() and secrets.compare_digest(invitation.code_hash, given)):
                raise PairingError("That code is wrong, used or too old. Ask the tower for a new one.")
            if (known := self.holder_of(token)) and known.origin == origin:
                self._phones[self._phones.index(known)] = phone = replace(known, player=invitation.player)
            else:
                spellings = (name, *(f"{name} {number}" for number in range(2, limits.PHONES + 2)))
                token = secrets.token_urlsafe(32)
                unique = next(each for each in spellings if each not in names)
                phone = Phone(secrets.token_hex(4), unique, self._clock(), _hash(token), invitation.player, origin)
                self._phones.append(phone)
            self._invitation = None
            self._save()
            return phone, token

    def revoke(self, phone_id: str | None = None) -> list[Phone]:
        """Unpair one phone, or with None all of them and any open code. Gives those that went."""
        with self._changing():
            gone = [phone for phone in self.phones() if phone_id in (None, phone.id)]
            if phone_id is None:
                self._invitation = None
            elif not gone:
                raise PairingError("No paired phone has that id.")
            self._phones = [phone for phone in self._phones if phone not in gone]
            self._save()
            return gone

    def save_again(self) -> None:
        """Try once more to store a change that the disk would not take."""
        if self.unsaved:
            with self._changing():
                self._refresh()
                self._save()

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._lock, locked(self._path):
            yield

    def _stat(self) -> tuple[int, int] | None:
        try:
            status = self._path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns

    def _refresh(self) -> None:
        if (stamp := self._stat()) != self._stamp:
            self._stamp = stamp
            self._read()
        if ended := self._ended | self._marks():
            self._phones = [phone for phone in self._phones if _mark_of(phone) not in ended]
            self._invitation = None if _mark_of(self._invitation) in ended else self._invitation

    def _read(self) -> None:
        self._phones, self._invitation, self._later_version = [], None, False
        try:
            stored = json.loads(self._path.read_bytes())
            self._later_version = stored["version"] > VERSION
            if not self._later_version:
                self._phones = [Phone(**phone) for phone in stored["phones"]]
                self._invitation = _Invitation(**stored["invitation"]) if stored["invitation"] else None
        except (OSError, ValueError, KeyError, TypeError):
            self._phones = []  # a file that is missing or damaged lets nobody in
        self._stored = self._grants()

    def _grants(self) -> set[str]:
        return {_mark_of(each) for each in (*self._phones, self._invitation) if each}

    def _marks(self) -> set[str]:
        with suppress(OSError):
            return {file.name for file in self._path.parent.iterdir() if file.name.startswith(_MARK)}
        return set()

    def _save(self) -> None:
        if self._later_version:
            self.unsaved = f"{self._path} was written by a later dicetower."
            return
        stored = {
            "version": VERSION,
            "phones": [asdict(phone) for phone in self._phones],
            "invitation": self._invitation and asdict(self._invitation),
        }
        try:
            replace_file(self._path, json.dumps(stored, indent=1).encode())
        except OSError as error:
            self.unsaved = f"{self._path} cannot be written: {error.strerror}."
            self._mark_ended()
        else:
            self._stamp, self._stored, self._ended = self._stat(), self._grants(), set()
            self.unsaved, self.would_return = None, False
            for mark in self._marks():
                with suppress(OSError):
                    self._path.with_name(mark).unlink()

    def _mark_ended(self) -> None:
        """Makes an empty file for each pairing or code that has ended, so that a full disk cannot bring it back."""
        self._ended, self.would_return = self._stored - self._grants(), False
        try:
            for mark in self._grants():
                self._path.with_name(mark).unlink(missing_ok=True)
            for mark in self._ended:
                self._path.with_name(mark).touch()
        except OSError:
            if self._ended:
                try:
                    self._path.unlink(missing_ok=True)  # Then nobody is let in, until it can be saved again.
                    self._stamp = None
                except OSError:
                    self.would_return = True


def _mark_of(grant: Phone | _Invitation | None) -> str:
    """The name of the file which says that this pairing, with this reach, or this code has ended."""
    return _MARK + _hash(repr(grant))[:16]


def _hash(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()
