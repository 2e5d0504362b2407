"""Random dice: the usual ones, and those with logos, letters, Fudge faces and odd shapes."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from vision.detection.labels import FUDGE, GLYPHS, PIPS, Shape
from vision.die import Array
from vision.geometry.crops import turned
from vision.render.design import Design, design_die
from vision.render.markings import Face, Mark, numeral
from vision.render.materials import LUMA, Material, from_hsv, random_material
from vision.render.solids import GOLDEN, Solid, signed_cycles, solid_from_planes, unit
from vision.render.strokes import GLYPH_HEIGHT
from vision.training.fonts import LETTERS, Fonts
from vision.training.ornaments import Ornament, ornamented
from vision.training.records import UNKNOWN

SHARES = {
    Shape.D4: 0.14,
    Shape.D6: 0.115,
    Shape.PIPPED: 0.165,
    Shape.D8: 0.11,
    Shape.D10: 0.125,
    Shape.D100: 0.075,
    Shape.D12: 0.1,
    Shape.D20: 0.135,
    Shape.ODD: 0.015,
    Shape.CRYSTAL: 0.02,
}


@dataclass(frozen=True)
class Specimen:
    """A die, with what each of its faces shows."""

    design: Design
    shape: Shape
    glyphs: Array
    ornament: Ornament | None = None


@cache
def _odd_solids() -> list[Solid]:
    rhombic = signed_cycles(1, 1, 0)
    planes = [unit(rhombic), np.unique(np.concatenate([signed_cycles(0, 1, 2), signed_cycles(0, 2, 1)]), axis=0)]
    planes.append(unit(np.concatenate([signed_cycles(1, 0, 0), signed_cycles(1, GOLDEN, GOLDEN**2)])))
    planes += [_pointed_prism(sides, length) for length in (1.5, 1.8, 2.2) for sides in (3, 5, 6)]
    return [solid_from_planes(each) for each in planes if len(each) <= 26]


def _pointed_prism(sides: int, length: float, turn: float = 0) -> Array:
    """Its planes, the long sides first."""
    ring = np.array([[*turned(360 * side / sides)[:, 0], 0] for side in range(sides)])
    caps = np.column_stack([ring[:, :2] @ turned(turn) * 0.55, np.full(sides, 0.75 / length)])
    return np.concatenate([ring, caps, caps * (1, 1, -1)])


@cache
def _crystals() -> list[Solid]:
    """Square bars with pointed or flat ends, and shards, which taper to one point. The four long sides come first."""
    planes = [_pointed_prism(4, length, turn) for length in (1.3, 1.5, 1.8, 2.1) for turn in (0, 0, 45)]
    ring = planes[0][:4]
    planes += [np.vstack([ring, np.outer((1, -1), (0, 0, 1 / length))]) for length in (1.5, 1.8)]
    for length in (2, 2.4, 2.8, 3.2):
        planes.append(np.vstack([np.add(ring, (0, 0, 1 / length)), ring * 0.5 - (0, 0, 0.6)]))
    return [solid_from_planes(each) for each in planes]


def _crystal_design(fonts: Fonts, rng: np.random.Generator) -> Design:
    solid, digits, height = _crystals()[rng.integers(len(_crystals()))], fonts.digits(rng), rng.uniform(0.36, 0.6)
    across, down = solid.axes[:4, :, 2].T  # the bar's length on each side's own axes
    turns = np.degrees(np.arctan2(across, -down)) + rng.choice([0, 180, 90, 270])
    faces = [
        Face(value, str(value), (Mark(numeral(str(value), digits, 4), height, turn),))
        for value, turn in zip((rng.permutation(4) + 1).tolist(), turns.tolist(), strict=True)
    ]
    faces += [Face(5 + end, "other", ()) for end in range(len(solid.normals) - 4)]
    return Design(None, solid, faces, random_material(rng), rng.uniform(12, 90))


def _odd_design(fonts: Fonts, rng: np.random.Generator) -> Design:
    solid, digits = _odd_solids()[rng.integers(len(_odd_solids()))], fonts.digits(rng)
    height, turn = rng.uniform(0.35, 0.6), int(rng.choice([0, 30, 60, 90]))
    faces = [
        Face(value, "other", (Mark(numeral(str(rng.integers(1, 13)), digits, 4), height, turn),) * bool(large))
        for value, large in enumerate(solid.spans > solid.spans.max() * 0.95, 1)
    ]
    return Design(None, solid, faces, random_material(rng), rng.uniform(6, 60) * len(faces) / 8, rng.uniform(0.8, 1.1))


def _ornamented(design: Design, flourish: Array, rng: np.random.Generator) -> Design:
    """Small flourishes in the corners of every face."""
    height, ring = rng.uniform(0.1, 0.22), design.solid.outline(0) * rng.uniform(0.7, 0.8)
    marks = tuple(Mark(flourish, height, np.degrees(np.arctan2(x, -y)), (x, y)) for x, y in ring)
    return replace(design, faces=[replace(face, marks=face.marks + marks) for face in design.faces])


def _cast(design: Design, rng: np.random.Generator) -> Design:
    """Ornate dice are often metal, their numerals stand out, and their relief rounds them off."""
    while abs((material := random_material(rng)).ink @ LUMA - material.body @ LUMA) < 0.38:
        pass
    finish = "metal" if rng.random() < 0.5 and max(material.body @ LUMA, material.ink @ LUMA) > 0.6 else material.finish
    design = replace(design, material=replace(material, finish=finish, wear=0))
    if rng.random() < 0.4:
        depth = float(design.solid.depths[0])
        design = replace(design, ball=depth + (1 - depth) * rng.uniform(0.8 if depth < 0.5 else 0.55, 0.95))
    return design


def _fudge_faces(rng: np.random.Generator) -> list[Face]:
    half, length = int(rng.integers(3, 8)), rng.uniform(0.5, 0.78)
    minus = np.zeros((GLYPH_HEIGHT, GLYPH_HEIGHT), np.uint8)
    minus[GLYPH_HEIGHT // 2 - half : GLYPH_HEIGHT // 2 + half] = 255
    signs = [(minus,), (), (minus | minus.T,)]
    return [
        Face(value, FUDGE[sign], tuple(Mark(glyph, length, 45 + 90 * int(rng.integers(2))) for glyph in signs[sign]))
        for value, sign in enumerate(rng.permutation(6) % 3, 1)
    ]


def _novelty_cube(faces: list[Face], fonts: Fonts, rng: np.random.Generator) -> list[Face]:
    chance, first = rng.random(), faces[0].marks[0]
    if chance < 0.45:
        return _fudge_faces(rng)
    if chance < 0.88:
        typeface = fonts.typefaces[rng.integers(len(fonts.typefaces))]
        letters = rng.choice([*LETTERS, *"TLNBSZG"], 6)
        marks = [replace(first, glyph=typeface[letter], stretch=rng.uniform(0.75, 1)) for letter in letters]
    else:  # a doubling cube
        digits = fonts.digits(rng)
        marks = [Mark(numeral(str(2**power), digits, 3), 0.5, 45, stretch=0.85) for power in range(1, 7)]
        return [Face(2**n, str(2**n) if n < 5 else "other", (mark,)) for n, mark in enumerate(marks, 1)]
    return [Face(value, "other", (mark,)) for value, mark in enumerate(marks, 1)]


def _inverted(face: Face) -> Face:
    """A 6 or 9 the other way up, if it has a dot or bar. That must count for more than how it stands on its face."""
    if face.text not in ("6", "9"):
        return face
    (mark,), margin = face.marks, GLYPH_HEIGHT // 2
    has_sign = np.count_nonzero(mark.glyph) > np.count_nonzero(mark.glyph[margin:-margin, margin:-margin])
    return replace(face, marks=(replace(mark, turn=mark.turn + 180 * has_sign),))


def _any_material(pipped: bool, rng: np.random.Generator) -> Material:
    """The hardest come up more often: dull gold ink on a dark body, ink that differs only in hue, and clear pips."""
    material, chance = random_material(rng), rng.random()
    if chance > (0.2 if pipped else 0.11):
        return replace(material, finish="translucent") if pipped and chance > 0.8 else material
    body = from_hsv(hue := rng.random(), rng.uniform(0.1, 1), rng.uniform(0.1, 0.5))
    if chance < 0.08:
        gold = from_hsv(rng.uniform(0.04, 0.16), rng.uniform(0.4, 0.8), body.max() + rng.uniform(0.12, 0.4))
        return replace(material, body=body, ink=gold, finish=rng.choice(["glitter", "glitter", "pearl"]), wear=0)
    ink = from_hsv(hue + rng.uniform(0.25, 0.75), rng.uniform(0.6, 1), rng.uniform(0.33 if pipped else 0.4, 0.7))
    return replace(material, body=body, ink=ink, accent=body * rng.uniform(0.3, 1.3), wear=0)


def random_specimen(fonts: Fonts, rng: np.random.Generator, ornate_share: float = 0) -> Specimen:
    """Only the ray tracer can draw an `Ornament`."""
    shape = Shape(int(rng.choice(list(SHARES), p=list(SHARES.values()))))
    if shape is Shape.ODD:
        design = _odd_design(fonts, rng)
        return Specimen(design, shape, np.full(len(design.faces), UNKNOWN))
    if shape is Shape.CRYSTAL:
        design = _crystal_design(fonts, rng)
        return Specimen(design, shape, np.array([GLYPHS.index(face.text) for face in design.faces]))
    digits, unknown = None if shape is Shape.PIPPED else fonts.digits(rng), rng.random() < 0.06
    if digits and unknown and shape is Shape.D4:
        digits = {digit: fonts.symbol(rng) for digit in digits}
    design = design_die(shape.kind, _any_material(shape is Shape.PIPPED, rng), digits, rng, rng.uniform(0, 1.15))
    faces = list(map(_inverted, design.faces)) if shape > Shape.D8 and rng.random() < 0.12 else design.faces
    if shape is Shape.D4:
        faces = [replace(face, text="other") for face in faces] if unknown else faces
    elif shape is Shape.D6 and rng.random() < 0.3:
        faces = _novelty_cube(faces, fonts, rng)
    else:
        logos = len(faces) if unknown and digits else rng.random() < (0.35 if shape is Shape.PIPPED else 0.15)
        for index in rng.permutation(len(faces))[: int(logos)]:
            logo = Mark(fonts.symbol(rng), rng.uniform(0.42, 0.72), 45 * (len(faces) == 6))
            faces[index] = Face(faces[index].value, "other", (logo,))
    design = replace(design, faces=faces)
    ornament = None
    if rng.random() < ornate_share and digits:
        design, ornament = ornamented(_cast(design, rng), fonts, rng)
    elif rng.random() < (0.5 if design.material.finish == "metal" else 0.05):
        design = replace(design, frame=(rng.choice([-0.05, rng.uniform(0.05, 0.15)]), rng.uniform(0.08, 0.2)))
    elif shape not in (Shape.PIPPED, Shape.D4) and rng.random() < 0.04:
        design = _ornamented(design, fonts.symbol(rng), rng)
    glyphs = [GLYPHS.index(PIPS[face.value - 1] if face.text == "pips" else face.text) for face in faces]
    return Specimen(design, shape, np.array(glyphs), ornament)
