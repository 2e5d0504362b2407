"""Keeps account of the dice in the tray through one unbroken run of frames."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from vision.die import Die, Image
from vision.tracking.flights import Flights, distance_flown
from vision.tracking.identity import NEAR, SAME_SPOT, Arrival, Cause, Gone, alike, sort_out, unturned
from vision.tracking.patch import among, gap, moved
from vision.tracking.scene import Scene
from vision.tracking.sightings import THROWN, Lying
from vision.tracking.spotter import Spotter
from vision.tracking.throw import DiceReader, Frame, Point

LATE_DICE = 1.0
"""Seconds for which a throw stays open after its last die has landed."""
PATIENCE = 5.0
"""Seconds after which a throw is reported though something still moves."""
SPIN_UNSEEN = 0.25
"""Seconds for which a die that spins on the spot may hardly change the picture."""
BARE_FOR = 0.1
"""Seconds for which a die's place must be bare, with no hand about, before the die is forgotten."""
CALM_FOR, MISSED_FOR = 0.3, 10.0
"""Seconds of calm, or of anything else, after which a missing die is no longer expected to turn up elsewhere."""
MOST_MISSING = 30


class Landed(NamedTuple):
    dice: tuple[Die, ...]
    image: Image


class Watch:
    def __init__(
        self, reader: DiceReader, frame: Frame, in_tray: Callable[[Point], bool], report: Callable[[Landed], None]
    ) -> None:
        self._in_tray, self._report = in_tray, report
        self._scene, self._flights = Scene(frame), Flights()
        self._spotter = Spotter(reader, frame, self._scene, self._flights)
        self._counted: list[Lying] = []
        self._arrived: list[Lying] = []
        """Read, and not yet reported."""
        self._written_off: set[Lying] = set()
        self._stirred_at = self._rolling_at = -math.inf
        self.frame = frame

    def see(self, frame: Frame, wanted: int | None) -> None:
        self.frame, scene = frame, self._scene
        scene.update(frame)
        self._flights.add(frame.time, scene.movers)
        if any(self._in_tray(mover) for mover in scene.movers):
            self._rolling_at = frame.time
        if not scene.calm:
            self._stirred_at = frame.time
        looking = self._spotter.due(frame)
        if looking or not scene.calm:
            for each in self._counted + self._arrived:
                each.box = moved(each.box, *scene.shift)
                each.follow(frame, scene, self._flights)
            in_place = [each.box for each in self._counted if each.here]
            self._arrived = [each for each in self._arrived if not among(each.box, in_place)]  # an old die after all
        if looking:
            self._look(frame)
        else:
            self._spotter.skip(frame)
        if self._arrived and self._complete(wanted):
            self.close_throw()
        if not (self._arrived or self._spotter.unsettled):
            self._forget(frame)

    def close_throw(self) -> None:
        thrown, explained = self._thrown()
        kept = self._standing()
        self._counted = [each for each in self._counted if each not in explained and not _buried(each, kept)] + kept
        if not self._spotter.unsettled:  # a knocked die would have stopped by now
            self._written_off |= {each for each in self._counted if each.vacated and not each.touched}
        if explained and not self._spotter.unsettled:
            self._spotter.remember(self.frame)  # or a new die in an old one's place could pass for it
        if thrown:
            self._report(Landed(tuple(thrown.values()), self._picture(list(thrown))))
        for each in kept:
            each.image = None
        self._arrived = []

    def _look(self, frame: Frame) -> None:
        everything = self._counted + self._arrived
        known, left = ([each.box for each in everything if each.here is here] for here in (True, False))
        twins = [each.twin for each in everything if each.twin]
        for sighting, die in self._spotter.look(frame, known, left, twins):
            if die.sure:
                self._scene.die_size = die.box.size
            self._admit(Lying(sighting, die, frame, self._scene))

    def _admit(self, new: Lying) -> None:
        if new.sighting.was_there:
            new.image = None
            self._counted.append(new)
            return
        missing = sorted((each for each in self._arrived if not each.here), key=lambda each: gap(each.box, new.box))
        if earlier := next((each for each in missing if _read_too_soon(each, new)), None):
            self._arrived.remove(earlier)
            new.sighting.trail += earlier.sighting.trail
            if not new.die.sure and not earlier.vacated and gap(earlier.box, new.box) < SAME_SPOT / 3:
                new.die = replace(earlier.die, box=new.die.box)  # it is only hidden or in shadow
        elif any(_stands(each) and (each.vacated or not new.sighting.flew) for each in missing):
            self.close_throw()  # this may be one of those dice again, so they are counted first
        self._arrived.append(new)

    def _complete(self, wanted: int | None) -> bool:
        now, waited = self.frame.time, self.frame.time - max(each.sighting.since for each in self._arrived)
        unsettled = any(self._in_tray(box.centre) for box in self._spotter.unsettled)
        if waited < PATIENCE and (unsettled or now - self._rolling_at <= self._scene.stutter):
            return False
        thrown = len(self._thrown()[0])
        taken = self._scene.calm and any(now - each.bare_since > BARE_FOR for each in self._standing())
        waited_out = waited >= LATE_DICE and (now - self._rolling_at > SPIN_UNSEEN or waited >= PATIENCE)
        return waited_out or taken or not thrown or (wanted is not None and thrown >= wanted)

    def _standing(self) -> list[Lying]:
        return sorted(filter(_stands, self._arrived), key=lambda each: each.sighting.since)

    def _thrown(self) -> tuple[dict[Lying, Die], set[Lying]]:
        """The dice to report, and the counted dice that have turned up among the rest."""
        gone = {self._gone(each): each for each in self._counted if not each.here}
        arrivals = {Arrival(_where_it_is(each), each.sighting.trail): each for each in self._standing()}

        def slid(old: Gone, new: Arrival) -> bool:
            image = arrivals[new].image
            return image is not None and gone[old].sighting.patch.slid_to(image, arrivals[new].sighting.box)

        verdict = sort_out(list(gone), list(arrivals), slid)
        thrown = {arrivals[new]: die for new, die in verdict.thrown.items() if self._in_tray(die.box.centre)}
        return thrown, {gone[old] for old in verdict.explained}

    def _gone(self, old: Lying) -> Gone:
        cause = Cause.HAND if old.handled else Cause.KNOCK if old.knocked or old.touched else Cause.UNSEEN
        if old in self._written_off or not old.die.confidence:  # what may be no die must not explain one away
            cause = Cause.UNSEEN
        return Gone(_where_it_is(old), cause, old.seen, old.vacated)

    def _forget(self, frame: Frame) -> None:
        """A die is forgotten only on seeing its place bare. One that is merely hidden may come back unmoved."""
        missing = [each for each in self._counted if not each.here]
        calm_for = frame.time - self._stirred_at
        overdue = {each for each in missing if calm_for > CALM_FOR or frame.time - each.seen > MISSED_FOR}
        self._written_off = (self._written_off & set(missing)) | overdue
        not_in_play = [each for each in missing if calm_for > BARE_FOR or self._gone(each).cause is Cause.UNSEEN]
        forgotten = [each for each in not_in_play if frame.time - each.bare_since > BARE_FOR]
        if forgotten := forgotten + missing[:-MOST_MISSING]:
            self._counted = [each for each in self._counted if each not in forgotten]
            self._spotter.remember(frame)

    def _picture(self, dice: list[Lying]) -> Image:
        """The latest frame, with any die that has since been covered or taken put back in it."""
        picture = self.frame.image if all(each.here for each in dice) else self.frame.image.copy()
        for each in dice:
            if not each.here and each.image is not None:
                (x, y), reach = each.box.centre, each.box.size * 0.75
                window = tuple(slice(max(round(at - reach), 0), round(at + reach)) for at in (y, x))
                picture[window] = each.image[window]
        return picture


def _where_it_is(lying: Lying) -> Die:
    first, now = lying.sighting.box, lying.box
    return replace(lying.die, box=moved(lying.die.box, now.x - first.x, now.y - first.y))


def _read_too_soon(first: Lying, second: Lying) -> bool:
    """Whether these are one unreported die, which has moved on since it was first read."""
    if first.knocked and not first.touched:
        return alike(first.die, second.die) or gap(first.box, second.box) < SAME_SPOT
    if first.touched and not first.sighting.flew and second.sighting.flew:
        return alike(first.die, second.die)  # it lay in a palm that passed for the table
    flown = distance_flown(second.sighting.trail, since=first.seen)
    return flown < THROWN and gap(first.box, second.box) < NEAR and unturned(first.die, second.die)


def _stands(arrival: Lying) -> bool:
    """False for a die that was hit or had only paused, and for a passing doubt such as a fingertip."""
    rolled_on = arrival.knocked and arrival.vacated and not arrival.touched
    return not rolled_on and (arrival.here or arrival.die.sure or arrival.sighting.flew)


def _buried(old: Lying, arrivals: list[Lying]) -> bool:
    """Whether a missing die's place has gone to another. A die may yet lie under one that is stacked on it."""
    return not old.here and old.vacated and any(gap(old.box, new.box) < SAME_SPOT for new in arrivals)
