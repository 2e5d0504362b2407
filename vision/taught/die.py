"""A die in the box, and the JSON that it is stored and shared as."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple, Self

import numpy as np

from engine.kinds import Colour, Kind
from vision.detection.labels import Shape
from vision.die import Array
from vision.taught.embedding import DIE_WIDTH, networks_tag, unit
from vision.taught.picture import LabelSource, Picture, from_version_1, packed, unpacked

FORMAT = "dicetower taught die"
VERSION = 2
MAX_NAME = 40
MOST_PICTURES = {LabelSource.LESSON: 8, LabelSource.ANSWER: 4, LabelSource.CONTRADICTION: 2, LabelSource.READING: 2}
"""For each face."""
MAX_FILE_BYTES = 8_000_000
MOST_LOOKS, SAME_LIGHT = 8, 0.85
"""A die has a look for each light, and for each side if it has two colours. Pictures this alike share one."""
MOST_ALIASES = 50
_NUMBERED = re.compile(rf"({'|'.join(Colour)}) ({'|'.join(kind.words for kind in Kind)}) #\d+")
_BAD_DATA = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)


class TaughtError(ValueError):
    """A taught die cannot be used, found or stored. The message is for people."""


def tidy_name(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    joiners_aside = name.replace("\u200c", "").replace("\u200d", "")
    if not (joiners_aside and len(name) <= MAX_NAME and joiners_aside.isprintable()):
        raise TaughtError(f"A die's name has 1 to {MAX_NAME} printable characters.")
    return name


def free_name(colour: Colour, kind: Kind, taken: Iterable[str], met_in_play: bool) -> str:
    """Such as "red d12 #1" for a die met in play, and "red d12" or "red d12 no. 2" for a lesson."""
    used, plain = {name.casefold() for name in taken}, f"{colour} {kind.words}"
    names = (f"{plain} #{n}" if met_in_play else plain + f" no. {n}" * (n > 1) for n in count(1))
    return next(name for name in names if name not in used)


def is_numbered(name: str) -> bool:
    """Whether it is a name that the tower gave to a die that it met in play."""
    return bool(_NUMBERED.fullmatch(name))


def given_name(name: str | None) -> str | None:
    """Only a name that a person chose is worth showing beside a die."""
    return None if not name or is_numbered(name) else name


@dataclass(frozen=True, eq=False)
class Label:
    """What a die is called. With `Traits`, it is all that the box holds in memory of every die."""

    name: str
    kind: Kind
    colour: Colour
    id: str = ""
    """Given by the gallery. It tells this die from a forgotten one of the same name. The first release gave none."""
    merged: tuple[str, ...] = ()
    """The ids of the dice that were merged into it."""
    aliases: tuple[str, ...] = ()
    """Its earlier names, and theirs. The settings may still use one."""
    whole_set: bool = False
    """It is one face that many dice share, and so names no one die. Only version 1 made these."""
    unnamed_throws: int = 0
    unnamed_asks: int = 0
    """Those that the roll log has under no name, because the die was not yet known."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.aliases

    @property
    def ids(self) -> tuple[str, ...]:
        return self.id, *self.merged


class Traits(NamedTuple):
    """Enough of a die's pictures to tell whether they need a closer look."""

    looks: Array
    pictures: int
    values: frozenset[int]
    corrections: int
    pipped: bool | None
    """None where the general reader has read no face of it."""
    misread: frozenset[tuple[Kind, int]]
    """The general reader's wrong guesses."""
    illegible: bool
    """The general reader gets most of its faces wrong."""

    def to_json(self) -> dict[str, Any]:
        sets = {"values": sorted(self.values), "misread": sorted(self.misread)}
        return self._asdict() | sets | {"looks": packed(self.looks)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        looks, values = unpacked(data["looks"], DIE_WIDTH), frozenset(map(int, data["values"]))
        misread = frozenset((Kind(kind), int(value)) for kind, value in data["misread"])
        counts = int(data["pictures"]), values, int(data["corrections"])
        return cls(looks, *counts, data["pipped"], misread, bool(data["illegible"]))


class Entry(NamedTuple):
    label: Label
    traits: Traits

    @property
    def missing(self) -> list[int]:
        """The faces that it has no picture of."""
        return [] if self.label.whole_set else sorted(set(self.label.kind.faces) - self.traits.values)

    def to_json(self) -> dict[str, Any]:
        label, traits = self
        told = {"name": label.name, "kind": label.kind, "colour": label.colour, "pictures": traits.pictures}
        flags = {"whole_set": label.whole_set, "met_in_play": is_numbered(label.name)}
        return (
            told | {"missing": self.missing, "corrections": traits.corrections} | {k: v for k, v in flags.items() if v}
        )

    @classmethod
    def from_first_line(cls, line: bytes) -> Self | None:
        """None unless the file is as `TaughtDie.to_file` writes it, under today's networks."""
        try:
            head = json.loads(line.rstrip(b",\n") + b"}")
            return cls(_label(head), Traits.from_json(head["traits"])) if _is_current(head) else None
        except _BAD_DATA:
            return None


@dataclass(frozen=True, eq=False)
class TaughtDie:
    label: Label
    pictures: tuple[Picture, ...] = field(repr=False)
    """The oldest first."""

    @cached_property
    def entry(self) -> Entry:
        told = [each for each in self.pictures if each.is_told]
        read = [each for each in self.pictures if self.was_read(each)]
        traits = Traits(
            looks=_prototypes([each.look for each in reversed(self.pictures)]),
            pictures=len(self.pictures),
            values=frozenset(each.value for each in self.pictures),
            corrections=sum(bool(each.key) for each in told),
            pipped=Counter(each.seen_as for each in read).most_common(1)[0][0] is Shape.PIPPED if read else None,
            misread=frozenset(each.guess[:2] for each in told if each.guess and not self.was_read(each)),
            illegible=len({each.value for each in read}) < len({each.value for each in self.pictures}) / 2,
        )
        return Entry(self.label, traits)

    def was_read(self, picture: Picture) -> bool:
        """Whether the general reader's guess was right."""
        return bool(picture.guess and picture.guess[:2] == (self.label.kind, picture.value))

    @cached_property
    def is_misshapen(self) -> bool:
        """Whether the general reader often does not know its shape, or takes it for another kind's."""
        own = {Kind.D10, Kind.D100} if self.label.kind in (Kind.D10, Kind.D100) else {self.label.kind}
        return sum(each.is_odd or each.seen_as.kind not in own for each in self.pictures) > len(self.pictures) / 4

    @property
    def portrait(self) -> bytes:
        """A JPEG of its highest face."""
        return max(self.pictures, key=lambda each: each.value).jpeg

    def to_file(self) -> bytes:
        """All but the pictures is on the first line, so that a full box opens quickly."""
        pictures = json.dumps([each.to_json() for each in self.pictures])
        head = {"format": FORMAT, "version": VERSION, "networks": networks_tag()}
        head |= {each.name: getattr(self.label, each.name) for each in fields(Label)}
        return (
            f'{json.dumps(head | {"traits": self.entry.traits.to_json()})[:-1]},\n"pictures": {pictures}}}\n'.encode()
        )

    @classmethod
    def from_file(cls, content: bytes, trusted: bool = True) -> Self:
        """Unless it is `trusted`, each picture is checked, and its vectors are made afresh."""
        if len(content) > MAX_FILE_BYTES:
            raise TaughtError(f"it is larger than the limit of {MAX_FILE_BYTES // 10**6} MB for a taught die")
        try:
            data = json.loads(content)
            if not isinstance(data, dict) or data.get("format") != FORMAT:
                raise ValueError("it is other JSON")
            if data["version"] > VERSION:
                raise TaughtError("it was made by a later dicetower; upgrade to use it")
            label, stored = _label(data), data["pictures"]
            most = len(label.kind.faces) * sum(MOST_PICTURES.values())
            if not 0 < len(stored) <= most:
                raise ValueError(f"a {label.kind.words} has 1 to {most} pictures")
            if data["version"] == 1:
                stored = [from_version_1(each, label.kind, label.whole_set) for each in stored]
            pictures = tuple(Picture.from_json(each, label.kind, trusted and _is_current(data)) for each in stored)
        except TaughtError:
            raise
        except _BAD_DATA as error:
            cause = f"no {error}" if isinstance(error, KeyError) else error
            raise TaughtError(f"it is not a taught die, or is damaged ({cause})") from None
        for each in () if trusted else pictures:
            if not each.pixels.any():
                raise TaughtError(f"its picture of face {each.value} is damaged")
        return cls(label, pictures)


def within_limits(pictures: Iterable[Picture]) -> tuple[Picture, ...]:
    """The latest of each face and origin."""
    counts: Counter[tuple[int, LabelSource]] = Counter()
    kept = []
    for each in reversed(list(pictures)):
        counts[each.value, each.origin] += 1
        if counts[each.value, each.origin] <= MOST_PICTURES[each.origin]:
            kept.append(each)
    return tuple(reversed(kept))


def _is_current(head: dict[str, Any]) -> bool:
    return (head["format"], head["version"], head.get("networks")) == (FORMAT, VERSION, networks_tag())


def _label(data: dict[str, Any]) -> Label:
    return Label(
        tidy_name(data["name"]),
        Kind(data["kind"]),
        Colour(data["colour"]),
        str(data.get("id", ""))[:32],
        tuple(str(each)[:32] for each in data.get("merged", ())[:MOST_ALIASES]),
        tuple(map(tidy_name, data.get("aliases", ())[:MOST_ALIASES])),
        data.get("whole_set") is True,
        int(data.get("unnamed_throws", 0)),
        int(data.get("unnamed_asks", 0)),
    )


def _prototypes(looks: list[Array]) -> Array:
    """The mean of each group of alike looks. The largest groups are kept."""
    sums: list[Array] = []
    for look in looks:
        alike = unit(np.array(sums)) @ look if sums else np.zeros(1)
        if alike.max() >= SAME_LIGHT:
            sums[alike.argmax()] = sums[alike.argmax()] + look
        else:
            sums.append(look)
    return unit(np.array(sorted(sums, key=lambda each: -float(each @ each))[:MOST_LOOKS]))
