"""Fits the evidence of the dice box's matches, on fresh throws of dice that no network saw."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch

from engine.kinds import Colour, Kind
from vision.detection.detector import Detector
from vision.detection.finding import Proposal
from vision.die import FACES, Array, Image
from vision.geometry.level import ANY_PHOTO, Level
from vision.taught.die import Label, TaughtDie
from vision.taught.learning import picture_of
from vision.taught.matching import FEATURES, WAYS, WEIGHTS_FILE, matches
from vision.taught.picture import LabelSource, Picture
from vision.training.renders import gather_fonts
from vision.training.table_dice import MARGIN, TableDice, Thrown

SEED, TABLES, DICE_A_TABLE = 998, 8, 16
_SHARES_KEPT = 1, 0.6, 0.25
"""Each throw is compared with all of the die's other pictures, and with these shares of them."""
_STRANGERS, _STIFFNESS = 0.4, 0.05


class Case(NamedTuple):
    kind: Kind
    truth: int
    faces: list[int]
    features: list[Array]
    """For each picture that was compared, as are `faces`."""


def _dice(work: Path, effort: float, rng: np.random.Generator) -> Iterator[list[Thrown]]:
    """The throws of each die: up to ten of its faces, and six of those again."""
    for number in range(max(round(TABLES * effort), 1)):
        table = TableDice(gather_fonts(work), DICE_A_TABLE, rng, rng.integers(20, 200, 3).tolist())
        pixels, slant = int(rng.integers(56, 110)), rng.uniform(0.2, 0.6) * (number % 2)
        # Symbols are what the box is for, and a d4 is matched in a way of its own.
        d4s = [each for each in table.dice[DICE_A_TABLE:] if each.design.kind is Kind.D4]
        table.dice = [*table.symbols[: DICE_A_TABLE // 3], *d4s[:2], *table.dice][:DICE_A_TABLE]
        for die, piece in enumerate(table.dice):
            tops = rng.permutation(len(piece.design.faces))[:10].tolist()
            tops += (tops * 2)[:6]
            yield [next(table.throws([(die, top)], table.any_light(), pixels, slant)) for top in tops]


def _picture(detector: Detector, thrown: Thrown, image: Image, level: Level, zoom: float = 1) -> Picture:
    place = Proposal(len(image) / 2, len(image) / 2, len(image) / MARGIN * 0.9 * zoom, 1)
    return picture_of(
        detector, detector.examine(image, [place], level)[0], thrown.kind, thrown.value, LabelSource.LESSON
    )


def _again(detector: Detector, thrown: Thrown, rng: np.random.Generator) -> Picture:
    """The same photo, turned, smaller and dimmer."""
    image, zoom = thrown.picture, rng.uniform(0.65, 1)
    move = cv2.getRotationMatrix2D((len(image) / 2,) * 2, rng.uniform(0, 360), zoom)
    image = cv2.warpAffine(image, move, image.shape[:2], borderMode=cv2.BORDER_REPLICATE)
    return _picture(detector, thrown, cv2.convertScaleAbs(image, alpha=rng.uniform(0.55, 1)), ANY_PHOTO, zoom)


def _cases(detector: Detector, dice: Sequence[list[Thrown]], rng: np.random.Generator) -> Iterator[Case]:
    """Some throws are also compared with a stranger: another die of the same kind."""
    boxed = [(throws, [_picture(detector, x, x.picture, x.level) for x in throws]) for throws in dice]
    for throws, pictures in boxed:
        kind = throws[0].kind
        strangers = [other for (first, *_), other in boxed if first.kind is kind and other is not pictures]
        for probe in [*pictures[:7], *(_again(detector, each, rng) for each in throws[:3])]:
            known = [[x for x in pictures if x is not probe and rng.random() < share] for share in _SHARES_KEPT]
            known += [strangers[rng.integers(len(strangers))]] if strangers and rng.random() < _STRANGERS else []
            for some in filter(None, known):
                die = TaughtDie(Label("die", kind, Colour.WHITE), tuple(some))
                found = matches(probe.view, probe.vectors.marks, [die])
                # Which face is on top is another factor of the confidence.
                ways = np.c_[[probe.top_is_clear, probe.top_is_clear, True]]
                yield Case(kind, probe.value, [each.face for each in found], [each.features * ways for each in found])


def fitted(cases: Sequence[Case]) -> Array:
    """The weights under which the true faces are likeliest, with no help from the general reader.

    Either the top face or the whole die may fail to match, so each must do the job alone.
    """
    priors = torch.tensor([[0.0 if kind is each.kind else -50 for kind, _ in FACES] for each in cases])
    truths = torch.tensor([FACES.index((each.kind, each.truth)) for each in cases])
    places = torch.tensor([row * len(FACES) + face for row, each in enumerate(cases) for face in each.faces])
    features = torch.tensor(np.array([features for each in cases for features in each.features])).float()
    fit = torch.zeros(len(WAYS), len(FEATURES), requires_grad=True)
    optimiser = torch.optim.LBFGS([fit], max_iter=150, line_search_fn="strong_wolfe")

    def weights() -> torch.Tensor:
        """A closer likeness must never be weaker evidence."""
        return torch.cat([fit[:, :1] * 5 - 5, torch.nn.functional.softplus(fit[:, 1:])], 1)

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        evidence = (features * weights()).sum(2) - 50 * (1 - features[..., 0])
        total = _STIFFNESS * fit.square().sum()
        for way in (evidence[:, :-1].amax(1), evidence[:, -1]):
            strongest = torch.full((priors.numel(),), -50.0).scatter_reduce(0, places, way, "amax")
            scores = priors + torch.nn.functional.softplus(strongest).view_as(priors)
            total = total + torch.nn.functional.cross_entropy(scores, truths, reduction="sum")
        total.backward()
        return total

    optimiser.step(loss)
    return weights().detach().double().numpy()


def save_weights(weights: Array, models: Path) -> None:
    named = {
        way: dict(zip(FEATURES, row, strict=True)) for way, row in zip(WAYS, weights.round(3).tolist(), strict=True)
    }
    (models / WEIGHTS_FILE).write_text(json.dumps(named, indent=2) + "\n")


def fit_matching(work: Path, effort: float, models: Path) -> None:
    rng = np.random.default_rng(SEED)
    cases = list(_cases(Detector(models), list(_dice(work, effort, rng)), rng))
    save_weights(fitted(cases), models)
    print(f"fitted the dice box's matching to {len(cases)} readings")
