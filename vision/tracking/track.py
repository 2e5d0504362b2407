"""One die, from when it is first found in a place until it is known to have left."""

import math
from dataclasses import replace
from enum import Enum, auto

from engine.kinds import Colour, Kind
from vision.detection.labels import Layer
from vision.die import Array, Box, Die, Doubt, Image, pooled
from vision.tracking.scene import Scene
from vision.tracking.template import SAME, SIMILAR, Template
from vision.tracking.throw import Flight, Frame, Point
from vision.tracking.trajectories import Trajectory, clear_of_hands, is_flight


class State(Enum):
    MOVING = auto()
    """Found, but not yet shown to be at rest, free of any hand, and read."""
    SETTLED = auto()
    HIDDEN = auto()
    """Not to be seen in its place. It may come back as itself."""
    GONE = auto()
    """Its place has been seen bare."""


class Track:
    def __init__(self, box: Box, frame: Frame) -> None:
        self.state, self.box = State.MOVING, box
        self.found_at = frame.time
        self.trajectory: Trajectory = ()
        self.novelty = 0.0
        """How plainly it has come here, from 0 to 1."""
        self.empty_at = -math.inf
        """When its place was last seen empty."""
        self.is_adrift = False
        """Its die may have left its box, so it must be found again."""
        self.is_held = False
        """A hand is so far round it that it may be lying in the palm."""
        self.is_old = False
        """It was already on the table, at rest or not, when the view began again."""
        self.restart_rest(frame)

    def restart_rest(self, frame: Frame) -> None:
        self.template, self.since = Template(frame.image, self.box), frame.time
        self.readings: list[Die | None] = []
        self.die = self._unread = Die(Kind.D6, 1, 0, Colour.BLACK, self.box, Doubt.UNREADABLE, frozenset(Colour))

    def add_reading(self, die: Die | None) -> None:
        self.readings.append(die)
        self.die = pooled(self.readings) or self._unread

    @property
    def flew(self) -> bool:
        return is_flight(self.trajectory, self.box.size)

    @property
    def flight(self) -> Flight | None:
        """None for a die that may only have been pushed, put down or uncovered."""
        steps = clear_of_hands(self.trajectory)
        return Flight(steps[0].time, steps[0].place) if is_flight(steps, self.box.size) else None

    @property
    def was_read(self) -> bool:
        return self.die.confidence > 0

    @property
    def is_missing(self) -> bool:
        return self.state in (State.HIDDEN, State.GONE)

    def settle(self, frame: Frame, scene: Scene) -> None:
        self.box, self.template = self.die.box, Template(frame.image, self.die.box)
        self.image: Image | None = frame.image
        """The frame that it was read in, until it has been reported."""
        self.hand_at, self.hand_steps = scene.hand_at, tuple(scene.hand_steps)
        self.was_uncovered, self.standing = scene.was_unseen(self.box), scene.chance(Layer.DIE, self.box)
        self._seen(frame.time)

    def follow(self, frame: Frame, scene: Scene) -> None:
        """Look for a settled die in its place. While it is missing, gather the evidence of why."""
        if self.state is not State.GONE:
            score, shift = self.template.match(now := Template(frame.image, self.box))
            is_blurred = not scene.has_hands and now.strength < 0.7 * self.template.strength
            is_empty = scene.is_bare(self.box, self.standing)
            if score >= (SAME - 0.15 if is_blurred else SAME) and (self.was_read or not is_empty):
                self.box = self.box.moved(*(shift * self.box.size))
                self.die = replace(self.die, box=self.box)
                self._seen(frame.time)
                return
            if self.state is State.SETTLED:
                self.state, self.seen, self.left = State.HIDDEN, frame.time - scene.elapsed, frame.time
                self.left_by_hand = scene.hand_over(self.box, 3 + 20 * scene.elapsed) > 0  # or between frames
                self.left_in_play = scene.rolled_at >= self.seen - 0.07
            self.hand_seconds += scene.elapsed * (scene.hand_over(self.box, 1) > 0.15)
            if is_empty and (score < SIMILAR or not self.was_read):
                self.state, self.bare_at = State.GONE, frame.time
                scene.absorb(self.box, 1.2)
        may_be_held = scene.has_hands and (self.hand_seconds > 0 or self.left_by_hand)
        self.unexplained += not (may_be_held or scene.movers)

    def may_become(self, new: "Track") -> bool:
        return self is not new and self.seen <= new.since

    def steps_after(self, time: float) -> Trajectory:
        return tuple(step for step in self.trajectory if step.time > time)

    def distance_to(self, place: Point) -> float:
        """In dice."""
        return math.dist(self.box.centre, place) / max(self.box.size, 1)

    def move_with_camera(self, move: Array) -> None:
        zoom = math.hypot(*move[0, :2])
        self.box = Box.around((move @ (*self.box.centre, 1)).tolist(), self.box.width * zoom, self.box.height * zoom)

    def _seen(self, time: float) -> None:
        self.state, self.seen, self.left, self.bare_at = State.SETTLED, time, math.inf, math.inf
        self.hand_seconds: float = 0  # for which a hand has hidden it
        self.unexplained: int = 0
        """The frames in which it could have been neither in that hand nor rolling."""
