"""Finds things in the tray that could hide a die. The tracker knows hands, but not a card or a cup."""

from collections.abc import Sequence

import cv2
import numpy as np

from vision.die import Box, Image
from vision.tracking.throw import Tray
from vision.tray.outline import tray_mask

WIDTH = 160
"""Of the pictures that are compared, in pixels."""
_CHANGED_FROM = 25  # grey levels, in any colour
_SMALLEST_COVER = 1.2  # dice
_NEW_SCENE_FROM = 1 / 3  # of the tray


def thumbnail(image: Image) -> Image:
    return cv2.resize(image, (WIDTH, max(1, WIDTH * image.shape[0] // image.shape[1])), interpolation=cv2.INTER_AREA)


def has_cover(
    image: Image, earlier: Image, tray: Tray | None, dice: Sequence[Box], landed: Sequence[Box], die_size: float
) -> bool:
    """Whether something wider than a die has come since the `earlier` thumbnail. A change of light does not count.

    A cover is propped up by the die under it, so a patch on which a thrown die has `landed` flat is the tray's floor.
    """
    now, scale = thumbnail(image), WIDTH / image.shape[1]
    if now.shape != earlier.shape:
        return not landed
    inside = tray_mask(tray, now) > 0 if tray else np.ones(now.shape[:2], bool)
    light = (np.median(now[inside]) + 1) / (np.median(earlier[inside]) + 1)
    if not 0.5 < light < 2:
        return not landed
    then = earlier * light
    # A place that now looks like the floor has only lost what lay there.
    changed = inside & _differs(now, then) & _differs(now, np.median(then[inside], axis=0))
    for box in dice:
        changed[window(box, 1, scale)] = False
    reach = max(3, round(_SMALLEST_COVER * die_size * scale)) | 1
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (reach, reach))
    wide = cv2.morphologyEx(changed.astype(np.uint8), cv2.MORPH_OPEN, disc, borderValue=0)
    count, patches = cv2.connectedComponents(changed.astype(np.uint8))
    floors = {patch for patch in range(1, count if landed else 0) if _surrounds(patches == patch, landed, scale)}
    if np.isin(patches, list(floors)).sum() > _NEW_SCENE_FROM * inside.sum():
        return False
    return bool(set(np.unique(patches[wide > 0])) - floors)


def is_hidden(image: Image, earlier: Image | None, box: Box) -> bool:
    """Whether this one place looks neither as it did in the `earlier` thumbnail, nor like the tray's floor."""
    place, (height, width) = image[window(box, 1)], image.shape[:2]
    if not place.size:
        return False
    bare = [image[::8, ::8], image[height // 4 : -height // 4 : 4, width // 4 : -width // 4 : 4]]
    if earlier is not None:
        bare.append(earlier[window(box, 1, WIDTH / width)])
    return all(_differs(_colour(place), _colour(each)) for each in bare if each.size)


def window(box: Box, times: float, scale: float = 1) -> tuple[slice, slice]:
    """The rows and columns of a square round a die, `times` as wide as it is."""
    (x, y), reach = box.centre, box.size * times / 2
    rows, columns = (slice(*(max(round(scale * end), 0) for end in (at - reach, at + reach))) for at in (y, x))
    return rows, columns


def _surrounds(patch: Image, dice: Sequence[Box], scale: float) -> bool:
    def share(box: Box) -> float:
        outer, inner = patch[window(box, 2, scale)], patch[window(box, 1, scale)]
        return outer.sum() / max(outer.size - inner.size, 1)

    return any(share(box) > 0.75 for box in dice)


def _differs(colours: Image, others: Image) -> Image:
    return np.abs(colours.astype(float) - others).max(axis=-1) > _CHANGED_FROM


def _colour(patch: Image) -> Image:
    return np.median(patch.reshape(-1, 3), axis=0)
