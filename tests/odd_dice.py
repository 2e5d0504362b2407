"""Dice that the general reader cannot read, and photos of them, for testing and measuring teaching."""

from dataclasses import replace

import cv2
import numpy as np

from engine.kinds import Colour, Kind
from tests.pictures import table
from vision.render import Design, Lens, cast_shadow, draw_die, paste, plain_die
from vision.render.markings import Face, Mark
from vision.render.solids import signed_cycles, solid_from_planes, unit
from vision.render.strokes import GLYPH_HEIGHT


def rune(rng):
    """A stave with a few random branches."""
    ink, grid = np.zeros((GLYPH_HEIGHT, GLYPH_HEIGHT), np.uint8), np.linspace(0.1, 0.9, 4) * GLYPH_HEIGHT
    path = [(grid[cell % 4], grid[cell // 4]) for cell in rng.permutation(16)[:4]]
    strokes = [np.array(each, np.int32) for each in (path, [(grid[1], grid[0]), (grid[1], grid[3])])]
    return cv2.polylines(ink, strokes, False, 255, GLYPH_HEIGHT // 9, cv2.LINE_AA)


def runic(kind, colour, seed=0):
    """A usual shape, in a made-up script."""
    rng, plain = np.random.default_rng(seed), plain_die(Kind(kind), Colour(colour), seed=seed)
    if kind == "d4":  # a value's rune stands at one corner of three faces
        runes = {}
        marked = [
            [replace(mark, glyph=runes.setdefault(mark.glyph.tobytes(), rune(rng))) for mark in face.marks]
            for face in plain.faces
        ]
    else:
        marked = [[Mark(rune(rng), 0.6)] for _ in plain.faces]
    faces = [Face(face.value, "symbol", tuple(marks)) for face, marks in zip(plain.faces, marked, strict=True)]
    return replace(plain, faces=faces)


def with_logo(colour, seed=0):
    """A pipped d6 with a sign for its six."""
    plain, logo = plain_die(Kind.D6, Colour(colour), pips=True, seed=seed), rune(np.random.default_rng(seed))
    return replace(plain, faces=[Face(6, "symbol", (Mark(logo, 0.7),)) if f.value == 6 else f for f in plain.faces])


def odd_shaped(kind, colour, seed=0):
    """A bar-shaped d4, or a d12 with diamond faces."""
    rng = np.random.default_rng(seed)
    solid = solid_from_planes(signed_cycles(1, 0, 0) / (1, 1, 1.8) if kind == "d4" else unit(signed_cycles(1, 1, 0)))
    values = iter(Kind(kind).faces)
    faces = [
        Face(next(values), "symbol", (Mark(rune(rng), 0.55),))
        if span > solid.spans.max() * 0.95
        else Face(0, "symbol", ())
        for span in solid.spans
    ]
    return Design(None, solid, faces, plain_die(Kind.D6, Colour(colour)).material, 40)


def photo_of(design, value, turn=0, tilt=3, radius=55, at=(200, 150), brightness=1, ground=(70, 80, 75), towards=None):
    picture, sprite = (
        table(400, 300, ground),
        draw_die(design, design.resting(value, turn, tilt, turn * 3 if towards is None else towards), Lens(radius)),
    )
    below = 0 if towards is None else radius * 0.8 * np.sin(np.radians(tilt))  # the table is seen at that slant too
    cast_shadow(picture, sprite, at, (radius / 8, radius / 8 + below), radius / 8)
    paste(picture, sprite, at)
    return cv2.convertScaleAbs(picture, alpha=brightness)


def thrown(design, value, rng):
    """At another turn, lean, size, place and brightness."""
    turn, tilt, radius, x, y, brightness = rng.uniform((0, 0, 38, 120, 100, 0.55), (360, 12, 72, 280, 200, 1.2))
    return photo_of(design, value, turn, tilt, radius, (x, y), brightness)


def save_faces(design, folder, values=None):
    """`values` maps each file's name to the face that it shows."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, value in (values or {face.value: face.value for face in design.faces if face.value}).items():
        cv2.imwrite(str(folder / f"{name}.jpg"), photo_of(design, value, turn=value * 40))
    return folder
