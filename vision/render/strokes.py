"""Digits drawn as an engraving tool cuts them: lines of even width, in the forms that dice makers use."""

from functools import partial

import cv2
import numpy as np

from vision.render.solids import Array

GLYPH_HEIGHT = 48
Path = list[tuple[float, float]]


def _superellipse(power: float, x: float, y: float, wide: float, tall: float, start: float, end: float) -> Path:
    angles = np.radians(np.linspace(start, end, 20))
    across, down = (np.sign(each) * np.abs(each) ** power for each in (np.cos(angles), np.sin(angles)))
    return list(zip(x + wide * across, y + tall * down, strict=True))


def _forms(rng: np.random.Generator, pointedness: float) -> dict[str, list[list[Path]]]:
    """Each digit's forms, in a unit box with y downwards."""
    arc = partial(_superellipse, pointedness)
    waist, bowl, bar, stem = rng.uniform((0.42, 0.28, 0.64, 0.68), (0.5, 0.35, 0.76, 0.82))
    top, low = waist / 2, (1 - waist) / 2
    loop = arc(0.5, 1 - bowl, 0.5, bowl, 0, 360)
    sixes = [
        [loop, [(0, 1 - bowl), *arc(0.55, 0.42, 0.55, 0.42, 180, 315)]],
        [loop, arc(0.85, 1 - bowl, 0.85, 1 - bowl, 180, 265)],
        [loop, [(0.07, 1 - 1.5 * bowl), (0.65, 0)]],
    ]
    belly = arc(0.48, 1 - low, 0.52, low, -90, 155)
    flagged: Path = [(0.5 - rng.uniform(0.2, 0.42), rng.uniform(0.1, 0.28)), (0.5, 0), (0.5, 1)]
    seven: Path = [(0, 0), (1, 0), (rng.uniform(0.2, 0.45), 1)]
    return {
        "0": [
            [arc(0.5, 0.5, 0.5, 0.5, 0, 360)],
            [[*arc(0.5, 0.3, 0.5, 0.3, 180, 360), *arc(0.5, 0.7, 0.5, 0.3, 0, 180), (0, 0.3)]],
        ],
        "1": [[[(0.5, 0), (0.5, 1)]], [[(0.5, 0), (0.5, 1)]], [flagged], [flagged, [(0.2, 1), (0.8, 1)]]],
        "2": [
            [[*arc(0.5, 0.27, 0.47, 0.27, 185, 395), (0, 1), (1, 1)]],
            [[*arc(0.5, 0.27, 0.48, 0.27, 180, 425), *arc(0.7, 1, 0.7, 0.43, 245, 180), (1, 1)]],
        ],
        "3": [
            [arc(0.48, top, 0.45, top, 200, 450), belly],
            [arc(0.48, top, 0.45, top, 190, 450), belly, [(0.33, waist), (0.5, waist)]],
            [[(0.05, 0), (0.92, 0), (0.38, waist), *belly]],
        ],
        "4": [
            [[(stem, 1), (stem, 0), (-0.05, bar), (1.05, bar)]],
            [[(stem, 1), (stem, 0), (-0.05, bar), (1.05, bar)]],
            [[(0.5, 0), (0, bar), (1.05, bar)], [(stem, 0.4), (stem, 1)]],
            [[(0.1, 0), (0.02, bar - 0.1), (1, bar - 0.1)], [(stem, 0), (stem, 1)]],
        ],
        "5": [[[(0.9, 0), (0.18, 0), *arc(0.47, 1 - bowl, 0.53, bowl, -138, 150)]]],
        "6": sixes,
        "7": [[seven], [seven], [[(0, 0.16), *seven]], [[(0, 0), *arc(1.6, 1, 1.25, 1.14, 241, 180)]]],
        "8": [[arc(0.5, top, 0.42, top, 0, 360), arc(0.5, 1 - low, 0.5, low, 0, 360)]],
        "9": [[[(1 - x, 1 - y) for x, y in path] for path in form] for form in sixes],
    }


def trimmed(glyph: Array) -> Array:
    """The glyph without blank columns at its sides."""
    x, _, width, _ = cv2.boundingRect(glyph)
    return glyph[:, x : x + width]


def stroke_digits(rng: np.random.Generator, pointedness: float = 1) -> dict[str, Array]:
    """A new typeface: ink from 0 to 255 for each digit, GLYPH_HEIGHT rows tall.

    A `pointedness` under 1 squares the curves, and one over 1 makes diamonds of them.
    """
    thickness, width, tail = int(rng.integers(9, 20)), rng.uniform(46, 66), rng.integers(3)
    size = GLYPH_HEIGHT * 2
    digits = {}
    for digit, forms in _forms(rng, pointedness).items():
        form = forms[tail if digit in "69" else rng.integers(len(forms))]
        canvas = np.zeros((size, size + 16), np.uint8)
        paths = [np.array(path) * (width, size - thickness - 2) + (20, thickness / 2 + 1) for path in form]
        cv2.polylines(canvas, [path.round().astype(np.int32) for path in paths], False, (255,), thickness, cv2.LINE_AA)
        digits[digit] = trimmed(cv2.resize(canvas, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return digits
