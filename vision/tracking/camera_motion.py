"""How the camera has moved, judged by the background's own corners, so that a hand cannot pass for the table."""

import math

import cv2
import numpy as np

from vision.die import Array, Image
from vision.tracking.foreground import NEIGHBOURS, differing

LEAST_SPREAD = 2.5
"""In dice. Corners closer together than this may all be on one die."""
MOST_ZOOM = 1.25
CARRIED = 0.4
"""Dice that the picture travels in half a second."""


class Steadiness:
    """One jolt is a knock. A camera that keeps travelling is being carried."""

    def __init__(self) -> None:
        self.knocked_at = self._carried_at = -math.inf
        self.is_carried = False
        self._recent: list[tuple[float, Array]] = []

    def note(self, time: float, ways: Array) -> None:
        """`ways` is a `travel`, in dice."""
        self._recent = [each for each in (*self._recent, (time, ways)) if time - each[0] < 0.45]
        moves = sorted((each for _, each in self._recent if each.any()), key=_length)
        if _length(ways) > 0.03:
            self.knocked_at = time
        if len(moves) > 1 and _length(np.sum(moves[:-1], axis=0)) > CARRIED:
            self._carried_at = time
        self.is_carried = time - self._carried_at < 0.5


def corners_of(background: Image) -> Array:
    corners = cv2.goodFeaturesToTrack(cv2.cvtColor(background, cv2.COLOR_BGR2GRAY), 40, 0.03, 5)
    return np.zeros((0, 2), np.float32) if corners is None else corners[:, 0]


def share_of_corners(corners: Array, mask: Array, hands: Array, die_width: float) -> float:
    """The share that are in or beside the mask, of those that no hand was on."""
    columns, rows = corners.astype(int).T
    is_free = hands[rows, columns] == 0
    if is_free.sum() < 4 or _spread(corners[is_free]) < LEAST_SPREAD * die_width:
        return 0
    return float((cv2.dilate(mask, NEIGHBOURS)[rows, columns] > 0)[is_free].mean())


def camera_motion(background: Image, corners: Array, now: Image, die_width: float) -> Array | None:
    """The shift, turn and zoom from `background` to `now`, if one such move explains the difference."""
    first, second = (cv2.cvtColor(each, cv2.COLOR_BGR2GRAY) for each in (background, now))
    followed = cv2.calcOpticalFlowPyrLK(first, second, corners, corners.copy(), winSize=(13, 13), maxLevel=3)[0]
    move, agreeing = cv2.estimateAffinePartial2D(corners, followed, ransacReprojThreshold=1.5, maxIters=200)
    if move is None or _spread(corners[agreeing.ravel() > 0]) < LEAST_SPREAD * die_width:
        return None
    if not 1 / MOST_ZOOM < np.hypot(*move[0, :2]) < MOST_ZOOM:
        return None
    pictures = background, warped(background, move, background)
    if agreeing.mean() > 0.6:
        is_better = cv2.norm(pictures[1], now, cv2.NORM_L1) < cv2.norm(pictures[0], now, cv2.NORM_L1)
    else:
        before, after = (cv2.countNonZero(differing(now, each)) for each in pictures)
        is_better = after < 0.6 * before
    return move if is_better and _length(travel(move, now)) > 0.15 else None


def travel(move: Array, picture: Array) -> Array:
    """The way that the move takes the middle of each of the picture's quarters."""
    points = np.array([[(1, 1), (1, 3), (3, 1), (3, 3)]]) * picture.shape[1::-1] / 4
    return (cv2.transform(points, move) - points)[0]


def _length(ways: Array) -> float:
    return float(np.hypot(*ways.T).mean())


def warped(picture: Array, move: Array, beyond: Array) -> Array:
    """What comes into view is taken from `beyond`."""
    result = beyond.astype(picture.dtype)
    return cv2.warpAffine(picture, move, picture.shape[1::-1], result, cv2.INTER_CUBIC, cv2.BORDER_TRANSPARENT)


def _spread(points: Array) -> float:
    return float(np.ptp(points, axis=0).max()) if len(points) else 0
