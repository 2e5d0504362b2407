"""Step 2: a die's shape, its outline, and where its top face lies."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from vision import crops
from vision.die import Box, Image
from vision.labels import Cell, Shape, Whole
from vision.reading.models import Network, sigmoid, softmax
from vision.render.solids import Array

_STEPS = np.arange(crops.POSE_CELLS, dtype=np.float32) + 0.5 - crops.POSE_CELLS / 2
_CELLS = np.stack(np.meshgrid(_STEPS, _STEPS), -1).reshape(-1, 2)
_SAME_TOP = 0.12  # in dice
_NEAR = np.abs(_CELLS[:, None] - _CELLS).max(axis=-1) <= 1


class Patch:
    """The pixels round one die, shrunk if it is large, so that crops of it are not speckled."""

    def __init__(self, image: Image, centre: Array, size: float) -> None:
        self.pixels, self.origin, self.scale = image, np.zeros(2), 1.0
        if size > 118:
            (left, top), (right, bottom) = np.maximum([centre - size, centre + size], 0).astype(int)
            if (part := image[top:bottom, left:right]).size:
                self.pixels = crops.shrunk(part, 90 / size)
                self.scale = 90 / size
                self.origin = np.array([left, top]) - 0.5 + 0.5 / self.scale

    def within(self, points: Array) -> Array:
        return (points - self.origin) * self.scale


class Aim(NamedTuple):
    """Where to cut one crop."""

    centre: Array
    size: float
    turn: float = 0


@dataclass(frozen=True, slots=True)
class Sighting:
    """What the poser makes of one crop. Points and lengths are in the pixels of `image`."""

    image: Image
    patch: Patch
    aim: Aim
    centre: Array
    size: float
    """The width of the circle round the die."""
    box: Box
    """It may reach beyond the image."""
    shapes: Array
    """The chance of each `Shape`."""
    pips: Array
    top: Array
    """The centre of the top face, or a d4's tip."""
    top_share: float
    """How sure the poser is that the top is there, and not on another face."""
    axes: Array
    """Takes spans on the top face to pixels."""
    slant: float
    """Minus the log of the top face's foreshortening: 0 from straight above."""
    corners: Array | None
    """The base corners, if this may be a d4."""
    flaws: Array
    """The chances that the die leans, is covered, and lies on another."""

    @property
    def shape(self) -> Shape:
        return Shape(int(self.shapes.argmax()))


def pose(image: Image, aims: Sequence[Aim], poser: Network) -> list[Sighting]:
    if not aims:
        return []
    patches = [Patch(image, aim.centre, aim.size) for aim in aims]
    linears = [crops.turned(aim.turn) * (aim.size * crops.POSE_MARGIN) for aim in aims]
    pictures = []
    for aim, patch, linear in zip(aims, patches, linears, strict=True):
        frame = crops.square_frame(patch.within(aim.centre), linear * patch.scale, crops.POSE_SIDE)
        pictures.append(crops.levelled(crops.warped(patch.pixels, frame, crops.POSE_SIDE)))
    wholes, cells = poser(pictures)
    cells = cells.reshape(len(aims), -1, Cell.COUNT)
    shapes, pips = softmax(wholes[:, Whole.SHAPE]), softmax(wholes[:, Whole.PIP_COUNT])
    flaws, heat = sigmoid(wholes[:, Whole.FLAWS]), softmax(cells[..., Cell.TOP])
    heat *= _NEAR[heat.argmax(axis=1)]
    shares = heat.sum(axis=1)
    weights = (heat / shares[:, None])[:, None]
    tops = (weights @ (_CELLS + cells[..., Cell.TOP_OFFSET]))[:, 0] / crops.POSE_CELLS
    stretches = (weights @ cells[..., Cell.STRETCH])[:, 0]
    sightings = []
    for index, (aim, linear, whole) in enumerate(zip(aims, linears, wholes, strict=True)):
        width = aim.size * crops.POSE_MARGIN
        left, top, right, bottom = (whole[Whole.EDGES].reshape(2, 2) * width + aim.centre + 0.5).ravel().tolist()
        may_be_d4 = shapes[index, Shape.D4] > 0.05
        sightings.append(
            Sighting(
                image=image,
                patch=patches[index],
                aim=aim,
                centre=aim.centre + linear @ whole[Whole.CENTRE],
                size=float(np.exp(whole[Whole.LOG_SIZE]) * width),
                box=Box(round(left), round(top), round(right - left), round(bottom - top)),
                shapes=shapes[index],
                pips=pips[index],
                top=aim.centre + linear @ tops[index],
                top_share=float(shares[index]),
                axes=linear @ crops.axes_of(stretches[index]),
                slant=2 * float(np.hypot(*stretches[index, 1:])),
                corners=aim.centre + _corners(cells[index]) @ linear.T if may_be_d4 else None,
                flaws=flaws[index],
            )
        )
    return sightings


def steadiest(sightings: Sequence[Sighting]) -> Sighting:
    """Of several looks at one die, the first that most agree with on where the top is. A d4 gets their corners."""
    if len(sightings) == 1:
        return sightings[0]
    tops = [each.top.tolist() for each in sightings]
    backing = [sum(math.dist(top, other) < _SAME_TOP * sightings[0].size for other in tops) for top in tops]
    best = sightings[backing.index(max(backing))]
    corners = best.corners
    if corners is not None and len(all_corners := [each.corners for each in sightings if each.corners is not None]) > 2:
        nearest = [each[np.linalg.norm(corners[:, None] - each, axis=2).argmin(axis=1)] for each in all_corners]
        corners = np.median(nearest, axis=0)
    return replace(best, top_share=best.top_share * max(backing) / len(tops), corners=corners)


def _corners(cells: Array) -> Array:
    heat, votes = softmax(cells[:, Cell.CORNER]) + 1e-12, _CELLS + cells[:, Cell.CORNER_OFFSET]
    corners = []
    for _ in range(3):
        peak = heat.argmax()
        weights = heat * _NEAR[peak]
        corners.append(weights @ votes / weights.sum())
        heat = heat * (np.abs(_CELLS - _CELLS[peak]).max(axis=1) > 2)
    return np.array(corners) / crops.POSE_CELLS
