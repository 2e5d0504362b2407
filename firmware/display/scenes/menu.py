"""Menus, QR codes and the line that a keyboard types into."""

from functools import lru_cache
from math import ceil

import pygame
import segno

from firmware.display import theme
from firmware.display.area import Area
from firmware.display.canvas import LEFT, RIGHT, Canvas
from firmware.display.entry import TextEntry
from firmware.display.outlines import Icon
from firmware.table.commands import Choose, MoveCursor
from firmware.table.view import Choice, Code, Menu

_ROW = 40
_KEYPAD = 30
"""A menu of up to this many short labels, such as a die's faces, is set out as a keypad."""


def draw_menu(canvas: Canvas, area: Area, menu: Menu) -> None:
    heading, area = area.top(30)
    keypad = 3 < len(menu.rows) <= _KEYPAD and all(len(row.label) <= 3 and not row.detail for row in menu.rows)
    if keypad:
        page = len(menu.rows)
        cells = area.grid(page, min(range(2, 7), key=lambda each: _waste(area, page, each)), 4)
    else:
        page = max(1, int(area.height // _ROW))
        if len(menu.rows) > page:
            area = _draw_pager(canvas, area, menu, page)
        cells = area.grid(page, 1, 4)
    first = menu.cursor // page * page
    canvas.text(menu.title, heading.inset(2, 0), 26, theme.GOLD, LEFT)
    for place, (row, cell) in enumerate(zip(menu.rows[first:], cells, strict=False), first):
        current = place == menu.cursor
        canvas.card(cell, theme.GOLD if current else theme.TILE)
        canvas.touch(cell, Choose(place))
        if keypad:
            canvas.text(row.label, cell.inset(6, 8), 44, theme.SHADE if current else theme.PARCHMENT)
        else:
            _draw_row(canvas, cell, row, current)


def _waste(area: Area, count: int, columns: int) -> float:
    cell = area.grid(count, columns)[0]
    return -min(cell.width / 1.3, cell.height) + 4 * (-count % columns)


def _draw_row(canvas: Canvas, cell: Area, row: Choice, current: bool) -> None:
    pointer, words = cell.inset(7, 2).left(12)
    if current:
        canvas.mark(Icon.NEXT, pointer, theme.SHADE)
    if row.detail:
        spare = words.width - canvas.width_of(row.label, 20) - 8
        detail, words = words.right(min(canvas.width_of(row.detail, 17), max(spare, words.width * 0.4)))
        canvas.text(row.detail, detail, 17, theme.SHADE if current else theme.MUTED, RIGHT)
    canvas.text(row.label, words, 23, theme.SHADE if current else theme.PARCHMENT, LEFT)


def _draw_pager(canvas: Canvas, area: Area, menu: Menu, page: int) -> Area:
    column, rest = area.right(42, 4)
    up, place, down = column.rows(2, 1, 2)
    now, pages = menu.cursor // page, ceil(len(menu.rows) / page)
    for cell, mark, step in ((up, Icon.UP, -1), (down, Icon.DOWN, 1)):
        canvas.card(cell, theme.SHADE)
        canvas.mark(mark, cell.inset(11), theme.PARCHMENT)
        canvas.touch(cell, MoveCursor((now + step) % pages * page - menu.cursor))
    canvas.text(f"{now + 1}/{pages}", place, 15, theme.MUTED)
    return rest


def draw_code(canvas: Canvas, area: Area, code: Code) -> None:
    side = min(area.width, area.height)
    picture, words = (
        area.top(min(side, area.height * 0.62)) if canvas.upright else area.left(min(side, area.width * 0.54))
    )
    draw_qr(canvas, picture, code.url)
    title, caption = words.inset(0, words.height * 0.08).rows(1, 1)
    canvas.text(code.title, title, 38, theme.GOLD)
    canvas.text(code.caption.replace("  ", "\n"), caption, 24)


def draw_qr(canvas: Canvas, area: Area, url: str) -> None:
    modules = _modules(url)
    # Whole pixels to a module, or phones struggle.
    scale = max(1, canvas.pixels(area.fitted()).width // modules.get_width())
    canvas.stamp(pygame.transform.scale_by(modules, scale), area)


@lru_cache(maxsize=2)
def _modules(url: str) -> pygame.Surface:
    rows = list(segno.make_qr(url).matrix_iter(border=3))
    colours = bytes(0 if dark else 255 for row in rows for dark in row for _ in "RGB")
    return pygame.image.frombytes(colours, (len(rows), len(rows)), "RGB")


def draw_entry(canvas: Canvas, area: Area, entry: TextEntry) -> None:
    title, line, advice = area.rows(1, 1.1, 1.9)
    canvas.text(entry.question.title, title, 32, theme.GOLD)
    canvas.text(f"{entry.text[-60:]}_", canvas.plaque(line, theme.PARCHMENT), 38, theme.SHADE)
    # The lines that point at the bad part need a fixed-width font.
    refusal = "\n".join(line for line in entry.refusal.splitlines() if not line.startswith(" "))
    keys, advice = advice.bottom(18)
    canvas.text(refusal or entry.question.hint, advice.inset(6), 20, theme.FAILURE if refusal else None)
    canvas.text("Enter: done · Esc: back", keys, 15, theme.MUTED)
