"""The big moment: a reroll turns the screen to gold, in time with the reroll LED, and the chain builds up."""

from firmware.display import theme
from firmware.display.area import GAP, MARGIN, Area
from firmware.display.canvas import Canvas
from firmware.display.scenes.dice import draw_dice
from firmware.display.scenes.roll import VERDICT_MARKS
from firmware.display.scenes.sunburst import draw_sunburst
from firmware.table.view import AgainView, OpportunityView, View


def draw_reroll(canvas: Canvas, area: Area, view: View, again: AgainView, progress: float) -> None:
    draw_sunburst(canvas, area.inset(-MARGIN, -GAP), progress, theme.GOLD, theme.SUNBEAM)
    title, area = area.top(min(area.height * 0.23, area.width / 7))
    chain = again.times
    canvas.text(again.headline.upper() + f" ×{chain}" * (chain > 1), title, 80)
    prompt, area = area.bottom(min(area.height * 0.24, 56))
    canvas.card(prompt, theme.SHADE, 10)
    canvas.text(view.prompt, prompt.inset(10, 3), 40, theme.GOLD)
    if chain and area.height > 100:
        links, area = area.bottom(26, 4)
        draw_chain(canvas, links.middle(min(links.width, 230 * chain), links.height), view.opportunities)
    elif view.tally and view.tally.so_far and area.height > 90:
        line, area = area.bottom(24, 2)
        canvas.text(view.tally.so_far, line, 26)
    draw_dice(canvas, area, view.dice)


def draw_chain(canvas: Canvas, area: Area, chain: tuple[OpportunityView, ...], picking: int | None = None) -> None:
    """Draws a box for each Opportunity. While an effect is being picked for one, the others are hollow."""
    for place, (link, cell) in enumerate(zip(chain, area.columns(len(chain), 3), strict=True)):
        colour = theme.VERDICTS[link.verdict] if link.verdict else theme.PARCHMENT
        ground, ink = (colour, theme.SHADE) if picking in (None, place) else (theme.SHADE, colour)
        canvas.framed(cell, ground, ink, 6, 1.5)
        words, mark = cell.inset(min(9, cell.width / 12), 2), VERDICT_MARKS[link.verdict] if link.verdict else None
        fitting = [
            each
            for size in (min(30, words.height), 15)
            for each in link.briefly
            if canvas.width_of(each, size) + 1.4 * size * bool(mark) <= words.width and (mark or size == 15)
        ]
        if fitting:
            canvas.text(fitting[0], words, 34, ink, mark=mark)
        elif mark:
            canvas.mark(mark, cell.inset(min(6, cell.width / 6)), ink)
