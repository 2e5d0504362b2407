"""The output for the attached screen, which may be absent, arrive late or be swapped for another."""

import time
from collections.abc import Callable
from threading import Event as Flag
from typing import TYPE_CHECKING

from firmware.display.monitors import DESKTOP, find_monitors
from firmware.outputs.output import Output, Unavailable
from firmware.outputs.tower import Tower
from firmware.table.view import View
from firmware.text.console import complain

if TYPE_CHECKING:
    from firmware.display.stage import WindowUpdater

LOOK_SECONDS = 2.0
RETRY_SECONDS = 10.0
LINGER_SECONDS = 2.5
_INPUT_SECONDS = 1 / 30


class Screen(Output):
    needs_main_thread = True

    def __init__(self, tower: Tower, find: Callable[[], tuple[str, ...]] = find_monitors) -> None:
        super().__init__(tower)
        if not tower.settings.display.enabled:
            raise Unavailable
        self._find, self._monitors = find, find()
        self._next_look = self._shown_at = 0.0
        self._view, self._changed = View(), Flag()
        self._said_why = False
        self.stage: WindowUpdater | None = None
        if not self._monitors:
            self._say_once("No screen found.")

    def show(self, view: View) -> None:
        self._view, self._shown_at = view, self.tower.clock.monotonic()
        self._changed.set()

    def main(self, stopping: Flag) -> None:
        try:
            while not stopping.is_set():
                self._changed.clear()
                self.step()
                if self.stage:
                    self._changed.wait(_INPUT_SECONDS)
                else:
                    stopping.wait(LOOK_SECONDS)
            self._linger()
        finally:
            self.release()

    def step(self) -> None:
        if (now := self.tower.clock.monotonic()) >= self._next_look:
            self._next_look = now + self._look()
        if self.stage:
            try:
                self.stage.update(self._view)
            except RuntimeError as error:  # pygame.error is one
                self.release()
                self._say_once(f"The screen failed: {error}.")

    def _linger(self) -> None:
        """Keeps a recording's last result on show for a moment, before the window closes."""
        tower, clock = self.tower, self.tower.clock.monotonic
        just_changed = tower.view is not self._view or clock() - self._shown_at < 0.5
        if self.stage and just_changed and not (tower.options.fast or tower.viewfinder.live):
            self._view, until = tower.view, clock() + LINGER_SECONDS
            while clock() < until:
                self.step()
                time.sleep(_INPUT_SECONDS)

    def release(self) -> None:
        """Closes the window, so that a stale picture does not stay on show."""
        if self.stage:
            self.stage.window.close()
        self.stage = None
        self.tower.screen_attached.clear()

    def _look(self) -> float:
        """Returns how long to wait before looking again."""
        if (monitors := self._find()) != self._monitors:
            self._monitors = monitors
            self.release()
        if monitors and not self.stage:
            # Only now: a tower with no screen never pays for pygame.
            from firmware.display.stage import WindowUpdater
            from firmware.display.window import open_window

            try:
                window = open_window(self.tower.settings.display, monitors == DESKTOP, self.tower.options.simulated)
            except Unavailable as why:
                self._say_once(str(why))
                return RETRY_SECONDS
            self.stage = WindowUpdater(self.tower, window)
            self.tower.screen_attached.set()
        return LOOK_SECONDS

    def _say_once(self, why: str) -> None:
        if not self._said_why:
            complain(f"{why} Playing on without it.")
        self._said_why = True
