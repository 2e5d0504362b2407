"""A tray, and a camera over it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from vision.render import rotation_about
from vision.render.solids import Array

LOOKING_DOWN = np.diag([1.0, -1, -1])


@dataclass(frozen=True)
class Rig:
    """As it stands, the printed tower's tray from its own lens, cropped to the tray. Lengths are millimetres."""

    tray: tuple[float, float] = (141, 143)
    rim: float = 42
    tower: bool = True
    """Dice come out of a gate in the far wall. Without one, they are thrown in over the near wall."""
    size: tuple[int, int] = (640, 480)
    focal: float = 715
    """In pixels."""
    distance: float = 240
    """From the lens to the middle of the tray."""
    tilt: float = 0
    """Degrees off vertical, from the side that is `bearing` degrees round the tray from the players."""
    bearing: float = 0
    fps: float = 30
    shutter: float = 0.01
    """Seconds."""
    dropped: float = 0
    """The share of frames that are lost."""
    auto_exposure: bool = False
    pumping: float = 0
    """By what share the exposure swings to and fro."""
    shadows: float = 0.4
    """The usual length of a shadow, as a share of the height of what casts it."""


TOWER = Rig(size=(820, 616), focal=679)
"""All that the tower's Camera Module 2 sees, at half its resolution."""


@dataclass(frozen=True, eq=False)
class PinholeCamera:
    """A pinhole camera. Its own frame is x right, y down, z away."""

    lens: Array
    rotation: Array
    focal: float
    size: tuple[int, int]

    @classmethod
    def of(cls, rig: Rig) -> "PinholeCamera":
        rotation = LOOKING_DOWN @ rotation_about((1, 0, 0), -rig.tilt) @ rotation_about((0, 0, 1), -rig.bearing)
        return cls(-rig.distance * rotation[2], rotation, rig.focal, rig.size)

    @cached_property
    def matrix(self) -> Array:
        """From a direction in the world to a pixel, in homogeneous coordinates."""
        x, y = (np.array(self.size) - 1) / 2
        return np.array([[self.focal, 0, x], [0, self.focal, y], [0, 0, 1]]) @ self.rotation

    def project(self, points: Array) -> Array:
        rays = (points - self.lens) @ self.matrix.T
        return rays[..., :2] / rays[..., 2:]

    def place_at(self, pixel: Array, height: float) -> Array:
        ray = np.linalg.solve(self.matrix, [*pixel, 1])
        return self.lens + ray * (height - self.lens[2]) / ray[2]

    def turned(self, axis: Array | tuple[float, float, float], degrees: float) -> "PinholeCamera":
        return replace(self, rotation=rotation_about(axis, degrees) @ self.rotation)
