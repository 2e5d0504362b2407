"""The cost of each story that could explain a die that has come to rest, against its having been thrown.

A cost is a weighted sum of features, in units of log odds. `python -m tests.fit_costs` fits the weights.
"""

import json
from enum import StrEnum
from functools import cache
from pathlib import Path

WEIGHTS = Path(__file__).with_name("costs.json")
IMPOSSIBLE = 1e4


class Story(StrEnum):
    PUSHED = "pushed"
    """It is an old die, moved by a hand with the same face up."""
    TIPPED = "tipped"
    """Or turned over by one."""
    KNOCKED = "knocked"
    """Or hit by another die."""
    SHIFTED = "shifted"
    """Or moved by a bump, or only seen afresh."""
    NOT_NEW = "not new"
    """It is no die, or one that lay there unnoticed."""


PAIRINGS = (Story.PUSHED, Story.TIPPED, Story.KNOCKED, Story.SHIFTED)


def cost(story: Story, features: dict[str, float]) -> float:
    weights = _weights()[story]
    total = sum(weights.get(name, 0) * value for name, value in features.items())
    return total if is_possible(story, features) else IMPOSSIBLE


def is_possible(story: Story, features: dict[str, float]) -> bool:
    """A push needs a hand, and a knock needs a second die, which a hand may still hide."""
    if story in (Story.PUSHED, Story.TIPPED):
        return bool(features["left under a hand"] or features["touched"])
    return story is not Story.KNOCKED or not features["alone"] or bool(features["left under a hand"])


@cache
def _weights() -> dict[str, dict[str, float]]:
    return json.loads(WEIGHTS.read_text())
