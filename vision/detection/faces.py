"""Step 3: reads the faces that may be on top."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from vision.detection.labels import (
    FUDGE,
    FUDGE_READINGS,
    GLYPHS,
    ONE_PIP,
    OTHER_GLYPH,
    READINGS,
    TURNS,
    Shape,
    Side,
    glyphs_for,
)
from vision.detection.models import Network, softmax
from vision.detection.posing import SAME_CORNER, Face, Prediction, corners_of
from vision.die import Array
from vision.geometry import crops
from vision.geometry.directions import in_plane

LEAST_TOP = 0.01
"""A face with less chance of being on top is not read."""
_STANDING = 2
"""The log odds that a d20's numeral stands on an edge of its face."""
_BESIDE_FROM, _BESIDE_TO = 0.6, 0.87
"""The cosine between the normals of a d20's neighbouring faces lies between these."""
_PLAIN_SHAPE, _MISREAD = 0.97, 0.1
"""The chance from which a shape needs no more evidence, and the chance that a side face is misread."""
_MOST_SIDES = 3
"""The most faces that are read to settle a shape, or the value of a d4."""
_POSER_TRUST, _POSER_FLOOR, _FACE_TRUST, _FACE_FLOOR = 0.8, 0.002, 0.4, 0.01
"""The power that each network's chance of a shape is raised to, and the least chance that it can give."""
_LEAST_VOTE, _FULL_SUPPORT = 0.002, 0.6
"""The least chance that a d4's side can give a value, and the mean vote from which the sides count as agreed."""
_QUARTER_TURN = 0.25
_FEET = np.exp(3j * math.tau * (np.arange(TURNS) / TURNS + _QUARTER_TURN))  # a numeral's foot at each turn, tripled
_SHAPE_OF = np.array([shape for shape, _ in READINGS])
_D4, _PIPPED = _SHAPE_OF == Shape.D4, _SHAPE_OF == Shape.PIPPED
_D4_VALUES, _PIP_VALUES = int(_D4.sum()), int(_PIPPED.sum())
MEANS = np.zeros((len(GLYPHS), len(READINGS)), np.float32)
"""Which glyphs stand for which readings."""
for _index, (_shape, _value) in enumerate(READINGS[: FUDGE_READINGS.start]):
    MEANS[glyphs_for(_shape, _value), _index] = _shape is not Shape.D4
for _shape in (Shape.D6, Shape.D8):  # with no 9 on the die, its 6 needs no mark
    MEANS[GLYPHS.index("9"), READINGS.index((_shape, 6))] = 1
MEANS[[GLYPHS.index(sign) for sign in FUDGE], FUDGE_READINGS] = np.eye(len(FUDGE))
_ON_SHAPE = np.minimum(MEANS @ (_SHAPE_OF[:, None] == np.arange(len(Shape))), 1)
_ON_SHAPE[OTHER_GLYPH] = _ON_SHAPE[:, Shape.ODD] = 1


def take_count(prediction: Prediction, pips: Array) -> None:
    """Fill in the values from the counter's pips."""
    prediction.values = np.zeros((len(prediction.tops), len(READINGS)))
    is_pipped = prediction.shapes[Shape.PIPPED] / (1 - prediction.shapes[Shape.NO_DIE])
    prediction.values[0, _PIPPED] = pips[:_PIP_VALUES] * is_pipped


def confirm_ones(counted: Sequence[Prediction], network: Network) -> None:
    """In the counter's small crop, a loop of ink can pass for one pip."""
    ones = [each for each in counted if each.values[0, ONE_PIP] > 0.5]
    for each, read in zip(ones, _sides(ones, [[0]] * len(ones), network), strict=True):
        each.values[0, ONE_PIP] *= _glyphs(read[0]) @ MEANS[:, ONE_PIP]


def read_faces(predictions: Sequence[Prediction], network: Network) -> None:
    """Fill in their values, given that each is a die."""
    tops = _sides(predictions, [_worth_reading(each) for each in predictions], network)
    others = [_telling_of_kind(each, read) for each, read in zip(predictions, tops, strict=True)]
    for prediction, read, more in zip(predictions, tops, _sides(predictions, others, network), strict=True):
        prediction.sides = read | more
        work_out_values(prediction)


def work_out_values(prediction: Prediction) -> None:
    """Combine the scores of the faces that have been read with the die's shape."""
    sides, prediction.values = prediction.sides, np.zeros((len(prediction.tops), len(READINGS)))
    if prediction.shape is Shape.D4:
        is_d4 = prediction.shapes[Shape.D4] / prediction.shapes[1:].sum()
        prediction.values[:, _D4] = _d4_values(prediction, sides) * is_d4
        return
    suits = {index: _glyphs(side) @ _ON_SHAPE + _MISREAD for index, side in sides.items() if len(sides) > 1}
    for index, side in sides.items():
        shapes = _shapes(prediction, side) * np.prod([each for key, each in suits.items() if key != index], axis=0)
        glyphs = _glyphs(side, _upright(prediction, prediction.faces[index])[:, None])
        prediction.values[index] = glyphs @ MEANS * shapes[_SHAPE_OF] / shapes[1:].sum()


def _sides(predictions: Sequence[Prediction], wanted: list[list[int]], network: Network) -> list[dict[int, Array]]:
    pictures = [
        unrolled(each, each.faces[index]) for each, faces in zip(predictions, wanted, strict=True) for index in faces
    ]
    sides: Iterator[Array] = iter(network(pictures)[0] if pictures else ())
    return [{index: next(sides) for index in faces} for faces in wanted]


def _glyphs(side: Array, turns: Array | float = 0) -> Array:
    return softmax((side[:, Side.GLYPH] + turns).ravel()).reshape(TURNS, -1).sum(axis=0)


def side_shapes(side: Array) -> Array:
    """The chance of each `Shape`, as judged from one face."""
    return softmax(side[:, Side.SHAPE].mean(axis=0))


def _shapes(prediction: Prediction, side: Array) -> Array:
    """Either network may be sure and wrong about the shape. The poser sees the whole die, so it counts for more."""
    return (prediction.shapes + _POSER_FLOOR) ** _POSER_TRUST * (side_shapes(side) + _FACE_FLOOR) ** _FACE_TRUST


def _telling_of_kind(prediction: Prediction, read: dict[int, Array]) -> list[int]:
    """Where the shape is in doubt, other faces may settle it: a d8 has no 0, and a tens die no 7."""
    shapes = _shapes(prediction, read[max(read, key=lambda index: prediction.tops[index])])[1:]
    is_doubtful = prediction.shape > Shape.PIPPED and shapes.max() < _PLAIN_SHAPE * shapes.sum()
    return [index for index in range(min(len(prediction.faces), _MOST_SIDES)) if is_doubtful and index not in read]


def unrolled(prediction: Prediction, face: Face) -> Array:
    patch = prediction.patch
    return crops.polar_face(patch.pixels, patch.within(face.centre), face.axes * patch.scale)


def _upright(prediction: Prediction, face: Face) -> Array:
    """Log odds for each turn. A d20's numeral stands on an edge, so its neighbours tell a 6 from a 9."""
    if prediction.shape is not Shape.D20:
        return np.zeros(TURNS)
    across = in_plane(face.normal, np.array([0, math.pi / 2])).T @ (1, 1j)
    beside = [each for each in prediction.faces if _BESIDE_FROM < each.normal @ face.normal < _BESIDE_TO]
    edges = sum(each.score * np.exp(3j * np.angle(each.normal @ across)) for each in beside)
    return _STANDING * (_FEET * np.conj(edges)).real / max(sum(each.score for each in beside), 1)


def _worth_reading(prediction: Prediction) -> list[int]:
    if prediction.shape is Shape.D4:
        return list(range(min(len(prediction.faces), _MOST_SIDES)))
    return np.flatnonzero(prediction.tops >= prediction.tops.max() * LEAST_TOP).tolist()


def _d4_values(prediction: Prediction, read: dict[int, Array]) -> Array:
    """For each tip. Every side that meets there shows the value, and they vote by how well they are seen."""
    tips = prediction.pose.ups
    votes, weights = np.zeros((len(read), len(tips), _D4_VALUES + 1)), np.zeros((len(read), len(tips), 1))
    for row, (index, side) in enumerate(read.items()):
        face = prediction.faces[index]
        for tip, corner in np.argwhere(tips @ corners_of(face).T > SAME_CORNER).tolist():
            turn, share = divmod((face.spin / math.tau + corner / 3 + _QUARTER_TURN) * TURNS, 1)
            scores = side[int(turn) % TURNS, Side.D4] * (1 - share) + side[int(turn + 1) % TURNS, Side.D4] * share
            votes[row, tip], weights[row, tip] = softmax(scores), -face.normal[2] * face.score
    weights /= weights.max(axis=0) + 1e-9
    # A side that cannot be read abstains, and a split vote is a weak one.
    values, unread = votes[..., :-1], votes[..., -1:]
    support = (weights * values).sum(axis=0) / weights.sum(axis=0)
    agreed = softmax((weights * np.log(values + unread / _D4_VALUES + _LEAST_VOTE)).sum(axis=0))
    return agreed * np.minimum(support / _FULL_SUPPORT, 1)
