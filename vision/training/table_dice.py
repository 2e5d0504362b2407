"""A table's dice, ray traced throw after throw under one camera."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from engine.kinds import Kind
from vision.detection.labels import FUDGE, OTHER_GLYPH, Shape
from vision.die import Array, Image
from vision.geometry.directions import FACING
from vision.geometry.level import Level, looking
from vision.render.materials import LUMA
from vision.render.solids import rotation_about
from vision.training.fonts import Fonts
from vision.training.renders import traced
from vision.training.staging import Stage, Thing, resting
from vision.training.stock import Piece, Stock

DIE_PIXELS, HEIGHT, REACH = 90, 24, 6
"""As in the printed tower. The lens's height and half the tray's width are in the radii of dice."""
MARGIN = 1.7
"""A picture's width, in dice."""
_CLOTH = 3


class Thrown(NamedTuple):
    die: int
    kind: Kind
    value: int
    picture: Image
    up: Array

    @property
    def level(self) -> Level:
        """The picture is a small part of the camera's."""
        return looking(self.up, 6)


class TableDice:
    """Each is numbered or pipped, perhaps with a logo, in an ink that stands out. Some more have only `symbols`."""

    def __init__(self, fonts: Fonts, count: int, rng: np.random.Generator, cloth: Sequence[int]) -> None:
        self.stock, self._rng = Stock(fonts, 4 * count, rng), rng
        playable = [(x, (x.specimen.glyphs == OTHER_GLYPH).sum()) for x in self.stock.dice if x.specimen]
        self.symbols = [each for each, symbols in playable if symbols > 1 and self._is_playable(each)]
        self.dice = [each for each, symbols in playable if symbols <= 1 and self._is_playable(each)]
        floor = self.stock.floors[_CLOTH]
        floor[:] = (np.array(cloth) * rng.normal(1, 0.05, (*floor.shape[:2], 1))).clip(0, 255)

    def any_light(self) -> Array:
        """A room's light is a little different each evening."""
        return np.exp(self._rng.normal(0, 0.15)) * (1 + self._rng.normal(0, 0.04) * np.array([-1, 0, 1]))

    def throws(
        self, tops: Sequence[tuple[int, int]], light: Array, pixels: int = DIE_PIXELS, slant: float = 0
    ) -> Iterator[Thrown]:
        """Each of `tops` is a die and its face. The camera is `slant` radians off vertical."""
        rng, side = self._rng, round(pixels * MARGIN)
        eye = np.array([0, np.sin(slant), -np.cos(slant)]) * HEIGHT
        for die, top in tops:
            design = self.dice[die].design
            assert design.kind
            thing = resting(self.dice[die], rng, 1.25 if design.kind is Kind.D4 else 1, top=top)
            stage = self._stage(thing.moved(*rng.uniform(-REACH, REACH, 2)), eye, light, side)
            picture = cv2.GaussianBlur(traced([stage], self.stock)[0][0], (0, 0), 0.5)
            picture = (picture + rng.normal(0, 2, picture.shape)).clip(0, 255).astype(np.uint8)
            yield Thrown(die, design.kind, design.faces[top].value, picture, stage.axes @ FACING)

    def _is_playable(self, piece: Piece) -> bool:
        specimen, body = piece.specimen, self.stock.bodies[piece.number]
        assert specimen
        contrast = abs((body["ink_colours"][0] ** 0.5 - body["colour"] ** 0.5) @ LUMA)
        is_fudge = any(face.text in FUDGE for face in piece.design.faces)
        has_values = sorted(face.value for face in piece.design.faces) == sorted(specimen.shape.kind.faces)
        marks = {tuple((x.glyph.tobytes(), x.at) for x in face.marks) for face in piece.design.faces}
        is_usual = specimen.shape not in (Shape.ODD, Shape.CRYSTAL) and len(marks) == len(piece.design.faces)
        return bool(has_values and is_usual and not is_fudge and contrast > 0.25)

    def _stage(self, die: Thing, eye: Array, light: Array, side: int) -> Stage:
        """Two lamps stand over the tray."""
        stage, ray = Stage(self.stock, side, die.centre, 2, self._rng), die.centre - eye
        stage.things, stage.eye, stage.distance = [die], eye, float(np.linalg.norm(ray))
        stage.axes = rotation_about((ray[1], -ray[0], 0), np.degrees(np.arctan2(np.hypot(*ray[:2]), ray[2])))
        stage.focal = side / MARGIN / 2 * stage.distance
        view = stage.view
        view["aperture"], view["floor"], view["floor_gloss"], view["shadows"], view["exposure"] = 0, _CLOTH, 0, 1, 1.1
        view["lamps"], view["lamp_sizes"] = [(-12, -8, -HEIGHT), (12, -8, -HEIGHT), (0, 30, -60)], 0.15
        view["lamp_colours"], view["sky"], view["window"] = np.outer((0.3, 0.3, 0.1), light), 0.4 * light, (0.2, 0.2, 0)
        return stage
