"""Turns keys, clicks and touches into the table's commands."""

import math
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace

import pygame

from engine.text import CheckError
from firmware.display.area import Point, square
from firmware.display.canvas import Canvas, Target
from firmware.display.entry import QUESTIONS, TextEntry
from firmware.display.window import Pointer
from firmware.inputs.buttons import HOLD_SECONDS
from firmware.table import commands
from firmware.table.commands import Command
from firmware.table.controls import SEEING_SECONDS
from firmware.table.view import Phase, View

_REACH = 60
"""The width of the square round a tray's corner in which a finger takes hold of it."""
_MAX_TYPED = 200
_BUTTON_KEYS = {getattr(pygame, f"KSCAN_{pad}{button + 1}"): button for button in range(4) for pad in ("", "KP_")}
"""By their place on the keyboard, whatever its language."""
_STEPS = {pygame.K_UP: -1, pygame.K_LEFT: -1, pygame.K_DOWN: 1, pygame.K_RIGHT: 1, pygame.K_TAB: 1}
_ENTER = (pygame.K_RETURN, pygame.K_KP_ENTER)


class ScreenInput:
    def __init__(self, send: Callable[[Command], Future[None]], clock: Callable[[], float]) -> None:
        self._send, self._clock = send, clock
        self.entry: TextEntry | None = None
        self.corners: tuple[Point, ...] = ()
        """The tray's corners while one is being dragged."""
        self._dragged = 0
        self._pressed: tuple[Target, float] | None = None
        self._reply: Future[None] | None = None
        self._tapped_at = -math.inf

    def key(self, event: pygame.Event, view: View) -> None:
        if self.entry:
            self._type(event, self.entry)
        elif command := _command_for(event, view):
            self._send(command)
        elif event.unicode.lower() in QUESTIONS and not (view.convention or view.panel or view.menu or view.code):
            self.entry = TextEntry(QUESTIONS[event.unicode.lower()])

    def _type(self, event: pygame.Event, entry: TextEntry) -> None:
        if event.key == pygame.K_ESCAPE:
            self.entry = self._reply = None
        elif event.key == pygame.K_BACKSPACE:
            self.entry = TextEntry(entry.question, entry.text[:-1])
        elif event.key in _ENTER and not self._reply:
            try:
                self._reply = self._send(entry.question.answer(entry.text))
            except CheckError as refusal:
                self.entry = replace(entry, refusal=str(refusal))
        elif event.unicode.isprintable() and event.unicode in (entry.question.only or event.unicode):
            self.entry = TextEntry(entry.question, (entry.text + event.unicode)[:_MAX_TYPED])

    def collect_reply(self) -> None:
        """Closes the text box once the table accepts what was typed, or shows why it was refused."""
        if self._reply and self._reply.done():
            refusal, self._reply = self._reply.exception(), None
            self.entry = replace(self.entry, refusal=str(refusal)) if refusal and self.entry else None

    def point(self, pointer: Pointer, view: View, canvas: Canvas) -> None:
        place = canvas.area.at(*pointer.place)
        if pointer.action == "down":
            self._take_hold(place, view, canvas)
        elif self.corners:
            self._drag(place, canvas, drop=pointer.action == "up")
        elif pointer.action == "up" and self._pressed:
            (target, since), self._pressed = self._pressed, None
            # The screen may have changed under the finger.
            if target.area.holds(place) and target in canvas.targets:
                self._tap(target.command, since)

    def _tap(self, command: Command, since: float) -> None:
        if isinstance(command, commands.Press):
            self._send(replace(command, held=self._clock() - since >= HOLD_SECONDS, at=since))
        elif isinstance(command, commands.MoveCursor) or since >= self._tapped_at + SEEING_SECONDS:
            self._send(command)
        self._tapped_at = since

    def _take_hold(self, place: Point, view: View, canvas: Canvas) -> None:
        self._pressed = next(((each, self._clock()) for each in canvas.targets if each.area.holds(place)), None)
        self.corners = ()
        if (picture := canvas.preview) and view.panel and view.panel.corners and not self._pressed:
            spots = [picture.at(*corner) for corner in view.panel.corners]
            nearest = min(spots, key=pygame.Vector2(place).distance_to)
            if square(nearest, _REACH).holds(place):
                self.corners, self._dragged = view.panel.corners, spots.index(nearest)

    def _drag(self, place: Point, canvas: Canvas, drop: bool) -> None:
        if picture := canvas.preview:
            across, down = (place[0] - picture.x) / picture.width, (place[1] - picture.y) / picture.height
            corner = (pygame.math.clamp(across, 0, 1), pygame.math.clamp(down, 0, 1))
            self.corners = (*self.corners[: self._dragged], corner, *self.corners[self._dragged + 1 :])
            if drop:
                self._send(commands.Act("corners", self.corners))
        if drop:
            self.corners = ()


def _command_for(event: pygame.Event, view: View) -> Command | None:
    if event.scancode in _BUTTON_KEYS:
        return commands.Press(_BUTTON_KEYS[event.scancode], held=bool(event.mod & pygame.KMOD_SHIFT))
    if event.key == pygame.K_ESCAPE:
        return commands.Cancel()
    if view.menu and event.key in _STEPS:
        return commands.MoveCursor(_STEPS[event.key])
    if view.menu and event.key in _ENTER:
        return commands.Choose()
    if view.convention or view.panel:
        return None
    if event.key in _ENTER:
        return commands.Confirm() if view.phase is Phase.ASK else commands.OpenMenu()
    if event.key == pygame.K_q and event.mod & pygame.KMOD_CTRL:
        return commands.Stop()
    return commands.Undo() if event.key == pygame.K_u else None
