"""Learns a die from pictures of its faces, and says what is wrong with them."""

import math
from collections import Counter
from copy import copy
from dataclasses import replace

import cv2
import numpy as np

from engine.kinds import Colour, Kind
from vision.detection.colours import name_colour
from vision.detection.labels import Shape
from vision.detection.posing import Prediction
from vision.die import Box, Image
from vision.geometry.level import ANY_PHOTO, STEEPEST, Level
from vision.reader import Reader
from vision.taught.die import MOST_PICTURES, Label, TaughtDie, TaughtError, is_numbered, tidy_name
from vision.taught.embedding import unit
from vision.taught.gallery import Gallery, joined
from vision.taught.learning import examined, matches_of, picture_of
from vision.taught.matching import PLAINLY_MATCHES
from vision.taught.picture import LabelSource, Picture
from vision.taught.recogniser import SAME_DIE

SMALL_BELOW = 45
"""Pixels across the die."""
UNCLEAR_TOP = "it is not clear which face is on top"
_CUT_OFF_FROM = 0.025  # the share of a die's width that may seem to lie beyond the frame
_DARK_BELOW, _FAINT_BELOW, _LEAST_OUTLINE = 40, 2.5, 12  # grey levels
_BLURRED_BELOW = 0.2
_SLANTED_FROM = math.cos(math.radians(STEEPEST))
_SAME_MARKS = 6  # in log odds
_ANOTHER_DIE = 0.3  # a likeness of looks


class Lesson:
    """The pictures of one die so far. Faces that are shown again replace those of the `earlier` lesson."""

    def __init__(self, reader: Reader, name: str, kind: Kind, earlier: TaughtDie | None = None) -> None:
        if earlier and (label := earlier.label).kind is not kind:
            raise TaughtError(f'"{label.name}" is a {label.kind.words}. Forget it first, or choose another name.')
        self.name, self.kind = tidy_name(name), kind
        self._reader, self._earlier = copy(reader), earlier
        self._reader.taught = None  # what the general reader makes of each face is part of the lesson
        self._shown: list[tuple[Picture, Colour]] = []

    def show(self, image: Image, value: int, level: Level = ANY_PHOTO) -> list[str]:
        """Add a picture of one face, and give its faults. Raises `TaughtError` if it is no use at all."""
        if sum(picture.value == value for picture, _ in self._shown) >= MOST_PICTURES[LabelSource.LESSON]:
            raise TaughtError(f"a face has at most {MOST_PICTURES[LabelSource.LESSON]} pictures")
        box, others = _find_the_die(self._reader, image, level)
        evidence = examined(self._reader.detector, image, box, level)
        look = evidence.steadiest
        # A speck of dust looks like a face's mark, but has no die round it.
        if look.shapes[Shape.NO_DIE] > 0.9 or look.outline < _LEAST_OUTLINE * (0.25 + look.shapes[Shape.NO_DIE]):
            raise TaughtError("no die was found in it")
        picture = picture_of(self._reader.detector, evidence, self.kind, value, LabelSource.LESSON)
        faults = _faults(look, picture)
        # The person was asked to look straight down, so the likeliest top is taken, with a warning.
        self._shown.append((replace(picture, top_is_clear=True), name_colour(look)[0]))
        return [*faults, *["it shows several dice, and the one nearest the middle was used"] * bool(others)]

    @property
    def latest(self) -> tuple[Picture, Colour] | None:
        return self._shown[-1] if self._shown else None

    def take_back(self) -> None:
        self._shown.pop()

    @property
    def die(self) -> TaughtDie:
        if not self._shown:
            raise TaughtError(f'Nothing was taught: there is no usable picture of "{self.name}".')
        colour = Counter(colour for _, colour in self._shown).most_common(1)[0][0]
        fresh = TaughtDie(Label(self.name, self.kind, colour), tuple(picture for picture, _ in self._shown))
        if not (earlier := self._earlier):
            return fresh
        label = replace(earlier.label, name=self.name, colour=colour, whole_set=False)
        return TaughtDie(label, (*_not_replaced(earlier, fresh), *fresh.pictures))

    def looks_like(self) -> list[int]:
        """The other faces that the latest picture cannot be told from."""
        shown = TaughtDie(Label(self.name, self.kind, Colour.WHITE), tuple(picture for picture, _ in self._shown))
        return _look_alikes(shown, self._shown[-1][0])

    def is_another_die(self) -> bool:
        """Whether the latest picture looks like none of those before it."""
        *before, latest = (picture.vectors.look for picture, _ in self._shown)
        return bool(before) and max(each @ latest for each in before) < _ANOTHER_DIE

    def review(self) -> list[str]:
        """Faults of the die as a whole."""
        die, faults = self.die, []
        pictures = [each for each in die.pictures if each.origin is LabelSource.LESSON]
        if die.entry.missing:
            faults.append(f"missing {self._faces(die.entry.missing)}: there is no picture")
        kinds = Counter(each.seen_as.kind for each in pictures if each.seen_as not in (Shape.NO_DIE, Shape.ODD))
        for kind, times in kinds.items():
            if times > len(pictures) / 2 and {kind, self.kind} not in ({kind}, {Kind.D10, Kind.D100}):
                faults.append(f"it looks like a {kind.words}, not a {self.kind.words}: check its kind")
        whole = {each.value for each in pictures if each.seen_as is not Shape.D4 or len(each.windows) == 3}
        if self.kind is Kind.D4 and (hidden := sorted({each.value for each in pictures} - whole)):
            faults.append(f"a side is hidden on {self._faces(hidden)}; look straight down at the tip")
        for pair in sorted({(*sorted((x.value, other)),) for x in pictures for other in _look_alikes(die, x)}):
            faults.append(f"{self._faces(list(pair))} look alike, so the tower may ask which it is")
        for each in () if die.entry.traits.illegible else pictures:
            if each.guess and each.guess.sure and each.guess.kind is self.kind and each.guess.value != each.value:
                faults.append(
                    f"a picture of {self._faces([each.value])} seems to show {self._faces([each.guess.value])}"
                )
        usual = unit(np.median([each.vectors.look for each in pictures], axis=0))
        if stray := sorted({each.value for each in pictures if each.vectors.look @ usual < _ANOTHER_DIE}):
            faults.append(f"the colour is not the same on {self._faces(stray)}: it may be another die")
        return faults

    def _faces(self, values: list[int]) -> str:
        *first, last = map(self.kind.printed, values)
        return f"faces {', '.join(first)} and {last}" if first else f"face {last}"


def absorb_met(gallery: Gallery, die: TaughtDie) -> TaughtDie:
    """`die` has just been taught. One that the tower has met in play, and that looks just like it, becomes it."""
    with gallery.changing():
        met, own = [], die.entry
        for label, traits in gallery.entries():
            is_alike = label.kind is own.label.kind and (traits.looks @ own.traits.looks.T).max() >= SAME_DIE
            other = gallery.find(label.name) if is_alike and is_numbered(label.name) else None
            if other and label.id != own.label.id and any(_is_in(each, die) for each in other.pictures):
                die = joined(die, replace(other, pictures=_not_replaced(other, die)))
                met.append(label.name)
        return gallery.put(die, absorbed=met) if met else die


def _not_replaced(old: TaughtDie, new: TaughtDie) -> tuple[Picture, ...]:
    """The old pictures of other values, without any from play that the lesson shows to be wrong."""
    others = [each for each in old.pictures if each.value not in new.entry.traits.values]
    return tuple(each for each in others if each.origin is LabelSource.LESSON or not _is_in(each, new))


def _is_in(picture: Picture, die: TaughtDie) -> bool:
    return bool(matches_of(picture, [die], PLAINLY_MATCHES))


def _look_alikes(die: TaughtDie, picture: Picture) -> list[int]:
    others = replace(die, pictures=tuple(each for each in die.pictures if each.value != picture.value))
    return sorted({each.picture.value for each in matches_of(picture, [others], _SAME_MARKS)})


def _find_the_die(reader: Reader, image: Image, level: Level) -> tuple[Box, int]:
    """The place of the die that a photo was taken of, and how many others are in view."""
    height, width = image.shape[:2]
    read = [die.box for die in reader.read(image, level)]
    # A die of an odd shape may have no reading, while a speck of dust has one.
    things = [each.steadiest for each in reader.detector.examine(image, reader.proposals(image), level)]
    unread = [each.box for each in things if each.shapes[Shape.NO_DIE] < 0.2]
    unread = [box for box in unread if all(math.dist(box.centre, each.centre) > box.size / 2 for each in read)]
    side = round(min(height, width) * 0.7)
    found = [*read, *unread] or reader.find(image) or [Box.around((width / 2, height / 2), side, side)]
    found = [each for each in found if each.size > max(box.size for box in found) * 0.6]
    return min(found, key=lambda each: math.dist(each.centre, (width / 2, height / 2))), len(found) - 1


def _faults(look: Prediction, picture: Picture) -> list[str]:
    middle = picture.pixels[42:102, 42:102]
    grey = cv2.cvtColor(middle, cv2.COLOR_BGR2GRAY).astype(np.float32)
    fine, medium, coarse = (cv2.GaussianBlur(grey, (0, 0), sigma) for sigma in (0.8, 1.6, 5))
    sharpness = np.std(fine - medium) / (np.std(medium - coarse) + 1e-3)
    has_a_top, small = look.shape not in (Shape.NO_DIE, Shape.ODD, Shape.D4), look.size < SMALL_BELOW
    faults = {
        f"the die is only {look.size:.0f} pixels wide; move closer": small,
        "the die is cut off by the edge": look.beyond > _CUT_OFF_FROM,
        "it is too dark; add light": np.quantile(middle, 0.99) < _DARK_BELOW,
        UNCLEAR_TOP: not picture.top_is_clear,
        "it is blurred": sharpness < _BLURRED_BELOW and not small,
        "its marks are too faint": np.std(fine - coarse) < _FAINT_BELOW,
        "the die is seen from the side; look straight down at it": has_a_top
        and -look.top_face.normal[2] < _SLANTED_FROM,
    }
    return [fault for fault, holds in faults.items() if holds]
