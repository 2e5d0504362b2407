"""Whatever reaches in over a tray: hands, fists, sleeves, cups and sheets of paper."""

import cv2
import numpy as np

from vision.die import Array
from vision.render.hands import draw_hand
from vision.render.materials import from_hsv, random_colour
from vision.render.noise import blend, noise, ramp

SIDE = 128
_MIDDLE = SIDE // 2
_ROWS = np.arange(SIDE, dtype=np.float32)[:, None].repeat(SIDE, 1)


def _fist(rng: np.random.Generator) -> tuple[Array, Array]:
    """Its cover, and its creases."""
    mask, creases = np.zeros((2, SIDE, SIDE), np.uint8)
    cv2.line(mask, (_MIDDLE, _MIDDLE + 10), (_MIDDLE, SIDE + 20), (255,), int(rng.integers(20, 40)))
    cv2.ellipse(mask, (_MIDDLE, _MIDDLE), rng.integers(15, 28, 2).tolist(), 0, 0, 360, (255,), -1)
    bend = rng.normal(0, 10)
    for x in _MIDDLE + np.arange(-2, 3)[: rng.integers(2, 6)] * 9:
        points = np.array([(x, _MIDDLE), (x, _MIDDLE - 20), (x + bend, _MIDDLE - rng.uniform(20, 52))], np.int32)
        points[1:] += rng.normal(0, 2.5, (2, 2)).astype(np.int32)
        cv2.polylines(creases, [points], False, (255,), 11)
        for layer, ink in ((creases, 0), (mask, 255)):
            cv2.polylines(layer, [points], False, (ink,), 9 - (layer is creases))
    return mask / np.float32(255), cv2.blur(creases, (3, 3)) / np.float32(255) * (_ROWS < _MIDDLE - 8)


def random_occluder(table: Array, rng: np.random.Generator) -> Array:
    """Colours from 0 to 255, times the cover, and then the cover. The arm runs to the bottom edge."""
    chances, shape = rng.random(6), (SIDE, SIDE)
    skin = from_hsv(rng.uniform(-0.02, 0.1), rng.uniform(0.15, 0.65), rng.uniform(0.15, 1))
    if chances[0] < 0.35:
        skin = table / 255 * rng.normal(1, 0.06, 3) * rng.uniform(0.7, 1.35) if chances[0] < 0.2 else random_colour(rng)
    if chances[1] < 0.55:
        hand = draw_hand(SIDE, 0, int(rng.integers(2**31)))
        cover, colour = hand.alpha, hand.colour / (hand.colour[_MIDDLE, _MIDDLE] + np.float32(1)) * skin
    else:
        cover, creases = _fist(rng)
        bulge = np.minimum(cv2.distanceTransform((cover > 0.5).view(np.uint8), cv2.DIST_L2, 3) / rng.uniform(3, 14), 1)
        colour = (1 - rng.uniform(0, 0.6) * (1 - bulge) - creases * rng.uniform(0.1, 0.7))[..., None] * skin
    cloth = blend(random_colour(rng), random_colour(rng), ramp(noise(rng, shape, 9), 0, 0.5) * (chances[2] < 0.3))
    if chances[3] < 0.35:
        colour = blend(colour, cloth, (rng.uniform(0.7, 0.95) * SIDE < _ROWS).astype(np.float32))
    if chances[4] < 0.14:
        held, at = np.zeros(shape, np.float32), (_MIDDLE + int(rng.normal(0, 5)), int(rng.uniform(38, 55)))
        if chances[4] < 0.07:
            cv2.circle(held, at, int(rng.uniform(16, 30)), (1,), -1)
        else:
            cv2.fillConvexPoly(
                held, cv2.boxPoints((at, rng.uniform(25, 52, 2).tolist(), rng.uniform(0, 90))).astype(int), (1,)
            )
        cover, colour = np.maximum(cover, held), blend(colour, cloth, held)
    if chances[5] < 0.7:  # one side in shade, with veins, knuckles and sheen
        slope = cv2.Sobel(cv2.GaussianBlur(cover, (0, 0), rng.uniform(1.5, 6)), -1, 1, 0) * rng.normal(0, 0.5)
        mottle = noise(rng, shape, rng.uniform(8, 60), rough=True) * rng.uniform(0, 0.22)
        colour = colour * np.exp(slope + mottle)[..., None]
    return np.dstack([np.clip(colour, 0, 1) * 255 * cover[..., None], cover]).astype(np.float32)
