"""The shapes of dice, as convex solids with their furthest corner at distance 1."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations, product

import cv2
import numpy as np

from engine.kinds import Kind
from vision.die import Array

GOLDEN = (1 + 5**0.5) / 2


@dataclass(frozen=True, eq=False)
class Solid:
    normals: Array
    depths: Array
    """Each face's distance from the middle of the solid."""
    vertices: Array
    corners: tuple[Array, ...]
    """Each face's vertex numbers, clockwise as seen from outside, starting at its furthest corner."""
    centres: Array
    axes: Array
    """Each face's right and down directions. Up points at its first corner."""
    spans: Array
    """The square root of each face's area: the unit that markings are measured in."""

    def outline(self, face: int) -> Array:
        """A face's corners on its own axes, in spans."""
        return (self.vertices[self.corners[face]] - self.centres[face]) @ self.axes[face].T / self.spans[face]


def unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def solid_from_planes(planes: Array) -> Solid:
    """The solid of all points p with `planes @ p <= 1`."""
    triples = planes[list(combinations(range(len(planes)), 3))]
    triples = triples[np.abs(np.linalg.det(triples)) > 1e-6]
    points = np.linalg.solve(triples, np.ones((len(triples), 3, 1)))[..., 0]
    points = points[(points @ planes.T).max(axis=1) < 1 + 1e-6]
    same = np.linalg.norm(points[:, None] - points, axis=2) < 1e-5
    vertices = points[np.unique(same.argmax(axis=1))]
    reach = np.linalg.norm(vertices, axis=1).max()
    vertices, planes = vertices / reach, planes * reach
    normals = unit(planes)
    corners, centres, axes, spans = [], [], [], []
    for plane, normal in zip(planes, normals, strict=True):
        ring = np.flatnonzero(vertices @ plane > 1 - 1e-5)
        centre = vertices[ring].mean(axis=0)
        spokes = vertices[ring] - centre
        down = -unit(spokes[np.linalg.norm(spokes, axis=1).round(5).argmax()])
        right = np.cross(normal, down)
        ring = ring[np.argsort((np.arctan2(spokes @ right, -spokes @ down) + 1e-3) % (2 * np.pi))]
        flat = (vertices[ring] - centre) @ np.array([right, down]).T
        corners.append(ring)
        centres.append(centre)
        axes.append([right, down])
        spans.append(cv2.contourArea(flat.astype(np.float32)) ** 0.5)
    depths = 1 / np.linalg.norm(planes, axis=1)
    return Solid(normals, depths, vertices, tuple(corners), np.array(centres), np.array(axes), np.array(spans))


def signed_cycles(x: float, y: float, z: float) -> Array:
    """Every sign change and cyclic shift of a point."""
    signed = np.array([x, y, z]) * np.array(list(product((1, -1), repeat=3)))
    return np.unique(np.concatenate([np.roll(signed, shift, axis=1) for shift in range(3)]) + 0.0, axis=0)


def trapezohedron(faces: int, slope: float) -> Solid:
    """A d10's family. `slope` is the angle in degrees between a face's normal and the long axis."""
    around, slope = np.arange(faces) * 2 * np.pi / faces, np.radians(slope)
    along = np.cos(slope) * (-1.0) ** np.arange(faces)
    return solid_from_planes(np.stack([np.sin(slope) * np.cos(around), np.sin(slope) * np.sin(around), along], 1))


@cache
def solid_of(kind: Kind, slope: int = 49) -> Solid:
    """`slope` varies between makers of d10s; other kinds ignore it."""
    diagonals = signed_cycles(1, 1, 1)
    if kind in (Kind.D10, Kind.D100):
        return trapezohedron(10, slope)
    planes = {
        Kind.D4: diagonals[diagonals.prod(axis=1) > 0],
        Kind.D6: signed_cycles(1, 0, 0),
        Kind.D8: diagonals,
        Kind.D12: signed_cycles(0, 1, GOLDEN),
        Kind.D20: np.concatenate([diagonals, signed_cycles(0, 1 / GOLDEN, GOLDEN)]),
    }
    return solid_from_planes(unit(planes[kind]))


def rotation_about(axis: Array | tuple[float, float, float], degrees: float) -> Array:
    return cv2.Rodrigues(unit(np.asarray(axis, float)) * np.radians(degrees))[0]
