"""Draws readings on a photo, and puts them into words."""

from collections.abc import Sequence

import cv2

from vision.die import Die, Image

_SURE, _UNSURE = (90, 220, 60), (0, 170, 255)


def caption(die: Die) -> str:
    return f"{die.kind} {die.value}" + ("" if die.sure else f"? {die.doubt}")


def annotated(image: Image, dice: Sequence[Die]) -> Image:
    drawn = image.copy()
    for die in dice:
        (x, y, width, height), colour = die.box, _SURE if die.sure else _UNSURE
        scale = max(die.box.size / 150, 0.4)
        thickness = max(round(scale * 2), 1)
        cv2.rectangle(drawn, (x, y), (x + width, y + height), colour, thickness)
        (long, tall), drop = cv2.getTextSize(caption(die), cv2.FONT_HERSHEY_SIMPLEX, scale, thickness)
        left, foot = max(min(x, drawn.shape[1] - long), 0), max(y, tall + 2 * drop)
        cv2.rectangle(drawn, (left, foot - tall - 2 * drop), (left + long, foot), colour, -1)
        cv2.putText(
            drawn, caption(die), (left, foot - drop), cv2.FONT_HERSHEY_SIMPLEX, scale, (0, 0, 0), thickness, cv2.LINE_AA
        )
    return drawn
