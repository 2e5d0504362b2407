"""Which way is up. A level is a table's normal and a focal length; belief in it is kept as weights over a grid."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vision.geometry.directions import Array, direction_of, swing, tilt_of

FOCAL_LENGTHS = np.array([6, 1.4, 0.9, 0.65, 0.48], np.float32)
"""In picture diagonals: from a tight crop, through the Pi's cameras and most phones, to a wide webcam."""
_STEPS = np.arange(-12, 13) * 0.095
TILTS = np.array([(x, y) for y in _STEPS for x in _STEPS if math.hypot(x, y) < 1.17], np.float32)
"""The table's normal, as the camera has it."""
_NORMALS = direction_of(TILTS).T.copy()

NOISE = 0.07
"""Radians by which a flat die's top may seem to miss the level."""
COCKED_SHARE = 0.02
STEEPEST = 50
"""Degrees. Beyond this, tops are too foreshortened to read reliably."""


@dataclass(eq=False)
class Pose:
    """How a die lies, whichever way is up. Directions are as seen by a camera that is aimed at it."""

    ups: Array
    """The ways that could be up: the normals of the faces in view, or a d4's tips."""
    odds: Array
    """How well its shadow and shading suit each of them."""
    leaning: float
    """How well they suit a cocked die."""
    sides: int
    place: tuple[float, float]
    """From the middle of the picture, in its diagonals."""
    shows: tuple[int | None, ...] = ()
    """The value with each of them up, where that face has been read."""
    noise: float = NOISE

    @cached_property
    def closeness(self) -> Array:
        """For each of `ups` under each level: how much likelier this pose is with that way up than lying anyhow."""
        rays = [(*self.place, focal) for focal in FOCAL_LENGTHS.tolist()]
        swings = [swing(x / -far, y / -far, z / -far) for x, y, z in rays for far in [math.hypot(x, y, z)]]
        ups = (self.ups @ swings).swapaxes(0, 1)
        # A Student's t, since the poser is now and then far out.
        width = 7 * self.noise**2
        bell = width / (1 + width - ups.reshape(-1, 3).astype(np.float32) @ _NORMALS)
        for _ in range(3):
            bell *= bell
        return bell.reshape(len(self.ups), -1) * (2 / (self.sides * self.noise**2))

    @property
    def cautious_odds(self) -> Array:
        """A light that misleads about one die misleads about them all, so it must not add up to a certainty."""
        return np.minimum(np.maximum(self.odds, 0.3), 3, dtype=np.float32)

    def likelihood(self, value: int | None = None) -> Array:
        """What this die says of each level, perhaps with a person's word for its value."""
        if value is None or not self.shows:
            return self.cautious_odds @ self.closeness + COCKED_SHARE * self.leaning
        odds = [1 if shown == value else 0.05 if shown is None else 0.002 for shown in self.shows]
        return np.array(odds, np.float32) @ self.closeness + COCKED_SHARE / self.sides


@dataclass(frozen=True, eq=False)
class Level:
    weights: Array
    """For each focal length and tilt. They sum to 1."""
    fixed: bool = True
    """Whether more pictures will come from the same place."""

    def reweighted(self, weights: Array) -> "Level":
        return Level(_normalised(weights), self.fixed)

    def given(self, likelihoods: Sequence[Array]) -> "Level":
        level = self
        for likelihood in likelihoods:
            level = level.reweighted(level.weights * likelihood)
        return level

    def mixed(self, other: "Level", share: float) -> "Level":
        return self.reweighted(self.weights * (1 - share) + other.weights * share)

    def tops(self, pose: Pose) -> Array:
        """The chance that each of its `ups` is up. What they lack of 1 is the chance that the die is cocked."""
        return self.both_tops(pose)[0]

    def both_tops(self, pose: Pose) -> Array:
        """Those chances, and the same were shadows to count for little."""
        # From 42 degrees a d20 looks just as it does from above. A fixed camera can wait for more than shadows.
        cues = [[1], [1]] if self.fixed and pose.sides == 20 else [pose.odds, pose.cautious_odds]
        odds = np.array(cues) * (pose.closeness @ self.weights)
        return odds / (odds.sum(axis=1, keepdims=True) + COCKED_SHARE * pose.leaning)

    def chance_beyond(self, degrees: float) -> float:
        """That the camera is further than this off vertical."""
        return float(self.weights.reshape(-1, len(TILTS))[:, np.hypot(*TILTS.T) > math.radians(degrees)].sum())

    @property
    def known(self) -> bool:
        return self.tilt is not None

    @cached_property
    def tilt(self) -> float | None:
        """The camera's degrees off vertical, or None while they are not known."""
        weights = self.weights.reshape(-1, len(TILTS)).sum(axis=0)
        near = weights * (np.hypot(*(TILTS - TILTS[weights.argmax()]).T) < 0.26)
        return math.degrees(math.hypot(*(near @ TILTS / near.sum()))) if near.sum() > 0.97 else None


def _normalised(weights: Array) -> Array:
    return (weights / weights.sum()).ravel().astype(np.float32, copy=False) + 1e-20


def _round(middle: tuple[float, float], spread: float) -> Array:
    weights = np.exp(-0.5 * ((TILTS - middle) ** 2).sum(axis=1) / spread**2)
    return weights / weights.sum()


def _within(degrees: float, weights: Array | float = 1) -> Array:
    weights = weights / (1 + np.exp((np.hypot(*TILTS.T) - math.radians(degrees)) / 0.04))
    return weights / weights.sum()


def _upright(degrees: float) -> Array:
    """A camera that looks forwards and down, so that the tops of dice lean to the top of its picture."""
    slant, roll = np.hypot(*TILTS.T), np.arctan2(TILTS[:, 0], -TILTS[:, 1])
    return _within(degrees, np.exp(-0.5 * (roll / 0.18) ** 2) / (slant + 0.15))


def _any_lens(tilts: Array, widest: float = 0.1) -> Array:
    """`widest` is the share of the last of FOCAL_LENGTHS. Webcams often have it, and phones seldom do."""
    return _normalised(np.outer((0.25, 0.15, 0.15, 0.35, widest), tilts))


def looking(up: Array, focal_length: float) -> Level:
    """The level of a camera that was built to these figures."""
    focal = np.exp(-0.5 * (np.log(FOCAL_LENGTHS / focal_length) / 0.15) ** 2)
    return Level(_normalised(np.outer(focal, _round(tuple(tilt_of(up)), 0.04))))


_DOWN, _HANDHELD, _ANYHOW = (_round((0, 0), spread) for spread in (0.14, 0.3, 0.5))
_PHOTO_TILTS = 0.3 * _DOWN + 0.22 * _HANDHELD + 0.45 * _upright(66) + 0.03 * _ANYHOW
ANY_PHOTO = Level(_any_lens(_PHOTO_TILTS, widest=0.015), fixed=False)
ANY_FIXED_CAMERA = Level(_any_lens(0.25 * _DOWN + 0.25 * _upright(STEEPEST) + 0.48 * _within(46) + 0.02 * _ANYHOW))
"""It may be mounted any way round, so one d20 never settles it."""
PRINTED_TOWER = looking(np.array([0, 0, -1.0]), 0.655).mixed(ANY_FIXED_CAMERA, 0.02)
