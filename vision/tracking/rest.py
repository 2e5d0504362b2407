"""The rest detector: finds dice that no track accounts for, and reads each once it lies still and free."""

import math
from itertools import product

from vision.detection.labels import Layer
from vision.die import SAME_PLACE, Box, Die
from vision.tracking.scene import Scene
from vision.tracking.template import SIMILAR, TEETER, TREMOR, Template
from vision.tracking.throw import DiceReader, Frame
from vision.tracking.track import Track
from vision.tracking.trajectories import Trajectories

REST_AFTER_FLIGHT, REST_UNANNOUNCED = 0.055, 0.09
"""Seconds of stillness that make a rest: two frames at 30 a second, or three for a die that was not seen rolling."""
DOUBT_AFTER, MOST_READINGS = 0.3, 4
IN_HAND, AGAINST_HAND, BY_HAND = 0.6, 0.35, 0.1
"""The share of a die's surroundings that a hand may take up: for it to be tracked, read if it flew, and read."""
ONE_DIE = 0.6
"""In dice. Marks nearer together than this may be on one die."""


class RestDetector:
    def __init__(self, reader: DiceReader, frame: Frame, scene: Scene, trajectories: Trajectories) -> None:
        self._reader, self._scene, self._trajectories = reader, scene, trajectories
        self._previous, self._searched_at = frame, -math.inf
        self._clutter: list[Track] = []
        """Knots in the wood, screws, and whatever else only the finder takes for a die."""
        self.tracks: list[Track] = []
        """Those in the state MOVING."""

    @property
    def awaited(self) -> list[Track]:
        """The moving tracks that may be part of a throw."""
        return [each for each in self.tracks if each.novelty > 0.15 and not (each.is_held or each.is_old)]

    def update(self, frame: Frame, known: list[Box], search_every: float, tangled: bool) -> list[Track]:
        """Gives the tracks that settle in this frame. If `tangled`, the segmenter may have missed a die."""
        scene = self._scene
        self.tracks = [each for each in self.tracks if not each.box.among(known)]
        for track in self.tracks:
            self._check_rest(track, frame)
        stopped = [each.box for each in self.tracks if each.is_adrift and each.since < frame.time]
        is_due = frame.time - self._searched_at >= search_every
        if is_due or stopped or self._unclaimed(known):
            is_plain = scene.die_sizes and not tangled and all(box.among(scene.stops) for box in stopped)
            self._search(frame, known, [] if is_plain and not is_due else self._reader.find(frame.image))
        for track in self.tracks:
            most = AGAINST_HAND if track.flew else BY_HAND
            track.is_held = self._hand_round(track) > (most / 3 if track.is_held else most)
            track.novelty = max(track.novelty, scene.novelty(track.box))
        still = [each for each in self.tracks if each.since < frame.time and not each.is_held]
        self._read(frame, [each for each in still if self._needs_reading(each, frame.time)], known)
        decided = [each for each in still if self._is_decided(each, frame.time)]
        self.tracks = [each for each in self.tracks if each not in decided]
        self._previous = frame
        return [each for each in decided if self._settles(each, frame) and not each.box.among(known)]

    def _check_rest(self, track: Track, frame: Frame) -> None:
        now = Template(frame.image, track.box)
        is_first_pause = frame.time - track.found_at < 0.12 and frame.time - self._previous.time < 0.06
        if not track.template.holds(now, TEETER if is_first_pause else TREMOR):
            score, shift = track.template.match(now)
            if score >= SIMILAR:
                track.box = track.box.moved(*(shift * track.box.size))
            track.is_adrift |= score < SIMILAR or not any(track.readings)
            track.restart_rest(frame)

    def _search(self, frame: Frame, known: list[Box], found: list[Box]) -> None:
        """Tracks what the finder has `found`, if it was needed, and whatever else has stopped."""
        self._searched_at, adrift = frame.time, [each for each in self.tracks if each.is_adrift]
        self.tracks = [each for each in self.tracks if each not in adrift]
        self._clutter = [each for each in self._clutter if each.template.holds(Template(frame.image, each.box))]
        for box in found:
            # The finder may mark one die twice. Where the sizes differ, only the reader can say which is right.
            is_tracked = any(_misfit(box, each.box) < 0.35 for each in self.tracks + self._clutter)
            if not (is_tracked or box.among(known)) and (self._may_be_die(box) or not self._scene.has_hands):
                self._add(box, frame, adrift)
        for box in self._unclaimed(known):
            self._add(box, frame, adrift)

    def _unclaimed(self, known: list[Box]) -> list[Box]:
        """Each die claims the nearest of the segmenter's stops. Any left over may be a die behind another."""
        stops = list(self._scene.stops)
        dice = known + [each.box for each in self.tracks if self._may_be_die(each.box)]
        for stop, die in sorted(product(stops, dice), key=lambda pair: Box.gap(*pair)):
            if stop in stops and die in dice and stop.gap(die) < SAME_PLACE:
                stops.remove(stop)
                dice.remove(die)
        return stops

    def _add(self, box: Box, frame: Frame, adrift: list[Track]) -> None:
        """Starts a track, unless the thing is in a hand or still rolling. It inherits from one adrift close by."""
        scene, track = self._scene, Track(box, self._previous)
        track.found_at, track.trajectory = frame.time, self._trajectories.to(box, scene.die_size)
        track.novelty, track.empty_at = scene.novelty(box), scene.empty_at(box)
        if earlier := next((each for each in adrift if _misfit(each.box, box) < ONE_DIE), None):
            track.found_at, track.novelty = earlier.found_at, max(track.novelty, earlier.novelty)
            track.trajectory = track.trajectory if track.flew or not earlier.flew else earlier.trajectory
        now, hand = Template(frame.image, box), self._hand_round(track)
        if not track.template.holds(now):
            # What spins on the spot may hardly show in the downscaled frame, so it is watched here.
            if hand or not self._may_be_die(box) or track.template.match(now)[0] < 0.3:
                return
            track.restart_rest(frame)
            track.is_adrift = True
        if hand < IN_HAND:
            self.tracks.append(track)

    def _is_die_sized(self, box: Box) -> bool:
        return 0.55 < box.size / self._scene.die_size < 2

    def _may_be_die(self, box: Box) -> bool:
        return self._is_die_sized(box) or not self._scene.die_sizes

    def _has_come(self, track: Track) -> bool:
        is_likely = self._is_die_sized(track.box) and (track.flew or self._scene.is_inside(track.box.centre))
        return is_likely and min(track.novelty, self._scene.chance(Layer.DIE, track.box)) > 0.3

    def _hand_round(self, track: Track) -> float:
        return self._scene.hand_over(track.box, 1.8, even_at_rest=track.novelty < 0.3)

    def _needs_reading(self, track: Track, now: float) -> bool:
        """The first two readings come at once. Later ones wait, for a blur or a shadow to pass."""
        count = len(track.readings)
        return not track.die.sure and count < MOST_READINGS and now - track.since >= (count - 1) * DOUBT_AFTER / 2

    def _read(self, frame: Frame, due: list[Track], known: list[Box]) -> None:
        # The finder may have marked only a face, so a second reading also tries the usual size.
        boxes = [each.box for each in due] + [self._scene.die_at(each.box.centre) for each in due if each.readings]
        dice = self._reader.read_at(frame.image, boxes) if due else []
        taken = known + [each.die.box for each in self.tracks if each not in due and each.was_read]
        for track in sorted(due, key=lambda each: min((_misfit(die.box, each.box) for die in dice), default=0)):
            die = min(dice, key=lambda die: _misfit(die.box, track.box), default=None)
            track.add_reading(die if die and self._is_plausible(die, track, taken) else None)
            taken += [each.box for each in track.readings[-1:] if each]

    def _is_plausible(self, die: Die, track: Track, taken: list[Box]) -> bool:
        """A box beside a die may lead the reader to that die. A tray of dice can look like one with pips."""
        scene, is_new = self._scene, track.novelty > 0.3
        is_tray = die.box.size > 2 * scene.die_size and scene.change(die.box) < 0.2 and (is_new or scene.die_sizes)
        is_fit = self._is_die_sized(die.box) or (not is_tray and (die.sure or (is_new and not scene.die_sizes)))
        is_here = die.box.among([track.box], ONE_DIE)
        return is_fit and is_here and not die.box.among(taken, SAME_PLACE if die.sure else ONE_DIE)

    def _is_decided(self, track: Track, now: float) -> bool:
        rested = now - track.since
        is_nothing = bool(track.readings) and not (any(track.readings) or self._has_come(track))
        has_reading = track.die.sure or (rested >= DOUBT_AFTER and len(track.readings) > 1)
        return is_nothing or (has_reading and rested >= (REST_AFTER_FLIGHT if track.flew else REST_UNANNOUNCED))

    def _settles(self, track: Track, frame: Frame) -> bool:
        """What was seen to come and stop is accounted for, though the reader sees no die there."""
        if not (track.was_read or self._has_come(track)):
            self._clutter.append(track)
            return False
        track.settle(frame, self._scene)
        self._trajectories.end(track.trajectory)
        if (track.die.clarity if track.novelty > 0.3 else track.die.confidence) > 0.5:  # wood can pass for a blank face
            self._scene.die_sizes.append(track.box.size)
        return True


def _misfit(first: Box, second: Box) -> float:
    return first.gap(second) + abs(math.log(max(first.size, 1) / max(second.size, 1)))
