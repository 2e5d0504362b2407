"""The dice, props and floors that a batch of pictures is made from, in the ray tracer's form."""

import math
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from engine.kinds import Kind
from vision.detection.labels import Shape
from vision.die import Array
from vision.geometry.crops import turned
from vision.render.compose import paste, resized
from vision.render.design import Design
from vision.render.markings import Face, Mark, numeral
from vision.render.materials import LUMA, Material, from_hsv, random_colour, random_material
from vision.render.solids import Solid, solid_from_planes, unit
from vision.render.sprite import skin
from vision.training.clutter import random_clutter
from vision.training.dice import Specimen, random_specimen
from vision.training.fonts import Fonts
from vision.training.ornaments import PER_SPAN, face_texture, frame_of
from vision.training.raytracer import BODY, FLOOR_SIDE, INK_SIDE
from vision.training.tables import random_table
from vision.training.textures import random_photograph

FLOOR_DICE = (14, 32, 70)
"""Floors are drawn for dice of these widths in pixels."""
ORNATE_SHARE = 0.33


@dataclass(frozen=True)
class Piece:
    """A die or a prop."""

    number: int
    design: Design
    skin: Array
    specimen: Specimen | None


@cache
def _prism(sides: int) -> Solid:
    ring = [[*turned(360 * side / sides)[:, 0], 0] for side in range(sides)]
    return solid_from_planes(np.array([[0, 0, -1], [0, 0, 1], *ring], float))


def _prop(sides: int, material: Material, sharpness: float, marks: tuple[Mark, ...] = (), ball: float = 1) -> Design:
    faces = [Face(face, "other", marks if face == 0 else ()) for face in range(sides + 2)]
    return Design(None, _prism(sides), faces, material, sharpness, ball)


class Stock:
    def __init__(self, fonts: Fonts, count: int, rng: np.random.Generator) -> None:
        """`count` dice, and other things in proportion."""
        self.fonts = fonts
        self._floor_count = count // 6 * 3 + 3
        self._bodies: list[Array] = []
        self._inks: list[Array] = [np.zeros((INK_SIDE, INK_SIDE, 4), np.uint8)]
        specimens = [random_specimen(fonts, rng, ORNATE_SHARE) for _ in range(count)]
        self.dice = [self._piece(each.design, each, rng) for each in specimens]
        self.d4s = [each for each in self.dice if each.design.kind is Kind.D4] or self.dice
        self.walls, self.coins, self.beads, self.fingers = (
            [self._piece(make(rng), None, rng) for _ in range(count // 16 + 1)]
            for make in (_wall, self._coin, _bead, _finger)
        )
        self.bodies, self.inks = np.array(self._bodies), np.array(self._inks)
        floors = [self._floor(FLOOR_DICE[index % 3], rng) for index in range(self._floor_count)]
        velvet = [_velvet(die, rng) for die in FLOOR_DICE]
        self.floors = np.array(velvet + floors)
        """The first three are almost black. They take turns at the sizes in FLOOR_DICE."""
        self.floor_colours = (self.floors[:, ::16, ::16].mean(axis=(1, 2)) / 255) ** 2

    def _floor(self, die: int, rng: np.random.Generator) -> Array:
        paper = from_hsv(rng.random(), rng.uniform(0, 0.15), rng.uniform(0.55, 0.95)) if rng.random() < 0.25 else None
        floor, chance = random_table(FLOOR_SIDE, die * rng.uniform(1, 2), rng, paper), rng.random()
        if chance < 0.07:  # a shop's white sweep
            return np.full_like(floor, rng.integers(235, 256))
        if chance < 0.25:
            floor = cv2.addWeighted(
                floor, share := rng.uniform(0, 0.6), random_photograph(FLOOR_SIDE, rng), 1 - share, 0
            )
        for _ in range(rng.poisson(45 / die)):
            thing = resized(random_clutter(self.fonts, rng), min(die * np.exp(rng.uniform(-0.7, 1.3)) / 96, 1.5))
            paste(floor, thing, tuple(rng.uniform(0, FLOOR_SIDE, 2)))
        return floor

    def _coin(self, rng: np.random.Generator) -> Design:
        mark = Mark(numeral(str(rng.integers(1, 60)), self.fonts.digits(rng), 4), rng.uniform(0.25, 0.55))
        material = random_material(rng)
        if rng.random() < 0.6:
            metal = from_hsv(rng.uniform(0.04, 0.14), rng.uniform(0, 0.7), rng.uniform(0.5, 0.95))
            material = Material(metal, metal * 0.8, "metal")
        return replace(_prop(20, material, 40, (mark,) * (rng.random() < 0.7)), frame=(0.03, 0.08))

    def _piece(self, design: Design, specimen: Specimen | None, rng: np.random.Generator) -> Piece:
        solid, body, points = design.solid, _material(design.material, rng), skin(design, 3)
        count = len(solid.normals)
        body["faces"], body["planes"][:count] = count, solid.normals / solid.depths[:, None]
        body["sharpness"], body["ball"] = design.sharpness, design.ball if design.ball < 1 else 9
        body["reach"] = np.linalg.norm(points, axis=1).max() * 1.005
        axes = solid.axes * (PER_SPAN / solid.spans)[:, None, None]
        body["to_ink"][:count, :, :3] = axes
        body["to_ink"][:count, :, 3] = (INK_SIDE - 1) / 2 - np.einsum("fak,fk->fa", axes, solid.centres)
        pipped = bool(specimen and specimen.shape is Shape.PIPPED)
        softness, two_inks = rng.uniform(1.2, 3) if pipped else rng.uniform(0.6, 1.1), pipped and rng.random() < 0.25
        body["engraving"] *= softness
        body["dish"] *= specimen is not None
        body["print"], ornament = rng.integers(self._floor_count) + len(FLOOR_DICE), specimen and specimen.ornament
        if ornament:
            _trim(body, design.material, rng)
        frame, raised = frame_of(design), rng.random() < 0.4
        body["recess"] = rng.uniform(0.2, 0.62) * (count > 4 and not ornament and rng.random() < 0.1)
        body["ink_colours"] = design.material.ink**2
        for index, face in enumerate(design.faces):
            if face.marks:
                body["inks"][index] = len(self._inks)
                self._inks.append(face_texture(face.marks, ornament or frame, softness, bool(ornament) and raised))
            if two_inks and face.value in (1, 4) and design.material.body @ LUMA > 0.55:
                body["ink_colours"][index] = (0.02, 0.02, 0.55)
        self._bodies.append(body)
        return Piece(len(self._bodies) - 1, design, points.astype(float), specimen)


def _velvet(die: int, rng: np.random.Generator) -> Array:
    """Nothing shows on it but dust and lint."""
    floor = random_table(FLOOR_SIDE, die, rng) // int(rng.integers(8, 60))
    for x, y in rng.uniform(0, FLOOR_SIDE, (int(rng.exponential(600 / die)), 2)):
        end, colour = rng.normal((x, y), die * 0.02).astype(int).tolist(), rng.uniform(20, 200) * rng.uniform(0.7, 1, 3)
        cv2.line(floor, (int(x), int(y)), end, colour.tolist(), 1 + int(rng.exponential(die * 0.015)), cv2.LINE_AA)
    return floor


def _wall(rng: np.random.Generator) -> Design:
    wood = from_hsv(rng.uniform(0.02, 0.12), rng.uniform(0.2, 0.75), rng.uniform(0.25, 0.95))
    colour = wood if rng.random() < 0.3 else random_colour(rng)
    return _prop(4, Material(colour, colour, "plain", gloss=rng.uniform(0, 0.5)), 150)


def _bead(rng: np.random.Generator) -> Design:
    return _prop(20, random_material(rng), 30, ball=0.65)


def _finger(rng: np.random.Generator) -> Design:
    colour = from_hsv(rng.uniform(0.02, 0.08), rng.uniform(0.25, 0.6), rng.uniform(0.35, 0.98))
    return _prop(20, Material(colour, colour, "pearl", gloss=0.1), 30, ball=0.68)


def _between(low: float, high: float, rng: np.random.Generator) -> float:
    """Evenly in the logarithm."""
    return low * math.exp(rng.random() * math.log(high / low))


def _material(material: Material, rng: np.random.Generator) -> Array:
    body, finish = np.zeros((), BODY), material.finish
    accent = material.body * 0.5 if material.accent is None else material.accent
    body["colour"], body["accent"] = material.body**2 * 0.9, accent**2 * 0.9
    body["fleck"] = np.minimum(material.body * rng.uniform(0.2, 1.7), 1) ** 2
    body["grain"] = _between(1, 4, rng) * np.array([1, rng.uniform(0.3, 1), rng.uniform(0.3, 2)])
    body["swirl"] = rng.uniform(0.1, 0.55) if finish in ("pearl", "metal") else rng.uniform(0, 0.06)
    body["speckle_grain"], body["speckle_from"] = _between(8, 32, rng), rng.uniform(0, 1.3)
    if finish == "marbled":
        body["marbling"] = _between(0.7, 4, rng)
    if finish == "speckled":
        body["speckle"] = rng.uniform(0.5, 1)
    if finish == "glitter" or (finish == "translucent" and rng.random() < 0.25):
        body["glitter"], body["speckle_grain"] = _between(0.2, 1.5, rng), _between(16, 40, rng)
        body["fleck"] = ((material.body, accent, material.ink)[rng.integers(3)] * 0.7 + 0.3) ** 2
    if finish == "translucent" or (finish == "glitter" and rng.random() < 0.6):
        body["clarity"], body["haze"] = rng.uniform(0.3, 0.97), _between(0.01, 0.4, rng)
    _inclusions(body, material, rng)
    body["metal"] = rng.uniform(0.4, 0.95) * (finish == "metal")
    body["gloss"] = 0.2 + material.gloss * rng.uniform(0.5, 1.3)
    body["roughness"] = 0.04 + 0.45 * (1 - material.gloss) ** 2
    body["engraving"], body["wear"] = material.engraving * 4, material.wear
    body["dish"] = rng.uniform(0.05, 0.6) * (rng.random() < 0.45)
    body["ink_shine"] = rng.uniform(0.1, 0.7) * (rng.random() < 0.25)
    return body


def _inclusions(body: Array, material: Material, rng: np.random.Generator) -> None:
    """What makers stir into resin: pearl, layers of colour, foil and pictures."""
    finish, chances = material.finish, rng.random(4)
    if abs((material.ink - material.body) @ LUMA) < 0.27:  # such faint ink would be lost among them
        return
    if finish in ("pearl", "marbled") and chances[0] < 0.6:
        body["sheen"], body["grain"] = rng.uniform(0.15, 0.85), body["grain"] * rng.uniform(1, 1.8)
    if chances[1] < 0.1:
        body["layers"], body["fleck"] = unit(rng.normal(size=3)) * rng.uniform(1, 3), random_colour(rng) ** 2
    if chances[2] < (0.4 if finish in ("glitter", "translucent") else 0.02):
        body["foil"], body["foil_grain"] = rng.uniform(0.01, 1), _between(4, 16, rng)
        body["foil_from"], body["fleck"] = rng.uniform(0.2, 1.3), (random_colour(rng) * 0.5 + 0.5) ** 2 * 1.3
    if chances[3] < 0.07:
        body["printed"] = rng.uniform(0.3, 0.8)


def _trim(body: Array, material: Material, rng: np.random.Generator) -> None:
    """The second material of an ornate die, and the depth of its relief."""
    metal = from_hsv(rng.uniform(0.04, 0.15), rng.uniform(0, 0.75), rng.uniform(0.2, 1))
    colour = (metal, metal, random_colour(rng), material.ink)[rng.integers(4)]
    body["trim"], body["trim_metal"] = colour**2 * 0.9, rng.uniform(0.3, 0.9) * (rng.random() < 0.6)
    body["tarnish"], body["engraving"] = rng.uniform(0.1, 0.95), rng.uniform(1, 6)
