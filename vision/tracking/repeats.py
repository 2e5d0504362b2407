"""A slow camera's video may show each frame several times, which would pass for rest."""

import math

import cv2
import numpy as np

from vision.die import Image
from vision.tracking.tuning import BACKGROUND, FRAMES


class Repeats:
    def __init__(self) -> None:
        self._moved_at = self._caught_at = -math.inf
        self._length, self._has_paused = 0.0, False

    def is_repeat(self, last: Image, now: Image, time: float, die_width: float) -> bool:
        """Once brisk movement has been seen to go on after identical frames, rest must outlast such frames."""
        change = cv2.absdiff(last, now)
        if change.max() <= BACKGROUND.noise:
            self._has_paused = True
            return time - self._moved_at < self._length and time - self._caught_at < FRAMES.repeat_memory
        is_brisk = np.count_nonzero(change > 3 * BACKGROUND.noise) > die_width**2 * FRAMES.brisk_area
        if is_brisk and self._has_paused and time - self._moved_at < FRAMES.longest_repeat:
            self._length, self._caught_at = (time - self._moved_at) * 1.2, time
        self._moved_at, self._has_paused = time if is_brisk else -math.inf, False
        return False
