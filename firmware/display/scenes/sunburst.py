"""The ground of a big moment: beams that swing round and come to rest."""

from math import cos, hypot, pi, sin

from firmware.display import theme
from firmware.display.area import Area, Point
from firmware.display.canvas import Canvas
from firmware.display.outlines import Icon

_BEAMS = 14
_SPARKS = 26
_GOLDEN_ANGLE = pi * (3 - 5**0.5)


def draw_sunburst(canvas: Canvas, area: Area, progress: float, ground: str, beams: str) -> None:
    canvas.fill(area, ground)
    canvas.ink = canvas.quiet = theme.SHADE
    x, y = area.centre
    reach = hypot(area.width, area.height)

    def tip(beam: float) -> Point:
        turn = 2 * pi * (beam + 1.5 * _eased(progress)) / _BEAMS
        return x + reach * cos(turn), y + reach * sin(turn)

    canvas.surface.set_clip(canvas.pixels(area))
    for beam in range(_BEAMS):
        canvas.polygon([(x, y), tip(beam), tip(beam + 0.5)], beams)
    canvas.surface.set_clip(None)


def draw_sparks(canvas: Canvas, area: Area, progress: float) -> None:
    """They fly out from the middle."""
    canvas.surface.set_clip(canvas.pixels(area))
    for spark in range(_SPARKS):
        out, turn = _eased(progress) * (0.36 + 0.24 * spark / _SPARKS), spark * _GOLDEN_ANGLE
        x, y = area.at(0.5 + out * cos(turn), 0.5 + out * sin(turn))
        size = 8 + 4 * (spark % 3)
        canvas.polygon([(x + size * across, y + size * down) for across, down in Icon.SPARK.value], "white")
    canvas.surface.set_clip(None)


def _eased(progress: float) -> float:
    return 1 - (1 - progress) ** 3
