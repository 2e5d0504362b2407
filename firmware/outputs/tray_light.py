"""The tray's light. It is fully on while the tower runs, because dimming by pulses would band the picture."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from gpiozero import LED, Factory

from firmware.outputs.output import Output, Unavailable
from firmware.outputs.tower import Tower
from firmware.settings import Settings


@contextmanager
def lit_tray(pins: Factory, settings: Settings) -> Iterator[None]:
    with LED(settings.pins.tray_light, initial_value=True, pin_factory=pins) as light:
        try:
            yield
        finally:
            light.off()


class TrayLight(Output):
    def __init__(self, tower: Tower) -> None:
        super().__init__(tower)
        if tower.pins is None:
            raise Unavailable
        self._lit = ExitStack()
        self._lit.enter_context(lit_tray(tower.pins, tower.settings))

    def close(self) -> None:
        self._lit.close()
