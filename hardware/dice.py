"""The dice that the tower is designed for: a usual 16 mm set."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from engine.kinds import Kind
from firmware.cameras.simulated.paths import RADIUS
from vision.render import solid_of


def height(kind: Kind) -> float:
    solid = solid_of(kind)
    return float(np.ptp(solid.vertices @ solid.normals[0]) * RADIUS[kind])


def wall_gap(kind: Kind) -> float:
    """The nearest that the middle of a resting die can be to a wall."""
    solid = solid_of(kind)
    from_above = solid.vertices @ solid.axes[0].T
    turns = np.radians(np.arange(360))
    return float((from_above @ [np.cos(turns), np.sin(turns)]).max(axis=0).min() * RADIUS[kind])


def rounded_corners(kind: Kind) -> NDArray[np.float64]:
    """Real dice are tumbled. Each edge keeps a low ridge: on a flat bevel a die could stand, as no real one does."""
    solid, inset = solid_of(kind), 0.1
    faces = [
        centre + (1 - inset) * (solid.vertices[ring] - centre)
        for ring, centre in zip(solid.corners, solid.centres, strict=True)
    ]
    neighbour = np.sort(solid.normals @ solid.normals[0])[-2]
    ridges = solid.vertices * (1 - inset * (1 - neighbour) / 4)
    return np.concatenate([*faces, ridges]) * RADIUS[kind]


def lying(kind: Kind) -> NDArray[np.float64]:
    """The corners of a die at rest on the plane z = 0."""
    corners = on_first_face(kind).apply(rounded_corners(kind))
    return corners - (0, 0, corners[:, 2].min())


def on_first_face(kind: Kind) -> Rotation:
    return Rotation.align_vectors([0, 0, -1], solid_of(kind).normals[0])[0]
