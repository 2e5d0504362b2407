"""Directions in a camera's frame: x right, y down, z away.

A direction is a unit vector, or a tilt: the radians by which it leans right and down from pointing at the camera.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

FACING = np.array([0.0, 0.0, -1.0])


def direction_of(tilts: Array) -> Array:
    angles = np.hypot(tilts[..., :1], tilts[..., 1:]) + 1e-9
    return np.concatenate([tilts * (np.sin(angles) / angles), -np.cos(angles)], axis=-1)


def tilt_of(directions: Array) -> Array:
    across = np.hypot(directions[..., :1], directions[..., 1:2]) + 1e-9
    return directions[..., :2] * (np.arctan2(across, -directions[..., 2:]) / across)


def swing(x: float, y: float, z: float) -> list[list[float]]:
    """Where the axes go in the shortest turn that takes FACING to this direction: a row for each."""
    k = 1 / (1 - z)
    return [[1 - k * x * x, -k * x * y, x], [-k * x * y, 1 - k * y * y, y], [-x, -y, -z]]


def in_plane(normal: Array, angles: Array) -> Array:
    """Directions along a face, at these radians clockwise from its right."""
    return np.array([np.cos(angles), np.sin(angles)]).T @ swing(*normal.tolist())[:2]
