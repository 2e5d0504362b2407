"""Turns a view into a picture."""

from dataclasses import dataclass

import pygame

from firmware.display import theme
from firmware.display.area import GAP, MARGIN, Area
from firmware.display.canvas import Canvas
from firmware.display.entry import TextEntry
from firmware.display.scenes import convention, frame, menu, panel, reroll, result, roll
from firmware.table.view import Phase, View
from vision.die import Image


@dataclass(frozen=True)
class Moment:
    """What the picture depends on besides the view."""

    progress: float = 1
    """From 0 as dice land to 1 once the picture is still. Words and numbers are whole from the start."""
    notice_turn: int = 0
    entry: TextEntry | None = None
    frame: Image | None = None


def is_golden(view: View) -> bool:
    return bool(view.again) and view.phase in (Phase.REROLL, Phase.ATTRACT)


def has_sunburst(view: View) -> bool:
    return is_golden(view) or bool(view.result and view.result.banner)


def paint(surface: pygame.Surface, view: View, moment: Moment | None = None, font: str = "") -> Canvas:
    canvas, moment = Canvas(surface, font or str(theme.FONT)), moment or Moment()
    surface.fill(theme.FELT)
    area = canvas.area
    if view.simulated and not (view.convention or view.panel):
        area = panel.draw_demo_camera(canvas, area, moment.frame)
    area = frame.draw_buttons(canvas, area, view.buttons)
    area = frame.draw_notices(canvas, area, view.notices, moment.notice_turn)
    if moment.entry:
        menu.draw_entry(canvas, area.inset(MARGIN), moment.entry)
    elif view.code:
        menu.draw_code(canvas, area.inset(MARGIN), view.code)
    elif view.menu:
        menu.draw_menu(canvas, area.inset(MARGIN, GAP), view.menu)
    elif view.panel:
        panel.draw_panel(canvas, area.inset(MARGIN, GAP), view.panel, moment.frame, moment.notice_turn)
    elif (booth := view.convention) and booth.take_home and view.phase is Phase.RESULT:
        convention.draw_scores(canvas, area, view, booth, booth.take_home)
    elif booth and booth.offer and view.phase is not Phase.ASK:
        area = convention.draw_coach(canvas, area, view, booth).inset(MARGIN, GAP)
        convention.draw_effect_offer(canvas, area, view, booth.offer, moment.progress)
    else:
        _draw_play(canvas, _draw_surround(canvas, area, view).inset(MARGIN, GAP), view, moment.progress)
    return canvas


def _draw_surround(canvas: Canvas, area: Area, view: View) -> Area:
    if not (booth := view.convention):
        return frame.draw_header(canvas, area, view)
    area = convention.draw_coach(canvas, area, view, booth)
    with_day = canvas.roomy or (view.phase is Phase.ATTRACT and area.height > 0.6 * canvas.area.height)
    area = convention.draw_day(canvas, area, booth, view.watch_code) if with_day else area
    return convention.draw_effects_in_force(canvas, area, booth)


def _draw_play(canvas: Canvas, area: Area, view: View, progress: float) -> None:
    area = frame.draw_offer(canvas, area, view)
    if view.phase is Phase.SECRET and not view.wanted:
        roll.draw_secret(canvas, area, view)
    elif view.ask:
        roll.draw_ask(canvas, area, view)
    elif view.again and is_golden(view):
        reroll.draw_reroll(canvas, area, view, view.again, progress)
    elif view.result and view.phase in (Phase.RESULT, Phase.ATTRACT):
        result.draw_result(canvas, area, view, view.result, progress)
    else:
        roll.draw_waiting(canvas, area, view)
