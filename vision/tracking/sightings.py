"""One die from the moment it is seen: coming to rest, being read, lying there, and leaving."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace

from engine.kinds import Colour, Kind
from vision.die import Box, Die, Doubt, Image
from vision.tracking import thumbs
from vision.tracking.flights import Flights, Trail, distance_flown
from vision.tracking.patch import SIMILAR, Patch
from vision.tracking.scene import Scene
from vision.tracking.throw import Array, Frame

THROWN = 1.5
"""A die that moved this many dice's widths by itself was thrown, or hit."""
AGREEING_FRAMES = 2
MOST_READINGS = 8
DOUBT_AFTER = 0.3
"""Seconds of rest before a die is called unreadable. It may have been teetering, or in a passing shadow."""
FANCIFUL = 0.25
"""A reading less confident than this is asked about only if the thing was seen rolling."""
GRIP = 0.15
"""Seconds that a hand must be on a die to have picked it up."""
UNLIT, LIT = 14, 40


@dataclass(eq=False)
class Sighting:
    box: Box
    patch: Patch
    since: float
    """When it stopped."""
    trail: Trail
    was_there: bool = False
    """It shows in an earlier picture, so nobody threw it just now."""
    stopped: bool = False
    """It was seen to roll in and stop, so it is asked about even if the reader sees no die."""
    readings: list[Die | None] = field(default_factory=list)

    @property
    def flew(self) -> bool:
        return distance_flown(self.trail) >= THROWN

    @property
    def die(self) -> Die | None:
        """None for a knot in the wood, a screw, or anything else that only looks like a die."""
        die = agreed(self.readings)
        if die is None and self.stopped and not self.was_there:
            return Die(Kind.D6, 1, 0, Colour.BLACK, self.box, Doubt.UNREADABLE, frozenset(Colour))
        return die if die and (die.sure or die.confidence >= FANCIFUL or self.flew) else None

    def decided(self, now: float) -> bool:
        if len(self.readings) < AGREEING_FRAMES:
            return False
        die = self.die
        return (die.sure if die else not self.flew) or now - self.since >= DOUBT_AFTER


def agreed(readings: list[Die | None]) -> Die | None:
    """What several frames say of one die. None where most of them see no die."""
    seen = [die for die in readings if die]
    if len(seen) * 2 < len(readings) or not seen:
        return None
    sure = [die for die in seen if die.sure]
    faces = Counter((die.kind, die.value) for die in sure or seen)
    face, votes = faces.most_common(1)[0]
    best = max((die for die in sure or seen if (die.kind, die.value) == face), key=lambda die: die.confidence)
    backing = sum((die.kind, die.value) == face for die in seen)
    if sure and len(faces) == 1 and votes >= max(AGREEING_FRAMES, len(readings) / 2) and backing > 0.7 * len(seen):
        return best
    doubts = Counter(die.doubt for die in seen if die.doubt)
    return replace(best, doubt=doubts.most_common(1)[0][0] if doubts else Doubt.UNREADABLE)


class Lying:
    """A die that has been read. Once it is no longer where it was, this gathers the evidence of why."""

    def __init__(self, sighting: Sighting, die: Die, frame: Frame, scene: Scene) -> None:
        self.sighting, self.die, self.box = sighting, die, sighting.box
        self.image: Image | None = frame.image
        """The frame that it was read in, until it has been reported."""
        self.here = True
        self.seen = frame.time
        """When it was last in its place."""
        self.knocked = False
        self.vacated = False
        """Its place has been seen bare since."""
        self.bare_since = math.inf
        self._replaced = False
        self.twin: Box | None = None
        """Where a new throw lies that looks just like it."""
        self._hand_from, self._hand_until = math.inf, -math.inf
        self._note_surroundings(scene)

    @property
    def touched(self) -> bool:
        return self._hand_until >= self._hand_from

    @property
    def handled(self) -> bool:
        return self._hand_until - self._hand_from >= GRIP

    def follow(self, frame: Frame, scene: Scene, flights: Flights) -> None:
        box = self.sighting.patch.find(frame.image, self.box)
        if box and self.vacated:  # a new throw may land in the very same pose
            self._replaced |= distance_flown(flights.trail_to(box, frame.time), since=self.seen) >= THROWN
        self.twin = box if self._replaced else None
        if box and not self._replaced:
            self.box, self.here, self.seen, self.knocked, self.vacated = box, True, frame.time, False, False
            self.bare_since, self._hand_from, self._hand_until = math.inf, math.inf, -math.inf
            if scene.calm and not 0.9 < (scene.brightness + thumbs.DARK) / self._light < 1.1:
                self._note_surroundings(scene)
            return
        if self.here:
            self.here, self._left = False, frame.time
        if scene.hand_on(self.box):
            self._hand_from, self._hand_until = min(self._hand_from, frame.time), frame.time
        if frame.time < self._left + 0.3:
            self.knocked |= flights.moved_near(self.box, self._left - 0.15, frame.time)
        gain = (scene.brightness + thumbs.DARK) / self._light
        lit = gain > 0.6 or scene.brightness > LIT  # in the dark, everything looks like black felt
        bare = lit and scene.shows((self._ground + thumbs.DARK) * gain - thumbs.DARK, self.box)
        bare = bare and not self.sighting.patch.find(frame.image, self.box, SIMILAR)  # black on black looks bare too
        self.bare_since = min(self.bare_since, frame.time) if bare else math.inf
        self.vacated |= self.bare_since < frame.time

    def _note_surroundings(self, scene: Scene) -> None:
        self._ground: Array = scene.ground(self.box)
        self._light = scene.brightness + thumbs.DARK
