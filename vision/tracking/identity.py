"""Which of the dice that have come to rest were thrown, and which are old dice that were moved. No pixels here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import product

from vision.die import Die, Doubt
from vision.tracking.flights import Trail, distance_flown, is_patchy
from vision.tracking.patch import gap
from vision.tracking.sightings import THROWN

SAME_SPOT, NEAR, FAR = 0.6, 1.5, 3.0
"""In dice's widths."""


class Cause(Enum):
    HAND = auto()
    KNOCK = auto()
    """Another die, a flick or a bump."""
    UNSEEN = auto()
    """It was gone from one frame to the next, or went long ago."""


@dataclass(frozen=True, eq=False)
class Gone:
    """A counted die that is not where it was."""

    die: Die
    cause: Cause
    seen: float
    vacated: bool


@dataclass(frozen=True, eq=False)
class Arrival:
    die: Die
    trail: Trail


@dataclass(frozen=True)
class Verdict:
    thrown: dict[Arrival, Die]
    """The arrivals to report, each with any doubt that this adds."""
    explained: set[Gone]
    """The old dice that are among the arrivals."""


def sort_out(gone: Sequence[Gone], arrivals: Sequence[Arrival], slid: Callable[[Gone, Arrival], bool]) -> Verdict:
    """`slid` says whether an arrival looks like an old die that has hardly turned."""
    verdict = Verdict({new: new.die for new in arrivals}, set())
    # What may be no die comes last, or it could stand in for an old die that is then counted again.
    pairs = sorted(product(gone, arrivals), key=lambda pair: (not pair[1].die.confidence, _gap(*pair)))
    for old, new in pairs:
        if old not in verdict.explained and new in verdict.thrown and _only_moved(old, new, slid):
            verdict.explained.add(old)
            del verdict.thrown[new]
    _doubt_pairs(pairs, _may_be_nudged, verdict)
    _account_for_knocks([old for old in gone if old.cause is Cause.KNOCK and old not in verdict.explained], verdict)
    _doubt_pairs(pairs, _may_be_turned_by_hand, verdict)
    return verdict


def alike(first: Die, second: Die) -> bool:
    """Whether these could be one die."""
    colours = ({first.colour} | first.could_be) & ({second.colour} | second.could_be)
    return bool(colours) and (first.kind is second.kind or not (first.sure and second.sure))


def unturned(first: Die, second: Die) -> bool:
    """Whether these could be one die with the same face up. Half covered or badly lit, it can read as another."""
    if (first.kind, first.value) == (second.kind, second.value):
        return True
    return gap(first.box, second.box) < SAME_SPOT and not (first.sure and second.sure)


def _gap(old: Gone, new: Arrival) -> float:
    return gap(old.die.box, new.die.box)


def _flown(old: Gone, new: Arrival) -> float:
    return distance_flown(new.trail, since=old.seen)


def _only_moved(old: Gone, new: Arrival, slid: Callable[[Gone, Arrival], bool]) -> bool:
    distance, flown = _gap(old, new), _flown(old, new)
    if not unturned(old.die, new.die):
        return False
    if flown < THROWN:
        return distance < NEAR or (old.cause is not Cause.UNSEEN and alike(old.die, new.die))
    if distance < SAME_SPOT and not old.vacated and new.die.sure:
        return flown < FAR or slid(old, new)
    if distance < SAME_SPOT and old.vacated and old.cause is Cause.HAND:
        return False  # it was taken away, and has flown back
    short = flown < FAR or (old.cause is Cause.KNOCK and not old.vacated)
    return short and old.cause is not Cause.UNSEEN and alike(old.die, new.die) and slid(old, new)


def _doubt_pairs(pairs: list[tuple[Gone, Arrival]], may_be: Callable[[Gone, Arrival], bool], verdict: Verdict) -> None:
    for old, new in pairs:
        if old not in verdict.explained and new in verdict.thrown and alike(old.die, new.die) and may_be(old, new):
            verdict.explained.add(old)
            _doubt(verdict, new, Doubt.MIXED_UP)


def _may_be_nudged(old: Gone, new: Arrival) -> bool:
    return old.cause is not Cause.UNSEEN and unturned(old.die, new.die) and is_patchy(new.trail, since=old.seen)


def _may_be_turned_by_hand(old: Gone, new: Arrival) -> bool:
    return old.cause is Cause.HAND and (_flown(old, new) < THROWN or _may_be_pushed(old, new))


def _may_be_pushed(old: Gone, new: Arrival) -> bool:
    """It shows the same face, and came straight from under the hand on its old place."""
    return not old.vacated and unturned(old.die, new.die) and abs(_flown(old, new) - _gap(old, new)) < SAME_SPOT


def _account_for_knocks(knocked: list[Gone], verdict: Verdict) -> None:
    """A die that no hand took cannot have been thrown, so it is one of the arrivals that are like it."""
    arrivals = list(verdict.thrown)
    for old in knocked:
        if old in verdict.explained:
            continue
        twins = [each for each in knocked if each not in verdict.explained and alike(old.die, each.die)] or [old]
        suspects = sorted((new for new in verdict.thrown if alike(old.die, new.die)), key=lambda new: _gap(old, new))
        nothing_hit_it = len(arrivals) <= len(knocked) and all(
            any(alike(each.die, new.die) for each in knocked) for new in arrivals
        )
        on_top = [new for new in verdict.thrown if _gap(old, new) < SAME_SPOT and distance_flown(new.trail) >= THROWN]
        if on_top and not old.vacated and (not suspects or (suspects == on_top and nothing_hit_it)):
            _doubt(verdict, on_top[0], Doubt.STACKED)
            continue
        if nothing_hit_it:  # a hand that could not be told from the table may have thrown it after all
            suspects = [new for new in suspects if _flown(old, new) < FAR]
        verdict.explained.update(twins[: len(suspects)])
        for new in suspects[: len(twins)]:
            del verdict.thrown[new]
        if len({(new.die.kind, new.die.value, new.die.sure) for new in suspects}) > 1:
            for new in suspects[len(twins) :]:
                _doubt(verdict, new, Doubt.MIXED_UP)


def _doubt(verdict: Verdict, new: Arrival, doubt: Doubt) -> None:
    verdict.thrown[new] = replace(new.die, doubt=doubt)
