"""Step 4: the chance that a reading is right.

It is the product of a few logistic factors, one for each way of being wrong. `vision.training.fitting` fits them.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vision.detection.labels import FUDGE_READINGS, ONE_PIP, READINGS, Shape
from vision.detection.posing import Prediction
from vision.die import FACES, Array, Doubt, log_odds

CONFIDENCE_FILE = "confidence.json"
LIKELY_SCORE = 0.55
"""The finder also scores ink highly, so more than this is no further proof of a die."""
NO_DIE = "no die"
FACTORS: dict[str, tuple[str, ...]] = {
    NO_DIE: ("is a die", "passed for a die", "finder's score", "has a value"),
    Doubt.UNREADABLE: ("value", "small", "only counted", "counted otherwise", "bare dot"),
    Doubt.TILT: ("on top", "on top without shadows"),
    Doubt.COCKED: ("flat",),
    Doubt.COVERED: ("uncovered",),
    Doubt.STACKED: ("on the table",),
    Doubt.CUT_OFF: ("in the frame",),
}
FEATURES = [name for names in FACTORS.values() for name in names]
MEMBERS = np.array([[name in names for names in FACTORS.values()] for name in FEATURES], float)
TO_FACES = np.array([[(shape.kind, value) == face for face in FACES] for shape, value in READINGS], np.float32)
TO_FACES[FUDGE_READINGS] = 0


class Verdict(NamedTuple):
    chances: Array
    """For each of FACES."""
    best: int
    factors: Array


@dataclass(eq=False)
class Evidence:
    """All that has been seen of one thing that may be a die."""

    score: float
    """The finder's."""
    counted: Prediction
    posed: list[Prediction] = field(default_factory=list)
    cues: Array | None = None
    """The leveller's scores, if it was needed."""
    verdict: Verdict | None = None
    """Kept until the next look at any die in the picture."""

    @property
    def predictions(self) -> list[Prediction]:
        """The counter's stands only until the poser has looked."""
        return self.posed or [self.counted]

    @property
    def steadiest(self) -> Prediction:
        """The look that is nearest to the others on where the top is, with the box of the unturned one."""
        if len(looks := self.predictions) < 3:
            return looks[0]
        tops = [each.top.tolist() for each in looks]
        apart = [sum(math.dist(top, other) for other in tops) for top in tops]
        return replace(looks[apart.index(min(apart))], box=looks[0].box)

    @property
    def chances(self) -> Array:
        """For each of READINGS, given that it is a die and lies flat."""
        looks = [each.tops @ each.values / each.tops.sum() for each in self.predictions]
        return sum(looks[1:], looks[0]) / len(looks)

    def _counted_otherwise(self, readings: Array) -> float:
        """The counter's belief in another number of pips, where it looked at the face that was read."""
        is_same = bool(self.posed) and self.posed[0].top_face.normal @ self.counted.faces[0].normal > 0.9
        return float(self.counted.values[0] @ (1 - readings)) if is_same else 0

    def features(self, readings: Array) -> Array:
        """FEATURES, for the claim that it shows one of these READINGS."""
        looks, shown = [], readings.astype(float)
        for each in self.predictions:
            flat, values = float(each.tops.sum()), each.values @ shown
            top = int((each.tops * (values + 1e-4)).argmax())
            # Two faces that show the same leave no doubt about the tilt.
            value, (_, covered, stacked) = float(values[top]), each.flaws.tolist()
            on_top = [
                max(tops[top], tops @ values / (value + 1e-4)) / tops.sum() for tops in (each.tops, each.cautious_tops)
            ]
            looks.append((1 - each.shapes[Shape.NO_DIE], value, *on_top, flat, 1 - covered, 1 - stacked))
        is_die, value, *lying = (float(sum(column)) / len(looks) for column in zip(*looks, strict=True))
        first = self.predictions[0]
        passed = 1 - self.counted.shapes[Shape.NO_DIE]
        chances = (
            is_die,
            passed,
            min(self.score, LIKELY_SCORE),
            min(max(value, 0.1), 0.9),
            value,
        )
        return np.array(
            [
                *map(log_odds, chances),
                max(math.log(72 / first.size), 0),
                not self.posed,
                self._counted_otherwise(shown),
                max(1 - first.outline / 16, 0) if readings[ONE_PIP] and is_die > 0.1 else 0,
                *map(log_odds, lying),
                min(-first.beyond, 0.1) * 50,
            ]
        )


@dataclass(frozen=True)
class Confidence:
    weights: Array
    """For each of FEATURES."""
    biases: Array
    """For each of FACTORS."""

    @classmethod
    def load(cls, path: Path) -> "Confidence":
        fit = json.loads(path.read_bytes())
        return cls(
            np.array([fit["weights"][name] for name in FEATURES]), np.array([fit["biases"][name] for name in FACTORS])
        )

    def save(self, path: Path) -> None:
        def named(names: Sequence[str], numbers: Array) -> dict[str, float]:
            return dict(zip(names, numbers.round(3).tolist(), strict=True))

        fit = {"weights": named(FEATURES, self.weights), "biases": named(list(FACTORS), self.biases)}
        path.write_text(json.dumps(fit, indent=2) + "\n")

    def factors(self, features: Array) -> Array:
        """For each of FACTORS, the chance that it is not the trouble."""
        return 0.5 + 0.5 * np.tanh(((features * self.weights) @ MEMBERS + self.biases) / 2)


UNFITTED = Confidence(
    np.array([0.8, 0.4, 2.5, 0.6, 1, -2, -1, -4, -6, 0.5, 0.7, 1, 1, 1, 1]), np.array([-1, 0, 0, 0, 0, 0, 3.5])
)
"""It takes the networks at their word, and is where the fit starts."""
