"""Turns pictures of dice into unit vectors, whose dot product says how alike they are.

A die's *look* says which die it is, whatever face is up. Its *marks* say which face is up, in any colour.
"""

import math
import zlib
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from vision.detection.confidence import Evidence
from vision.detection.labels import TURNS, Shape
from vision.detection.models import SHIPPED, Network
from vision.detection.posing import Prediction, corners_of
from vision.die import SURE_FROM, Array, Image
from vision.geometry import crops

FACE_WIDTH, DIE_WIDTH = 16, 32
"""The numbers that the networks give: for each turn of a face, and for a die."""
DIE_SIDE, DIE_MARGIN = 32, 0.8
"""The die embedder's crop: its width in pixels, and in dice."""
SHIFTS = 48
"""Two faces are compared at this many turns."""
UPRIGHT_SHIFTS = [-2, -1, 0, 1, 2]
"""Those for the sides of a d4, which both have their tip up."""
ODD_SHAPES = Shape.NO_DIE, Shape.ODD
"""The poser does not know the faces of these."""
_WHOLE_SPAN = 0.5  # in dice
_STEEPEST_SIDE = -0.2
_SAME_WINDOW = 0.25  # in spans
_WAVES = np.fft.rfft(np.eye(TURNS))[:, :-1]
_SHIFTED = np.fft.irfft(_WAVES, SHIFTS) * (SHIFTS / TURNS)
_SHIFTED = np.array([np.roll(_SHIFTED, shift, 1)[:, :: SHIFTS // TURNS].T for shift in range(SHIFTS)], np.float32)
"""For each shift, the matrix that interpolates a face's turns."""
_FILES = {name: SHIPPED / f"{name}_embedder.onnx" for name in ("die", "face")}


class DieImage(NamedTuple):
    """One die in a picture. Points and lengths are in the pixels of `pixels`."""

    pixels: Image
    centre: Array
    size: float
    windows: Array
    """The 2 by 3 map from spans to pixels of its top face, or of each side in view round a tetrahedron's tip."""
    top_is_clear: bool
    """Otherwise the window may hold a side face."""

    @classmethod
    def of(cls, evidence: Evidence, tops: Array | None = None) -> "DieImage":
        """The looks are averaged. `tops` are the chances of the steadiest one's ups, if more is known of them."""
        looks, steadiest = evidence.predictions, evidence.steadiest
        tops = steadiest.tops if tops is None else tops
        up = steadiest.pose.ups[tops.argmax()]
        others = np.concatenate([_windows(look, up) for look in looks])
        windows = np.array([_averaged(window, others) for window in _windows(steadiest, up)])
        centre, size = np.mean([look.centre for look in looks], axis=0), np.mean([look.size for look in looks])
        patch = steadiest.patch
        windows = np.dstack([windows[..., :2] * patch.scale, patch.within(windows[..., 2])])
        is_clear = steadiest.shape in ODD_SHAPES or bool(tops.max() >= SURE_FROM * tops.sum())
        return cls(patch.pixels, patch.within(centre), float(size) * patch.scale, windows, is_clear)

    @property
    def lean(self) -> Array:
        """From its middle to the middle of its top face, in dice."""
        return (self.windows[0, :, 2] - self.centre) / self.size

    @property
    def whole(self) -> Array:
        """The window of the die as a whole."""
        return np.column_stack([np.eye(2) * self.size * _WHOLE_SPAN, self.centre])

    def marks(self) -> Array:
        """A row for the die as a whole, and then one for each window."""
        faces = [crops.polar_face(self.pixels, each[:, 2], each[:, :2]) for each in (self.whole, *self.windows)]
        return unit(_network("face")(faces)[0].reshape(len(faces), -1))


def _windows(look: Prediction, up: Array) -> Array:
    """In the frame's pixels."""
    nearest = max(look.faces, key=lambda face: face.normal @ up)
    windows = []
    for side in look.faces[:3] if look.shape is Shape.D4 else ():
        if (nearness := corners_of(side) @ up).max() > 0.85 and side.normal[2] < _STEEPEST_SIDE:
            tip_up = crops.turned(math.degrees(side.spin) + 120 * int(nearness.argmax()) + 90)
            windows.append(np.column_stack([side.axes @ tip_up, side.centre]))
    return np.array(windows or [np.column_stack([nearest.axes, nearest.centre])])


def _averaged(window: Array, others: Array) -> Array:
    is_same = np.abs(others - window).max(axis=(1, 2)) < _SAME_WINDOW * np.linalg.norm(window[:, :2], 2)
    return others[is_same].mean(axis=0) if is_same.any() else window


def looks_of(dice: Sequence[tuple[Image, Array, float]]) -> Array:
    """Each die is a picture, and its centre and size in it."""
    pictures = [crops.upright(image, crops.Crop(centre, size), DIE_SIDE, DIE_MARGIN)[1] for image, centre, size in dice]
    return unit(_network("die")(pictures)[0])


def likenesses(marks: Array, known: Sequence[tuple[Array, bool]]) -> list[tuple[float, float]]:
    """How like each of the `known` marks these are at the best turn: in the top face, and as a whole.

    Each comes with whether it is of a d4, whose sides are compared with the tip up.
    """
    seen = (_SHIFTED @ marks.reshape(-1, 1, TURNS, FACE_WIDTH)).reshape(len(marks), SHIFTS, -1)
    upright = seen[1:, UPRIGHT_SHIFTS]
    return [(((upright if is_d4 else seen[1]) @ x[1:].T).max(), (seen[0] @ x[0]).max()) for x, is_d4 in known]


def unit(vectors: Array) -> Array:
    return (vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)).astype(np.float32)


@cache
def networks_tag() -> str:
    """It changes with the weights. Vectors that were stored under another tag are made again from their pictures."""
    return f"{zlib.crc32(b''.join(path.read_bytes() for path in _FILES.values())):08x}"


@cache
def _network(name: str) -> Network:
    return Network(_FILES[name])
