"""Turns off the lamps and the buzzer. The service runs this after the tower, which cannot do so if it is killed."""

from gpiozero import OutputDevice

from firmware.board.gpio import on_pi, open_pins
from firmware.board.paths import Paths
from firmware.settings import read_settings


def lights_out() -> None:
    pins = read_settings(Paths.find().settings)[0].pins
    factory = open_pins()
    for pin in (pins.reroll_led, pins.tray_light, pins.buzzer):
        OutputDevice(pin, initial_value=False, pin_factory=factory).close()


if __name__ == "__main__" and on_pi():
    lights_out()
