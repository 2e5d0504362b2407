"""Tracks one video. `VideoTracker.see` runs the steps in order, and each step gives a value that no later one changes.

frame -> observation -> trajectories -> tracks -> candidates at rest -> before and after -> assignment -> report
"""

import math
from collections import deque
from itertools import count

from vision.die import Box, Die
from vision.tracking import manager, trajectories
from vision.tracking.association import associate
from vision.tracking.change import Comparison, Reference
from vision.tracking.features import Situation
from vision.tracking.flights import FlightCount
from vision.tracking.observation import Observation
from vision.tracking.report import ThrowReport, is_complete, report, superseded
from vision.tracking.rest import Rest, RestDetector
from vision.tracking.scene import Scene, first_observation
from vision.tracking.throw import DiceReader, Frame, Tray
from vision.tracking.track import Track, TrackState
from vision.tracking.tuning import BACKGROUND, CHANGE, REST, SCENE, THROW, TRACK, TRAJECTORY


class VideoTracker:
    """Holds what one frame passes on to the next. Only this class replaces those values."""

    def __init__(self, reader: DiceReader, frame: Frame, tray: Tray | None) -> None:
        self._reader, self._seen, self._ids = reader, first_observation(frame, tray), count(1)
        self._scene, self._detector = Scene(self._seen), RestDetector(reader, self._seen)
        self._trajectories: list[trajectories.Trajectory] = []
        self._tracks: list[Track] = []
        self._flights = FlightCount()
        self._rest = self._detector.update(self._seen, [], [], [], None)
        self._die_sizes: deque[int] = deque(maxlen=SCENE.die_sizes)
        self._departed: deque[Die] = deque(maxlen=TRACK.departed)
        self._reference = Reference.of(self._seen)
        self._comparison: Comparison | None = None
        """The latest one, until something moves."""
        self._unexplained: list[Box] = []
        """Places for the rest detector to look at in the next frame."""
        self._looked_at: list[Box] = []
        """Those that it has been sent to since the reference was renewed."""
        self._wanted: int | None = None
        self._followed_at = self._busy_at = -math.inf
        self._renewed_at = frame.time

    @property
    def is_covered(self) -> bool:
        return self._seen.is_covered

    @property
    def is_at_rest(self) -> bool:
        moved_at = max(self._busy_at, self._seen.hands.seen_at, self._seen.blind_until)
        is_open = self._arrivals or self._rest.awaited or self._unexplained
        return not is_open and self._seen.time - moved_at > THROW.spin_unseen

    def see(self, frame: Frame, tray: Tray | None, wanted: int | None, after_gap: bool) -> ThrowReport | None:
        if not (seen := self._scene.observe(self._seen, frame, tray, self._die_sizes, after_gap)):
            return None
        self._seen, self._wanted, states = seen, wanted, self._states
        if after_gap:  # The flights have broken off, and the before-and-after check is due at once.
            self._trajectories, self._flights, self._renewed_at = [], FlightCount(), -math.inf
        self._trajectories = trajectories.extended(self._trajectories, seen)
        rolling = trajectories.rolling(self._trajectories, seen)
        self._follow(seen)
        self._flights = self._flights.updated(rolling, self._tracks, seen, wanted)
        self._rest = self._detector.update(seen, self._tracks, self._trajectories, self._unexplained, wanted)
        self._admit(self._rest, seen)

        awaited = [each for each in self._rest.awaited if seen.time - each.found_at < TRAJECTORY.longest_spin]
        if rolling or any(seen.in_tray(each.box.centre) for each in awaited):
            self._busy_at = seen.time
        if seen.camera.move is not None:
            self._reference = self._reference.moved(seen.camera.move)
        if self._busy_at == seen.time or seen.is_covered or seen.camera.move is not None or states != self._states:
            self._comparison = None
        self._unexplained = []
        if not (self._arrivals or self._rest.awaited):
            self._forget(seen)
        if self._busy_at == seen.time:
            return None
        if self._arrivals or self._flights.dice:
            return self._report(seen, must_close=False)
        if seen.time - self._renewed_at >= CHANGE.every and not seen.hands.in_view and self._is_explained(seen):
            self._renew(seen)
        return None

    def close(self) -> ThrowReport | None:
        """Reports the dice that have landed, without waiting for more. Call it until it gives None."""
        return self._report(self._seen, must_close=True) if self._arrivals or self._flights.dice else None

    @property
    def _arrivals(self) -> list[Track]:
        return [each for each in self._tracks if not each.is_accounted]

    @property
    def _states(self) -> list[tuple[int, bool]]:
        return [(each.id, each.is_missing) for each in self._tracks]

    def _follow(self, seen: Observation) -> None:
        look_at_all = seen.time - self._followed_at >= TRACK.follow_every or bool(self._rest.awaited)
        self._followed_at = seen.time if look_at_all else self._followed_at
        followed = manager.followed(self._tracks, seen, look_at_all)
        self._scene.absorb(seen, [x.box for x in followed if x.absence.bare_at == seen.time], BACKGROUND.bare_place)
        self._tracks = manager.read_again(followed, seen, self._reader)
        turned = zip(followed, self._tracks, strict=True)
        self._unexplained += [new.box for old, new in turned if new.is_missing and not old.is_missing]

    def _admit(self, rest: Rest, seen: Observation) -> None:
        settled = [Track.of(each, next(self._ids), seen) for each in rest.settled]
        self._tracks = manager.admitted(self._tracks, settled)
        self._trajectories = trajectories.without(self._trajectories, [each.trajectory for each in rest.settled])
        for each in settled:
            # Wood can pass for a Fudge die's blank face, so that counts only for a thing that has just come.
            die, is_new = each.reading, each.arrival.novelty > REST.new
            if die and (die.clarity if is_new else die.confidence) > REST.sets_size:
                self._die_sizes.append(each.box.size)

    def _forget(self, seen: Observation) -> None:
        forgotten = manager.forgotten(self._tracks, seen.time)
        self._departed.extend(each.reading for each in forgotten if each.reading)
        self._tracks = [each for each in self._tracks if each not in forgotten]

    def _compared(self, seen: Observation) -> Comparison:
        self._comparison = self._comparison or self._reference.compared_with(seen)
        return self._comparison

    def _is_explained(self, seen: Observation, lacks_a_die: bool = False) -> bool:
        """Runs the before-and-after check. Each patch that it cannot explain is looked at once."""
        if self._comparison and self._comparison.time < seen.time:
            self._comparison = None
        dice = [each.box for each in self._tracks if each.state is not TrackState.GONE]
        patches = self._compared(seen).unexplained(dice, lacks_a_die)
        inside = [box for box in patches if seen.in_tray(box.centre) and seen.is_inside(box.centre)]
        self._unexplained = [box for box in inside if not box.among(self._looked_at)]
        self._looked_at += self._unexplained
        return not self._unexplained

    def _renew(self, seen: Observation) -> None:
        dice = [x.box for x in self._tracks if x.state is not TrackState.GONE] + [x.box for x in self._rest.pending]
        self._reference, self._renewed_at = self._compared(seen).renewed(dice), seen.time
        self._comparison, self._looked_at = None, []

    def _situation(self, seen: Observation) -> Situation:
        comparison, arrivals = self._compared(seen), self._arrivals
        dice = [each for each in self._tracks if each.is_sure and not each.is_missing]
        change = {new.id: comparison.own_change(new.box, [x.box for x in dice if x is not new]) for new in arrivals}
        missing = [each for each in self._tracks if each.is_missing]
        return Situation(missing, arrivals, change, tuple(self._departed), self._wanted)

    def _report(self, seen: Observation, must_close: bool) -> ThrowReport | None:
        verdict = associate(self._situation(seen))
        thrown = {each: doubt for each, doubt in verdict.thrown.items() if seen.in_tray(each.box.centre)}
        if earlier := superseded(thrown):
            self._tracks = manager.accounted(self._tracks, earlier)
            return report({each: thrown[each] for each in earlier}, [], seen)
        may_show = self._busy_at == seen.time or any(each.is_held for each in self._rest.pending)
        hidden = [] if may_show else self._flights.out_of_sight(len(verdict.thrown), self._tracks, seen, self._wanted)
        is_over = must_close or is_complete(thrown, len(hidden), seen, self._wanted, self._busy_at)
        lacks_a_die = 0 < len(thrown) + len(hidden) < (self._wanted or 0)
        if not (is_over and (must_close or self._is_explained(seen, lacks_a_die))):
            return None
        unread = [Track.of(each, next(self._ids), seen) for each in hidden]
        thrown |= dict.fromkeys(unread)
        self._scene.absorb(seen, [each.box for each in self._arrivals], BACKGROUND.with_shadow)
        self._tracks, self._flights = manager.closed(self._tracks + unread, thrown, verdict.continued), FlightCount()
        if not must_close:
            self._renew(seen)
        answers = [each for each in verdict.answers if all(seen.in_tray(track.box.centre) for track in each)]
        return report(thrown, answers, seen) if thrown else None
