"""Remembers a face for a whole set of dice when someone asks, and forgets one that a correction shows to be wrong."""

from collections import deque

from firmware.activities.teach.tutor import key_of, template_of, unpacked
from firmware.outputs.output import Output
from firmware.outputs.tower import Tower
from firmware.records.log.records import RolledDie
from firmware.table.commands import Reread
from firmware.table.events import Corrected, Event, Remembered
from vision.reader import Reader
from vision.taught import Gallery, TaughtDie, TaughtError
from vision.taught.logos import contradicted, with_logo

_UNDO_STEPS = 100


class LogoKeeper(Output):
    """It follows the events as an output does, so that play never waits."""

    lossless = True

    def __init__(self, tower: Tower, reader: Reader) -> None:
        super().__init__(tower)
        self._reader = reader
        self._gallery = Gallery(tower.paths.taught)
        self._before: deque[tuple[str, dict[str, TaughtDie | None]]] = deque(maxlen=_UNDO_STEPS)
        """For each event, its picture's key and what was stored under each name that it changed."""

    def handle(self, event: Event) -> None:
        if not (isinstance(event, Corrected | Remembered) and event.die.shows_a_face and event.die.picture):
            return
        try:
            if not event.undone:
                self._follow(event, event.die.picture)
            elif self._before and self._before[-1][0] == key_of(event.die.picture):
                self._restore(self._before.pop()[1])
        except (TaughtError, OSError) as error:
            self.tower.fault("logos", f"That face was not stored: {getattr(error, 'strerror', error)}")
        else:
            self.tower.fault("logos", None)

    def _follow(self, event: Corrected | Remembered, picture: bytes) -> None:
        before: dict[str, TaughtDie | None] = {}
        self._before.append((key_of(picture), before))
        die = event.die
        if isinstance(event, Corrected) and not any(each.whole_set for each in self._gallery.dice()):
            return
        try:
            template = template_of(self._reader, die, picture)
        except TaughtError:
            if isinstance(event, Remembered):
                raise
            return
        for wrong in contradicted(self._gallery.dice(), die.kind, template):
            before[wrong.name] = wrong
            self._gallery.forget(wrong.name)
        if isinstance(event, Remembered) and die.colour:
            logo = with_logo(self._gallery.dice(), die.kind, die.colour, template)
            before.setdefault(logo.name, self._gallery.find(logo.name))
            self._gallery.put(logo)
            self._look_again(event.others, logo)

    def _look_again(self, dice: tuple[RolledDie, ...], logo: TaughtDie) -> None:
        """Other dice of the same roll may show that face too."""
        found = []
        for rolled, jpeg in ((each, each.picture) for each in dice if each.picture):
            picture, box, level = unpacked(rolled, jpeg)
            readings = self._reader.read_at(picture, [box], level)
            found += [(jpeg, die.value, die.confidence) for die in readings if die.sure and die.name == logo.name]
        if found:
            self.tower.send(Reread(logo.kind, tuple(found)))

    def _restore(self, before: dict[str, TaughtDie | None]) -> None:
        for name, die in before.items():
            if die:
                self._gallery.put(die)
            elif self._gallery.find(name):
                self._gallery.forget(name)
