"""Write the STL files, the wiring diagram and the build guide's pictures, and print the design's figures."""

import argparse
import sys
from pathlib import Path

import trimesh
from graphviz import ExecutableNotFound
from manifold3d import Manifold

from firmware.board.pins import PinMap
from hardware.cad.assembly import printed
from hardware.components import CAMERAS
from hardware.design import Design
from hardware.electrics import budget, diagram
from hardware.electrics.circuit import wires
from hardware.optics import optics
from hardware.pictures import pictures

CHECKOUT = Path(__file__).parent.parent
STL, DIAGRAM, PICTURES = Path("hardware/stl"), Path("hardware/wiring.svg"), Path("docs/images/tower")


def as_mesh(solid: Manifold) -> trimesh.Trimesh:
    # STL holds 32-bit corners and no joins, so slivers that it would fold flat go first.
    mesh = solid.as_original().simplify(0.005).to_mesh()
    return trimesh.Trimesh(mesh.vert_properties[:, :3], mesh.tri_verts, process=False)


def write_parts(d: Design, root: Path) -> None:
    (root / STL).mkdir(parents=True, exist_ok=True)
    for name, solid in printed(d).items():
        as_mesh(solid).export(root / STL / f"{name}.stl")
        size = " x ".join(f"{side:.0f}" for side in solid.bounding_box()[3:])
        print(f"{STL / name}.stl: {size} mm")


def write_diagram(root: Path) -> None:
    try:
        drawing = diagram.svg(wires(PinMap()))
    except ExecutableNotFound:
        print(f"{DIAGRAM}: Graphviz is not installed, so the committed diagram stays as it is")
        return
    (root / DIAGRAM).parent.mkdir(parents=True, exist_ok=True)
    (root / DIAGRAM).write_text(drawing, encoding="utf-8")
    print(DIAGRAM)


def write_pictures(d: Design, root: Path) -> None:
    (root / PICTURES).mkdir(parents=True, exist_ok=True)
    for name, picture in pictures(d):
        picture.save(root / PICTURES / f"{name}.png", optimize=True)
        print(f"{PICTURES / name}.png")


def print_figures(d: Design) -> None:
    for camera in CAMERAS:
        figures = vars(optics(d, camera)).items()
        print(f"{camera.name}:", ", ".join(f"{name.replace('_', ' ')} {value:.4g}" for name, value in figures))
    least, most = budget.lamp_amps()
    print(f"Lamp: {least * 1000:.0f}-{most * 1000:.0f} mA, {budget.resistor_watts() * 1000:.0f} mW in its resistor")
    print(f"Lanterns: {budget.lantern_amps() * 1000:.0f} mA, their MOSFET {budget.mosfet_warming():.1f} K warmer")
    for board in budget.BOARDS:
        print(f"{board.name}: {sum(budget.loads(board).values()):.2f} A of {board.supply_amps:g} A")


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m hardware.build", description=__doc__)
    parser.add_argument("--into", type=Path, default=CHECKOUT, metavar="DIR", help="default: this checkout")
    root, d = parser.parse_args(argv).into, Design()
    write_parts(d, root)
    write_diagram(root)
    write_pictures(d, root)
    print_figures(d)
    return 0


if __name__ == "__main__":
    sys.exit(main())
