"""What a die's shadow and shading say about which way is up."""

from collections.abc import Sequence

import numpy as np

from vision.detection.labels import CUE_GAIN, CUE_TILTS, CUE_WIDTH, TURNS
from vision.detection.models import Network, softmax
from vision.detection.posing import Prediction
from vision.die import Array
from vision.geometry.crops import ANGLES
from vision.geometry.directions import tilt_of

CUE_TRUST = 0.5
"""Real light misleads more often than the renders' does."""
CUE_LIMIT = 5.5
"""The most that shadow and shading can say for or against a way up, as a log of odds."""


def read_cues(predictions: Sequence[Prediction], network: Network) -> Array:
    """For each die, a score for each of CUE_TILTS. It is the mean of a look and its mirror image."""
    pictures = np.array([each.patch.surroundings(each.centre, each.size) for each in predictions])
    straight, mirrored = np.split(network(np.concatenate([pictures, pictures[:, :, -np.arange(ANGLES)]]))[0], 2)
    return (straight + mirrored[:, -np.arange(TURNS)]).reshape(len(pictures), -1) / 2


def heed_cues(look: Prediction, cues: Array) -> None:
    """Give it the odds of each of its ups, against the one that suits both the cues and an ordinary camera best."""
    tilts = tilt_of(look.pose.ups)
    scores = softmax(((tilts[:, None] - CUE_TILTS) ** 2).sum(axis=2) / (-2 * CUE_WIDTH**2)) @ cues
    scores *= CUE_GAIN * CUE_TRUST
    best = scores[(scores - 3 * (tilts**2).sum(axis=1)).argmax()]
    look.pose.odds = look.pose.odds * np.exp(np.clip(scores - best, -CUE_LIMIT, CUE_LIMIT))
