"""The large card of a result: its verdict, its number, and the other rolls that were made with it."""

from math import ceil

import pygame

from engine.outcome import Tone
from firmware.display import theme
from firmware.display.area import Area
from firmware.display.canvas import LEFT, RIGHT, Canvas
from firmware.display.outlines import TONE_MARKS
from firmware.table.view import PartView, ResultView

_MOST_PARTS = 12


def draw_card(canvas: Canvas, area: Area, result: ResultView, progress: float, headed: bool = False) -> None:
    """Draws a result's large card. With `headed`, its banner is already on the screen."""
    colour, dark = theme.TONES[result.tone], result.tone in (Tone.CRITICAL, Tone.FUMBLE)
    ground, ink = (theme.SHADE, colour) if dark else (colour, theme.SHADE)
    # A new card starts bright, so that the same number twice running is seen to be a new roll.
    glow = pygame.Color(colour if dark else "white").lerp(ground, (0.7 if dark else 0.3) * (1 - progress) + progress)
    room = canvas.plaque(area, f"#{glow.r:02x}{glow.g:02x}{glow.b:02x}", ink)
    tall = room.height > 160 or room.width < 1.6 * room.height
    # A banner that has no room of its own takes the verdict's place or, if there is one, joins the remarks.
    banner = "" if headed else result.banner
    notes = " · ".join(filter(None, (banner * bool(result.verdict), *result.remarks)))
    sum_ = "" if result.working == str(result.number) else result.working
    working = " · ".join(filter(None, (sum_, notes * bool(result.parts), result.mark)))
    if notes and not result.parts:
        strip, room = room.bottom(min(room.height * 0.2, 40), 2)
        canvas.card(strip, theme.TILE if dark else theme.SHADE)
        canvas.text(notes, strip.inset(5, 1), 30, colour)
    if 0 < len(result.parts) <= _MOST_PARTS and room.height > 70:
        tiles, room = room.bottom(room.height * (0.4 if len(result.parts) < 3 else 0.74), 3)
        _draw_parts(canvas, tiles, result.parts, theme.TILE if dark else theme.SHADE)
        tall = room.height > 130
        working = working if len(result.parts) < 3 else result.mark
    _draw_verdict(canvas, room, result, (result.verdict or banner).upper(), working, ink, tall)


def _draw_verdict(
    canvas: Canvas, room: Area, result: ResultView, headline: str, working: str, ink: str, tall: bool
) -> None:
    figure, mark = result.figure, TONE_MARKS[result.tone]
    if tall:
        top, number, sum_ = room.rows(3.4 if len(headline) > 10 else 2.1 * bool(headline), 6.4, 1.5)
        canvas.text(headline, top, 44, ink, mark=mark if figure else None)
        if result.caption:
            caption, number = number.left(number.width * (0.52 if len(figure) == 1 else 0.4), 4)
            canvas.text(result.caption, caption, 40, ink, RIGHT)
    else:
        number, words = room.right(min(room.width * 0.4, room.height * 0.7 * max(1, len(figure))), 8)
        lines = [line for line in (headline, result.caption) if line]
        if room.height < 22 * (len(lines) + 1):
            lines, working = lines[-1:], ""
        *rows, sum_ = words.inset(0, words.height * 0.06).rows(*[1] * len(lines), 0.9 * bool(working) + 0.01)
        for line, row in zip(lines, rows, strict=True):
            canvas.text(line, row, 44, ink, mark=mark if figure and line == headline else None)
    if figure:
        canvas.text(figure, number.inset(0, 3), 220, ink)
    elif mark:
        canvas.mark(mark, number.inset(0, number.height * 0.08), ink)
    canvas.text(working, sum_, 24, ink, smallest=11)


def _draw_parts(canvas: Canvas, area: Area, parts: tuple[PartView, ...], ground: str) -> None:
    rows = max(1, min(ceil(len(parts) / 3), int(area.height // 26)))
    named = len({part.label for part in parts}) > 1 or len(parts) == 1
    for part, cell in zip(parts, area.grid(len(parts), ceil(len(parts) / rows), 3), strict=True):
        canvas.card(cell, ground, 5)
        colour, mark, figure = theme.TONES[part.tone], TONE_MARKS[part.tone], part.figure
        cell = cell.inset(min(8, cell.width / 16), 2)
        if cell.width > 150 and cell.height > 34:
            cell, words = cell.right(min(cell.width * 0.4, cell.height * 1.5))
            label, sum_ = words.rows(4, 3)
            canvas.text(part.label, label, 26, colour, LEFT, smallest=10)
            canvas.text(part.words, sum_, 18, theme.MUTED, LEFT, smallest=10)
        elif named and cell.height > 34:
            label, cell = cell.top(cell.height * 0.36, 0)
            canvas.text(part.label, label, 20, theme.MUTED, smallest=10)
        if figure:
            canvas.text(figure, cell.inset(0, 2), 90, colour, mark=mark, smallest=8)
        elif mark:
            canvas.mark(mark, cell.inset(3), colour)
