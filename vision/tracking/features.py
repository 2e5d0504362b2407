"""The evidence for and against each story of an arrival, as numbers from 0 to 1."""

import math

from vision.tracking.template import TURNS, likeness
from vision.tracking.track import State, Track, among, gap
from vision.tracking.trajectories import Trajectory, clear_of_hands, span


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
        "replaces one": replaces_one,
        "flown": _flight(new.trajectory, new.box.size),
        "seen moving": len(new.trajectory) > 1,
    }
    return {
        "read": 1 - unread,
        "uncovered": new.was_uncovered and not any(_flight(each.trajectory, each.box.size) > 0.7 for each in read),
        "no change": (1 - _ramp(new.novelty, 0.3)) * (1 - signs_of_a_die["flown"]) * (not replaces_one),
        **{f"unread, {name}": unread * value for name, value in signs_of_a_die.items()},
    }


def pair_features(old: Track, new: Track, missing: list[Track], arrivals: list[Track]) -> dict[str, float]:
    others = [each for each in arrivals if each is not new and not each.is_missing and each.die.clarity > 0.3]
    features = _looks(old, new) | _motion(old, new, others) | _absence(old, new)
    is_cut = not (old.hand_seconds or old.left_by_hand or any(each.trajectory[1:] for each in arrivals))
    olds = [each for each in missing if each is not old and each not in arrivals]
    gone = [each for each in olds if each.state is State.GONE]
    return features | {
        "nothing moved": is_cut,
        "nothing moved, turned": is_cut * (1 - features["looks unturned"]),
        "nothing moved, other face": is_cut * features["other face"],
        "nothing moved, distance": is_cut * features["distance"],
        "alone": not (others or (old in arrivals and features["seen moving"])),
        "just landed": old in arrivals and old.state is State.HIDDEN,
        "as many left": len(olds) >= len(others) > 0,
        "others taken": _ramp(sum(each.hand_seconds > 0.2 for each in gone), 2),
        "others vanished": _ramp(sum(each.left == old.left for each in gone), 2),
    }


def _looks(old: Track, new: Track) -> dict[str, float]:
    first, second, distance = old.die, new.die, gap(old.box, new.box)
    same_face, clarity = (first.kind, first.value) == (second.kind, second.value), min(first.clarity, second.clarity)
    # A die that has slid looks as it did, at a slight turn. One that has been dropped may lie at any.
    alike = likeness(old.template, new.template) if distance < 4 and (same_face or distance < 1) else TURNS * 0
    slid = float(alike[abs(TURNS) < 30].max())
    return {
        "always": 1,
        "unchanged": 1 - _ramp(new.novelty, 0.4),
        "unread": 1 - _ramp(clarity, 0.3),
        "unread, elsewhere": (1 - _ramp(first.clarity, 0.3)) * _ramp(distance - 1, 2),
        "distance": _ramp(distance, 5),
        "far": _ramp(distance - 2, 2),
        "in place": math.exp(-distance / 0.3),
        "other kind": (first.kind is not second.kind) * clarity,
        "other colour": not ({first.colour} | first.could_be) & ({second.colour} | second.could_be),
        "other size": _ramp(abs(math.log(old.box.size / new.box.size)) - 0.3, 0.3),
        "same face": same_face,
        "other face": (not same_face) * _ramp(clarity - 0.5, 0.4) * (1 - _ramp(slid - 0.85, 0.1) * (clarity < 0.96)),
        "looks slid": same_face * _ramp(slid - 0.5, 0.4),
        "looks turned": _ramp(float(alike.max()) - slid, 0.15),
        "looks unturned": _ramp(float(alike[TURNS == 0].max()) - 0.75, 0.2),
    }


def _motion(old: Track, new: Track, others: list[Track]) -> dict[str, float]:
    flight, distance, size = new.steps_after(old.seen), gap(old.box, new.box), new.box.size
    ways = [each.steps_after(old.seen) for each in [new, *others]]
    starts = [
        old.distance_to(way[0].place if way else x.box.centre) for way, x in zip(ways, [new, *others], strict=True)
    ]
    detour = max((old.distance_to(x.place) + new.distance_to(x.place) - distance for x in flight), default=0)
    passing = [old.distance_to(x.place) for each in others for x in each.trajectory if abs(x.time - old.left) < 0.25]
    return {
        "after the camera moved": _recency(new.camera_before) * (not flight[1:]),
        "seen moving": len(flight) > 1,
        "flown": _flight(flight, size),
        "flown freely": _flight(clear_of_hands(flight), size) * _ramp(distance, 1),
        "flying before": _ramp(span(new.trajectory[: len(new.trajectory) - len(flight)]) / size, 1.5),
        "came from elsewhere": _ramp(detour, 1.5) * _ramp(len(flight) - 1, 3),
        "came from its place": math.exp(-starts[0]) if flight[1:] else 0,
        "started nearest": starts[0] < min(starts[1:], default=0),
        "struck": math.exp(-min(passing, default=math.inf) / 1.5),
        "others flew": max((_flight(clear_of_hands(each.trajectory), size) for each in others), default=0),
    }


def _absence(old: Track, new: Track) -> dict[str, float]:
    appeared = min([new.found_at, *(step.time for step in new.steps_after(old.seen))])
    travels = [travel for time, travel in old.history if time < appeared] or [0]
    in_play, distance = old.left_in_play and not (old.hand_seconds or old.left_by_hand), gap(old.box, new.box)
    return {
        "hand in view": new.since - new.hand_before > old.left - 0.5,
        "hand moved": _ramp(travels[-1] - travels[0], 5),
        "hand moved far": _ramp(travels[-1] - travels[0], 20),
        "touched": _ramp(old.hand_seconds, 0.1),
        "handled": _ramp(old.hand_seconds, 1.5),
        "left under a hand": old.left_by_hand,
        "left as dice rolled": in_play,
        "gone as dice rolled": in_play and old.state is State.GONE,
        "may be behind one": (in_play and old.state is not State.GONE) * _ramp(distance - 0.3, 0.5),
        "delay": _ramp(appeared - old.left, 2),
        "no delay": math.exp(-max(appeared - old.left, 0) / 0.15),
        "in transit": _ramp(new.empty_at - old.bare_at, 0.6),
        "from under a hand": _ramp(appeared - new.empty_at - 0.1, 0.4) * _recency(new.hand_before),
        "lifted from this place": (old.bare_at < math.inf and old.hand_seconds > 0.1) * math.exp(-distance / 0.3),
        "came back": _ramp(appeared - old.bare_at, 0.2) * math.exp(-distance / 0.3),
    }


def _flight(trajectory: Trajectory, die_size: float) -> float:
    return _ramp(span(trajectory) / die_size, 3) * _ramp(len(trajectory) - 1, 5)


def _recency(seconds: float) -> float:
    return math.exp(-max(seconds, 0) / 0.5)


def _ramp(value: float, full: float) -> float:
    return min(max(value / full, 0), 1)
