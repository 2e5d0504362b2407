"""Step 1: from a frame to an observation. It works on a downscaled frame, so that the reader seldom has to run."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import median_low

import cv2
import numpy as np

from vision.detection.labels import Layer
from vision.detection.segmenting import peaks, segment
from vision.die import Array, Box, Image
from vision.geometry.crops import FINDER_CELL
from vision.tracking.background import NEIGHBOURS, BackgroundModel, differing, downscaled, is_dark, light_change, warped
from vision.tracking.camera_motion import CameraMotion, CameraState
from vision.tracking.hands import Hands
from vision.tracking.observation import Observation
from vision.tracking.repeats import Repeats
from vision.tracking.throw import Frame, Tray
from vision.tracking.tuning import BACKGROUND, FRAMES, HANDS, SCENE

_CELL = np.ones((2 * FINDER_CELL + 1,) * 2, np.uint8)


def first_observation(frame: Frame, tray: Tray | None) -> Observation:
    small = downscaled(frame.image)
    layers, unchanged = segment(small, small, small), np.zeros(small.shape[:2], np.uint8)
    return Observation(
        frame.image,
        frame.time,
        elapsed=0,
        tray=tray,
        started_at=frame.time,
        blind_until=frame.time,
        after_gap=True,
        die_size=SCENE.first_die_pixels * frame.image.shape[1] / small.shape[1],
        knows_die_size=False,
        small=small,
        changed=unchanged,
        stirred=unchanged,
        layers=layers,
        empty_at=np.full(layers.shape[:2], -np.inf),
        covered_seconds=np.zeros(layers.shape[:2]),
        hands=Hands.none(layers.shape[:2]),
        camera=CameraState(),
        movers=(),
        stops=(),
        rolled_at=-math.inf,
    )


class Scene:
    """Owns the background model."""

    def __init__(self, first: Observation) -> None:
        self._background, self._repeats, self._camera = (
            BackgroundModel(first.small),
            Repeats(),
            CameraMotion(first.scale),
        )
        self._beneath = first.small
        """The background from before a still hand joined it."""

    def observe(
        self, last: Observation, frame: Frame, tray: Tray | None, die_sizes: Sequence[int], after_gap: bool
    ) -> Observation | None:
        """None for a repeat of the last frame. `die_sizes` are those of the latest dice that were read."""
        small, time, elapsed = downscaled(frame.image), frame.time, frame.time - last.time
        die_size = median_low(die_sizes or [last.die_size])
        die_width = die_size * last.scale
        if not after_gap and self._repeats.is_repeat(last.small, small, time, die_width):
            return None
        rolled_at = last.time if last.movers else last.rolled_at
        aligned = self._aligned(last, small, die_width)
        before = small if after_gap else aligned
        hands = self._uncovered(last, small)

        changed, motion = differing(self._background.picture, small), differing(before, small)
        stirred, moving = cv2.bitwise_or(changed, motion), _cells(motion, hands.cells)
        is_watchful = time - max(hands.seen_at, rolled_at) < SCENE.watchful_seconds
        if is_watchful or cv2.countNonZero(stirred) > SCENE.stirred_pixels:
            layers = segment(self._background.picture, before, small)
        else:
            layers = last.layers.copy()
            layers[..., : Layer.DIE] = 0
        hands = hands.found_in(
            layers, moving, small, self._background.picture, die_width / FINDER_CELL, time, after_gap
        )
        hands = self._covered(hands, small, time)
        camera = self._camera.state(time, changed & motion, hands.in_view)
        layers[..., Layer.MOVING] *= moving & ~hands.cells & (not camera.is_lost)
        layers[..., Layer.ARRIVED] *= ~hands.cells & (not (camera.is_lost or after_gap))

        busy = _pixels(hands.cells | (layers[..., Layer.MOVING] > SCENE.no_die), small)
        self._background.absorb(small, ~busy, 1 if camera.is_lost or after_gap else elapsed * BACKGROUND.learning_rate)
        covered = hands.cells | hands.cover
        empty = (layers[..., Layer.DIE] < SCENE.no_die) & ~covered
        return Observation(
            frame.image,
            time,
            elapsed,
            tray,
            last.started_at,
            blind_until=time + FRAMES.blind_seconds if after_gap else last.blind_until,
            after_gap=after_gap,
            die_size=die_size,
            knows_die_size=bool(die_sizes),
            small=small,
            changed=changed,
            stirred=stirred,
            layers=layers,
            empty_at=np.where(empty, time, last.empty_at),
            covered_seconds=(last.covered_seconds + elapsed * covered) * ~empty,
            hands=hands,
            camera=camera,
            movers=tuple(peaks(layers[..., Layer.MOVING], last.scale)),
            stops=tuple(peaks(layers[..., Layer.ARRIVED], last.scale)),
            rolled_at=rolled_at,
        )

    def absorb(self, seen: Observation, boxes: Sequence[Box], times: float) -> None:
        """Takes these places into the background at once, so that they no longer count as change."""
        if boxes:
            mask = np.zeros_like(seen.changed)
            for box in boxes:
                mask[seen.window(box, times, 1)] = 255
            self._background.absorb(seen.small, mask & ~_pixels(seen.hands.cells, seen.small))

    def _aligned(self, last: Observation, now: Image, die_width: float) -> Image:
        """Follows the light and the camera. Gives the last frame as it would look now."""
        before = last.small
        if is_dark(before) != is_dark(now):
            gain = (np.median(now) + 3) / (np.median(before) + 3)
            if max(gain, 1 / gain) >= BACKGROUND.switched:
                before, self._background = now, BackgroundModel(now)
        self._background.relight(now, last.changed)
        before = cv2.transform(before, light_change(before, now, last.changed))
        move = self._camera.follow(self._background.picture, now, _pixels(last.hands.cells, now), die_width)
        if move is None:
            return before
        self._background.warp(move, now)
        unchanged = cv2.erode(~differing(self._background.picture, now), NEIGHBOURS)
        self._background.absorb(now, unchanged, 0.5)  # or each warp would blur it further
        return warped(before, move, now)

    def _covered(self, hands: Hands, now: Image, time: float) -> Hands:
        """A hand that lies still for long joins the background, as a cover."""
        if not (hands.in_view and time - hands.moved_at > HANDS.cover_after):
            return hands
        self._beneath = self._beneath if hands.cover.any() else self._background.picture
        self._background.absorb(now, _pixels(hands.cells, now))
        return replace(hands, cover=hands.cover | hands.cells, moved_at=time)

    def _uncovered(self, last: Observation, now: Image) -> Hands:
        """A cover that begins to move off is a hand again."""
        if not last.hands.cover.any():
            return last.hands
        cover = _pixels(last.hands.cover, now)
        beneath = cv2.transform(self._beneath, light_change(self._beneath, now, cover | last.changed))
        bared = cover & differing(self._background.picture, now) & ~differing(beneath, now)
        if np.count_nonzero(bared) <= HANDS.moves_off * cv2.countNonZero(cover):
            return last.hands
        self._background.absorb(beneath.astype(np.uint8), cover)
        return replace(last.hands, cover=np.zeros_like(last.hands.cover))


def _pixels(cells: Array, like: Image) -> Array:
    """A mask of the pixels in these cells and their neighbours."""
    return cv2.resize(cv2.dilate(cells * np.uint8(255), NEIGHBOURS), like.shape[1::-1], interpolation=cv2.INTER_NEAREST)


def _cells(mask: Array, like: Array) -> Array:
    """The cells in or beside this mask of pixels."""
    return cv2.resize(cv2.dilate(mask, _CELL), like.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0
