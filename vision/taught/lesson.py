"""Learns a die from pictures of its faces, and says what is wrong with them."""

import math
from collections import Counter
from copy import copy
from itertools import combinations

import cv2
import numpy as np

from engine.kinds import Colour, Kind
from vision.detection.colours import name_colour
from vision.detection.finding import Proposal
from vision.detection.labels import Shape
from vision.detection.posing import Prediction
from vision.die import SURE_FROM, Box, Die, Image
from vision.geometry.level import ANY_PHOTO, STEEPEST, Level
from vision.reader import Reader
from vision.taught.die import MAX_TAUGHT_PICTURES, TaughtDie, TaughtError, tidy_name
from vision.taught.matcher import CLEAR_LEAD, FLAWLESS, RESEMBLES, Matcher
from vision.taught.recogniser import CUT_OFF_FROM
from vision.taught.template import MOST_TINT, Probe, Template, is_usual, tints

SMALL_BELOW = 45
"""Pixels across the die."""
UNCLEAR_TOP = "it is not clear which face is on top"
_DARK_BELOW = 40
_FAINT_BELOW = 2.5
_BLURRED_BELOW = 0.2
_SLANTED_FROM = math.cos(math.radians(STEEPEST))


class Lesson:
    """The pictures of one die so far. Faces that are shown again replace those of the `earlier` lesson."""

    def __init__(self, reader: Reader, name: str, kind: Kind, earlier: TaughtDie | None = None) -> None:
        if earlier and earlier.kind is not kind:
            raise TaughtError(f'"{earlier.name}" is a {earlier.kind.words}. Forget it first, or choose another name.')
        self.name, self.kind = tidy_name(name), kind
        self._reader, self._earlier = copy(reader), earlier
        self._reader.taught = None  # what the general reader makes of each face is part of the lesson
        self._shown: list[tuple[Template, Colour]] = []

    def show(self, image: Image, value: int, level: Level = ANY_PHOTO) -> list[str]:
        """Add a picture of one face, and give its faults. Raises `TaughtError` if it is no use at all."""
        if sum(template.value == value for template, _ in self._shown) >= MAX_TAUGHT_PICTURES:
            raise TaughtError(f"a face has at most {MAX_TAUGHT_PICTURES} pictures")
        prediction, reading, others = _find_the_die(self._reader, image, level)
        read_as = reading.value if reading and reading.sure and reading.kind is self.kind else None
        template = Template.of(prediction, self.kind, value, read_as)
        self._shown.append((template, name_colour(prediction)[0]))
        faults = _faults(prediction, template)
        if others:
            faults.append("it shows several dice, and the one nearest the middle was used")
        return faults

    @property
    def latest(self) -> tuple[Template, Colour] | None:
        return self._shown[-1] if self._shown else None

    def take_back(self) -> None:
        self._shown.pop()

    @property
    def die(self) -> TaughtDie:
        if not self._shown:
            raise TaughtError(f'Nothing was taught: there is no usable picture of "{self.name}".')
        fresh = [template for template, _ in self._shown]
        values = {each.value for each in fresh}
        kept = [each for each in self._earlier.templates if each.value not in values] if self._earlier else []
        colour = Counter(colour for _, colour in self._shown).most_common(1)[0][0]
        return TaughtDie(self.name, self.kind, colour, tuple(sorted(kept + fresh, key=lambda each: each.value)))

    def looks_like(self) -> list[int]:
        """The other faces that the latest picture cannot be told from."""
        latest = self._shown[-1][0]
        return _look_alikes(Matcher([template for template, _ in self._shown]), latest)

    def review(self) -> list[str]:
        """Faults of the die as a whole."""
        die, faults = self.die, []
        matcher = die.matcher
        if die.missing:
            faults.append(f"missing {self._faces(die.missing)}: there is no picture")
        shapes = [each.seen_as for each in die.templates]
        if others := [each.kind for each in shapes if is_usual(each, None) and not is_usual(each, self.kind)]:
            kind, times = Counter(others).most_common(1)[0]
            if times > len(shapes) / 2:
                faults.append(f"it looks like a {kind.words}, not a {self.kind.words}: check its kind")
        if matcher.partly_shown:
            faults.append(f"a side is hidden on {self._faces(matcher.partly_shown)}; look straight down at the tip")
        pairs = {frozenset((each.value, other)) for each in die.templates for other in _look_alikes(matcher, each)}
        for pair in combinations(self.kind.faces, 2):
            if frozenset(pair) in pairs:
                faults.append(f"{self._faces(list(pair))} look alike, so the tower may ask which it is")
        for each in die.templates if die.legible else ():
            if each.read_as is not None and each.read_as != each.value:
                faults.append(f"a picture of {self._faces([each.value])} seems to show {self._faces([each.read_as])}")
        if faint := sorted({each.value for each in die.templates if matcher.contrast(each) < _FAINT_BELOW}):
            faults.append(f"the marks are too faint or blurred on {self._faces(faint)}")
        colours = tints(np.array([each.body for each in die.templates]))
        apart = np.linalg.norm(colours - np.median(colours, axis=0), axis=1)
        if stray := sorted({each.value for each, far in zip(die.templates, apart > MOST_TINT, strict=True) if far}):
            faults.append(f"the colour is not the same on {self._faces(stray)}: it may be another die")
        return faults

    def _faces(self, values: list[int]) -> str:
        *first, last = map(self.kind.printed, values)
        return f"faces {', '.join(first)} and {last}" if first else f"face {last}"


def prediction_at(reader: Reader, image: Image, box: Box, level: Level = ANY_PHOTO) -> Prediction:
    def examined(proposal: Proposal) -> Prediction:
        return reader.detector.examine(image, [proposal], level, careful=True)[0].steadiest

    seen = examined(place := Proposal.of(box))
    if seen.shapes[Shape.NO_DIE] > 0.5:  # on an odd shape, only the mark may have been found
        seen = min(seen, examined(place._replace(size=place.size * 2)), key=lambda each: each.shapes[Shape.NO_DIE])
    # Among unknown marks the networks may take part of a d4 for the whole. Its patch of colour shows that.
    whole, patch = Probe.of(seen).outlined() if seen.shape is Shape.D4 else None, seen.patch
    if whole and (size := whole.size / patch.scale) > seen.size * 1.25:
        x, y = (whole.centre / patch.scale + patch.origin).tolist()
        return examined(Proposal(x, y, size, 1))
    return seen


def has_clear_top(prediction: Prediction) -> bool:
    """A side face that was learned as the top would give wrong numbers ever after. An odd shape is learned whole."""
    return not is_usual(prediction.shape, None) or prediction.top_share >= SURE_FROM * prediction.tops.sum()


def _find_the_die(reader: Reader, image: Image, level: Level) -> tuple[Prediction, Die | None, int]:
    """The die that a photo was taken of, its reading if it has one, and how many others are in view."""
    height, width = image.shape[:2]
    readings = {die.box: die for die in reader.read(image, level)}
    # A die of an odd shape may have no reading, while a speck of dust has one.
    things = [each.steadiest for each in reader.detector.examine(image, reader.proposals(image), level)]
    unread = [each.box for each in things if each.shapes[Shape.NO_DIE] < 0.2]
    unread = [box for box in unread if all(math.dist(box.centre, read.centre) > box.size / 2 for read in readings)]
    if found := [*readings, *unread] or reader.find(image):
        largest = max(each.size for each in found)
        found = [each for each in found if each.size > largest * 0.6]
        nearest = min(found, key=lambda each: math.dist(each.centre, (width / 2, height / 2)))
        return prediction_at(reader, image, nearest, level), readings.get(nearest), len(found) - 1
    side = round(min(height, width) * 0.7)
    guess = prediction_at(reader, image, Box((width - side) // 2, (height - side) // 2, side, side), level)
    if guess.shapes[Shape.NO_DIE] > 0.5:
        raise TaughtError("no die was found in it")
    return guess, None, 0


def _faults(prediction: Prediction, template: Template) -> list[str]:
    grey = cv2.cvtColor(template.pixels[42:102, 42:102], cv2.COLOR_BGR2GRAY).astype(np.float32)
    fine, middle, coarse = (cv2.GaussianBlur(grey, (0, 0), sigma) for sigma in (0.8, 1.6, 5))
    sharpness = np.std(fine - middle) / (np.std(middle - coarse) + 1e-3)
    usual = is_usual(prediction.shape, None) and prediction.shape is not Shape.D4
    small = prediction.size < SMALL_BELOW
    faults = {
        f"the die is only {prediction.size:.0f} pixels wide; move closer": small,
        "the die is cut off by the edge": prediction.beyond > CUT_OFF_FROM,
        "it is too dark; add light": np.quantile(template.pixels[42:102, 42:102], 0.99) < _DARK_BELOW,
        UNCLEAR_TOP: not has_clear_top(prediction),
        "it is blurred": sharpness < _BLURRED_BELOW and not small,
        "the die is seen from the side; look straight down at it": usual
        and -prediction.top_face.normal[2] < _SLANTED_FROM,
    }
    return [fault for fault, holds in faults.items() if holds]


def _look_alikes(matcher: Matcher, template: Template) -> list[int]:
    matches = matcher.matches(template.probe)
    own = next((match for match in matches if match.value == template.value), None)
    if not own:
        return []
    rivals = [match for match in matches if match is not own and RESEMBLES.passes(match)]
    if matcher.tetrahedron:  # there a lead is a ratio of misfits, and a picture fits itself exactly
        return [match.value for match in rivals if FLAWLESS.passes(match)]
    return [match.value for match in rivals if matcher.lead(template.probe, own, match) < CLEAR_LEAD]
