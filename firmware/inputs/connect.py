"""Starts each input that this tower has."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from gpiozero import Factory

from firmware.board.clock import Clock
from firmware.board.paths import Paths
from firmware.inputs.buttons import Buttons
from firmware.inputs.keyboard import Keyboard, has_keyboard
from firmware.inputs.power import PowerButton
from firmware.inputs.restore import RestoreListener
from firmware.inputs.wifi import offer_wifi
from firmware.settings import Settings
from firmware.settings.options import Options
from firmware.table.inbox import Inbox


@contextmanager
def connected(
    inbox: Inbox, settings: Settings, options: Options, paths: Paths, pins: Factory | None, clock: Clock
) -> Iterator[None]:
    """Connects each input for the length of the `with` block. The tower goes on without one that cannot start."""

    @contextmanager
    def starting(name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            inbox.fault(name, f"{name} could not start: {error}")

    with ExitStack() as stack:
        if not options.json and has_keyboard():
            Keyboard(inbox).start()
        if pins:
            with starting("Buttons"):
                stack.enter_context(closing(Buttons(inbox, pins, settings.pins.buttons, clock)))
        if options.keep:
            with starting("Restoring"):
                stack.enter_context(closing(RestoreListener(inbox, paths)))
        with starting("Wi-Fi"):
            offer_wifi(inbox)
        if request := os.environ.get("DICETOWER_POWEROFF"):
            PowerButton(inbox, Path(request), settings.convention.enabled, clock)
        yield
