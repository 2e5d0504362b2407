"""One handful of dice, from the hand to wherever each ends up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import cycle

import mujoco
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from engine.kinds import Kind
from hardware import dice
from hardware.components import CAMERAS
from hardware.design import Design, Point
from hardware.droptest.world import METRE, TIME_STEP, Materials, World
from hardware.optics import in_view
from vision.render import solid_of

COCKED_DEGREES = 5
"""Stricter than players or the reader are."""
PATIENCE = 6.0
LOOK_EVERY = 0.1


class Fate(StrEnum):
    FLAT = "flat"
    COCKED = "cocked"
    JAMMED = "jammed"
    ESCAPED = "escaped"
    OUT_OF_VIEW = "out of view"


@dataclass(frozen=True)
class DroppedDie:
    kind: Kind
    fate: Fate
    face: int
    """The face that it lies on. It left the hand lying on face 0."""
    place: Point
    seconds: float


def endless_throws(d: Design, materials: Materials, rng: np.random.Generator) -> Iterator[DroppedDie]:
    """Handfuls of one to six dice in turn, of any kinds, each into an empty tray."""
    world, kinds = World(d, materials), list(dice.RADIUS)
    for count in cycle(range(1, 7)):
        yield from throw(d, world, [kinds[pick] for pick in rng.integers(len(kinds), size=count)], rng)


def throw(d: Design, world: World, kinds: Sequence[Kind], rng: np.random.Generator) -> list[DroppedDie]:
    model = world.with_dice(kinds)
    data = mujoco.MjData(model)
    poses, speeds = data.qpos.reshape(-1, 7), data.qvel.reshape(-1, 6)
    for pose, kind, place in zip(poses, kinds, in_the_hand(d, len(kinds), rng), strict=True):
        turned = Rotation.from_euler("z", rng.uniform(0, 2 * np.pi)) * dice.on_first_face(kind)
        pose[:] = *place / METRE, *np.roll(turned.as_quat(), 1)
    # No spin: a cheat would give it none, so the tower must do all the mixing.
    speeds[:, :2] = rng.normal(0, 0.02, (len(kinds), 2))
    while data.time < PATIENCE:
        before = poses.copy()
        mujoco.mj_step(model, data, round(LOOK_EVERY / TIME_STEP))
        moved = np.abs(poses - before)
        # Soft contacts creep. Waiting for that to end would let cocked dice slide flat, as real ones do not.
        if moved[:, :3].max() < 0.15 / METRE and moved[:, 3:].max() < 0.003:
            break
    return [landing(d, kind, pose, data.time) for kind, pose in zip(kinds, poses, strict=True)]


def landing(d: Design, kind: Kind, pose: NDArray[np.float64], seconds: float) -> DroppedDie:
    """`pose` is MuJoCo's: a position in metres, then a quaternion with its scalar first."""
    x, y, z = place = pose[:3] * METRE
    turn = Rotation.from_quat(np.roll(pose[3:], -1))
    downward = -turn.apply(solid_of(kind).normals)[:, 2]
    corners = turn.apply(dice.rounded_corners(kind)) + place
    lowest = corners[:, 2].min()
    if y > d.tray_depth / 2 and lowest > d.floor:
        fate = Fate.JAMMED
    elif lowest < d.tray_base or lowest > d.rim - 1:
        fate = Fate.ESCAPED
    elif not all(in_view(d, camera, corners) for camera in CAMERAS):
        fate = Fate.OUT_OF_VIEW
    elif downward.max() < np.cos(np.radians(COCKED_DEGREES)) or lowest > d.floor + 1:
        fate = Fate.COCKED
    else:
        fate = Fate.FLAT
    return DroppedDie(kind, fate, int(downward.argmax()), (x, y, z), seconds)


def in_the_hand(d: Design, count: int, rng: np.random.Generator) -> list[NDArray[np.float64]]:
    """A loose cluster anywhere over the mouth, up to 60 mm above the battlements."""
    room = max(dice.RADIUS.values())
    low = np.array([d.chute_x[0] + room + 3, d.chute_y[0] + room + 3, d.deck + d.crown_height + 10])
    high = np.array([d.chute_x[1] - room - 3, d.chute_y[1] - room - 3, low[2] + 60])
    hand = rng.uniform(low, high)
    places: list[NDArray[np.float64]] = []
    while len(places) < count:
        place = rng.normal(hand, 15)
        if (
            (low <= place).all()
            and (place <= high).all()
            and all(np.linalg.norm(place - other) > 2 * room for other in places)
        ):
            places.append(place)
    return places
