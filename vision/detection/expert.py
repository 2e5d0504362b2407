"""A second reading of doubtful faces, by a large network that started from ImageNet."""

from collections.abc import Sequence

import numpy as np

from vision.detection.faces import work_out_values
from vision.detection.labels import NUMERALS, TURNS, Shape, Side
from vision.detection.models import Network, log_softmax
from vision.detection.posing import Prediction
from vision.die import Array
from vision.geometry.crops import FACE_SIDE, FACE_SPANS

VIEWS = range(0, TURNS, 2)
"""The turns at which the expert is shown a face."""
EXPERT_SHARE = 0.6
"""Its share in a face's scores. The rest is the small face network's."""
_SHARES = np.full(Side.COUNT, EXPERT_SHARE)
_SHARES[Side.SHAPE] = 0  # it judges a die's shape no better than the small network does
LEAST_TOP = 0.05
"""The second likeliest top is read too, if it is this likely beside the first."""
_APART = np.abs((np.arange(TURNS) - np.c_[VIEWS] + TURNS // 2) % TURNS - TURNS // 2)
_NEAR = np.where(_APART <= 1, 1, 0.1)
"""The expert learned mostly from upright numerals, so each view has most say about the turns near its own."""
_WEIGHTS = (_NEAR / _NEAR.sum(axis=0))[..., None]


def consult_expert(steadiest: Prediction, looks: Sequence[Prediction], network: Network) -> None:
    """Read the faces that may give the value, and mix that into each look's scores for the same faces."""
    for face in _worth_reading(steadiest):
        scores = expert_scores([steadiest.turned_face(face, turn, FACE_SPANS, FACE_SIDE) for turn in VIEWS], network)
        for look in looks:
            for index in look.sides_like(steadiest.faces[face]):
                look.sides[index] = look.sides[index] * (1 - _SHARES) + scores * _SHARES
    for look in looks:
        work_out_values(look)


def _worth_reading(look: Prediction) -> list[int]:
    """Every side of a d4, or the two likeliest tops."""
    if look.shape is Shape.D4:
        return list(look.sides)
    likeliest = sorted(look.sides, key=look.tops.item, reverse=True)[:2]
    return [face for face in likeliest if look.tops[face] >= LEAST_TOP * look.top_share]


def expert_scores(pictures: Sequence[Array], network: Network) -> Array:
    """A `Side` for each turn, from pictures of one face at each of VIEWS."""
    views = np.array([np.roll(view, turn, axis=0) for view, turn in zip(network(pictures)[0], VIEWS, strict=True)])
    glyphs = log_softmax(views[..., Side.GLYPH].reshape(len(VIEWS), -1)).reshape(len(VIEWS), TURNS, -1)
    # Only numerals have a way up.
    others = glyphs[..., len(NUMERALS) :]
    others[:] = np.logaddexp.reduce(others, axis=1, keepdims=True) - np.log(TURNS)
    views[..., Side.GLYPH] = glyphs
    return (views * _WEIGHTS).sum(axis=0)
