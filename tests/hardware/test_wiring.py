from tests.hardware.tower import ROOT  # isort: skip

import shutil
from collections import Counter
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from firmware.board.pins import PinMap
from hardware.build import DIAGRAM
from hardware.electrics import budget, diagram
from hardware.electrics.circuit import PI, header, wires

TERMINALS = {
    "reroll_led": "Lamp switch:Signal",
    "tray_light": "Light switch:Signal",
    "buzzer": "Buzzer:Signal",
    **{f"button_{number}": f"Button {number}:A" for number in range(1, 5)},
}


def drawn(svg):
    """The Pi's pin at the far end of each wire, read from the words in the picture: {"Button 1:A": "29:GPIO5"}."""
    words = [text.text.strip() for text in ElementTree.fromstring(svg).findall(".//{*}text") if text.text]
    words = [word for word in words if word]
    return {words[at + 2]: word.removeprefix(f"{PI}:") for at, word in enumerate(words) if word.startswith(f"{PI}:")}


def signals(svg):
    return {use: int(drawn(svg)[terminal].partition(":GPIO")[2]) for use, terminal in TERMINALS.items()}


def test_the_committed_diagram_shows_the_firmwares_pins():
    svg = (ROOT / DIAGRAM).read_bytes()
    assert signals(svg) == PinMap().uses(), "run `make hardware` with Graphviz installed"
    from_pi = [wire for wire in wires(PinMap()) if wire.start[0] == PI]
    assert drawn(svg) == {":".join(wire.end): f"{wire.start[1]}:{header()[wire.start[1]]}" for wire in from_pi}


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_the_diagram_follows_a_changed_pin_map():
    moved = replace(PinMap(), reroll_led=27, buttons=(26, 16, 6, 5))
    svg = diagram.svg(wires(moved))
    assert signals(svg) == moved.uses()
    assert drawn(svg)["Lamp switch:Signal"] == "13:GPIO27"


def test_no_header_pin_takes_two_jumpers():
    assert max(Counter(wire.start for wire in wires(PinMap()) if wire.start[0] == PI).values()) == 1


def test_power_and_ground_come_from_the_right_pins():
    needs = {"in": "5V", "VCC": "3V3", "GND": "GND", "B": "GND", "SDA": "GPIO2", "SCL": "GPIO3"}
    for wire in wires(PinMap()):
        if wire.start[0] == PI and ":".join(wire.end) not in TERMINALS.values():
            assert header()[wire.start[1]] == needs[wire.end[1]], wire
        if wire.start[0] == PI and header()[wire.start[1]] == "5V":
            assert wire.end[0].endswith("fuse")


def test_the_lamp_is_bright_and_within_its_ratings():
    least, most = budget.lamp_amps()
    assert 0.010 < least < most < budget.LAMP_RATED_AMPS
    assert budget.resistor_watts() < budget.RESISTOR_RATED_WATTS / 2


def test_the_lanterns_neither_trip_their_fuse_nor_heat_their_mosfet():
    assert budget.lantern_amps() < budget.FUSE_AMPS / 2
    assert budget.mosfet_warming() < 5


@pytest.mark.parametrize("board", budget.BOARDS, ids=lambda board: board.name)
def test_the_supply_has_a_fifth_to_spare(board):
    assert sum(budget.loads(board).values()) < 0.8 * board.supply_amps
