"""One die, from when it is first found in a place until it is known to have left."""

import math
from enum import Enum, auto
from typing import NamedTuple

import cv2
import numpy as np

from engine.kinds import Colour, Kind
from vision.die import Array, Box, Die, Doubt, Image, pooled
from vision.tracking.scene import Scene
from vision.tracking.template import SAME, SIMILAR, Template
from vision.tracking.throw import Frame, Point
from vision.tracking.trajectories import Trajectory, is_flight

SAME_PLACE = 0.5
"""In dice."""
BARE = 0.36
"""A place is bare when it differs from the ground round it by less than this share of what the die did."""


class State(Enum):
    MOVING = auto()
    """Found, but not yet shown to be at rest, free of any hand, and read."""
    SETTLED = auto()
    HIDDEN = auto()
    """Not to be seen in its place. It may come back as itself."""
    GONE = auto()
    """Its place has been seen bare."""


class Absence(NamedTuple):
    """One frame in which a die was missing."""

    time: float
    clearance: float
    """From its place to the nearest hand, in dice."""
    hand_travel: float
    is_explained: bool
    """It could have been in that hand, or been something that rolled."""


class Track:
    def __init__(self, box: Box, frame: Frame) -> None:
        self.state, self.box = State.MOVING, box
        self.found_at = frame.time
        self.trajectory: Trajectory = ()
        self.novelty = 0.0
        self.stopped = False
        """Something was seen to come to stay here."""
        self.is_old = False
        """It was already on the table, at rest or not, when the view began again."""
        self.restart_rest(frame)

    def restart_rest(self, frame: Frame) -> None:
        self.template, self.since = Template(frame.image, self.box), frame.time
        self.readings: list[Die | None] = []

    @property
    def flew(self) -> bool:
        return is_flight(self.trajectory, self.box.size)

    @property
    def is_missing(self) -> bool:
        return self.state in (State.HIDDEN, State.GONE)

    @property
    def is_buried(self) -> bool:
        """It is hidden, and not by a hand."""
        return self.state is State.HIDDEN and not self.hand_seconds and self.die.confidence > 0

    def settle(self, frame: Frame, scene: Scene) -> None:
        unread = Die(Kind.D6, 1, 0, Colour.BLACK, self.box, Doubt.UNREADABLE, frozenset(Colour))
        self.die = pooled(self.readings) or unread
        self.box = self.die.box
        self.template = Template(frame.image, self.box)
        self.image: Image | None = frame.image
        """The frame that it was read in, until it has been reported."""
        self.hand_before, self.camera_before = frame.time - scene.hand_at, self.since - scene.knocked_at
        """Seconds since each was last seen to move."""
        self._ground, self._brightness = scene.ground(self.box), scene.brightness
        self.contrast = self._contrast_in(scene)
        self.colour: Array = np.median(scene.colours(self.box), axis=0) if self.contrast else self._ground
        self._seen(frame.time)

    def follow(self, frame: Frame, scene: Scene, elapsed: float) -> None:
        """Look for a settled die in its place. While it is missing, gather the evidence of why."""
        if self.state is not State.GONE:
            score, shift = self.template.match(now := Template(frame.image, self.box))
            is_blurred = not scene.has_hands and now.strength < 0.7 * self.template.strength
            if score >= (SAME - 0.15 if is_blurred else SAME):
                self.box = moved(self.box, *(shift * self.box.size))
                self._seen(frame.time)
                return
            if self.state is State.SETTLED:
                self.state, self.seen, self.left = State.HIDDEN, frame.time - elapsed, frame.time
                self.hand_as_left, self.left_in_play = scene.clearance(self.box), scene.rolled_at >= self.seen - 0.01
            is_touched = scene.hand_over(self.box) > 0.1
            self.hand_seconds += elapsed * is_touched
            if score < SIMILAR and self._is_bare(scene, BARE / 2 if is_touched else BARE):
                self.state = State.GONE
        if frame.time - self.left < 0.1:
            self.mover_as_left: float = min([self.mover_as_left, *map(self.distance_to, scene.movers)])
        may_be_held = scene.has_hands and (self.hand_seconds > 0 or self.hand_as_left < 2.5)
        if len(self.history) < 300:
            is_explained = may_be_held or bool(scene.movers)
            self.history.append(Absence(frame.time, scene.clearance(self.box), scene.hand_travel, is_explained))

    def distance_to(self, place: Point) -> float:
        """In dice."""
        return math.dist(self.box.centre, place) / max(self.box.size, 1)

    def move_with_camera(self, move: Array) -> None:
        self.box = box_at(cv2.transform(np.array([[self.box.centre]]), move)[0, 0], self.box, math.hypot(*move[0, :2]))

    def _seen(self, time: float) -> None:
        self.state, self.seen, self.left = State.SETTLED, time, math.inf
        self.hand_seconds, self.hand_as_left, self.mover_as_left = 0.0, math.inf, math.inf
        """For how long a hand has hidden it. How far off, in dice, the nearest hand and mover were when it left."""
        self.history: list[Absence] = []

    def _is_bare(self, scene: Scene, share: float) -> bool:
        """In the dark everything looks like black felt."""
        return scene.brightness > 0.4 * self._brightness and self._contrast_in(scene) < share * self.contrast

    def _contrast_in(self, scene: Scene) -> float:
        colours = scene.colours(self.box)
        return float(np.sqrt(((colours - self._ground) ** 2).mean())) if len(colours) else 0


def moved(box: Box, x: float, y: float) -> Box:
    return box._replace(x=box.x + round(x), y=box.y + round(y))


def box_at(centre: Point, like: Box, zoom: float = 1) -> Box:
    width, height = round(like.width * zoom), round(like.height * zoom)
    return Box(round(centre[0] - width / 2), round(centre[1] - height / 2), width, height)


def gap(first: Box, second: Box) -> float:
    """From centre to centre, in dice."""
    sizes = first.size, second.size
    return math.dist(first.centre, second.centre) / max(min(max(sizes), 2.5 * min(sizes)), 1)


def among(box: Box, others: list[Box], within: float = SAME_PLACE) -> bool:
    return any(gap(box, other) < within for other in others)
