"""The training pictures as they are kept on disk: NumPy records, a few thousand to a file."""

from pathlib import Path

import numpy as np

from vision.detection.labels import Layer
from vision.die import Array
from vision.geometry.crops import FINDER_CELL

TILE_SIDE, SCENE_SIDE = 168, 128
TILE_DIE = 76
"""The width of the circle round a tile's die."""
MOST_DICE, MOST_FACES = 14, 10
UNKNOWN = -1


def _record(side: int, channels: int = 3, **fields: int | tuple[int, ...]) -> np.dtype:
    labels = [(name, np.float32, shape or ()) for name, shape in fields.items()]
    return np.dtype([("picture", np.uint8, (side, side, channels)), *labels])


# One die, in the tile's pixels. A real photo's geometry is the networks' own estimate.
TILE = _record(
    TILE_SIDE,
    shape=0,
    centre=2,
    size=0,
    hull=(24, 2),
    flaws=3,
    real=0,
    design=0,  # tiles of one drawn die share this number; 0 where it has no other tile
    value=0,  # or UNKNOWN, where the top is no number
    table=2,  # its normal, as a tilt
    ups=(MOST_FACES, 2),  # the tilts that could be up: faces' normals, or a d4's tips. The true one comes first.
    up_count=0,
    # The faces in view, the one that points most at the camera first.
    face_count=0,
    centres=(MOST_FACES, 2),
    axes=(MOST_FACES, 2, 2),  # from spans to pixels, with up as its numeral stands
    corners=(MOST_FACES, 2),  # the way to its first corner
    tilts=(MOST_FACES, 2),
    faces=MOST_FACES,  # which of the die's faces each is
    glyphs=MOST_FACES,
    corner_values=(MOST_FACES, 3),  # a d4's value with each corner as its tip, clockwise
    hidden=MOST_FACES,  # the share of its marks
    interest=MOST_FACES,  # how often the face network should be shown it
)
# Each die is x, y and size. An unused row has size 0, and a die that is mostly hidden a negative size.
SCENE = _record(SCENE_SIDE, dice=(MOST_DICE, 3))
_MAPS = (SCENE_SIDE // FINDER_CELL, SCENE_SIDE // FINDER_CELL, len(Layer))
# A background, the last frame and this one, with the truth about each cell and how much that counts.
MOMENT = _record(SCENE_SIDE, 9, targets=_MAPS, weights=_MAPS)


def save(path: Path, records: Array) -> None:
    """A file appears whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_suffix(".part").open("wb") as file:
        np.save(file, records)
    path.with_suffix(".part").replace(path)


def load_all(folder: Path) -> list[Array]:
    return [np.load(path, mmap_mode="r") for path in sorted(folder.glob("*.npy"))]
