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

from vision.detection.faces import side_shapes
from vision.detection.finding import DEFAULT_SCORE
from vision.detection.labels import FUDGE_READINGS, ONE_PIP, READINGS, Shape
from vision.detection.posing import Prediction
from vision.die import FACES, Array, Doubt, log_odds

CONFIDENCE_FILE = "confidence.json"
NO_DIE, WRONG_KIND = "no die", "wrong kind"
FACTORS: dict[str, tuple[str, ...]] = {
    NO_DIE: (
        *("is a die", "passed for a die", "has a face", "finder's score", "has a value"),
        *("only a dot", "unread and faint", "unread and small"),
    ),
    WRONG_KIND: ("kind",),
    Doubt.UNREADABLE: ("value", "spelled", "not spelled", "small", "only counted", "counted otherwise", "bare dot"),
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
_SAME_KIND = np.array([[one.kind is other.kind for other, _ in READINGS] for one, _ in READINGS], float)
_SAME_FACE = 0.9  # the cosine between the counter's normal and the poser's
_CLEAR_OUTLINE, _BOLD_OUTLINE = 16, 36  # grey levels
_SMALL_BELOW = 72  # pixels
_MOST_FACE, _MOST_VALUE = 0.98, 0.9
"""Beyond these chances, a face or a value is no further proof of a die."""
_WELL_INSIDE, _EDGE_STEP = 0.1, 0.02
"""In dice: how far inside the frame is as good as any further, and the unit of that feature."""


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
    is_repeat: bool = False
    """Whether the poser found it to be the same die as another thing."""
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

    @property
    def one_pip(self) -> float:
        """The chance that it looks like a face with one pip. So does a screw, or a tray with one die in it."""
        return float(self.chances[ONE_PIP])

    def _counted_otherwise(self, readings: Array) -> float:
        """The counter's belief in another number of pips, where it looked at the face that was read."""
        is_same = bool(self.posed) and self.posed[0].top_face.normal @ self.counted.faces[0].normal > _SAME_FACE
        return float(self.counted.values[0] @ (1 - readings)) if is_same else 0

    def features(self, readings: Array) -> dict[str, float]:
        """FEATURES, for the claim that it shows one of these READINGS."""
        shown, first = readings.astype(float), self.predictions[0]
        of_its_kind = _SAME_KIND[readings.argmax()]
        looks = [_support(each, shown, of_its_kind) for each in self.predictions]
        mean = _Support(*(sum(column) / len(looks) for column in zip(*looks, strict=True)))
        # A 1 with no outline round it may be any dot.
        bare_dot = max(1 - first.outline / _CLEAR_OUTLINE, 0) if readings[ONE_PIP] and mean.is_die > 0.1 else 0
        telling = 1 - self.one_pip if readings[ONE_PIP] else 1
        # The counter reads only pips, so a numbered die has no value until it has been posed.
        readable = 1 if self.posed else float(first.shapes[Shape.NO_DIE] + first.shapes[Shape.PIPPED])
        # Dust and parts of a rig pass for dice that cannot be read, but are smaller or have no outline.
        unread, small = max(_MOST_VALUE - mean.value, 0) * bool(self.posed), max(math.log(_SMALL_BELOW / first.size), 0)
        return {
            "is a die": log_odds(mean.is_die),
            "passed for a die": log_odds(1 - self.counted.shapes[Shape.NO_DIE]),
            "has a face": log_odds(min(mean.has_a_face, _MOST_FACE)) * telling if self.posed else 0,
            "finder's score": log_odds(min(self.score, DEFAULT_SCORE)),
            "has a value": log_odds(min(max(mean.value, 1 - _MOST_VALUE), _MOST_VALUE)) * telling * readable,
            "only a dot": bare_dot + (1 - telling) * (1 - mean.is_die),
            "unread and faint": unread and unread * max(1 - first.outline / _BOLD_OUTLINE, 0),
            "unread and small": unread * small,
            "kind": log_odds(mean.kind),
            "value": log_odds(mean.value / (mean.kind + 1e-6)),
            "spelled": mean.spelled,
            "not spelled": mean.not_spelled,
            "small": small,
            "only counted": not self.posed,
            "counted otherwise": self._counted_otherwise(shown),
            "bare dot": bare_dot,
            "on top": log_odds(mean.on_top),
            "on top without shadows": log_odds(mean.on_top_without_shadows),
            "flat": log_odds(mean.flat),
            "uncovered": log_odds(mean.uncovered),
            "on the table": log_odds(mean.on_the_table),
            "in the frame": min(-first.beyond, _WELL_INSIDE) / _EDGE_STEP,
        }


class _Support(NamedTuple):
    """What one look says for a claim. Each is a chance."""

    is_die: float
    has_a_face: float
    kind: float
    value: float
    spelled: float
    not_spelled: float
    on_top: float
    on_top_without_shadows: float
    flat: float
    uncovered: float
    on_the_table: float


def _support(look: Prediction, shown: Array, of_its_kind: Array) -> _Support:
    values, (_, covered, stacked) = look.values @ shown, look.flaws.tolist()
    top = int((look.tops * (values + 1e-4)).argmax())
    value, spelled = float(values[top]), look.spelled.get(top)
    # Two faces that show the same leave no doubt about the tilt.
    on_top, cautious = [
        float(max(x[top], x @ values / (value + 1e-4)) / x.sum()) for x in (look.tops, look.cautious_tops)
    ]
    agrees = 0 if spelled is None else float((spelled * shown).max())
    return _Support(
        1 - float(look.shapes[Shape.NO_DIE]),
        1 - float(side_shapes(look.sides[max(look.sides, key=look.tops.item)])[Shape.NO_DIE]) if look.sides else 0,
        float(look.values[top] @ of_its_kind / (look.values[top].sum() + 1e-9)),
        value,
        agrees,
        0 if spelled is None else 1 - agrees,
        on_top,
        cautious,
        float(look.tops.sum()),
        1 - covered,
        1 - stacked,
    )


def in_order(features: dict[str, float]) -> Array:
    return np.array([features[name] for name in FEATURES])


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

    def factors(self, features: dict[str, float]) -> Array:
        """For each of FACTORS, the chance that it is not the trouble."""
        return 0.5 + 0.5 * np.tanh(((in_order(features) * self.weights) @ MEMBERS + self.biases) / 2)


UNFITTED = Confidence(
    in_order(
        dict.fromkeys(FEATURES, 1.0)
        | {"is a die": 0.6, "passed for a die": 0.3, "has a face": 0.3, "finder's score": 1.5, "has a value": 0.6}
        | {
            "not spelled": -1,
            "small": -2,
            "only counted": -1,
            "counted otherwise": -4,
            "bare dot": -4,
            "only a dot": -3,
            "unread and faint": -4,
            "unread and small": -2,
        }
        | {"on top": 0.5, "on top without shadows": 0.7}
    ),
    np.array([{NO_DIE: -1, Doubt.CUT_OFF: 3.5}.get(name, 0) for name in FACTORS]),
)
"""It takes the networks at their word, and is where the fit starts."""
