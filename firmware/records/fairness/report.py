"""A die's histogram and its verdict, in plain words."""

import math
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from engine.kinds import Colour, Kind
from firmware.records.fairness.evidence import Array, intervals, is_biased, is_fair, throws_to_verdict
from firmware.records.fairness.tally import Tally, tallies
from firmware.records.log.reader import Filter, LogReader
from firmware.text.plurals import counted
from vision.taught import Gallery


class Verdict(StrEnum):
    BIASED = "biased"
    FAIR = "fair"
    UNDECIDED = "undecided"


class FaceShare(NamedTuple):
    value: int
    times: int
    share: float
    low: float
    high: float


class Report:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        counts = np.array([tally.faces[value] for value in tally.kind.faces])
        self.throws = int(counts.sum())
        self.fair_share = 1 / len(counts)
        columns = (counts, counts / max(self.throws, 1), *intervals(counts))
        rows = zip(tally.kind.faces, *(column.tolist() for column in columns), strict=True)
        self.faces = [FaceShare(*row) for row in rows]
        self.within: float | None = None
        """No face's chance is off its fair share by more than this part of that share."""
        self.more_throws: int | None = None
        self.lost = tally.unreadable + tally.strays + tally.elsewhere.total()
        """The throws that are not counted, and may be this die's."""
        elsewhere = np.array([tally.faces[value] + tally.elsewhere[value] for value in tally.kind.faces])
        # A verdict must hold whatever the lost throws showed.
        kindest = _evened(np.minimum(elsewhere, counts.max()), tally.unreadable + tally.strays)
        harshest = elsewhere + np.eye(len(counts), dtype=int)[elsewhere.argmax()] * (tally.unreadable - tally.fouls)
        self.is_withheld = bool(is_biased(counts) and not is_biased(kindest))
        if is_biased(counts) and not self.is_withheld:
            self.verdict = Verdict.BIASED
        elif is_fair(counts) and is_fair(harshest):
            self.verdict = Verdict.FAIR
            widest = np.abs(np.array([intervals(counts), intervals(harshest)]) / self.fair_share - 1).max()
            self.within = math.ceil(widest * 100) / 100
        else:
            self.verdict = Verdict.UNDECIDED
            self.is_withheld |= bool(is_fair(counts))
            self.more_throws = None if self.is_withheld else int(float(f"{throws_to_verdict(counts):.2g}"))

    @property
    def text(self) -> str:
        if self.is_withheld:
            return f"No verdict: it would depend on {counted(self.lost, 'throw')} that could not be counted."
        if self.verdict is Verdict.UNDECIDED:
            return f"Too early to say: about {self.more_throws:,} more throws needed."
        if self.verdict is Verdict.FAIR:
            return f"Fair to within {self.within:.0%}: no face's chance is further than that from its fair share."
        odd = max(self.faces, key=lambda face: abs(face.share**0.5 - self.fair_share**0.5))
        return (
            f"Biased: {odd.value} came up {counted(odd.times, 'time')} in {self.throws:,} throws, "
            f"where a fair die gives about {self.throws * self.fair_share:,.0f}."
        )

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.tally.pooled:
            notes.append("This may pool several dice. Test one die, or name it, to judge it alone.")
        if unreadable := self.tally.unreadable:
            notes.append(
                f"{counted(unreadable, 'unreadable throw')} ({unreadable / (unreadable + self.throws):.1%}) left out. "
                "Some faces may be harder to read than others, and the verdict allows for that."
            )
        if self.is_withheld:
            notes.append("Answer the tower when it asks, or teach it this die. Then test the die alone.")
        return notes

    def to_json(self) -> dict[str, Any]:
        return {
            "die": self.tally.title,
            "name": self.tally.name,
            "kind": self.tally.kind,
            "colour": self.tally.colour,
            "pooled": self.tally.pooled,
            "test": self.tally.test,
            "throws": self.throws,
            "unreadable": self.tally.unreadable,
            "lost": self.lost,
            "verdict": self.verdict,
            "within": self.within,
            "more_throws": self.more_throws,
            "text": self.text,
            "notes": self.notes,
            "fair_share": self.fair_share,
            "faces": [
                {"value": value, "count": times, "share": round(share, 5), "low": round(low, 5), "high": round(high, 5)}
                for value, times, share, low, high in self.faces
            ],
        }


def reports(
    log: LogReader,
    gallery: Gallery,
    which: Filter | None = None,
    name: str | None = None,
    kind: Kind | None = None,
    colour: Colour | None = None,
) -> list[Report]:
    labels = [each.label for each in gallery.entries()]
    return [Report(tally) for tally in tallies(log, which, name, kind, colour, labels)]


def _evened(counts: Array, more: int) -> Array:
    """With up to `more` throws given to the rarest faces."""
    levels = np.arange(counts.min(), counts.max() + 1)
    costs = np.maximum(levels[:, None] - counts, 0).sum(axis=1)
    evened = np.maximum(counts, level := levels[costs <= more].max())
    if level < counts.max():
        evened[np.flatnonzero(evened == level)[: more - (evened - counts).sum()]] += 1
    return evened
