"""A roll before it settles: what to throw and the chance, the dice so far, and asks."""

from dataclasses import replace

from engine.kinds import Kind
from firmware.display import theme
from firmware.display.area import Area
from firmware.display.canvas import LEFT, Canvas
from firmware.display.outlines import Icon
from firmware.display.scenes.dice import draw_blank, draw_dice, draw_shape
from firmware.display.scenes.prospects import draw_prospects
from firmware.records.log.records import Use
from firmware.table.commands import ApplyReminder
from firmware.table.view import CheckView, Leaning, ReminderView, TallyView, View

VERDICT_MARKS = {Leaning.BETTER: Icon.UP, Leaning.WORSE: Icon.DOWN}
_ANY_DICE = (Kind.D4, Kind.D6, Kind.D8, Kind.D10, Kind.D12, Kind.D20)


def draw_waiting(canvas: Canvas, area: Area, view: View) -> None:
    area = draw_reminders(canvas, area, view.reminders)
    area = draw_prompt(canvas, area, view.prompt)
    # Once a die has landed, the chance before the throw is no longer the true one.
    if view.prospects and not view.dice:
        draw_prospects(canvas, area, view.prospects)
        return
    if view.tally:
        area = _draw_tally(canvas, area, view.tally)
    elif view.check.chance and not view.dice:
        area, odds = area.halves(0.56)
        _draw_chance(canvas, odds, view.check)
    if view.dice or view.wanted:
        draw_dice(canvas, area, view.dice, view.wanted)
    else:
        for kind, cell in zip(_ANY_DICE, area.inset(8).fitted(1.6).grid(6, 3, 10), strict=True):
            draw_blank(canvas, cell.fitted(), kind, theme.PARCHMENT)


def draw_ask(canvas: Canvas, area: Area, view: View) -> None:
    area = draw_prompt(canvas, draw_reminders(canvas, area, view.reminders, most=1), view.prompt)
    if view.tally and view.tally.so_far and area.height > 130:
        area = _draw_tally(canvas, area, view.tally)
    if view.dice:
        tray, area = area.halves(0.54)
        # Dice that one press could still count keep their colours, and are not struck out.
        is_open = view.answers and not view.convention
        draw_dice(canvas, tray, [replace(die, use=Use.COUNTED) for die in view.dice] if is_open else view.dice)
    question = view.ask.question if view.ask and not view.convention else ""
    room = canvas.plaque(area, theme.TILE, theme.GOLD)
    if question:
        line, room = room.bottom(room.height * 0.3, 2)
        canvas.text(question, line, 22, theme.GOLD)
    sign, words = room.rows(2, 3)
    sign = sign.inset(2).fitted()
    canvas.mark(Icon.DOT, sign, theme.GOLD)
    canvas.text("?", sign, sign.height * 0.85, theme.SHADE)
    canvas.text(view.ask.text if view.ask else "", words, 32)


def draw_secret(canvas: Canvas, area: Area, view: View) -> None:
    area = draw_prompt(canvas, area, view.prompt)
    draw_shape(canvas, area.inset(10).fitted(), Kind.D20, "?", theme.TILE)


def draw_prompt(canvas: Canvas, area: Area, prompt: str) -> Area:
    if not prompt:
        return area
    strip, rest = area.bottom(area.height * 0.21)
    canvas.text(prompt, strip, 44, theme.GOLD)
    return rest


def draw_reminders(
    canvas: Canvas, area: Area, reminders: tuple[ReminderView, ...], most: int = 2, due: str = "this roll"
) -> Area:
    """Those that bear on this roll are solid and come first. Touching another applies it."""
    shown = sorted(reminders, key=lambda reminder: not (reminder.offer or reminder.applied))[:most]
    for reminder in shown:
        band, area = area.top(34 if canvas.upright else 24, 4)
        colour = theme.VERDICTS[reminder.opportunity]
        canvas.framed(band, colour if reminder.applied else theme.FELT, colour, 5, 1.5)
        ink, words = theme.SHADE if reminder.applied else colour, band.inset(8, 2)
        tags = [due] if reminder.applied and not canvas.upright else []
        if reminder.offer and not canvas.upright:
            tags.append(f"{reminder.offer}?")
        if reminder is shown[-1] and len(reminders) > most:
            tags.append(f"+{len(reminders) - most} more")
        if tags:
            tag, words = words.right(canvas.width_of(" · ".join(tags), 13))
            canvas.text(" · ".join(tags), tag, 13, ink)
        canvas.text(reminder.text, words, 16, ink, LEFT, VERDICT_MARKS[reminder.opportunity])
        canvas.touch(band, None if reminder.applied else ApplyReminder(reminder.id))
    return area


def _draw_tally(canvas: Canvas, area: Area, tally: TallyView) -> Area:
    band, rest = area.bottom(min(area.height * 0.26, 56))
    canvas.card(band, theme.TILE)
    band = band.inset(8, 2)
    count, so_far = band.left(band.width * 0.38, 10) if tally.so_far else (band, band)
    canvas.text(tally.count, count, 24, theme.MUTED)
    canvas.text(tally.so_far, so_far, 44, theme.PARCHMENT)
    return rest


def _draw_chance(canvas: Canvas, area: Area, check: CheckView) -> None:
    goal, chance, fraction = canvas.plaque(area, theme.TILE, theme.GOLD).rows(
        3, 4.5, 2.6 if check.warning or check.expected else 1.6
    )
    canvas.text(check.goal, goal, 34)
    canvas.text(check.chance, chance, 90, theme.GOLD)
    if check.warning:
        canvas.text(check.warning, fraction, 18, theme.FAILURE)
    else:
        exactly = check.fraction.replace("/", " in ") if len(check.fraction) < 10 else ""
        canvas.text(check.expected or f"{exactly} chance".strip(), fraction, 24 if check.expected else 18, theme.MUTED)
