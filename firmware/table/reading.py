"""From a die as the camera read it to a die of a roll."""

from dataclasses import replace

from engine.kinds import Kind
from engine.slots import FUDGE_FACES, FUDGE_KEY, as_fudge
from firmware.records.log.records import RolledDie, Use
from firmware.records.pictures import picture_of
from vision.die import SURE_FROM, Die, Doubt, Image
from vision.taught import Gallery


def as_read(die: Die, image: Image, gallery: Gallery, wants_fudge: bool = False) -> RolledDie:
    entry = gallery.entry(die.name) if die.name else None
    fudge = _as_fudge_die(die) if wants_fudge else None
    die = fudge or die
    return RolledDie(
        die.kind,
        die.value,
        use=Use.IGNORED if die.sure else Use.UNSURE,
        slot=FUDGE_KEY if fudge else "",
        read_as=die.value,
        confidence=round(float(die.confidence), 4),
        colour=die.colour,
        name=die.name,
        doubt=die.doubt,
        taught_id=(entry.label.id or None) if entry else None,
        picture=picture_of(image, die.box),
        up=die.up,
        could_be=die.could_be,
    )


def _as_fudge_die(die: Die) -> Die | None:
    """None for a die of another kind, and for an ordinary d6 that can stand in."""
    confidence, sign = max(zip(die.fudge, FUDGE_FACES, strict=True))
    doubt = die.doubt
    if confidence >= SURE_FROM:
        doubt = None if doubt is Doubt.UNREADABLE else doubt
    elif die.kind is not Kind.D6 or (die.sure and confidence < 1 - SURE_FROM):
        return None
    else:
        doubt = doubt or Doubt.UNREADABLE
        if confidence < die.confidence:
            confidence, sign = die.confidence, as_fudge(die.value)
    return replace(die, kind=Kind.D6, value=sign, confidence=confidence, doubt=doubt)


def is_reading_of(rolled: RolledDie, die: Die) -> bool:
    return (rolled.read_as, rolled.confidence) == (die.value, round(float(die.confidence), 4))
