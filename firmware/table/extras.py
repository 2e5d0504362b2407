"""What one press can add to the roll on show, beside the usual buttons."""

from firmware.table.commands import AddAdvantage
from firmware.table.roll import Roll
from firmware.table.view import Extra

_ADVANTAGES = (
    Extra("advantage", "Advantage", AddAdvantage(1), "Add a second d20, and keep the higher"),
    Extra("disadvantage", "Disadvantage", AddAdvantage(-1), "Add a second d20, and keep the lower"),
)


def extras_for(roll: Roll) -> tuple[Extra, ...]:
    return _ADVANTAGES if roll.faces and roll.asked.with_advantage(1) else ()
