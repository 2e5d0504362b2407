"""A settled roll: its dice, the number on a large card, and what its Opportunities offer."""

from collections.abc import Sequence

from firmware.display import theme
from firmware.display.area import GAP, MARGIN, Area
from firmware.display.canvas import LEFT, RIGHT, Canvas
from firmware.display.scenes.card import draw_card
from firmware.display.scenes.dice import draw_dice
from firmware.display.scenes.frame import RESULT_COLOURS, RESULT_MARKS
from firmware.display.scenes.prospects import draw_prospects_briefly
from firmware.display.scenes.reroll import draw_chain
from firmware.display.scenes.roll import VERDICT_MARKS, draw_reminders
from firmware.display.scenes.sunburst import draw_sparks, draw_sunburst
from firmware.table.commands import PickEffect
from firmware.table.view import ActionView, InForceView, OpportunityView, ResultView, Rung, View


def draw_result(canvas: Canvas, area: Area, view: View, result: ResultView, progress: float) -> None:
    if view.convention:
        line, area = area.bottom(max(32 if canvas.upright else 24, area.height * 0.14), 4)
        goal = f" · {view.check.goal}" * (len(view.wanted) == 1 and bool(view.check.goal))
        canvas.text(view.prompt + goal, line, 36, theme.GOLD)
    to_pick = next((index for index, each in enumerate(view.opportunities) if each.effects and not each.picked), None)
    # Once the table has moved on to another check or player, that needs the room more. The button still picks.
    moved_on = "" if view.convention else view.next_up
    if not view.convention:
        area = _draw_in_force(canvas, area, result.in_force)
    if to_pick is not None and area.height > (280 if canvas.upright else 180) and not moved_on:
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
        _draw_chips(canvas, chips, extras)
    draw_dice(canvas, tray, view.dice)
    draw_card(canvas, card, result, progress, headed)


def _draw_in_force(canvas: Canvas, area: Area, effects: tuple[InForceView, ...]) -> Area:
    """The effects that bore on this roll stay with its result, above everything else."""
    if not effects:
        return area
    band, rest = area.top(44 if canvas.upright else 34 if canvas.roomy else 26, 4)
    last, colour = effects[-1], theme.VERDICTS[effects[-1].verdict]
    canvas.card(band, colour, 5)
    words, labels = band.inset(8, 2), " · ".join(each.label for each in effects).upper()
    label, meaning = (
        words.left(min(canvas.width_of(labels, 20) + 24, words.width * 0.45)) if last.meaning else [words] * 2
    )
    canvas.text(labels, label, 20, theme.SHADE, LEFT, VERDICT_MARKS[last.verdict], smallest=10)
    canvas.text(last.meaning, meaning, 20, theme.SHADE, RIGHT, smallest=11)
    return rest


def _draw_chips(canvas: Canvas, area: Area, offers: Sequence[ActionView], ladder: Sequence[Rung] = ()) -> None:
    """Draws a row of details to touch. A difficulty also shows whether the roll passes it."""
    passed = {rung.label: rung.passed for rung in ladder}
    widths = [canvas.width_of(each.label[:14], 16) + 22 + 14 * (each.label in passed) for each in offers]
    scale = (area.width - 4 * (len(offers) - 1)) / sum(widths)
    for offer, width in zip(offers, widths, strict=True):
        chip, area = area.left(width * scale, 4)
        verdict = passed.get(offer.label)
        canvas.framed(chip, theme.TILE, RESULT_COLOURS[verdict] if verdict is not None else theme.MUTED, 5, 1)
        canvas.text(offer.label, chip.inset(4, 2), 18, RESULT_COLOURS[verdict], mark=RESULT_MARKS[verdict], smallest=10)
        canvas.touch(chip, offer.command)


def _draw_details(canvas: Canvas, area: Area, view: View, ladder: Sequence[Rung]) -> Area:
    """As many as fit: every difficulty of a roll that has none, or else the first few."""
    rungs = [each for each in view.details if any(each.label == rung.label for rung in ladder)]
    others = [each for each in view.details if each not in rungs]
    shown = [*rungs, *others][: 4 if canvas.upright else 5]
    row, area = area.bottom(34 if canvas.roomy or canvas.upright else 27, 4)
    _draw_chips(canvas, row, shown, ladder)
    return area


def _draw_banner(canvas: Canvas, area: Area, banner: str, progress: float) -> Area:
    """Draws the sunburst for a critical. It is never gold, since gold means that a die must be thrown again."""
    ground = area.inset(-MARGIN, -GAP)
    ground = ground._replace(height=ground.height - 3)
    draw_sunburst(canvas, ground, progress, theme.CRITICAL, theme.CRITICAL_BEAM)
    draw_sparks(canvas, ground, progress)
    title, area = area.top(min(area.height * 0.28, area.width / 6), 2)
    canvas.text(banner.upper(), title, 90)
    return area.bottom(2, 0)[1]


def _draw_effects(canvas: Canvas, area: Area, index: int, opportunity: OpportunityView) -> None:
    """Draws an Opportunity's four effects, under one heading."""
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
    ladder = view.result.ladder if view.result else ()
    # Details that all have buttons are not repeated above them, where each would seem to belong to the button below.
    have_buttons = all(each.command in (button.command for button in view.buttons) for each in view.details)
    if view.details and (ladder or (view.is_auto and not have_buttons)) and not moved_on:
        area = _draw_details(canvas, area, view, ladder)
        if not view.near_miss:
            return draw_reminders(canvas, area, view.reminders, most=1 + canvas.roomy, due="next roll")
    if not view.prospects or view.reminders:
        return _draw_next(canvas, area, view, moved_on)
    strip, area = area.bottom(40 if canvas.roomy else 34, 4)
    draw_prospects_briefly(canvas, strip, view.prospects)
    return _draw_next(canvas, area, view, moved_on) if moved_on or view.near_miss else area


def _draw_next(canvas: Canvas, area: Area, view: View, moved_on: str) -> Area:
    """Draws the line under a result, which gives the next roll or a near miss."""
    line, area = area.bottom(34 if canvas.upright or moved_on else 20, 4)
    if moved_on or view.near_miss:
        canvas.text(moved_on or view.near_miss, line, 28, theme.GOLD)
    else:
        canvas.text(" · ".join(filter(None, (f"Next: {view.prompt}", view.check.chance))), line, 17, theme.MUTED)
    return draw_reminders(canvas, area, view.reminders, most=1 + canvas.roomy, due="next roll")
