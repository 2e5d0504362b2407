"""The lamp's resistor, the MOSFETs' heat and the load on the supply. docs/hardware.md gives the sources."""

from dataclasses import dataclass

from hardware.components import STRIP

SUPPLY_VOLTS = 5.1
HIGHEST_VOLTS = 5.25

LAMP_OHMS = 150
LAMP_FORWARD_VOLTS = (2.8, 3.2)
LAMP_RATED_AMPS = 0.020
RESISTOR_RATED_WATTS = 0.25

STRIP_WATTS_A_METRE = 10
FUSE_AMPS = 0.5
MOSFET_OHMS = 0.1
"""Twice an AO3400A's limit with 2.5 V on its gate, to cover its relatives."""
MOSFET_KELVIN_A_WATT = 125


@dataclass(frozen=True)
class PiModel:
    name: str
    busy_amps: float
    supply_amps: float


BOARDS = (PiModel("Pi 4", 1.25, 3.0), PiModel("Pi 5", 2.4, 5.0))


def lamp_amps() -> tuple[float, float]:
    """The least and the most."""
    low, high = LAMP_FORWARD_VOLTS
    return (SUPPLY_VOLTS - high) / LAMP_OHMS, (HIGHEST_VOLTS - low) / LAMP_OHMS


def resistor_watts() -> float:
    return lamp_amps()[1] ** 2 * LAMP_OHMS


def lantern_amps() -> float:
    """Both together."""
    return 2 * STRIP[1] / 1000 * STRIP_WATTS_A_METRE / 5


def mosfet_warming() -> float:
    """In kelvin, for the busier of the two."""
    return lantern_amps() ** 2 * MOSFET_OHMS * MOSFET_KELVIN_A_WATT


def loads(board: PiModel) -> dict[str, float]:
    """Amps at 5 V with everything on at once."""
    return {
        "board": board.busy_amps,
        "camera": 0.25,
        "screen": 0.3,
        "fan": 0.1,
        "lanterns": lantern_amps(),
        "lamp": lamp_amps()[1],
        "buzzer": 0.03,
    }
