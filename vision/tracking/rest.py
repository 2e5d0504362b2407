"""Step 4: finds things that no track accounts for, and reads each once it lies still and free of hands."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from vision.detection.labels import Layer
from vision.die import SAME_PLACE, Box, Die
from vision.tracking.candidate import Candidate, Origin
from vision.tracking.observation import Observation
from vision.tracking.template import Template
from vision.tracking.throw import DiceReader
from vision.tracking.track import Track, TrackState, moved_with_camera
from vision.tracking.trajectories import Trajectory, leading_to
from vision.tracking.tuning import REST, SCENE, TEMPLATE


class Rest(NamedTuple):
    settled: list[Candidate]
    """Those that have become tracks in this frame."""
    pending: list[Candidate]

    @property
    def awaited(self) -> list[Candidate]:
        """The pending candidates that may be part of a throw."""
        free = [each for each in self.pending if not each.is_held and each.origin is not Origin.OLD]
        return [x for x in free if x.novelty > REST.awaited or x.is_vouched_for or x.origin is Origin.GAP]


class RestDetector:
    """Owns the candidates."""

    def __init__(self, reader: DiceReader, first: Observation) -> None:
        self._reader, self._last, self._searched_at = reader, first, -math.inf
        self._pending: list[Candidate] = []
        self._clutter: list[Candidate] = []
        """Knots in the wood, screws, and whatever else only the finder takes for a die."""

    def update(
        self,
        seen: Observation,
        tracks: Sequence[Track],
        trajectories: Sequence[Trajectory],
        unexplained: Sequence[Box],
        wanted: int | None,
    ) -> Rest:
        """`unexplained` are the places that the before-and-after check wants looked at."""
        known, pending = [each.box for each in tracks if not each.is_missing], self._pending
        if seen.after_gap:  # The frame before the gap says nothing of what is moving now.
            self._last, pending = seen, [replace(each, is_adrift=True) for each in pending]
        if seen.camera.move is not None:
            pending = [replace(each, box=moved_with_camera(each.box, seen.camera.move)) for each in pending]
        pending = [_watched(each, seen) for each in pending if not each.box.among(known)]

        is_due = bool(unexplained) or seen.time - self._searched_at >= _search_interval(seen, tracks)
        stopped = [each.box for each in pending if each.is_adrift and each.since < seen.time]
        if is_due or stopped or _unclaimed(seen, known, pending):
            is_plain = not is_due and _is_plain(seen, tracks, stopped, wanted)
            found = [] if is_plain else self._reader.find(seen.image)
            pending = self._searched(seen, pending, known, found, unexplained, trajectories)

        hidden = [each.box for each in tracks if each.is_accounted and each.state is TrackState.HIDDEN]
        pending = self._read(seen, [_judged(each, seen, hidden) for each in pending], known)
        decided = [each for each in pending if _is_still(each, seen) and _is_decided(each, seen)]
        dice = [each for each in decided if each.reading or _has_come(each, seen)]
        self._clutter += [each for each in decided if each not in dice]
        self._pending, self._last = [each for each in pending if each not in decided], seen
        return Rest([each for each in dice if not (each.reading or each).box.among(known)], self._pending)

    def _searched(
        self,
        seen: Observation,
        pending: list[Candidate],
        known: list[Box],
        found: list[Box],
        unexplained: Sequence[Box],
        trajectories: Sequence[Trajectory],
    ) -> list[Candidate]:
        """Adds a candidate for each new place: first the finder's, then the segmenter's, then the check's."""
        self._searched_at = seen.time
        self._clutter = [each for each in self._clutter if each.template.holds(Template(seen.image, each.box))]
        adrift, kept = [each for each in pending if each.is_adrift], [each for each in pending if not each.is_adrift]

        def add(box: Box) -> None:
            kept.extend(filter(None, [_started(box, self._last, seen, trajectories, adrift)]))

        for box in found:
            # The finder may mark one die twice. Where the sizes differ, only the reader can say which is right.
            is_tracked = any(_misfit(box, each.box) < REST.same_box for each in kept + self._clutter)
            if not (is_tracked or box.among(known)) and (_may_be_die(box, seen) or not seen.hands.in_view):
                add(box)
        for box in _unclaimed(seen, known, kept):
            add(box)
        for box in unexplained:
            if not box.among([each.box for each in kept if _may_be_die(each.box, seen)], REST.one_die):
                add(box)
        return [replace(x, is_vouched_for=True) if x.box.among(unexplained, REST.one_die) else x for x in kept]

    def _read(self, seen: Observation, pending: list[Candidate], known: list[Box]) -> list[Candidate]:
        due = [each for each in pending if _is_still(each, seen) and _needs_reading(each, seen.time)]
        if not due:
            return pending
        # The finder may have marked only a face, so a second reading also tries the usual size.
        boxes = [each.box for each in due] + [seen.die_at(each.box.centre) for each in due if each.readings]
        dice, read = self._reader.read_at(seen.image, boxes), {}
        taken = known + [each.reading.box for each in pending if each.reading and each not in due]
        for candidate in sorted(due, key=lambda each: min((_misfit(die.box, each.box) for die in dice), default=0)):
            die = min(dice, key=lambda die: _misfit(die.box, candidate.box), default=None)
            die = die if die and _is_plausible(die, candidate, taken, seen) else None
            read[candidate] = replace(candidate, readings=(*candidate.readings, die))
            taken += [die.box] if die else []
        return [read.get(each, each) for each in pending]


def _search_interval(seen: Observation, tracks: Sequence[Track]) -> float:
    """The finder runs at once after a gap, or when a die has gone with nothing moving to say where."""
    missing = [each.absence for each in tracks if each.is_missing]
    has_vanished = any(seen.time - each.left <= seen.elapsed and not each.by_hand for each in missing)
    if seen.after_gap or (has_vanished and not seen.movers):
        return 0
    is_open = any(not each.is_accounted for each in tracks)
    return REST.search_in_play if is_open and not seen.movers else REST.search_every


def _is_plain(seen: Observation, tracks: Sequence[Track], stopped: Sequence[Box], wanted: int | None) -> bool:
    """Whether the segmenter has shown just the dice that are wanted, so that the slower finder can be skipped."""
    known, stops = [each.box for each in tracks if not each.is_missing], list(map(seen.die_at, seen.stops))
    landed = sum(not each.is_accounted for each in tracks) + sum(not each.among(known) for each in stops)
    is_tangled = any(each.is_accounted and each.state is TrackState.HIDDEN for each in tracks)
    return seen.knows_die_size and landed == wanted and not is_tangled and all(box.among(stops) for box in stopped)


def _unclaimed(seen: Observation, known: list[Box], pending: list[Candidate]) -> list[Box]:
    """Each die claims the nearest of the segmenter's stops. Any left over may be a die behind another."""
    stops = list(map(seen.die_at, seen.stops))
    dice = known + [each.box for each in pending if _may_be_die(each.box, seen)]
    if seen.die_size * seen.scale > SCENE.large_die_pixels:  # The segmenter marks its pips, corners and shadow too.
        return [each for each in stops if not each.among(dice, REST.parts)]
    for stop, die in sorted(product(stops, dice), key=lambda pair: Box.gap(*pair)):
        if stop in stops and die in dice and stop.gap(die) < SAME_PLACE:
            stops.remove(stop)
            dice.remove(die)
    return stops


def _started(
    box: Box, last: Observation, seen: Observation, trajectories: Sequence[Trajectory], adrift: list[Candidate]
) -> Candidate | None:
    """None for a thing that is in a hand or still rolling. A candidate inherits from one that is adrift close by."""
    trajectory = leading_to(box, trajectories, seen.die_size)
    new = Candidate(
        box, Template(last.image, box), last.time, seen.time, trajectory, seen.history(box), seen.novelty(box)
    )
    if earlier := next((each for each in adrift if _misfit(each.box, box) < REST.one_die), None):
        trajectory = trajectory if new.flew or not earlier.flew else earlier.trajectory
        new = replace(new, found_at=earlier.found_at, novelty=max(new.novelty, earlier.novelty), trajectory=trajectory)
    now, hand = Template(seen.image, box), _hand_round(new, seen)
    if not new.template.holds(now):
        # What spins on the spot may hardly show in the downscaled frame, so it is watched here.
        if hand or not _may_be_die(box, seen) or new.template.match(now)[0] < REST.spinning:
            return None
        new = replace(new, template=now, since=seen.time, is_adrift=True)
    return new if hand < REST.in_hand else None


def _watched(candidate: Candidate, seen: Observation) -> Candidate:
    """Its rest begins again if it has moved or turned."""
    now, box = Template(seen.image, candidate.box), candidate.box
    is_first_pause = seen.time - candidate.found_at < REST.first_pause and seen.elapsed < REST.fast_frame
    if candidate.template.holds(now, TEMPLATE.teeter if is_first_pause else TEMPLATE.tremor):
        return candidate
    score, shift = candidate.template.match(now)
    is_found = score >= TEMPLATE.similar
    is_adrift = candidate.is_adrift or not (is_found and any(candidate.readings))
    box = box.moved(*(shift * box.size)) if is_found else box
    return replace(candidate.moved_to(box, seen.image, seen.time), is_adrift=is_adrift)


def _judged(candidate: Candidate, seen: Observation, hidden: Sequence[Box]) -> Candidate:
    """With what this frame says of its origin, its novelty and any hand round it."""
    origin, began = candidate.origin, min([candidate.found_at, *(step.time for step in candidate.trajectory[:1])])
    if began <= seen.started_at or (seen.camera.is_carried and (not candidate.flew or candidate.box.among(hidden))):
        origin = Origin.OLD
    elif began <= seen.blind_until and origin is Origin.WATCHED:
        origin = Origin.GAP
    most = REST.against_hand if candidate.flew else REST.by_hand
    is_held = seen.may_hold_dice and _hand_round(candidate, seen) > (most / 3 if candidate.is_held else most)
    return replace(
        candidate, origin=origin, is_held=is_held, novelty=max(candidate.novelty, seen.novelty(candidate.box))
    )


def _is_still(candidate: Candidate, seen: Observation) -> bool:
    return candidate.since < seen.time and not candidate.is_held


def _needs_reading(candidate: Candidate, now: float) -> bool:
    """The first two readings come at once. Later ones wait, for a blur or a shadow to pass."""
    count = len(candidate.readings)
    has_waited = now - candidate.since >= (count - 1) * REST.doubt_after / 2
    return not candidate.is_sure and count < REST.most_readings and has_waited


def _is_decided(candidate: Candidate, seen: Observation) -> bool:
    rested, readings = seen.time - candidate.since, candidate.readings
    if readings and not (any(readings) or _has_come(candidate, seen)):
        return True
    has_reading = candidate.is_sure or (rested >= REST.doubt_after and len(readings) > 1)
    return has_reading and rested >= (REST.after_flight if candidate.flew else REST.unannounced)


def _has_come(candidate: Candidate, seen: Observation) -> bool:
    """Whether something came and stopped as a die does. It must be accounted for, even if it cannot be read."""
    box = candidate.box
    is_likely = _is_die_sized(box, seen) and (candidate.flew or seen.is_inside(box.centre))
    return is_likely and (candidate.is_vouched_for or min(candidate.novelty, seen.chance(Layer.DIE, box)) > REST.new)


def _is_plausible(die: Die, candidate: Candidate, taken: list[Box], seen: Observation) -> bool:
    """A box beside a die may lead the reader to that die. A tray of dice can look like one die with pips."""
    is_new, is_huge = candidate.novelty > REST.new, die.box.size > REST.sizes[1] * seen.die_size
    is_tray = is_huge and seen.change(die.box) < REST.unchanged and (is_new or seen.knows_die_size)
    is_fit = _is_die_sized(die.box, seen) or (not is_tray and (die.sure or (is_new and not seen.knows_die_size)))
    is_here = die.box.among([candidate.box], REST.one_die)
    return is_fit and is_here and not die.box.among(taken, SAME_PLACE if die.sure else REST.one_die)


def _is_die_sized(box: Box, seen: Observation) -> bool:
    return REST.sizes[0] < box.size / seen.die_size < REST.sizes[1]


def _may_be_die(box: Box, seen: Observation) -> bool:
    return _is_die_sized(box, seen) or not seen.knows_die_size


def _hand_round(candidate: Candidate, seen: Observation) -> float:
    return seen.hand_over(candidate.box, REST.surroundings, even_at_rest=candidate.novelty < REST.new)


def _misfit(first: Box, second: Box) -> float:
    """How far two boxes differ, in place and in size."""
    return first.gap(second) + abs(math.log(max(first.size, 1) / max(second.size, 1)))
