"""Step 5: the before-and-after check. It compares pixels and uses no network, so it fails differently from the rest.

Every changed patch must be a tracked die, the place of one that left, a hand, or light. What is left is unexplained.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from vision.die import Array, Box, Image
from vision.tracking.background import NEIGHBOURS, differing, is_dark, light_change, not_light, warped
from vision.tracking.observation import Observation, window
from vision.tracking.tuning import BACKGROUND, CHANGE

_UNMOVED, _STROKE = np.eye(3), np.ones((5, 5), np.uint8)
_EDGE = 1 - CHANGE.corner
_OCTAGON = np.array(
    [(1, _EDGE), (_EDGE, 1), (-_EDGE, 1), (-1, _EDGE), (-1, -_EDGE), (-_EDGE, -1), (_EDGE, -1), (1, -_EDGE)]
)


@dataclass(frozen=True, eq=False)
class Reference:
    """The tray before a throw. Under a hand or a tracked die, it keeps what was last seen of the floor."""

    picture: Image
    move: Array
    """How the camera has moved since, as a 3 by 3 map of the frame's pixels."""

    @classmethod
    def of(cls, seen: Observation) -> Self:
        return cls(_reduced(seen.image), _UNMOVED)

    def moved(self, move: Array) -> Self:
        return replace(self, move=np.vstack([move, (0, 0, 1)]) @ self.move)

    def compared_with(self, seen: Observation) -> "Comparison":
        before, after = self.picture, _reduced(seen.image)
        scale = after.shape[1] / seen.image.shape[1]
        if self.move is not _UNMOVED:
            before = warped(before, self.move[:2] * (1, 1, scale), after)
        hands = _hands(seen, after)
        light = light_change(before[::2, ::2], after[::2, ::2], hands[::2, ::2])
        gain = float(light.diagonal().mean())
        if is_dark(seen.small) or seen.camera.is_carried or max(gain, 1 / gain) > BACKGROUND.shadow:
            return Comparison(seen.time, after, after, hands, None, scale, seen.die_size)
        if np.abs(light.diagonal() - 1).max() > BACKGROUND.least_gain:
            before = cv2.transform(before, light)
        changed = _not_deep_shadow(before, after, not_light(before, after, differing(before, after) & ~hands))
        if cv2.countNonZero(changed) > CHANGE.new_scene * changed.size:
            return Comparison(seen.time, after, after, hands, None, scale, seen.die_size)
        return Comparison(seen.time, before, after, hands, changed, scale, seen.die_size)


@dataclass(frozen=True, eq=False)
class Comparison:
    time: float
    before: Image
    """Moved and lit as it would be now."""
    after: Image
    hands: Array
    changed: Array | None
    """A mask of what light cannot explain. None if the pictures cannot be compared, as in the dark."""
    scale: float
    die_size: float

    def own_change(self, box: Box, dice: Sequence[Box]) -> float | None:
        """The changed area in this box that none of these dice explains, in dice. None if that cannot be known."""
        place = window(box, 1, self.scale)
        if self.changed is None or self.hands[place].any():
            return None
        return np.count_nonzero(self._left_by(dice)[place]) / self._die_pixels**2

    def unexplained(self, dice: Sequence[Box], lacks_a_die: bool = False) -> list[Box]:
        """A die-sized box on each patch where something has come that is none of these dice.

        If the throw `lacks_a_die`, a small patch counts even beside another die.
        """
        if self.changed is None:
            return []
        left, die = self._left_by(dice), self._die_pixels
        if cv2.countNonZero(left) < CHANGE.least_area * die**2:
            return []
        x, y, width, height = cv2.boundingRect(left)
        joined = cv2.dilate(
            left[y : y + height, x : x + width], np.ones((reach := int(CHANGE.joined * die) | 1, reach))
        )
        count, labels = cv2.connectedComponents(joined)
        rows, columns = np.nonzero(left[y : y + height, x : x + width])
        points, owners = np.column_stack([columns + x, rows + y]), labels[rows, columns].astype(int)
        large = np.flatnonzero(np.bincount(owners, minlength=count) >= CHANGE.least_area * die**2)
        neighbours = [] if lacks_a_die else dice
        return [box for label in large if (box := self._as_die(points[owners == label], neighbours))]

    def renewed(self, dice: Sequence[Box]) -> Reference:
        """The reference for the next throw."""
        return Reference(
            cv2.copyTo(self.before, cv2.bitwise_or(self.hands, self._mask(dice)), self.after.copy()), _UNMOVED
        )

    def _left_by(self, dice: Sequence[Box]) -> Array:
        """A mask of the change that is neither one of these dice nor the shade beside one."""
        explained = self._mask(dice)
        left: Array = self.changed & ~explained
        beside = np.divmod(np.flatnonzero(left & self._mask(dice, CHANGE.shadow_reach)), left.shape[1])
        left[beside] *= ~_is_shaded(self.before[beside], self.after[beside])
        return left | (self._marks & ~explained)

    @cached_property
    def _marks(self) -> Array:
        """A mask of fine, bright strokes on what was plain floor. A black die on black may show no more."""
        old, new = (cv2.cvtColor(each, cv2.COLOR_BGR2GRAY) for each in (self.before, self.after))
        strokes = cv2.morphologyEx(new, cv2.MORPH_TOPHAT, _STROKE)
        grain = cv2.morphologyEx(old, cv2.MORPH_GRADIENT, _STROKE)
        marks: Array = cv2.inRange(cv2.addWeighted(strokes, 1, grain, -2, 0), (CHANGE.faintest_mark,), (255,))
        return marks & ~self.hands

    def _as_die(self, patch: Array, dice: Sequence[Box]) -> Box | None:
        """None for a sliver, for something far larger than a die, and for the place of something that has left."""
        die, (middle, sides, _) = self._die_pixels, cv2.minAreaRect(patch.astype(np.int32))
        box = Box.around(np.divide(middle, self.scale).tolist(), self.die_size, self.die_size)
        least = CHANGE.least_beside if box.among(dice, CHANGE.beside) else CHANGE.least_area
        is_die_sized = CHANGE.widths[0] * die <= min(sides) + 1 and max(sides) <= CHANGE.widths[1] * die
        if len(patch) < least * die**2 or not is_die_sized or self.hands[window(box, 1, self.scale)].any():
            return None
        x, y, width, height = cv2.boundingRect(patch.astype(np.int32))
        place = np.s_[max(y - 2, 0) : y + height + 2, max(x - 2, 0) : x + width + 2]
        return box if _detail(self.after[place]) > CHANGE.sharper * _detail(self.before[place]) else None

    def _mask(self, dice: Sequence[Box], margin: float = CHANGE.margin) -> Array:
        mask = np.zeros(self.after.shape[:2], np.uint8)
        for box in dice:
            # The box with its corners cut off. A die that peeps from behind this one shows most in a corner.
            x, y = (each * self.scale for each in box.centre)
            half = np.array([box.width, box.height]) * self.scale * (0.5 + margin)
            cv2.fillConvexPoly(mask, np.rint(_OCTAGON * half + (x, y) - 0.5).astype(np.int32), (255,))
        return mask

    @property
    def _die_pixels(self) -> float:
        return max(self.die_size * self.scale, 1)


def _reduced(image: Image) -> Image:
    scale = min((CHANGE.pixels / (image.shape[0] * image.shape[1])) ** 0.5, 1)
    return cv2.resize(image, [max(8, round(side * scale)) for side in image.shape[1::-1]])


def _hands(seen: Observation, like: Image) -> Array:
    """A mask of every hand, with a margin for the fingertips that the segmenter misses."""
    cells: Array = (seen.hands.cells | seen.hands.cover) * np.uint8(255)
    reach = round(CHANGE.hand_margin * seen.die_size * cells.shape[1] / seen.image.shape[1])
    cells = cv2.dilate(cells, np.ones((2 * reach + 1,) * 2, np.uint8))
    return cv2.resize(cells, like.shape[1::-1], interpolation=cv2.INTER_NEAREST)


def _not_deep_shadow(before: Image, after: Image, changed: Array) -> Array:
    """The core of a die's own shadow can be black, or tinted by the die. Unlike a dark die, it has no sharp edge."""
    x, y, width, height = cv2.boundingRect(changed)
    if not width:
        return changed
    place, kept = np.s_[y : y + height, x : x + width], changed.copy()
    old, new = (cv2.cvtColor(each[place], cv2.COLOR_BGR2GRAY) for each in (before, after))
    is_darker = cv2.inRange(cv2.subtract(after[place], before[place]), (0, 0, 0), (CHANGE.glow,) * 3) > 0
    is_soft = cv2.morphologyEx(new, cv2.MORPH_GRADIENT, NEIGHBOURS) < cv2.subtract(old, new) // CHANGE.penumbra
    kept[place][is_darker & is_soft] = 0
    return kept


def _is_shaded(before: Array, after: Array) -> Array:
    """Whether each of these pixels is the floor in shade, plus a little glow from a die. Its edge may be sharp."""
    share = np.minimum(((after + 1.0) / (before + 1.0)).min(axis=1, keepdims=True), 1)
    return (after - share * before).max(axis=1) < CHANGE.glow_beside


def _detail(patch: Image) -> float:
    """The mean strength of its edges, in grey levels."""
    return float(cv2.morphologyEx(patch, cv2.MORPH_GRADIENT, NEIGHBOURS).mean())
