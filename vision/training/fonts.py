"""Digits and symbols from the typefaces installed on this computer."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from vision.die import Array
from vision.render.strokes import GLYPH_HEIGHT, stroke_digits, trimmed

SYMBOLS = 1024
FONT_FOLDER = Path("/usr/share/fonts")
UNLIKE_DICE = ("thin", "hair", "awesome", "math", "symbol", "d050", "initial", "_i.", "_k.", "outline", "mono")
LETTERS = "ABCDEFGHJKLMNPRSTUVWXYZ"  # not I, O or Q, which no one could tell from digits
UNLIKE_DIGITS = "AEFHKMNRWXY&@#%*+?£¥§¶ΔΘΛΞΠΣΦΨΩЖЯЮДЩ★☆♠♣♥♦☠☀☂♞♛⚔⚡☯✚✖❄➤"


def _ink(font: ImageFont.FreeTypeFont, text: str) -> Array:
    sheet = Image.new("L", (200, 200))
    ImageDraw.Draw(sheet).text((100, 100), text, 255, font, anchor="mm")
    return np.asarray(sheet)


def _fitted(ink: Array) -> Array:
    x, y, width, height = cv2.boundingRect(ink)
    size = (max(2, round(width * GLYPH_HEIGHT / height)), GLYPH_HEIGHT)
    return cv2.resize(ink[y : y + height, x : x + width], size, interpolation=cv2.INTER_AREA)


def _thinned(ink: Array, brush: Array) -> Array:
    """Thinner strokes, unless that would rub much of the glyph out."""
    thinner = cv2.erode(ink, brush)
    return thinner if thinner.sum() > ink.sum() * 0.6 else ink


def _typefaces() -> list[dict[str, Array]]:
    found = []
    for index, path in enumerate(sorted(FONT_FOLDER.rglob("*.[ot]tf"))):
        name = path.name.lower()
        slanted = "italic" in name or "oblique" in name
        if any(word in name for word in UNLIKE_DICE) or (slanted and index % 4):
            continue
        try:
            font = ImageFont.truetype(path, 100)
        except OSError:  # a font of bitmaps, such as colour emoji, comes in fixed sizes
            continue
        inks = {digit: _ink(font, digit) for digit in "0123456789" + LETTERS}
        if all(ink.any() for ink in inks.values()) and not np.array_equal(inks["1"], inks["2"]):
            found.append({digit: _fitted(ink) for digit, ink in inks.items()})
    return found


def _symbols() -> list[Array]:
    """Icons, letters and signs: what dice carry in place of a number."""
    sources = {"FontAwesome.otf": map(chr, range(0xF000, 0xF2B0)), "DejaVuSans-Bold.ttf": UNLIKE_DIGITS}
    found = []
    for name, characters in sources.items():
        font = ImageFont.truetype(name, 100)
        inks = (_ink(font, character) for character in characters)
        found += [_fitted(ink) for ink in inks if ink.any()]
    return [glyph for glyph in found if 24 < glyph.shape[1] < 70 and glyph.mean() < 175]


def _rune(rng: np.random.Generator) -> Array:
    """A made-up sign of joined strokes and rings."""
    ink, width = np.zeros((120, 120), np.uint8), int(rng.integers(6, 13))
    cv2.line(ink, (int(rng.choice([20, 60])), 10), (int(rng.choice([60, 100])), 110), (255,), width, cv2.LINE_AA)
    for _ in range(rng.integers(2, 4)):
        points = rng.choice([20, 40, 60, 80, 100], (3, 2)).astype(np.int32)
        if rng.random() < 0.3:
            cv2.circle(ink, points[0].clip(40, 80).tolist(), int(rng.integers(8, 30)), (255,), width, cv2.LINE_AA)
        else:
            cv2.polylines(ink, [points], False, (255,), width, cv2.LINE_AA)
    return _fitted(ink)


@dataclass(frozen=True)
class Fonts:
    typefaces: list[dict[str, Array]]
    """Digits and LETTERS."""
    symbols: list[Array]

    @classmethod
    def installed(cls) -> "Fonts":
        rng = np.random.default_rng(0)
        return cls(_typefaces(), (_symbols() + [_rune(rng) for _ in range(SYMBOLS)])[:SYMBOLS])

    def symbol(self, rng: np.random.Generator) -> Array:
        return self.symbols[rng.integers(len(self.symbols))]

    def digits(self, rng: np.random.Generator) -> dict[str, Array]:
        """Now and then they are slanted, or written with a broad nib, as on fantasy dice."""
        digits, chance = self._upright_digits(rng), rng.random()
        if chance < 0.1:
            nib = np.eye(int(rng.integers(4, 8)), dtype=np.uint8)[::-1]
            thin = np.ones((3, 3), np.uint8)
            return {key: _fitted(cv2.dilate(_thinned(np.pad(ink, 8), thin), nib)) for key, ink in digits.items()}
        if chance < 0.16:
            shear = np.array([[1, -rng.uniform(0.08, 0.25), 14], [0, 1, 0]])
            return {key: _fitted(cv2.warpAffine(ink, shear, (96, GLYPH_HEIGHT))) for key, ink in digits.items()}
        return digits

    def _upright_digits(self, rng: np.random.Generator) -> dict[str, Array]:
        if rng.random() < 0.4:
            return stroke_digits(rng, rng.choice([1, rng.uniform(0.2, 0.7), rng.uniform(1.2, 1.8)], p=[0.7, 0.2, 0.1]))
        typeface = self.typefaces[rng.integers(len(self.typefaces))]
        digits = {digit: typeface[digit] for digit in "0123456789"}
        stroke = int((digits["0"][GLYPH_HEIGHT // 2] > 127).sum()) // 2
        if rng.random() < 0.25:
            digits["1"] = np.full((GLYPH_HEIGHT, max(stroke, 3)), 255, np.uint8)
        change = int(rng.integers(5, 11)) - stroke
        if change > 0 or (change < -2 and rng.random() < 0.4):
            brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (change + 1,) * 2 if change > 0 else (2, 2))
            alter = cv2.dilate if change > 0 else cv2.erode
            digits = {digit: trimmed(_fitted(alter(np.pad(glyph, 6), brush))) for digit, glyph in digits.items()}
        return digits
