"""What is under the simulated camera at one moment, and its picture."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from firmware.cameras.simulated.pieces import RADIUS, Piece
from vision.die import Image
from vision.render import draw_hand, paste
from vision.render.compose import overlap
from vision.render.noise import noise
from vision.render.solids import Array

WIDTH, HEIGHT = 640, 480
SIZE = np.array([WIDTH, HEIGHT], float)
WALL = 16
GREEN_FELT = (58, 84, 30)
HAND_SIDE = RADIUS * 18
GRAIN = 5
"""The sensor's noise spans this many grey levels."""


@dataclass(frozen=True)
class Hand:
    """It reaches in from the bottom of the frame."""

    seed: int
    shadow_only: bool = False


class Stage:
    def __init__(self, rng: np.random.Generator, felt: tuple[int, int, int] = GREEN_FELT) -> None:
        self.pieces: list[Piece] = []
        self.in_palm: list[Piece] = []
        self.hand: Hand | None = None
        self.palm: Array = np.zeros(2)
        self.light = 1.0
        self.jolt = np.zeros(2)
        """How far the whole picture has moved."""
        self._rng = rng
        self._tray = _empty_tray(rng, felt)
        self._grain = rng.integers(GRAIN, size=(HEIGHT * 2, WIDTH, 3), dtype=np.uint8)

    def draw(self) -> Image:
        image = self._tray.copy()
        for piece in self.pieces:
            paste(image, piece.sprite, tuple(piece.place))
        if self.hand:
            self._draw_hand(image, self.hand)
        for piece in self.in_palm:
            paste(image, piece.sprite, tuple(piece.place))
        if self.jolt.any():
            image = cv2.getRectSubPix(image, (WIDTH, HEIGHT), tuple((SIZE - 1) / 2 - self.jolt))
        return image if self.light == 1 else cv2.LUT(image, cv2.convertScaleAbs(np.arange(256.0), alpha=self.light))

    def expose(self, image: Image) -> Image:
        """The picture with fresh sensor noise."""
        row = self._rng.integers(HEIGHT)
        return cv2.add(image, self._grain[row : row + HEIGHT])

    def _draw_hand(self, image: Image, hand: Hand) -> None:
        skin, mask, shade = _hand_layers(hand.seed)
        under, over = overlap(image, shade, tuple(self.palm + (0 if hand.shadow_only else RADIUS)))
        if image[under].size:
            image[under] = cv2.multiply(image[under], shade[over], scale=1 / 255)
        under, over = overlap(image, mask, tuple(self.palm))
        if image[under].size and not hand.shadow_only:
            cv2.copyTo(skin[over], mask[over], image[under])


def _empty_tray(rng: np.random.Generator, felt: tuple[int, int, int]) -> Image:
    shape = (HEIGHT, WIDTH)
    wood = np.multiply.outer(1 + 0.1 * noise(rng, shape, 3, stretch=25, turn=0), (52, 88, 132))
    cloth = np.multiply.outer(1 + 0.04 * noise(rng, shape, 2) + 0.04 * noise(rng, shape, 300), felt)
    floor = np.s_[WALL:-WALL, WALL:-WALL]
    open_to_light = np.zeros(shape, np.float32)
    open_to_light[floor] = 1
    wood[floor] = (cloth * cv2.blur(open_to_light, (WALL, WALL))[..., None])[floor]
    return cv2.convertScaleAbs(wood)


@lru_cache(maxsize=4)
def _hand_layers(seed: int) -> tuple[Image, Array, Image]:
    """Skin, where it is, and the light that its shadow leaves. The arm is drawn out to reach the frame's edge."""
    hand = draw_hand(HAND_SIDE, 0, seed)
    skin, alpha = (
        cv2.copyMakeBorder(layer, HEIGHT // 2, HEIGHT // 2, 0, 0, cv2.BORDER_REPLICATE)
        for layer in (hand.colour, hand.alpha)
    )
    shade = cv2.convertScaleAbs(1 - 0.45 * cv2.blur(alpha, (25, 25)), alpha=255)
    return skin, (alpha > 0.5).astype(np.uint8), cv2.cvtColor(shade, cv2.COLOR_GRAY2BGR)
