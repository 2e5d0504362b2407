"""Links small moving things from frame to frame: the evidence that a die was thrown, or was hit."""

import math
from typing import NamedTuple, TypeAlias

from vision.die import Array, Box
from vision.tracking.throw import Point

LONGEST_GAP = 0.45
"""Seconds for which a rolling die may go unseen."""
MEMORY = 1.0
FASTEST, LONGEST_STEP = 40, 7
"""Dice a second, and dice from one sighting to the next."""
FLIGHT = 1.5
"""Dice that a trajectory must span to be a flight."""
RESTLESS_AFTER, LONGEST_SPIN = 2.5, 60
"""Seconds after which a thing that moves on the spot is no longer waited for: any thing, and one that flew there."""


class Step(NamedTuple):
    time: float
    place: Point


Trajectory: TypeAlias = tuple[Step, ...]


class Trajectories:
    def __init__(self) -> None:
        self._all: list[Trajectory] = []

    def extend(self, time: float, movers: list[Point], die_size: float) -> list[Point]:
        """Gives the movers that may be rolling dice. Dice that touch are one mover, so trajectories may fork."""
        recent = [each for each in self._all if time - each[-1].time < LONGEST_GAP]
        grown, continued = [], []
        for mover in movers:
            steps = [(math.dist(mover, each[-1].place) / die_size, time - each[-1].time, each) for each in recent]
            near = [step for step in steps if step[0] < min(1 + FASTEST * step[1], LONGEST_STEP)]
            parent = min(near, key=lambda step: step[0] + 5 * step[1])[2] if near else ()
            continued.append(parent)
            grown.append((*parent[:30], *parent[30:][-30:], Step(time, mover)))
        self._all = [each for each in self._all if time - each[-1].time < MEMORY and each not in continued] + grown
        return [
            each[-1].place
            for each in grown
            if time - each[0].time < (LONGEST_SPIN if is_flight(each, die_size) else RESTLESS_AFTER)
        ]

    def move_with_camera(self, move: Array) -> None:
        (a, b, x), (c, d, y) = move.tolist()
        self._all = [tuple(Step(t, (a * u + b * v + x, c * u + d * v + y)) for t, (u, v) in each) for each in self._all]

    def to(self, box: Box, die_size: float) -> Trajectory:
        """The way that a die came to this place, as far as that was seen."""
        for reach in (0.6, 1.3):
            cuts = (_until_near(each, box.centre, reach * die_size) for each in self._all)
            if best := max(filter(None, cuts), key=lambda each: each[-1].time, default=()):
                return best
        return ()


def is_flight(trajectory: Trajectory, die_size: float) -> bool:
    """Two sightings alone are none: they may be one die gone and another come."""
    return len(trajectory) > 2 and span(trajectory) > FLIGHT * die_size


def span(trajectory: Trajectory) -> float:
    return max((math.dist(step.place, trajectory[-1].place) for step in trajectory), default=0)


def _until_near(trajectory: Trajectory, place: Point, reach: float) -> Trajectory:
    """A die that has stopped may have left its trajectory to one that rolled on."""
    near = [number for number, step in enumerate(trajectory) if math.dist(step.place, place) < reach]
    return trajectory[: near[-1] + 1] if near and trajectory[-1].time - trajectory[near[-1]].time < 0.1 else ()
