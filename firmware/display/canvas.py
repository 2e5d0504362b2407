"""What screens are drawn with. Lengths are in units, of which the short side has 320 to 400 at any resolution."""

from dataclasses import dataclass, field
from typing import NamedTuple

import pygame

from firmware.display import theme
from firmware.display.area import Area, Point
from firmware.display.lettering import CAP_HEIGHT, LINE_PITCH, FittedText, fit, typeface
from firmware.display.outlines import Icon
from firmware.display.shapes import mark_picture
from firmware.table.commands import Command
from firmware.text.console import plain

SMALLEST_TEXT = 13
LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0
_MAX_CHARACTERS = 600


class Target(NamedTuple):
    """Somewhere to touch."""

    area: Area
    command: Command


class DrawnText(NamedTuple):
    text: str
    area: Area
    whole: bool


@dataclass
class Canvas:
    surface: pygame.Surface
    font: str = str(theme.FONT)
    ink: str = theme.PARCHMENT
    quiet: str = theme.MUTED
    """The colours of text that lies straight on the ground."""
    targets: list[Target] = field(default_factory=list)
    words: list[DrawnText] = field(default_factory=list)
    """Everything written, and where its ink lies."""
    preview: Area | None = None
    """Where the camera's picture is."""

    def __post_init__(self) -> None:
        width, height = self.surface.get_size()
        short, long = sorted((width, height))
        # A larger screen spends some of its pixels on more room, and the rest on larger letters.
        self.roomy = short >= 600 and long >= 1.5 * short
        self.unit = min(short / 400, long / 640) if self.roomy else min(short / 320, long / 440)
        self.area = Area(0, 0, width / self.unit, height / self.unit)
        self.upright = height > width

    def pixels(self, area: Area) -> pygame.Rect:
        left, top, right, bottom = (round(each * self.unit) for each in (*area.at(0, 0), *area.at(1, 1)))
        return pygame.Rect(left, top, max(1, right - left), max(1, bottom - top))

    def touch(self, area: Area, command: Command | None) -> None:
        if command:
            self.targets.append(Target(area, command))

    def fill(self, area: Area, colour: str) -> None:
        self.surface.fill(colour, self.pixels(area))

    def polygon(self, points: list[Point], colour: str, width: float = 0) -> None:
        scaled = [(x * self.unit, y * self.unit) for x, y in points]
        pygame.draw.polygon(self.surface, colour, scaled, round(width * self.unit))

    def card(self, area: Area, colour: str, cut: float = 6) -> None:
        """A rectangle with its corners cut off."""
        pygame.draw.polygon(self.surface, colour, _cut_corners(self.pixels(area), round(cut * self.unit)))

    def framed(self, area: Area, colour: str, frame: str, cut: float = 6, width: float = 2) -> None:
        self.card(area, frame, cut)
        self.card(area.inset(width), colour, cut - 0.6 * width)

    def plaque(self, area: Area, colour: str, rule: str = theme.SHADE) -> Area:
        """The large card, with a rule inside its edge. Returns the room within."""
        self.card(area, colour, 12)
        self.framed(area.inset(4), colour, rule, 9.6, 1.2)
        return area.inset(12, 9)

    def stamp(self, picture: pygame.Surface, area: Area) -> None:
        self.surface.blit(picture, picture.get_rect(center=self.pixels(area).center))

    def mark(self, mark: Icon, area: Area, colour: str) -> None:
        self.stamp(mark_picture(mark, self.pixels(area.fitted()).height, colour), area)

    def photo(self, picture: pygame.Surface, area: Area, cut: float = 0) -> None:
        box = self.pixels(area)
        stencil = pygame.Surface(box.size, pygame.SRCALPHA)
        pygame.draw.polygon(stencil, "white", _cut_corners(stencil.get_rect(), round(cut * self.unit)))
        stencil.blit(pygame.transform.smoothscale(picture, box.size), (0, 0), special_flags=pygame.BLEND_RGB_MULT)
        self.surface.blit(stencil, box)

    def width_of(self, text: str, size: float) -> float:
        return typeface(self.font, round(size * self.unit)).size(plain(text))[0] / self.unit + 2

    def text(
        self,
        text: str,
        area: Area,
        size: float,
        colour: str | None = None,
        align: float = CENTRE,
        mark: Icon | None = None,
        smallest: float = SMALLEST_TEXT,
    ) -> None:
        """Write as large as `size` and the area allow, after a mark if there is one."""
        if not text:
            return
        colour = colour or self.ink
        beside = min(size, area.height, area.width / 6) * 1.05 if mark else 0
        words = area.left(beside, 0)[1]
        fitted = self._fit(text, words, size, smallest)
        if mark:
            indent = (words.width - fitted.width / self.unit) * align
            side = min(beside, fitted.size / self.unit * 1.2) * 0.72
            self.mark(mark, Area(area.x + indent + (beside * 0.76 - side), area.y, side, area.height), colour)
            words, align = words.left(indent, 0)[1], LEFT
        self._write(fitted, self.pixels(words), colour, align)

    def _fit(self, text: str, area: Area, size: float, smallest: float) -> FittedText:
        limits = (max(1, round(each * self.unit)) for each in (area.width, area.height, size, smallest))
        return fit(self.font, plain(text[:_MAX_CHARACTERS]), *limits)

    def _write(self, fitted: FittedText, box: pygame.Rect, colour: str, align: float) -> None:
        font, pitch, cap = typeface(self.font, fitted.size), fitted.size * LINE_PITCH, fitted.size * CAP_HEIGHT
        height = cap + pitch * (len(fitted.lines) - 1)
        top = box.centery - height / 2
        for row, line in enumerate(fitted.lines):
            picture = font.render(line, True, colour)
            left = box.x + (box.width - picture.get_width()) * align
            self.surface.blit(picture, (round(left), round(top + cap + row * pitch - font.get_ascent())))
        inked = (box.x + (box.width - fitted.width) * align, top, fitted.width, height)
        self.words.append(DrawnText(" ".join(fitted.lines), Area(*(each / self.unit for each in inked)), fitted.whole))


def _cut_corners(box: pygame.Rect, cut: int) -> list[tuple[int, int]]:
    left, top, right, bottom = box.left, box.top, box.right - 1, box.bottom - 1
    cut = min(cut, box.width // 3, box.height // 3)
    upper = [(left, top + cut), (left + cut, top), (right - cut, top), (right, top + cut)]
    return [*upper, *((x, top + bottom - y) for x, y in reversed(upper))]
