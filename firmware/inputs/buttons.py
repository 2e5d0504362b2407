"""The four buttons. Their callbacks only send commands."""

from collections.abc import Sequence

from gpiozero import Button, Factory

from firmware.board.clock import Clock
from firmware.table.commands import Press
from firmware.table.inbox import Inbox

BOUNCE_SECONDS = 0.02
HOLD_SECONDS = 2.0
STUCK_SECONDS = 20.0


class Buttons:
    def __init__(self, inbox: Inbox, pins: Factory, numbers: Sequence[int], clock: Clock) -> None:
        self.buttons = [_Button(inbox, pins, number, pin, clock) for number, pin in enumerate(numbers)]

    def close(self) -> None:
        for button in self.buttons:
            button.device.close()


class _Button:
    """A press or a hold counts when it is let go, so a button that sticks does nothing but say so."""

    def __init__(self, inbox: Inbox, pins: Factory, number: int, pin: int, clock: Clock) -> None:
        self._inbox, self._clock = inbox, clock
        self._number = number
        self._since: float | None = None
        self.device = Button(
            pin, bounce_time=BOUNCE_SECONDS, hold_time=HOLD_SECONDS, hold_repeat=True, pin_factory=pins
        )
        self.device.when_pressed = self._pressed
        self.device.when_held = self.still_down
        self.device.when_released = self._released
        if self.device.is_pressed:
            self._report(stuck=True)

    def still_down(self) -> None:
        if self._since is not None and self._clock.monotonic() - self._since >= STUCK_SECONDS:
            self._since = None
            self._report(stuck=True)

    def _pressed(self) -> None:
        self._since = self._clock.monotonic()

    def _released(self) -> None:
        self.still_down()
        since, self._since = self._since, None
        if since is None:
            self._report(stuck=False)
        else:
            self._inbox.send(Press(self._number, held=self._clock.monotonic() - since >= HOLD_SECONDS, at=since))

    def _report(self, stuck: bool) -> None:
        name = f"Button {self._number + 1}"
        self._inbox.fault(name, f"{name} is stuck down." if stuck else None)
