"""Run the reader on everyday dice drawn in the printed tower, as a camera that has just been switched on."""

import argparse
import math
import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from firmware.text.console import whole_number
from hardware.components import CAMERAS
from hardware.design import Design
from hardware.heights import HeightResult, result
from hardware.scene import scene
from vision.detection.models import SHIPPED
from vision.geometry.level import PRINTED_TOWER
from vision.reader import Reader

DICE_A_SCENE = 8


def trial(reader: Reader, seeds: range, lean: float = 0) -> dict[str, Counter[str]]:
    """For each kind, how many dice there were, and how many were right, accepted and silent."""
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for seed in seeds:
        image, dice = scene(Design(), CAMERAS[seed % len(CAMERAS)], np.random.default_rng(seed), True, lean)
        found = reader.read(image, PRINTED_TOWER)
        for laid in dice:
            there = [die for die in found if math.dist(die.box.centre, laid.pixel) < die.box.size / 2]
            right, outcome = any((die.kind, die.value) == (laid.kind, laid.value) for die in there), result(laid, found)
            for name in (laid.kind, "all"):
                tallies[name].update(
                    dice=1, right=right, accepted=outcome is HeightResult.RIGHT, silent=outcome is HeightResult.WRONG
                )
    return tallies


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m hardware.accuracy", description=__doc__)
    parser.add_argument("--dice", type=whole_number(DICE_A_SCENE, 10**6), default=10_000)
    parser.add_argument("--seed", type=whole_number(0, 10**9), default=0, help="of the first scene")
    parser.add_argument("--lean", type=whole_number(0, 45), default=0, help="degrees, for every die")
    parser.add_argument("--models", type=Path, default=SHIPPED)
    args = parser.parse_args(argv)
    seeds = range(args.seed, args.seed + args.dice // DICE_A_SCENE)
    print("| Kind | Dice | Right | Accepted | Silent |\n|---|---|---|---|---|")
    for name, tally in sorted(trial(Reader(models=args.models), seeds, args.lean).items()):
        shares = " | ".join(f"{tally[score] / tally['dice']:.1%}" for score in ("right", "accepted"))
        print(f"| {name} | {tally['dice']:,} | {shares} | {tally['silent']} |")
    return 0


if __name__ == "__main__":
    sys.exit(main())
