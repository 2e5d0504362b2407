"""Watches downscaled frames for hands and for small things that move or stop, so that the reader seldom has to run."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from vision.die import Array, Box, Image
from vision.tracking import foreground
from vision.tracking.background import Background
from vision.tracking.blobs import Blob, blobs_in
from vision.tracking.camera_motion import Steadiness, camera_motion, share_of_corners, travel, warped
from vision.tracking.foreground import BROAD, DARK, NEIGHBOURS, NOISE, SPECK, differing, downscaled
from vision.tracking.repeats import Repeats
from vision.tracking.throw import Frame, Point

FIRST_GUESS = 11
"""A die's width in downscaled pixels, until one has been found."""
COVER_AFTER = 1.5
"""Seconds for which something large must lie still to join the background."""
FRESH_FOR = 1.5
"""Seconds for which a change to the background is news."""
UNLIT = 24
PLAIN_GHOST, GHOST, ARRIVED = -0.55, -0.35, 0.1
"""Bounds on the edges that a blob has gained. A ghost is where the background holds something that has left."""


class Scene:
    """After each `update`, its attributes describe that frame. Places are in the frame's own pixels."""

    def __init__(self, frame: Frame) -> None:
        self._now = downscaled(frame.image)
        self._scale = self._now.shape[1] / frame.image.shape[1]
        self._background, self._repeats, self.steadiness = Background(self._now), Repeats(), Steadiness()
        self._nothing: Array = np.zeros(self._now.shape[:2], np.uint8)
        self._hands = self._things = self._changed = self._motion = self._unseen = self._nothing
        self._changed_at = np.full(self._nothing.shape, -np.inf)
        self._stopped: list[tuple[Blob, Image]] = []
        """The small things that have just come to stay, and the background before they did."""
        self._was_clear, self._was_cut, self._knows_table = True, False, False
        self.time, self.elapsed = frame.time, 0.0
        self.die_size = FIRST_GUESS / self._scale
        self.movers: list[Point] = []
        self.has_hands = self.has_news = False
        """The second is whether something has just come to stay, or been uncovered, which may be dice."""
        self.camera: Array | None = None
        """How the picture has just moved, as an affine map."""
        self.hand_at = self.rolled_at = self._large_moved_at = -math.inf
        """When a hand was last in view, and when there last were movers, before this frame."""
        self.hand_travel, self._hand_middle = 0.0, (0.0, 0.0)
        """How far hands have moved in all, in dice."""

    def update(self, frame: Frame, after_gap: bool) -> bool:
        """False for a repeat of the last frame, which is passed over."""
        last, now = self._now, downscaled(frame.image)
        if not after_gap and self._repeats.is_repeat(last, now, frame.time, self._die_width):
            return False
        if self.movers:
            self.rolled_at = self.time
        self.elapsed, self.time, self._now = frame.time - self.time, frame.time, now
        self.movers, self._stopped, self.has_news, self.camera = [], [], after_gap, None
        blobs, is_lost = self._compare(self._follow_light(last))
        self._sort(blobs, all_at_rest=after_gap or (is_lost and self.steadiness.is_carried))
        self._absorb_what_stays(blobs, after_gap)
        self._note_hands(after_gap)
        return True

    def stops(self, dice: list[Box]) -> Iterator[Point]:
        """Where something has just come to stay that is none of these dice."""
        for blob, before in self._stopped:
            body = cv2.bitwise_and(blob.shape, foreground.unlike_any_shadow(before, self._now))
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
        fresh = self._changed_at[window] > self.time - FRESH_FOR
        fresh |= (self._background.cover[window] > 0) & flew
        solid = self._things[window] | self._hands[window] * even_by_a_hand
        return _share(fresh | (self._changed[window] & solid > 0))

    def was_unseen(self, box: Box) -> bool:
        """Whether a hand has hidden this place ever since the view began."""
        return _share(self._unseen[self._window(box, 1)]) > 0.3

    def stirs(self, box: Box) -> bool:
        window = self._window(box, 1)
        return bool(self._motion[window].any() or self._changed[window].any())

    def hand_over(self, box: Box, times: float) -> float:
        return _share(self._hands[self._window(box, times)]) if self.has_hands else 0

    def hand_round(self, box: Box, dice: list[Box], since: float) -> float:
        """The share of the ground round a die that is a hand, counting one that has come to rest `since`."""
        hands = self._hands | self._background.cover if self._background.covered_at > since else self._hands
        return 0 if hands is self._nothing else _share(hands[self._ring(box, dice)])

    def colours(self, box: Box) -> Array:
        """Those in the middle of the box, as shares of the scene's brightness."""
        return self._relative(self._now[self._window(box, 0.6)])

    def ground(self, box: Box) -> Array:
        """A darker and a lighter colour from round the box, likewise. A die may lie where felt meets wood."""
        ring = self._now[self._ring(box, [])]
        colours = self._relative(ring if len(ring) else self._now)
        return np.array([np.median(half, axis=0) for half in np.array_split(colours[colours.sum(axis=1).argsort()], 2)])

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

    def _follow_light(self, last: Image) -> Image:
        """Gives the last frame under this one's light."""
        now = self._now
        if _is_dark(last) != _is_dark(now) and not 0.5 < (np.median(now) + 3) / (np.median(last) + 3) < 2:
            last, self._background = now, Background(now)  # the light has gone off or come on
        self._background.relight(now, self._changed)
        return cv2.transform(last, foreground.light_change(last, now, self._changed))

    def _compare(self, last: Image) -> tuple[list[Blob], bool]:
        """Gives what differs from the background, and whether the camera has moved too far to be followed."""
        now, background = self._now, self._background
        disturbed = (foreground.strongest(cv2.absdiff(background.picture, now)) > NOISE).view(np.uint8)
        may_have_moved = self._most_corners_in(disturbed, 0.5)
        move = camera_motion(background.picture, background.corners, now, self._die_width) if may_have_moved else None
        if move is not None:
            last, self.camera = warped(last, move, now), move / (1, 1, self._scale)
            background.warp(move, now, is_clear=self.time - self.hand_at > 0.5)
        changed = differing(background.picture, now)
        if background.uncover(now, changed):
            changed = differing(background.picture, now)
        self._changed, self._motion, self._hands = changed, foreground.motion_mask(last, now), self._nothing
        blobs = blobs_in(background.picture, now, changed, self._die_width)
        is_lost = may_have_moved and move is None and not any(each.is_large for each in blobs)
        is_lost = is_lost and self._most_corners_in(changed & self._motion, 0.7)
        ways = np.full((4, 2), float(is_lost)) if move is None else travel(move, now) / self._die_width
        self.steadiness.note(self.time, ways)
        return blobs, is_lost

    def _note_hands(self, after_gap: bool) -> None:
        self.has_hands = self._hands is not self._nothing
        if self.has_hands:
            moments = cv2.moments(self._hands, binaryImage=True)
            middle = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
            if self.time - self.hand_at < 1.5 * self.elapsed:
                self.hand_travel += max(math.dist(middle, self._hand_middle) - 0.3, 0) / self._die_width
            self.hand_at, self._hand_middle = self.time, middle
        if after_gap:
            self._unseen, self._changed_at[:] = self._background.cover, -np.inf
        elif self.time - self.hand_at > FRESH_FOR and not (self._unseen & self._background.cover).any():
            self._unseen = self._nothing
        # Until a hand has come and gone, the first frame may have had one in it.
        self._knows_table |= 0.3 < self.time - self.hand_at < math.inf

    def _most_corners_in(self, mask: Array, share: float) -> bool:
        return share_of_corners(self._background.corners, mask, self._hands, self._die_width) > share

    @property
    def _die_width(self) -> float:
        return self.die_size * self._scale

    def _sort(self, blobs: list[Blob], all_at_rest: bool) -> None:
        """Each blob is a hand, a mover, or something for the background to take in."""
        before, was_cut, self._was_cut = self._background.picture, self._was_cut, False
        self._things = self._nothing
        for blob in blobs:
            is_still = all_at_rest or blob.overlap(self._motion) < (blob.area * 0.02 if blob.is_large else SPECK)
            if blob.is_large and not is_still:
                self._hands, self._large_moved_at = self._hands | blob.mask, self.time
                # No hand covers most of the picture from one frame to the next: the video has cut to another scene.
                self._was_cut |= self._was_clear and blob.area > 0.6 * blob.mask.size and self.elapsed < 0.12
                continue
            gained = blob.edges_gained(before, self._now)
            if not is_still:
                self._things = self._things | blob.mask
                if gained > GHOST and not blob.at_edge:
                    self.movers.append((blob.centre[0] / self._scale, blob.centre[1] / self._scale))
            elif gained > GHOST and not was_cut and (blob.is_large or blob.overlap(self._hands)):
                self._hands = self._hands | blob.mask
                may_be_dice = not blob.at_edge and self.time - self._large_moved_at < 1.5 * self.elapsed
                self.has_news |= may_be_dice
            elif blob.is_large:
                if blob.at_edge and not (self._knows_table or was_cut):
                    self._unseen = self._unseen | blob.mask
                if gained > PLAIN_GHOST:
                    self._background.absorb_cover(self._now, blob.mask, -math.inf)
                else:
                    self._background.absorb(self._now, blob.mask)
                self.has_news = True
            else:
                self._background.absorb(self._now, blob.mask, unshading=blob.surround if blob.in_shadow else None)
                self.has_news |= gained > GHOST
                if gained > ARRIVED and not blob.at_edge:
                    self._stopped.append((blob, before))
            may_hold_dice = gained <= GHOST and self.time - self.rolled_at < 1  # they roll unseen within a ghost
            if is_still and (was_cut or may_hold_dice or not blob.is_large):
                self._changed_at[(blob.mask & self._changed) > 0] = self.time
        self._was_clear = not any(each.is_large for each in blobs)

    def _absorb_what_stays(self, blobs: list[Blob], after_gap: bool) -> None:
        """Faint change drifts into the background. Anything large, even a shadow, must be able to leave it again."""
        is_stirring = cv2.countNonZero(self._motion) >= SPECK
        if not blobs and cv2.countNonZero(self._changed) < self._die_width**2:
            self._large_moved_at = self.time
            if not is_stirring:
                self._background.drift(self._now, self.elapsed * 2)
        elif self._hands is self._nothing and is_stirring and not after_gap:
            self._large_moved_at = self.time
        elif after_gap or self.time - self._large_moved_at > COVER_AFTER:
            staying = self._hands | cv2.dilate(self._changed & ~self._things, BROAD)
            self._background.absorb_cover(self._now, staying, self.time)
            self._hands, self.has_news = self._nothing, True


def _is_dark(picture: Image) -> bool:
    return bool(picture[::2, ::2].max() < UNLIT)


def _share(mask: Array) -> float:
    return np.count_nonzero(mask) / max(mask.size, 1)
