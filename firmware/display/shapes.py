"""Smooth pictures of dice and marks."""

from collections.abc import Sequence
from functools import lru_cache, partial
from math import dist

import pygame

from engine.kinds import Kind
from firmware.display.area import Point
from firmware.display.outlines import SHAPES, Icon


class _Sheet:
    """pygame's polygons have hard edges, so they are drawn large and then shrunk."""

    def __init__(self, side: int, edge: str) -> None:
        self.side, self.large = side, side * (2 if side > 150 else 4)
        self.surface = pygame.Surface((self.large, self.large), pygame.SRCALPHA)
        self.surface.fill((*pygame.Color(edge)[:3], 0))

    def fill(self, points: Sequence[Point], colour: pygame.Color | str, scale: float = 1) -> None:
        half = self.large / 2
        pygame.draw.polygon(self.surface, colour, [(half * (1 + x * scale), half * (1 + y * scale)) for x, y in points])

    def shrunk(self) -> pygame.Surface:
        return pygame.transform.smoothscale(self.surface, (self.side, self.side))


@lru_cache(maxsize=64)
def mark_picture(mark: Icon, side: int, colour: str) -> pygame.Surface:
    sheet = _Sheet(side, colour)
    sheet.fill(mark.value, colour)
    return sheet.shrunk()


@lru_cache(maxsize=16)
def die_picture(kind: Kind, side: int, colour: str, rim: str) -> pygame.Surface:
    """A blank die, lit from the upper left."""
    shape, sheet, body = SHAPES[kind], _Sheet(side, rim), pygame.Color(colour)
    middle = sum(y for _, y in shape.outline) / len(shape.outline)
    inside = 0.89 if kind is Kind.D4 else 0.93

    def fill(points: Sequence[Point], shade: pygame.Color) -> None:
        sheet.fill([(x * inside, middle + (y - middle) * inside) for x, y in points], shade)

    def nearest(point: Point) -> list[Point]:
        away = {corner: round(dist(corner, point), 2) for corner in shape.face}
        return [corner for corner in shape.face if away[corner] == min(away.values())]

    sheet.fill(shape.outline, rim)
    fill(shape.outline, body.lerp("black", 0.2))
    for start, end in zip(shape.outline, shape.outline[1:] + shape.outline[:1], strict=True):
        between = ((start[0] + end[0]) / 2, (start[1] + end[1]) / 2)
        shadow = 0.22 + 0.14 * (0.6 * between[0] + between[1])
        fill([start, end, *sorted(nearest(between), key=partial(dist, end))], body.lerp("black", shadow))
    fill(shape.face, body)
    return sheet.shrunk()
