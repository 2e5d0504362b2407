"""Whatever rolls in and stops must be accounted for, though the finder sees no die there."""

import math

import numpy as np

from vision.die import Box
from vision.tracking.flights import Flights, Trail, distance_flown
from vision.tracking.patch import gap
from vision.tracking.scene import Scene
from vision.tracking.sightings import THROWN

ONE_DIE = 0.9
"""In dice. Marks that stop nearer together than this are on one die: a black die on black felt shows only its pips."""
WAIT = 1.0
"""Seconds for which a stop waits on whatever is being read there."""


class Stops:
    def __init__(self, scene: Scene, flights: Flights) -> None:
        self._scene, self._flights = scene, flights
        self._times: dict[Box, float] = {}

    @property
    def open(self) -> list[Box]:
        return list(self._times)

    def note(self, now: float) -> None:
        side, marks = round(self._scene.die_size), self._scene.stopped
        while marks:
            near = [each for each in marks if math.dist(each, marks[0]) < ONE_DIE * side]
            marks = [each for each in marks if each not in near]
            x, y = (np.min(near, axis=0) + np.max(near, axis=0) - side) / 2
            box = Box(round(x), round(y), side, side)
            if _near(box, self.open) or self._scene.hand_on(box, times=4):  # a fingertip may stand apart from its hand
                continue
            if distance_flown(self._flights.trail_to(box, now)) >= THROWN:
                self._times[box] = now

    def unexplained(self, now: float, dice: list[Box], being_read: list[Box]) -> list[tuple[Box, Trail]]:
        """Hand over, once, each place where something stopped that is none of `dice`, and its way there."""
        left = {box: time for box, time in self._times.items() if not _near(box, dice) and now - time < WAIT}
        self._times = {box: time for box, time in left.items() if _near(box, being_read)}
        return [(box, self._flights.trail_to(box, time)) for box, time in left.items() if box not in self._times]


def _near(box: Box, others: list[Box]) -> bool:
    return any(gap(box, other) < ONE_DIE for other in others)
