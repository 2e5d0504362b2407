"""Watches thumbnails for hands, shadows and small moving things, so that the reader need not run on most frames."""

import math

import cv2
import numpy as np

from vision.die import Box, Image
from vision.tracking import thumbs
from vision.tracking.change import Change
from vision.tracking.floor import Floor
from vision.tracking.throw import Array, Frame, Point
from vision.tracking.thumbs import SPECK

FIRST_GUESS = 12
"""A die's width in thumbnail pixels, until one has been read."""
BUMP_SHARE = 0.01
RESTLESS_AFTER = 5.0
"""Seconds after which a spot that never stops moving is no longer taken for a die."""
LONGEST_STUTTER = 0.21


class Scene:
    """After each `update`, its attributes describe that frame. Places are in the frame's own pixels."""

    def __init__(self, frame: Frame) -> None:
        self._last = thumbs.thumbnail(frame.image)
        self._floor = Floor(self._last)
        self._scale = self._last.shape[1] / frame.image.shape[1]
        self._nothing = np.zeros(self._last.shape[:2], np.uint8)
        self._hands = self._moving = self._nothing
        self._restless = np.zeros(self._nothing.shape, np.float32)
        self._time = self._fresh_at = frame.time
        self._moved_at = self._stuttered_at = -math.inf
        self._was_calm = self._was_cut = True
        self._stutter = 0.0
        self.die_size = FIRST_GUESS / self._scale
        self.movers: list[Point] = []
        """Die-sized things that move by themselves."""
        self.stopped: list[Point] = []
        """Small things with sharp edges that were not there before, and have just stopped moving."""
        self.shift: Point = (0, 0)
        """How far the whole picture has just moved."""
        self.settled = False
        """Something has just come to rest."""

    @property
    def has_hands(self) -> bool:
        return bool(cv2.countNonZero(self._hands))

    @property
    def calm(self) -> bool:
        return self._moving is self._nothing and not cv2.countNonZero(self._floor.in_front)

    @property
    def brightness(self) -> float:
        """The table's, as it would be with no hand or shadow in the way."""
        return float(np.median(self._floor.picture[::9, ::9].max(axis=2)))

    @property
    def stutter(self) -> float:
        """For how many seconds the video has lately been repeating frames in mid-movement."""
        return self._stutter if self._time - self._stuttered_at < 1 else 0

    def update(self, frame: Frame) -> None:
        now = thumbs.thumbnail(frame.image)
        elapsed, self._time = frame.time - self._time, frame.time
        was_moving, self._was_calm = self._moving is not self._nothing, self.calm
        floor, changed = self._floor.picture, thumbs.differing(self._floor.picture, now)
        if cv2.countNonZero(changed) >= SPECK:
            floor = thumbs.relit(floor, now, self._floor.in_front)
            changed = thumbs.differing(floor, now)
        self.movers, self.stopped, self.shift, self.settled = [], [], (0, 0), False
        quiet = cv2.countNonZero(changed) < SPECK
        self._moving = self._nothing if quiet and self._was_calm else self._movement(now)
        if self._moving is self._nothing:
            self.settled = was_moving
            if was_moving and self._was_cut:  # nothing on a table arrives and stops within one frame
                floor, quiet = now, True
        self._was_cut = self._was_calm
        die_width = self.die_size * self._scale
        if quiet:
            self._floor.clear(floor)
            self._hands = self._nothing
        else:
            floor, changed = self._floor.uncovered(*self._realigned(floor, changed, now), now)
            self._sort_out(Change(floor, changed, now, die_width), elapsed)
        if self.calm:
            if not self._was_calm:
                self._floor.clear(now)  # or the faint traces of whatever has passed would pile up in it
            self._floor.remember(die_width)
        self._restless = np.maximum(self._restless - elapsed / 3, 0)
        self._last = now

    def hand_on(self, box: Box, times: float = 1.2) -> bool:
        """`times` widens the box. A small box may be one numeral of a die, so it counts as a die's width."""
        return bool(self._hands[self._window(box, times * max(self.die_size / max(box.size, 1), 1))].any())

    def holds(self, box: Box, dice: list[Box]) -> bool:
        """Whether a hand is round this die. Others of `dice` beside it say nothing either way."""
        if not self.has_hands:
            return False
        around = self._ring(box)
        for other in dice:
            around[self._window(other, 1.1)] = False
        return bool(np.count_nonzero(self._hands[around]) > 0.25 * around.sum()) if around.any() else self.hand_on(box)

    def ground(self, box: Box) -> Array:
        """The colour round a die."""
        ring = self._ring(box)
        return np.median(self._last[ring] if ring.any() else self._last.reshape(-1, 3), axis=0)

    def shows(self, ground: Array, box: Box) -> bool:
        """Whether there is only ground of this colour in the box."""
        inside = self._window(box, 0.6)
        return not self._floor.in_front[inside].any() and thumbs.resembling(self._last[inside], ground) > 0.8

    def _window(self, box: Box, times: float) -> tuple[slice, slice]:
        (x, y), reach = np.multiply(box.centre, self._scale).tolist(), max(box.size * self._scale * times / 2, 1)
        rows, columns = (slice(max(round(at - reach), 0), max(round(at + reach), 0)) for at in (y, x))
        return rows, columns

    def _ring(self, box: Box) -> Array:
        ring = np.zeros(self._nothing.shape, bool)
        ring[self._window(box, 1.9)] = True
        ring[self._window(box, 1.2)] = False
        return ring

    def _movement(self, now: Image) -> Array:
        last = thumbs.relit(self._last, now, self._floor.in_front)
        moving = cv2.bitwise_or(thumbs.differing(last, now), thumbs.differing(now, last))
        if cv2.countNonZero(moving) < SPECK:
            if cv2.norm(now, self._last, cv2.NORM_INF) > thumbs.NOISE:
                self._fresh_at = self._time
            return self._nothing
        gap = self._time - self._moved_at
        if self._moving is self._nothing and self._fresh_at == self._moved_at and gap < LONGEST_STUTTER:
            self._stutter, self._stuttered_at = max(gap, self.stutter), self._time
        self._moved_at = self._fresh_at = self._time
        return moving

    def _realigned(self, floor: Image, changed: Array, now: Image) -> tuple[Image, Array]:
        count = cv2.countNonZero(changed)
        shift = count > BUMP_SHARE * changed.size and self._moving is not self._nothing
        if shift and (by := thumbs.shift_between(floor, now)):
            moved = thumbs.shifted(floor, by, beyond=now)
            still_changed = thumbs.differing(moved, now)
            upset = cv2.countNonZero(cv2.subtract(still_changed, cv2.dilate(changed, thumbs.NEIGHBOURS)))
            if cv2.countNonZero(still_changed) < count / 2 and upset < count / 10:  # a bump moves everything
                self.shift = (by[0] / self._scale, by[1] / self._scale)
                return moved, still_changed
        return floor, changed

    def _sort_out(self, change: Change, elapsed: float) -> None:
        things, moving = change.things, cv2.dilate(self._moving, thumbs.NEIGHBOURS) > 0
        stirring = things.total(moving & (self._restless < RESTLESS_AFTER)) >= SPECK
        die_like, has_come = change.dice()
        self.movers, self.stopped = (
            [(x, y) for x, y in (things.centres[each & ~things.at_edge] / self._scale).tolist()]
            for each in (die_like & stirring, has_come & ~stirring)
        )
        self._restless[moving] += elapsed * 4 / 3
        np.minimum(self._restless, RESTLESS_AFTER + 1, out=self._restless)
        rolling = thumbs.mask_of(things.labels, stirring & ~things.large)
        self.settled |= self._floor.take_in(change, self._moving, rolling, elapsed)
        self.settled |= bool((die_like & ~stirring)[1:].any())
        self._hands = thumbs.filled(change.hands) & self._floor.in_front
