"""The rest detector: finds dice that no track accounts for, and reads each once it lies still and free."""

import math
from collections import deque
from statistics import median_low

from vision.die import Box, pooled
from vision.tracking.scene import Scene
from vision.tracking.template import SIMILAR, TEETER, TREMOR, Template
from vision.tracking.throw import DiceReader, Frame
from vision.tracking.track import Track, among, box_at, gap, moved
from vision.tracking.trajectories import Trajectories

REST_AFTER_FLIGHT, REST_UNANNOUNCED = 0.055, 0.09
"""Seconds of stillness that make a rest: two frames at 30 a second, or three for a die that was not seen rolling."""
DOUBT_AFTER = 0.3
MOST_READINGS = 4
HEARTBEAT, HEARTBEAT_IN_PLAY = 1.0, 0.25
"""Seconds between searches when nothing prompts one."""
IN_HAND, AGAINST_HAND, BY_HAND = 0.6, 0.25, 0.12
"""The share of the ground round a die that a hand may take up: for it to be tracked, read if it flew, and read."""
LONGEST_HOLD = 120
"""Seconds for which a die that came with a cover may be lying in a palm."""
WAS_THERE = 0.8
"""The correlation with an earlier frame of a die that lay in it unnoticed."""
ONE_DIE = 0.7
"""In dice. Marks nearer together than this may be on one die: a black die on black felt shows only its pips."""


class RestDetector:
    def __init__(self, reader: DiceReader, frame: Frame, scene: Scene, trajectories: Trajectories) -> None:
        self._reader, self._scene, self._trajectories = reader, scene, trajectories
        self._previous = frame
        self._calm: tuple[Frame, list[Box]] = frame, []
        """The last frame in which nothing was going on, and the dice known then or since."""
        self._searched_at = -math.inf
        self._found: list[Box] = []
        self._sizes: deque[int] = deque(maxlen=7)
        self._clutter: list[Track] = []
        """Knots in the wood, screws, and whatever else only the finder takes for a die."""
        self.tracks: list[Track] = []
        """Those in the state MOVING."""

    @property
    def awaited(self) -> list[Track]:
        """The moving tracks that may be part of a throw."""
        return [each for each in self.tracks if each.novelty > 0.05 and not (each.is_held or each.is_old)]

    def update(self, frame: Frame, known: list[Box], prompted: bool) -> list[Track]:
        """Gives the tracks that settle in this frame. The `known` dice are in their places."""
        scene = self._scene
        self.tracks = [each for each in self.tracks if not among(each.box, known)]
        for track in self.tracks:
            self._check_rest(track, frame)
        heartbeat = HEARTBEAT_IN_PLAY if scene.has_hands and frame.time - scene.rolled_at < 0.6 else HEARTBEAT
        has_stopped = any(each.is_adrift and each.since < frame.time for each in self.tracks)
        if prompted or scene.has_news or has_stopped or frame.time - self._searched_at >= heartbeat:
            self._search(frame, known)
            if not self.tracks and frame.time - max(scene.rolled_at, scene.hand_at) > HEARTBEAT:
                self._calm = frame, known
        for track in self.tracks:
            track.is_held = self._hand_round(track) > (AGAINST_HAND if track.flew else BY_HAND)
            track.novelty = max(track.novelty, scene.novelty(track.box, not track.is_held, track.flew))
        still = [each for each in self.tracks if each.since < frame.time and not each.is_held]
        self._read(frame, [each for each in still if self._needs_reading(each, frame.time)], known)
        decided = [each for each in still if each in self.tracks and self._is_decided(each, frame.time)]
        self.tracks = [each for each in self.tracks if each not in decided]
        self._previous = frame
        return [each for each in decided if self._settles(each, frame)]

    def _check_rest(self, track: Track, frame: Frame) -> None:
        now = Template(frame.image, track.box)
        is_first_pause = frame.time - track.found_at < 0.12 and frame.time - self._previous.time < 0.06
        if not track.template.holds(now, TEETER if is_first_pause else TREMOR):
            score, shift = track.template.match(now)
            if score >= SIMILAR:
                track.box = moved(track.box, *(shift * track.box.size))
            track.is_adrift |= score < SIMILAR or not (track.has_stopped or any(track.readings))
            track.restart_rest(frame)

    def _search(self, frame: Frame, known: list[Box]) -> None:
        """Tracks whatever the finder marks, and whatever has stopped without its noticing."""
        scene, self._searched_at, adrift = self._scene, frame.time, [each for each in self.tracks if each.is_adrift]
        self._found = [each for each in self._reader.find(frame.image) if self._may_be_die(each) or not scene.has_hands]
        self._clutter = [each for each in self._clutter if each.template.holds(Template(frame.image, each.box))]
        self.tracks = [each for each in self.tracks if each not in adrift]
        side = round(scene.die_size)
        for box in self._found:
            if self._sizes and box.size < side and not self._is_die_sized(box) and self._trajectories.to(box, side)[2:]:
                box = box_at(box.centre, Box(0, 0, side, side))  # a black die on black felt shows as its numeral
                if among(box, known + [each.box for each in self.tracks if self._is_die_sized(each.box)], ONE_DIE):
                    continue
            # The finder may mark one die twice. Where the sizes differ, only the reader can say which is right.
            if not (among(box, known) or any(_misfit(box, each.box) < 0.35 for each in self.tracks + self._clutter)):
                self._add(box, frame, adrift)
        for stop in scene.stops(known + [each.box for each in self.tracks if self._may_be_die(each.box)]):
            box = box_at(stop, Box(0, 0, side, side))
            near = [each for each in self.tracks if gap(box, each.box) < ONE_DIE and self._is_die_sized(each.box)]
            is_blur = frame.time - scene.steadiness.knocked_at < 0.3 and not self._trajectories.to(box, side)[2:]
            if not (near or is_blur or among(box, known, ONE_DIE)):
                near = self._add(box, frame, adrift)
            for track in near:
                track.has_stopped = True

    def _add(self, box: Box, frame: Frame, adrift: list[Track]) -> list[Track]:
        """Starts a track, unless the thing is in a hand or still rolling. It inherits from one adrift close by."""
        track = Track(box, self._previous)
        track.found_at, track.trajectory = frame.time, self._trajectories.to(box, self._scene.die_size)
        track.novelty = self._scene.novelty(box, False, track.flew)
        if earlier := next((each for each in adrift if _misfit(each.box, box) < ONE_DIE), None):
            track.found_at, track.novelty = earlier.found_at, max(track.novelty, earlier.novelty)
            track.trajectory = track.trajectory if track.flew or not earlier.flew else earlier.trajectory
        (calm, known), now, hand = self._calm, Template(frame.image, box), self._hand_round(track)
        was_there = Template(calm.image, box).match(now)[0] > WAS_THERE
        track.is_old = was_there and not (track.flew or among(box, known))
        is_still = track.template.holds(now)
        # What spins on the spot may hardly show in the downscaled frame, so it is watched here.
        spins = track.template.match(now)[0] > 0.3 and not hand and self._may_be_die(box)
        if hand > IN_HAND or not (is_still or spins):
            return []
        if not is_still:
            track.restart_rest(frame)
            track.is_adrift = True
        self.tracks.append(track)
        return [track]

    def _is_die_sized(self, box: Box) -> bool:
        return 0.55 < box.size / self._scene.die_size < 2

    def _may_be_die(self, box: Box) -> bool:
        return self._is_die_sized(box) or not self._sizes

    def _has_come(self, track: Track) -> bool:
        return (track.flew or (track.has_stopped and len(track.trajectory) > 1)) and self._is_die_sized(track.box)

    def _hand_round(self, track: Track) -> float:
        others = [box for box in self._found if box.size < 1.5 * track.box.size]
        return self._scene.hand_round(track.box, others, track.found_at - (0 if track.novelty > 0.05 else LONGEST_HOLD))

    def _needs_reading(self, track: Track, now: float) -> bool:
        """The first two readings come at once. Later ones wait, for a blur or a shadow to pass."""
        count = len(track.readings)
        return not _is_sure(track) and count < MOST_READINGS and now - track.since >= (count - 1) * DOUBT_AFTER / 2

    def _read(self, frame: Frame, due: list[Track], known: list[Box]) -> None:
        dice = self._reader.read_at(frame.image, [each.box for each in due]) if due else []
        taken = known + [die.box for each in self.tracks if each not in due and (die := pooled(each.readings))]
        for track in sorted(due, key=lambda each: min((_misfit(die.box, each.box) for die in dice), default=0)):
            die = min(dice, key=lambda die: _misfit(die.box, track.box), default=None)
            is_plausible = die and (
                die.sure or self._is_die_sized(die.box) or (track.novelty > 0.3 and not self._sizes)
            )
            if not (die and is_plausible and among(die.box, [track.box], 0.6)):
                track.readings.append(None)
            elif among(die.box, taken):  # a box beside a die has led the reader to that die
                self.tracks.remove(track)
                self._clutter.append(track)
            else:
                taken.append(die.box)
                track.readings.append(die)

    def _is_decided(self, track: Track, now: float) -> bool:
        rested = now - track.since
        is_nothing = bool(track.readings) and not (any(track.readings) or self._has_come(track))
        has_reading = _is_sure(track) or (rested >= DOUBT_AFTER and len(track.readings) > 1)
        return is_nothing or (has_reading and rested >= (REST_AFTER_FLIGHT if track.flew else REST_UNANNOUNCED))

    def _settles(self, track: Track, frame: Frame) -> bool:
        """What was seen to come and stop is accounted for, though the reader sees no die there."""
        if not (pooled(track.readings) or self._has_come(track)):
            self._clutter.append(track)
            return False
        track.settle(frame, self._scene)
        self._calm = self._calm[0], [*self._calm[1][-100:], track.box]
        if (track.die.clarity if track.novelty > 0.3 else track.die.confidence) > 0.5:  # wood can pass for a blank face
            self._sizes.append(track.box.size)
            self._scene.die_size = median_low(self._sizes)
        return True


def _is_sure(track: Track) -> bool:
    die = pooled(track.readings)
    return die is not None and die.sure


def _misfit(first: Box, second: Box) -> float:
    return gap(first, second) + abs(math.log(max(first.size, 1) / max(second.size, 1)))
