"""The simulated player's dice."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import count
from typing import Literal

import numpy as np

from engine.kinds import Colour, Kind
from firmware.cameras.simulated.paths import Path, Placement, on_felt
from firmware.cameras.simulated.rig import LOOKING_DOWN
from vision.render import Design, plain_die, rotation_about, solid_of
from vision.render.solids import Array

USUAL_COLOURS = {
    Kind.D4: Colour.YELLOW,
    Kind.D6: Colour.WHITE,
    Kind.D8: Colour.BLUE,
    Kind.D10: Colour.ORANGE,
    Kind.D12: Colour.RED,
    Kind.D20: Colour.PURPLE,
    Kind.D100: Colour.PINK,
}


@dataclass(frozen=True)
class Toss:
    """One die to throw. What is left as None is left to chance, or to habit."""

    kind: Kind
    value: int | None = None
    colour: Colour | None = None
    at: tuple[float, float] | None = None
    """Where it stops, as shares of the frame's width and height."""
    turn: float | None = None
    lie: Literal["flat", "cocked", "stacked"] = "flat"
    """A stacked die stops on the one that was thrown before it."""

    def __post_init__(self) -> None:
        if self.value is not None and self.value not in self.kind.faces:
            raise ValueError(f"a {self.kind.words} has no {self.value}")


@dataclass(eq=False)
class Piece:
    """One die from the moment that it is thrown. Thrown again, it is another piece."""

    asked: Toss
    path: Path
    start: float
    moves: list[tuple[float, str]] = field(default_factory=list)
    """When and how it has been moved since: pushed, tipped, knocked, shifted or set down."""

    @property
    def kind(self) -> Kind:
        return self.asked.kind

    @property
    def design(self) -> Design:
        return design_of(self.asked)

    @property
    def place(self) -> Array:
        return self.path.end.place

    @property
    def stops(self) -> float:
        return self.start + self.path.seconds

    @property
    def toss(self) -> Toss:
        """With the value that it shows when it has stopped."""
        return replace(self.asked, value=self.design.faces[_counting_face(self.kind, self.path.end.rotation)].value)

    def pose(self, time: float) -> Placement:
        return self.path.at(time - self.start)


def design_of(toss: Toss) -> Design:
    return _design(toss.kind, toss.colour or USUAL_COLOURS[toss.kind])


def resting(toss: Toss, place: Array, rng: np.random.Generator) -> Placement:
    value = int(rng.choice(toss.kind.faces)) if toss.value is None else toss.value
    rotation = LOOKING_DOWN @ design_of(toss).resting(value, rng.uniform(0, 360) if toss.turn is None else toss.turn)
    return on_felt(toss.kind, place, _on_an_edge(toss.kind, rotation) if toss.lie == "cocked" else rotation)


def showing(path: Path, toss: Toss) -> Path:
    """The same movement, by a die whose faces are numbered so that it ends on the toss's value."""
    if toss.value is None:
        return path
    solid = solid_of(toss.kind)
    faces = _counting_face(toss.kind, path.end.rotation), design_of(toss).face_showing(toss.value)
    lands_on, wanted = (np.vstack([solid.axes[face], solid.normals[face]]) for face in faces)
    return Path(path.places, path.rotations @ lands_on.T @ wanted)


@lru_cache(maxsize=32)
def _design(kind: Kind, colour: Colour) -> Design:
    """Makers differ in the shape of a d10, and only one shape was dropped."""
    designs = (plain_die(kind, colour, pips=kind is Kind.D6, seed=seed) for seed in count())
    return next(each for each in designs if np.allclose(each.solid.normals, solid_of(kind).normals))


def _upward(kind: Kind, rotation: Array) -> Array:
    """Each face's normal, reversed for a d4, which lies on the face that counts."""
    return solid_of(kind).normals @ rotation.T * (-1 if kind is Kind.D4 else 1)


def _counting_face(kind: Kind, rotation: Array) -> int:
    return int(_upward(kind, rotation)[:, 2].argmax())


def _on_an_edge(kind: Kind, rotation: Array) -> Array:
    """Leaning so that two faces, or two of a d4's corners, are about equally on top."""
    normals = _upward(kind, rotation)
    top, rival = normals[np.argsort(-normals[:, 2])[:2]]
    return rotation_about(np.cross(rival, top), np.degrees(np.arccos(rival @ top)) * 0.48) @ rotation
