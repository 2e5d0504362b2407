"""Links small moving things from frame to frame: the evidence that a die was thrown, or was hit."""

import math
from typing import NamedTuple, TypeAlias

import lap
import numpy as np

from vision.die import Box
from vision.tracking.throw import Point

LONGEST_GAP = 0.45
"""Seconds for which a rolling die may go unseen."""
MEMORY = 1.0
FASTEST, LONGEST_STEP = 40, 7
"""Dice a second, and dice from one sighting to the next."""
FLIGHT = 1.5
"""Dice that a trajectory must span to be a flight."""
RESTLESS_AFTER, LONGEST_SPIN = 2.5, 60
"""Seconds after which a thing that moves on the spot is no longer waited for: any thing, and one that rolled there."""


class Step(NamedTuple):
    time: float
    place: Point
    by_hand: bool
    """A hand was near enough to be pushing it."""


Trajectory: TypeAlias = tuple[Step, ...]


class Trajectories:
    def __init__(self) -> None:
        self._all: list[Trajectory] = []

    def extend(self, time: float, steps: list[Step], die_size: float) -> list[Trajectory]:
        """Each sighting continues one trajectory at most. Gives those that may be rolling dice."""
        recent = [each for each in self._all if time - each[-1].time < LONGEST_GAP]
        parents: list[Trajectory] = [()] * len(steps)
        if steps and recent:
            costs = np.array([[_link_cost(each, step, die_size) for each in recent] for step in steps])
            parents = [recent[x] if x >= 0 else () for x in lap.lapjv(costs, True, LONGEST_STEP + 2)[1]]
        grown = [(*parent[:30], *parent[30:][-30:], step) for parent, step in zip(parents, steps, strict=True)]
        self._all = [each for each in self._all if time - each[-1].time < MEMORY and each not in parents] + grown
        return [x for x in grown if time - x[0].time < (LONGEST_SPIN if span(x) > die_size / 2 else RESTLESS_AFTER)]

    def to(self, box: Box, die_size: float) -> Trajectory:
        """The way that a die came to this place, as far as that was seen."""
        near = [each for each in self._all if math.dist(each[-1].place, box.centre) < 1.3 * die_size]
        return min(
            near, key=lambda each: math.dist(each[-1].place, box.centre) / die_size - 2 * each[-1].time, default=()
        )

    def end(self, trajectory: Trajectory) -> None:
        """Its die has settled, so it must not lead to another."""
        self._all = [each for each in self._all if each[:1] != trajectory[:1]]


def _link_cost(trajectory: Trajectory, step: Step, die_size: float) -> float:
    before, last = trajectory[-2:][0], trajectory[-1]
    ahead = 0.6 * (step.time - last.time) / max(last.time - before.time, step.time - last.time)
    distance = math.dist(step.place, [x + (x - was) * ahead for x, was in zip(last.place, before.place, strict=True)])
    is_near = distance / die_size < 1 + FASTEST * (step.time - last.time)
    return distance / die_size + 5 * (step.time - last.time) if is_near else 99


def is_flight(trajectory: Trajectory, die_size: float) -> bool:
    """Two sightings alone are none: they may be one die gone and another come."""
    return len(trajectory) > 2 and span(trajectory) > FLIGHT * die_size


def clear_of_hands(trajectory: Trajectory) -> Trajectory:
    return tuple(step for step in trajectory if not step.by_hand)


def span(trajectory: Trajectory) -> float:
    return max((math.dist(step.place, trajectory[-1].place) for step in trajectory), default=0)
