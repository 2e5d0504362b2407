"""How the camera has moved, judged by the background's own corners, so that a hand cannot pass for the table."""

import math

import cv2
import numpy as np

from vision.die import Array, Image
from vision.tracking.background import NEIGHBOURS, NOISE, differing, warped

LEAST_SPREAD = 2.5
"""In dice. Corners closer together than this may all be on one die."""
MOST_ZOOM = 1.25
CARRIED = 0.4
"""Dice that the picture travels in half a second. One jolt is a knock: a camera that keeps travelling is carried."""


class CameraMotion:
    def __init__(self, scale: float) -> None:
        self.move: Array | None = None
        """How the whole frame has just moved, as an affine map."""
        self.knocked_at = self._carried_at = -math.inf
        self.is_carried = False
        self._scale, self._corners, self._ways = scale, np.zeros((0, 2), np.float32), np.zeros((4, 2))
        self._recent: list[tuple[float, Array]] = []

    def follow(self, background: Image, now: Image, hands: Array, die_width: float) -> Array | None:
        """The shift, turn and zoom from `background` to `now`, if one such move explains the difference."""
        first, second = (cv2.cvtColor(each, cv2.COLOR_BGR2GRAY) for each in (background, now))
        disturbed = cv2.threshold(cv2.absdiff(first, second), NOISE, 255, cv2.THRESH_BINARY)[1]
        self.move, self._corners, self._ways = None, self._corners[:0], np.zeros((4, 2))
        if _spread(np.argwhere((disturbed & ~hands)[::3, ::3])) * 3 < LEAST_SPREAD * die_width:
            return None
        found = cv2.goodFeaturesToTrack(first, 40, 0.03, 5, mask=~hands)
        corners: Array = self._corners if found is None else found[:, 0]
        if len(corners) < 4 or _spread(corners) < LEAST_SPREAD * die_width or _share_in(disturbed, corners) <= 0.5:
            return None
        followed = cv2.calcOpticalFlowPyrLK(first, second, corners, corners.copy(), winSize=(13, 13), maxLevel=3)[0]
        move, agreeing = cv2.estimateAffinePartial2D(corners, followed, ransacReprojThreshold=1.5, maxIters=200)
        if move is None or not _explains(move, corners, agreeing.ravel() > 0, background, now, die_width):
            self._corners = corners
            return None
        quarters = np.array([[(1, 1), (1, 3), (3, 1), (3, 3)]]) * now.shape[1::-1] / 4
        self.move, self._ways = move / (1, 1, self._scale), (cv2.transform(quarters, move) - quarters)[0] / die_width
        return move

    def note(self, time: float, changed: Array, has_hands: bool) -> bool:
        """Ends the frame. Gives whether the camera is being carried too fast to be followed."""
        is_lost = bool(len(self._corners)) and not has_hands and _share_in(changed, self._corners) > 0.7
        ways = self._ways + is_lost
        self._recent = [each for each in (*self._recent, (time, ways)) if time - each[0] < 0.45]
        moves = sorted((each for _, each in self._recent if each.any()), key=_length)
        if _length(ways) > 0.03:
            self.knocked_at = time
        if len(moves) > 1 and _length(np.sum(moves[:-1], axis=0)) > CARRIED:
            self._carried_at = time
        self.is_carried = time - self._carried_at < 0.5
        return is_lost and self.is_carried


def _explains(move: Array, corners: Array, agreeing: Array, background: Image, now: Image, die_width: float) -> bool:
    if _spread(corners[agreeing]) < LEAST_SPREAD * die_width or not 1 / MOST_ZOOM < np.hypot(*move[0, :2]) < MOST_ZOOM:
        return False
    pictures = background, warped(background, move, background)
    if agreeing.mean() > 0.6:
        return cv2.norm(pictures[1], now, cv2.NORM_L1) < 0.98 * cv2.norm(pictures[0], now, cv2.NORM_L1)
    before, after = (cv2.countNonZero(differing(now, each)) for each in pictures)
    return after < 0.6 * before


def _share_in(mask: Array, corners: Array) -> float:
    columns, rows = corners.astype(int).T
    return float(np.mean(cv2.dilate(mask, NEIGHBOURS)[rows, columns] > 0))


def _length(ways: Array) -> float:
    return float(np.hypot(*ways.T).mean())


def _spread(points: Array) -> float:
    return float(np.ptp(points, axis=0).max()) if len(points) else 0
