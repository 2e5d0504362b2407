"""The classes that the networks choose between, and the layout of their outputs. Training and reading share these."""

from enum import IntEnum

import numpy as np

from engine.kinds import Kind


class Shape(IntEnum):
    """What a crop shows."""

    NO_DIE = 0
    D4 = 1
    D6 = 2
    PIPPED = 3
    D8 = 4
    D10 = 5
    D100 = 6
    D12 = 7
    D20 = 8
    ODD = 9
    """A die of no usual shape."""
    CRYSTAL = 10
    """A long d4, which is read on its top face."""

    @property
    def kind(self) -> Kind:
        if self is Shape.CRYSTAL:
            return Kind.D4
        return Kind.D6 if self in (Shape.NO_DIE, Shape.PIPPED, Shape.ODD) else Kind[self.name]


NUMERALS = [*map(str, range(21)), "00", *map(str, range(30, 100, 10))]
PIPS = [f"{count} pips" for count in range(1, 7)]
FUDGE = ["minus", "blank", "plus"]
GLYPHS = [*NUMERALS, *PIPS, *FUDGE, "other"]
"""What a face can show. `other` is a logo, a letter, a face that is partly hidden, or no face at all."""
OTHER_GLYPH = len(GLYPHS) - 1
CHARACTERS = ["", *"0123456789", *"OoQDIl|!i/SsZzBbgq", *" .,_-'", *"ACEFGHJKLMNPRTUVWXY+*#&@()<>=?"]
"""What the text recogniser chooses between at each step along a line. The first is the blank between characters."""
TURNS = 16
"""The face network gives a score to each glyph at each of this many turns."""


def glyphs_for(shape: Shape, value: int) -> list[int]:
    """The glyphs that can mean `value` on a die of this shape."""
    if shape is Shape.PIPPED:
        texts = [PIPS[value - 1]]
    elif shape is Shape.D100:
        texts = [f"{value:02}"]
    else:
        texts = ["0", "10"] if (shape, value) == (Shape.D10, 10) else [str(value)]
    return [GLYPHS.index(text) for text in texts]


READINGS: list[tuple[Shape, int]] = [
    *((shape, value) for shape in Shape if shape not in (Shape.NO_DIE, Shape.ODD) for value in shape.kind.faces),
    *((Shape.D6, sign) for sign in (-1, 0, 1)),
]
"""Everything that a die can be read as. The last are a Fudge die's faces."""
FUDGE_READINGS = slice(-len(FUDGE), None)
ONE_PIP = READINGS.index((Shape.PIPPED, 1))

CUE_RINGS = 5
_WAYS = np.arange(TURNS) * 2 * np.pi / TURNS
CUE_TILTS = np.array(
    [(tilt * np.sin(way), -tilt * np.cos(way)) for way in _WAYS for tilt in np.linspace(0.08, 1.16, CUE_RINGS)],
    np.float32,
)
CUE_WIDTH, CUE_GAIN = 0.16, 4
"""The leveller scores these tilts as the way up. Any other is scored by a Gaussian blend, this wide. Times the
gain, a score is the log of a likelihood."""


class Whole:
    """What the counter and the poser both say of a crop. Lengths are in crop widths, from its middle."""

    SHAPE = slice(0, 11)
    CENTRE = slice(11, 13)
    LOG_SIZE = 13
    EDGES = slice(14, 18)  # left, top, right, bottom
    FLAWS = slice(18, 21)  # leaning, covered, stacked
    COUNT = 21


class Facet:
    """One face of a die, in a crop."""

    SCORE = 0
    OFFSET = slice(1, 3)  # in cells from its cell of the poser's map, or from the middle of the counter's crop
    TILT = slice(3, 5)
    STRETCH = slice(5, 8)  # see crops.stretch_of
    SPIN = slice(8, 10)  # where its corners point: the cosine and sine of that angle times their number
    COUNT = 10
    COLD = 3  # taken from the score before the sigmoid, so that an untrained network finds nothing


PIP_CLASSES = 7
"""1 to 6, then anything else."""


class Side:
    """What the face network says at each turn."""

    GLYPH = slice(0, len(GLYPHS))
    SHAPE = slice(GLYPH.stop, GLYPH.stop + len(Shape))
    D4 = slice(SHAPE.stop, SHAPE.stop + 5)  # a d4's value were its tip this way: 1 to 4, then anything else
    COUNT = D4.stop


class Spot:
    """Channels of the finder's map."""

    SCORE = 0
    OFFSET = slice(1, 3)  # to the die's centre, in its own sizes
    LOG_SIZE = 3  # in cells
    COUNT = 4
    COLD = 4


class Layer(IntEnum):
    """Channels of the segmenter's map. The first two are masks, and the others peak at the middles of dice."""

    HAND = 0
    """With whatever it holds."""
    GHOST = 1
    """The background has a hand in it, which has gone."""
    MOVING = 2
    ARRIVED = 3
    """It lies as it did in the last frame, and is not in the background."""
    DIE = 4
