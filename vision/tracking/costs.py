"""The cost of each story that could explain a die that has come to rest, against its having been thrown.

A cost is a weighted sum of features, in units of log odds. `python -m tests.fit_costs` fits the weights.
"""

import json
import math
from enum import StrEnum
from functools import cache
from pathlib import Path

from vision.tracking.template import TURNS, likeness
from vision.tracking.track import State, Track, among, gap
from vision.tracking.trajectories import Trajectory, clear_of_hands, span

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
        return bool(features["left under a hand"] or features["touched"])
    return story is not Story.KNOCKED or not features["alone"]


def arrival_features(new: Track, missing: list[Track], arrivals: list[Track]) -> dict[str, float]:
    unread = 1 - _ramp(new.die.clarity, 0.3)
    read = [each for each in arrivals if each.die.clarity > 0.3]
    # A box that is much larger than its neighbour may hold two dice. A smaller one is most likely its shadow.
    dice = [each.box for each in read if each.die.sure and each is not new and new.box.size < 1.3 * each.box.size]
    replaces_one = among(new.box, [each.box for each in missing if each is not new], 0.3)
    signs_of_a_die = {
        "always": 1,
        "novelty": _ramp(new.novelty, 0.6),
        "stands out": new.standing,
        "after a hand": _recency(new.hand_before),
        "overlaps a die": among(new.box, dice, 0.85),
        "flown": _flight(new.trajectory, new.box.size),
        "seen moving": len(new.trajectory) > 1,
    }
    return {
        "read": 1 - unread,
        "uncovered": new.was_uncovered and not any(_flight(each.trajectory, each.box.size) > 0.7 for each in read),
        "unchanged": (1 - _ramp(new.novelty, 0.3)) * (1 - signs_of_a_die["flown"]) * (not replaces_one),
        **{f"unread, {name}": unread * value for name, value in signs_of_a_die.items()},
    }


def pair_features(old: Track, new: Track, missing: list[Track], arrivals: list[Track]) -> dict[str, float]:
    first, second, distance = old.die, new.die, gap(old.box, new.box)
    same_face, clarity = (first.kind, first.value) == (second.kind, second.value), min(first.clarity, second.clarity)
    flight = tuple(step for step in new.trajectory if step.time > old.seen)
    appeared = min(flight[0].time if flight else math.inf, new.found_at)
    between = [each for each in old.history if each.time < appeared]
    detour = max((old.distance_to(x.place) + new.distance_to(x.place) - distance for x in flight), default=0)
    # A die that has slid looks as it did, at a slight turn. One that has been dropped may lie at any.
    alike = likeness(old.template, new.template) if distance < 4 and (same_face or distance < 1) else TURNS * 0
    slid, is_gone = alike[abs(TURNS) < 30].max(), old.state is State.GONE
    in_play = old.left_in_play and not (old.hand_seconds or old.left_by_hand)
    others = [each for each in arrivals if each is not new and not each.is_missing and each.die.clarity > 0.3]
    passing = [old.distance_to(x.place) for each in others for x in each.trajectory if abs(x.time - old.left) < 0.25]
    return {
        "always": 1,
        "unchanged": 1 - _ramp(new.novelty, 0.4),
        "unread": 1 - _ramp(clarity, 0.3),
        "after the camera moved": _recency(new.camera_before) * (not flight[1:]),
        "sightings": _ramp(len(flight) - 1, 5),
        "flown freely": _flight(clear_of_hands(flight), new.box.size),
        "flying before": _ramp(len(new.trajectory) - len(flight), 3),
        "came from elsewhere": _ramp(detour, 1.5) * _ramp(len(flight) - 1, 3),
        "came from its place": math.exp(-old.distance_to(new.trajectory[0].place)) if flight[1:] else 0,
        "distance": _ramp(distance, 5),
        "far": _ramp(distance - 1.5, 1.5),
        "in place": math.exp(-distance / 0.3),
        "other kind": (first.kind is not second.kind) * clarity,
        "other colour": not ({first.colour} | first.could_be) & ({second.colour} | second.could_be),
        "other size": _ramp(abs(math.log(old.box.size / new.box.size)) - 0.3, 0.3),
        "same face": same_face,
        "other face": (not same_face) * _ramp(clarity - 0.5, 0.4) * (1 - _ramp(slid - 0.85, 0.1) * (clarity < 0.96)),
        "looks slid": same_face * _ramp(slid - 0.5, 0.4),
        "looks turned": _ramp(float(alike.max() - slid), 0.15),
        "looks unturned": _ramp(alike[TURNS == 0].max() - 0.75, 0.2),
        "hand moved": _ramp(between[-1].hand_travel - between[0].hand_travel, 20) if between else 0,
        "seen moving": len(flight) > 1,
        "seen bare": is_gone,
        "hand in view": new.since - new.hand_before > old.left - 0.5,
        "touched": _ramp(old.hand_seconds, 0.1),
        "handled": _ramp(old.hand_seconds, 1.5),
        "left under a hand": old.left_by_hand,
        "left as dice rolled": in_play,
        "may be behind one": (in_play and not is_gone) * _ramp(distance - 0.3, 0.5),
        "just landed": old.left_in_play and old in arrivals,
        "struck": math.exp(-min(passing, default=math.inf) / 1.5),
        "delay": _ramp(appeared - old.left, 1.5),
        "bare before": _ramp(min(max(x.first_seen, old.seen) for x in arrivals) - old.bare_at, 0.5) if is_gone else 0,
        "in transit": _ramp(new.empty_at - old.bare_at, 0.6) if is_gone else 0,
        "from under a hand": _ramp(appeared - new.empty_at - 0.1, 0.4) * _recency(new.hand_before),
        "came back": _ramp(appeared - old.bare_at, 0.2) * math.exp(-distance / 0.3) if is_gone else 0,
        "nowhere to be seen": _ramp(sum(not each.is_explained for each in between), 2) * is_gone,
        "alone": not (others or (old in arrivals and len(flight) > 1)),
        "many vanished": _ramp(sum(each.left == old.left and each.state is State.GONE for each in missing) - 1, 2),
    }


def _flight(trajectory: Trajectory, die_size: float) -> float:
    return _ramp(span(trajectory) / die_size, 3) * _ramp(len(trajectory) - 1, 5)


def _recency(seconds: float) -> float:
    return math.exp(-max(seconds, 0) / 0.5)


def _ramp(value: float, full: float) -> float:
    return min(max(value / full, 0), 1)


@cache
def _weights() -> dict[str, dict[str, float]]:
    return json.loads(WEIGHTS.read_text())
