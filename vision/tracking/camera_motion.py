"""How the camera has moved, judged by the background's own corners, so that a hand cannot pass for the table."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from vision.die import Array, Image
from vision.tracking.background import NEIGHBOURS, differing, warped
from vision.tracking.tuning import BACKGROUND, CAMERA


class CameraState(NamedTuple):
    move: Array | None = None
    """How the whole frame has just moved, as an affine map of the frame's pixels."""
    knocked_at: float = -math.inf
    is_carried: bool = False
    """One jolt is a knock. A camera that keeps travelling is carried."""
    is_lost: bool = False
    """It is carried too fast to be followed."""


class CameraMotion:
    """Call `follow` and then `state` for each frame."""

    def __init__(self, scale: float) -> None:
        self._move: Array | None = None
        self._knocked_at = self._carried_at = -math.inf
        self._scale, self._corners, self._shifts = scale, np.zeros((0, 2), np.float32), np.zeros((4, 2))
        self._recent: list[tuple[float, Array]] = []

    def follow(self, background: Image, now: Image, hands: Array, die_width: float) -> Array | None:
        """The shift, turn and zoom from `background` to `now`, if one such move explains the difference."""
        least_spread = CAMERA.least_spread * die_width
        first, second = (cv2.cvtColor(each, cv2.COLOR_BGR2GRAY) for each in (background, now))
        disturbed = cv2.threshold(cv2.absdiff(first, second), BACKGROUND.noise, 255, cv2.THRESH_BINARY)[1]
        self._move, self._corners, self._shifts = None, self._corners[:0], np.zeros((4, 2))
        if _spread(np.argwhere((disturbed & ~hands)[::3, ::3])) * 3 < least_spread:
            return None
        found = cv2.goodFeaturesToTrack(first, CAMERA.corners, 0.03, 5, mask=~hands)
        corners: Array = self._corners if found is None else found[:, 0]
        if len(corners) < 4 or _spread(corners) < least_spread or _share_in(disturbed, corners) <= 0.5:
            return None
        followed = cv2.calcOpticalFlowPyrLK(first, second, corners, corners.copy(), winSize=(13, 13), maxLevel=3)[0]
        move, agreeing = cv2.estimateAffinePartial2D(corners, followed, ransacReprojThreshold=1.5, maxIters=200)
        if move is None or not _explains(move, corners, agreeing.ravel() > 0, background, now, least_spread):
            self._corners = corners
            return None
        quarters = np.array([[(1, 1), (1, 3), (3, 1), (3, 3)]]) * now.shape[1::-1] / 4
        self._move, self._shifts = move / (1, 1, self._scale), (cv2.transform(quarters, move) - quarters)[0] / die_width
        return move

    def state(self, time: float, changed: Array, has_hands: bool) -> CameraState:
        is_lost = bool(len(self._corners)) and not has_hands and _share_in(changed, self._corners) > CAMERA.lost_share
        shifts = self._shifts + is_lost
        self._recent = [each for each in (*self._recent, (time, shifts)) if time - each[0] < CAMERA.window_seconds]
        moves = sorted((each for _, each in self._recent if each.any()), key=_length)
        if _length(shifts) > CAMERA.knock:
            self._knocked_at = time
        if len(moves) > 1 and _length(np.sum(moves[:-1], axis=0)) > CAMERA.carried:
            self._carried_at = time
        is_carried = time - self._carried_at < CAMERA.carried_seconds
        return CameraState(self._move, self._knocked_at, is_carried, is_lost and is_carried)


def _explains(move: Array, corners: Array, agreeing: Array, background: Image, now: Image, least_spread: float) -> bool:
    if (
        _spread(corners[agreeing]) < least_spread
        or not 1 / CAMERA.most_zoom < np.hypot(*move[0, :2]) < CAMERA.most_zoom
    ):
        return False
    pictures = background, warped(background, move, background)
    if agreeing.mean() > CAMERA.most_agree:
        return cv2.norm(pictures[1], now, cv2.NORM_L1) < CAMERA.slight_gain * cv2.norm(pictures[0], now, cv2.NORM_L1)
    before, after = (cv2.countNonZero(differing(now, each)) for each in pictures)
    return after < CAMERA.clear_gain * before


def _share_in(mask: Array, corners: Array) -> float:
    columns, rows = corners.astype(int).T
    return float(np.mean(cv2.dilate(mask, NEIGHBOURS)[rows, columns] > 0))


def _length(shifts: Array) -> float:
    return float(np.hypot(*shifts.T).mean())


def _spread(points: Array) -> float:
    return float(np.ptp(points, axis=0).max()) if len(points) else 0
