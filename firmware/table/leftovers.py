"""What a secret roll leaves in the tray: dice that must not be seen, or taken for a throw in the open."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from engine.kinds import Kind
from vision.die import Box, Die, Image
from vision.tracking import Frame

STILL_SECONDS = 0.4
_MOVED_FROM = 28  # grey levels, in any pixel of a small picture
_COVERED_FROM = 25  # grey levels, in any colour
_MOST = 200


class Lying(NamedTuple):
    kind: Kind
    value: int
    box: Box


class Leftovers:
    def __init__(self) -> None:
        self.in_tray = False
        self.dice: tuple[Lying, ...] = ()
        self.before: Image | None = None
        """The tray as it was before the secret roll."""

    def add(self, dice: Sequence[Die]) -> None:
        self.dice = (*self.dice, *(Lying(die.kind, die.value, die.box) for die in dice))[-_MOST:]

    def holds(self, die: Die) -> bool:
        """Whether this may be a secret die again: uncovered, nudged or half seen."""
        return any(
            _near(die.box, each.box) and (not die.sure or (die.kind, die.value) == (each.kind, each.value))
            for each in self.dice
        )

    def look(self, image: Image, found: Sequence[Box], thrown: Sequence[Die]) -> None:
        """They are gone once the tray holds only dice thrown in the open, and nothing covers their places."""
        others = list(found)
        for die in thrown:
            if nearest := min(others, key=lambda box: math.dist(box.centre, die.box.centre), default=None):
                others.remove(nearest)
        self.dice = tuple(
            each
            for each in self.dice
            if any(_near(box, each.box) for box in others)
            or (not any(_near(die.box, each.box) for die in thrown) and self._is_covered(image, each.box))
        )
        self.in_tray = bool(others or self.dice)

    def _is_covered(self, image: Image, box: Box) -> bool:
        """The place looks neither as it did before, nor like the rest of the picture."""
        window = np.s_[max(box.y, 0) : box.y + box.height, max(box.x, 0) : box.x + box.width]
        if not image[window].size:
            return False
        bare = [image[::8, ::8]]
        if self.before is not None and self.before.shape == image.shape:
            bare.append(self.before[window])
        return all(np.abs(_colour(image[window]) - _colour(each)).max() > _COVERED_FROM for each in bare)


class Stillness:
    """Whether anything has moved lately."""

    def __init__(self) -> None:
        self._rest: Image | None = None
        self._moved_at = -math.inf
        self.still = True

    def see(self, frame: Frame) -> None:
        small = cv2.resize(cv2.resize(frame.image, (320, 240)), (160, 120), interpolation=cv2.INTER_AREA)
        if self._rest is None:
            self._rest = small
        elif cv2.norm(small, self._rest, cv2.NORM_INF) > _MOVED_FROM:
            self._rest, self._moved_at = small, frame.time
        self.still = frame.photo or not 0 <= frame.time - self._moved_at < STILL_SECONDS


def _near(box: Box, other: Box) -> bool:
    return math.dist(box.centre, other.centre) < other.size


def _colour(patch: Image) -> Image:
    return np.median(patch.reshape(-1, 3), axis=0)
