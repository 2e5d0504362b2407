"""Learns from corrections to taught dice. It follows the events as an output does, so that play never waits."""

from collections import deque
from dataclasses import replace
from hashlib import blake2b
from typing import NamedTuple

import cv2
import numpy as np

from firmware.outputs.output import Output
from firmware.outputs.tower import Tower
from firmware.records.log.records import RolledDie
from firmware.table.events import Corrected, Event
from firmware.table.pictures import MARGIN
from vision.die import Box, Image
from vision.geometry.level import ANY_PHOTO, FOCAL_LENGTHS, Level, looking
from vision.reader import Reader
from vision.taught import Gallery, TaughtError
from vision.taught.corrections import corrected, lacking, uncorrected
from vision.taught.lesson import UNCLEAR_TOP, has_clear_top, prediction_at
from vision.taught.template import Template

_REMEMBERED = 100


class _Learned(NamedTuple):
    key: str
    name: str
    displaced: list[Template]
    """The pictures that the correction pushed out. An undo brings them back."""


class Tutor(Output):
    lossless = True

    def __init__(self, tower: Tower, reader: Reader) -> None:
        super().__init__(tower)
        self._reader = reader
        self._gallery = Gallery(tower.paths.taught)
        self._learned: deque[_Learned] = deque(maxlen=_REMEMBERED)

    def handle(self, event: Event) -> None:
        if isinstance(event, Corrected) and event.die.shows_a_face and (picture := event.die.picture):
            key = key_of(picture)
            if not event.undone:
                self._learn(event.die, picture, key)
            elif self._learned and self._learned[-1].key == key:
                self._unlearn(self._learned.pop())

    def _learn(self, die: RolledDie, jpeg: bytes, key: str) -> None:
        earlier = self._learned[-1].name if self._learned and self._learned[-1].key == key else None
        name = die.name or earlier
        if not (name or any(each.missing and not each.whole_set for each in self._gallery.dice())):
            return
        try:
            template = template_of(self._reader, die, jpeg)
        except TaughtError:
            return
        taught = self._gallery.find(name) if name else lacking(self._gallery.dice(), die.kind, template)
        if taught and taught.kind is die.kind:
            self._gallery.put(changed := corrected(taught, template))
            displaced = [each for each in taught.templates if each not in changed.templates]
            self._learned.append(_Learned(key, taught.name, displaced))

    def _unlearn(self, learned: _Learned) -> None:
        taught = self._gallery.find(learned.name)
        if taught and len(kept := uncorrected(taught, learned.key).templates) < len(taught.templates):
            self._gallery.put(replace(taught, templates=(*kept, *learned.displaced)))


def key_of(jpeg: bytes) -> str:
    return blake2b(jpeg, digest_size=8).hexdigest()


def unpacked(die: RolledDie, jpeg: bytes) -> tuple[Image, Box, Level]:
    """A rolled die's picture, where in it the die lies, and which way is up."""
    picture = np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR))
    side = round(len(picture) / MARGIN)
    edge = (len(picture) - side) // 2
    level = looking(np.array(die.up), float(FOCAL_LENGTHS.max())) if die.up else ANY_PHOTO
    return picture, Box(edge, edge, side, side), level


def template_of(reader: Reader, die: RolledDie, jpeg: bytes) -> Template:
    seen = prediction_at(reader, *unpacked(die, jpeg))
    if not has_clear_top(seen):
        raise TaughtError(f"{UNCLEAR_TOP}.")
    return Template.of(seen, die.kind, die.value, None if die.doubt else die.read_as, key_of(jpeg))
