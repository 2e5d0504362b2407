"""Step 3: the track manager follows the dice that have settled, and admits, closes and forgets tracks.

Each function takes the tracks and gives new ones.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from vision.die import Box, Die
from vision.tracking.association import Links
from vision.tracking.costs import Hypothesis
from vision.tracking.observation import Observation
from vision.tracking.throw import DiceReader
from vision.tracking.track import Track, TrackEvent, TrackState, moved_with_camera
from vision.tracking.tuning import REST, TRACK


def followed(tracks: Sequence[Track], seen: Observation, look_at_all: bool) -> list[Track]:
    """Unless `look_at_all`, a settled die is looked for only if something stirs at its place."""
    if (move := seen.camera.move) is not None:
        tracks = [replace(each, box=moved_with_camera(each.box, move)) for each in tracks]
    is_due = look_at_all or move is not None
    now = [x.followed(seen) if is_due or x.state is not TrackState.SETTLED or seen.stirs(x.box) else x for x in tracks]
    # A die that shows again may have been found afresh meanwhile.
    back = [new for old, new in zip(tracks, now, strict=True) if old.is_missing and new.reading and not new.is_missing]
    return [each for each in now if each.is_accounted or not any(_repeats(each, old) for old in back)]


def read_again(tracks: Sequence[Track], seen: Observation, reader: DiceReader) -> list[Track]:
    """Reads each disturbed die once it is clear. A template alone can miss that it has been turned or replaced."""
    clear = [each for each in tracks if each.state is TrackState.DISTURBED and _is_clear(each, seen)]
    boxes = [each.box for each in clear if each.is_sure or not each.is_accounted]
    dice = [die for die in reader.read_at(seen.image, boxes) if die.sure] if boxes else []
    # A box on a die's shadow leads the reader to that die, so each reading belongs to the nearest track alone.
    present = [each for each in tracks if not each.is_missing]
    readings = {min(present, key=lambda each: each.box.gap(die.box)): die for die in dice}
    return [_confirmed(each, readings.get(each), seen) if each in clear else each for each in tracks]


def admitted(tracks: Sequence[Track], settled: Sequence[Track]) -> list[Track]:
    """An unread arrival is dropped if it goes missing, or if a die is read in its place."""
    tracks = [*tracks, *settled]
    read = _read_in_place(tracks)
    return [x for x in tracks if x.is_accounted or x.reading or not (x.is_missing or x.box.among(read))]


def closed(tracks: Sequence[Track], reported: Collection[Track], continued: Links) -> list[Track]:
    """After a throw, every arrival is accounted for. A missing die ends if it has turned up, or its place is taken."""
    read = _read_in_place(tracks)
    replaced = [x for x in tracks if x.is_accounted and x.is_missing and x.box.among(read, TRACK.replaced)]
    kept = [each for each in tracks if each.is_accounted or each.reading or each in reported]
    ended = {*replaced, *(old for _, old in continued.values())}
    kept = [_inheriting(x, *continued[x]) if x in continued else x for x in kept if x not in ended]
    return accounted(kept, kept)


def accounted(tracks: Sequence[Track], which: Collection[Track]) -> list[Track]:
    return [replace(each, is_accounted=True, image=None) if each in which else each for each in tracks]


def forgotten(tracks: Sequence[Track], now: float) -> list[Track]:
    """Those that are no longer expected back. A die that is merely hidden is waited for."""
    missing = [each for each in tracks if each.is_missing]
    gone = [each for each in missing[-TRACK.most_missing :] if each.state is TrackState.GONE]
    return missing[: -TRACK.most_missing] + [
        x for x in gone if x.absence.unexplained >= TRACK.forget_frames or now - x.absence.left > TRACK.forget_seconds
    ]


def _inheriting(new: Track, hypothesis: Hypothesis, old: Track | None) -> Track:
    """A die that has only slid keeps its sure reading, though it may have been found again in a blur or a shadow."""
    has_slid = hypothesis in (Hypothesis.PUSHED, Hypothesis.SHIFTED)
    return replace(new, reading=old.reading) if old and old.is_sure and has_slid and not new.may_be_two else new


def _repeats(new: Track, old: Track) -> bool:
    return new.arrival.since > old.arrival.since and new.box.among([old.box])


def _is_clear(track: Track, seen: Observation) -> bool:
    is_near = any(track.distance_to(each) < TRACK.clear for each in seen.movers)
    return not (is_near or seen.camera.is_carried or seen.hand_over(track.box, REST.surroundings))


def _confirmed(track: Track, die: Die | None, seen: Observation) -> Track:
    """Only a sure reading can overturn another. It also replaces an unsure one that has not been reported."""
    old, new = track.reading, die if die and die.box.among([track.box]) else None
    if old and old.sure and new and (old.kind, old.value) != (new.kind, new.value):
        return track.after(TrackEvent.OTHER_READING, seen)
    if new and not (track.is_sure or track.is_accounted):
        track = replace(track, reading=new, image=seen.image)
    return track.after(TrackEvent.SAME_READING, seen)


def _read_in_place(tracks: Sequence[Track]) -> list[Box]:
    return [each.box for each in tracks if each.reading and not (each.is_accounted or each.is_missing)]
