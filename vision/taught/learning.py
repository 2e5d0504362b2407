"""What the box learns from play: from each answer that a person gives, and from sure readings."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from engine.kinds import Colour, Kind
from vision.detection.confidence import TO_FACES, Evidence
from vision.detection.detector import Detector
from vision.detection.finding import Proposal
from vision.detection.labels import Shape
from vision.die import FACES, SURE_FROM, Box, Doubt, Image
from vision.geometry.level import Level
from vision.taught.die import MOST_PICTURES, Entry, Label, TaughtDie, free_name, is_numbered, within_limits
from vision.taught.embedding import DieImage
from vision.taught.matching import MATCHES, SAME_PICTURE, Match, matches
from vision.taught.picture import Guess, LabelSource, Picture
from vision.taught.recogniser import SAME_DIE, SHORTLIST, MatchCandidate, Recogniser, rivals

NEW_DIE, ONE_DIE = 0.7, 0.93
"""Likenesses of looks. Below the first it is another die. Two dice that both pass the second are one."""
_UNREAD_FACE = 0.03
_AS_GOOD = 2.5  # in log odds


class Sighting(NamedTuple):
    """A die of a throw, and what it showed."""

    image: Image
    box: Box
    level: Level
    kind: Kind
    value: int
    colour: Colour
    origin: LabelSource
    key: str
    name: str | None
    """What the tower knew it as."""
    doubt: Doubt | None
    """What it asked about, if anything."""
    misread_as: tuple[Kind, int] | None = None
    """The sure reading that a contradiction is against."""


class BoxChange(NamedTuple):
    """What one sighting did to one die, so that it can be taken back."""

    die_id: str
    added: tuple[Picture, ...]
    removed: tuple[Picture, ...]


def examined(detector: Detector, image: Image, box: Box, level: Level) -> Evidence:
    """Every look at the die in this box."""

    def at(proposal: Proposal) -> Evidence:
        return detector.examine(image, [proposal], level, careful=True)[0]

    seen = at(place := Proposal.of(box))
    if seen.steadiest.shapes[Shape.NO_DIE] > 0.5:  # On an odd shape, only the mark may have been found.
        seen = min(seen, at(place._replace(size=place.size * 2)), key=lambda x: x.steadiest.shapes[Shape.NO_DIE])
    detector.ask_second_opinions([seen], level)
    return seen


def picture_of(
    detector: Detector, evidence: Evidence, kind: Kind, value: int, origin: LabelSource, doubt: Doubt | None = None
) -> Picture:
    """An answer also says which face is on top: the one that reads as it. `doubt` is what the tower asked about."""
    look, die = evidence.steadiest, detector.guess(evidence)
    reads_so = look.values @ TO_FACES[:, FACES.index((kind, value))]
    tops = look.tops if origin is LabelSource.LESSON else look.tops * (reads_so + _UNREAD_FACE)
    view = DieImage.of(evidence, tops)
    # A side face that was filed under the answer would be misread whenever it came up.
    if doubt in (Doubt.COCKED, Doubt.COVERED) or (doubt is Doubt.TILT and reads_so[tops.argmax()] < _UNREAD_FACE):
        view = view._replace(top_is_clear=False)
    guess = Guess(die.kind, die.value, detector.is_legible(evidence, SURE_FROM)) if die else None
    return Picture.cut(view, value, origin, look.shape, guess, doubt=doubt)


class Learner:
    """Only one thread may use it."""

    def __init__(self, recogniser: Recogniser, detector: Detector) -> None:
        self._recogniser, self._gallery, self._detector = recogniser, recogniser.gallery, detector

    def knows_well(self, name: str | None, value: int) -> bool:
        """Whether one more sure reading of this face would add nothing."""
        die = self._gallery.find(name) if name else None
        return bool(die and sum(each.value == value for each in die.pictures) >= MOST_PICTURES[LabelSource.READING])

    def learn(self, seen: Sighting, reserved: Iterable[str] = ()) -> list[BoxChange]:
        """A new die gets none of the `reserved` names."""
        evidence = examined(self._detector, seen.image, seen.box, seen.level)
        picture = picture_of(self._detector, evidence, seen.kind, seen.value, seen.origin, seen.doubt)
        picture = replace(picture, key=seen.key)
        if seen.misread_as:
            picture = replace(picture, guess=Guess(*seen.misread_as, sure=True))
        elif seen.origin is LabelSource.READING and picture.guess != (seen.kind, seen.value, True):
            return []  # The box made it sure, and must not be its own witness.
        with self._gallery.changing():
            near = self._recogniser.candidates(picture.vectors.look, None)
            others = self._recogniser.shortlist(near, seen.kind)
            is_routine = seen.name and seen.origin is LabelSource.READING
            found = [] if is_routine else matches_of(picture, others, is_level_known=seen.level.known)
            if not (home := self._home(seen, picture, rivals(near, seen.kind), found, reserved)):
                return []
            dice = [home, *(each for each in others if each.label.name != home.label.name)]
            changes = [self._store(*each) for each in _revised(dice, picture, found)]
            self._unite(home.label.name)
        return changes

    def unlearn(self, changes: Iterable[BoxChange]) -> None:
        with self._gallery.changing():
            for change in changes:
                entry = next((each for each in self._gallery.entries() if change.die_id in each.label.ids), None)
                if entry and (die := self._gallery.find(entry.label.name)):
                    gone = {(each.jpeg, each.origin, each.value) for each in change.added}
                    kept = [each for each in die.pictures if (each.jpeg, each.origin, each.value) not in gone]
                    self._store(die, (*change.removed, *kept))

    def _home(
        self, seen: Sighting, picture: Picture, near: list[MatchCandidate], found: list[Match], reserved: Iterable[str]
    ) -> TaughtDie | None:
        """The die to file the picture under, which may be a new one. None where it is better not to say."""
        if seen.origin is LabelSource.READING:
            near = rivals(near, seen.kind, picture.seen_as is Shape.PIPPED)
        named = self._gallery.find(seen.name) if seen.name else None
        dice = [(1.0, named)] if named and named.label.kind is seen.kind else []
        dice += [(x.likeness, die) for x in near[:SHORTLIST] if (die := self._gallery.find(x.entry.label.name))]
        for likeness, die in dice:
            has_face = _has_face(die, picture, found) if die is not named else None
            if has_face is False and die.entry.traits.illegible != (picture.guess != (seen.kind, seen.value, True)):
                continue  # Of two dice in one colour, only one has numerals.
            if likeness >= SAME_DIE or (likeness >= NEW_DIE and has_face and picture.origin is not LabelSource.READING):
                return self._counting(die, seen)
            if likeness >= NEW_DIE and has_face is None and picture.origin is LabelSource.READING:
                return None
        taken = [*reserved, *(name for each in self._gallery.entries() for name in each.label.names)]
        label = Label(free_name(seen.colour, seen.kind, taken, met_in_play=True), seen.kind, seen.colour)
        return self._counting(TaughtDie(label, ()), seen)

    def _counting(self, die: TaughtDie, seen: Sighting) -> TaughtDie:
        if seen.name or any(each.key == seen.key for each in die.pictures):
            return die
        throws, asks = die.label.unnamed_throws + 1, die.label.unnamed_asks + bool(seen.doubt)
        return replace(die, label=replace(die.label, unnamed_throws=throws, unnamed_asks=asks))

    def _store(self, die: TaughtDie, pictures: Iterable[Picture]) -> BoxChange:
        kept = within_limits(pictures)
        label = (
            self._gallery.put(replace(die, pictures=kept)).label if kept else self._gallery.forget(die.label.name).label
        )
        added, removed = (
            tuple(x for x in one if x not in two) for one, two in ((kept, die.pictures), (die.pictures, kept))
        )
        return BoxChange(label.id, added, removed)

    def _unite(self, name: str) -> None:
        """Merges a die that the tower has met twice over. It keeps the name that it has had longer."""
        own = self._gallery.entry(name)
        for other in self._gallery.entries() if own and is_numbered(name) else ():
            if own and other is not own and other.label.kind is own.label.kind and is_numbered(other.label.name):
                few, many = sorted((own, other), key=lambda each: len(each.traits.values))
                if _are_one(few, many):
                    self._gallery.merge(few.label.name, many.label.name)
                    return


def _are_one(few: Entry, many: Entry) -> bool:
    """Their looks are the same, or one is just the face that the other lacks: a logo looks like no other face."""
    if None not in (few.traits.pipped, many.traits.pipped) and few.traits.pipped != many.traits.pipped:
        return False
    is_one_face = few.traits.values == set(many.missing) and len(many.missing) == 1
    if is_one_face and few.label.colour is many.label.colour and (few.traits.illegible or few.traits.pictures > 1):
        return True
    return (
        few.traits.illegible == many.traits.illegible
        and float((few.traits.looks @ many.traits.looks.T).max()) >= ONE_DIE
    )


def matches_of(
    picture: Picture, dice: Sequence[TaughtDie], least: float = MATCHES, is_level_known: bool = True
) -> list[Match]:
    found = matches(picture.view, picture.vectors.marks, dice, is_level_known)
    return [each for each in found if each.evidence >= least]


def _has_face(die: TaughtDie, picture: Picture, found: list[Match]) -> bool | None:
    """Whether its pictures of that value show these marks. None if it has none."""
    if picture.value not in die.entry.traits.values:
        return None
    return any(each.die.label.name == die.label.name and each.picture.value == picture.value for each in found)


def _revised(dice: list[TaughtDie], picture: Picture, found: list[Match]) -> list[tuple[TaughtDie, list[Picture]]]:
    """Each die that changes, with its new pictures. The first die gets this one.

    An answer settles the contradictions about its face. With a second witness, it also removes a picture that is wrong.
    """
    home, kind = dice[0], dice[0].label.kind
    found = [each for each in found if each.picture.key != picture.key] if picture.origin is LabelSource.ANSWER else []
    agreeing = [each for each in found if (each.die.label.kind, each.picture.value) == (kind, picture.value)]
    # A face may merely resemble this one, as a 70 does a 10. It then matches less well than the face's own pictures.
    least = agreeing[0].evidence - _AS_GOOD if agreeing else SAME_PICTURE
    against = [x.picture for x in found if x.face != FACES.index((kind, picture.value)) and x.evidence >= least]
    upheld = [each.picture for each in agreeing if each.picture.origin is LabelSource.CONTRADICTION]
    wrong = [each for each in against if each.origin is LabelSource.CONTRADICTION]
    # Several answers against it mean that two faces really do look alike.
    if (agreeing or home.was_read(picture)) and sum(each.origin is LabelSource.ANSWER for each in against) < 2:
        wrong += [each for each in against if upheld or each.origin is not LabelSource.LESSON]
    revised = []
    for die in dice:
        kept = [each for each in die.pictures if each not in wrong and each.key != picture.key]
        kept = [replace(each, origin=LabelSource.ANSWER) if each in upheld else each for each in kept]
        if die is home or tuple(kept) != die.pictures:
            revised.append((die, [*kept, picture] if die is home else kept))
    return revised
