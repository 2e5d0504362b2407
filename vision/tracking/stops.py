"""Whatever rolls in and stops must be accounted for, though the finder sees no die there."""

import math
from typing import NamedTuple

import numpy as np

from vision.die import Box, Image
from vision.tracking.flights import Flights, Trail, distance_flown
from vision.tracking.patch import SIMILAR, Patch, gap
from vision.tracking.scene import Scene
from vision.tracking.sightings import THROWN, Sighting
from vision.tracking.throw import Frame, Point

ONE_DIE = 0.9
"""In dice. Marks that stop nearer together than this are on one die: a black die on black felt shows only its pips."""
WAIT = 1.0
"""Seconds for which a stop waits on whatever is being read there."""


class _Stop(NamedTuple):
    time: float
    patch: Patch


class Stops:
    def __init__(self, scene: Scene, flights: Flights) -> None:
        self._scene, self._flights = scene, flights
        self._stops: dict[Box, _Stop] = {}

    @property
    def open(self) -> list[Box]:
        return list(self._stops)

    def note(self, frame: Frame) -> None:
        # In mid-roll, one pip may take another's place for a frame.
        self._stops = {box: stop for box, stop in self._stops.items() if stop.patch.find(frame.image, box, SIMILAR)}
        side, marks = self._scene.die_size, self._scene.stopped
        while marks:
            near = [each for each in marks if math.dist(each, marks[0]) < ONE_DIE * side]
            marks = [each for each in marks if each not in near]
            self._add((np.min(near, axis=0) + np.max(near, axis=0)) / 2, frame.time, frame.image)

    def note_unread(self, sighting: Sighting, image: Image) -> None:
        """What the reader calls no die may be one too faint to be seen stopping, if a roll ended right on it."""
        missed_by = sighting.trail[0][1] * sighting.box.size if sighting.trail else math.inf
        if missed_by < self._scene.die_size / 2 and not (sighting.was_there or sighting.stopped):
            self._add(sighting.box.centre, sighting.since, image)

    def _add(self, middle: Point, stopped: float, image: Image) -> None:
        side = round(self._scene.die_size)
        box = Box(round(middle[0] - side / 2), round(middle[1] - side / 2), side, side)
        if _near(box, self.open) or self._scene.hand_on(box, times=4):  # a fingertip may stand apart from its hand
            return
        if distance_flown(self._flights.trail_to(box, stopped)) >= THROWN:
            self._stops[box] = _Stop(stopped, Patch(image, box))

    def unexplained(self, now: float, dice: list[Box], being_read: list[Box]) -> list[tuple[Box, Trail]]:
        """Hand over, once, each place where something stopped that is none of `dice`, and its way there."""
        left = {box: stop for box, stop in self._stops.items() if not _near(box, dice) and now - stop.time < WAIT}
        self._stops = {box: stop for box, stop in left.items() if _near(box, being_read)}
        return [(box, self._flights.trail_to(box, stop.time)) for box, stop in left.items() if box not in self._stops]


def _near(box: Box, others: list[Box]) -> bool:
    return any(gap(box, other) < ONE_DIE for other in others)
