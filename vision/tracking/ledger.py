"""Keeps account of every resting die: each is counted once, known to be old, or asked about."""

import math
from collections.abc import Callable

from vision.die import Die, Doubt, Image
from vision.tracking.association import associate
from vision.tracking.rest import RestDetector
from vision.tracking.scene import Scene
from vision.tracking.throw import DiceReader, Flight, Frame, Point
from vision.tracking.track import State, Track
from vision.tracking.trajectories import LONGEST_SPIN, Step, Trajectories, Trajectory, clear_of_hands, is_flight, span

HEARTBEAT, HEARTBEAT_IN_PLAY = 1.0, 0.3
"""Seconds between searches when nothing prompts one."""
LATE_DICE = 1.0
"""Seconds for which a throw stays open after its last die has landed."""
SPIN_UNSEEN = 0.45
"""Seconds for which a die that spins on the spot may hardly change the picture."""
BLIND_FOR = 0.21
"""Seconds after a gap in the frames, within which a die that is seen moving was already moving."""
FORGET_AFTER, FORGET_ANYWAY = 5, 10.0
"""A die that is gone is not expected back after so many frames with nowhere that it could be, or so many seconds."""
BEHIND = 1.5
"""In dice. A die that flew in, and was last seen this near another, may be hidden by it."""
MOST_MISSING = 30
Report = Callable[[tuple[Die, ...], Image, tuple[Flight | None, ...]], None]


class Ledger:
    """A track that settles is an arrival. Only `close_throw` moves it on, to the dice that are accounted for."""

    def __init__(self, reader: DiceReader, frame: Frame, in_tray: Callable[[Point], bool], report: Report) -> None:
        self._in_tray, self._report = in_tray, report
        self._scene, self._trajectories = Scene(frame), Trajectories()
        self._detector = RestDetector(reader, frame, self._scene, self._trajectories)
        self.arrivals: list[Track] = []
        self.accounted: list[Track] = []
        self._wanted: int | None = None
        self._frame, self._blind_until = frame, frame.time
        self._followed_at = self._busy_at = -math.inf
        self._incoming = 0
        """How many dice have been seen to fly in since the last throw."""
        self._last_flight: Trajectory = ()
        self._detector.update(frame, [], search_every=0, tangled=False)

    @property
    def is_covered(self) -> bool:
        return self._scene.is_covered

    @property
    def is_at_rest(self) -> bool:
        moved_at = max(self._busy_at, self._scene.hand_at, self._blind_until)
        return not (self.arrivals or self._detector.awaited) and self._frame.time - moved_at > SPIN_UNSEEN

    def see(self, frame: Frame, wanted: int | None, after_gap: bool) -> None:
        scene = self._scene
        if not scene.update(frame, after_gap):
            return
        last, self._frame, self._wanted = self._frame.time, frame, wanted
        if after_gap:
            self._blind_until = frame.time + BLIND_FOR
        self._follow(frame)
        self._follow_movers(frame.time)
        known = [each.box for each in self._settled if not each.is_missing]
        has_vanished = not scene.movers and any(last <= x.left < math.inf and not x.left_by_hand for x in self._settled)
        hidden = [each.box for each in self.accounted if each.state is State.HIDDEN]
        landed = len(self.arrivals) + sum(not each.among(known) for each in scene.stops)
        heartbeat = HEARTBEAT_IN_PLAY if self.arrivals and not scene.movers else HEARTBEAT
        tangled = bool(hidden) or landed != wanted
        settled = self._detector.update(frame, known, 0 if has_vanished or after_gap else heartbeat, tangled)
        self.arrivals += settled
        read = [each.box for each in self.arrivals if each.was_read and not each.is_missing]
        self.arrivals = [x for x in self.arrivals if x.was_read or not (x.is_missing or x.box.among(read))]
        for track in self._detector.tracks + settled:
            track.is_old |= min([track.found_at, *(x.time for x in track.trajectory[:1])]) <= self._blind_until
            track.is_old |= scene.camera.is_carried and (not track.flew or track.box.among(hidden))
        if any(self._in_tray(x.box.centre) and frame.time - x.found_at < LONGEST_SPIN for x in self._detector.awaited):
            self._busy_at = frame.time
        if (self.arrivals or self._incoming) and self._busy_at < frame.time:
            self.close_throw(only_if_complete=True)
        if not (self.arrivals or self._detector.awaited):
            self._forget(frame.time)

    def close_throw(self, only_if_complete: bool = False) -> None:
        """Reports the dice thrown into the tray, in the order that they landed."""
        thrown, continued = associate([each for each in self._settled if each.is_missing], self.arrivals, self._wanted)
        thrown |= {each: each.die for each in self._out_of_sight(len(thrown))}
        thrown = {x: thrown[x] for x in sorted(thrown, key=lambda each: each.since) if self._in_tray(x.box.centre)}
        if only_if_complete and not self._is_complete(thrown, self._frame.time):
            return
        gone = _superseded(list(thrown))
        for dice in filter(None, (gone, [each for each in thrown if each not in gone])):
            self._report(tuple(thrown[each] for each in dice), self._picture(dice), tuple(each.flight for each in dice))
        in_place = [each.box for each in self.arrivals if each.was_read and not each.is_missing]
        replaced = [each for each in self.accounted if each.is_missing and each.box.among(in_place, 0.25)]
        for track in self.arrivals:
            track.image = None
            self._scene.absorb(track.box, 2.6)  # with its shadow
        kept = self.accounted + [each for each in self.arrivals if each.was_read or each in thrown]
        self.accounted = [each for each in kept if each not in {*continued, *replaced}]
        self.arrivals, self._incoming = [], 0

    @property
    def _settled(self) -> list[Track]:
        return self.accounted + self.arrivals

    def _follow(self, frame: Frame) -> None:
        scene = self._scene
        if (move := scene.camera.move) is not None:
            for track in self._settled + self._detector.tracks:
                track.move_with_camera(move)
        if frame.time - self._followed_at >= HEARTBEAT or move is not None or self._detector.awaited:
            self._followed_at = frame.time
        for track in self._settled:
            was_missing = track.is_missing
            if was_missing or self._followed_at == frame.time or scene.stirs(track.box):
                track.follow(frame, scene)
            if was_missing and not track.is_missing and track.was_read:  # it may have been found afresh meanwhile
                self.arrivals = [x for x in self.arrivals if x.since <= track.since or not x.box.among([track.box])]

    def _follow_movers(self, now: float) -> None:
        """Dice that are in view at once cannot be one die seen twice, however their trajectories break and swap."""
        scene = self._scene
        steps = [Step(now, each, scene.hand_over(scene.die_at(each), 2) > 0) for each in scene.movers]
        rolling = [x for x in self._trajectories.extend(now, steps, scene.die_size) if self._in_tray(x[-1].place)]
        self._busy_at = now if rolling else self._busy_at
        free = [x for x in map(clear_of_hands, rolling) if x and x[-1].time == now and scene.is_inside(x[-1].place)]
        flights = [x for x in free if is_flight(x, scene.die_size) or (self._wanted and span(x) > scene.die_size / 2)]
        if flights and flights[0][0].time > self._blind_until and scene.die_sizes and now - scene.camera.knocked_at > 1:
            self._last_flight, start = max(flights, key=span), min(each[0].time for each in flights)
            landed = sum(x.was_read and x.flew and not (x.is_missing or x.is_old) for x in self.arrivals)
            knocked = sum(x.is_missing and not (x.hand_seconds and x.bare_at < start) for x in self.accounted)
            self._incoming = max(self._incoming, len(flights) + landed - knocked)

    def _is_complete(self, thrown: dict[Track, Die], now: float) -> bool:
        if not thrown:
            return not self._scene.has_hands  # they may yet uncover the rest of the story
        may_clear_up = self._scene.has_hands and any(die.doubt is Doubt.MIXED_UP for die in thrown.values())
        if self._wanted is not None and len(thrown.keys() & self.arrivals) >= self._wanted and not may_clear_up:
            return True
        if any(each.state is State.GONE for each in thrown) or _superseded(list(thrown)):
            return True
        return now - max(each.since for each in thrown) >= LATE_DICE and now - self._busy_at > SPIN_UNSEEN

    def _out_of_sight(self, landed: int) -> list[Track]:
        """Unread tracks for the dice that flew in, are still wanted, and may have stopped behind another."""
        lacking = min(self._incoming, self._wanted or self._incoming) - landed
        if lacking <= 0 or any(each.is_held for each in self._detector.tracks):
            return []
        end, in_view = self._last_flight[-1], [each.box for each in self._settled if not each.is_missing]
        box = self._scene.die_at(end.place)
        is_likely = box.among(in_view, BEHIND) and (landed > 0 or is_flight(self._last_flight, box.size))
        tracks = [Track(box, Frame(self._frame.image, end.time)) for _ in range(lacking if is_likely else 0)]
        for track in tracks:
            track.settle(self._frame, self._scene)
        return tracks

    def _forget(self, now: float) -> None:
        """A die is forgotten only once its place has been seen bare. One that is merely hidden may come back."""
        missing = [each for each in self.accounted if each.is_missing]
        gone = [each for each in missing if each.state is State.GONE]
        nowhere = [each for each in gone if each.unexplained >= FORGET_AFTER]
        forgotten = {*nowhere, *(each for each in gone if now - each.left > FORGET_ANYWAY), *missing[:-MOST_MISSING]}
        self.accounted = [each for each in self.accounted if each not in forgotten]

    def _picture(self, dice: list[Track]) -> Image:
        """The latest frame, with any die that has since been covered or taken put back in it."""
        missing = [each for each in dice if each.is_missing]
        picture = self._frame.image.copy() if missing else self._frame.image
        for each in missing:
            (x, y), reach = each.die.box.centre, each.die.box.size * 0.75
            window = tuple(slice(max(round(at - reach), 0), round(at + reach)) for at in (y, x))
            assert each.image is not None
            picture[window] = each.image[window]
        return picture


def _superseded(dice: list[Track]) -> list[Track]:
    """Dice that were simply gone before the last one came are a throw of their own, as in a slide show."""
    last = max((each.found_at for each in dice), default=0)
    return [each for each in dice if each.left <= last and not (each.hand_seconds or each.left_in_play)]
