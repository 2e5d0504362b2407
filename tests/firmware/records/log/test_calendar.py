"""Evenings, and a tower with no clock."""

import csv
import io
from datetime import datetime

import pytest

from firmware.table.commands import SetTime, Undo
from tests.tables import NOON

HOUR = 3600
NINE_PM = datetime(2027, 1, 15, 21).timestamp()


def evenings(table):
    return [each.evening for each in table.logged()]


def no_clock(boot):
    return {"boot": lambda: boot, "is_set": lambda: False}


def test_an_evening_passes_midnight_and_is_chosen_in_every_form(tables, cli):
    table = tables("d11").wait(NINE_PM - NOON)
    table.throw("d12=1").wait(4 * HOUR).throw("d12=2").wait(18 * HOUR).throw("d12=3")
    assert [(each["evening"], each["rolls"]) for each in cli("history", "--evenings", "--json").lines] == [
        (1, 2),
        (3, 1),
    ]
    for name, rolls in {"2027-01-15": [1, 2], "1": [1, 2], "2027-01-16": [3], "last": [3], "2027-01-20": []}.items():
        assert [line["roll"] for line in cli("history", "--evening", name, "--json").lines] == rolls
        assert [
            int(row["roll"]) for row in csv.DictReader(io.StringIO(cli("history", "--evening", name, "--csv").out))
        ] == rolls
        assert cli("history", "--evening", name, "--summary", "--json").lines[0]["rolls"] == len(rolls)
    assert "not an evening" in cli("history", "--evening", "Friday").err


@pytest.mark.parametrize(
    ("clocks", "expected"),
    [
        ((no_clock("a"), no_clock("b")), [1, 2]),
        ((no_clock("a"), no_clock("a")), [1, 1]),
        (({"boot": lambda: "a"}, {"boot": lambda: "b"}), [1, 1]),
    ],
    ids=["the power off, with no clock", "only the program restarted", "a short power cut, with a clock"],
)
def test_a_power_off_of_unknown_length_ends_the_evening(tables, clocks, expected):
    tables("d11", clock=clocks[0]).throw("d12=1")
    assert evenings(tables(clock=clocks[1]).throw("d12=2")) == expected


def test_a_phone_supplies_the_time_also_for_the_rolls_so_far(tables):
    tables("d11", clock=no_clock("a")).throw("d12=1")
    table, later = tables(clock=no_clock("b")).throw("d12=2").wait(60), NOON + 7 * 24 * HOUR
    table.send(SetTime(later)).send(Undo()).send(SetTime(later + 999)).wait(10).throw("d12=3")
    table = tables(clock=no_clock("b")).wait(100).throw("d12=4")
    assert [each.time for each in table.logged()] == [NOON, later - 60, later + 10, later + 40]
    assert evenings(table) == [1, 2, 2, 2]


def test_a_clock_that_is_right_is_believed_over_a_phone(tables):
    assert tables("d11").send(SetTime(NOON + 9 * HOUR)).throw("d12=1").logged()[0].time == NOON
