"""Lays dice and props on a floor, lights them and places a camera. A die's radius is about 1, and z points down."""

import math
from dataclasses import dataclass

import numpy as np

from vision.die import Array
from vision.geometry.crops import turned
from vision.geometry.directions import FACING, direction_of
from vision.render.solids import rotation_about
from vision.training.raytracer import FLOOR_SIDE, LAMPS, MOST_THINGS, THING, VIEW
from vision.training.stock import FLOOR_DICE, Piece, Stock

TILTS = ((0.35, 0.21), (0.65, 0.52))
"""The camera's tilt is drawn from these round Gaussians, each a share and a spread in radians."""
STEEPEST = 1.26
_FAN = np.array([turned(degrees) for degrees in range(-60, 61, 15)])
_RISES = (-1, -0.5, -0.2, 0, 0.2, 0.5, 1)


@dataclass(frozen=True)
class Thing:
    piece: Piece
    outward: Array
    """Takes the piece's own axes to the world's."""
    centre: Array
    top: int = -1
    """The face that gives a die's value."""

    @property
    def points(self) -> Array:
        return self.piece.skin @ self.outward.T + self.centre

    def moved(self, x: float, y: float, z: float = 0) -> "Thing":
        return Thing(self.piece, self.outward, self.centre + (x, y, z), self.top)  # noqa: RUF005


def heading(rng: np.random.Generator) -> Array:
    return turned(rng.uniform(0, 360))[:, 0]


def any_of(pieces: list[Piece], rng: np.random.Generator) -> Piece:
    return pieces[int(rng.random() * len(pieces))]


def _standing(piece: Piece, outward: Array, top: int = -1) -> Thing:
    return Thing(piece, outward, np.array([0, 0, -(piece.skin @ outward[2]).max()]), top)


def any_top(piece: Piece, rng: np.random.Generator) -> int:
    faces = piece.design.faces
    marked = [index for index, face in enumerate(faces) if face.marks or face.text == "blank"]
    marked += [index for index in marked if faces[index].text in ("6", "9")]  # the hardest to tell apart
    return marked[int(rng.random() * len(marked))]


def resting(
    piece: Piece, rng: np.random.Generator, size: float = 1, lean: Array | None = None, top: int | None = None
) -> Thing:
    """A die at the origin, by default with any face up. `lean` is a tilt in degrees."""
    design, top = piece.design, any_top(piece, rng) if top is None else top
    outward = design.resting(design.faces[top].value, rng.uniform(0, 360))
    if lean is not None:
        outward = rotation_about((lean[1], -lean[0], 0), math.hypot(*lean)) @ outward
    return _standing(piece, outward * (size * (0.8 if design.kind == "d4" else 1) / min(design.ball + 0.1, 1)), top)


def beside(first: Thing, second: Thing, way: Array, gap: float = 0) -> Thing:
    """The second thing, moved along `way` until it just clears the first. A low one slips under an overhang."""
    ways = np.array([(*each, rise) for each in _FAN @ way for rise in _RISES])
    second = second.moved(*(first.centre - second.centre)[:2])
    clearances = (first.points @ ways.T).max(axis=0) - (second.points @ ways.T).min(axis=0)
    return second.moved(*way * ((clearances / (ways[:, :2] @ way)).min() + gap))


def block(piece: Piece, way: Array, halves: tuple[float, float, float]) -> Thing:
    """A prop at the origin, stretched to these half sizes: along `way`, across it, and upright."""
    axes = np.array([[way[0], -way[1], 0], [way[1], way[0], 0], [0, 0, 1]])
    return _standing(piece, axes * (np.array(halves) / np.abs(piece.skin).max(axis=0)))


def wall(piece: Piece, way: Array, distance: float, height: float, thickness: float, length: float = 30) -> Thing:
    return block(piece, way, (thickness / 2, length, height / 2)).moved(*way * (distance + thickness / 2))


def tray(stock: Stock, radius: float, rng: np.random.Generator) -> list[Thing]:
    piece, sides, start = any_of(stock.walls, rng), int(rng.choice([4, 4, 4, 6])), rng.uniform(0, 360)
    height, thickness = rng.uniform(0.8, 4), rng.uniform(0.2, 1.5)
    length = (radius + thickness) * math.tan(math.pi / sides)
    ways = [turned(start + side * 360 / sides)[:, 0] for side in range(sides)]
    return [wall(piece, way, radius, height + side * 1e-3, thickness, length) for side, way in enumerate(ways)]


def random_prop(stock: Stock, rng: np.random.Generator) -> Thing:
    """A coin, a bead, an eraser, a pencil or a fingertip, at the origin."""
    size, long = rng.uniform(0.7, 1.2), rng.uniform(1.6, 2.5)
    pieces, halves = (
        (stock.coins, (size, size, rng.uniform(0.06, 0.2))),
        (stock.coins, (size, size, rng.uniform(0.06, 0.3))),
        (stock.beads, (size, size * rng.uniform(0.7, 1), size * rng.uniform(0.4, 1))),
        (stock.walls, (size * 1.2, size * 1.2 / long, size * rng.uniform(0.1, 0.3))),
        (stock.beads, (8, 0.4, 0.4)),
        (stock.fingers, (4, 0.8, 0.7)),
    )[rng.integers(6)]
    return block(any_of(pieces, rng), heading(rng), halves)


def random_tilt(rng: np.random.Generator) -> float:
    while (tilt := rng.rayleigh(TILTS[int(rng.random() > TILTS[0][0])][1])) > STEEPEST:
        pass
    return tilt


class Stage:
    """A camera on a lit floor, and the things in front of it."""

    def __init__(self, stock: Stock, side: int, target: Array, reach: float, rng: np.random.Generator) -> None:
        """The picture is `side` pixels square, and shows `reach` to each side of `target`."""
        self.things: list[Thing] = []
        self.side, self.tilt, self.view = side, random_tilt(rng), np.zeros((), VIEW)
        self.distance = max(1 / rng.uniform(0.015, 0.16), reach / rng.uniform(0.03, 0.35))
        way = heading(rng)
        self.axes = rotation_about((way[0], way[1], 0), math.degrees(self.tilt))
        """Takes the world's axes to the camera's."""
        self.eye, self.focal = target - self.axes[2] * self.distance, side / 2 * self.distance / reach
        self.view["aperture"] = self.distance * rng.exponential(0.01) * (rng.random() < 0.3)
        self._lay_floor(stock, side / reach, rng)
        self._light(rng)

    def project(self, points: Array) -> Array:
        seen = (points - self.eye) @ self.axes.T
        return seen[..., :2] * (self.focal / seen[..., 2:]) + (self.side - 1) / 2

    def on_floor(self, pixel: Array) -> Array:
        way = np.array([*(pixel - (self.side - 1) / 2), self.focal]) @ self.axes
        return self.eye[:2] - way[:2] * self.eye[2] / max(way[2], self.focal * 0.1)

    def camouflage(self, stock: Stock, piece: Piece) -> None:
        """Take the floor that this die stands out from least."""
        first = int(self.view["floor"]) % 3
        apart = np.abs(stock.floor_colours[first::3] ** 0.5 - stock.bodies[piece.number]["colour"] ** 0.5)
        self.view["floor"] = first + 3 * apart.sum(axis=1).argmin()

    def packed(self) -> tuple[Array, Array]:
        view, things, laid = self.view, np.zeros(MOST_THINGS, THING), self.things[:MOST_THINGS]
        view["things"], view["eye"], view["axes"] = len(laid), self.eye, self.axes
        view["focal"], view["focus"] = self.focal, self.distance
        if count := len(laid):
            outwards = np.array([thing.outward for thing in laid])
            things["body"][:count] = [thing.piece.number for thing in laid]
            things["centre"][:count], things["inward"][:count] = [each.centre for each in laid], np.linalg.inv(outwards)
            things["reach"][:count] = np.linalg.norm(outwards, axis=1).max(axis=1)
            things["seed"][:count] = np.abs(outwards[:, 0, 0]) * 997 % 32
        return view, things

    def _lay_floor(self, stock: Stock, die_pixels: float, rng: np.random.Generator) -> None:
        size = int(np.abs(np.log(np.divide(FLOOR_DICE, die_pixels))).argmin())
        # A void of black velvet nearly always means a purpose-built rig, which looks straight down.
        self.void = rng.random() < (0.12 if self.tilt < 0.35 else 0.04)
        self.view["floor"] = size + 3 * (0 if self.void else rng.integers(1, len(stock.floors) // 3))
        scale = FLOOR_DICE[size] / 2 * math.exp(rng.normal(0, 0.25))
        self.view["to_floor"] = np.column_stack([turned(rng.uniform(0, 360)) * scale, rng.uniform(0, FLOOR_SIDE, 2)])
        self.view["floor_gloss"] = 0.01 * 25 ** rng.random() * (rng.random() < (0.3 if self.void else 0.18))

    def _light(self, rng: np.random.Generator) -> None:
        view, chances = self.view, rng.random(8)
        ways = direction_of(rng.normal(0, 0.55, (LAMPS, 2)).clip(-0.95, 0.95))
        if chances[0] < (0.2 if self.tilt < 0.35 else 0.05):  # a flash, or lamps round the lens
            ways = rng.normal(0, 0.2, (LAMPS, 3)) - self.axes[2]
            ways /= np.linalg.norm(ways, axis=1, keepdims=True)
        elif chances[7] < 0.2:  # a window, which lights a side more than the top
            ways[0] = direction_of(heading(rng) * rng.uniform(0.85, 1.35))
        sky = 1 if chances[1] < 0.06 else 0.03 + 0.8 * rng.random() ** 1.6
        strengths = np.array([1, chances[2] * (chances[3] < 0.5), chances[4] * (chances[3] < 0.22)])
        strengths *= (1 - sky) / (strengths @ np.maximum(ways @ FACING, 0.35))
        warmth = rng.normal(0, 0.1, (LAMPS + 1, 1)) * (-1, 0, 1) + 1
        view["lamps"] = ways * (np.exp(rng.uniform(2.5, 5, (LAMPS, 1))) * max(self.distance / 60, 1))
        view["lamp_sizes"] = np.exp(rng.uniform(-3.4, -0.4, LAMPS))
        view["lamp_colours"], view["sky"] = strengths[:, None] * warmth[1:], sky * warmth[0]
        view["window"] = rng.normal(0, 0.45, 3) * (1, 1, 0.5)
        view["shadows"] = chances[5] ** 2 if chances[6] < 0.07 else 1
        view["exposure"] = math.exp(rng.normal(0.7, 0.6) if self.void else rng.normal(0.12, 0.33))
