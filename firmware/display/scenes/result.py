"""A settled roll: its dice, the number on a large card, and what its Opportunities offer."""

import pygame

from firmware.display import theme, wording
from firmware.display.area import Area
from firmware.display.canvas import LEFT, Canvas
from firmware.display.scenes.dice import draw_dice
from firmware.display.scenes.frame import RESULT_COLOURS, RESULT_MARKS
from firmware.display.scenes.reroll import draw_chain
from firmware.display.scenes.roll import VERDICT_MARKS, draw_reminders
from firmware.table.commands import PickEffect
from firmware.table.view import OpportunityView, ResultView, View


def draw_result(canvas: Canvas, area: Area, view: View, result: ResultView, progress: float) -> None:
    if view.convention:
        line, area = area.bottom(max(32 if canvas.upright else 24, area.height * 0.14), 4)
        goal = f" · {view.check.goal}" * (len(view.wanted) == 1 and bool(view.check.goal))
        canvas.text(view.prompt + goal, line, 36, theme.GOLD)
    to_pick = next((index for index, each in enumerate(view.opportunities) if each.effects and not each.picked), None)
    # Once the table has moved on to another check or player, that needs the room more. The button still picks.
    moved_on = wording.next_check(view)
    if to_pick is not None and area.height > (300 if canvas.upright else 200) and not moved_on:
        effects, area = area.bottom(134 if canvas.upright else 88 if canvas.roomy else 74, 3)
    else:
        to_pick = None
        area = _draw_next(canvas, area, view, moved_on) if area.height > 160 and not view.convention else area
    if view.opportunities:
        links, area = area.bottom(32 if area.height > 160 else 27)
        draw_chain(canvas, links, view.opportunities, to_pick)
    if to_pick is not None:
        _draw_effects(canvas, effects, to_pick, view.opportunities[to_pick])
    tray, card = area.top(area.height * 0.42) if canvas.upright else area.left(area.width * 0.49, 10)
    draw_dice(canvas, tray, view.dice)
    _draw_card(canvas, card, result, progress)


def _draw_card(canvas: Canvas, area: Area, result: ResultView, progress: float) -> None:
    # A new card starts bright, so that the same number twice running is seen to be a new roll.
    glow = pygame.Color("white").lerp(RESULT_COLOURS[result.success], 0.3 + 0.7 * progress)
    room = canvas.plaque(area, f"#{glow.r:02x}{glow.g:02x}{glow.b:02x}")
    tall = room.height > 160 or room.width < 1.6 * room.height
    working = " · ".join(filter(None, (result.working, result.mark)))
    if notes := " · ".join(result.notes):
        strip, room = room.bottom(min(room.height * 0.25, 44), 2)
        canvas.card(strip, theme.SHADE)
        canvas.text(notes, strip.inset(5, 1), 30, RESULT_COLOURS[result.success])
    if tall:
        headline, number, sum_ = room.rows(2.2, 6, 1.6)
    else:
        number, words = room.right(min(room.width * 0.4, room.height * 0.62 * len(str(result.number))), 8)
        headline, sum_ = words.inset(0, words.height * 0.12).rows(1, 1)
    mark = RESULT_MARKS[result.success]
    canvas.text(result.headline.upper(), headline, 44, theme.SHADE, mark=mark)
    canvas.text(str(result.number).replace("-", "−"), number.inset(0, 3), 220, theme.SHADE)
    canvas.text(working, sum_, 22, theme.SHADE)


def _draw_effects(canvas: Canvas, area: Area, index: int, opportunity: OpportunityView) -> None:
    if not opportunity.verdict:
        return
    colour, mark = theme.VERDICTS[opportunity.verdict], VERDICT_MARKS[opportunity.verdict]
    canvas.card(area, colour)
    cells = area.inset(3).grid(len(opportunity.effects), 1 if canvas.upright else 2, 3)
    for effect, cell in zip(opportunity.effects, cells, strict=True):
        canvas.card(cell, theme.SHADE, 5)
        sign, words = cell.inset(6, 1).left(11)
        canvas.mark(mark, sign, colour)
        canvas.text(effect.text, words, 18 if canvas.roomy else 14, theme.PARCHMENT, LEFT)
        canvas.touch(cell, PickEffect(index, effect.effect))


def _draw_next(canvas: Canvas, area: Area, view: View, moved_on: str) -> Area:
    """Play needs no press, so the result stays up and this is all the notice that the next roll gets."""
    line, area = area.bottom(34 if canvas.upright or moved_on else 20, 4)
    if moved_on:
        canvas.text(moved_on, line, 28, theme.GOLD)
    else:
        canvas.text(" · ".join(filter(None, (f"Next: {view.prompt}", view.check.chance))), line, 17, theme.MUTED)
    return draw_reminders(canvas, area, view.reminders, most=1 + canvas.roomy, due="next roll")
