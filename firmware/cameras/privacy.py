"""Keeps a secret roll's dice out of sight until the tray has been seen without them.

Meanwhile there is no preview, and only a die that was seen to fly in after the secret is public.
"""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import cv2
import numpy as np

from engine.kinds import Kind
from vision.die import Box, Die, Image
from vision.tracking import Frame, Throw, Tracker
from vision.tracking.throw import DiceReader, Flight, Point
from vision.tray.outline import contains

FALLING_SECONDS = 0.7
"""A die that first shows so soon after a secret has ended was already on its way down the tower."""
LOOK_SECONDS = 2.0
"""Between searches of a tray that stays at rest."""
_COVERED_FROM = 25  # grey levels, in any colour
_UNCHANGED_BELOW = 10  # grey levels, on average
_COVER_SHARE = 0.04  # of the picture
_MOST_DICE = 200
_MOST_PICTURES = 4


class SecretDie(NamedTuple):
    kind: Kind
    value: int
    box: Box
    owner: str = ""
    """Empty unless it is known to have been thrown in that owner's secret."""

    def looks_like(self, die: Die) -> bool:
        return not die.sure or (die.kind, die.value) == (self.kind, self.value)

    def is_near(self, place: Point, dice: float = 1) -> bool:
        return math.dist(place, self.box.centre) < dice * self.box.size


class TrayCurtain:
    """The table's `Curtain`. It belongs to the loop's thread, but any thread may read `public_image`."""

    def __init__(self, reader: DiceReader, tracker: Tracker) -> None:
        self._reader, self._tracker = reader, tracker
        self.public_image: Image | None = None
        self._frame: Frame | None = None
        self._is_drawn = False
        self._owner: str | None = None
        """Of the secret that is going on."""
        self._owners: set[str] = set()
        """Those whose dice may lie in the tray."""
        self._dice: tuple[SecretDie, ...] = ()
        self._strays: list[Box] = []
        """Where dice were last found that are not known to be public."""
        self._ended_at = self._looked_at = -math.inf
        self._is_settling = False
        """The tray has not been seen at rest and uncovered since the secret ended."""
        self._uncovered: Image | None = None
        """A picture of the tray at rest with nothing over it."""
        self._before: Image | None = None
        """The last such picture from before the secret. A restart loses it."""
        self._has_seen_hand = False
        self._thrown_in_open: list[Throw] = []

    def draw(self, owner: str) -> None:
        self._is_drawn, self._owner, self._is_settling, self.public_image = True, owner, False, None

    def release(self) -> None:
        self._owners |= {self._owner or ""}
        self._owner, self._is_settling = None, True
        self._ended_at = self._frame.time + FALLING_SECONDS if self._frame else -math.inf

    @property
    def saved(self) -> dict[str, Any]:
        return {"secret_in_tray": self._is_drawn, "secret_dice": self._dice, "secret_owners": sorted(self._owners)}

    def restore(self, saved: Mapping[str, Any]) -> None:
        self._is_drawn = bool(saved.get("secret_in_tray"))
        with suppress(TypeError, ValueError):
            self._owners = set(saved.get("secret_owners", [""] * self._is_drawn))
            lying = saved.get("secret_dice", ())
            self._dice = tuple(SecretDie(Kind(kind), value, Box(*box), *rest) for kind, value, box, *rest in lying)

    def see(self, frame: Frame, is_throw: bool) -> None:
        """After the tracker has. The dice of a frame that `is_throw` have still to be sifted."""
        if self._frame and frame.time < self._frame.time:  # The camera has been opened again, with a new clock.
            self._ended_at = self._looked_at = -math.inf
        self._frame = frame
        is_plain = self._tracker.is_at_rest and not (self._tracker.is_covered or is_throw)
        self._has_seen_hand |= self._tracker.is_covered
        if not is_plain:
            self._looked_at = -math.inf
        elif not self._is_drawn:
            self._uncovered = self._before = frame.image
        elif not self._owner and frame.time > max(self._ended_at, self._looked_at + LOOK_SECONDS):
            self._looked_at = frame.time
            if self._has_nothing_over_it(frame.image):
                self._look_at(frame.image)
        self.public_image = None if self._is_drawn else frame.image

    def look(self) -> None:
        if self._frame and self._is_drawn and not (self._owner or self._tracker.is_covered):
            self._look_at(self._frame.image)

    def sift(self, throw: Throw) -> tuple[Throw | None, Throw | None]:
        if not self._is_drawn or not throw.dice:
            return throw, None
        flights = throw.flights or [Flight(math.inf, die.box.centre) for die in throw.dice]
        now, late, withheld = [], [], []
        for die, flight in zip(throw.dice, flights, strict=True):
            if (self._owner and self._owners <= {self._owner}) or self._flew_in_since(die, flight):
                now.append(die)
            elif self._is_settling and not self._may_be_known(die, flight):
                late.append(die)
            else:
                withheld.append(die)
        others = [die.box for die in (*late, *withheld)]
        if self._owner:
            is_shared = bool(self._owners - {self._owner})
            playable = self._part(throw, now, [*others, *self._places] if is_shared else [])
            self._note(now, self._owner)
            self._note(withheld)
            return playable, None
        self._note([*late, *withheld])
        playable = self._part(throw, now, self._places)
        if playable:
            self._thrown_in_open = [*self._thrown_in_open, replace(throw, dice=tuple(now))][-_MOST_PICTURES:]
            self._is_settling = False
            if not self._tracker.is_covered:
                self._look_at(throw.image, now)
        return playable, self._part(throw, late, [])

    @property
    def _places(self) -> list[Box]:
        return [*(each.box for each in self._dice), *self._strays]

    def _note(self, dice: Sequence[Die], owner: str = "") -> None:
        new = (SecretDie(die.kind, die.value, die.box, owner) for die in dice)
        self._dice = tuple(dict.fromkeys((*self._dice, *new)))[-_MOST_DICE:]

    def _flew_in_since(self, die: Die, flight: Flight | None) -> bool:
        return bool(flight and flight.time > self._ended_at and not self._may_be_known(die, flight))

    def _may_be_known(self, die: Die, flight: Flight | None) -> bool:
        """Whether it may be a secret die that has been reported already, and has been pushed, hit or uncovered."""
        return any(
            each.looks_like(die) and (not flight or each.is_near(die.box.centre) or each.is_near(flight.place))
            for each in self._dice
            if each.owner != self._owner
        )

    def _part(self, throw: Throw, dice: Sequence[Die], hidden: Sequence[Box]) -> Throw | None:
        """A throw of these dice alone. A die's picture has a margin, so the `hidden` places are painted over."""
        if not dice:
            return None
        image = throw.image.copy() if hidden else throw.image
        for box in hidden:
            image[_window(box, 1.1)] = 0
        for die in dice if hidden else ():
            # A die that has been thrown onto the place where a secret one lay shows whole.
            is_beside = any(0.5 < math.dist(die.box.centre, box.centre) / die.box.size < 1.1 for box in hidden)
            window = _window(die.box, 0.6 if is_beside else 1)
            image[window] = throw.image[window]
        return replace(throw, dice=tuple(dice), image=image, flights=None)

    def _has_nothing_over_it(self, image: Image) -> bool:
        """The tracker knows hands, but not a card or a cup. Those show only against an earlier picture."""
        if self._uncovered is not None and self._uncovered.shape == image.shape:
            return not _has_large_change(image, self._uncovered)
        # After a restart there is no such picture until every secret die shows in its place, or a hand has left.
        found = self._reader.find(image)
        all_show = bool(self._dice) and all(any(_near(box, each.box) for box in found) for each in self._dice)
        if is_plain := all_show or self._has_seen_hand:
            self._uncovered = image
        return is_plain

    def _look_at(self, image: Image, thrown: Sequence[Die] = ()) -> None:
        """Forgets the secret dice that have gone, and opens the curtain once no die is left that may be one."""
        tray = self._tracker.tray
        found = [box for box in self._reader.find(image) if not tray or contains(tray, box.centre, image)]
        for die in thrown:
            if (box := min(found, key=die.box.gap, default=None)) and _near(box, die.box):
                found.remove(box)
        self._strays = [box for box in found if not self._is_public(image, box)]
        self._dice = tuple(
            each
            for each in self._dice
            if any(_near(box, each.box) for box in self._strays)
            or (not any(_near(die.box, each.box) for die in thrown) and self._is_covered(image, each.box))
        )
        self._is_settling = False
        if not (self._strays or self._dice):
            self._is_drawn, self._owners, self._thrown_in_open = False, set(), []

    def _is_public(self, image: Image, box: Box) -> bool:
        """Whether a die lies just as it did before the secret, or as it landed in the open since."""
        if any(_near(box, each.box) for each in self._dice):
            return False
        earlier = [each.image for each in self._thrown_in_open if any(_near(box, die.box) for die in each.dice)]
        earlier += [] if self._before is None else [self._before]
        window = _window(box, 1)
        return image[window].size > 0 and any(
            each.shape == image.shape and cv2.absdiff(image[window], each[window]).mean() < _UNCHANGED_BELOW
            for each in earlier
        )

    def _is_covered(self, image: Image, box: Box) -> bool:
        """The place looks neither as it did before, nor like the tray's floor."""
        window, (height, width) = _window(box, 1), image.shape[:2]
        if not image[window].size:
            return False
        bare = [image[::8, ::8], image[height // 4 : -height // 4 : 4, width // 4 : -width // 4 : 4]]
        if self._uncovered is not None and self._uncovered.shape == image.shape:
            bare.append(self._uncovered[window])
        return all(np.abs(_colour(image[window]) - _colour(each)).max() > _COVERED_FROM for each in bare)


def _has_large_change(image: Image, earlier: Image) -> bool:
    """Whether something much larger than a die has come or gone. A change of light does not count."""
    now, then = (cv2.resize(each, (160, 120), interpolation=cv2.INTER_AREA) for each in (image, earlier))
    light = (np.median(now) + 1) / (np.median(then) + 1)
    changed = np.abs(now - then * light).max(axis=2) > _COVERED_FROM
    areas = cv2.connectedComponentsWithStats(changed.astype(np.uint8))[2][1:, cv2.CC_STAT_AREA]
    return bool(not 0.5 < light < 2 or areas.max(initial=0) > _COVER_SHARE * changed.size)


def _window(box: Box, times: float) -> tuple[slice, slice]:
    (x, y), reach = box.centre, box.size * times / 2
    rows, columns = (slice(max(round(at - reach), 0), max(round(at + reach), 0)) for at in (y, x))
    return rows, columns


def _near(box: Box, other: Box) -> bool:
    return math.dist(box.centre, other.centre) < other.size


def _colour(patch: Image) -> Image:
    return np.median(patch.reshape(-1, 3), axis=0)
