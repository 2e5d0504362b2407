"""Watches thumbnails for hands, shadows and small moving things, so that the reader need not run on most frames."""

import math

import cv2
import numpy as np

from vision.die import Box, Image
from vision.tracking import thumbs
from vision.tracking.outlines import Change
from vision.tracking.throw import Array, Frame, Point

FIRST_GUESS = 12
"""A die's width in thumbnail pixels, until one has been read."""
SPECK = 3
"""Fewer changed pixels than this are noise."""
ARM_AREA, HAND_AREA, SHADOW_AREA = 4, 12, 3
"""In dice: the least area of a hand that reaches in over the frame's edge, of any other, and of a hand's shadow."""
CRISP = 18
"""Grey levels across an edge that belongs to a thing."""
BUMP_SHARE = 0.01
FURNITURE_AFTER = 4.0
"""Seconds after which something large that does not move is part of the table."""
RESTLESS_AFTER = 5.0
"""Seconds after which a spot that never stops moving is no longer taken for a die."""
LONGEST_STUTTER = 0.21


class Scene:
    """After each `update`, its attributes describe that frame. Places are in the frame's own pixels."""

    def __init__(self, frame: Frame) -> None:
        self._floor = self._under = self._last = thumbs.thumbnail(frame.image)
        self._scale = self._floor.shape[1] / frame.image.shape[1]
        self._nothing = np.zeros(self._floor.shape[:2], np.uint8)
        self._large = self._hands = self._moving = self._covered = self._nothing
        self._restless = np.zeros(self._nothing.shape, np.float32)
        self._still_for = self._restless.copy()
        self._began = self._time = self._fresh_at = frame.time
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
        return self._moving is self._nothing and not cv2.countNonZero(self._large)

    @property
    def brightness(self) -> float:
        """The table's, as it would be with no hand or shadow in the way."""
        return float(np.median(self._floor[::9, ::9].max(axis=2)))

    @property
    def stutter(self) -> float:
        """For how many seconds the video has lately been repeating frames in mid-movement."""
        return self._stutter if self._time - self._stuttered_at < 1 else 0

    def update(self, frame: Frame) -> None:
        now = thumbs.thumbnail(frame.image)
        elapsed, self._time = frame.time - self._time, frame.time
        was_moving, self._was_calm = self._moving is not self._nothing, self.calm
        floor, changed = self._floor, thumbs.differing(self._floor, now)
        if cv2.countNonZero(changed) >= SPECK:
            floor = thumbs.relit(floor, now, self._large)
            changed = thumbs.differing(floor, now)
        self.movers, self.stopped, self.shift, self.settled = [], [], (0, 0), False
        quiet = cv2.countNonZero(changed) < SPECK
        self._moving = self._nothing if quiet and self._was_calm else self._movement(now)
        if self._moving is self._nothing:
            self.settled = was_moving
            if was_moving and self._was_cut:  # nothing on a table arrives and stops within one frame
                floor, quiet = now, True
        self._was_cut = self._was_calm
        if quiet:
            self._floor, self._large, self._hands = floor, self._nothing, self._nothing
            self._still_for[:] = 0
        else:
            self._sort_out(*self._uncovered(*self._realigned(floor, changed, now), now), now, elapsed)
        if not cv2.countNonZero(self._large):
            covered = cv2.countNonZero(self._covered) > SHADOW_AREA * (self.die_size * self._scale) ** 2
            self._under = cv2.copyTo(self._under, self._covered, self._floor.copy()) if covered else self._floor
            self._covered = self._covered if covered else self._nothing
        self._restless = np.maximum(self._restless - elapsed / 3, 0)
        self._last = now

    def hand_on(self, box: Box) -> bool:
        return bool(self._hands[self._window(box, 1.2)].any())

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
        return not self._large[inside].any() and thumbs.resembling(self._last[inside], ground) > 0.8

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
        last = thumbs.relit(self._last, now, self._large)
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
            if cv2.countNonZero(still_changed) < count / 2:
                self.shift = (by[0] / self._scale, by[1] / self._scale)
                return moved, still_changed
        return floor, changed

    def _sort_out(self, floor: Image, changed: Array, now: Image, elapsed: float) -> None:
        """Split what changed into shadows, hands and small things. The floor takes in whatever has come to stay."""
        die_area = (self.die_size * self._scale) ** 2
        tinted = thumbs.tinted(floor, now)
        changed = changed | cv2.morphologyEx(tinted, cv2.MORPH_OPEN, thumbs.BROAD)  # skin on wood differs only in hue
        _, labels, stats, _ = cv2.connectedComponentsWithStats(cv2.bitwise_and(changed, cv2.bitwise_not(tinted)))
        shadows = _mask_of(labels, stats[:, cv2.CC_STAT_AREA] > SHADOW_AREA * die_area)
        solid = cv2.subtract(changed, cv2.dilate(shadows, thumbs.NEIGHBOURS))
        change = Change(floor, now)
        if cv2.countNonZero(shadows):
            things = cv2.dilate(cv2.morphologyEx(solid, cv2.MORPH_OPEN, thumbs.BROAD), thumbs.BROAD)
            if change.has_hard_outline(cv2.subtract(cv2.dilate(changed, thumbs.BROAD), things), die_area**0.5):
                shadows, solid = self._nothing, changed  # a hand of much the table's own hue
        joined = cv2.morphologyEx(solid, cv2.MORPH_CLOSE, thumbs.NEIGHBOURS)
        count, labels, stats, centres = cv2.connectedComponentsWithStats(joined)
        left, top, width, height, area = stats.T
        at_edge = (np.minimum(left, top) == 0) | (left + width == solid.shape[1]) | (top + height == solid.shape[0])
        large = area > np.where(at_edge, ARM_AREA, HAND_AREA) * die_area
        hands = _mask_of(labels, large)
        moving = cv2.dilate(self._moving, thumbs.NEIGHBOURS)
        stirred = labels[(moving > 0) & (self._restless < RESTLESS_AFTER)].astype(np.intp)
        stirring = np.bincount(stirred, minlength=count) >= SPECK
        sharp = cv2.min(thumbs.edges(cv2.absdiff(now, floor)), change.edges) > CRISP  # scraps of shadow are not
        sharpness, edged = np.bincount(labels[sharp], minlength=count), joined > 0
        gained = np.bincount(labels[edged], change.edges_gained(edged), count)
        has_come = ~large & (sharpness >= SPECK) & (gained > CRISP * die_area / 12)  # one bright pip is enough
        die_like = has_come | (~large & (sharpness >= max(SPECK, die_area / 12)))
        self.movers, self.stopped = (
            [(x, y) for x, y in (centres[each & ~at_edge] / self._scale).tolist()]
            for each in (die_like & stirring, has_come & ~stirring)
        )
        self.settled |= bool((die_like & ~stirring)[1:].any())
        self._restless[moving > 0] += elapsed * 4 / 3
        np.minimum(self._restless, RESTLESS_AFTER + 1, out=self._restless)

        looming = cv2.morphologyEx(hands | shadows, cv2.MORPH_CLOSE, thumbs.NEIGHBOURS)
        self._still_for = np.where(looming > self._moving, self._still_for + elapsed, 0)
        self._large = self._in_front(looming, change)
        self._covered = self._covered | cv2.subtract(looming, self._large)
        self._hands = hands & self._large
        passing = cv2.dilate(self._large | _mask_of(labels, ~large & stirring), thumbs.NEIGHBOURS)
        drifted = cv2.addWeighted(floor, 0.85, now, 0.15, 0)  # any faster, and it would take in an advancing shadow
        self._floor = cv2.copyTo(floor, passing, cv2.copyTo(now, cv2.dilate(changed, thumbs.NEIGHBOURS), drifted))

    def _in_front(self, large: Array, change: Change) -> Array:
        """The large changes that are in front of the table, and so are not the table itself."""
        if not cv2.countNonZero(large):
            return large
        count, labels = cv2.connectedComponents(large)
        kept = np.ones(count, bool)
        for number in range(1, count):
            blob = (labels == number).view(np.uint8)
            area, still_for = cv2.countNonZero(blob), self._still_for[blob > 0]
            moving = np.count_nonzero(still_for == 0) > area / 20
            furniture = np.count_nonzero(still_for > FURNITURE_AFTER) > 0.7 * area
            # The first picture may have had a hand in it. Whatever is taken in later is known by what it covered.
            ghost = not moving and self._time - self._began < FURNITURE_AFTER and change.was_taken_away(blob)
            if furniture or ghost or (not moving and change.is_only_light(blob)):
                kept[number], self.settled = False, True
        return _mask_of(labels, kept)

    def _uncovered(self, floor: Image, changed: Array, now: Image) -> tuple[Image, Array]:
        """The floor may take in a hand or scraps of its shadow. Where the table shows again, they have gone."""
        if self._under is self._floor:
            return floor, changed
        self._under = thumbs.relit(self._under, now, self._large | self._covered)
        bared = cv2.subtract(changed, thumbs.differing(self._under, now))
        self._covered = cv2.subtract(self._covered, bared)
        return cv2.copyTo(now, bared, floor.copy()), cv2.subtract(changed, bared)


def _mask_of(labels: Array, chosen: Array) -> Array:
    """The pixels of the chosen blobs. Blob 0 is the space between them."""
    levels = chosen.astype(np.uint8) * 255
    levels[0] = 0
    return levels.take(labels)
