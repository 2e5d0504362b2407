"""The tower and some dice as a MuJoCo model. MuJoCo works in metres, and the rest of the design in millimetres."""

from collections.abc import Sequence
from dataclasses import dataclass

import mujoco
import numpy as np
from manifold3d import Manifold

from engine.kinds import Kind
from hardware import dice
from hardware.cad.assembly import part
from hardware.cad.shapes import FAR, around, box, grown, rectangle, triangles, upright
from hardware.cad.tray import floor_plan
from hardware.design import Design
from hardware.droptest.convex import convex_pieces

METRE = 1000
TIME_STEP = 0.0004
RING = 900
"""Radians a second: a bounce lasts 3.5 ms."""
ACRYLIC_DENSITY = 1190


@dataclass(frozen=True)
class Surface:
    friction: float
    restitution: float

    def apply(self, geom: mujoco.MjsGeom) -> None:
        decay = -np.log(self.restitution)
        geom.solref = [-(RING**2), -2 * RING * decay / np.hypot(np.pi, decay)]
        geom.solimp = [0.98, 0.98, 0.001, 0.5, 2]
        geom.friction = [self.friction, 0, 0]


@dataclass(frozen=True)
class Materials:
    """Estimates, each against a die. Nobody has measured a printed tower."""

    plastic: Surface = Surface(friction=0.3, restitution=0.55)
    lining: Surface = Surface(friction=0.3, restitution=0.3)
    """Billiard cloth on foam. Resin balls slide on that cloth at 0.15 to 0.4, typically 0.2."""
    die: Surface = Surface(friction=0.2, restitution=0.6)


MATERIALS = {
    "usual": Materials(),
    "grippy": Materials(Surface(0.4, 0.45), Surface(0.55, 0.3), Surface(0.2, 0.6)),
    "lively": Materials(Surface(0.25, 0.65), Surface(0.2, 0.45), Surface(0.15, 0.7)),
}
"""The second and third show how much the result rests on the estimates."""


def tower_pieces(d: Design) -> dict[str, list[Manifold]]:
    """The parts that dice can touch, less the ornament on their outsides, which would only slow the test."""
    skin = d.wall - 1.1
    chute = box(around(0, d.chute_width + 2 * skin), (d.chute_y[0] - d.wall, d.chute_y[1] + skin), FAR)
    gate = box(around(0, d.chute_width + 2 * skin), (d.front - 1, d.chute_y[0]), (0, d.base_height))
    above_ramp = (0, -np.tan(np.radians(d.ramp_degrees)), 1)
    keep = (chute + gate).trim_by_plane(above_ramp, (d.ramp_underside(0) + 1) / np.linalg.norm(above_ramp))
    reach = {
        "lining": box(FAR, FAR, FAR),
        "tray": upright(grown(floor_plan(d), d.tray_wall - 0.6), (d.tray_base, FAR[1])) + gate,
        "ramp": box(FAR, FAR, FAR),
        "base": keep ^ box(FAR, FAR, (0, d.base_height)),
        "shaft": keep,
        "crown": chute ^ box(FAR, FAR, (0, d.deck + d.crown_height)),
        "fascia": upright(rectangle(FAR, FAR), (0, d.base_height)),
    }
    return {name: convex_pieces(part(d, name) ^ zone) for name, zone in reach.items()}


def plain_tray_pieces(width: float, depth: float) -> dict[str, list[Manifold]]:
    """Four walls on the table, too high for a die to leave."""
    x, y, z = width / 2, depth / 2, (0, 200)
    sides = [box((edge, edge + 20), (-y - 20, y + 20), z) for edge in (-x - 20, x)]
    return {"wall": sides + [box((-x, x), (edge, edge + 20), z) for edge in (-y - 20, y)]}


class World:
    def __init__(self, d: Design | tuple[float, float], materials: Materials) -> None:
        """The tower, or a plain tray of this width and depth."""
        self._materials = materials
        self._spec = spec = mujoco.MjSpec()
        spec.option.timestep = TIME_STEP
        spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
        spec.option.tolerance = 1e-6
        for kind in dice.RADIUS:
            spec.add_mesh(name=kind, uservert=(dice.rounded_corners(kind) / METRE).ravel())
        for name, pieces in (tower_pieces(d) if isinstance(d, Design) else plain_tray_pieces(*d)).items():
            for number, piece in enumerate(pieces):
                corners = np.unique(triangles(piece).reshape(-1, 3).round(4), axis=0) / METRE
                mesh = spec.add_mesh(
                    name=f"{name}{number}", uservert=corners.ravel(), inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
                )
                geom = spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=mesh.name, priority=1)
                (materials.lining if name == "lining" else materials.plastic).apply(geom)
        table = spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], priority=1)
        materials.lining.apply(table)

    def with_dice(self, kinds: Sequence[Kind]) -> mujoco.MjModel:
        spec = self._spec.copy()
        for kind in kinds:
            body = spec.worldbody.add_body()
            body.add_freejoint()
            self._materials.die.apply(
                body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=kind, density=ACRYLIC_DENSITY)
            )
        return spec.compile()
