"""Watches downscaled frames for hands and for small things that move or stop, so that the reader seldom has to run."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from vision.die import Array, Box, Image
from vision.tracking.background import Background
from vision.tracking.blobs import Blob, blobs_in
from vision.tracking.camera_motion import camera_motion, length, share_of_corners, travel, warped
from vision.tracking.foreground import (
    BROAD,
    DARK,
    NEIGHBOURS,
    NOISE,
    SPECK,
    differing,
    downscaled,
    light_change,
    motion_mask,
    strongest,
    unlike_any_shadow,
)
from vision.tracking.throw import Frame, Point

FIRST_GUESS = 11
"""A die's width in downscaled pixels, until one has been found."""
COVER_AFTER = 1.5
"""Seconds for which something large must lie still to join the background."""
FRESH_FOR = 1.5
"""Seconds for which a change to the background is news."""
LONGEST_REPEAT = 0.21
"""Seconds for which a video may repeat a frame in mid-movement."""
CARRIED = 0.4
"""Dice that the picture travels in half a second."""
UNLIT = 24
PLAIN_GHOST, GHOST, ARRIVED = -0.55, -0.35, 0.1
"""Bounds on the edges that a blob has gained."""


class Scene:
    """After each `update`, its attributes describe that frame. Places are in the frame's own pixels."""

    def __init__(self, frame: Frame) -> None:
        self._now = downscaled(frame.image)
        self._scale = self._now.shape[1] / frame.image.shape[1]
        self._background = Background(self._now)
        self._nothing: Array = np.zeros(self._now.shape[:2], np.uint8)
        self._hands = self._things = self._changed = self._motion = self._unseen = self._nothing
        self._changed_at = np.full(self._nothing.shape, -1e9, np.float32)
        self._clearance: Array | None = None
        self._epoch = self.time = frame.time
        self._carried_at = self._moved_at = self._large_moved_at = self._repeated_at = -math.inf
        self._repeat, self._has_repeated, self._was_clear, self._was_cut = 0.0, False, True, False
        self.die_size = FIRST_GUESS / self._scale
        self.movers: list[Point] = []
        self._stopped: list[tuple[Blob, Image]] = []
        """The small things that have just come to stay, and the background before they did."""
        self.settled = False
        """The background has just taken something in."""
        self.camera: Array | None = None
        """How the picture has just moved, as an affine map."""
        self.has_hands = self.is_stirring = False
        self.hand_at = self.rolled_at = self.knocked_at = -math.inf
        """When a hand was last in view, and when the camera last moved."""
        self.hand_travel, self._hand_middle = 0.0, (0.0, 0.0)
        """How far hands have moved in all, in dice."""
        self.is_carried = False
        self._travels: list[tuple[float, Array]] = []

    def update(self, frame: Frame, after_gap: bool = False) -> bool:
        """False for a repeat of the last frame, which is passed over."""
        last, now, background = self._now, downscaled(frame.image), self._background
        if not after_gap and self._is_repeat(last, now, frame.time):
            return False
        elapsed, self.time, self._now = frame.time - self.time, frame.time, now
        if _is_dark(last) != _is_dark(now) and not 0.5 < (np.median(now) + 3) / (np.median(last) + 3) < 2:
            last, self._background = now, (background := Background(now))  # the light has gone off or come on
        self.rolled_at = self.time - elapsed if self.movers else self.rolled_at
        self.movers, self._stopped, self.settled, self.camera = [], [], after_gap, None
        background.relight(now, self._changed)
        last = cv2.transform(last, light_change(last, now, self._changed))
        disturbed = (strongest(cv2.absdiff(background.picture, now)) > NOISE).view(np.uint8)
        corners, may_have_moved = background.corners, self._most_corners_in(disturbed, 0.5)
        move = camera_motion(background.picture, corners, now, self._die_width) if may_have_moved else None
        if move is not None:
            last = warped(last, move, now)
            background.warp(move, now, is_clear=self.time - self.hand_at > 0.5)
            self.camera = move / (1, 1, self._scale)
        changed, motion = differing(background.picture, now), motion_mask(last, now)
        if background.uncover(now, changed):
            changed = differing(background.picture, now)
        self._changed, self._motion, self.is_stirring = changed, motion, cv2.countNonZero(motion) >= SPECK
        self._hands, self._things, self._clearance = self._nothing, self._nothing, None
        blobs = []
        if cv2.countNonZero(changed) >= SPECK:
            blobs = blobs_in(background.picture, now, changed, self._die_width)
        is_lost = may_have_moved and move is None and not any(each.is_large for each in blobs)
        is_lost = is_lost and self._most_corners_in(changed & motion, 0.7)
        self._note_travel(np.full((4, 2), float(is_lost)) if move is None else travel(move, now) / self._die_width)
        self._sort(blobs, elapsed, all_at_rest=after_gap or (is_lost and self.is_carried))
        self._absorb_what_stays(blobs, elapsed, after_gap)
        self.has_hands, self._was_clear = self._hands is not self._nothing, not any(each.is_large for each in blobs)
        if self.has_hands:
            self._note_hand(elapsed)
        if after_gap:
            self._unseen, self._changed_at[:] = background.cover, -1e9
        elif self.time - self.hand_at > FRESH_FOR and not (self._unseen & background.cover).any():
            self._unseen = self._nothing
        return True

    def stops(self, dice: list[Box]) -> Iterator[Point]:
        """Where something has just come to stay that is none of these dice."""
        for blob, before in self._stopped:
            body = cv2.bitwise_and(blob.shape, unlike_any_shadow(before, self._now))
            rest = cv2.morphologyEx(body, cv2.MORPH_CLOSE, NEIGHBOURS)
            discs = [(np.multiply(box.centre, self._scale), box.size * self._scale) for box in dice]
            for centre, size in discs:
                cv2.circle(rest, np.rint(centre).astype(int), round(size * 0.55), (0,), -1)
            while (peak := cv2.minMaxLoc(cv2.distanceTransform(rest, cv2.DIST_L2, 3)))[1] > self._die_width * 0.22:
                yield (peak[3][0] + 0.5) / self._scale, (peak[3][1] + 0.5) / self._scale
                cv2.circle(rest, peak[3], math.ceil(self._die_width * 0.7), (0,), -1)
            if not any(0.7 < math.dist(blob.centre, centre) / size < 1.5 for centre, size in discs):  # a die's shadow
                yield blob.centre[0] / self._scale, blob.centre[1] / self._scale  # a black die shows only its marks

    def novelty(self, box: Box, even_by_a_hand: bool, flew: bool) -> float:
        """The share of the box that has lately changed, other than by a shadow."""
        window = self._window(box, 0.8)
        fresh = self._changed_at[window] > self.time - self._epoch - FRESH_FOR
        fresh |= (self._background.cover[window] > 0) & flew
        foreground = self._things[window] | self._hands[window] * even_by_a_hand
        return _share(fresh | (self._changed[window] & foreground > 0))

    def has_lost_sight_of(self, box: Box) -> bool:
        """Whether a die could have lain here unseen: the camera is being carried, or a hand hid it across a gap."""
        was_hidden = self.time - self.hand_at < FRESH_FOR and _share(self._unseen[self._window(box, 1)]) > 0.3
        return was_hidden or self.is_carried

    def stirs(self, box: Box) -> bool:
        window = self._window(box, 1)
        return bool(self._motion[window].any() or self._changed[window].any())

    def hand_over(self, box: Box) -> float:
        return _share(self._hands[self._window(box, 1.2)]) if self.has_hands else 0

    def hand_round(self, box: Box, dice: list[Box], since: float) -> float:
        """The share of the ground round a die that is a hand, counting one that has come to rest `since`."""
        hands = self._hands | self._background.cover if self._background.covered_at > since else self._hands
        return 0 if hands is self._nothing else _share(hands[self._ring(box, dice)])

    def clearance(self, box: Box) -> float:
        """From the box's middle to the nearest hand, in dice."""
        if not self.has_hands:
            return math.inf
        if self._clearance is None:
            self._clearance = cv2.distanceTransform(~self._hands, cv2.DIST_L2, 3)
        return float(self._clearance[self._window(box, 0)].min(initial=1e3)) / self._scale / self.die_size

    def colours(self, box: Box) -> Array:
        """Those in the middle of the box, as shares of the scene's brightness."""
        return self._relative(self._now[self._window(box, 0.6)])

    def ground(self, box: Box) -> Array:
        """The colour round the box, likewise."""
        ring = self._now[self._ring(box, [])]
        return np.median(self._relative(ring if len(ring) else self._now), axis=0)

    @property
    def brightness(self) -> float:
        return float(self._background.picture[::9, ::9].mean()) + DARK

    def _relative(self, pixels: Array) -> Array:
        return (pixels.reshape(-1, 3) + np.float32(DARK)) / self.brightness

    def _window(self, box: Box, times: float) -> tuple[slice, slice]:
        (x, y), reach = box.centre, max(box.size * self._scale * times / 2, 1)
        x, y = x * self._scale, y * self._scale
        return np.s_[
            max(round(y - reach), 0) : max(round(y + reach), 0), max(round(x - reach), 0) : max(round(x + reach), 0)
        ]

    def _ring(self, box: Box, dice: list[Box]) -> Array:
        ring = np.zeros(self._nothing.shape, bool)
        ring[self._window(box, 2.2)] = True
        for each in (box, *dice):
            ring[self._window(each, 1.3)] = False
        return ring

    def _is_repeat(self, last: Image, now: Image, time: float) -> bool:
        """Once brisk movement has been seen to go on after identical frames, such frames are no proof of rest."""
        change = strongest(cv2.absdiff(last, now))
        if change.max() <= NOISE:
            self._has_repeated = True
            return time - self._moved_at < self._repeat and time - self._repeated_at < 1
        is_brisk = np.count_nonzero(change > 3 * NOISE) > self._die_width**2 / 4
        if is_brisk and self._has_repeated and time - self._moved_at < LONGEST_REPEAT:
            self._repeat, self._repeated_at = (time - self._moved_at) * 1.2, time
        self._moved_at, self._has_repeated = time if is_brisk else -math.inf, False
        return False

    def _note_hand(self, elapsed: float) -> None:
        moments = cv2.moments(self._hands, binaryImage=True)
        middle = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
        if self.time - self.hand_at < 1.5 * elapsed:
            self.hand_travel += max(math.dist(middle, self._hand_middle) - 0.3, 0) / self._die_width
        self.hand_at, self._hand_middle = self.time, middle

    def _note_travel(self, ways: Array) -> None:
        """One jolt is a knock. A camera that keeps travelling is being carried."""
        self._travels = [each for each in (*self._travels, (self.time, ways)) if self.time - each[0] < 0.45]
        moves = sorted((each for _, each in self._travels if each.any()), key=length)
        self.knocked_at = self.time if length(ways) > 0.03 else self.knocked_at
        if len(moves) > 1 and length(np.sum(moves[:-1], axis=0)) > CARRIED:
            self._carried_at = self.time
        self.is_carried = self.time - self._carried_at < 0.5

    def _most_corners_in(self, mask: Array, share: float) -> bool:
        return share_of_corners(self._background.corners, mask, self._hands, self._die_width) > share

    @property
    def _die_width(self) -> float:
        return self.die_size * self._scale

    def _sort(self, blobs: list[Blob], elapsed: float, all_at_rest: bool) -> None:
        now, background, hands = self._now, self._background, self._nothing
        before, was_cut = background.picture, self._was_cut
        self._was_cut = False
        for blob in blobs:
            is_still = all_at_rest or blob.overlap(self._motion) < (blob.area * 0.02 if blob.is_large else SPECK)
            if blob.is_large and not is_still:
                hands, self._large_moved_at = hands | blob.mask, self.time
                self._was_cut |= self._was_clear and blob.area > 0.6 * hands.size and elapsed < 0.12
                continue
            gained, place = blob.edges_gained(before, now), (blob.centre[0] / self._scale, blob.centre[1] / self._scale)
            if not is_still:
                self.movers += [place] * (gained > GHOST and not blob.at_edge)
                self._things = self._things | blob.mask
            elif gained > GHOST and not was_cut and (blob.is_large or blob.overlap(hands)):
                hands = hands | blob.mask
                self.settled |= not blob.at_edge and self.time - self._large_moved_at < 1.5 * elapsed  # it may be dice
            elif blob.is_large:
                if gained > PLAIN_GHOST:
                    background.absorb_cover(now, blob.mask, -math.inf)
                else:
                    background.absorb(now, blob.mask)
                self.settled = True
            else:
                background.absorb(now, blob.mask, unshading=blob.surround if blob.in_shadow else None)
                self.settled |= gained > GHOST
                self._stopped += [(blob, before)] * (gained > ARRIVED and not blob.at_edge)
            may_hold_dice = gained <= GHOST and self.time - self.rolled_at < 1  # they roll unseen within a ghost
            if is_still and (was_cut or may_hold_dice or not blob.is_large):
                self._changed_at[(blob.mask & self._changed) > 0] = self.time - self._epoch
        self._hands = hands

    def _absorb_what_stays(self, blobs: list[Blob], elapsed: float, after_gap: bool) -> None:
        """Faint change drifts into the background. Anything large, even a shadow, must be able to leave it again."""
        if not blobs and cv2.countNonZero(self._changed) < self._die_width**2:
            self._large_moved_at = self.time
            if not self.is_stirring:
                self._background.drift(self._now, elapsed * 2)
        elif self._hands is self._nothing and self.is_stirring and not after_gap:
            self._large_moved_at = self.time
        elif after_gap or self.time - self._large_moved_at > COVER_AFTER:
            staying = self._hands | cv2.dilate(self._changed & ~self._things, BROAD)
            self._background.absorb_cover(self._now, staying, self.time)
            self._hands, self.settled = self._nothing, True


def _is_dark(picture: Image) -> bool:
    return bool(picture[::2, ::2].max() < UNLIT)


def _share(mask: Array) -> float:
    return np.count_nonzero(mask) / max(mask.size, 1)
