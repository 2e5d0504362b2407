"""Draws what the tower's camera would see, with dice at its walls, in its corners and on the open floor."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from engine.kinds import Kind
from hardware import dice
from hardware.cad.assembly import Finish
from hardware.cad.shapes import grown
from hardware.cad.tray import floor_plan
from hardware.components import CameraModule
from hardware.design import Design
from vision.die import Image
from vision.geometry.crops import turned
from vision.render import Lens, cast_shadow, draw_die, paste, rotation_about
from vision.render.design import design_die
from vision.render.materials import LUMA, Material, random_material
from vision.render.strokes import stroke_digits

TABLE = (70, 100, 140)
LENS_BLUR = 0.8
SENSOR_NOISE = 4


@dataclass(frozen=True)
class Laid:
    kind: Kind
    value: int
    pixel: tuple[float, float]
    tilt_degrees: float


def scene(
    d: Design, camera: CameraModule, rng: np.random.Generator, everyday: bool = False, lean: float = 0
) -> tuple[Image, list[Laid]]:
    """Eight dice. The same seed gives the same dice at any height.

    They all touch a wall, and half are d4s. `everyday` dice are legible and of every kind alike, and half lie clear
    of the walls. Each leans by `lean` degrees.
    """
    height = d.lens(camera)[2] - d.floor
    middle = (np.array(camera.pixels) - 1) / 2

    def pixels(points: NDArray[np.float64], above_floor: float) -> NDArray[np.float64]:
        return middle + points * camera.focal_pixels / (height - above_floor)

    image = np.full((*camera.pixels[::-1], 3), TABLE, np.uint8)
    for outwards, above_floor, colour in (
        (d.tray_wall + 2, d.tray_rim, np.multiply(Finish.STONE.value, 1)),
        (-d.undercut[0], d.tray_rim, np.multiply(Finish.STONE.value, 0.8)),
        (-d.undercut[0], d.undercut[1], np.multiply(Finish.STONE.value, 0.55)),
        (0, 0, np.multiply(Finish.CLOTH.value, 1)),
    ):
        ring = pixels(grown(floor_plan(d), outwards).to_polygons()[0], above_floor)
        cv2.fillConvexPoly(image, ring.round().astype(np.int32), colour[::-1].tolist(), cv2.LINE_AA)

    laid, kinds = [], list(dice.RADIUS)
    places = _places(int(rng.choice((-1, 1))))
    for number, walls in enumerate(places):
        kind = Kind.D4 if rng.random() < (1 / len(kinds) if everyday else 0.5) else kinds[rng.integers(1, len(kinds))]
        digits = None if kind is Kind.D6 and rng.random() < 0.5 else stroke_digits(rng)
        die = design_die(kind, _legible(rng) if everyday else random_material(rng), digits, rng, rng.uniform(0.2, 0.8))
        value, turn, radius = (
            int(rng.choice([face.value for face in die.faces])),
            rng.uniform(0, 360),
            dice.RADIUS[kind],
        )
        lie = die.resting(value, turn, lean, rng.uniform(0, 360) if lean else 0)
        corners = die.solid.vertices @ lie.T * radius
        place = _against(d, walls, corners)
        if everyday and number % 4 in (1, 2):
            place = turned(90 * (number // 2) + 45)[:, 0] * rng.uniform(18, 30)
        x, y = place
        rise = corners[:, 2].max()
        tilt = float(np.degrees(np.arctan2(np.hypot(x, y), height - rise)))
        lens = Lens(
            radius * camera.focal_pixels / (height - rise), float(np.linalg.norm([x, y, height - rise])) / radius
        )
        sprite = draw_die(die, rotation_about((y, -x, 0), tilt) @ lie, lens)
        pixel = tuple(pixels(place, rise))
        cast_shadow(image, sprite, pixel, (np.sign(x) * lens.radius / 2, 0), lens.radius / 6, 0.35)
        paste(image, sprite, pixel)
        laid.append(Laid(kind, value, pixel, tilt))
    grain = np.random.default_rng(rng.integers(2**32)).integers(2 * SENSOR_NOISE, size=image.shape, dtype=np.uint8)
    return cv2.add(cv2.GaussianBlur(image, (0, 0), LENS_BLUR), grain), laid


def _legible(rng: np.random.Generator) -> Material:
    """Any finish, with unworn ink that stands out from each of the die's colours."""
    while True:
        material = random_material(rng)
        colours = (material.body, material.body if material.accent is None else material.accent)
        if not material.wear and all(abs((material.ink - colour) @ LUMA) > 0.3 for colour in colours):
            return material


def _places(hand: int) -> list[tuple[int, ...]]:
    """The walls that each die touches, counted in eighths of a turn: each long wall, and one corner of each."""
    return [walls for wall in range(0, 8, 2) for walls in ((wall,), (wall, wall + hand))]


def _against(d: Design, walls: tuple[int, ...], corners: NDArray[np.float64]) -> NDArray[np.float64]:
    """Where the middle of a die is when it touches these walls. Its corners have z downwards."""
    turns = np.multiply(walls, np.pi / 4)
    outward = np.column_stack([np.cos(turns), np.sin(turns)])
    lean = np.interp(corners[:, 2].max() - corners[:, 2], (0, d.undercut[1]), (0, d.undercut[0]))
    reach = (corners[:, :2] @ outward.T + lean[:, None]).max(axis=0)
    room = (floor_plan(d).to_polygons()[0] @ outward.T).max(axis=0)
    return np.linalg.lstsq(outward, room - reach, rcond=None)[0]
