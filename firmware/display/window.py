"""The real screen: a window on a desktop, or the whole monitor through KMSDRM. It hides which way up it is."""

import math
import os
import time
from collections.abc import Callable
from typing import NamedTuple

import pygame

from engine.kinds import Kind
from firmware.display import theme
from firmware.display.area import Point
from firmware.display.shapes import die_picture
from firmware.outputs.output import Unavailable
from firmware.settings.model import DisplaySettings

_INVISIBLE_DRIVERS = ("offscreen", "dummy", "evdev")
"""SDL falls back on these when it finds no screen, and they draw happily where nobody can see."""
_WINDOW, _DEMO_WINDOW = (960, 600), (1280, 600)
ARROW_SECONDS = 3.0
_POINTER_ACTIONS = {
    pygame.FINGERDOWN: "down",
    pygame.FINGERMOTION: "move",
    pygame.FINGERUP: "up",
    pygame.MOUSEBUTTONDOWN: "down",
    pygame.MOUSEMOTION: "move",
    pygame.MOUSEBUTTONUP: "up",
}


class Pointer(NamedTuple):
    action: str
    place: Point
    """As shares of the upright picture."""


class Window:
    def __init__(
        self, settings: DisplaySettings, desktop: bool, demo: bool, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._clock, self._mouse_events, self._arrow_until = clock, 0, -math.inf
        self._turns, self._desktop = settings.rotate // 90, desktop
        pygame.display.set_caption("Dice tower")
        pygame.display.set_icon(die_picture(Kind.D12, 64, theme.GOLD, theme.SHADE))
        if desktop and not settings.full_screen:
            self._glass = pygame.display.set_mode(_DEMO_WINDOW if demo else _WINDOW, pygame.RESIZABLE)
        else:
            self._glass = pygame.display.set_mode((0, 0), pygame.FULLSCREEN)
        pygame.mouse.set_visible(desktop)

    def blank(self) -> pygame.Surface:
        """An upright surface to paint on."""
        size = self._glass.get_size()
        return pygame.Surface(size[::-1] if self._turns % 2 else size) if self._turns else self._glass

    def present(self, picture: pygame.Surface) -> None:
        if self._turns:
            self._glass.blit(pygame.transform.rotate(picture, -90 * self._turns), (0, 0))
        pygame.display.flip()

    def inputs(self) -> list[pygame.Event | Pointer]:
        inputs = [self._pointer(event) or event for event in pygame.event.get()]
        if (wanted := self._desktop or self._clock() < self._arrow_until) != pygame.mouse.get_visible():
            pygame.mouse.set_visible(wanted)
        return inputs

    def close(self) -> None:
        pygame.display.quit()

    def _pointer(self, event: pygame.Event) -> Pointer | None:
        if event.type not in _POINTER_ACTIONS:
            return None
        # A desktop turns touches into clicks, and reports a trackpad as fingers. KMSDRM may give fingers alone.
        if hasattr(event, "finger_id"):
            if self._desktop:
                return None
            x, y = event.x, event.y
        elif getattr(event, "button", 1) != 1 or (getattr(event, "touch", False) and not self._desktop):
            return None
        else:
            x, y = event.pos[0] / self._glass.get_width(), event.pos[1] / self._glass.get_height()
            self._mouse_events += 1
            if self._mouse_events > 1:  # SDL makes up the first, on going full screen
                self._arrow_until = self._clock() + ARROW_SECONDS
        for _ in range(self._turns):
            x, y = y, 1 - x
        return Pointer(_POINTER_ACTIONS[event.type], (x, y))


def open_window(settings: DisplaySettings, desktop: bool, demo: bool) -> Window:
    if not desktop:
        os.environ.setdefault("SDL_VIDEODRIVER", "kmsdrm")
    try:
        pygame.display.init()
        if (driver := pygame.display.get_driver()) in _INVISIBLE_DRIVERS:
            raise pygame.error(f"SDL has only its {driver} driver")
        if driver == "x11":
            # X11 takes plain pixels, so there is no need to load OpenGL.
            os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
        return Window(settings, desktop, demo)
    except pygame.error as error:
        pygame.display.quit()
        raise Unavailable(f"The screen cannot be used: {error}.") from None
