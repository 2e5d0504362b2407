"""The reroll LED."""

from gpiozero import LED

from firmware.outputs.output import Output, Unavailable
from firmware.outputs.tower import Tower
from firmware.table.events import Event, Led


class RerollLed(Output):
    def __init__(self, tower: Tower) -> None:
        super().__init__(tower)
        if tower.pins is None:
            raise Unavailable
        self._led = LED(tower.settings.pins.reroll_led, pin_factory=tower.pins)

    def handle(self, event: Event) -> None:
        if isinstance(event, Led):
            self._led.value = event.state == "on"

    def close(self) -> None:
        self._led.off()
        self._led.close()
