"""Step 1: where in a frame there may be dice."""

import math
import statistics
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np

from vision.detection.labels import Shape, Spot
from vision.detection.models import Models, Network, sigmoid
from vision.detection.posing import pose
from vision.die import Box, Image
from vision.geometry.crops import FINDER_CELL, Crop, shrunk

WIDTH, TALL_WIDTH, LONGEST = 256, 224, 512
"""A frame is shrunk to these for the finder, which then sees a die 1/30 of its width. Tall frames cost more."""
LEAST, USUAL = 7, 36
"""The finder is at its best with dice between these widths, in its own pixels. It knows them up to 80."""
PYRAMID, FINE_PYRAMID = 2.5, 1.58
"""Each level of an image pyramid is this many times smaller than the last. The second is for a thorough search."""
NEARER, NEAREST = 1.5, 2.5
"""Zooms: for a frame that shows only tiny dice, and for a large photo that still shows none."""
LEAST_SCORE, FOUND_FROM, LIKELY_SCORE = 0.2, 0.35, 0.6
DEFAULT_SCORE = 0.73
"""For a place that a caller asks about. It is just short of the score at which a place is always reported."""
SMALLEST = 20
"""In the frame's pixels. Two motes of dust this close together look just like a die."""
MAX_DICE = 100
_MARGIN = 16  # round a small level of the pyramid, since a die may fill it
_STRIDE = 32  # the finder takes sides that are multiples of this
_TALL_FROM = 0.8  # height over width
_TINY, _SEVERAL = 1.35 * LEAST, 3
"""Dice under this width are searched for again, nearer. Among this many dice of the usual size, none is huge."""
_SAME_SIZE, _SAME_PLACE = 1.5, 0.4
"""Two proposals are one if their sizes are within this factor, and their centres within this share of a die."""
_SMALLEST_MARK, _PLAIN_SCORE = 0.1, 0.5
"""A die's marks are at least this share of its width, and score under this."""
_TOUCHING, _CLOSE_REACH = 1.1, 1.4
"""In dice: the distance between the centres of two that touch, and how far round them a closer search reaches."""
_CROWDED_BELOW = 24
"""Dice that touch may share one peak if they are under this width, in the finder's pixels."""
_HEAP, _LEAST_IN_A_HEAP = 5, 0.12
"""This many touching pairs make a heap, in which a die may score this low."""
_CLOSE_DIE = 32
"""The width of a die whose neighbours are searched for, in the finder's pixels."""
_PEEPS_FROM, _PEEPING_SIZE, _OWN_PLACE, _SHADOW_FROM = 0.25, 0.8, 0.3, 0.2
"""A die that peeps from behind another has at least this score, and this size and distance in dice. It is taken for a
shadow if the poser gives this chance that it is no die."""
_NUMERALS_A_DIE = 2.4  # a die's width, in widths of its numeral
_BOX_SHARE = 0.88  # of the circle round a die


class Proposal(NamedTuple):
    x: float
    y: float
    size: float
    """The width of the circle round the die."""
    score: float

    @classmethod
    def of(cls, box: Box, score: float = DEFAULT_SCORE) -> "Proposal":
        return cls(*box.centre, max(box.size, 4) / _BOX_SHARE, score)

    @property
    def widened(self) -> "Proposal":
        """Where the die would be, if this were only its numeral."""
        return self._replace(size=self.size * _NUMERALS_A_DIE)

    @property
    def narrowed(self) -> "Proposal":
        """Where the die would be, if this were its cup or its shadow."""
        return self._replace(size=self.size / FINE_PYRAMID)

    @property
    def box(self) -> Box:
        return Box.around(self[:2], side := self.size * _BOX_SHARE, side)

    @property
    def crop(self) -> Crop:
        return Crop(np.array(self[:2]), self.size)

    def repeats(self, other: "Proposal") -> bool:
        small, large = sorted((self.size, other.size))
        return large < small * _SAME_SIZE and math.dist(self[:2], other[:2]) < large * _SAME_PLACE

    def holds(self, other: "Proposal") -> bool:
        return math.dist(self[:2], other[:2]) < self.size / 2

    def suppresses(self, other: "Proposal") -> bool:
        """Whether the other may be one of its marks. One that is likely, or far smaller, may be a die in a tray."""
        is_mark_sized = self.size * _SMALLEST_MARK < other.size < self.size / _SAME_SIZE
        return is_mark_sized and other.score < min(self.score, _PLAIN_SCORE) and self.holds(other)

    def is_part_or_group(self, others: Sequence["Proposal"]) -> bool:
        """Whether it is a small thing within one of the others, or lies round several likely ones."""
        held = sum(x.score > LIKELY_SCORE and x.size < self.size / 2 and self.holds(x) for x in others)
        return held >= _SEVERAL or any(each.suppresses(self) for each in others)


def propose(image: Image, finder: Network, zoom: float = 1) -> list[Proposal]:
    """The likeliest first. A small one may lie within a large one: only a closer look can tell which is the die."""
    fine = _for_finder(image, zoom)
    step = image.shape[1] / fine.shape[1]
    found = [each for each in _peaks(fine, 0, image, finder) if each.size > max(SMALLEST, LEAST * step)]
    sizes = [each.size / step for each in found if each.score > LIKELY_SCORE]
    if len(sizes) < _SEVERAL or statistics.median(sizes) > USUAL:
        found += _larger(fine, PYRAMID, image, finder)
    likely = [each for each in found if each.score > LIKELY_SCORE]
    if zoom == 1 and step > 1 and statistics.median([each.size for each in likely] or [0]) < _TINY * step:
        return propose(image, finder, NEARER)
    return _distinct(found + _in_huddles(image, likely, step, finder))


def propose_thoroughly(image: Image, finder: Network, dice: Sequence[Proposal]) -> list[Proposal]:
    """A search at more scales. A large photo is also searched for distant dice, unless these `dice` are near."""
    is_large = image.shape[1] > NEAREST**2 * WIDTH
    distant = propose(image, finder, NEAREST) if is_large and are_distant(image, dice) else []
    return _distinct(distant + _larger(_for_finder(image, 1), FINE_PYRAMID, image, finder))


def are_distant(image: Image, dice: Sequence[Proposal]) -> bool:
    """Whether all of them are so small that the usual search may have missed others."""
    return all(each.size < image.shape[1] * (LEAST + 1) / WIDTH for each in dice)


def _for_finder(image: Image, zoom: float) -> Image:
    height, width = image.shape[:2]
    return shrunk(image, min((WIDTH if height < _TALL_FROM * width else TALL_WIDTH) / width, LONGEST / height) * zoom)


def _larger(level: Image, factor: float, image: Image, finder: Network) -> list[Proposal]:
    """Dice that are too large for this level, from the levels above it."""
    found = []
    while min(level.shape[:2]) > USUAL * 1.25:
        level = shrunk(level, 1 / factor)
        least = 2 * LEAST * image.shape[1] / level.shape[1]
        found += [each for each in _peaks(level, _MARGIN, image, finder) if each.size > least]
    return found


def _in_huddles(image: Image, likely: Sequence[Proposal], step: float, finder: Network) -> list[Proposal]:
    """Dice that touch may share one peak, if they are small or many. So that part is searched again, nearer."""
    small = [each for each in likely if each.size < USUAL * step]
    gaps = {(a, b): math.dist(a[:2], b[:2]) * 2 / (a.size + b.size) for a, b in combinations(small, 2)}
    pairs = [pair for pair, gap in gaps.items() if _SAME_PLACE < gap < _TOUCHING]
    is_heap = len(pairs) >= _HEAP
    pairs = [pair for pair in pairs if is_heap or max(each.size for each in pair) < _CROWDED_BELOW * step]
    if not pairs or step < 1.3:
        return []
    huddled = [each for pair in pairs for each in pair]
    peaks = search_closer(image, huddled, NEARER / step, finder, _LEAST_IN_A_HEAP if is_heap else FOUND_FROM)
    # Every die in a heap scores low, so that says little against it.
    found = [each._replace(score=max(each.score, FOUND_FROM)) for each in peaks]
    return [each for each in found if not any(map(each.repeats, likely))]


def search_closer(
    image: Image, dice: Sequence[Proposal], scale: float, finder: Network, least: float
) -> list[Proposal]:
    """Runs the finder on just the part of the image round these dice, resized by `scale`."""
    places = np.array(dice)
    reach = places[:, 2, None] * _CLOSE_REACH
    left, top = np.maximum((places[:, :2] - reach).min(axis=0), 0).astype(int).tolist()
    right, bottom = (places[:, :2] + reach).max(axis=0).astype(int).tolist()
    part = image[top:bottom, left:right]
    peaks = _peaks(shrunk(part, scale), 0, part, finder, least) if part.size else []
    return [Proposal(x + left, y + top, size, score) for x, y, size, score in peaks]


def with_neighbours(image: Image, places: Sequence[Proposal], models: Models) -> list[Proposal]:
    """The dice at these places, and those that touch them or peep from behind them, which are searched for close up."""
    dice = [each for each in places if not any(big.suppresses(each) for big in places)]
    plain = {each: each.box for each in dice if each.score > _PLAIN_SCORE}
    peaks = [
        near._replace(size=max(near.size, die.size * _PEEPING_SIZE))  # the finder measures only the part that shows
        for die in plain
        for near in (*filter(die.suppresses, places), *_peaks_round(die, image, models.finder))
    ]
    found = _distinct([each for each in peaks if not each.box.among(plain.values(), _OWN_PLACE)])
    # To the finder, a die's shadow looks much like a dark die behind it.
    looks = zip(found, pose(image, [each.crop for each in found], models.poser), strict=True)
    solid = [(each, look) for each, look in looks if look.shapes[Shape.NO_DIE] < _SHADOW_FROM]
    near = [each for each, look in solid if not look.box.among(plain.values(), _OWN_PLACE)]
    return [each for each in dice if not each.box.among((x.box for x in near), _OWN_PLACE)] + near


def _peaks_round(die: Proposal, image: Image, finder: Network) -> list[Proposal]:
    peaks = search_closer(image, [die], _CLOSE_DIE / die.size, finder, _PEEPS_FROM)
    return [each for each in peaks if math.dist(each[:2], die[:2]) < die.size]


def _distinct(found: Sequence[Proposal]) -> list[Proposal]:
    kept: list[Proposal] = []
    for proposal in sorted(found, key=lambda each: -each.score)[: MAX_DICE * 2]:
        if not any(proposal.repeats(other) for other in kept):
            kept.append(proposal)
    return kept[:MAX_DICE]


def _peaks(level: Image, margin: int, image: Image, finder: Network, least: float = LEAST_SCORE) -> list[Proposal]:
    height, width = level.shape[:2]
    below, beside = margin + -(height + 2 * margin) % _STRIDE, margin + -(width + 2 * margin) % _STRIDE
    padded = cv2.copyMakeBorder(level, margin, below, margin, beside, cv2.BORDER_REPLICATE)
    spots = finder(padded[None])[0][0, margin // FINDER_CELL :, margin // FINDER_CELL :]
    spots = spots[: math.ceil(height / FINDER_CELL), : math.ceil(width / FINDER_CELL)]
    scores = sigmoid(spots[..., Spot.SCORE] - Spot.COLD)
    rows, columns = np.nonzero((scores >= cv2.dilate(scores, np.ones((3, 3), np.uint8))) & (scores > least))
    peaks = spots[rows, columns]
    sizes = np.exp(peaks[:, Spot.LOG_SIZE]) * FINDER_CELL
    centres = (np.column_stack([columns, rows]) + 0.5) * FINDER_CELL + peaks[:, Spot.OFFSET] * sizes[:, None]
    scales = np.array([image.shape[1] / width, image.shape[0] / height])
    numbers = np.column_stack([centres * scales - 0.5, sizes * scales.mean(), scores[rows, columns]])
    return [Proposal(*each) for each in numbers.tolist()]
