"""Tests of the pins. Software cannot see a lamp or press a button, so most need someone at the tower."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Protocol

from gpiozero import LED, Button, Factory, PWMOutputDevice

from firmware.doctor.finding import Finding, Severity
from firmware.inputs.buttons import BOUNCE_SECONDS
from firmware.settings.model import PinSettings

BUZZER_HZ = 2000


class Person(Protocol):
    def agrees(self, question: str) -> bool: ...

    def hears(self, text: str) -> None: ...

    def does(self, request: str, wait: Callable[[float], object]) -> None:
        """`wait(seconds)` returns as soon as it is done."""


def check_wiring(factory: Factory, pins: PinSettings, person: Person | None) -> Iterator[Finding]:
    yield from _test("reroll LED", pins.reroll_led, factory, person, _lamp, "Check its resistor, or turn it round.")
    yield from _test("tray light", pins.tray_light, factory, person, _lamp, "Check its MOSFET, fuse and ground wire.")
    yield from _test("buzzer", pins.buzzer, factory, person, _buzzer, "Check its wires, if one is fitted.")
    for number, pin in enumerate(pins.buttons, 1):
        yield from _test(
            f"button {number}", pin, factory, person, _button, "It must join that pin to ground when down."
        )


Trial = Callable[[str, int, Factory, Person | None, ExitStack], str | None]
"""Returns what is wrong, if anything."""


def _test(name: str, pin: int, factory: Factory, person: Person | None, trial: Trial, fix: str) -> Iterator[Finding]:
    try:
        with ExitStack() as stack:
            trouble = trial(name, pin, factory, person, stack)
    except Exception as error:  # lgpio's errors have no narrower base
        fix = "Close the program or overlay that holds it, or choose another pin under [pins] in the settings."
        yield Finding(name, Severity.FAIL, f"GPIO {pin} cannot be used: {error}.", fix)
        return
    if trouble:
        yield Finding(name, Severity.WARN if trial is _buzzer else Severity.FAIL, f"GPIO {pin}: {trouble}.", fix)
    elif person:
        yield Finding(name, Severity.OK, f"GPIO {pin} works.")
    else:
        yield Finding(name, Severity.SKIP, f"GPIO {pin} is free. Run doctor in a terminal to test what is wired to it.")


def _lamp(name: str, pin: int, factory: Factory, person: Person | None, stack: ExitStack) -> str | None:
    lamp = stack.enter_context(LED(pin, initial_value=True, pin_factory=factory))
    stack.callback(lamp.off)
    return "it does not light" if person and not person.agrees(f"Is the {name} lit?") else None


def _buzzer(name: str, pin: int, factory: Factory, person: Person | None, stack: ExitStack) -> str | None:
    buzzer = stack.enter_context(PWMOutputDevice(pin, frequency=BUZZER_HZ, pin_factory=factory))
    stack.callback(buzzer.off)
    stack.callback(setattr, buzzer, "frequency", None)  # first, or lgpio may leave the pin high
    buzzer.value = 0.5 if person else 0
    return "it is silent" if person and not person.agrees(f"Is the {name} sounding?") else None


def _button(name: str, pin: int, factory: Factory, person: Person | None, stack: ExitStack) -> str | None:
    button = stack.enter_context(Button(pin, bounce_time=BOUNCE_SECONDS, pin_factory=factory))
    if button.is_pressed:
        return "it is stuck down"
    if person is None:
        return None
    presses: list[bool] = []
    button.when_pressed = lambda: presses.append(True)
    person.does(f"Press {name}, counting from the left.", button.wait_for_press)
    return None if presses or button.is_pressed else "no press was seen"
