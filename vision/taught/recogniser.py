"""Names the dice that the reader has seen, and weighs the box's pictures against its readings."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.kinds import Kind
from vision.detection.confidence import Confidence, Evidence
from vision.detection.detector import SETTLED_FROM
from vision.detection.labels import Shape
from vision.die import SURE_FROM, Array, Die
from vision.geometry.level import Level
from vision.taught.die import Entry, TaughtDie
from vision.taught.embedding import DIE_WIDTH, looks_of
from vision.taught.gallery import Gallery
from vision.taught.weighing import reconsidered

SAME_DIE, ALIKE, CLEAR_LEAD = 0.8, 0.6, 0.05
"""Likenesses of looks: enough to name a die; enough to compare its faces; and the lead that the name needs."""
ONE_SET = 0.93
FACE_BONUS = 0.1
SHORTLIST = 4
"""Of many dice that look alike, only so many have their faces compared."""


class MatchCandidate(NamedTuple):
    likeness: float
    entry: Entry


class _Shelf(NamedTuple):
    """The looks of some dice, and whose each is."""

    looks: Array
    entries: list[Entry]


class Recogniser:
    """Reading changes nothing in the box."""

    def __init__(self, gallery: Gallery) -> None:
        self.gallery = gallery
        self._shelves: tuple[list[Entry], dict[Kind | None, _Shelf]] = [], {}

    def recognise(
        self, found: Sequence[Evidence], dice: Sequence[Die], confidence: Confidence, level: Level
    ) -> list[Die]:
        """`dice` are the general reader's best guesses at the things `found`, whether or not it would report them."""
        dice = [_with_up(die, evidence) for die, evidence in zip(dice, found, strict=True)]
        if not (dice and self.gallery.entries()):
            return dice
        firsts = [each.predictions[0] for each in found]
        looks = looks_of([(each.image, each.centre, each.size) for each in firsts])
        return [self._recognise(*each, confidence, level) for each in zip(found, dice, looks, strict=True)]

    def candidates(self, look: Array, kind: Kind | None) -> list[MatchCandidate]:
        """The dice that look like this and may be read as that kind, likeliest first."""
        shelf = self.shelves()[kind]
        likeness, best = shelf.looks @ look, dict[str, MatchCandidate]()
        rows = np.flatnonzero(likeness >= ALIKE)
        for row in rows[np.argsort(-likeness[rows])][: 4 * SHORTLIST].tolist():
            best.setdefault(shelf.entries[row].label.name, MatchCandidate(float(likeness[row]), shelf.entries[row]))
        return list(best.values())

    def shortlist(self, near: Sequence[MatchCandidate], kind: Kind) -> list[TaughtDie]:
        """Those whose faces are worth comparing. The dice of a set look alike, so that kind is never crowded out."""
        of_its_kind = [each for each in near if each.entry.label.kind is kind]
        names = dict.fromkeys(each.entry.label.name for each in (*near[:SHORTLIST], *of_its_kind[: SHORTLIST // 2]))
        return list(filter(None, map(self.gallery.find, names)))

    def shelves(self) -> dict[Kind | None, _Shelf]:
        """For each kind, and for None all dice. Call it after a change, so that no reading waits for it."""
        known, shelves = self._shelves
        if (entries := self.gallery.entries()) is not known or not shelves:
            rows: dict[Kind | None, list[Entry]] = {kind: [] for kind in (None, *Kind)}
            for each in entries:
                for kind in {None, each.label.kind, *(kind for kind, _ in each.traits.misread)}:
                    rows[kind].append(each)
            shelves = {kind: _shelf(some) for kind, some in rows.items()}
            self._shelves = entries, shelves
        return shelves

    def _recognise(self, evidence: Evidence, die: Die, look: Array, confidence: Confidence, level: Level) -> Die:
        near = self.candidates(look, die.kind if die.sure else None)
        pipped: bool | None = evidence.predictions[0].shape is Shape.PIPPED
        # A sure reading stands without a look at the face, unless the reader has been wrong about such a die.
        if any(not die.sure or _may_be_misread(each, die) for each in near[:SHORTLIST]):
            die, agreeing = reconsidered(evidence, die, self.shortlist(near, die.kind), confidence, level)
            if matched := {each.die.label.name for each in agreeing if not each.die.label.whole_set}:
                # Dice of one colour may differ only in their marks. A face and a look together need less of each.
                near = [x._replace(likeness=x.likeness + FACE_BONUS * (x.entry.label.name in matched)) for x in near]
            else:  # A die with symbols would have matched, or would not have been read.
                near = [x for x in near if not (x.entry.traits.illegible and (die.sure or not x.entry.missing))]
            pipped = None if agreeing or not die.sure else pipped
        name = identity(rivals(near, die.kind, pipped))
        return replace(die, name=name) if name else die


def rivals(near: Sequence[MatchCandidate], kind: Kind, pipped: bool | None = None) -> list[MatchCandidate]:
    """Those that it could be. `pipped` is None where its face is no ordinary one."""
    dice = (each for each in near if each.entry.label.kind is kind and not each.entry.label.whole_set)
    return [each for each in dice if pipped is None or each.entry.traits.pipped in (None, pipped)]


def identity(near: Sequence[MatchCandidate]) -> str | None:
    """The name of the die that it plainly is."""
    near = sorted(near, key=lambda each: -each.likeness)
    if not near or near[0].likeness < SAME_DIE or (near[1:] and near[0].likeness - near[1].likeness < CLEAR_LEAD):
        return None
    return near[0].entry.label.name


def are_one_set(one: Entry, other: Entry) -> bool:
    """Whether they are two kinds of die in the same material and ink."""
    return one.label.kind is not other.label.kind and float(one.traits.looks[0] @ other.traits.looks[0]) >= ONE_SET


def _may_be_misread(candidate: MatchCandidate, die: Die) -> bool:
    traits = candidate.entry.traits
    is_barely_sure = die.confidence < SETTLED_FROM and traits.corrections > 0
    return traits.illegible or is_barely_sure or (die.kind, die.value) in traits.misread


def _with_up(die: Die, evidence: Evidence) -> Die:
    look = evidence.steadiest
    top = look.tops.argmax()
    return replace(die, up=tuple(look.pose.ups[top].tolist())) if look.tops[top] >= SURE_FROM else die


def _shelf(entries: list[Entry]) -> _Shelf:
    looks = np.concatenate([np.zeros((0, DIE_WIDTH), np.float32), *(each.traits.looks for each in entries)])
    return _Shelf(looks, [each for each in entries for _ in range(len(each.traits.looks))])


def load_taught(folder: Path) -> Recogniser:
    """What `Reader` takes as `taught`. It follows changes to the folder, which need not exist."""
    return Recogniser(Gallery(folder))
