"""Lays one picture of a face over another. The embeddings find the likely faces, and this sees a single stroke."""

from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vision.die import Array, Image
from vision.geometry import crops

_SIDE, _ROOM = 40, 6
"""In pixels: the width of a drawn window, and how far it may slide."""
_GRID = np.stack(np.meshgrid(*[np.arange(_SIDE, dtype=np.float32) - (_SIDE - 1) / 2] * 2), -1)
_OUT = np.linalg.norm(_GRID, axis=2) / (_SIDE / 2)
_DISC, _MASK = np.clip((1 - _OUT) / 0.3, 0, 1)[..., None], (_OUT < 0.95).astype(np.uint8)
_ROUGH_DISC, _DEGREES = crops.halved(_DISC).ravel(), np.arange(0, 360, 10)
_TURNED = np.vstack(
    [crops.halved(_GRID) @ crops.turned(each) + (_SIDE - 1) / 2 for each in _DEGREES.tolist()], dtype=np.float32
)
_UPRIGHT = np.minimum(_DEGREES, 360 - _DEGREES) <= 10
_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 2e-3)
_MOST_TRIES, _WORTH_FITTING, _BEHIND = 3, 0.3, 0.15  # the last two are correlations
_SHADING_BLUR = 3  # in pixels
_MOST_STRETCH = 1.3
"""With no limit, one mark could be bent into another."""


class Fit(NamedTuple):
    correlation: float
    flaw: float
    """The worst local difference, such as a missing pip or stroke, as a share of the strongest mark."""
    degrees: float
    """The turn that takes the known picture to the seen one."""


def details(pixels: Image, window: Array, width: float) -> Array:
    """A window, straightened, without its shading or its finest grain. `width` is in the window's units."""
    side = _SIDE + 2 * _ROOM
    frame = crops.square_frame(window[:, 2], window[:, :2] * (width * side / _SIDE), 2 * side)
    drawn = crops.halved(crops.warped(pixels, frame, 2 * side, cv2.BORDER_REPLICATE)).astype(np.float32)
    return cv2.GaussianBlur(drawn, (5, 5), 0.8) - cv2.GaussianBlur(drawn, (15, 15), 3.5)


def aligned(seen: Array, known: Array, upright: bool = False) -> Fit:
    """Both are `details`. Every turn and shift is tried roughly, and the best few are refined by ECC."""
    known = known[_ROOM:-_ROOM, _ROOM:-_ROOM]
    colours = (known * _DISC).reshape(-1, 3)
    ink = np.linalg.eigh(colours.T @ colours)[1][:, -1]
    flat, pattern = seen @ ink, known @ ink
    turned = cv2.remap(cv2.GaussianBlur(pattern, (3, 3), 0), _TURNED, None, cv2.INTER_LINEAR)  # type: ignore[call-overload]
    shifted = sliding_window_view(crops.halved(flat), (_SIDE // 2,) * 2)
    scores = _unit_discs(turned) @ _unit_discs(shifted).T
    best = np.where(_UPRIGHT | (not upright), scores.max(axis=1), -1)
    peaks = np.flatnonzero((best >= np.roll(best, 1)) & (best >= np.roll(best, -1)) & (best > best.max() - _BEHIND))
    fits = []
    for turn in peaks[np.argsort(-best[peaks])][: _MOST_TRIES if best.max() > _WORTH_FITTING else 1]:
        shift = 2 * np.array(divmod(scores[turn].argmax(), len(shifted))[::-1])
        place = crops.square_frame(shift + (_SIDE - 1) / 2, crops.turned(_DEGREES[turn]) * _SIDE, _SIDE)
        place = _refined(flat, pattern, place) if best[turn] > _WORTH_FITTING else place
        fits.append(Fit(*_compared(crops.warped(seen, place, _SIDE, cv2.BORDER_REPLICATE), known), _DEGREES[turn]))
    return max(fits)


def shading(pixels: Image, window: Array, width: float, degrees: float = 0) -> Array:
    """What `details` leaves out: the highlights and the shadow, at any exposure. It is turned back by `degrees`."""
    frame = crops.square_frame(window[:, 2], window[:, :2] @ crops.turned(degrees) * width, _SIDE)
    drawn = crops.warped(pixels, frame, _SIDE, cv2.BORDER_REPLICATE).astype(np.float32).mean(axis=2)
    smooth = cv2.GaussianBlur(drawn, (0, 0), _SHADING_BLUR)[_MASK > 0]
    return (smooth - smooth.mean()) / (np.linalg.norm(smooth - smooth.mean()) + 1e-6)


def _unit_discs(squares: Array) -> Array:
    discs = squares.reshape(-1, len(_ROUGH_DISC)) * _ROUGH_DISC
    return discs / (np.linalg.norm(discs, axis=1, keepdims=True) + 1e-6)


def _refined(flat: Array, pattern: Array, place: Array) -> Array:
    with suppress(cv2.error):  # It may not converge.
        cut, still = crops.warped(flat, place, _SIDE, cv2.BORDER_REPLICATE), np.eye(2, 3, dtype=np.float32)
        move = cv2.findTransformECC(cut, pattern, still, cv2.MOTION_AFFINE, _UNTIL, _MASK, 1)[1]
        if np.abs(np.log(np.linalg.svd(move[:, :2], compute_uv=False))).max() < np.log(_MOST_STRETCH):
            return place @ np.vstack([cv2.invertAffineTransform(move), (0, 0, 1)])
    return place


def _compared(seen: Array, known: Array) -> tuple[float, float]:
    one, other = (each / (np.linalg.norm(each) + 1e-3) for each in (seen * _DISC, known * _DISC))
    return float(np.vdot(one, other)), _strongest(one - other) / (_strongest(other) + 1e-6)


def _strongest(marks: Array) -> float:
    return float(np.square(cv2.blur(marks, (3, 3))).sum(axis=2).max() ** 0.5)
