"""A die that has come to rest, from then until it is known to have left. `TRANSITIONS` has every change of state."""

import math
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Self

from vision.detection.labels import Layer
from vision.die import Array, Box, Die, Doubt, Image
from vision.tracking.candidate import Candidate, Origin
from vision.tracking.hands import HandStep
from vision.tracking.observation import History, Observation
from vision.tracking.template import Template
from vision.tracking.throw import Flight, Point
from vision.tracking.trajectories import Trajectory, clear_of_hands, is_flight
from vision.tracking.tuning import TEMPLATE, TRACK


class TrackState(Enum):
    SETTLED = auto()
    """It lies as it did when it was read."""
    DISTURBED = auto()
    """It looks much the same, but something has passed over it or changed it, so it must be read again."""
    HIDDEN = auto()
    """It is not to be seen in its place. It may come back as itself."""
    GONE = auto()
    """It has left its place. A die that lies there later is another track."""


class TrackEvent(Enum):
    MATCHED = auto()
    """Its template is in its place."""
    PASSED_OVER = auto()
    """Its template is in its place, and a rolling die is over it."""
    ALTERED = auto()
    """Its template is in its place, but fits less well than when the die was last read."""
    NOT_MATCHED = auto()
    BARE = auto()
    """Its place is in view, and holds no die."""
    SAME_READING = auto()
    OTHER_READING = auto()


TRANSITIONS = {
    (TrackState.SETTLED, TrackEvent.PASSED_OVER): TrackState.DISTURBED,
    (TrackState.SETTLED, TrackEvent.ALTERED): TrackState.DISTURBED,
    (TrackState.SETTLED, TrackEvent.NOT_MATCHED): TrackState.HIDDEN,
    (TrackState.SETTLED, TrackEvent.BARE): TrackState.GONE,
    (TrackState.DISTURBED, TrackEvent.NOT_MATCHED): TrackState.HIDDEN,
    (TrackState.DISTURBED, TrackEvent.BARE): TrackState.GONE,
    (TrackState.DISTURBED, TrackEvent.SAME_READING): TrackState.SETTLED,
    (TrackState.DISTURBED, TrackEvent.OTHER_READING): TrackState.GONE,
    (TrackState.HIDDEN, TrackEvent.MATCHED): TrackState.DISTURBED,
    (TrackState.HIDDEN, TrackEvent.ALTERED): TrackState.DISTURBED,
    (TrackState.HIDDEN, TrackEvent.PASSED_OVER): TrackState.DISTURBED,
    (TrackState.HIDDEN, TrackEvent.BARE): TrackState.GONE,
}
"""Any other event leaves the state as it is."""


@dataclass(frozen=True)
class Arrival:
    """How a die came to its place."""

    origin: Origin
    found_at: float
    since: float
    """When it came to rest."""
    trajectory: Trajectory
    history: History
    novelty: float
    prominence: float
    """The segmenter's chance that a die lies here."""
    was_uncovered: bool
    """A hand had hidden the place ever since the view began."""
    hand_at: float
    """When a hand had last been in view."""
    hand_steps: tuple[HandStep, ...]


@dataclass(frozen=True)
class Absence:
    """The evidence of why a die went missing. A die that is in its place has the defaults."""

    seen: float = math.inf
    """The last frame in which it lay undisturbed."""
    left: float = math.inf
    """The frame after that."""
    bare_at: float = math.inf
    by_hand: bool = False
    """A hand was near as it went."""
    in_play: bool = False
    """Dice were rolling as it went."""
    hand_seconds: float = 0
    """For how long a hand has been over its place."""
    unexplained: int = 0
    """The frames in which it could have been neither in that hand nor rolling."""

    @property
    def had_hand(self) -> bool:
        return self.by_hand or self.hand_seconds > 0


@dataclass(frozen=True, eq=False)
class Track:
    id: int
    box: Box
    template: Template
    reading: Die | None
    """None for a thing that came and stopped as a die does, but in which the reader sees none."""
    arrival: Arrival
    image: Image | None = field(repr=False)
    """The frame that it was read in, kept until its throw is reported."""
    state: TrackState = TrackState.SETTLED
    absence: Absence = Absence()
    fit: float = 1
    """The template's correlation when the die was last read, or any better one since."""
    is_accounted: bool = False
    """It has been counted, asked about, or found to be old. Until then it is one of the open throw's arrivals."""

    @classmethod
    def of(cls, candidate: Candidate, id: int, seen: Observation) -> Self:
        box = candidate.reading.box if candidate.reading else candidate.box
        was_uncovered, has_had_gap = seen.was_unseen(box), seen.blind_until > seen.started_at
        arrival = Arrival(
            Origin.GAP if was_uncovered and has_had_gap and candidate.origin is Origin.WATCHED else candidate.origin,
            candidate.found_at,
            candidate.since,
            candidate.trajectory,
            candidate.history,
            candidate.novelty,
            seen.chance(Layer.DIE, box),
            was_uncovered and not has_had_gap,
            seen.hands.seen_at,
            seen.hands.steps,
        )
        return cls(id, box, Template(seen.image, box), candidate.reading, arrival, seen.image)

    @property
    def is_missing(self) -> bool:
        return self.state in (TrackState.HIDDEN, TrackState.GONE)

    @property
    def is_sure(self) -> bool:
        return bool(self.reading and self.reading.sure)

    @property
    def may_be_two(self) -> bool:
        """Two dice of one colour that touch look like one that is cocked, or like a die of no known kind."""
        die = self.reading
        return bool(die and (die.doubt is Doubt.COCKED or die.clarity < TRACK.may_be_two))

    @property
    def clarity(self) -> float:
        return self.reading.clarity if self.reading else 0

    @property
    def flew(self) -> bool:
        return is_flight(self.arrival.trajectory, self.box.size)

    @property
    def flight(self) -> Flight | None:
        """None for a die that may only have been pushed, put down or uncovered."""
        steps = clear_of_hands(self.arrival.trajectory)
        return Flight(steps[0].time, steps[0].place) if is_flight(steps, self.box.size) else None

    def may_become(self, new: "Track") -> bool:
        return self is not new and self.absence.seen <= new.arrival.since

    def steps_after(self, time: float) -> Trajectory:
        return tuple(step for step in self.arrival.trajectory if step.time > time)

    def distance_to(self, place: Point) -> float:
        """In dice."""
        return math.dist(self.box.centre, place) / max(self.box.size, 1)

    def followed(self, seen: Observation) -> Self:
        """Looks for the die in its place, by its template alone."""
        if self.state is TrackState.GONE:
            return self.after(TrackEvent.BARE, seen)
        score, shift = self.template.match(now := Template(seen.image, self.box))
        is_blurred = not seen.hands.in_view and now.strength < TEMPLATE.blurred * self.template.strength
        # The segmenter cannot say that a die has left if it never saw it.
        is_bare = seen.is_bare(self.box, self.arrival.prominence)
        is_match = score >= (TEMPLATE.same_if_blurred if is_blurred else TEMPLATE.same)
        if is_match and (self.reading or not is_bare or self.arrival.prominence < TRACK.unseen_below):
            is_passed = any(self.distance_to(each) < TRACK.passed_over for each in seen.movers)
            is_altered = score < self.fit - TEMPLATE.altered and not is_blurred
            fit = score if is_altered else max(score, self.fit)
            moved = replace(self, box=self.box.moved(*(shift * self.box.size)), fit=fit)
            return moved.after(
                TrackEvent.PASSED_OVER if is_passed else TrackEvent.ALTERED if is_altered else TrackEvent.MATCHED, seen
            )
        is_gone = is_bare and (score < TEMPLATE.similar or not self.reading)
        return self.after(TrackEvent.BARE if is_gone else TrackEvent.NOT_MATCHED, seen)

    def after(self, event: TrackEvent, seen: Observation) -> Self:
        """The track in its next state, with this frame's evidence of why it is missing."""
        state, absence = TRANSITIONS.get((self.state, event), self.state), self.absence
        if state is TrackState.SETTLED:
            return self if self.state is state else replace(self, state=state, absence=Absence())
        if self.state is TrackState.SETTLED or (
            self.state is TrackState.DISTURBED and event in (TrackEvent.NOT_MATCHED, TrackEvent.BARE)
        ):
            last = seen.time - seen.elapsed
            by_hand = seen.hand_over(self.box, TRACK.hand_reach + TRACK.hand_speed * seen.elapsed) > 0
            absence = Absence(last, seen.time, by_hand=by_hand, in_play=seen.rolled_at >= last - TRACK.in_play_seconds)
        if self.state is not TrackState.GONE and seen.hand_over(self.box, 1) > TRACK.covered:
            absence = replace(absence, hand_seconds=absence.hand_seconds + seen.elapsed)
        if state is TrackState.GONE and self.state is not state:
            absence = replace(absence, bare_at=seen.time)
        if state is not TrackState.DISTURBED and not (seen.movers or (seen.hands.in_view and absence.had_hand)):
            absence = replace(absence, unexplained=absence.unexplained + 1)
        return replace(self, state=state, absence=absence)


def moved_with_camera(box: Box, move: Array) -> Box:
    zoom = math.hypot(*move[0, :2])
    return Box.around((move @ (*box.centre, 1)).tolist(), box.width * zoom, box.height * zoom)
