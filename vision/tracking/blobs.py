"""Splits the foreground into hands and small things. Shadows are neither."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from vision.die import Array, Image
from vision.tracking.foreground import BROAD, NEIGHBOURS, SPECK, beyond_shading, both, edges, unlike_any_shadow

ARM_AREA, HAND_AREA = 3.5, 9
"""In dice: the least area of a hand that reaches in over the frame's edge, and of any other."""
MOST_BLOBS = 40


@dataclass(frozen=True, eq=False)
class Blob:
    shape: Array
    is_large: bool
    at_edge: bool
    centre: tuple[float, float]
    changed: Array

    @cached_property
    def mask(self) -> Array:
        """With a margin."""
        return cv2.dilate(self.shape, NEIGHBOURS if self.is_large else BROAD)

    @cached_property
    def area(self) -> int:
        return cv2.countNonZero(self.mask)

    @cached_property
    def surround(self) -> Array:
        return cv2.dilate(self.mask, NEIGHBOURS) & ~self.mask

    @cached_property
    def in_shadow(self) -> bool:
        return both(self.surround, self.changed) > 0.35 * cv2.countNonZero(self.surround)

    def overlap(self, mask: Array) -> int:
        return both(self.mask, mask)

    def edges_gained(self, before: Image, now: Image) -> float:
        """From -1, where something has gone and left a ghost, to 1, where something has come."""
        x, y, width, height = cv2.boundingRect(self.mask)
        where, before, now = (each[y : y + height, x : x + width] for each in (self.mask, before, now))
        if self.is_large:  # only its outline counts, and not the grain of what it hides
            where = cv2.morphologyEx(self.shape, cv2.MORPH_GRADIENT, NEIGHBOURS)[y : y + height, x : x + width]
            before, now = cv2.blur(before, (5, 5)), cv2.blur(now, (5, 5))
        old, new = edges(before), edges(now)
        gained, lost = (cv2.mean(cv2.subtract(*pair), where)[0] for pair in ((new, old), (old, new)))
        return (gained - lost) / (gained + lost + 1)


def blobs_in(background: Image, now: Image, changed: Array, die_width: float) -> list[Blob]:
    """The large ones come first."""
    if cv2.countNonZero(changed) < SPECK:
        return []
    solid = beyond_shading(background, now, changed)
    joined = cv2.morphologyEx(solid, cv2.MORPH_CLOSE, BROAD)
    height, width = changed.shape
    large, small = [], []
    outlines = cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    for outline in sorted(outlines, key=len, reverse=True)[:MOST_BLOBS]:
        x, y, w, h = cv2.boundingRect(outline)
        inset, centre = min(x, y, width - x - w, height - y - h), (x + w / 2, y + h / 2)
        if w * h < SPECK:
            continue
        least = (ARM_AREA if inset < 4 else HAND_AREA) * die_width**2
        shape = cv2.drawContours(np.zeros_like(changed), [outline], 0, (255,), cv2.FILLED)
        if w * h > least:
            # A hand of the table's own hue is solid only along its edges.
            hull = cv2.fillConvexPoly(np.zeros_like(changed), cv2.convexHull(outline), (255,))
            whole = cv2.morphologyEx(shape | (hull & changed), cv2.MORPH_OPEN, NEIGHBOURS)
            if cv2.countNonZero(whole) > least:
                large.append(Blob(cv2.bitwise_or(whole, shape), True, inset <= 0, centre, changed))
                continue
        if both(shape, solid) >= SPECK:
            small.append(Blob(shape, False, inset <= 0, centre, changed))
    small = [each for each in small if not any(big.shape[int(each.centre[1]), int(each.centre[0])] for big in large)]
    if any(each.in_shadow for each in small):  # a shadow's own edge is sharp in places
        bodies = unlike_any_shadow(background, now)
        small = [each for each in small if not each.in_shadow or each.overlap(bodies) > max(SPECK, die_width)]
    return large + small
