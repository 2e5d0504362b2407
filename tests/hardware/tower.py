"""What the hardware tests share. Importing it skips them where the `hardware` extra is not installed."""

import csv
from pathlib import Path

import pytest

for library in ("manifold3d", "trimesh", "scipy", "wireviz"):
    pytest.importorskip(library)

from hardware.cad.assembly import parts  # noqa: E402
from hardware.design import Design  # noqa: E402

D = Design()
ROOT = Path(__file__).parents[2]
TOUCHING = 0.01
"""Cubic millimetres: less than this in common is two faces meeting."""


def hit_by(solid, among=None):
    return [each.name for each in (parts(D) if among is None else among) if (each.solid ^ solid).volume() > TOUCHING]


def parts_list():
    with (ROOT / "hardware/parts.csv").open(encoding="utf-8", newline="") as file:
        return {row["item"]: row for row in csv.DictReader(file)}


def sliced():
    with (ROOT / "hardware/sliced.csv").open(encoding="utf-8", newline="") as file:
        return {row.pop("file"): {key: float(value) for key, value in row.items()} for row in csv.DictReader(file)}
