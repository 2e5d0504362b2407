"""Step 2: links moving dice from frame to frame. A trajectory is the evidence that a die was thrown, or was hit."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import lap
import numpy as np

from vision.die import Box
from vision.tracking.observation import Observation
from vision.tracking.throw import Point
from vision.tracking.tuning import TRAJECTORY


class Step(NamedTuple):
    time: float
    place: Point
    by_hand: bool
    """A hand was near enough to be pushing it."""


Trajectory: TypeAlias = tuple[Step, ...]


def extended(trajectories: Sequence[Trajectory], seen: Observation) -> list[Trajectory]:
    """Each mover continues one trajectory at most, or starts its own."""
    steps = [Step(seen.time, x, seen.hand_over(seen.die_at(x), TRAJECTORY.by_hand) > 0) for x in seen.movers]
    recent = [each for each in trajectories if seen.time - each[-1].time < TRAJECTORY.longest_gap]
    parents: list[Trajectory] = [()] * len(steps)
    if steps and recent:
        costs = np.array([[_link_cost(each, step, seen.die_size) for each in recent] for step in steps])
        parents = [recent[x] if x >= 0 else () for x in lap.lapjv(costs, True, TRAJECTORY.dearest_link)[1]]
    ends = TRAJECTORY.kept_steps
    grown = [(*parent[:ends], *parent[ends:][-ends:], step) for parent, step in zip(parents, steps, strict=True)]
    return [x for x in trajectories if seen.time - x[-1].time < TRAJECTORY.memory and x not in parents] + grown


def rolling(trajectories: Sequence[Trajectory], seen: Observation) -> list[Trajectory]:
    """Those that may be dice rolling in the tray now. A thing that never stops moving is in time left out."""

    def patience(trajectory: Trajectory) -> float:
        has_rolled = span(trajectory) > TRAJECTORY.rolled * seen.die_size
        return TRAJECTORY.longest_spin if has_rolled else TRAJECTORY.restless_after

    current = [each for each in trajectories if each[-1].time == seen.time and seen.in_tray(each[-1].place)]
    return [each for each in current if seen.time - each[0].time < patience(each)]


def leading_to(box: Box, trajectories: Sequence[Trajectory], die_size: float) -> Trajectory:
    """The way that a die came to this place, as far as that was seen."""
    gaps = {each: math.dist(each[-1].place, box.centre) / die_size for each in trajectories}
    near = [each for each, gap in gaps.items() if gap < TRAJECTORY.reach]
    return min(near, key=lambda each: gaps[each] - 2 * each[-1].time, default=())


def without(trajectories: Sequence[Trajectory], ended: Sequence[Trajectory]) -> list[Trajectory]:
    """A trajectory whose die has settled must not lead to another."""
    return [each for each in trajectories if all(each[:1] != other[:1] for other in ended)]


def is_flight(trajectory: Trajectory, die_size: float) -> bool:
    """It takes three sightings, since two may be one die gone and another come."""
    return len(trajectory) > 2 and span(trajectory) > TRAJECTORY.flight * die_size


def clear_of_hands(trajectory: Trajectory) -> Trajectory:
    return tuple(step for step in trajectory if not step.by_hand)


def span(trajectory: Trajectory) -> float:
    """The furthest that it has been from where it ends, in pixels."""
    return max((math.dist(step.place, trajectory[-1].place) for step in trajectory), default=0)


def _link_cost(trajectory: Trajectory, step: Step, die_size: float) -> float:
    before, last = trajectory[-2:][0], trajectory[-1]
    seconds = step.time - last.time
    ahead = TRAJECTORY.momentum * seconds / max(last.time - before.time, seconds)
    expected = [x + (x - was) * ahead for x, was in zip(last.place, before.place, strict=True)]
    distance = math.dist(step.place, expected) / die_size
    is_near = distance < 1 + TRAJECTORY.fastest * seconds
    return distance + TRAJECTORY.cost_per_second * seconds if is_near else 10 * TRAJECTORY.dearest_link
