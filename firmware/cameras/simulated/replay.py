"""Physics without MuJoCo: paths of lone dice that `python -m hardware.droptest.record` wrote."""

import pathlib
from collections.abc import Sequence
from functools import cache

import numpy as np

from engine.kinds import Kind
from firmware.cameras.simulated.paths import Launch, Path, Placement, from_quaternions, shape_of
from vision.render.solids import Array

RECORDING = pathlib.Path(__file__).with_name("paths.npz")
UNITS = np.array([20] * 3 + [2000] * 4)
"""A pose is stored as whole numbers: its place and its quaternion, times these."""
GENTLE = 100
"""Millimetres a second. A slower die is only dropped."""
APART = 30
WALL_GAP = 20


class Replay:
    """Dice never meet: each is steered to a clear place."""

    def __init__(self, tray: tuple[float, float]) -> None:
        self._room = np.array(tray) / 2 - WALL_GAP

    def roll(
        self, launches: Sequence[Launch], lying: Sequence[tuple[Kind, Placement]], rng: np.random.Generator
    ) -> list[Path]:
        paths, taken = [], [pose.place for _, pose in lying]
        for launch in launches:
            path = _pick(launch, rng)
            place = clear_place(path.end.place, taken, self._room, rng)
            paths.append(path.steered(Placement(place, path.end.rotation)))
            taken.append(place)
        return paths + [Path.still(pose) for _, pose in lying]


def outwardness(places: Array, room: Array) -> Array:
    """It is 1 at the edge of the room, whose corners are cut off as the tower's are."""
    shares = np.abs(places / room)
    return np.maximum(shares.max(axis=1), shares.sum(axis=1) / 1.55)


def clear_place(near: Array, taken: Sequence[Array], room: Array, rng: np.random.Generator, away: float = 0) -> Array:
    """A place in the `room` that is clear of other dice, or the clearest to be had, about `away` from `near`."""
    places = np.vstack([np.clip(near[:2], -room, room), rng.uniform(-room, room, (400, 2))])
    places /= np.maximum(outwardness(places, room), 1)[:, None]
    gaps = np.linalg.norm(places[:, None] - [(1e3, 1e3), *(each[:2] for each in taken)], axis=2).min(axis=1)
    detours = np.abs(np.linalg.norm(places - near[:2], axis=1) - away)
    return np.append(places[(np.minimum(gaps, APART) * 100 - detours).argmax()], near[2])


def _pick(launch: Launch, rng: np.random.Generator) -> Path:
    way = "tower" if launch.place is None else "drop" if np.linalg.norm(launch.velocity) < GENTLE else "hand"
    paths = _recorded(shape_of(launch.kind), way)
    path = paths[rng.integers(len(paths))]
    if launch.place is None:
        return path
    path = path.turned(np.degrees(np.arctan2(launch.velocity[1], launch.velocity[0])))  # recorded along x
    return Path(path.places + (launch.place - path.places[0]) * (1, 1, 0), path.rotations)


@cache
def _recorded(kind: Kind, way: str) -> list[Path]:
    with np.load(RECORDING) as file:
        poses = [file[name].cumsum(axis=0) / UNITS for name in file.files if name.startswith(f"{kind} {way} ")]
    return [Path(each[:, :3], from_quaternions(each[:, 3:])) for each in poses]
