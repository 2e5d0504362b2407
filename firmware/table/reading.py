"""From a die as the camera read it to a die of a roll."""

from firmware.records.log.records import RolledDie, Use
from firmware.table.pictures import picture_of
from vision.die import Die, Image
from vision.taught import Shelf


def as_read(die: Die, image: Image, shelf: Shelf) -> RolledDie:
    return RolledDie(
        die.kind,
        die.value,
        use=Use.IGNORED if die.sure else Use.UNSURE,
        read_as=die.value,
        confidence=round(float(die.confidence), 4),
        colour=die.colour,
        name=die.name,
        doubt=die.doubt,
        taught_id=taught_id(shelf, die),
        picture=picture_of(image, die.box),
    )


def taught_id(shelf: Shelf, die: Die) -> str | None:
    taught = shelf.find(die.name) if die.name else None
    return taught.id or None if taught else None
