"""The settings, the roll log and the clock, as the table is given them. It has no camera, pin or output."""

from dataclasses import dataclass

from engine.dice_key import DiceKey
from engine.rulebook import Rulebook
from firmware.board.clock import Clock
from firmware.records.log.calendar import Calendar
from firmware.records.log.store import RollLog
from firmware.settings import Settings
from firmware.table.identities import dice_key_of
from firmware.table.names import Names
from vision.taught import Gallery


@dataclass(frozen=True)
class Context:
    """Belongs to the loop's thread."""

    settings: Settings
    names: Names
    log: RollLog
    calendar: Calendar
    clock: Clock
    gallery: Gallery
    """The dice box."""
    simulated: bool = False
    check: str | None = None
    """The check that the command line asked for."""
    has_camera: bool = True
    """Otherwise its throws are photos from phones."""

    @property
    def rulebook(self) -> Rulebook:
        return self.names.rulebook

    @property
    def dice_key(self) -> DiceKey:
        return dice_key_of(self.names.settings, self.gallery)
