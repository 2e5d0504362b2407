"""Draws readings on a photo, and puts them into words."""

from collections.abc import Sequence

import cv2

from vision.die import Die, Image

_SURE, _UNSURE = (90, 220, 60), (0, 170, 255)
_PHONE_PIXELS = 400
"""A photo is shown about this large, so that labels at a scale of 1 are some 20 pixels high."""


def caption(die: Die) -> str:
    return f"{die.kind} {die.value}" + ("" if die.sure else f"? {die.doubt}")


def annotated(image: Image, dice: Sequence[Die], labels: Sequence[str] = ()) -> Image:
    """With `labels`, each die has its own in place of its caption, large enough to read on a phone."""
    drawn = image.copy()
    for die, label in zip(dice, labels or map(caption, dice), strict=True):
        (x, y, width, height), colour = die.box, _SURE if die.sure else _UNSURE
        scale = max(die.box.size / 150, max(image.shape) / _PHONE_PIXELS if labels else 0.4)
        thickness = max(round(scale * 2), 1)
        cv2.rectangle(drawn, (x, y), (x + width, y + height), colour, thickness)
        (long, tall), drop = cv2.getTextSize(label, cv2.FONT_HERSHEY_SIMPLEX, scale, thickness)
        left, foot = max(min(x, drawn.shape[1] - long), 0), max(y, tall + 2 * drop)
        cv2.rectangle(drawn, (left, foot - tall - 2 * drop), (left + long, foot), colour, -1)
        cv2.putText(
            drawn, label, (left, foot - drop), cv2.FONT_HERSHEY_SIMPLEX, scale, (0, 0, 0), thickness, cv2.LINE_AA
        )
    return drawn
