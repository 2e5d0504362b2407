"""Keeps a secret roll's dice out of sight until the tray has been seen without them.

Meanwhile there is no preview, and only a die that was seen to fly in after the secret is public.
"""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

import cv2

from engine.kinds import Kind
from firmware.cameras.covers import has_cover, is_hidden, thumbnail, window
from firmware.cameras.curtain_file import CurtainFile
from vision.die import Box, Die, Doubt, Image
from vision.tracking import Frame, Throw, Tracker
from vision.tracking.throw import DiceReader, Flight, Point
from vision.tray.outline import contains

FALLING_SECONDS = 0.7
"""A die that first shows so soon after a secret has ended was already on its way down the tower."""
LOOK_SECONDS = 2.0
"""Between searches of a tray that stays at rest."""
_UNCHANGED_BELOW = 10  # grey levels, on average
_USUAL_DIE = 1 / 14  # of the picture's width
_WIDEST_DIE = 3  # usual or secret dice
_MOST_DICE = 200


class SecretDie(NamedTuple):
    kind: Kind
    value: int
    box: Box
    owner: str = ""
    """Empty unless it is known to have been thrown in that owner's secret."""
    roll: str = ""
    """Which of that owner's rolls it belongs to, where they are revealed one by one."""
    is_disclosed: bool = False
    """Its value has become public. It is remembered only so that it cannot count twice."""

    def looks_like(self, die: Die) -> bool:
        return not die.sure or (die.kind, die.value) == (self.kind, self.value)

    def is_near(self, place: Point) -> bool:
        return math.dist(place, self.box.centre) < self.box.size


class PublicDie(NamedTuple):
    box: Box
    picture: Image
    """As it lay when it was read."""


class TrayCurtain:
    """Implements the table's `Curtain`. Only the loop's thread calls it, but any may read `public_image`."""

    def __init__(self, reader: DiceReader, tracker: Tracker, file: CurtainFile | None = None) -> None:
        self._reader, self._tracker, self._file = reader, tracker, file
        self.public_image: Image | None = None
        self.is_drawn = False
        self.suspects_cover = False
        self._frame: Frame | None = None
        self._secret: tuple[str, str] | None = None
        """The owner and the roll of the secret that is going on."""
        self._owners: set[str] = set()
        """Those whose dice may lie in the tray."""
        self._dice: tuple[SecretDie, ...] = ()
        self._strays: list[Box] = []
        """Where dice were last found that are not known to be public."""
        self._public: list[PublicDie] = []
        """Those that have become public since the curtain was drawn."""
        self._ended_at = self._looked_at = -math.inf
        self._is_settling = False
        """The tray has not been seen at rest and uncovered since the secret ended."""
        self._has_seen_all = False
        """Nothing hid any of the tray at the last look, so `_strays` holds every secret die."""
        self._before: Image | None = None
        """The last picture of the tray at rest from before the secret. A restart loses it."""
        self._first_floor: Image | None = None
        """Its thumbnail, which is saved."""
        self._floor: Image | None = None
        """The latest thumbnail of the tray with nothing over it, so that a slow change of light is followed."""
        self._has_seen_hand = False
        saved, self._first_floor = file.load() if file else ({}, None)
        self._floor = self._first_floor
        self.restore(saved)
        self._written = self.saved

    def draw(self, owner: str, roll: str = "") -> None:
        if not self.is_drawn and self._before is not None:
            self._floor = self._first_floor = thumbnail(self._before)
        self.is_drawn, self._secret, self.public_image = True, (owner, roll), None
        self._is_settling = self.suspects_cover = False

    def release(self) -> None:
        self._owners |= {self._secret[0] if self._secret else ""}
        self._secret, self._is_settling, self._has_seen_all = None, True, False
        self._ended_at = self._frame.time + FALLING_SECONDS if self._frame else -math.inf

    def disclose(self, throw: Throw) -> None:
        if self.is_drawn:
            shown = [(die.kind, die.value, die.box) for die in throw.dice]
            self._dice = tuple(each._replace(is_disclosed=True) if each[:3] in shown else each for each in self._dice)
            self._public += [PublicDie(die.box, throw.image[window(die.box, 1)].copy()) for die in throw.dice]
            del self._public[:-_MOST_DICE]

    def accept_floor(self) -> None:
        if self._frame and self.suspects_cover:
            self._floor = self._first_floor = thumbnail(self._frame.image)
            self._look_at(self._frame.image)

    @property
    def saved(self) -> dict[str, Any]:
        return {"secret_in_tray": self.is_drawn, "secret_dice": self._dice, "secret_owners": sorted(self._owners)}

    def restore(self, saved: Mapping[str, Any]) -> None:
        if not saved.get("secret_in_tray"):
            return
        self.is_drawn = True
        try:
            self._owners |= set(saved.get("secret_owners", [""]))
        except TypeError:
            self._owners.add("")
        with suppress(TypeError, ValueError):
            lying = saved.get("secret_dice", ())
            self._add([SecretDie(Kind(kind), value, Box(*box), *rest) for kind, value, box, *rest in lying])

    def save(self) -> None:
        # The file names the owner of a secret that is going on, since only the roll log would take it up again.
        saved = self.saved | {"secret_owners": sorted({*self._owners, *(self._secret or ())[:1]})}
        if self._file and saved != self._written:
            self._written = saved
            self._file.save(saved, self._first_floor)

    def see(self, frame: Frame, is_throw: bool) -> None:
        """Takes each frame after the tracker has.

        `is_throw` means that it ended a throw, which has yet to be sifted.
        """
        if self._frame and frame.time < self._frame.time:  # The camera has been opened again, with a new clock.
            self._ended_at = self._looked_at = -math.inf
        self._frame = frame
        is_plain = self._tracker.is_at_rest and not (self._tracker.is_covered or is_throw)
        self._has_seen_hand |= self._tracker.is_covered
        if not is_plain:
            self._looked_at = -math.inf
            if self.is_drawn and not self._secret and self._tracker.is_at_rest and self._tracker.is_covered:
                self.suspects_cover = True  # The tracker may take a card or a new mat for a hand that lies still.
        elif not self.is_drawn:
            self._before = frame.image
        elif not self._secret and frame.time > max(self._ended_at, self._looked_at + LOOK_SECONDS):
            self._looked_at = frame.time
            self._look_at(frame.image)
        self.public_image = None if self.is_drawn else frame.image

    def sift(self, throw: Throw) -> tuple[Throw | None, Throw | None, Throw | None]:
        if not self.is_drawn or not throw.dice:
            return throw, None, None
        found = cache(partial(self._others_in, throw))
        flights = throw.flights or [Flight(math.inf, die.box.centre) for die in throw.dice]
        is_own_tray = bool(self._secret and self._owners <= {self._secret[0]})
        now, late, offered, withheld = list[Die](), list[Die](), list[Die](), list[Die]()
        for die, flight in zip(throw.dice, flights, strict=True):
            twins = [each for each in self._twins_of(die, flight) if not (is_own_tray and each.is_disclosed)]
            if not all(_is_among(each.box, found()) for each in twins):
                withheld.append(die)
            elif is_own_tray or (flight and flight.time > self._ended_at):
                now.append(die)
            elif self._is_settling:
                late.append(die)
            elif self._has_seen_all and all(_is_among(box, found()) for box in self._unread):
                offered.append(die)
            else:
                withheld.append(die)
        self._note([*late, *offered, *withheld])
        # The press that counts an offered die also says that it was thrown.
        vouched = [replace(die, doubt=None) if die.doubt is Doubt.UNSEEN else die for die in offered]
        parts = self._part(throw, now), self._part(throw, late), self._part(throw, vouched)
        if self._secret:
            self._note(now, *self._secret)
        elif now:
            self._is_settling = False
            self.disclose(replace(throw, dice=tuple(now)))
            if not self._tracker.is_covered:
                self._look_at(throw.image, now)
        return parts

    @property
    def _unread(self) -> list[Box]:
        """The dice in the tray that may be secret and whose faces are unknown. Any new die could be one of them."""
        return [box for box in self._strays if not _is_among(box, [each.box for each in self._dice])]

    def _note(self, dice: Sequence[Die], owner: str = "", roll: str = "") -> None:
        self._add([SecretDie(die.kind, die.value, die.box, owner, roll) for die in dice])

    def _add(self, dice: Sequence[SecretDie]) -> None:
        self._dice = tuple(dict.fromkeys((*self._dice, *dice)))[-_MOST_DICE:]

    def _twins_of(self, die: Die, flight: Flight | None) -> list[SecretDie]:
        """Returns the dice of other secret rolls that this die could be, if one was pushed, hit or uncovered."""
        return [
            each
            for each in self._dice
            if (each.owner, each.roll) != self._secret and each.looks_like(die)
            if not flight or each.is_near(die.box.centre) or each.is_near(flight.place)
        ]

    def _others_in(self, throw: Throw) -> list[Box]:
        return self._find(throw.image, throw.dice)

    def _find(self, image: Image, but: Sequence[Die]) -> list[Box]:
        """Returns the boxes of the dice in the tray, leaving out the dice in `but`.

        The finder may take a whole tray or a card for a die. That is left out too, or it would excuse what it covers.
        """
        tray = self._tracker.tray
        sizes = [each.box.size for each in self._dice] + [die.box.size for die in but]
        widest = _WIDEST_DIE * max([_USUAL_DIE * image.shape[1], *sizes])
        found = [box for box in self._reader.find(image) if box.size < widest]
        found = [box for box in found if not tray or contains(tray, box.centre, image)]
        for die in but:
            if (box := min(found, key=die.box.gap, default=None)) and _is_among(box, [die.box]):
                found.remove(box)
        return found

    def _part(self, throw: Throw, dice: Sequence[Die]) -> Throw | None:
        """Returns a throw of only these dice. A die's picture has a margin, so other secret dice are painted out."""
        if not dice:
            return None
        own = [die.box for die in dice]
        hidden = [box for box in (*(x.box for x in self._dice if not x.is_disclosed), *self._strays) if box not in own]
        image = throw.image.copy() if hidden else throw.image
        for box in hidden:
            image[window(box, 1.1)] = 0
        for die in dice if hidden else ():
            # A die that has been thrown onto the place where a secret one lay shows whole.
            is_beside = any(0.5 < math.dist(die.box.centre, box.centre) / die.box.size < 1.1 for box in hidden)
            place = window(die.box, 0.6 if is_beside else 1)
            image[place] = throw.image[place]
        # An answer that names any other die might show a secret one.
        answers = tuple(each for each in throw.answers if all(die.box in own for die in each))
        return replace(throw, dice=tuple(dice), image=image, flights=None, answers=answers)

    def _look_at(self, image: Image, thrown: Sequence[Die] = ()) -> None:
        """Forgets the secret dice that have gone, and opens the curtain once no die is left that may be one."""
        found, landed = self._find(image, thrown), [die.box for die in thrown]
        strays = [box for box in found if not self._is_public(image, box)]
        if self._may_be_covered(image, found, thrown):
            self._strays = list(dict.fromkeys((*self._strays, *strays)))[-_MOST_DICE:]
            self._has_seen_all, self.suspects_cover = False, True
            return
        secret = [each.box for each in self._dice if not each.is_disclosed]
        bare = [box for box in (*secret, *self._strays) if not _is_among(box, [*found, *landed])]
        hidden = [box for box in bare if is_hidden(image, self._floor, box)]
        self._strays = list(dict.fromkeys((*strays, *hidden)))
        self._dice = tuple(each for each in self._dice if _is_among(each.box, self._strays))
        self._is_settling, self._has_seen_all, self.suspects_cover = False, not hidden, bool(hidden)
        if not self._strays:
            self.is_drawn, self._owners, self._public = False, set(), []
            self._floor = self._first_floor = None
            self._before = image
        elif not hidden:
            self._floor = thumbnail(image)

    def _may_be_covered(self, image: Image, found: Sequence[Box], thrown: Sequence[Die]) -> bool:
        if self._floor is None:
            # With no earlier picture, every secret die must show in its place, or someone must have been at the tray.
            all_show = bool(self._dice) and all(_is_among(each.box, found) for each in self._dice)
            return not (all_show or self._has_seen_hand or thrown)
        size = min((each.box.size for each in self._dice), default=_USUAL_DIE * image.shape[1])
        dice, flat = [*found, *(die.box for die in thrown)], [die.box for die in thrown if die.sure]
        return has_cover(image, self._floor, self._tracker.tray, dice, flat, size)

    def _is_public(self, image: Image, box: Box) -> bool:
        """Whether a die lies just as it did before the secret, or as it did when it became public."""
        if _is_among(box, [each.box for each in self._dice if not each.is_disclosed]):
            return False
        earlier = [each for each in self._public if _is_among(box, [each.box])]
        if self._before is not None:
            earlier.append(PublicDie(box, self._before[window(box, 1)]))
        return any(_is_unchanged(image[window(each.box, 1)], each.picture) for each in earlier)


def _is_unchanged(now: Image, then: Image) -> bool:
    return now.size > 0 and now.shape == then.shape and bool(cv2.absdiff(now, then).mean() < _UNCHANGED_BELOW)


def _is_among(box: Box, others: Sequence[Box]) -> bool:
    return any(math.dist(box.centre, other.centre) < other.size for other in others)
