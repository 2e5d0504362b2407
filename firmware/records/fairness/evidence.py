"""What face counts say about a die, however often one looks at them.

The evidence is a likelihood ratio: a mixture of loaded dice against the fair one. For a fair die it is a martingale
with mean 1, so by Ville's inequality it *ever* reaches 1 / RISK with a chance of at most RISK.

Every function takes counts with the faces on the last axis, so that whole simulations run through it at once.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

RISK = 0.04
"""Under the 5% that is promised, so that a modest simulation also shows the promise kept."""
TOLERANCE = 0.5
"""A die is called fair once no face can be off its fair share by this much of that share."""
_ONE_FACE = 0.6
"""The mixture's weight on dice with one odd face. The rest is on dice whose faces all differ."""
_STRENGTHS = (0.7, 6.0, 60.0)
"""The priors, in throws a face: for gross, plain and slight loading."""
_FUTURES = 31


def is_biased(counts: Array) -> Array:
    sides = counts.shape[-1]
    one_face = _log_mean(_one_face_likelihood(counts) - _likelihood(counts, 1 / sides), axis=-1)
    all_faces = _all_faces_likelihood(counts) + counts.sum(axis=-1) * np.log(sides)
    return np.logaddexp(one_face + np.log(_ONE_FACE), all_faces + np.log(1 - _ONE_FACE)) >= -np.log(RISK)


def is_fair(counts: Array) -> Array:
    """Whether every face's interval lies within the tolerance."""
    low, high = (np.array([1 - TOLERANCE, 1 + TOLERANCE]) / counts.shape[-1]).tolist()
    floor, shares = _least_likelihood(counts), _shares(counts)
    ruled_out = (_likelihood(counts, low) < floor) & (_likelihood(counts, high) < floor)
    return (ruled_out & (low < shares) & (shares < high)).all(axis=-1)


def intervals(counts: Array) -> tuple[Array, Array]:
    """Bounds on each face's true chance. They hold for all faces and all looks together.

    An interval that leaves out the fair share is evidence enough for `is_biased`, so the two never disagree.
    """
    floor = _least_likelihood(counts)
    inside = np.stack([_shares(counts)] * 2)
    outside = np.stack([np.zeros(counts.shape), np.ones(counts.shape)])
    for _ in range(30):
        middle = (inside + outside) / 2
        possible = _likelihood(counts, middle.clip(1e-12, 1 - 1e-12)) >= floor
        inside, outside = np.where(possible, middle, inside), np.where(possible, outside, middle)
    return outside[0, ...], outside[1, ...]


def throws_to_verdict(counts: Array) -> int:
    """About how many more throws bring a verdict if the die is fair: the median of some seeded futures."""
    sides = len(counts)
    more = np.unique(np.geomspace(10, 400 * sides + 10 * counts.sum(), 80).astype(int))
    steps = np.random.default_rng(0).multinomial(np.diff(more, prepend=0), [1 / sides] * sides, (_FUTURES, len(more)))
    futures = counts + steps.cumsum(axis=1)
    settled = is_fair(futures) | is_biased(futures)
    settled[:, -1] = True
    return int(np.median(more[settled.argmax(axis=1)]))


def _shares(counts: Array) -> Array:
    return counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1)


def _likelihood(counts: Array, chance: Array | float) -> Array:
    """For each face, the log likelihood of its hits and misses if it has this chance."""
    return counts * np.log(chance) + (counts.sum(axis=-1, keepdims=True) - counts) * np.log1p(-chance)


def _least_likelihood(counts: Array) -> Array:
    """A chance that explains a face's count less well than this is ruled out."""
    return _one_face_likelihood(counts) + np.log(RISK * _ONE_FACE / counts.shape[-1])


def _one_face_likelihood(counts: Array) -> Array:
    """For each face, the log likelihood of its hits and misses under beta priors about its fair share."""
    sides, throws = counts.shape[-1], counts.sum(axis=-1, keepdims=True)
    by_prior = [
        _log_rising(each, counts) + _log_rising(each * (sides - 1), throws - counts) - _log_rising(each * sides, throws)
        for each in _STRENGTHS
    ]
    return _log_mean(np.array(by_prior), axis=0)


def _all_faces_likelihood(counts: Array) -> Array:
    """The log likelihood of the throws under Dirichlet priors."""
    sides, throws = counts.shape[-1], counts.sum(axis=-1)
    by_prior = [_log_rising(each, counts).sum(axis=-1) - _log_rising(each * sides, throws) for each in _STRENGTHS]
    return _log_mean(np.array(by_prior), axis=0)


def _log_rising(start: float, lengths: Array) -> Array:
    """log(start * (start + 1) * ...), for products of each length."""
    return np.append(0, np.log(start + np.arange(lengths.max())).cumsum())[lengths]


def _log_mean(logs: Array, axis: int) -> Array:
    top = logs.max(axis=axis)
    return top + np.log(np.exp(logs - np.expand_dims(top, axis)).mean(axis=axis))
