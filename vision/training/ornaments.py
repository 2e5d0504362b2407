"""The frames, medallions, patterns and pictures that ornate dice carry round their numerals."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vision.die import Array
from vision.geometry.crops import turned
from vision.render.design import Design
from vision.render.markings import FACE_REACH, Mark, ink_face
from vision.render.noise import noise, ramp
from vision.render.strokes import GLYPH_HEIGHT
from vision.training.fonts import Fonts
from vision.training.raytracer import INK_SIDE

PER_SPAN = INK_SIDE / (2 * FACE_REACH)
"""Pixels of a face's texture."""
_MIDDLE = (INK_SIDE - 1) / 2
_SHIFT = 4  # OpenCV draws at fractions of a pixel with this many extra bits


@dataclass(frozen=True)
class Ornament:
    """What every face of one die carries. Each layer is a mask from 0 to 1."""

    inked: Array
    """Painted like the numerals."""
    trim: Array
    """In the die's second material, such as a metal frame round enamel."""
    sunken: Array
    """Cut into the face, where tarnish gathers."""
    clearance: int
    """Patterns keep this many pixels away from a numeral."""


def _blank() -> Array:
    return np.zeros((INK_SIDE, INK_SIDE), np.uint8)


def _pixels(points: Array) -> Array:
    return ((points * PER_SPAN + _MIDDLE) * 2**_SHIFT).astype(np.int32)


def _filled(ring: Array) -> Array:
    return cv2.fillPoly(_blank(), [_pixels(ring)], (255,), cv2.LINE_AA, _SHIFT) / np.float32(255)


def _curl(rng: np.random.Generator) -> Array:
    """A bent line, a zigzag or a spiral, in spans."""
    start, style = turned(rng.uniform(0, 360))[:, 0] * rng.uniform(0.3, 0.7), rng.integers(3)
    if style == 0:
        return start + np.vander(np.linspace(-1, 1, 12), 4)[:, :3] @ rng.normal(0, 0.17, (3, 2))
    if style == 1:
        steps: list[Array] = [turned(45 * int(rng.integers(8)))[:, 0] * rng.uniform(0.08, 0.3) for _ in range(4)]
        return start + np.cumsum(steps, 0)
    angles = np.linspace(0, rng.uniform(3, 11), 24) + rng.uniform(0, 7)
    radii = np.linspace(rng.uniform(0.07, 0.22), 0.03, 24)[:, None]
    return start + np.column_stack([np.cos(angles), np.sin(angles)]) * radii


def _pattern(symmetry: int, fonts: Fonts, rng: np.random.Generator) -> Array:
    """Vines, circuits, leaves, gears, a maze, rays or scales, all over a face."""
    style, canvas, width = rng.choice(5, p=[0.36, 0.26, 0.16, 0.1, 0.12]), _blank(), int(rng.integers(1, 4))
    turns = [360 * step / symmetry for step in range(symmetry)]
    if style == 0:
        curls = [_curl(rng) for _ in range(rng.integers(1, 5))]
        paths = [_pixels(curl * (side, 1) @ turned(turn)) for curl in curls for turn in turns for side in (1, -1)]
        cv2.polylines(canvas, paths, False, (255,), width, cv2.LINE_AA, _SHIFT)
    elif style == 1:
        for _ in range(rng.integers(1, 4)):
            symbol, height = fonts.symbol(rng), rng.uniform(0.14, 0.36)
            place = turned(rng.choice([0, 180 / symmetry, rng.uniform(0, 360)])) @ (0, -rng.uniform(0.36, 0.62))
            marks = [Mark(symbol, height, turn, tuple(turned(turn) @ place)) for turn in turns]
            canvas = np.maximum(canvas, ink_face(marks, INK_SIDE))
    elif style == 2:
        waves = np.sin(noise(rng, canvas.shape, rng.uniform(8, 30), stretch=rng.uniform(1, 2)) * rng.uniform(1.5, 6))
        return ramp(waves, start := rng.uniform(-0.3, 0.6), start + 0.35)
    elif style == 3:
        ways = [turned(turn)[:, 1] for turn in np.linspace(0, 360, symmetry * rng.integers(2, 8), endpoint=False)]
        rays = [_pixels(np.array([way * 0.2, way])) for way in ways]
        cv2.polylines(canvas, rays, False, (255,), width, cv2.LINE_AA, _SHIFT)
    else:
        pitch, sweep = rng.uniform(6, 14), int(rng.choice([180, 360]))
        radius = int(pitch * rng.uniform(0.25, 0.6))
        for row, column in np.ndindex(17, 17):
            centre = (int((column + row % 2 / 2) * pitch), int(row * pitch * 0.85))
            cv2.ellipse(canvas, centre, (radius, radius), 0, 0, sweep, (255,), min(width, 2), cv2.LINE_AA)
    return canvas / np.float32(255)


def _medallion(outline: Array, radius: float, rng: np.random.Generator) -> Array:
    """The ring of a disc, a gear, a polygon or the face's own shape."""
    style, angles = rng.choice(4, p=[0.45, 0.2, 0.15, 0.2]), np.arange(96) * math.tau / 96
    if style == 3:
        return outline * radius * 2.1
    if style == 2:
        angles, radius = angles[:: rng.choice([12, 16, 24])] + rng.choice([0, math.pi / 4]), radius * 1.12
    teeth = (style == 1) * 0.1 * (1 + np.tanh(3 * np.sin(angles * rng.integers(6, 15))))
    return np.column_stack([np.sin(angles), -np.cos(angles)]) * (radius * (1 + teeth))[:, None]


def _radius(mark: Mark) -> float:
    """Of the circle that just holds a mark, in spans."""
    _, _, width, height = cv2.boundingRect(mark.glyph)
    return math.hypot(width * mark.stretch, height * 0.85) / 2 * mark.height / GLYPH_HEIGHT


def _rescaled(design: Design, scale: float, shift: Array) -> Design:
    """A d4's three numerals keep their places."""

    def changed(mark: Mark) -> Mark:
        return replace(mark, height=mark.height * scale, at=tuple(mark.at + shift))

    return replace(design, faces=[replace(face, marks=tuple(map(changed, face.marks))) for face in design.faces])


def ornamented(design: Design, fonts: Fonts, rng: np.random.Generator) -> tuple[Design, Ornament]:
    """The design with its numerals shrunk to make room, and what goes round them."""
    outline, chances, is_d4 = design.solid.outline(0), rng.random(8), len(design.faces) == 4
    layers = np.zeros((3, INK_SIDE, INK_SIDE), np.float32)
    inked, trim, sunken = layers

    def lay(mask: Array, shares: tuple[float, float, float]) -> None:
        layer = layers[rng.choice(3, p=shares)]
        np.maximum(layer, mask, out=layer)

    pictured = chances[0] < 0.07 and not is_d4
    shift = turned(rng.uniform(0, 360))[:, 0] * rng.uniform(0.12, 0.24) * pictured
    scale = rng.uniform(0.55, 0.7) if pictured else rng.uniform(0.8 if is_d4 else 0.65, 1)
    design, field = _rescaled(design, scale, shift), np.zeros_like(inked)
    if pictured:
        picture = Mark(fonts.symbol(rng), rng.uniform(0.45, 0.7), rng.uniform(0, 360), tuple(-shift * 1.3))
        lay(ink_face([picture], INK_SIDE) / np.float32(255) * (1 - 0.8 * _pattern(3, fonts, rng)), (0.5, 0.4, 0.1))
    elif chances[1] < 0.45:
        radius = np.quantile([_radius(mark) for face in design.faces for mark in face.marks[:1]] or [0.3], 0.8)
        ring, rim = _medallion(outline, min(radius * rng.uniform(1.05, 1.3), 0.46), rng), rng.uniform(1.1, 1.3)
        places = [mark.at for mark in design.faces[0].marks] if is_d4 else [(0, 0)]
        field, outer = (np.max([_filled(ring * size + place) for place in places], axis=0) for size in (1, rim))
        if chances[2] < 0.6:
            lay(outer - np.minimum(field, outer), (0.35, 0.35, 0.3))
        if chances[3] < 0.35:
            trim[:] = np.maximum(trim, 1 - field)
        if chances[3] < 0.5:
            sunken[:] = np.maximum(sunken, field * 0.6)
    if chances[4] < 0.7 and not pictured:
        symmetry = 1 if len(design.faces) == 10 else len(outline)
        for _ in range(1 + (chances[5] < 0.35)):
            lay(_pattern(symmetry + (symmetry == 1), fonts, rng) * (1 - field), (0.33, 0.25, 0.42))
    if chances[6] < 0.55 or not layers.any():
        inset, width = rng.choice([-0.1, -0.1, rng.uniform(0.04, 0.15)]), rng.uniform(0.07, 0.24)
        frame = _filled(outline * (1 - inset)) - _filled(outline * (1 - max(inset, 0) - width))
        layers *= 1 - frame.clip(0, 1)
        lay(frame.clip(0, 1), (0.45, 0.55, 0))
        sunken[:] = np.maximum(sunken, _filled(outline * (1 - max(inset, 0) - width)) * 0.4 * (chances[7] < 0.5))
    return design, Ornament(inked, trim, sunken, int(rng.integers(2, 6)))


def frame_of(design: Design) -> Ornament | None:
    """The inked line that an otherwise plain design may have round each face."""
    if not design.frame:
        return None
    (inset, width), outline = design.frame, design.solid.outline(0)
    line = (_filled(outline * (1 - inset)) - _filled(outline * (1 - inset - width))).clip(0, 1)
    return Ornament(line, np.zeros_like(line), np.zeros_like(line), 0)


def face_texture(marks: tuple[Mark, ...], ornament: Ornament | None, softness: float, raised: bool) -> Array:
    """Four channels for the ray tracer: ink, depth, trim and tarnish."""
    ink = ink_face(marks, INK_SIDE)
    if ornament is None:
        blank = np.zeros_like(ink)
        return cv2.merge([ink, cv2.GaussianBlur(ink, (0, 0), softness), blank, blank])
    brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * ornament.clearance + 1,) * 2)
    numeral, halo = ink / np.float32(255), cv2.dilate(ink, brush) / np.float32(255)
    inked, trim = np.maximum(numeral, ornament.inked * (1 - halo)), ornament.trim * (1 - halo)
    # A raised numeral stands in a pit, and any other on a plain patch.
    sunken = np.maximum(ornament.sunken * (1 - halo), halo * 0.8 * raised) * (1 - numeral)
    depth = cv2.GaussianBlur(sunken if raised else np.maximum(sunken, inked * 0.7), (0, 0), softness)
    return cv2.convertScaleAbs(cv2.merge([inked, depth, trim, sunken]), alpha=255)
