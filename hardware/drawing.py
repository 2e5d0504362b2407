"""Draws solids as a shaded, outlined picture, with no GPU and no system library."""

from collections.abc import Sequence

import cv2
import numpy as np
from manifold3d import Manifold
from numpy.typing import NDArray

from hardware.cad.shapes import normals, triangles

Colour = tuple[int, int, int]
PAPER = (250, 248, 243)
OVERSAMPLE = 2
MARGIN = 24
SUN = np.array([-0.45, 0.6, 0.66])
"""In the viewer's axes: right, up, towards the eye."""


class Projection:
    """A parallel projection that fits some solids into a square of `size` pixels. Azimuth 0 is the players' side."""

    def __init__(self, solids: Sequence[Manifold], azimuth: float, elevation: float, size: int) -> None:
        around, above = np.radians([azimuth, elevation])
        eye = np.array([np.sin(around) * np.cos(above), -np.cos(around) * np.cos(above), np.sin(above)])
        right = np.array([np.cos(around), np.sin(around), 0])
        self.axes = np.array([right, np.cross(eye, right), eye])
        seen = np.concatenate([triangles(solid).reshape(-1, 3) for solid in solids]) @ self.axes.T
        low, high = seen.min(axis=0), seen.max(axis=0)
        self.scale = (size - 2 * MARGIN) / (high - low)[:2].max()
        self.corner = np.array([low[0], high[1], high[2]])
        self.width, self.height = (np.ceil((high - low)[:2] * self.scale) + 2 * MARGIN).astype(int)

    def project(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """Column, row, and depth behind the nearest point, all in pixels."""
        return (points @ self.axes.T - self.corner) * (self.scale, -self.scale, -self.scale) + (MARGIN, MARGIN, 0)

    def draw(self, things: Sequence[tuple[Manifold, Colour]]) -> tuple[NDArray[np.uint8], NDArray[np.int_]]:
        """The picture in red, green and blue, and which thing each pixel shows (-1 for none)."""
        meshes = [triangles(solid) for solid, _ in things]
        corners = np.concatenate(meshes)
        owner = np.repeat(np.arange(len(things)), [len(mesh) for mesh in meshes])
        facing = normals(corners) @ self.axes.T
        depth, nearest = self._rasterise(self.project(corners) * OVERSAMPLE, facing[:, 2] > 1e-6)
        drawn = nearest >= 0
        light = 0.58 + 0.5 * np.clip(facing @ SUN, 0, 1)
        shaded = (np.array([colour for _, colour in things])[owner] * light[:, None]).astype(np.float32)[nearest]
        shaded *= (_hollows(depth, drawn, self.scale * OVERSAMPLE))[..., None]
        shaded[~drawn] = PAPER
        shown = np.where(drawn, owner[nearest], -1)
        shaded[_outlines(depth, shown, facing.astype(np.float32)[nearest])] *= 0.5
        small = cv2.resize(shaded, (self.width, self.height), interpolation=cv2.INTER_AREA)
        return np.clip(small, 0, 255).astype(np.uint8), shown[::OVERSAMPLE, ::OVERSAMPLE]

    def _rasterise(self, corners: NDArray[np.float64], front: NDArray[np.bool_]) -> tuple[NDArray, NDArray]:
        shape = (self.height * OVERSAMPLE, self.width * OVERSAMPLE)
        depth, nearest = np.full(shape, 1e5, np.float32), np.full(shape, -1, np.int32)
        for index in np.flatnonzero(front):
            a, b, c = corners[index]
            area = (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1])
            if abs(area) < 1e-3:
                continue
            (left, top), (right, bottom) = np.ceil([corners[index, :, :2].min(0), corners[index, :, :2].max(0)]).astype(
                int
            )
            x, y = np.arange(left, right) - a[0], np.arange(top, bottom)[:, None] - a[1]
            u = x * ((c[1] - a[1]) / area) - y * ((c[0] - a[0]) / area)
            v = y * ((b[0] - a[0]) / area) - x * ((b[1] - a[1]) / area)
            z = a[2] + u * (b[2] - a[2]) + v * (c[2] - a[2])
            patch = np.s_[top:bottom, left:right]
            wins = (u >= 0) & (v >= 0) & (u + v <= 1) & (z < depth[patch])
            depth[patch][wins], nearest[patch][wins] = z[wins], index
        return depth, nearest


def _hollows(depth: NDArray, drawn: NDArray, pixels_a_millimetre: float) -> NDArray:
    """Darker where a surface lies behind its surroundings."""
    weight = drawn.astype(np.float32)
    reach = (int(14 * pixels_a_millimetre) | 1,) * 2
    nearby = cv2.GaussianBlur(depth * weight, reach, 0) / (cv2.GaussianBlur(weight, reach, 0) + 1e-6)
    return 1 - 0.3 * np.tanh(np.clip(depth - nearby, 0, None) / (12 * pixels_a_millimetre))


def _outlines(depth: NDArray, owner: NDArray, facing: NDArray) -> NDArray:
    edges = np.zeros(depth.shape, bool)
    for axis in (0, 1):
        bend = np.abs(np.roll(depth, 1, axis) + np.roll(depth, -1, axis) - 2 * depth)
        crease = (facing * np.roll(facing, 1, axis)).sum(axis=2) < 0.85
        edges |= (owner != np.roll(owner, 1, axis)) | ((owner >= 0) & (crease | (bend > 8)))
    return edges
