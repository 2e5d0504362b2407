"""Step 4: from several looks at one die to a reading, and whether to trust it."""

from collections.abc import Sequence

import cv2
import numpy as np

from vision.crops import RADII, polar_face
from vision.die import Box, Die, Doubt
from vision.labels import Shape
from vision.reading.colours import name_colour
from vision.reading.faces import READINGS, Look
from vision.reading.finding import HUNCH, Candidate
from vision.reading.posing import Aim, Sighting

SURE_FROM = 0.85
"""The least confidence, averaged over the looks, that the tower accepts."""
SETTLED_FROM = 0.97
"""Looks that are all this confident need no more."""
FLAW_FROM = 0.5
FLAW_DOUBTS = (Doubt.COCKED, Doubt.COVERED, Doubt.STACKED)
CUT_OFF_FROM = 0.025
"""The share of a die's width that may seem to lie beyond the frame. The poser underrates what it cannot see."""
LEAST_OUTLINE = 12
"""Grey levels. One pip with no die to be seen round it may be a speck of dust."""
SMALLEST = 16
LEAST_BELIEF = (0.56, 0.3)
"""The finder's belief times the poser's that makes a thing a die: one that cannot be read, and one that can."""

_LATER_LOOKS = ((135, 1.0), (250, 1.07), (70, 0.95))  # turn and zoom
_SLIGHT_TURNS = (6, -7, 1)


def next_aims(looks: Sequence[Look]) -> list[Aim]:
    """The further crops that this die needs, if any. Each is centred afresh, and turned."""
    last = looks[-1].sighting
    if len(looks) > 2 or _is_settled(looks):
        return []
    # From the side, the top face is the one highest in the picture, so the picture must stay upright.
    off_centre = np.hypot(*(last.top - last.centre)) / last.size
    # But from above, the highest side of a many-sided die can pass for such a top. A turn shows whether it is one.
    may_be_side = len(looks) == 1 and off_centre > 0.25 and last.shape not in (Shape.D4, Shape.D6, Shape.PIPPED)
    aims = [
        Aim(last.centre, last.size * zoom, turn if off_centre < 0.17 or may_be_side else slight)
        for (turn, zoom), slight in zip(_LATER_LOOKS, _SLIGHT_TURNS, strict=True)
    ]
    return aims[:1] if len(looks) == 1 else aims[1:]


def _is_settled(looks: Sequence[Look]) -> bool:
    if all(look.shapes[Shape.NO_DIE] > 0.9 for look in looks):
        return True
    best = int(looks[0].chances.argmax())
    if any(look.chances[best] < SETTLED_FROM or (look.sighting.flaws > FLAW_FROM / 2).any() for look in looks):
        return False
    # Pips get two independent readings from one look: the poser counts them as well.
    shape, value = READINGS[best]
    return len(looks) > 1 or (shape is Shape.PIPPED and looks[0].sighting.pips[value - 1] > 0.8)


def judge(looks: Sequence[Look], heat: float) -> Die | None:
    """None when the looks show no die. `heat` is the finder's belief in it."""
    denials = [float(look.shapes[Shape.NO_DIE]) for look in looks]
    is_die = 1 - sum(denials) / len(looks)
    # An odd die may pass for clutter at some turns. It is better asked about than lost.
    believed = heat * max(is_die, 1 - denials[0])
    chances = np.sum([look.chances for look in looks], axis=0) / len(looks)
    best = int(chances.argmax())
    (shape, value), confidence, first = READINGS[best], min(float(chances[best]), 1), looks[0].sighting
    # Nothing else on a table looks like a clear numeral on a polyhedron.
    plain_numeral = confidence > 0.95 and shape not in (Shape.PIPPED, Shape.D6)
    if is_die < 0.3 or (believed < np.interp(confidence, (0.2, 0.9), LEAST_BELIEF) and not plain_numeral):
        return None
    speck = (shape, value) == (Shape.PIPPED, 1) and outline_contrast(first) < LEAST_OUTLINE
    if speck and confidence < 0.9:
        return None
    box, beyond = clipped(first)
    flaws = np.sum([look.sighting.flaws for look in looks], axis=0) / (FLAW_FROM * len(looks))
    agreed = all(look.chances.argmax() == best for look in looks)
    hunch = shape is Shape.PIPPED and heat <= HUNCH  # six coins in two rows look much like a 6
    # One face of a large die reads as a small die, though the poser finds no die round it.
    bare_face = sum(float(look.sighting.shapes[Shape.NO_DIE]) for look in looks) > len(looks) / 2
    doubt = None
    if beyond > CUT_OFF_FROM:
        doubt = Doubt.CUT_OFF
    elif flaws.max() > 1:
        doubt = FLAW_DOUBTS[flaws.argmax()]
    elif confidence < SURE_FROM or not agreed or box.size < SMALLEST or speck or hunch or bare_face:
        doubt = Doubt.UNREADABLE
    colour, could_be = name_colour(looks[-1].sighting)
    return Die(shape.kind, value, confidence, colour, box, doubt, could_be)


def clipped(sighting: Sighting) -> tuple[Box, float]:
    """The part of the die's box that is in the frame, and the share of its width that is not."""
    x, y, width, height = sighting.box
    rows, columns = sighting.image.shape[:2]
    left, top = min(max(x, 0), columns - 1), min(max(y, 0), rows - 1)
    inside = Box(left, top, max(min(x + width, columns) - left, 1), max(min(y + height, rows) - top, 1))
    return inside, max(-x, -y, x + width - columns, y + height - rows) / sighting.size


def outline_contrast(sighting: Sighting, zoom: float = 1) -> float:
    """How much the picture changes on the way out of the die, or of one `zoom` times its size, in most directions."""
    patch, reach = sighting.patch, sighting.size * zoom * 0.55
    rays = polar_face(patch.pixels, patch.within(sighting.centre), np.eye(2) * reach * patch.scale)
    smooth = cv2.blur(rays[RADII * 3 // 4 :], (5, 3))
    return float(np.median(np.ptp(smooth, axis=0).max(axis=1)))


def wider_views(candidate: Candidate, sighting: Sighting) -> list[Candidate]:
    """A thing that is no die, but has a sharp outline further out, may be the numeral of a flatly lit one."""
    if candidate.heat < 0.44 or sighting.shapes[Shape.NO_DIE] < 0.5:
        return []
    contrast, zoom = max((outline_contrast(sighting, zoom), zoom) for zoom in (1.3, 1.8, 2.5, 3.4))
    x, y = sighting.centre.tolist()
    return [Candidate(x, y, sighting.size * zoom, HUNCH)] if contrast > 4 * LEAST_OUTLINE else []
