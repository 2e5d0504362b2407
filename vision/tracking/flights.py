"""The last few seconds of small moving things: the evidence that a die was thrown, or was hit."""

import math
from collections import deque
from itertools import pairwise
from typing import TypeAlias

from vision.die import Box
from vision.tracking.throw import Point

MEMORY = 6.0
LONGEST_GAP = 0.35
"""Seconds for which a rolling die may go unseen."""
UNBROKEN = 0.11
"""Seconds between frames, on the slowest camera."""
LAST_STEP, LONGEST_STEP = 1.3, 5.0
"""In dice: how far from its resting place a die is last seen moving, and how far it goes between frames."""
STRIKING_RANGE = 2.0

Trail: TypeAlias = tuple[tuple[float, float], ...]
"""Going back from where a die stopped: each time it was seen moving, and how many dice away it then was."""


class Flights:
    def __init__(self) -> None:
        self._seen: deque[tuple[float, list[Point]]] = deque()
        self.last = -math.inf
        """When anything last moved."""

    def add(self, time: float, movers: list[Point]) -> None:
        if movers:
            self._seen.append((time, movers))
            self.last = time
        while self._seen and self._seen[0][0] < time - MEMORY:
            self._seen.popleft()

    def trail_to(self, box: Box, stopped: float) -> Trail:
        trail: list[tuple[float, float]] = []
        place, latest = box.centre, stopped + LONGEST_GAP
        for time, movers in reversed(self._seen):
            if time < min(latest, stopped) - LONGEST_GAP:
                break
            step, nearest = min((math.dist(place, mover) / box.size, mover) for mover in movers)
            if time <= stopped and step < min(LAST_STEP * (1 + len(trail)), LONGEST_STEP):  # a die slows as it stops
                place, latest = nearest, time
                trail.append((time, math.dist(place, box.centre) / box.size))
        return tuple(trail)

    def moved_near(self, box: Box, start: float, end: float) -> bool:
        """Whether something moved near the box in more than one frame: one alone may be a cut in the video."""
        frames = (movers for time, movers in self._seen if start <= time <= end)
        reach = STRIKING_RANGE * box.size
        return sum(any(math.dist(mover, box.centre) < reach for mover in movers) for movers in frames) > 1


def distance_flown(trail: Trail, since: float = -math.inf) -> float:
    """In dice. Two sightings alone are no flight: they may be one die gone and another come."""
    distances = [distance for time, distance in trail if time > since]
    return max(distances) if len(distances) > 2 else 0


def is_patchy(trail: Trail, since: float) -> bool:
    """Whether it is mostly gaps. Glimpses of fingertips and of dice under a moving hand can line up as a flight."""
    steps = [later - earlier for (later, _), (earlier, _) in pairwise(trail) if earlier > since]
    return sum(step for step in steps if step > UNBROKEN) > sum(steps) / 2
