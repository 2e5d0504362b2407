"""What surrounds every scene: the check and recent rolls above, and notices and the four buttons below."""

from firmware.display import theme
from firmware.display.area import Area
from firmware.display.canvas import LEFT, RIGHT, Canvas
from firmware.display.outlines import TONE_MARKS, Icon
from firmware.table.commands import OpenMenu, Press
from firmware.table.view import Choice, Notice, Phase, ResultView, View

RESULT_MARKS = {True: Icon.TICK, False: Icon.CROSS, None: None}
RESULT_COLOURS = {True: theme.SUCCESS, False: theme.FAILURE, None: theme.PARCHMENT}
_CHIP = 50


def draw_header(canvas: Canvas, area: Area, view: View) -> Area:
    """Draws the player and the check. Like the other functions here, it returns the room that is left."""
    bar, rest = area.top(52 if canvas.roomy else 44, 0)
    canvas.fill(bar, theme.SHADE)
    canvas.fill(bar.bottom(1.5)[0], theme.GOLD)
    shown = view.result if view.phase is Phase.RESULT else None
    player = shown.player if shown else view.player
    line, size = bar.inset(8, 4), bar.height * 0.74
    if view.simulated:
        tag, line = line.right(50)
        canvas.framed(tag.middle(50, 22), theme.SHADE, theme.MUTED, 4, 1)
        canvas.text("Demo", tag, 13, theme.MUTED)
    if player:
        tag, line = line.left(min(canvas.width_of(player, size) + 14, line.width * 0.36), 8)
        canvas.card(tag, theme.GOLD)
        canvas.text(player, tag.inset(6, 0), size, theme.SHADE)
    title, line = _draw_title(canvas, line, view.shown.title, view.shown.subtitle, size * 0.9)
    canvas.touch(title, OpenMenu(("check",)))
    earlier = [each for each in view.recent if not shown or each.roll != shown.roll]
    if canvas.upright and earlier:
        line, rest = rest.top(38, 0)
        canvas.fill(line, theme.SHADE)
        line = line.inset(8, 2)
    _draw_recent(canvas, line, earlier)
    return rest


def _draw_title(canvas: Canvas, line: Area, title: str, formula: str, size: float) -> tuple[Area, Area]:
    """A named check has its dice in small print beneath. A long title shrinks to leave room for the last roll."""
    width = max(canvas.width_of(title, size * (0.8 if formula else 1)), canvas.width_of(formula, 13))
    place, line = line.left(min(width, line.width - (0 if canvas.upright else _CHIP + 6)))
    large, small = place.inset(0, -2).rows(5, 3) if formula else (place, place)
    canvas.text(title, large, size, theme.PARCHMENT, LEFT)
    canvas.text(formula, small, 13, theme.MUTED, LEFT, smallest=10)
    return place, line


def _draw_recent(canvas: Canvas, line: Area, earlier: list[ResultView]) -> None:
    """Oldest on the left, like a score sheet."""
    for result in earlier[:6]:
        figure, colour, mark = result.figure, theme.TONES[result.tone], TONE_MARKS[result.tone]
        width = max(_CHIP, canvas.width_of(figure, 20) + 22)
        if width > line.width + 0.01:
            return
        chip, line = line.right(width, 3)
        canvas.card(chip, theme.TILE, 4)
        number = chip.inset(3, 2)
        if result.player:
            name, number = number.top(number.height * 0.42, 0)
            canvas.text(_shortened(canvas, result.player, name.width), name, 13, theme.PARCHMENT, smallest=11)
        if mark:
            spot, number = number.left(14, 1) if figure else (number.middle(15, 15), number)
            canvas.mark(mark, spot, colour)
        canvas.text(figure, number, 21, colour)


def _shortened(canvas: Canvas, name: str, width: float) -> str:
    name = name[:8]
    while len(name) > 1 and canvas.width_of(name, 11) > width:
        name = name[:-1]
    return name.strip()


def draw_offer(canvas: Canvas, area: Area, view: View) -> Area:
    offer = next((each for each in view.extras if each.asks), None)
    if not offer or view.convention or area.height < 170:
        return area
    band, rest = area.bottom(38 if canvas.upright else 26, 8)
    canvas.framed(band, theme.FELT, theme.GOLD, 5, 1.5)
    words = band.inset(8, 2)
    if all(each.command != offer.command for each in view.buttons):  # It is in the menu, under this label.
        label, words = words.right(min(canvas.width_of(offer.label, 15), words.width * 0.3))
        canvas.text(offer.label, label, 15, theme.GOLD, smallest=11)
    canvas.text(offer.detail, words, 18, theme.PARCHMENT, smallest=11)
    canvas.touch(band, offer.command)
    return rest


def draw_buttons(canvas: Canvas, area: Area, buttons: tuple[Choice, ...]) -> Area:
    """Each label sits over its button, with as many pips as its number on a keyboard."""
    bar, rest = area.bottom(42, 0)
    canvas.fill(bar, theme.SHADE)
    for number, (choice, cell) in enumerate(zip(buttons, bar.columns(len(buttons), 0), strict=True)):
        canvas.touch(cell, Press(number))
        if not choice.label:
            continue
        key = cell.inset(2, 3)
        canvas.card(key, theme.TILE)
        pips, label = key.inset(3, 2).bottom(4, 0)
        for pip in pips.middle(7 * number + 4, 4).columns(number + 1, 3):
            canvas.mark(Icon.DOT, pip, theme.GOLD)
        canvas.text(choice.label, label, 18, theme.PARCHMENT, smallest=11)
    return rest


def draw_notices(canvas: Canvas, area: Area, notices: tuple[Notice, ...], turn: int) -> Area:
    """Draws one notice, so that the roll keeps its room. `turn` counts up to show each in turn."""
    if not notices:
        return area
    notice = notices[turn % len(notices)]
    lines = min(3, 1 + max(canvas.width_of(each.text, 15) for each in notices) // (area.width - 100))
    band, rest = area.bottom(9 + 17 * lines, 0)
    ground, ink = (theme.FAULT, theme.PARCHMENT) if notice.fault else (theme.PARCHMENT, theme.SHADE)
    canvas.fill(band, ground)
    sign, words = band.inset(8, 2).left(18)
    canvas.mark(Icon.DOT, sign, ink)
    canvas.text("!" if notice.fault else "i", sign, 16, ground)
    if len(notices) > 1:
        place, words = words.right(30)
        canvas.text(f"{turn % len(notices) + 1}/{len(notices)}", place, 13, ink, RIGHT)
    canvas.text(notice.text, words, 16, ink, LEFT)
    return rest
