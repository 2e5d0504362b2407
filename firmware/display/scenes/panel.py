"""A guided activity, such as calibrating the tray or teaching a die, and the camera's live picture."""

import cv2
import pygame

from firmware.display import theme
from firmware.display.area import MARGIN, Area, Point, square
from firmware.display.canvas import LEFT, Canvas
from firmware.display.outlines import Icon
from firmware.display.scenes.dice import draw_dice
from firmware.table.view import Bar, Panel
from vision.die import Image


def draw_panel(canvas: Canvas, area: Area, panel: Panel, frame: Image | None, turn: int) -> None:
    title, area = area.top(30)
    canvas.text(panel.title, title.inset(2, 0), 26, theme.GOLD, LEFT)
    if panel.progress is not None:
        track, area = area.bottom(12)
        canvas.card(track, theme.TILE, 4)
        canvas.card(track._replace(width=track.width * min(1, max(0.03, panel.progress))), theme.GOLD, 4)
    if panel.bars:
        chart, area = area.bottom(area.height * 0.42)
        draw_histogram(canvas, chart, panel.bars)
    if panel.preview:
        picture, area = area.halves(0.58)
        _draw_preview(canvas, picture, frame, panel.corners)
        if panel.dice:
            tray, area = area.top(area.height * 0.3)
            draw_dice(canvas, tray, panel.dice)
    elif panel.dice:
        tray, area = area.left(area.width * 0.26) if panel.bars else area.halves(0.4)
        draw_dice(canvas, tray, panel.dice)
    _draw_words(canvas, area, panel, turn)


def _draw_words(canvas: Canvas, area: Area, panel: Panel, turn: int) -> None:
    """Draws an activity's lines, the first one largest, and one of its warnings."""
    if count := len(panel.warnings):
        card, area = area.bottom(area.height * 0.42, 2)
        canvas.card(card, theme.GOLD)
        place = f"{turn % count + 1}/{count} " * (count > 1)
        canvas.text(place + panel.warnings[turn % count], card.inset(5, 2), 22, theme.SHADE)
    lines = panel.lines[: max(1, int(area.height // 40))]
    weights = [(20 + len(line)) * (1 if row else 1.6) for row, line in enumerate(lines)]
    for row, (line, cell) in enumerate(zip(lines, area.rows(*weights), strict=True)):
        canvas.text(line, cell, 24 if row else 48, theme.MUTED if row else None)


def draw_demo_camera(canvas: Canvas, area: Area, frame: Image | None) -> Area:
    """The demo has no tray to look at, so a window that is wide enough shows the dice tumbling."""
    if area.width < 2 * area.height:
        return area
    side, rest = area.left(area.width * 0.35, 0)
    canvas.fill(side, theme.SHADE)
    canvas.fill(side.right(1.5)[0], theme.GOLD)
    caption, picture = side.inset(MARGIN).fitted(1.1).bottom(26)
    _draw_preview(canvas, picture, frame)
    canvas.text("Simulated camera", caption, 20, theme.MUTED)
    return rest


def _draw_preview(canvas: Canvas, area: Area, frame: Image | None, outline: tuple[Point, ...] = ()) -> None:
    if frame is None:
        canvas.preview = area
        canvas.text("No picture yet", canvas.plaque(area, theme.SHADE, theme.TILE), 22, theme.MUTED)
        return
    area = canvas.preview = area.fitted(frame.shape[1] / frame.shape[0])
    size = canvas.pixels(area).size
    canvas.stamp(pygame.image.frombuffer(cv2.resize(frame, size).tobytes(), size, "BGR"), area)
    corners = [area.at(*corner) for corner in outline]
    if len(corners) > 2:
        canvas.polygon(corners, theme.SHADE, 4)
        canvas.polygon(corners, theme.GOLD, 2)
    for corner in corners:
        canvas.mark(Icon.DOT, square(corner, 19), theme.SHADE)
        canvas.mark(Icon.DOT, square(corner, 15), theme.GOLD)


def draw_histogram(canvas: Canvas, area: Area, bars: tuple[Bar, ...], starred: str = "") -> None:
    tallest = max((bar.count for bar in bars), default=0) or 1
    cells = area.columns(len(bars), 2)
    for place, (bar, cell) in enumerate(zip(bars, cells, strict=True)):
        label, column = cell.bottom(14, 1)
        colour = theme.GOLD if bar.label == starred else theme.MUTED
        if cell.width >= 15 or place % 2:
            canvas.text(bar.label, label.middle(max(cell.width, 22), label.height), 13, colour)
        counted = column.height > 50 and canvas.width_of(str(tallest), 13) <= cell.width + 2
        filled, above = column.bottom(max(1.5, (column.height - 15 * counted) * bar.count / tallest), 0)
        canvas.fill(filled, colour)
        if counted and bar.count:
            canvas.text(str(bar.count), above.bottom(15)[0].inset(-1, 0), 13, theme.PARCHMENT)
