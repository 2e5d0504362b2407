"""What one press can add to the roll on show, beside the usual buttons."""

from firmware.records.log.records import RolledDie
from firmware.table.commands import AddAdvantage, RememberFace
from firmware.table.roll import Roll
from firmware.table.view import Extra

_ADVANTAGES = (
    Extra("advantage", "Advantage", AddAdvantage(1), "Add a second d20, and keep the higher"),
    Extra("disadvantage", "Disadvantage", AddAdvantage(-1), "Add a second d20, and keep the lower"),
)


def extras_for(roll: Roll, new_face: RolledDie | None) -> tuple[Extra, ...]:
    advantages = _ADVANTAGES if roll.takes_advantage else ()
    if not new_face:
        return advantages
    question = f"A logo? Remember it as {new_face.face} for every die of its set"
    return Extra("remember-face", "Remember face", RememberFace(), question, asks=True), *advantages
