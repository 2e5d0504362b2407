"""Step 7: says when a throw is complete, and turns its tracks into dice."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from engine.kinds import Colour, Kind
from vision.die import Box, Die, Doubt, Image
from vision.tracking.association import Outcome
from vision.tracking.observation import Observation, window
from vision.tracking.throw import Flight
from vision.tracking.track import Track, TrackState
from vision.tracking.tuning import THROW


class ThrowReport(NamedTuple):
    """A `Throw` that has no number yet."""

    dice: tuple[Die, ...]
    image: Image
    flights: tuple[Flight | None, ...]
    answers: tuple[tuple[Die, ...], ...]


def is_complete(thrown: Outcome, hidden: int, seen: Observation, wanted: int | None, busy_at: float) -> bool:
    """`hidden` more dice flew in and are out of sight. Something last rolled at `busy_at`."""
    if not (thrown or hidden):
        return not seen.hands.in_view  # They may yet uncover a die.
    may_clear_up = seen.hands.in_view and any(each in (Doubt.MIXED_UP, Doubt.UNSEEN) for each in thrown.values())
    if wanted is not None and len(thrown) >= wanted and not may_clear_up:
        return True
    if any(each.state is TrackState.GONE for each in thrown):
        return True
    landed_at = max([*(each.arrival.since for each in thrown), *[busy_at] * hidden])
    return seen.time - landed_at >= THROW.late_dice and seen.time - busy_at > THROW.spin_unseen


def superseded(thrown: Collection[Track]) -> list[Track]:
    """Dice that were simply gone before the last one came are a throw of their own, as in a slide show."""
    last = max((each.arrival.found_at for each in thrown), default=0)
    gone = [each for each in thrown if each.is_missing and each.absence.left <= last]
    return [each for each in gone if not (each.absence.hand_seconds or each.absence.in_play)]


def report(thrown: Outcome, answers: Sequence[Sequence[Track]], seen: Observation) -> ThrowReport:
    """The dice are in the order that they landed."""
    tracks = sorted(thrown, key=lambda each: each.arrival.since)
    dice, flights = tuple(_die(each, thrown[each]) for each in tracks), tuple(each.flight for each in tracks)
    return ThrowReport(dice, _picture(tracks, seen.image), flights, tuple(tuple(map(_die, each)) for each in answers))


def _die(track: Track, doubt: Doubt | None = None) -> Die:
    if not track.reading:
        return _unread(track.box)
    die = replace(track.reading, box=track.box)
    return die.doubted(doubt) if doubt else die


def _unread(box: Box) -> Die:
    """The public form of a die always has a kind and a value. With a confidence of 0, these say nothing."""
    return Die(Kind.D6, 1, 0, Colour.BLACK, box, Doubt.UNREADABLE, frozenset(Colour))


def _picture(tracks: Sequence[Track], image: Image) -> Image:
    """The latest frame, with any die that has since been covered or taken put back in it."""
    missing = [each for each in tracks if each.is_missing]
    picture = image.copy() if missing else image
    for each in missing:
        assert each.image is not None
        place = window(each.box, THROW.picture)
        picture[place] = each.image[place]
    return picture
