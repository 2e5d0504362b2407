"""The big moment: a reroll turns the screen to gold, in time with the reroll LED, and the chain builds up."""

from math import cos, hypot, pi, sin

from firmware.display import theme
from firmware.display.area import GAP, MARGIN, Area, Point
from firmware.display.canvas import Canvas
from firmware.display.scenes.dice import draw_dice
from firmware.display.scenes.roll import VERDICT_MARKS
from firmware.table.view import AgainView, OpportunityView, View

_BEAMS = 14


def _draw_sunburst(canvas: Canvas, area: Area, progress: float) -> None:
    """The beams swing round and come to rest as `progress` goes from 0 to 1."""
    canvas.fill(area, theme.GOLD)
    canvas.ink = canvas.quiet = theme.SHADE
    x, y = area.centre
    reach, eased = hypot(area.width, area.height), 1 - (1 - progress) ** 3

    def tip(beam: float) -> Point:
        turn = 2 * pi * (beam + 1.5 * eased) / _BEAMS
        return x + reach * cos(turn), y + reach * sin(turn)

    canvas.surface.set_clip(canvas.pixels(area))
    for beam in range(_BEAMS):
        canvas.polygon([(x, y), tip(beam), tip(beam + 0.5)], theme.SUNBEAM)
    canvas.surface.set_clip(None)


def draw_reroll(canvas: Canvas, area: Area, view: View, again: AgainView, progress: float) -> None:
    _draw_sunburst(canvas, area.inset(-MARGIN, -GAP), progress)
    title, area = area.top(min(area.height * 0.23, area.width / 7))
    chain = again.times
    canvas.text(again.headline.upper() + f" ×{chain}" * (chain > 1), title, 80)
    prompt, area = area.bottom(min(area.height * 0.24, 56))
    canvas.card(prompt, theme.SHADE, 10)
    canvas.text(view.prompt, prompt.inset(10, 3), 40, theme.GOLD)
    if chain and area.height > 100:
        links, area = area.bottom(26, 4)
        draw_chain(canvas, links.middle(min(links.width, 230 * chain), links.height), view.opportunities)
    draw_dice(canvas, area, view.dice)


def draw_chain(canvas: Canvas, area: Area, chain: tuple[OpportunityView, ...], picking: int | None = None) -> None:
    """A link for each Opportunity, hollow while another is picked for. Its words shorten to fit, down to a mark."""
    for place, (link, cell) in enumerate(zip(chain, area.columns(len(chain), 3), strict=True)):
        colour = theme.VERDICTS[link.verdict] if link.verdict else theme.PARCHMENT
        ground, ink = (colour, theme.SHADE) if picking in (None, place) else (theme.SHADE, colour)
        if place == picking:
            canvas.card(cell._replace(height=cell.height + 16), colour)
        else:
            canvas.framed(cell, ground, ink, 6, 1.5)
        words, mark = cell.inset(min(9, cell.width / 12), 2), VERDICT_MARKS[link.verdict] if link.verdict else None
        if fitting := [each for each in link.briefly if canvas.width_of(each, 15) + 22 * bool(mark) <= words.width]:
            canvas.text(fitting[0], words, 22, ink, mark=mark)
        elif mark:
            canvas.mark(mark, cell.inset(min(6, cell.width / 6)), ink)
