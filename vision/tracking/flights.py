"""Counts the dice that fly in, so that one which stops out of sight is asked about."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

from vision.die import Box, Doubt
from vision.tracking.candidate import Candidate, Origin
from vision.tracking.observation import Observation
from vision.tracking.template import Template
from vision.tracking.track import Track
from vision.tracking.trajectories import Trajectory, clear_of_hands, is_flight, span
from vision.tracking.tuning import TRAJECTORY


class FlightCount(NamedTuple):
    """Dice that are in view at once cannot be one die seen twice, however their trajectories break and swap."""

    dice: int = 0
    """How many have been seen to fly in since the last throw."""
    last: Trajectory = ()

    def updated(
        self, rolling: Sequence[Trajectory], tracks: Sequence[Track], seen: Observation, wanted: int | None
    ) -> Self:
        free = [
            x for x in map(clear_of_hands, rolling) if x and x[-1].time == seen.time and seen.is_inside(x[-1].place)
        ]
        least = TRAJECTORY.rolled * seen.die_size if wanted else math.inf
        flights = _distinct([each for each in free if is_flight(each, seen.die_size) or span(each) > least], seen)
        is_steady = seen.knows_die_size and seen.time - seen.camera.knocked_at > TRAJECTORY.after_knock
        if not (flights and is_steady and flights[0][0].time > seen.blind_until):
            return self
        start = min(each[0].time for each in flights)
        arrivals = [x for x in tracks if not (x.is_accounted or x.is_missing) and x.arrival.origin is Origin.WATCHED]
        landed = sum(bool(each.reading) and each.flew for each in arrivals)
        missing = [each.absence for each in tracks if each.is_accounted and each.is_missing]
        knocked = sum(not (each.hand_seconds and each.bare_at < start) for each in missing)
        return self._replace(dice=max(self.dice, len(flights) + landed - knocked), last=max(flights, key=span))

    def out_of_sight(
        self, landed: int, tracks: Sequence[Track], seen: Observation, wanted: int | None
    ) -> list[Candidate]:
        """A candidate for each die that is still wanted, and may lie behind or against another."""
        boxes = self._behind(landed, tracks, seen, wanted) or _doubles(landed, tracks, wanted)
        return [Candidate(x, Template(seen.image, x), seen.time, seen.time, (), seen.history(x), 0) for x in boxes]

    def _behind(self, landed: int, tracks: Sequence[Track], seen: Observation, wanted: int | None) -> list[Box]:
        """Where the dice that flew in and did not land may have stopped."""
        lacking = min(self.dice, wanted or self.dice) - landed
        if lacking <= 0:
            return []
        box = seen.die_at(self.last[-1].place)
        is_behind = box.among([each.box for each in tracks if not each.is_missing], TRAJECTORY.behind)
        is_likely = is_behind and seen.in_tray(box.centre) and (landed > 0 or is_flight(self.last, box.size))
        return [box] * lacking if is_likely else []


def _doubles(landed: int, tracks: Sequence[Track], wanted: int | None) -> list[Box]:
    """Two dice of one colour that touch look like one that is cocked. Each such die may be one that is lacking."""
    arrivals = (each for each in tracks if not (each.is_accounted or each.is_missing))
    cocked = [each.box for each in arrivals if each.reading and each.reading.doubt is Doubt.COCKED]
    return cocked[: max(wanted - landed, 0)] if wanted and landed else []


def _distinct(flights: Sequence[Trajectory], seen: Observation) -> list[Trajectory]:
    """The segmenter may mark a large or blurred die twice. Two such marks travel together and never part."""
    kept: list[Trajectory] = []
    for flight in flights:
        if all(_widest_gap(flight, other) > TRAJECTORY.one_die * seen.die_size for other in kept):
            kept.append(flight)
    return kept


def _widest_gap(first: Trajectory, second: Trajectory) -> float:
    places = {step.time: step.place for step in first}
    return max(math.dist(places[step.time], step.place) for step in second if step.time in places)
