"""The tower's own screen and buttons: the open menu, the code on show, and what a press means."""

import math
from dataclasses import replace

from firmware.table import commands
from firmware.table.commands import Command, Refused
from firmware.table.menus import MENU_BUTTONS, four, menu_at
from firmware.table.names import Names
from firmware.table.view import CODE_SECONDS, Choice, Code, Menu, View
from firmware.table.view_commands import Offer, SetWatchCode, ShowCode

MENU_SECONDS = 45
REACTION_SECONDS = 1.0
"""When a menu closes under someone's finger, their press for Choose must not count as Undo."""
SEEING_SECONDS = 0.4
"""A press that comes sooner after a change, or after a press of the same button, was not meant for what is on show."""


class Controls:
    def __init__(self, names: Names, locked: bool) -> None:
        self._names = names
        self._locked = locked
        """In convention mode, the only menu is the one that sets an unsure die's value."""
        self._offers: dict[str, Choice] = {}
        self._held: dict[int, Choice] = {}
        self._open: list[tuple[tuple[str, ...], int | None]] = []
        """Each menu's path and cursor, the innermost last."""
        self._code: Code | None = None
        self.watch_code: Code | None = None
        self._menu_until = self._code_until = self._deaf_until = 0.0
        self._changed_at = -math.inf
        self._pressed_at: dict[int, float] = {}

    def obey(self, command: Command, view: View, now: float) -> Command | None:
        """Returns what is left for the table to do: the command itself, what a press stands for, or nothing."""
        match command:
            case commands.Press(held=False) if now < self._deaf_until:
                return None
            case commands.Press(button, held, at):
                pressed = view.buttons[button] if 0 <= button < len(view.buttons) else Choice()
                choice = self._held.get(button, pressed) if held else pressed
                if at is not None and not held and not isinstance(choice.command, commands.MoveCursor):
                    since, self._pressed_at[button] = max(self._changed_at, self._pressed_at.get(button, -math.inf)), at
                    if at < since + SEEING_SECONDS:
                        return None
                return choice.command and self.obey(choice.command, view, now)
            case commands.OpenMenu(path):
                if (self._locked and path[:1] != ("value",)) or not self._menu(path, view):
                    raise Refused("That menu is not open now.")
                self._open.append((path, None))
            case commands.MoveCursor(step):
                if view.menu:
                    self._open[-1] = (self._open[-1][0], (view.menu.cursor + step) % len(view.menu.rows))
            case commands.Choose(row):
                return self._choose(row, view, now)
            case commands.Cancel() if self._code:
                self._code = None
            case commands.Cancel() if self._open:
                self._open.pop()
            case Offer(choice, None):
                self._offers[choice.label] = choice
            case Offer(choice, int(button)):
                self._offers[choice.label] = self._held[button] = choice
            case ShowCode(code):
                self._code, self._code_until = code, now + CODE_SECONDS
            case SetWatchCode(code):
                self.watch_code = code
            case _:
                return command
        self._menu_until = now + MENU_SECONDS
        return None

    def close_menus(self, now: float) -> None:
        """Closes any open menu. Call it when play has changed, since the menu's rows may be out of date."""
        self._changed_at = now
        if self._open:
            self._deaf_until = now + REACTION_SECONDS
        self._open.clear()

    def close_all(self, now: float) -> None:
        self.close_menus(now)
        self._code = None

    def expire(self, now: float) -> bool:
        """Close what has been left open. Returns whether anything was."""
        if self._code and now >= self._code_until:
            self._code = None
        elif self._open and now >= self._menu_until:
            self.close_menus(now)
        else:
            return False
        return True

    def dress(self, view: View) -> View:
        """Returns the view with the open menu or QR code added."""
        view = replace(view, code=self._code)
        if self._code:
            return replace(view, buttons=four((), Choice("Close", commands.Cancel())))
        while self._open:
            path, cursor = self._open[-1]
            if menu := self._menu(path, view):
                cursor = menu.cursor if cursor is None else min(cursor, len(menu.rows) - 1)
                return replace(view, menu=replace(menu, cursor=cursor), buttons=menu.buttons or MENU_BUTTONS)
            self._open.pop()
        return view

    def _menu(self, path: tuple[str, ...], view: View) -> Menu | None:
        return None if view.panel else menu_at(path, view, self._names.rulebook, self._offers.values())

    def _choose(self, row: int | None, view: View, now: float) -> Command | None:
        if not view.menu or not (row is None or 0 <= row < len(view.menu.rows)):
            raise Refused("That menu has closed.")
        row = view.menu.cursor if row is None else row
        command = view.menu.rows[row].command
        self._open[-1] = (self._open[-1][0], row)
        if not isinstance(command, commands.OpenMenu):
            self._open.clear()
        return command and self.obey(command, view, now)
