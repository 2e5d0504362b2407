"""Keeps one open window up to date. It paints only after a change, so an idle screen costs next to nothing."""

from dataclasses import replace

import pygame

from firmware.display.canvas import Canvas
from firmware.display.controls import ScreenInput
from firmware.display.lettering import typeface
from firmware.display.painter import Moment, has_sunburst, paint
from firmware.display.window import Pointer, Window
from firmware.outputs.tower import Tower
from firmware.table.commands import Stop
from firmware.table.view import View

SWING_SECONDS = 1.0
GLOW_SECONDS = 0.3
NOTICE_SECONDS = 5.0
_PREVIEWS_A_SECOND = 15


class WindowUpdater:
    def __init__(self, tower: Tower, window: Window) -> None:
        self._tower, self.window = tower, window
        self._controls = ScreenInput(tower.send, tower.clock.monotonic)
        self._font = _usable_font(tower)
        self._view = View()
        self._landed = self._notices_began = -SWING_SECONDS
        self._painted: object = None
        self.canvas: Canvas | None = None
        """What is on the screen."""

    def update(self, view: View) -> None:
        now = self._tower.clock.monotonic()
        self._take_inputs()
        if view is not self._view:
            self._change_to(view, now)
        if view.panel and self._controls.corners:
            view = replace(view, panel=replace(view.panel, corners=self._controls.corners))
        progress = min(1, (now - self._landed) / (SWING_SECONDS if has_sunburst(view) else GLOW_SECONDS))
        several = len(view.notices) > 1 or (view.panel and len(view.panel.warnings) > 1)
        turn = int((now - self._notices_began) / NOTICE_SECONDS) if several else 0
        live = bool(self.canvas and self.canvas.preview)
        state = (view, progress, turn, self._controls.entry, live and int(now * _PREVIEWS_A_SECOND))
        if state != self._painted:
            moment = Moment(progress, turn, self._controls.entry, self._tower.viewfinder.preview)
            self.canvas = paint(self.window.blank(), view, moment, self._font)
            self.window.present(self.canvas.surface)
            self._painted = state

    def _change_to(self, view: View, now: float) -> None:
        if thrown := (view.dice, view.result) != (self._view.dice, self._view.result):
            self._landed = now
        # Typing may hide neither a throw nor what a button has opened.
        if thrown or view.menu or view.code or view.panel:
            self._controls.entry = None
        if view.notices != self._view.notices:
            self._notices_began = now
        self._view = view

    def _take_inputs(self) -> None:
        for event in self.window.inputs():
            if isinstance(event, Pointer):
                if self.canvas:
                    self._controls.point(event, self._view, self.canvas)
            elif event.type == pygame.KEYDOWN:
                self._controls.key(event, self._view)
            elif event.type == pygame.QUIT:
                self._tower.send(Stop())
            elif event.type in (pygame.WINDOWEXPOSED, pygame.WINDOWSIZECHANGED):
                self._painted = None
        self._controls.collect_reply()


def _usable_font(tower: Tower) -> str:
    if path := tower.settings.display.font:
        try:
            typeface(path, 20).render("12", True, "white")
        except (OSError, ValueError, pygame.error):
            tower.fault("font", f"display.font is not a font file: {path}")
            return ""
    return path
