"""Tells from the edges round the tray whether the camera has moved, and where the tray has gone."""

import cv2
import numpy as np

from vision.die import Image
from vision.geometry.background import ALIKE, FAINTEST_EDGE, blocks, correlations, edge_blocks, thumbnail
from vision.tray.finding import find_tray
from vision.tray.outline import Corners, area, resized, tray_mask

SAME_SHARE = 0.7
"""Of the blocks. An arm hides fewer than the rest, and a slide along one wall spoils more."""
MOVED = 0.025
"""How far a side of the tray must go, as a share of the picture, to have moved."""


class Lost(Exception):
    """The picture is of another scene."""


class Landmarks:
    def __init__(self, scene: Image, corners: Corners) -> None:
        """`scene` is the `thumbnail` of the picture in which the tray had these corners."""
        self._corners = corners
        self._shape = scene.shape
        self._edges = edge_blocks(scene)
        off_floor = blocks(tray_mask(resized(corners, 0.85), scene)).mean(axis=1) < 128  # dice come and go on it
        steepest = self._edges.max(axis=1) * off_floor
        self._marks = steepest > max(FAINTEST_EDGE, steepest.max() / 4)

    def locate(self, image: Image) -> Corners | None:
        """The same corners if the camera is where it was, others if it has moved, None if there is no telling."""
        scene = thumbnail(image)
        if scene.shape != self._shape:
            raise Lost
        edges = edge_blocks(scene)
        if self._marks.sum() < 4 or edges.max() < FAINTEST_EDGE:
            return None
        if np.mean(correlations(self._edges[self._marks], edges[self._marks]) > ALIKE) >= SAME_SHARE:
            return self._corners
        found = find_tray(image)
        if found is None or not 0.7 < area(found) / area(self._corners) < 1.4:
            raise Lost
        return found if max(_gap(found, self._corners), _gap(self._corners, found)) > MOVED else self._corners


def _gap(corners: Corners, outline: Corners) -> float:
    return max(abs(cv2.pointPolygonTest(np.array(outline, np.float32), each, measureDist=True)) for each in corners)
