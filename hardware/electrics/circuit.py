"""Every wire in the tower, worked out from the firmware's pin map."""

from dataclasses import dataclass
from functools import cache

from gpiozero.pins.mock import MockFactory

from firmware.board.pins import PinMap
from hardware.electrics.budget import FUSE_AMPS, LAMP_OHMS

PI = "Raspberry Pi"
LIGHT_SWITCH, LAMP_SWITCH, OLED = "Light switch", "Lamp switch", "OLED"
RED, BLACK, ORANGE, YELLOW, GREEN, BLUE, VIOLET, WHITE = "RD", "BK", "OG", "YE", "GN", "BU", "VT", "WH"

KINDS = {
    LIGHT_SWITCH: "MOSFET module",
    LAMP_SWITCH: "MOSFET module",
    "Light fuse": f"{FUSE_AMPS} A resettable",
    "Lamp fuse": f"{FUSE_AMPS} A resettable",
    "Left lantern": "5 V LED strip",
    "Right lantern": "5 V LED strip",
    "Reroll lamp": f"10 mm LED, {LAMP_OHMS} ohm in its lead",
    "Buzzer": "passive module, optional",
    OLED: "128x64 I2C, optional",
    **{f"Button {number}": "momentary" for number in range(1, 5)},
}

End = tuple[str, str]
"""A device, and one of its terminals. The Pi's are its header's physical pin numbers."""


@dataclass(frozen=True)
class Wire:
    start: End
    end: End
    colour: str


@cache
def header() -> dict[str, str]:
    """What each physical pin is: "11" is "GPIO17". Every 40-pin Pi is alike."""
    pins = MockFactory().board_info.headers["J8"].pins
    return {str(number): pin.name for number, pin in pins.items()}


def wires(pins: PinMap) -> list[Wire]:
    physical = {name: number for number, name in header().items()}

    def gpio(number: int) -> End:
        return PI, physical[f"GPIO{number}"]

    def pin(number: int) -> End:
        return PI, str(number)

    found = []
    for switch, fuse, signal, supply, ground, loads in (
        (LIGHT_SWITCH, "Light fuse", pins.tray_light, 2, 6, ("Left lantern", "Right lantern")),
        (LAMP_SWITCH, "Lamp fuse", pins.reroll_led, 4, 14, ("Reroll lamp",)),
    ):
        found += [
            Wire(pin(supply), (fuse, "in"), RED),
            Wire((fuse, "out"), (switch, "V+"), RED),
            Wire(pin(ground), (switch, "GND"), BLACK),
            Wire(gpio(signal), (switch, "Signal"), YELLOW),
        ]
        for load in loads:
            found += [Wire((switch, "Out +"), (load, "+"), RED), Wire((switch, "Out -"), (load, "-"), BLACK)]
    for number, (signal, ground) in enumerate(zip(pins.buttons, (30, 25, 34, 39), strict=True), 1):
        button = f"Button {number}"
        found += [Wire(gpio(signal), (button, "A"), GREEN), Wire(pin(ground), (button, "B"), BLACK)]
    return [
        *found,
        Wire(pin(17), ("Buzzer", "VCC"), ORANGE),
        Wire(pin(20), ("Buzzer", "GND"), BLACK),
        Wire(gpio(pins.buzzer), ("Buzzer", "Signal"), VIOLET),
        Wire(pin(1), (OLED, "VCC"), ORANGE),
        Wire(gpio(2), (OLED, "SDA"), BLUE),
        Wire(gpio(3), (OLED, "SCL"), WHITE),
        Wire(pin(9), (OLED, "GND"), BLACK),
    ]
