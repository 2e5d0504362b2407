"""Watches downscaled frames for hands and for dice that move or stop, so that the reader seldom has to run."""

import math
from collections import deque
from statistics import median_low

import cv2
import numpy as np

from vision.detection.labels import Layer
from vision.detection.segmenting import hands_in, peaks, segment
from vision.die import Array, Box, Image
from vision.geometry.crops import FINDER_CELL
from vision.tracking.background import NEIGHBOURS, Background, differing, downscaled, light_change, warped
from vision.tracking.camera_motion import CameraMotion
from vision.tracking.repeats import Repeats
from vision.tracking.throw import Frame, Point

FIRST_GUESS = 11
"""A die's width in downscaled pixels, until one has been found."""
DRIFT = 1.3
"""The share of a change that the background takes in each second."""
COVER_AFTER, LONGEST_HOLD = 2.5, 120
"""Seconds after which a still hand joins the background, as a mat must, and for which it may then be holding dice."""
NO_DIE = 0.3
"""A chance below which the segmenter has seen none."""
UNLIT = 24
_CELL = np.ones((2 * FINDER_CELL + 1,) * 2, np.uint8)


class Scene:
    """After each `update`, its attributes describe that frame. Places are in the frame's own pixels."""

    def __init__(self, frame: Frame) -> None:
        self._beneath = self._now = now = downscaled(frame.image)
        self._scale = now.shape[1] / frame.image.shape[1]
        self._background, self._repeats, self.camera = Background(now), Repeats(), CameraMotion(self._scale)
        self._layers = segment(now, now, now)
        self._changed = self._stirred = np.zeros(now.shape[:2], np.uint8)
        self._hands = self._cover = self._unseen = np.zeros(self._layers.shape[:2], bool)
        self._empty_at, self._unseen_at = np.full((2, *self._hands.shape), -np.inf)
        self.time, self.elapsed = frame.time, 0.0
        self.die_sizes: deque[int] = deque(maxlen=7)
        self.movers: list[Point] = []
        self.stops: list[Box] = []  # dice that lie still, and that the background lacks
        self.has_hands = self._knows_table = False
        self.hand_at = self.rolled_at = self._hand_moved_at = -math.inf
        """When a hand was last in view, and when there last were movers, before this frame."""
        self.hand_steps: deque[tuple[float, float]] = deque(maxlen=600)  # when hands moved, and by how many dice
        self._hand_middle = (0.0, 0.0)

    @property
    def die_size(self) -> float:
        return median_low(self.die_sizes or [FIRST_GUESS / self._scale])

    @property
    def is_covered(self) -> bool:
        """A hand is in view, or has lain so still that it has joined the background."""
        return self.has_hands or bool(self._cover.any())

    def update(self, frame: Frame, after_gap: bool) -> bool:
        """False for a repeat of the last frame, which is passed over."""
        last, now = self._now, downscaled(frame.image)
        if not after_gap and self._repeats.is_repeat(last, now, frame.time, self.die_size * self._scale):
            return False
        self.rolled_at = self.time if self.movers else self.rolled_at
        self.elapsed, self.time, self._now = frame.time - self.time, frame.time, now
        last = self._aligned(now if after_gap else last)
        self._uncover()
        self._changed, motion = differing(self._background.picture, now), differing(last, now)
        self._stirred = self._changed | motion
        if cv2.countNonZero(self._stirred) > 2 or self.time - max(self.hand_at, self.rolled_at) < 0.5:
            self._layers = segment(self._background.picture, last, now)
        else:
            self._layers[..., : Layer.DIE] = 0
        self._note_hands(stirring := self._cells(motion), after_gap)
        is_lost = self.camera.note(self.time, self._changed & motion, self.has_hands)
        self._layers[..., Layer.MOVING] *= stirring & ~self._hands & (not is_lost)
        self._layers[..., Layer.ARRIVED] *= ~self._hands & (not (is_lost or after_gap))
        self.movers = peaks(self._layers[..., Layer.MOVING], self._scale)
        self.stops = list(map(self.die_at, peaks(self._layers[..., Layer.ARRIVED], self._scale)))
        busy = self._pixels(self._hands | (self._layers[..., Layer.MOVING] > NO_DIE))
        self._background.absorb(now, ~busy, 1 if is_lost or after_gap else self.elapsed * DRIFT)
        self._empty_at[(self._layers[..., Layer.DIE] < NO_DIE) & ~(self._hands | self._cover)] = self.time
        return True

    def absorb(self, box: Box, times: float) -> None:
        """A die that is accounted for, or its going, is no longer news."""
        mask = np.zeros_like(self._changed)
        mask[self._window(box, times, 1)] = 255
        self._background.absorb(self._now, mask & ~self._pixels(self._hands))

    def die_at(self, place: Point) -> Box:
        """Of the usual size."""
        return Box.around(place, side := round(self.die_size), side)

    def is_inside(self, place: Point) -> bool:
        """A die's width from the frame's edges, where the tip of an arm can pass for a die."""
        return bool(min(*place, *(np.divide(self._now.shape[1::-1], self._scale) - place)) > self.die_size)

    def novelty(self, box: Box) -> float:
        """How plainly a die has come here. Beside a hand, mere change may be its shadow."""
        change = self.change(box) if self.time - self.hand_at > 0.3 else 0
        return max(self.chance(Layer.ARRIVED, box), self.chance(Layer.MOVING, box) / 2, change)

    def change(self, box: Box) -> float:
        """The share of it that differs from the background."""
        return _share(self._changed[self._window(box, 0.8, 1)])

    def chance(self, layer: Layer, box: Box) -> float:
        return float(self._layers[(*self._window(box, 0.6), layer)].max(initial=0))

    def empty_at(self, box: Box) -> float:
        """When this place was last seen with no die and no hand."""
        return float(self._empty_at[self._window(box, 0.3)].min(initial=self.time))

    def is_bare(self, box: Box, standing: float) -> bool:
        """`standing` is how plainly its die showed. In the dark everything looks like black felt."""
        is_in_view = self.hand_over(box, 0.9, even_at_rest=True) < 0.1 and not _is_dark(self._now)
        return is_in_view and self.chance(Layer.DIE, box) < max(standing / 2, 0.1)

    def was_unseen(self, box: Box) -> bool:
        """Whether a hand has hidden this place from when the view began until lately."""
        return _share(self._unseen_at[self._window(box, 1)] > self.time - 1.5) > 0.3

    def stirs(self, box: Box) -> bool:
        return bool(self._stirred[self._window(box, 1, 1)].any())

    def hand_over(self, box: Box, times: float, even_at_rest: bool = False) -> float:
        """The share of the box, so many times enlarged, that is a hand."""
        return _share((self._hands | (self._cover & even_at_rest))[self._window(box, times)])

    def _window(self, box: Box, times: float, cell: int = FINDER_CELL) -> tuple[slice, slice]:
        x, y, reach = (each * self._scale / cell for each in (*box.centre, box.size * times / 2))
        rows, columns = (slice(max(int(at - reach), 0), max(int(at + reach) + 1, 0)) for at in (y, x))
        return rows, columns

    def _pixels(self, cells: Array) -> Array:
        """A mask of these cells and their neighbours."""
        mask = cv2.dilate(cells * np.uint8(255), NEIGHBOURS)
        return cv2.resize(mask, self._now.shape[1::-1], interpolation=cv2.INTER_NEAREST)

    def _cells(self, mask: Array) -> Array:
        """Those in or beside the mask."""
        return cv2.resize(cv2.dilate(mask, _CELL), self._hands.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0

    def _aligned(self, last: Image) -> Image:
        """Follows the light and the camera. Gives the last frame as it would look now."""
        now = self._now
        if _is_dark(last) != _is_dark(now) and not 0.5 < (np.median(now) + 3) / (np.median(last) + 3) < 2:
            last, self._background = now, Background(now)  # the light has gone off or come on
        self._background.relight(now, self._changed)
        last = cv2.transform(last, light_change(last, now, self._changed))
        hands = self._pixels(self._hands)
        if (move := self.camera.follow(self._background.picture, now, hands, self.die_size * self._scale)) is None:
            return last
        self._background.warp(move, now)
        unchanged = cv2.erode(~differing(self._background.picture, now), NEIGHBOURS)
        self._background.absorb(now, unchanged, 0.5)  # or each warp would blur it further
        return warped(last, move, now)

    def _uncover(self) -> None:
        """A cover that begins to move off is a hand again."""
        if self._cover.any():
            cover, now = self._pixels(self._cover), self._now
            beneath = cv2.transform(self._beneath, light_change(self._beneath, now, cover | self._changed))
            bared = cover & differing(self._background.picture, now) & ~differing(beneath, now)
            if np.count_nonzero(bared) > 0.05 * cv2.countNonZero(cover):
                self._background.absorb(beneath.astype(np.uint8), cover)
                self._cover = self._cover & False

    def _note_hands(self, stirring: Array, after_gap: bool) -> None:
        hands, ghosts = hands_in(self._layers, self._hands & ~stirring), self._layers[..., Layer.GHOST] > 0.5
        self.has_hands = int(hands.sum()) > 1
        if self.has_hands:
            middle = np.argwhere(hands).mean(axis=0) * FINDER_CELL / self._scale / self.die_size
            step, is_new = math.dist(middle, self._hand_middle), self.time - self.hand_at > 1.5 * self.elapsed
            if step > 0.1 or is_new:
                self.hand_steps.append((self.time, step * (not is_new)))
                self._hand_middle, self._hand_moved_at = middle, self.time
            self.hand_at = self.time
        self._cover = self._cover & (self.time - self.hand_at < LONGEST_HOLD)
        if self.has_hands and self.time - self._hand_moved_at > COVER_AFTER:
            self._beneath = self._beneath if self._cover.any() else self._background.picture
            self._background.absorb(self._now, self._pixels(hands))
            self._cover, self._hand_moved_at = self._cover | hands, self.time
        # Until a hand has come and gone, the first frame may have had one in it.
        self._unseen = ((self._unseen | after_gap) & (hands | self._cover)) | (ghosts & (not self._knows_table))
        self._knows_table |= 0.3 < self.time - self.hand_at < math.inf
        self._hands, self._unseen_at[self._unseen] = hands, self.time


def _is_dark(picture: Image) -> bool:
    return bool(picture[::2, ::2].max() < UNLIT)


def _share(mask: Array) -> float:
    return np.count_nonzero(mask) / max(mask.size, 1)
