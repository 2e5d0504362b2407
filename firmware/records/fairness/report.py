"""A die's histogram and its verdict, in plain words."""

import math
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from engine.kinds import Colour, Kind
from firmware.records.fairness.evidence import intervals, is_biased, is_fair, throws_to_verdict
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
        if is_biased(counts):
            self.verdict = Verdict.BIASED
        elif is_fair(counts):
            self.verdict = Verdict.FAIR
            widest = max(abs(end / self.fair_share - 1) for face in self.faces for end in (face.low, face.high))
            self.within = math.ceil(widest * 100) / 100
        else:
            self.verdict = Verdict.UNDECIDED
            self.more_throws = int(float(f"{throws_to_verdict(counts):.2g}"))

    @property
    def text(self) -> str:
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
            notes.append("This may pool several dice. Test one die, or teach it, to judge it alone.")
        if unreadable := self.tally.unreadable:
            notes.append(
                f"{counted(unreadable, 'unreadable throw')} ({unreadable / (unreadable + self.throws):.1%}) left out. "
                "If some faces are harder to read than others, that biases the count."
            )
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
    taught = {die.name: die.id for die in gallery.dice()}
    return [Report(tally) for tally in tallies(log, which, name, kind, colour, taught)]
