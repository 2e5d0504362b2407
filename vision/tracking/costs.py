"""The cost of each story that could explain a die that has come to rest, against its having been thrown.

A cost is a weighted sum of features, in units of log odds. `python -m tests.fit_costs` fits the weights.
"""

import json
import math
from enum import StrEnum
from functools import cache
from pathlib import Path

import numpy as np

from vision.tracking.track import State, Track, gap
from vision.tracking.trajectories import Trajectory, span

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
    """A push needs a hand, and a knock needs a second die."""
    if story in (Story.PUSHED, Story.TIPPED):
        return features["touched"] > 0 or features["left under a hand"] > 0.05
    return story is not Story.KNOCKED or not features["alone"]


def arrival_features(new: Track) -> dict[str, float]:
    unread, flight = 1 - _ramp(new.die.clarity, 0.3), _flight(new.trajectory, new.box.size)
    signs_of_a_die = {
        "always": 1,
        "novelty": _ramp(new.novelty, 0.6),
        "stands out": _ramp(new.contrast, 0.5),
        "marked": _ramp(new.template.strength, 6),
        "after a hand": _recency(new.hand_before),
        "after the camera moved": _recency(new.camera_before),
        "left again": new.is_missing,
        **flight,
    }
    return {
        "read": 1 - unread,
        "unchanged": (1 - _ramp(new.novelty, 0.15)) * (1 - flight["flown freely"]),
        **{f"unread, {name}": unread * value for name, value in signs_of_a_die.items()},
    }


def pair_features(old: Track, new: Track, arrivals: list[Track]) -> dict[str, float]:
    first, second, distance = old.die, new.die, gap(old.box, new.box)
    both_sure, same_face = first.sure and second.sure, (first.kind, first.value) == (second.kind, second.value)
    flight = tuple(step for step in new.trajectory if step.time > old.seen)
    appeared = min(flight[0].time if flight else math.inf, new.found_at)
    between = [each for each in old.history if each.time < appeared]
    hand_left_by = max((min(each.clearance, 20) for each in between if old.hand_seconds), default=0)
    starts = [old.distance_to(step.place) for step in new.trajectory if abs(step.time - old.left) < 0.11]
    likeness, touched = old.template.likeness(new.template), min(old.hand_seconds, 0.1) / 0.1
    has_paused = old in arrivals and len(flight) > 1
    went_further = _ramp(hand_left_by - distance, 2)
    tint = np.log(old.colour / new.colour)
    return {
        "always": 1,
        "unchanged": 1 - _ramp(new.novelty, 0.15),
        "unread": not second.confidence,
        "unsure": not both_sure,
        "after the camera moved": _recency(new.camera_before) * (not flight[1:]),
        **_flight(flight, new.box.size),
        "distance": _ramp(distance, 5),
        "beside": math.exp(-distance),
        "in place": math.exp(-distance / 0.15),
        "other kind": first.kind is not second.kind and both_sure,
        "other kind, unsure": first.kind is not second.kind and not both_sure,
        "other colour": not ({first.colour} | first.could_be) & ({second.colour} | second.could_be),
        "other hue": _ramp(float(np.ptp(tint)), 1),
        "other shade": _ramp(abs(float(tint.mean())), 1),
        "same face": same_face,
        "other face": (both_sure and not same_face) * (1 - _ramp(likeness - 0.78, 0.1)),
        "looks slid": same_face * _ramp(likeness - 0.5, 0.4),
        "looks alike": _ramp(likeness - 0.5, 0.4),
        "looks the same": _ramp(likeness - 0.8, 0.12),
        "blurred": _ramp(abs(math.log((new.template.strength + 1) / (old.template.strength + 1))) - 0.15, 0.4),
        "was unread": not first.confidence,
        "seen bare": old.state is State.GONE,
        "touched": touched,
        "handled": _ramp(old.hand_seconds, 0.6),
        "left under a hand": math.exp(-old.hand_as_left),
        "left by a mover": math.exp(-old.mover_as_left / 1.5),
        "left as dice rolled": old.left_in_play * (1 - touched),
        "came from its place": math.exp(-min(starts, default=math.inf) / 1.5),
        "touched, then flew": touched * _ramp(span(flight) / new.box.size, 2),
        "hand roamed": _ramp(between[-1].hand_travel - between[0].hand_travel - distance / 2, 5) if between else 0,
        "delay": _ramp(appeared - old.left, 1),
        "hand went further": went_further,
        "long gone": _ramp(appeared - old.left - 0.3, 0.4) * (old.state is State.GONE),
        "carried off": went_further * (old.state is State.GONE),
        "came back": _ramp(went_further, 0.3) * (old.state is State.GONE) * math.exp(-distance / 0.15),
        "nowhere to be seen": _ramp(sum(not each.is_explained for each in between), 2) * (old.state is State.GONE),
        "alone": not (has_paused or any(not each.is_missing for each in arrivals if each is not new)),
    }


def _flight(trajectory: Trajectory, die_size: float) -> dict[str, float]:
    return {
        "seen moving": len(trajectory) > 1,
        "sightings": _ramp(len(trajectory) - 1, 5),
        "flown": _ramp(span(trajectory) / die_size, 3),
        "flown freely": _ramp(span(trajectory) / die_size, 3) * _ramp(len(trajectory) - 1, 5),
    }


def _recency(seconds: float) -> float:
    return math.exp(-max(seconds, 0) / 0.5)


def _ramp(value: float, full: float) -> float:
    return min(max(value / full, 0), 1)


@cache
def _weights() -> dict[str, dict[str, float]]:
    return json.loads(WEIGHTS.read_text())
