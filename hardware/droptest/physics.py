"""The drop test's world as the simulated camera's physics, so that dice bounce, collide, spin and lean."""

from collections.abc import Sequence

import mujoco
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from engine.kinds import Kind
from firmware.cameras.simulated.paths import RATE, Launch, Path, Placement, from_quaternions, shape_of
from hardware.design import Design
from hardware.droptest.throws import PATIENCE, in_the_hand
from hardware.droptest.world import METRE, World

STEPS = 20
"""To a pose, which is about the drop test's time step."""
STILL = np.array([0.25] * 3 + [0.008] * 4)
"""Millimetres, then parts of a quaternion. Soft contacts creep by less."""
TRIES = 20


class Mujoco:
    def __init__(self, world: World, tray: tuple[float, float], floor: float = 0) -> None:
        self._world, self._half, self._origin = world, np.array(tray) / 2, np.array([0, 0, floor])

    def roll(
        self, launches: Sequence[Launch], lying: Sequence[tuple[Kind, Placement]], rng: np.random.Generator
    ) -> list[Path]:
        return [Path(each[:, :3], from_quaternions(each[:, 3:])) for each in self.poses(launches, lying, rng)]

    def poses(
        self, launches: Sequence[Launch], lying: Sequence[tuple[Kind, Placement]], rng: np.random.Generator
    ) -> list[NDArray]:
        """Rows of a place and a quaternion. A throw that loses a die from the tray is taken again."""
        model = self._world.with_dice(
            [shape_of(each.kind) for each in launches] + [shape_of(kind) for kind, _ in lying]
        )
        model.opt.timestep = 1 / (RATE * STEPS)
        starts = [round(each.delay * RATE) for each in launches] + [0] * len(lying)
        for _ in range(TRIES):
            film = self._run(model, launches, [pose for _, pose in lying], starts, rng)
            if (np.abs(film[-1, :, :2]) < self._half).all() and film[..., 2].min() > 0:
                break
        return [_until_still(film[start:, number]) for number, start in enumerate(starts)]

    def _run(
        self,
        model: mujoco.MjModel,
        launches: Sequence[Launch],
        lying: Sequence[Placement],
        starts: Sequence[int],
        rng: np.random.Generator,
    ) -> NDArray:
        data = mujoco.MjData(model)
        poses, speeds = data.qpos.reshape(-1, 7), data.qvel.reshape(-1, 6)
        poses[:, 0], poses[:, 2] = np.arange(len(poses)) + 1, 1000  # out of the way until it is launched
        for pose, (place, rotation) in zip(poses[len(launches) :], lying, strict=True):
            pose[:] = *(place + self._origin) / METRE, *np.roll(Rotation.from_matrix(rotation).as_quat(), 1)
        mouth = in_the_hand(Design(), len(launches), rng)
        film: list[NDArray] = []
        for step in range(max(starts) + round(PATIENCE * RATE)):
            for number, launch in enumerate(launches):
                if starts[number] == step:
                    place = mouth[number] if launch.place is None else launch.place + self._origin
                    poses[number] = *place / METRE, *Rotation.random(random_state=rng).as_quat()
                    speeds[number] = (
                        *launch.velocity / METRE,
                        *rng.normal(0, 3 + np.hypot(*launch.velocity[:2]) / 30, 3),
                    )
            film.append(poses.copy())
            if step > max(starts) + 20 and step % 6 == 0 and _has_stopped(film[-13:]):
                break
            mujoco.mj_step(model, data, STEPS)
        return np.array(film) * ([METRE] * 3 + [1] * 4) - [*self._origin, 0, 0, 0, 0]


def _has_stopped(film: Sequence[NDArray]) -> bool:
    return bool((np.ptp(film, axis=0) * ([METRE] * 3 + [1] * 4) < STILL / 2).all())


def _until_still(poses: NDArray) -> NDArray:
    moving = np.flatnonzero((np.abs(poses - poses[-1]) > STILL).any(axis=1))
    return np.vstack([poses[: moving[-1] + 1], poses[-1]]) if len(moving) else poses[:1]
