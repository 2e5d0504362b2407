"""The cost of each hypothesis about an arrival, against its having been thrown.

A cost is a weighted sum of features, in units of log odds. `python -m tests.fit_costs` fits the weights.
"""

import json
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, Self

from vision.tracking.features import ArrivalFeatures, PairFeatures, SetDownFeatures

WEIGHTS_FILE = Path(__file__).with_name("costs.json")
IMPOSSIBLE = 1e4


class Hypothesis(StrEnum):
    PUSHED = "pushed"  # an old die, moved by a hand with the same face up
    TIPPED = "tipped"  # an old die, turned over by a hand
    KNOCKED = "knocked"  # an old die, hit by another
    SHIFTED = "shifted"  # an old die, moved by a bump or only seen afresh
    NOT_NEW = "not new"  # no die, or one that lay there unnoticed
    SET_DOWN = "set down"  # a die that had left the tray, carried back by a hand


PAIRINGS = (Hypothesis.PUSHED, Hypothesis.TIPPED, Hypothesis.KNOCKED, Hypothesis.SHIFTED)


class Costs(NamedTuple):
    """The weights have the same fields as the features, so a file that lacks one or has another fails to load."""

    pairings: dict[Hypothesis, PairFeatures]
    not_new: ArrivalFeatures
    set_down: SetDownFeatures

    @classmethod
    def of(cls, weights: dict[str, dict[str, float]]) -> Self:
        pairings = {each: PairFeatures(**weights[each]) for each in PAIRINGS}
        not_new, set_down = weights[Hypothesis.NOT_NEW], weights[Hypothesis.SET_DOWN]
        return cls(pairings, ArrivalFeatures(**not_new), SetDownFeatures(**set_down))

    def of_pairing(self, hypothesis: Hypothesis, features: PairFeatures) -> float:
        return _dot(self.pairings[hypothesis], features) if is_possible(hypothesis, features) else IMPOSSIBLE

    def of_not_new(self, features: ArrivalFeatures) -> float:
        return _dot(self.not_new, features)

    def of_set_down(self, features: SetDownFeatures | None) -> float:
        return _dot(self.set_down, features) if features else IMPOSSIBLE


def is_possible(hypothesis: Hypothesis, features: PairFeatures) -> bool:
    """A push needs a hand. A knock needs a second die, which a hand may still hide."""
    if hypothesis in (Hypothesis.PUSHED, Hypothesis.TIPPED):
        return bool(features.left_under_a_hand or features.touched)
    return hypothesis is not Hypothesis.KNOCKED or not features.alone or bool(features.left_under_a_hand)


def _dot(weights: tuple[float, ...], features: tuple[float, ...]) -> float:
    return sum(weight * value for weight, value in zip(weights, features, strict=True))


FITTED = Costs.of(json.loads(WEIGHTS_FILE.read_text()))
