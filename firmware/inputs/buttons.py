"""The four buttons. Their callbacks only send commands."""

from gpiozero import Button

from firmware.outputs.output import Output, Unavailable
from firmware.outputs.tower import Tower
from firmware.table.commands import Press

BOUNCE_SECONDS = 0.02
HOLD_SECONDS = 2.0
STUCK_SECONDS = 20.0


class Buttons(Output):
    def __init__(self, tower: Tower) -> None:
        super().__init__(tower)
        if tower.pins is None:
            raise Unavailable
        self.buttons = [_Button(tower, number, pin) for number, pin in enumerate(tower.settings.pins.buttons)]

    def close(self) -> None:
        for button in self.buttons:
            button.device.close()


class _Button:
    """A press or a hold counts when it is let go, so a button that sticks does nothing but say so."""

    def __init__(self, tower: Tower, number: int, pin: int) -> None:
        self._tower = tower
        self._number = number
        self._since: float | None = None
        self.device = Button(
            pin, bounce_time=BOUNCE_SECONDS, hold_time=HOLD_SECONDS, hold_repeat=True, pin_factory=tower.pins
        )
        self.device.when_pressed = self._pressed
        self.device.when_held = self.still_down
        self.device.when_released = self._released
        if self.device.is_pressed:
            self._report(stuck=True)

    def still_down(self) -> None:
        if self._since is not None and self._tower.clock.monotonic() - self._since >= STUCK_SECONDS:
            self._since = None
            self._report(stuck=True)

    def _pressed(self) -> None:
        self._since = self._tower.clock.monotonic()

    def _released(self) -> None:
        self.still_down()
        since, self._since = self._since, None
        if since is None:
            self._report(stuck=False)
        else:
            self._tower.send(Press(self._number, held=self._tower.clock.monotonic() - since >= HOLD_SECONDS, at=since))

    def _report(self, stuck: bool) -> None:
        name = f"Button {self._number + 1}"
        self._tower.fault(name, f"{name} is stuck down." if stuck else None)
