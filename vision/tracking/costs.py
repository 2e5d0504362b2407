"""The cost of each story that could explain a die that has come to rest, against its having been thrown.

A cost is a weighted sum of features, in units of log odds. `python -m tests.fit_costs` fits the weights.
"""

import json
from enum import StrEnum
from pathlib import Path

WEIGHTS = Path(__file__).with_name("costs.json")
IMPOSSIBLE = 1e4
_WEIGHTS: dict[str, dict[str, float]] = json.loads(WEIGHTS.read_text())


class Story(StrEnum):
    PUSHED = "pushed"  # an old die, moved by a hand with the same face up
    TIPPED = "tipped"  # or turned over by one
    KNOCKED = "knocked"  # or hit by another die
    SHIFTED = "shifted"  # or moved by a bump, or only seen afresh
    NOT_NEW = "not new"  # no die, or one that lay there unnoticed


PAIRINGS = (Story.PUSHED, Story.TIPPED, Story.KNOCKED, Story.SHIFTED)


def cost(story: Story, features: dict[str, float]) -> float:
    total = sum(_WEIGHTS[story].get(name, 0) * value for name, value in features.items())
    return total if is_possible(story, features) else IMPOSSIBLE


def is_possible(story: Story, features: dict[str, float]) -> bool:
    """A push needs a hand, and a knock needs a second die, which a hand may still hide."""
    if story in (Story.PUSHED, Story.TIPPED):
        return bool(features["left under a hand"] or features["touched"])
    return story is not Story.KNOCKED or not features["alone"] or bool(features["left under a hand"])
