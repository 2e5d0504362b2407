"""Tells from what lies round the dice whether two pictures were taken from the same place."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from vision.geometry.directions import Array

WIDTH = 160
BLOCK = 16
FAINTEST_EDGE = 2.5
"""Grey levels a pixel. A picture with nothing steeper is dark, covered or blank, and shows nothing either way."""
ALIKE = 0.6
"""The correlation from which a block still shows the same edges."""
_LEAST_MARKS = 4
_SAME_SHARE = 0.4  # of the blocks; an arm may hide the rest
_SHADOW = 0.7  # how far round a die the picture is not background, in its widths
_OTHER_TINT = 0.12


def thumbnail(image: Array) -> Array:
    height = min(max(BLOCK, round(WIDTH * image.shape[0] / image.shape[1])), 3 * WIDTH)
    # Averaging every pixel of a large frame would cost more than all the rest.
    sampled = cv2.resize(image, (4 * WIDTH, 4 * height), interpolation=cv2.INTER_NEAREST)
    return cv2.resize(cv2.cvtColor(sampled, cv2.COLOR_BGR2GRAY), (WIDTH, height), interpolation=cv2.INTER_AREA)


def edge_blocks(scene: Array) -> Array:
    return blocks(np.hypot(*np.gradient(cv2.GaussianBlur(scene.astype(np.float32), (0, 0), 1.5))))


def blocks(picture: Array) -> Array:
    """One row for each square of the picture."""
    rows = round(len(picture) / BLOCK)
    whole = cv2.resize(picture, (WIDTH, rows * BLOCK))
    return whole.reshape(rows, BLOCK, -1, BLOCK).swapaxes(1, 2).reshape(-1, BLOCK * BLOCK)


def correlations(first: Array, second: Array) -> Array:
    first, second = (rows - rows.mean(axis=1, keepdims=True) for rows in (first, second))
    return (first * second).sum(axis=1) / (np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1) + 1e-6)


@dataclass(frozen=True, eq=False)
class Background:
    scene: Array
    """A `thumbnail`."""
    clear: Array
    """For each of its blocks, whether no die is near."""
    tint: Array

    @classmethod
    def of(cls, image: Array, dice: Sequence[tuple[int, int, int, int]]) -> "Background":
        """The dice are boxes."""
        scene = thumbnail(image)
        near = np.zeros_like(scene)
        for box in dice:
            x, y, width, height = np.multiply(box, WIDTH / image.shape[1])
            corners = [x - width * _SHADOW, y - height * _SHADOW, x + width * (1 + _SHADOW), y + height * (1 + _SHADOW)]
            left, top, right, bottom = np.maximum(corners, 0).astype(int)
            near[top : bottom + 1, left : right + 1] = 1
        colour = np.median(cv2.resize(image, (12, 12), interpolation=cv2.INTER_NEAREST).reshape(-1, 3), axis=0) + 30
        return cls(scene, blocks(near).max(axis=1) == 0, colour / colour.sum())

    @cached_property
    def edges(self) -> Array:
        return edge_blocks(self.scene)

    def is_same(self, other: "Background") -> bool | None:
        """None if they show too little to tell."""
        if self.scene.shape != other.scene.shape:
            return False
        ours, theirs = self.edges, other.edges
        marks = (np.maximum(ours, theirs).max(axis=1) > FAINTEST_EDGE) & self.clear & other.clear
        if marks.sum() >= _LEAST_MARKS:
            return bool(np.mean(correlations(ours[marks], theirs[marks]) > ALIKE) >= _SAME_SHARE)
        return False if np.abs(self.tint - other.tint).sum() > _OTHER_TINT else None
