"""Records the paths that the simulated camera replays where there is no MuJoCo."""

import numpy as np

from firmware.cameras.simulated.paths import RADIUS, Launch, from_quaternions
from firmware.cameras.simulated.replay import RECORDING, UNITS
from hardware.design import Design
from hardware.droptest.physics import Mujoco
from hardware.droptest.world import Materials, World
from vision.render import solid_of

EACH = 8
OPEN_TABLE = (2000, 2000)
FLAT = np.cos(np.radians(1))


def main() -> None:
    d, rng, recording = Design(), np.random.default_rng(0), {}
    tower = Mujoco(World(d, Materials()), (d.tray_width, d.tray_depth), d.floor)
    table = Mujoco(World(OPEN_TABLE, Materials()), OPEN_TABLE)
    for kind in RADIUS:
        ways = {
            "tower": (tower, Launch(kind)),
            "hand": (table, Launch(kind, np.array([0, 0, 55.0]), np.array([300.0, 0, 0]))),
            "drop": (table, Launch(kind, np.array([0, 0, 22.0]), np.array([40.0, 0, 0]))),
        }
        for way, (physics, launch) in ways.items():
            kept = 0
            while kept < EACH:
                (poses,) = physics.poses([launch], [], rng)
                if (solid_of(kind).normals @ from_quaternions(poses[-1:, 3:])[0, 2]).min() < -FLAT:
                    seen = poses[(poses[:, 1] < d.front + 30).argmax() :]  # not the way down the shaft
                    steps = np.diff(np.rint(seen * UNITS), axis=0, prepend=0)
                    recording[f"{kind} {way} {kept}"] = steps.astype(np.int16)
                    kept += 1
    np.savez_compressed(RECORDING, allow_pickle=False, **recording)
    print(f"{len(recording)} paths in {RECORDING}")


if __name__ == "__main__":
    main()
