"""Names a die's colour in a player's words."""

import bisect
import colorsys

import cv2
import numpy as np

from engine.kinds import Colour
from vision.detection.labels import Shape
from vision.detection.posing import Prediction
from vision.geometry.crops import square_frame, warped

_SIDE = 12
_DISC = np.hypot(*np.mgrid[:_SIDE, :_SIDE] - (_SIDE - 1) / 2) < _SIDE / 2
_HUE_ENDS = (14, 40, 68, 172, 252, 305, 340)
_HUES = [Colour[name] for name in ("RED", "ORANGE", "YELLOW", "GREEN", "BLUE", "PURPLE", "PINK", "RED")]
# What another lamp, exposure or player might make of it: a shift of hue, and factors of saturation and brightness.
_OTHER_EYES = ((-12, 1, 1), (12, 1, 1), (0, 0.65, 1), (0, 1.35, 1), (0, 1, 0.72), (0, 1, 1.35))
_WARM_FROM, _WARM_TO = 18, 75
"""The hues that a white die takes on under a table lamp."""
_LEAST_SATURATION, _LEAST_WARM_SATURATION, _LEAST_CHROMA = 0.22, 0.33, 0.085
"""Below these, a die is black, grey or white."""
_GREY_FROM, _WHITE_FROM = 0.3, 0.6  # brightness
_BROWN_BELOW = {Colour.ORANGE: 0.55, Colour.YELLOW: 0.42}  # brightness
_BODY, _D4_BODY = 0.72, 0.45  # the share of a die's width that is sampled
_WHITE_LEVEL, _MOST_GAIN = 235, 1.3
"""A dim die is brightened until its brightest pixel reaches this level, but by at most this factor."""


def colour_word(hue: float, saturation: float, brightness: float) -> Colour:
    """Hue is in degrees; the others run from 0 to 1."""
    least = _LEAST_WARM_SATURATION if _WARM_FROM < hue < _WARM_TO else _LEAST_SATURATION
    if saturation < least or saturation * brightness < _LEAST_CHROMA:
        return Colour.BLACK if brightness < _GREY_FROM else Colour.GREY if brightness < _WHITE_FROM else Colour.WHITE
    word = _HUES[bisect.bisect(_HUE_ENDS, hue % 360)]
    if word is Colour.RED and saturation < 0.48 and brightness > 0.6:
        return Colour.PINK
    if word is Colour.PURPLE and hue > 290 and brightness > 0.8:
        return Colour.PINK
    if word is Colour.PINK and brightness < 0.45:
        return Colour.PURPLE
    if brightness < _BROWN_BELOW.get(word, 0):
        return Colour.BROWN
    return word


def name_colour(prediction: Prediction) -> tuple[Colour, frozenset[Colour]]:
    """The best word, and every word that would be fair."""
    width = prediction.size * (_D4_BODY if prediction.shape is Shape.D4 else _BODY)
    square = warped(prediction.image, square_frame(prediction.centre, np.eye(2) * width, _SIDE), _SIDE)
    pixels = square[_DISC].astype(np.float32)
    # The body is the commonest colour: ink, glare and specks are each a smaller share.
    seeds = pixels[::4]
    alike = sum(np.abs(seeds.T[:, :, None] - pixels.T[:, None].copy())) < 40 + seeds.sum(axis=1, keepdims=True) * 0.14
    body = alike[alike.sum(axis=1).argmax()]
    count = np.count_nonzero(body)
    gain = min(max(_WHITE_LEVEL / max(cv2.minMaxLoc(square.reshape(_SIDE, -1))[1], 1), 1), _MOST_GAIN) / 255
    hue, saturation, brightness = _hsv(body @ pixels * (gain / count))
    words = {colour_word(hue + shift, saturation * more, brightness * lit) for shift, more, lit in _OTHER_EYES}
    if count < len(body) / 2:  # a die of two colours goes by either
        others = alike[(alike & ~body).sum(axis=1).argmax()] & ~body
        if others.mean() > 0.3:
            words.add(colour_word(*_hsv(pixels[others].mean(axis=0) * gain)))
    best = colour_word(hue, saturation, brightness)
    return best, frozenset({best, *words})


def _hsv(blue_green_red: np.ndarray) -> tuple[float, float, float]:
    hue, saturation, brightness = colorsys.rgb_to_hsv(*blue_green_red[::-1].tolist())
    return hue * 360, saturation, brightness
