"""Run the reader on dice drawn against the tray's walls and in its corners, with the camera at several heights."""

import argparse
import math
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum

import numpy as np

from engine.kinds import Kind
from firmware.text.console import whole_number
from hardware.components import CAMERAS, CameraModule
from hardware.design import Design
from hardware.optics import optics
from hardware.scene import Laid, scene
from vision.die import Die
from vision.geometry.directions import FACING
from vision.geometry.level import looking
from vision.reader import Reader

HEIGHTS = (180, 210, 240, 280)


class HeightResult(StrEnum):
    RIGHT = "right"
    ASKED = "asked"
    WRONG = "wrong"
    MISSED = "missed"


def result(laid: Laid, found: Sequence[Die]) -> HeightResult:
    there = [die for die in found if math.dist(die.box.centre, laid.pixel) < die.box.size / 2]
    sure = {(die.kind, die.value) for die in there if die.sure}
    if not sure:
        return HeightResult.ASKED if there else HeightResult.MISSED
    return HeightResult.RIGHT if sure == {(laid.kind, laid.value)} else HeightResult.WRONG


def study(
    d: Design, camera: CameraModule, reader: Reader, frames: int
) -> tuple[Counter[HeightResult], Counter[HeightResult]]:
    """For the d4s, and for the rest."""
    d4s, rest = Counter[HeightResult](), Counter[HeightResult]()
    for seed in range(frames):
        image, dice = scene(d, camera, np.random.default_rng(seed))
        found = reader.read(image, looking(FACING, camera.focal_pixels / math.hypot(*camera.pixels)))
        for laid in dice:
            (d4s if laid.kind is Kind.D4 else rest)[result(laid, found)] += 1
    return d4s, rest


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m hardware.heights", description=__doc__)
    parser.add_argument("heights", type=whole_number(150, 600), nargs="*", default=HEIGHTS, help="millimetres")
    parser.add_argument("--frames", type=whole_number(1, 10_000), default=50, help="of eight dice each (default: 50)")
    args, reader = parser.parse_args(argv), Reader()
    key = " / ".join(HeightResult)
    print(f"| Camera | Height, mm | 16 mm die, px | Worst tilt | d4: {key} | d6-d20: {key} |\n{'|---' * 6}|")
    for camera in CAMERAS:
        for height in args.heights:
            d = replace(Design(), camera_height=height)
            seen = optics(d, camera)
            tallies = (
                " / ".join(str(tally[each]) for each in HeightResult) for tally in study(d, camera, reader, args.frames)
            )
            cells = (camera.name, str(height), f"{seen.die_pixels:.0f}", f"{seen.tilt_degrees:.1f}°", *tallies)
            print(f"| {' | '.join(cells)} |", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
