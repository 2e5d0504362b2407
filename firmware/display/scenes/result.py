"""A settled roll: its dice, the number on a large card, and what its Opportunities offer."""

from firmware.display import theme, wording
from firmware.display.area import GAP, MARGIN, Area
from firmware.display.canvas import LEFT, Canvas
from firmware.display.scenes.card import draw_card
from firmware.display.scenes.dice import draw_dice
from firmware.display.scenes.prospects import draw_prospects_briefly
from firmware.display.scenes.reroll import draw_chain
from firmware.display.scenes.roll import VERDICT_MARKS, draw_reminders
from firmware.display.scenes.sunburst import draw_sparks, draw_sunburst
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
        effects, area = area.bottom(160 if canvas.upright else 130 if canvas.roomy else 104)
        _draw_effects(canvas, effects, to_pick, view.opportunities[to_pick])
    else:
        to_pick = None
        if area.height > 160 and not view.convention:
            area = _draw_coming(canvas, area, view, moved_on)
        if view.opportunities:
            links, area = area.bottom(40 if area.height > 160 else 27)
            draw_chain(canvas, links, view.opportunities)
    if headed := bool(result.banner) and area.height > 130:
        area = _draw_banner(canvas, area, result.banner, progress)
    crowd = len(view.dice) > 12 and not result.parts
    share = 0.58 if crowd else 0.42 if canvas.upright else 0.47
    tray, card = area.top(area.height * share) if canvas.upright else area.left(area.width * share, 10)
    if to_pick is not None and len(view.opportunities) > 1:
        links, tray = tray.bottom(28, 4)
        draw_chain(canvas, links, view.opportunities, to_pick)
    if (extras := [each for each in view.extras if not each.asks]) and tray.height > 110 and not view.convention:
        chips, tray = tray.bottom(28, 4)
        for extra, chip in zip(extras, chips.columns(len(extras), 4), strict=True):
            canvas.framed(chip, theme.TILE, theme.MUTED, 5, 1)
            canvas.text(extra.label, chip.inset(5, 2), 16, theme.PARCHMENT)
            canvas.touch(chip, extra.command)
    draw_dice(canvas, tray, view.dice)
    draw_card(canvas, card, result, progress, headed)


def _draw_banner(canvas: Canvas, area: Area, banner: str, progress: float) -> Area:
    """A critical's moment. It is never gold, which means that a die must be thrown again."""
    ground = area.inset(-MARGIN, -GAP)
    ground = ground._replace(height=ground.height - 3)
    draw_sunburst(canvas, ground, progress, theme.CRITICAL, theme.CRITICAL_BEAM)
    draw_sparks(canvas, ground, progress)
    title, area = area.top(min(area.height * 0.28, area.width / 6), 2)
    canvas.text(banner.upper(), title, 90)
    return area.bottom(2, 0)[1]


def _draw_effects(canvas: Canvas, area: Area, index: int, opportunity: OpportunityView) -> None:
    """One Opportunity's heading spans all four, so that none can be taken for another's."""
    if not opportunity.verdict:
        return
    colour, mark = theme.VERDICTS[opportunity.verdict], VERDICT_MARKS[opportunity.verdict]
    canvas.card(area, colour)
    heading, area = area.inset(3).top(42 if canvas.roomy else 33, 0)
    canvas.text(opportunity.text, heading.inset(6, 1), 36, theme.SHADE, mark=mark)
    cells = area.grid(len(opportunity.effects), 1 if canvas.upright else 2, 3)
    for effect, cell in zip(opportunity.effects, cells, strict=True):
        canvas.card(cell, theme.SHADE, 5)
        canvas.text(effect.text, cell.inset(8, 1), 18 if canvas.roomy else 14, theme.PARCHMENT, LEFT)
        canvas.touch(cell, PickEffect(index, effect.effect))


def _draw_coming(canvas: Canvas, area: Area, view: View, moved_on: str) -> Area:
    if not view.prospects or view.reminders:
        return _draw_next(canvas, area, view, moved_on)
    strip, area = area.bottom(40 if canvas.roomy else 34, 4)
    draw_prospects_briefly(canvas, strip, view.prospects)
    return _draw_next(canvas, area, view, moved_on) if moved_on else area


def _draw_next(canvas: Canvas, area: Area, view: View, moved_on: str) -> Area:
    """Play needs no press, so the result stays up and this is all the notice that the next roll gets."""
    line, area = area.bottom(34 if canvas.upright or moved_on else 20, 4)
    if moved_on:
        canvas.text(moved_on, line, 28, theme.GOLD)
    else:
        canvas.text(" · ".join(filter(None, (f"Next: {view.prompt}", view.check.chance))), line, 17, theme.MUTED)
    return draw_reminders(canvas, area, view.reminders, most=1 + canvas.roomy, due="next roll")
