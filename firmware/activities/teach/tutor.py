"""Fills the dice box from play. It follows the public events as an output does, so no result waits for it."""

import time
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from firmware.outputs.output import Output
from firmware.outputs.tower import Tower
from firmware.records.log.records import RolledDie, Source, Status
from firmware.records.pictures import box_in, key_of
from firmware.table.commands import Reread
from firmware.table.events import Called, Corrected, Event, Result, Thrown, Withdrawn
from vision.die import Box, Doubt, Image
from vision.geometry.level import ANY_PHOTO, FOCAL_LENGTHS, Level, looking
from vision.reader import Reader
from vision.taught import Recogniser, TaughtError
from vision.taught.learning import BoxChange, Learner, Sighting
from vision.taught.picture import LabelSource

PAUSE_SECONDS = 0.4
"""After a result, the screen and the phones have the processor to themselves for this long."""
_REMEMBERED = 500


class _Learned(NamedTuple):
    key: str
    is_answer: bool
    changes: list[BoxChange]


class Tutor(Output):
    lossless = True

    def __init__(self, tower: Tower, reader: Reader, pause: float = 0) -> None:
        super().__init__(tower)
        assert isinstance(reader.taught, Recogniser)
        self.in_step, self._pause = tower.options.fast, pause
        self._reader, self._box, self._learner = reader, reader.taught, Learner(reader.taught, reader.detector)
        self._thrown: deque[RolledDie] = deque(maxlen=_REMEMBERED)
        """As the camera read them in open play. The dice of a secret roll are not here, even once it is revealed."""
        self._learned: deque[_Learned] = deque(maxlen=_REMEMBERED)

    def handle(self, event: Event) -> None:
        try:
            match event:
                case Called():
                    self._box.gallery.store_afresh()
                case Thrown():
                    self._thrown.extend(event.rolled)
                case Result(record):
                    self._learn_readings(record.dice)
                case Withdrawn(record) if record.status is Status.UNDONE:
                    self._unlearn(record.dice, is_answer=False)
                case Corrected(die, True):
                    self._unlearn([die], is_answer=True)
                case Corrected(die) if die.shows_a_face:
                    self._learn(die)
                    self._look_again(die, event.others)
        except (TaughtError, OSError) as error:
            self.tower.fault("dice box", f"The tower cannot learn its dice: {getattr(error, 'strerror', error)}")
        self._box.shelves()

    def _learn_readings(self, dice: Iterable[RolledDie]) -> None:
        learned = {each.key for each in self._learned if not each.is_answer}
        sure = [die for die in dice if die.source is Source.READ and not die.doubt and die.shows_a_face]
        # A die that became sure by another's answer has nothing to add.
        new = [x for x in sure if (read := self._as_read(x)) and not read.doubt and key_of(x.picture) not in learned]
        if new := [die for die in new if not self._learner.knows_well(die.name, die.value)]:
            time.sleep(self._pause)
        for die in new:
            self._learn(die)

    def _learn(self, die: RolledDie) -> None:
        settings = self.tower.names.settings
        reserved = [*settings.table.difficulty_dice, *(each for own in settings.owners.values() for each in own)]
        changes = self._learner.learn(seen := sighting_of(die, self._as_read(die) or die), reserved)
        self._learned.append(_Learned(seen.key, die.source is not Source.READ, changes))
        if changes:
            self.tower.fault("dice box", None)

    def _unlearn(self, dice: Iterable[RolledDie], is_answer: bool) -> None:
        for key in (key_of(die.picture) for die in dice):
            if last := next((x for x in reversed(self._learned) if x[:2] == (key, is_answer)), None):
                self._learned.remove(last)
                self._learner.unlearn(last.changes)

    def _as_read(self, die: RolledDie) -> RolledDie | None:
        return next((each for each in self._thrown if each.picture == die.picture), None)

    def _look_again(self, answer: RolledDie, others: Iterable[RolledDie]) -> None:
        """The other unsure dice of the roll may show that face too."""
        found = []
        for each in others:
            image, box, level = unpacked(each)
            readings = self._reader.read_at(image, [box], level)
            same = [die for die in readings if die.sure and (die.kind, die.value) == (answer.kind, answer.value)]
            found += [(each, die.confidence) for die in same[:1]]
        if found:
            self.tower.send(Reread(answer, tuple(found)))


def unpacked(die: RolledDie) -> tuple[Image, Box, Level]:
    """A rolled die's picture, where in it the die lies, and which way is up."""
    picture = np.asarray(cv2.imdecode(np.frombuffer(die.picture or b"", np.uint8), cv2.IMREAD_COLOR))
    level = looking(np.array(die.up), float(FOCAL_LENGTHS.max())) if die.up else ANY_PHOTO
    return picture, box_in(picture), level


def sighting_of(die: RolledDie, read: RolledDie) -> Sighting:
    """`read` is the same die before anyone answered."""
    assert die.colour and read.read_as is not None
    contradicts = not die.doubt and (die.kind, die.value) != (read.kind, read.read_as)
    origin = (
        LabelSource.CONTRADICTION
        if contradicts
        else LabelSource.READING
        if die.source is Source.READ
        else LabelSource.ANSWER
    )
    doubt, misread_as = Doubt(die.doubt) if die.doubt else None, (read.kind, read.read_as) if contradicts else None
    shown = die.kind, die.value, die.colour
    return Sighting(*unpacked(die), *shown, origin, key_of(die.picture), die.name, doubt, misread_as)
