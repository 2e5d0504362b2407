"""How a die moves. Lengths are millimetres: x to the right, y away from the players, z up from the felt."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import cv2
import numpy as np

from engine.kinds import Kind
from vision.render import rotation_about, solid_of
from vision.render.solids import Array

RATE = 120
"""Poses a second."""
RADIUS = {Kind.D4: 12.2, Kind.D6: 13.9, Kind.D8: 11.3, Kind.D10: 11.5, Kind.D12: 11.3, Kind.D20: 12.6}
"""From the middle to a corner: a d4 with 20 mm edges, a 16 mm d6, an 18 mm d12 and a 20 mm d20."""
UP = np.array([0.0, 0.0, 1.0])


class Placement(NamedTuple):
    place: Array
    rotation: Array


@dataclass(frozen=True)
class Path:
    """The die stays at its last pose."""

    places: Array
    rotations: Array

    @classmethod
    def still(cls, pose: Placement) -> "Path":
        return cls(pose.place[None], pose.rotation[None])

    @property
    def seconds(self) -> float:
        return (len(self.places) - 1) / RATE

    @property
    def end(self) -> Placement:
        return Placement(self.places[-1], self.rotations[-1])

    def at(self, seconds: float) -> Placement:
        step = min(max(round(seconds * RATE), 0), len(self.places) - 1)
        return Placement(self.places[step], self.rotations[step])

    def then(self, other: "Path") -> "Path":
        return Path(np.concatenate([self.places, other.places]), np.concatenate([self.rotations, other.rotations]))

    def last(self, seconds: float) -> "Path":
        steps = round(seconds * RATE) + 1
        return Path(self.places[-steps:], self.rotations[-steps:])

    def turned(self, degrees: float) -> "Path":
        """The whole path, about the origin."""
        turn = rotation_about(UP, degrees)
        return Path(self.places @ turn.T, turn @ self.rotations)

    def steered(self, end: Placement) -> "Path":
        """Bent to end at another pose. Most of the bending is done while the die is fast."""
        shares = 1 - np.linspace(1, 0, len(self.places)) ** 3
        places = self.places + np.outer(shares, end.place - self.end.place)
        return Path(places, _part_turns(end.rotation @ self.end.rotation.T, shares) @ self.rotations)

    def spinning(self, seconds: float) -> "Path":
        """It ends by whirling on the spot, ever slower and lower, as a coin does."""
        left = np.linspace(seconds, 0, round(seconds * RATE) + 1)
        whirls, leans = 500 * left + 700 * np.log1p(left), 35 * np.minimum(left / 0.25, 1) ** 0.7
        turns = [rotation_about(UP, a) @ rotation_about((1, 0.3, 0), b) for a, b in zip(whirls, leans, strict=True)]
        wander = np.column_stack([np.sin(left * 5), np.cos(left * 5) - 1, np.ones_like(left)]) * leans[:, None] / 20
        whirl = Path(self.end.place + wander, np.array(turns) @ self.end.rotation)
        landing = max(len(self.places) - RATE // 4, 2)
        return Path(self.places[:landing], self.rotations[:landing]).steered(whirl.at(0)).then(whirl)


class Launch(NamedTuple):
    kind: Kind
    place: Array | None = None
    """Where it leaves a hand. Without one, it goes down the tower."""
    velocity: Array = UP * 0
    delay: float = 0


class Physics(Protocol):
    def roll(
        self, launches: Sequence[Launch], lying: Sequence[tuple[Kind, Placement]], rng: np.random.Generator
    ) -> list[Path]:
        """A path for each launch, from its own start, and then for each lying die, from the first launch."""
        ...


def shape_of(kind: Kind) -> Kind:
    return Kind.D10 if kind is Kind.D100 else kind


def on_felt(kind: Kind, place: Array, rotation: Array) -> Placement:
    depth = -(solid_of(kind).vertices @ rotation[2]).min() * RADIUS[shape_of(kind)]
    return Placement(np.array([place[0], place[1], depth]), rotation)


def glide(start: Placement, end: Placement, seconds: float) -> Path:
    shares = eased(np.linspace(0, 1, round(seconds * RATE) + 1))
    places = start.place + np.outer(shares, end.place - start.place)
    return Path(places, _part_turns(end.rotation @ start.rotation.T, shares) @ start.rotation)


def eased(shares: Array) -> Array:
    return shares * shares * (3 - 2 * shares)


def from_quaternions(quaternions: Array) -> Array:
    """Rotation matrices, from rows with the scalar first."""
    w, x, y, z = (quaternions / np.linalg.norm(quaternions, axis=1, keepdims=True)).T
    cross = np.array([[0 * w, -z, y], [z, 0 * w, -x], [-y, x, 0 * w]]).transpose(2, 0, 1)
    return np.eye(3) + 2 * w[:, None, None] * cross + 2 * cross @ cross


def _part_turns(rotation: Array, shares: Array) -> Array:
    vector = cv2.Rodrigues(rotation)[0].ravel()
    angle = np.linalg.norm(vector) + 1e-12
    halves = shares * angle / 2
    return from_quaternions(np.column_stack([np.cos(halves), np.outer(np.sin(halves), vector / angle)]))
