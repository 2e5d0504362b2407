"""The output for a 128x64 I2C OLED. One that is unplugged is tried again at the next change."""

from importlib.util import find_spec
from typing import Any

from firmware.board.gpio import on_pi
from firmware.outputs.output import Output, Unavailable
from firmware.outputs.tower import Tower
from firmware.table.view import View

_USUAL_CHIP = "sh1106"
_DO_NOTHING = 0xE3


class Oled(Output):
    def __init__(self, tower: Tower) -> None:
        super().__init__(tower)
        self._settings = tower.settings.display
        self._expected = self._settings.oled != "auto"
        """Its silence is a fault."""
        if self._settings.oled == "off" or not (self._expected or on_pi()):
            raise Unavailable
        if not find_spec("luma"):
            raise Unavailable('The OLED needs the "oled" extra, which is not installed.' if self._expected else "")
        self._bus: Any = None
        self._device: Any = None

    def show(self, view: View) -> None:
        from luma.core.error import Error

        try:
            device = self._device = self._device or self._connect()
            from firmware.display.oled_picture import draw_oled

            device.display(draw_oled(view))
        except (OSError, Error):
            self._device = None
            if self._expected:
                self.tower.fault("oled", "The OLED does not answer. Check its wires, and that I2C is enabled.")
        else:
            self._expected = True
            self.tower.fault("oled", None)

    def _connect(self) -> Any:
        from luma.core.interface.serial import i2c

        self._bus = self._bus or i2c(port=1, address=self._settings.oled_address)
        # luma keeps every device until exit, even one that failed to start, so ask first.
        self._bus.command(_DO_NOTHING)
        from luma.oled import device

        chip = getattr(device, _USUAL_CHIP if self._settings.oled == "auto" else self._settings.oled)
        return chip(self._bus, rotate=2 * self._settings.oled_upside_down)
