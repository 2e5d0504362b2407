"""The difficulties side by side, for a check that leaves that die to the player."""

from firmware.display import theme
from firmware.display.area import Area
from firmware.display.canvas import Canvas
from firmware.display.scenes.dice import draw_blank
from firmware.table.view import ProspectView


def draw_prospects(canvas: Canvas, area: Area, prospects: tuple[ProspectView, ...]) -> None:
    if area.height < 110:
        draw_prospects_briefly(canvas, area.middle(area.width, min(area.height, 50)), prospects)
        return
    in_rows = canvas.upright and area.height > 190
    for each, cell in zip(prospects, area.grid(len(prospects), 1 if in_rows else len(prospects), 3), strict=True):
        canvas.card(cell, theme.TILE)
        if in_rows:
            die, rest = cell.inset(4, 2).left(min(cell.height - 4, 60))
            words, rest = rest.left(rest.width * 0.56)
            (name, chance), (quality, best) = words.rows(2, 3), rest.rows(3, 2)
        else:
            die, name, chance, quality, best = cell.inset(3, 4).rows(4, 1.5, 2.6, 1.6, 1.4)
        draw_blank(canvas, die.fitted(), each.kind, theme.PARCHMENT)
        canvas.text(each.name, name, 18 if canvas.roomy else 15, theme.PARCHMENT, smallest=8)
        canvas.text(each.chance, chance, 48, theme.GOLD, smallest=10)
        canvas.text(f"{each.caption} {each.quality}", quality, 22, theme.SUCCESS, smallest=8)
        canvas.text(each.best, best, 17, theme.MUTED, smallest=8)


def draw_prospects_briefly(canvas: Canvas, area: Area, prospects: tuple[ProspectView, ...]) -> None:
    """Draws the odds for each choice of die in one row, to fit under a result."""
    for each, cell in zip(prospects, area.columns(len(prospects), 3), strict=True):
        canvas.card(cell, theme.TILE, 4)
        chance, quality = cell.inset(2, 1).rows(5, 4)
        canvas.text(f"{each.kind} {each.chance}", chance, 20, theme.GOLD, smallest=8)
        canvas.text(f"{each.caption} {each.quality}", quality, 15, theme.SUCCESS, smallest=8)
