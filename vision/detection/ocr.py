"""A second opinion on doubtful numerals, from a text recogniser that learned on real print and makes other mistakes."""

from collections.abc import Sequence

import numpy as np

from vision.detection.faces import MEANS, work_out_values
from vision.detection.labels import CHARACTERS, NUMERALS, TURNS, Shape
from vision.detection.models import Network, softmax
from vision.detection.posing import Prediction
from vision.die import Array

SIDE = 48
"""The width of the recogniser's picture, in pixels."""
CROPS = (0.5, 0.65, 0.85)
"""Their widths in spans. The recogniser wants a numeral to fill the picture, and numerals differ in size."""
MOST_TURNS = 2
"""For one die. With CROPS, this bounds the time that a second opinion takes."""
LEAST_CHANCE = 0.02
"""That a face is on top with its numeral at some turn, for that to be worth a look."""
TRUST, FLOOR, UNSEEN = 0.8, 0.004, 0.05
"""The power that the recogniser's chances are raised to, the least of them, and the chance at a turn not tried."""
_SIX, _NINE = NUMERALS.index("6"), NUMERALS.index("9")
_NUMERALS = slice(0, len(NUMERALS))
_LOOKALIKES = {"0": "OoQD", "1": "Il|!i/", "5": "Ss", "2": "Zz", "8": "B", "6": "b", "9": "gq"}
_BLANK = 10
_TO_DIGITS = np.array(
    [
        [each in [digit, *_LOOKALIKES.get(digit, "")] for digit in "0123456789"] + [each in " .,_-'"]
        for each in CHARACTERS
    ],
    np.float32,
)
_FIRST, _LAST = (np.array([int(text[place]) for text in NUMERALS]) for place in (0, -1))
_IS_LONG = np.array([len(text) == 2 for text in NUMERALS])


def consult_recogniser(steadiest: Prediction, looks: Sequence[Prediction], recogniser: Network) -> None:
    """Read the likeliest faces at their likeliest turns, and let that reweigh the numerals in every look."""
    if not (tries := _worth_trying(steadiest)):
        return
    pictures = [steadiest.turned_face(face, turn, width, SIDE) for face, turn in tries for width in CROPS]
    chances = read_numerals(pictures, recogniser).reshape(len(tries), len(CROPS), -1)
    chances = (chances.mean(axis=1) + chances.max(axis=1)) / 2
    for face in {face for face, _ in tries}:
        read = np.full((TURNS, len(NUMERALS)), np.nan)
        for (_, turn), numerals in filter(lambda each: each[0][0] == face, zip(tries, chances, strict=True)):
            read[_round(round(turn))] = numerals
        # A 6 one way up is a 9 the other way up, whichever was tried.
        read[:, _SIX] = np.fmax(read[:, _SIX], np.roll(read[:, _NINE], TURNS // 2))
        read[:, _NINE] = np.roll(read[:, _SIX], TURNS // 2)
        for look in looks:
            for index in look.sides_like(steadiest.faces[face]):
                _reweigh(look, index, read)
    for look in looks:
        work_out_values(look)


def _round(turn: int) -> Array:
    """A turn and its two neighbours."""
    return np.arange(turn - 1, turn + 2) % TURNS


def _worth_trying(look: Prediction) -> list[tuple[int, float]]:
    """Faces, each with a turn at which its numeral may stand."""
    if look.shape in (Shape.D4, Shape.PIPPED):
        return []
    peaks = []
    for face, side in look.sides.items():
        turns = softmax(side[:, _NUMERALS].ravel()).reshape(TURNS, -1).sum(axis=1) * look.tops[face] / look.tops.sum()
        while (near := turns[_round(best := int(turns.argmax()))]).sum() > LEAST_CHANCE:
            peaks.append((near.sum(), face, best + (near[2] - near[0]) / near.sum()))
            turns[_round(best)] = 0
    return [(face, turn) for _, face, turn in sorted(peaks, reverse=True)[:MOST_TURNS]]


def _reweigh(look: Prediction, face: int, read: Array) -> None:
    """The recogniser knows no logos or Fudge signs, so the chance that the face shows a numeral at all is kept."""
    scores = look.sides[face][:, _NUMERALS]
    weights = (np.nan_to_num(read, nan=UNSEEN) + FLOOR) ** TRUST
    scores += np.log(weights / (softmax(scores.ravel()) @ weights.ravel()))
    look.spelled[face] = np.minimum(np.nan_to_num(read).max(axis=0) @ MEANS[_NUMERALS], 1)


def read_numerals(pictures: Sequence[Array], recogniser: Network) -> Array:
    """For each picture, the chance that it spells each of NUMERALS."""
    maps = np.array(pictures, np.float32).transpose(0, 3, 1, 2)
    maps -= maps.mean(axis=(1, 2, 3), keepdims=True)
    steps = recogniser(maps / (maps.std(axis=(1, 2, 3), keepdims=True) * 2.5 + 8))[0] @ _TO_DIGITS
    # The forward algorithm of connectionist temporal classification, for texts of one or two digits.
    before, first, between, last, after = np.ones((len(steps), 1)), *np.zeros((4, len(steps), len(NUMERALS)))
    for step in steps.swapaxes(0, 1):
        blank = step[:, _BLANK:]
        before, first, between, last, after = (
            before * blank,
            (before + first) * step[:, _FIRST],
            (first + between) * blank,
            (first * (_FIRST != _LAST) + between + last) * step[:, _LAST],
            (last + after) * blank,
        )
    return np.where(_IS_LONG, last + after, first + between)
