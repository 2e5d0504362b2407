"""The evidence for and against each story of an arrival, as numbers from 0 to 1."""

import math

from vision.tracking.template import TURNS, likeness
from vision.tracking.track import State, Track
from vision.tracking.trajectories import Trajectory, clear_of_hands, span


def arrival_features(new: Track, missing: list[Track], arrivals: list[Track]) -> dict[str, float]:
    unread = 1 - _ramp(new.die.clarity, 0.3)
    read = [each for each in arrivals if each.die.clarity > 0.3]
    # A box that is much larger than its neighbour may hold two dice. A smaller one is most likely its shadow.
    dice = [each.box for each in read if each.die.sure and each is not new and new.box.size < 1.3 * each.box.size]
    replaces_one = new.box.among([each.box for each in missing if each is not new], 0.3)
    signs_of_a_die = {
        "always": 1,
        "novelty": _ramp(new.novelty, 0.6),
        "stands out": new.standing,
        "overlaps a die": new.box.among(dice, 0.85),
        "replaces one": replaces_one,
        "flown": _flight(new.trajectory, new.box.size),
    }
    return {
        "read": 1 - unread,
        "uncovered": new.was_uncovered and not any(_flight(each.trajectory, each.box.size) > 0.7 for each in read),
        "no change": (1 - _ramp(new.novelty, 0.3)) * (1 - signs_of_a_die["flown"]) * (not replaces_one),
        **{f"unread, {name}": unread * value for name, value in signs_of_a_die.items()},
    }


def pair_features(old: Track, new: Track, missing: list[Track], arrivals: list[Track]) -> dict[str, float]:
    others = [each for each in arrivals if each is not new and not each.is_missing and each.die.clarity > 0.3]
    features = _looks(old, new) | _motion(old, new) | _absence(old, new)
    is_cut = not (old.hand_seconds or old.left_by_hand or any(each.trajectory[1:] for each in arrivals))
    olds = [each for each in missing if each is not old and each not in arrivals]
    gone = [each for each in olds if each.state is State.GONE]
    return features | {
        "nothing moved, turned": is_cut * (1 - features["looks unturned"]),
        "nothing moved, other face": is_cut * features["other face"],
        "alone": not (others or (old in arrivals and features["seen moving"])),
        "as many left": len(olds) >= len(others) > 0,
        "others taken": _ramp(sum(each.hand_seconds > 0.2 for each in gone), 2),
        "others vanished": _ramp(sum(each.left == old.left for each in gone), 2),
    }


def _looks(old: Track, new: Track) -> dict[str, float]:
    first, second, distance = old.die, new.die, old.box.gap(new.box)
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
        "same face": same_face * math.log(len(first.kind.faces)) / 3,  # a d4 often comes up the same by chance
        "other face": (not same_face) * _ramp(clarity - 0.5, 0.4) * (1 - _ramp(slid - 0.85, 0.1) * (clarity < 0.96)),
        "looks slid": same_face * _ramp(slid - 0.5, 0.4),
        "looks turned": _ramp(float(alike.max()) - slid, 0.15),
        "looks unturned": _ramp(float(alike[TURNS == 0].max()) - 0.75, 0.2),
    }


def _motion(old: Track, new: Track) -> dict[str, float]:
    flight, distance, size = new.steps_after(old.seen), old.box.gap(new.box), new.box.size
    detour = max((old.distance_to(x.place) + new.distance_to(x.place) - distance for x in flight), default=0)
    return {
        "seen moving": len(flight) > 1,
        "flown freely": _flight(clear_of_hands(flight), size) * _ramp(distance, 1),
        "flying before": _ramp(span(new.trajectory[: len(new.trajectory) - len(flight)]) / size, 1.5),
        "came from elsewhere": _ramp(detour, 1.5) * _ramp(len(flight) - 1, 3),
        "came from its place": math.exp(-old.distance_to(flight[0].place)) if flight[1:] else 0,
    }


def _absence(old: Track, new: Track) -> dict[str, float]:
    appeared = min([new.found_at, *(step.time for step in new.steps_after(old.seen))])
    travel = sum(step for time, step in new.hand_steps if old.left < time < appeared)
    return {
        "hand in view": new.hand_at > old.left - 0.2,
        "hand moved": _ramp(travel, 5),
        "hand moved far": _ramp(travel, 20),
        "touched": _ramp(old.hand_seconds, 0.1),
        "handled": _ramp(old.hand_seconds, 0.6),
        "left under a hand": old.left_by_hand,
        "gone as dice rolled": old.left_in_play
        and old.state is State.GONE
        and not (old.hand_seconds or old.left_by_hand),
        "delay": _ramp(appeared - old.left, 2),
        "no delay": math.exp(-max(appeared - old.left, 0) / 0.15),
        "in transit": _ramp(new.empty_at - old.bare_at, 0.6),
        "came back": _ramp(appeared - old.bare_at, 0.2) * math.exp(-old.box.gap(new.box) / 0.3),
    }


def _flight(trajectory: Trajectory, die_size: float) -> float:
    return _ramp(span(trajectory) / die_size, 3) * _ramp(len(trajectory) - 1, 5)


def _ramp(value: float, full: float) -> float:
    return min(max(value / full, 0), 1)
