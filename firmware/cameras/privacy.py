"""Watches the tray for a secret roll: when its dice have all stopped, and when they have gone."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from vision.die import Box, Image
from vision.tracking import Frame, Throw

STILL_SECONDS = 0.4
_MOVED_FROM = 28  # grey levels, in any pixel of a small picture
_COVERED_FROM = 25  # grey levels, in any colour
_HAND_SHARE = 0.04  # of the picture


class SecretWatch:
    def __init__(self) -> None:
        self._stillness = Stillness()
        self._last_throw: list[Image] = []
        self._before: Image | None = None
        """The tray as it was before the secret roll."""

    @property
    def settled(self) -> bool:
        return self._stillness.settled

    def thrown_in_open(self, image: Image) -> None:
        self._last_throw = [image]

    def begin(self, image: Image, is_clear: bool) -> None:
        """A picture `is_clear` if it holds no dice of an earlier secret roll."""
        if is_clear:
            self._before = image
        self._stillness = Stillness([image, *self._last_throw])

    def see(self, frame: Frame) -> None:
        self._stillness.see(frame)

    def still_there(self, places: Sequence[Box], found: Sequence[Box], in_open: Throw) -> tuple[list[Box], bool]:
        """The places that may still hold a secret die, and whether any die was `found` that is not of this throw."""
        image, thrown = in_open.image, in_open.dice
        others = list(found)
        for die in thrown:
            if nearest := min(others, key=lambda box: math.dist(box.centre, die.box.centre), default=None):
                others.remove(nearest)
        kept = [
            place
            for place in places
            if any(_near(box, place) for box in others)
            or (not any(_near(die.box, place) for die in thrown) and self._is_covered(image, place))
        ]
        return kept, bool(others)

    def _is_covered(self, image: Image, box: Box) -> bool:
        """The place looks neither as it did before, nor like the rest of the picture."""
        window = np.s_[max(box.y, 0) : box.y + box.height, max(box.x, 0) : box.x + box.width]
        if not image[window].size:
            return False
        bare = [image[::8, ::8]]
        if self._before is not None and self._before.shape == image.shape:
            bare.append(self._before[window])
        return all(np.abs(_colour(image[window]) - _colour(each)).max() > _COVERED_FROM for each in bare)


class Stillness:
    """Whether the tray is at rest and in plain view, so that every die in it has been seen."""

    def __init__(self, uncovered: Sequence[Image] = ()) -> None:
        """`uncovered` are earlier pictures, in which there was probably no hand."""
        self._uncovered = [_small(image) for image in uncovered]
        self._rest: Image | None = None
        self._moved_at = -math.inf
        self._frame: Frame | None = None

    def see(self, frame: Frame) -> None:
        small, self._frame = _small(frame.image), frame
        if self._rest is None:
            self._rest = small
        elif cv2.norm(small, self._rest, cv2.NORM_INF) > _MOVED_FROM:
            self._rest, self._moved_at = small, frame.time

    @property
    def settled(self) -> bool:
        frame, rest = self._frame, self._rest
        if frame is None or rest is None or frame.photo:
            return True
        moving = 0 <= frame.time - self._moved_at < STILL_SECONDS
        return not (moving or (self._uncovered and all(_reaches_in(rest, each) for each in self._uncovered)))


def _small(image: Image) -> Image:
    return cv2.resize(cv2.resize(image, (320, 240)), (160, 120), interpolation=cv2.INTER_AREA)


def _reaches_in(now: Image, earlier: Image) -> bool:
    """Whether something larger than a die has come in from the picture's edge: a hand, with its arm."""
    light = (np.median(now) + 1) / (np.median(earlier) + 1)
    changed = np.abs(now - earlier * light).max(axis=2) > _COVERED_FROM
    _, labels = cv2.connectedComponents(changed.astype(np.uint8))
    at_edge = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
    return bool(np.isin(labels, at_edge[at_edge > 0]).mean() > _HAND_SHARE)


def _near(box: Box, other: Box) -> bool:
    return math.dist(box.centre, other.centre) < other.size


def _colour(patch: Image) -> Image:
    return np.median(patch.reshape(-1, 3), axis=0)
