"""The evidence for and against each hypothesis about an arrival, as numbers from 0 to about 1.

The numbers here define the features. After changing one, run `python -m tests.fit_costs`.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from engine.kinds import Kind
from vision.die import Die
from vision.tracking.candidate import Origin
from vision.tracking.template import TURNS, likeness
from vision.tracking.track import Track, TrackState
from vision.tracking.trajectories import Trajectory, clear_of_hands, span
from vision.tracking.tuning import ASSOCIATION

UNREAD_TRUST = 0.4
"""A track that was never read may be no die, or two. All that it suggests counts for less, so the tower asks sooner."""


class Situation(NamedTuple):
    """All that the assignment goes by. An arrival that has gone missing before being reported is in both lists."""

    missing: Sequence[Track]
    arrivals: Sequence[Track]
    own_change: Mapping[int, float | None]
    """By an arrival's id, the area there that has changed since before the throw, and that no other die explains."""
    departed: Sequence[Die] = ()
    """The latest dice to have left the tray."""
    wanted: int | None = None


class ArrivalFeatures(NamedTuple):
    """Evidence about whether an arrival is a new die at all."""

    read: float
    uncovered: float
    no_change: float
    paused_in_a_hand: float
    unread: float
    unread_novelty: float
    unread_prominence: float
    unread_overlaps_a_die: float
    unread_flown: float
    unread_changed: float
    unread_stands_apart: float
    unread_unchanged: float
    unread_shadow: float
    unread_fills_a_gap: float


class SetDownFeatures(NamedTuple):
    """Evidence about whether a hand has carried back a die that left the tray."""

    by_hand: float
    from_a_cup: float
    was_covered: float
    was_carried: float
    hand_stood_still: float
    hand_lingered: float
    hand_hovered: float
    seen_to_stir: float
    teetered: float
    rolled: float
    others_rolled: float
    shows_old_face: float
    others_show_new_faces: float


class PairFeatures(NamedTuple):
    """Evidence about whether an arrival is one particular missing die."""

    always: float
    unchanged: float
    either_unread: float
    unread_elsewhere: float
    distance: float
    in_place: float
    other_kind: float
    other_colour: float
    same_face: float
    other_face: float
    looks_slid: float
    looks_turned: float
    hand_stayed: float
    looks_unturned: float
    seen_moving: float
    flown_freely: float
    flying_before: float
    came_from_elsewhere: float
    came_from_its_place: float
    touched: float
    handled: float
    left_under_a_hand: float
    gone_as_dice_rolled: float
    delay: float
    in_transit: float
    came_back: float
    nothing_moved_turned: float
    nothing_moved_other_face: float
    alone: float
    as_many_left: float
    others_taken: float
    others_vanished: float
    hidden_until_found: float
    same_face_unrolled: float
    hand_travel: float
    scene_changed: float
    all_slid: float


def arrival_features(new: Track, situation: Situation) -> ArrivalFeatures:
    unread, read = 1 - _ramp(new.clarity, ASSOCIATION.legible), _legible(situation.arrivals)
    # A box that is much larger than its neighbour may hold two dice. A smaller one is most likely its shadow.
    dice = [each.box for each in read if each.is_sure and each is not new and new.box.size < 1.3 * each.box.size]
    replaces_one = new.box.among([each.box for each in situation.missing if each is not new], 0.3)
    novelty, flown, change = _novelty(new, situation), _flown(new), situation.own_change[new.id]
    overlaps = new.box.among(dice, 0.85)
    neighbours = [each.box for each in (*situation.missing, *read) if each is not new]
    changed = 0 if change is None else _ramp(change - 0.03 * overlaps, 0.03)  # the neighbour's box may be too tight
    return ArrivalFeatures(
        read=1 - unread,
        uncovered=new.arrival.was_uncovered and not (replaces_one or any(_flown(each) > 0.7 for each in read)),
        no_change=(1 - _ramp(novelty, 0.3)) * (1 - flown) * (1 - changed) * (not replaces_one),
        paused_in_a_hand=_paused_in_a_hand(new),
        unread=unread,
        unread_novelty=unread * _ramp(novelty, 0.6),
        unread_prominence=unread * new.arrival.prominence,
        unread_overlaps_a_die=unread * overlaps,
        unread_flown=unread * flown,
        unread_changed=unread * changed,
        unread_stands_apart=unread * changed * (not new.box.among(neighbours, 1.5)),
        unread_unchanged=unread * (change is not None) * (1 - changed),
        unread_shadow=unread * overlaps * (change is not None and change < 0.01),
        unread_fills_a_gap=unread * (0 < len(read) < (situation.wanted or 0)) * _ramp((change or 0) - 0.01, 0.01),
    )


def set_down_features(new: Track, situation: Situation) -> SetDownFeatures | None:
    """None unless a die of its kind has left the tray, and a hand has just been here."""
    arrival, history = new.arrival, new.arrival.history
    if arrival.found_at - history.hand_near_at > 0.6 or not _taken_like(new, situation):
        return None
    others = [each for each in _legible(situation.arrivals) if each is not new]
    all_old = bool(others) and _all_show_old_faces([new, *others], situation)

    def may_be_knuckles(track: Track) -> bool:
        # They can pass for a rolling die. That is likelier than several dice all repeating their faces.
        return all_old and track.arrival.history.hand_near_at >= track.arrival.since - 0.02

    def rolled(track: Track) -> float:
        return 0 if may_be_knuckles(track) else _rolled(track)

    # A hand that sets a die down comes in, and goes gently to the place. One that throws may linger first, or hover.
    # Real hands vary more than simulated ones, so their manner never outweighs an old face.
    pause, old_face = _hand_pause(new), _shows_old_face(new, situation)
    stopped_at, steps = arrival.found_at - pause, [x for x in arrival.hand_steps if x.time < arrival.found_at]
    entered_at = max((step.time for step in steps if not step.distance), default=0)
    return SetDownFeatures(
        by_hand=1,
        from_a_cup=history.under_cup,
        was_covered=_ramp(history.covered_seconds, 0.4),
        was_carried=_flight(tuple(step for step in arrival.trajectory if step.by_hand), new.box.size),
        hand_stood_still=_ramp(pause - 0.1, 0.15),
        hand_lingered=_ramp(stopped_at - entered_at - 0.8, 0.4) * (not old_face),
        hand_hovered=_ramp(history.covered_seconds - pause - 0.35, 0.3) * (not old_face),
        seen_to_stir=_ramp(len(arrival.trajectory), 2) * (not may_be_knuckles(new)),
        teetered=arrival.since > arrival.found_at,
        rolled=rolled(new),
        others_rolled=max(map(rolled, others), default=0),
        shows_old_face=old_face + all_old * min(sum(_shows_old_face(each, situation) for each in others), 1),
        others_show_new_faces=bool(others) and not all_old,
    )


def pair_features(old: Track, new: Track, situation: Situation) -> PairFeatures:
    arrivals, absence, distance = situation.arrivals, old.absence, old.box.gap(new.box)
    first, second = old.reading, new.reading
    same_face = bool(first and second and (first.kind, first.value) == (second.kind, second.value))
    unchanged = (1 - _ramp(_novelty(new, situation), 0.4)) * (1 - _ramp(distance - 0.7, 0.5))
    # A die that has only gone out of focus can be misread with confidence.
    blurred = unchanged * _ramp(0.85 - new.template.sharpness / max(old.template.sharpness, 0.01), 0.15)
    clarity = min(old.clarity, new.clarity) * (1 - blurred)

    # A die that has slid looks as it did, at a slight turn. One that has been dropped may lie at any.
    alike = likeness(old.template, new.template) if same_face or distance < 1 else TURNS * 0
    slid, unturned = float(alike[abs(TURNS) < 30].max()), _ramp(float(alike[TURNS == 0].max()) - 0.75, 0.2)
    turned = float(alike.max()) - slid
    reads_other = _ramp(clarity - 0.4, 0.4) * (1 - _ramp(slid - 0.85, 0.1) * (clarity < 0.96))
    looks_other = (distance < 0.3) * _ramp(clarity, ASSOCIATION.legible) * _ramp(0.85 - float(alike.max()), 0.15)
    other_face = (not same_face) * max(reads_other, looks_other)

    steps, whole = new.steps_after(absence.seen), new.arrival.trajectory
    detour = max((old.distance_to(x.place) + new.distance_to(x.place) - distance for x in steps), default=0)
    appeared = min([new.arrival.found_at, *(step.time for step in steps)])
    # A hand may rest for any time on a die that it has pushed. It takes only a moment to pick one up.
    pause = max(_hand_pause(new) - 0.2, 0) * (absence.hand_seconds > 0)
    delay = max(appeared - absence.left - pause, 0)
    hand_travel = sum(step.distance for step in new.arrival.hand_steps if absence.left < step.time < appeared)
    was_away = _ramp(appeared - absence.bare_at, 0.2)
    nothing_moved = not (absence.had_hand or any(each.arrival.trajectory[1:] for each in arrivals))

    dice = [each for each in arrivals if each.clarity > ASSOCIATION.legible or (each.reading and each.flew)]
    others = [each for each in dice if each is not new and not each.is_missing]
    olds = [each for each in situation.missing if each is not old and each not in arrivals]
    gone = [each.absence for each in olds if each.state is TrackState.GONE]
    left_with_it = [each for each in olds if abs(each.absence.left - absence.left) < 0.1]
    same_faces, history = _faces([*others, new]) == _faces([*left_with_it, old]), new.arrival.history
    features = PairFeatures(
        always=1,
        unchanged=unchanged * (1 - other_face * _ramp(clarity - 0.97, 0.02)),
        either_unread=1 - _ramp(min(old.clarity, new.clarity), ASSOCIATION.legible),
        unread_elsewhere=(1 - _ramp(old.clarity, ASSOCIATION.legible)) * _ramp(distance - 1, 2),
        distance=_ramp(distance, 5),
        in_place=math.exp(-distance / 0.3) * (1 - was_away * (len(steps) > 1)),
        other_kind=clarity if first and second and first.kind is not second.kind else 0,
        other_colour=bool(first and second and look_different(first, second)),
        same_face=_rarity(first) if first and same_face else 0,
        other_face=other_face,
        looks_slid=same_face * _ramp(slid - 0.5, 0.4),
        looks_turned=_ramp(turned, 0.15),
        hand_stayed=_ramp(pause, 0.1),
        looks_unturned=unturned,
        seen_moving=len(steps) > 1,
        flown_freely=_flight(clear_of_hands(steps), new.box.size) * _ramp(distance, 1),
        flying_before=_ramp(span(whole[: len(whole) - len(steps)]) / new.box.size, 1.5),
        came_from_elsewhere=_ramp(detour, 1.5) * _ramp(len(steps) - 1, 3),
        came_from_its_place=math.exp(-old.distance_to(steps[0].place)) if steps[1:] else 0,
        touched=_ramp(absence.hand_seconds, 0.1),
        handled=_ramp(absence.hand_seconds - pause, 0.6),
        left_under_a_hand=absence.by_hand,
        gone_as_dice_rolled=absence.in_play and old.state is TrackState.GONE and not absence.had_hand,
        delay=_ramp(delay, 2),
        in_transit=_ramp(history.empty_at - absence.bare_at, 0.6),
        came_back=was_away * math.exp(-distance / 0.3),
        nothing_moved_turned=nothing_moved * (1 - unturned),
        nothing_moved_other_face=nothing_moved * other_face,
        alone=not (others or (old in arrivals and len(steps) > 1)),
        as_many_left=len(olds) >= len(others) > 0,
        others_taken=_ramp(sum(each.hand_seconds > 0.2 for each in gone), 2),
        others_vanished=_ramp(sum(each.left == absence.left for each in gone), 2),
        hidden_until_found=history.empty_at < history.hand_near_at and not clear_of_hands(steps)[1:],
        same_face_unrolled=same_face * (1 - _rolled(new)),
        hand_travel=_ramp(hand_travel - distance - 3, 7),
        scene_changed=nothing_moved and bool(others or left_with_it) and not same_faces,
        all_slid=nothing_moved and bool(others) and same_faces,
    )
    trust = UNREAD_TRUST + (1 - UNREAD_TRUST) * _ramp(old.clarity, ASSOCIATION.legible)
    return PairFeatures(*(trust * each for each in features))


def look_different(first: Die, second: Die) -> bool:
    """Whether two readings are plainly of two physical dice, by their colours or by the names that they were given."""
    if first.name and second.name:
        return first.name != second.name
    return not ({first.colour} | first.could_be) & ({second.colour} | second.could_be)


def _taken(situation: Situation) -> list[Die]:
    """The counted dice that have left their places, the latest last."""
    return [*situation.departed, *(each.reading for each in situation.missing if each.is_accounted and each.reading)]


def _taken_like(new: Track, situation: Situation) -> list[Die]:
    return [old for old in _taken(situation) if new.reading and old.kind is new.reading.kind]


def _shows_old_face(new: Track, situation: Situation) -> float:
    lately = [each.value for each in _taken_like(new, situation)[-len(situation.arrivals) :]]
    return _rarity(new.reading) if new.reading and new.reading.value in lately else 0


def _all_show_old_faces(arrivals: Sequence[Track], situation: Situation) -> bool:
    return _faces(arrivals) <= Counter((each.kind, each.value) for each in _taken(situation)[-len(arrivals) :])


def _rarity(die: Die) -> float:
    """How much it means that a face repeats. A d4's often does by chance."""
    return math.log(len(die.kind.faces)) / 3


def _hand_pause(new: Track) -> float:
    """The longest that the hand stood still just before the die was found, in seconds beyond one frame."""
    found_at = new.arrival.found_at
    steps = [step for step in new.arrival.hand_steps if step.time <= found_at]
    waits = [(start.time, end.time) for start, end in pairwise(steps) if end.distance]
    waits += [(step.time, min(found_at, new.arrival.hand_at)) for step in steps[-1:]]
    frame = min((end - start for start, end in waits if end > start), default=0)
    return max((end - start - frame for start, end in waits if end > found_at - 0.45), default=0)


def _paused_in_a_hand(new: Track) -> float:
    """How plainly it came with a hand, and went with it a moment later. The segmenter may miss the palm beneath."""
    arrival, absence = new.arrival, new.absence
    is_with_hand = new.is_missing and absence.had_hand and arrival.hand_at >= arrival.since and not new.flight
    return is_with_hand * (1 - _ramp(absence.left - arrival.since - 0.3, 0.3))


def _faces(tracks: Sequence[Track]) -> Counter[tuple[Kind, int]]:
    return Counter((each.reading.kind, each.reading.value) for each in tracks if each.reading)


def _rolled(track: Track) -> float:
    """How plainly it was seen to move with no hand near it."""
    steps = clear_of_hands(track.arrival.trajectory)
    return _ramp(span(steps) / track.box.size, 1) * _ramp(len(steps) - 1, 2)


def _legible(tracks: Sequence[Track]) -> list[Track]:
    return [each for each in tracks if each.clarity > ASSOCIATION.legible]


def _novelty(new: Track, situation: Situation) -> float:
    """After a gap the background holds everything, so only the before-and-after check can say what is new."""
    if new.arrival.origin is not Origin.GAP:
        return new.arrival.novelty
    change = situation.own_change[new.id]
    return new.clarity if change is None else _ramp(change, 0.03)


def _flown(track: Track) -> float:
    return _flight(track.arrival.trajectory, track.box.size)


def _flight(trajectory: Trajectory, die_size: float) -> float:
    return _ramp(span(trajectory) / die_size, 3) * _ramp(len(trajectory) - 1, 5)


def _ramp(value: float, full: float) -> float:
    return min(max(value / full, 0), 1)
