"""Finds dice that have come to rest, and reads each until frames agree on it."""

import math
from dataclasses import replace

from vision.die import Box, Die
from vision.tracking.flights import Flights
from vision.tracking.patch import SIMILAR, Patch, among, gap, moved
from vision.tracking.scene import Scene
from vision.tracking.sightings import LIT, MOST_READINGS, UNLIT, Sighting
from vision.tracking.stops import Stops
from vision.tracking.throw import DiceReader, Frame

SAME_MARK = 0.35
TREMBLE = 0.11
"""A die at rest may seem to move this much of its width, when the camera shakes."""
REST_AFTER_FLIGHT, REST_UNANNOUNCED = 0.055, 0.09
"""Seconds of stillness that make a rest: two frames at 30 a second, or three for a die that was not seen rolling."""
LOOK_AGAIN_FOR, HEARTBEAT = 0.11, 1.0
MEMORY_LAG = 1.2
"""Seconds of calm before a picture becomes the one that later dice are compared with."""


class Spotter:
    def __init__(self, reader: DiceReader, frame: Frame, scene: Scene, flights: Flights) -> None:
        self._reader, self._scene, self._flights = reader, scene, flights
        self._previous = self._earlier = frame
        self._warming_up = scene.brightness < UNLIT
        self._sightings: list[Sighting] = []
        self._not_dice: list[Sighting] = []
        self._stops = Stops(scene, flights)
        self._looked_at = -math.inf
        self._settled_at = frame.time
        self.unsettled: list[Box] = []
        """New dice, in nobody's hand, that are still moving or still being read."""

    def due(self, frame: Frame) -> bool:
        """Whether this frame is worth the reader's time."""
        now = frame.time
        self._stops.note(frame)
        if self._scene.settled or self._stops.open:
            self._settled_at = now
        return bool(self._sightings) or now - self._settled_at < LOOK_AGAIN_FOR or now - self._looked_at >= HEARTBEAT

    def skip(self, frame: Frame) -> None:
        self._previous = frame

    def remember(self, frame: Frame) -> None:
        """Whatever shows in this frame, and is noticed only later, was not thrown."""
        self._earlier = frame

    def look(self, frame: Frame, known: list[Box], left: list[Box], expected: list[Box]) -> list[tuple[Sighting, Die]]:
        """The dice whose reading this frame settles.

        `known` dice are in their places, and others have `left` theirs. `expected` ones need not wait for the finder.
        """
        self._looked_at = frame.time
        self._sightings = [each for each in self._sightings if not among(each.box, known) and self._stays(each, frame)]
        self._not_dice = [each for each in self._not_dice if self._stays(each, frame)]
        found = self._reader.find(frame.image)
        for box in found + expected:
            # The finder may mark one die twice. Where the sizes differ, only the reader can say which is right.
            marked = any(_misfit(box, each.box) < SAME_MARK for each in self._sightings + self._not_dice)
            if not (marked or among(box, known) or self._scene.holds(box, found)):
                self._sightings.append(self._sight(box, frame, left))
        self._sightings = [each for each in self._sightings if not self._in_hand(each, found)]
        self._read(frame, known)
        ripe = [(each, each.die) for each in self._sightings if self._ripe(each, frame.time)]
        for sighting, die in ripe:
            self._sightings.remove(sighting)
            if die is None:
                self._not_dice.append(sighting)
                self._stops.note_unread(sighting, frame.image)
        read = [(sighting, die) for sighting, die in ripe if die]
        dice, being_read = known + [die.box for _, die in read], [each.box for each in self._sightings]
        for box, trail in self._stops.unexplained(frame.time, dice, being_read):
            self._sightings.append(replace(self._sight(box, frame, left), trail=trail, stopped=True))
        self.unsettled = [each.box for each in self._sightings if not each.was_there]
        last_stir = max(self._settled_at, self._flights.last)
        if self._scene.calm and not self._sightings and frame.time - last_stir > MEMORY_LAG:
            self.remember(frame)
            self._warming_up &= self._scene.brightness < UNLIT
        self._previous = frame
        return read

    def _in_hand(self, sighting: Sighting, found: list[Box]) -> bool:
        """A die that did not roll to its place beside a hand is being held, or is an old one half hidden."""
        return self._scene.holds(sighting.box, found) or (self._scene.hand_on(sighting.box, 2) and not sighting.flew)

    def _stays(self, sighting: Sighting, frame: Frame) -> bool:
        sighting.box = moved(sighting.box, *self._scene.shift)
        box = sighting.patch.find(frame.image, sighting.box)
        return box is not None and gap(box, sighting.box) < TREMBLE

    def _sight(self, box: Box, frame: Frame, left: list[Box]) -> Sighting:
        patch = Patch(frame.image, box)
        before = patch.find(self._previous.image, box)
        since = self._previous.time if before and gap(before, box) < TREMBLE / 2 else frame.time
        sighting = Sighting(box, patch, since, self._flights.trail_to(box, since))
        in_earlier = not among(box, left) and patch.find(self._earlier.image, box, SIMILAR) is not None
        lights_on = self._warming_up and self._scene.brightness > LIT and not sighting.flew
        sighting.was_there = in_earlier or lights_on
        return sighting

    def _read(self, frame: Frame, known: list[Box]) -> None:
        due = [each for each in self._sightings if each.since < frame.time and len(each.readings) < MOST_READINGS]
        dice = self._reader.read_at(frame.image, [each.box for each in due]) if due else []
        taken = known + [each.box for each in self._sightings if each not in due and each.die]
        for sighting in sorted(due, key=lambda each: min((_misfit(die.box, each.box) for die in dice), default=0)):
            die = min(dice, key=lambda die: gap(die.box, sighting.box), default=None)
            if die is None or not among(die.box, [sighting.box]):
                sighting.readings.append(None)
            elif among(die.box, taken):  # a box beside a die has led the reader to that die
                self._sightings.remove(sighting)
                self._not_dice.append(sighting)
            else:
                taken.append(die.box)
                sighting.readings.append(die)

    def _ripe(self, sighting: Sighting, now: float) -> bool:
        rest = max(REST_AFTER_FLIGHT if sighting.flew else REST_UNANNOUNCED, self._scene.stutter)
        return now - sighting.since >= rest and sighting.decided(now)


def _misfit(first: Box, second: Box) -> float:
    return gap(first, second) + abs(math.log(max(first.size, 1) / max(second.size, 1)))
