"""For video: a small network says where hands and dice are, from this frame, the last and the background."""

from functools import cache, reduce

import cv2
import numpy as np

from vision.detection.labels import Layer
from vision.detection.models import SHIPPED, Network, sigmoid
from vision.die import Array, Image
from vision.geometry.crops import FINDER_CELL

PEAK_FROM = 0.45

_network = cache(lambda: Network(SHIPPED / "segmenter.onnx"))
_LEVELS = np.arange(256)
_LIFTED = (np.sqrt(_LEVELS + 8) * 19 - 53.7).astype(np.uint8)
_STRETCHED = (128 + 150 * (_LEVELS - 128) / (np.abs(_LEVELS - 128) + 24)).round().astype(np.uint8)
_SIZES = (270 * _LEVELS / (_LEVELS + 16)).round().astype(np.uint8)
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_GREY = np.array([[1 / 3, 1 / 3, 1 / 3, 2]])


def differences(background: Array, last: Array, now: Array) -> Array:
    """Its picture: this frame, and how it differs from the others, with dark and faint things drawn out."""
    greys = [cv2.cvtColor(cv2.transform(each, _GREY), cv2.COLOR_GRAY2BGR) for each in (now, background)]
    shaded = cv2.multiply(
        background, cv2.divide(greys[0], greys[1], scale=64), scale=1 / 64
    )  # as any shadow might leave it
    now, *others = (cv2.LUT(each, _LIFTED) for each in (now, background, last, shaded))
    signed = [cv2.LUT(cv2.addWeighted(now, 1, each, -1, 128), _STRETCHED) for each in others[:2]]
    sizes = [cv2.LUT(_strongest(cv2.absdiff(now, each)), _SIZES) for each in others]
    edges = [
        cv2.LUT(_strongest(cv2.morphologyEx(each, cv2.MORPH_GRADIENT, _CROSS)), _SIZES) for each in (now, others[0])
    ]
    return cv2.merge([now, *signed, *sizes, *edges])


def _strongest(image: Array) -> Array:
    return reduce(cv2.max, cv2.split(image))


def segment(background: Image, last: Image, now: Image) -> Array:
    """The chance of each `Layer`, in cells of FINDER_CELL pixels."""
    height, width = now.shape[:2]
    picture = cv2.copyMakeBorder(
        differences(background, last, now), 0, -height % 32, 0, -width % 32, cv2.BORDER_REPLICATE
    )
    return sigmoid(_network()(picture[None])[0][0, : -(-height // FINDER_CELL), : -(-width // FINDER_CELL)])


def hands_in(layers: Array, still: Array) -> Array:
    """A hand reaches in from the edge, unlike a heap of dice. It cannot have left the `still` cells without moving."""
    chances = layers[..., Layer.HAND]
    parts = cv2.connectedComponents((chances > 0.15).view(np.uint8))[1].astype(int)
    is_outer = np.zeros(parts.max() + 1, bool)
    is_outer[parts[[0, -1]]] = is_outer[parts[:, [0, -1]]] = True
    return is_outer[parts] & (chances > np.where(still, 0.15, 0.45))


def peaks(layer: Array, scale: float) -> list[tuple[float, float]]:
    """In the pixels of the frame, which was downscaled by `scale`."""
    found = []
    for row, column in np.argwhere(
        (layer > PEAK_FROM) & (layer >= cv2.dilate(layer, np.ones((3, 3), np.uint8)))
    ).tolist():
        top, left = max(row - 1, 0), max(column - 1, 0)
        weights = layer[top : row + 2, left : column + 2] ** 2
        y, x = (np.indices(weights.shape) * weights).sum(axis=(1, 2)) / weights.sum() + 0.5
        found.append(((left + x) * FINDER_CELL / scale, (top + y) * FINDER_CELL / scale))
    return found
