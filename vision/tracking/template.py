"""A small picture of one die, for telling whether it still lies as it did."""

import math
from functools import lru_cache

import cv2
import numpy as np

from vision.die import Array, Box, Image
from vision.tracking.tuning import TEMPLATE

SIDE, LEEWAY = 24, 4
"""The template's pixels across the die, and by how many the die may have shifted and still be found."""
TURNS = np.arange(-180, 180, 12)
"""The degrees at which two templates are compared."""

_INNER = np.s_[LEEWAY:-LEEWAY, LEEWAY:-LEEWAY]
_FACE = np.s_[LEEWAY + 3 : -LEEWAY - 3, LEEWAY + 3 : -LEEWAY - 3]
_ROWS, _COLUMNS = np.mgrid[:SIDE, :SIDE].astype(np.float32) - (SIDE - 1) / 2
_ON_THE_DIE = np.hypot(_ROWS, _COLUMNS) < SIDE * 0.45


class Template:
    def __init__(self, image: Image, box: Box) -> None:
        """Keeps the die's edges and marks, without the sensor's noise or the slow changes that light brings."""
        side, step, (x, y) = 2 * (SIDE + 2 * LEEWAY), box.size / (2 * SIDE), box.centre
        to_image = np.array([[step, 0, x - step * side / 2], [0, step, y - step * side / 2]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        crop = cv2.warpAffine(image, to_image, (side, side), flags=flags, borderMode=cv2.BORDER_REPLICATE)
        grey = cv2.pyrDown(cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY)).astype(np.float32)
        self._detail = cv2.GaussianBlur(grey, (3, 3), 0) - cv2.blur(grey, (7, 7))

    @property
    def strength(self) -> float:
        """The contrast of the marks in its middle, in grey levels."""
        return float(self._detail[_FACE].std())

    @property
    def sharpness(self) -> float:
        """How fine its marks are, whatever their contrast. It falls as the camera loses focus."""
        return float(cv2.Laplacian(self._detail, -1)[_FACE].std()) / max(self.strength, TEMPLATE.grain)

    def match(self, later: "Template") -> tuple[float, Array]:
        """How well this die is found in a later picture, and how far it has shifted, in its widths."""
        score, place = _best(later._detail, self._detail[_INNER])
        return score, (np.array(place) - LEEWAY) / SIDE

    def holds(self, later: "Template", within: float = TEMPLATE.tremor) -> bool:
        """Whether the die has neither moved nor turned. A round one that spins slowly still correlates well."""
        if cv2.norm(self._detail[_INNER], later._detail[_INNER]) < TEMPLATE.grain * SIDE:
            return True
        score, place = _best(later._detail, self._detail[_INNER])
        if score < TEMPLATE.comparable:
            return False
        old, new = self._detail[_INNER], later._detail[place[1] :, place[0] :][:SIDE, :SIDE]
        down, across = np.gradient((old + new) / 2)
        causes = np.stack([across, down, down * _COLUMNS - across * _ROWS, old + new])[:, _ON_THE_DIE]
        x, y, turn, _ = np.linalg.solve(causes @ causes.T + np.eye(4), causes @ (old - new)[_ON_THE_DIE])
        shift = math.hypot(place[0] - LEEWAY + x, place[1] - LEEWAY + y)
        return shift < within * SIDE and abs(math.degrees(turn)) < TEMPLATE.twitch_degrees


@lru_cache(maxsize=256)
def likeness(old: Template, new: Template) -> Array:
    """The correlation of the two dice's middles at each of TURNS."""
    middle = (len(old._detail) - 1) / 2
    turns = (cv2.getRotationMatrix2D((middle, middle), int(degrees), 1) for degrees in TURNS)
    return np.array([_best(new._detail, cv2.warpAffine(old._detail, x, old._detail.shape)[_FACE])[0] for x in turns])


def _best(window: Array, pattern: Array) -> tuple[float, tuple[int, ...]]:
    if min(cv2.meanStdDev(each)[1].item() for each in (window, pattern)) < 0.2:  # OpenCV scores a blank as perfect
        return 0, (LEEWAY, LEEWAY)
    _, score, _, place = cv2.minMaxLoc(cv2.matchTemplate(window, pattern, cv2.TM_CCOEFF_NORMED))
    return score, tuple(place)
