"""Pairs the reader's dice with the labelled ones, and counts found, right, accepted and silent."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from natsort import natsorted

from vision.die import Die
from vision.scoring.labels import LabelledDie, LabelledPhoto

COUNTS = ("found", "right", "accepted", "silent", "phantoms")


@dataclass(frozen=True)
class Mark:
    """A labelled die and its reading. With no reading it was missed; with no label the reading is a phantom."""

    photo: LabelledPhoto
    label: LabelledDie | None
    reading: Die | None

    @property
    def right(self) -> bool:
        return bool(self.label and self.reading and _agree(self.label, self.reading))

    @property
    def sure(self) -> bool:
        return bool(self.reading and self.reading.sure)

    @property
    def kind(self) -> str:
        die = self.label or self.reading
        return die.kind if die else "-"


def _agree(label: LabelledDie, reading: Die) -> bool:
    return (label.kind, label.value) == (reading.kind, reading.value)


def _apart(label: LabelledDie, reading: Die) -> float:
    """In die widths. A label with no box could be anywhere."""
    place = label.place
    return math.dist(place.centre, reading.box.centre) / max(place.size, reading.box.size) if place else 0


def mark_photo(photo: LabelledPhoto, readings: Sequence[Die]) -> list[Mark]:
    pairs = [
        (not _agree(label, die), _apart(label, die), not die.sure, label.kind != die.kind, -die.confidence, i, j)
        for i, label in enumerate(photo.dice)
        for j, die in enumerate(readings)
        if _apart(label, die) < 0.5
    ]
    partners: dict[int, int] = {}
    for *_, i, j in sorted(pairs):
        if i not in partners and j not in partners.values():
            partners[i] = j
    marks = [Mark(photo, label, readings[partners[i]] if i in partners else None) for i, label in enumerate(photo.dice)]
    return marks + [Mark(photo, None, die) for j, die in enumerate(readings) if j not in partners.values()]


@dataclass(frozen=True)
class Score:
    dice: int
    physical_dice: int | None
    found: int
    """Reported at all, right or wrong."""
    right: int
    accepted: int
    silent: int
    phantoms: int
    """Readings, sure or not, where there is no die."""

    @classmethod
    def of(cls, marks: Sequence[Mark]) -> "Score":
        labelled = [mark for mark in marks if mark.label]
        physical = {(mark.photo.set, mark.photo.die) for mark in labelled}
        return cls(
            dice=len(labelled),
            physical_dice=len(physical) if all(name for _, name in physical) else None,
            found=sum(mark.reading is not None for mark in labelled),
            right=sum(mark.right for mark in marks),
            accepted=sum(mark.right and mark.sure for mark in marks),
            silent=sum(mark.sure and not mark.right for mark in marks),
            phantoms=len(marks) - len(labelled),
        )

    @property
    def counts(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in COUNTS}

    def share(self, count: int) -> float | None:
        return count / self.dice if self.dice else None


GROUPINGS: dict[str, Callable[[Mark], str]] = {
    "set": lambda mark: mark.photo.set,
    "view": lambda mark: mark.photo.view,
    "kind": lambda mark: mark.kind,
    "set and view": lambda mark: f"{mark.photo.set} {mark.photo.view}",
    "view and kind": lambda mark: f"{mark.photo.view} {mark.kind}",
    "all": lambda mark: "all",
}


def scores(marks: Sequence[Mark]) -> Iterable[tuple[str, str, Score]]:
    """The score of each group of each grouping."""
    for grouping, name_of in GROUPINGS.items():
        groups: dict[str, list[Mark]] = defaultdict(list, {"all": []} if grouping == "all" else {})
        for mark in marks:
            groups[name_of(mark)].append(mark)
        for name in natsorted(groups):
            yield grouping, name, Score.of(groups[name])


def trade_off(marks: Sequence[Mark]) -> list[tuple[float, int, int]]:
    """Were each confidence the threshold for `sure`: that confidence, the dice accepted, and the silent errors."""
    eligible = [(mark.reading.confidence, mark.right) for mark in marks if mark.reading]
    curve, accepted, silent = [], 0, 0
    for confidence, right in sorted(eligible, reverse=True):
        accepted, silent = accepted + right, silent + (not right)
        curve.append((confidence, accepted, silent))
    return curve


class Band(NamedTuple):
    """The readings whose confidence lies in one range."""

    low: float
    high: float
    readings: int
    confidence: float
    """Their mean. It should be the share of them that are right."""
    right: float


def reliability(marks: Sequence[Mark]) -> list[Band]:
    readings = [(min(mark.reading.confidence, 0.99999), mark.right) for mark in marks if mark.reading]
    bands = []
    for low, high in pairwise((0, 0.5, 0.8, 0.9, 0.95, 0.99, 1)):
        if within := [each for each in readings if low <= each[0] < high]:
            bands.append(Band(low, high, len(within), *map(fmean, zip(*within, strict=True))))
    return bands
