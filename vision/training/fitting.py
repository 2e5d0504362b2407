"""Fits the confidence, on fresh renders and on some of the real dice that the networks never saw."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch

from vision.detection.confidence import CONFIDENCE_FILE, MEMBERS, TO_FACES, UNFITTED, Confidence
from vision.detection.labels import Shape
from vision.detection.overlaps import without_repeats
from vision.die import FACES, Array, Die, Image
from vision.geometry import crops
from vision.geometry.directions import direction_of
from vision.geometry.level import ANY_PHOTO, Level, looking
from vision.photos import load_photo
from vision.reader import Reader
from vision.scoring.labels import load_labels
from vision.scoring.marking import mark_photo
from vision.training.hardships import HARDSHIPS, UNFAIR
from vision.training.records import TILE_DIE, TILE_SIDE, UNKNOWN, save
from vision.training.renders import new_stock, render_sketches, render_tiles

FIT_SETS = ("lurig", "byler")
"""The other sets of the check folder are left to report on."""
SEED = 999
_RENDER_WEIGHT = 0.25
_STIFFNESS = 4
"""How hard the fit is drawn to taking the networks at their word. Real misreadings are few."""


class Case(NamedTuple):
    features: Array
    right: bool
    weight: float


def _readings(reader: Reader, image: Image, level: Level) -> dict[Die, Array]:
    """The dice that the reader would report, with their features."""
    found = {}
    for evidence in reader.detector.examine(image, reader.proposals(image), level):
        if die := reader.detector.judge(evidence):
            found[die] = evidence.features(TO_FACES[:, FACES.index((die.kind, die.value))])
    return {die: found[die] for die in without_repeats(list(found)) if die in found}


def _rendered_cases(reader: Reader, tiles: Array) -> Iterator[Case]:
    """Half are seen under a known level, and half as upright photos. A sketch has no true shadow to go by."""
    for index, tile in enumerate(tiles):
        picture, table, level = tile["picture"], tile["table"], ANY_PHOTO
        if tile["flaws"][1] < 0 or math.hypot(*table) > 1.05:
            continue
        if index % 2 or tile["flaws"][0] == UNKNOWN:
            level = looking(direction_of(table), 6)
        elif math.hypot(*table) > 0.3:
            turn = crops.turned(math.degrees(math.atan2(table[0], -table[1]))) * TILE_SIDE
            picture = crops.warped(
                picture, crops.square_frame(tile["centre"], turn, TILE_SIDE), TILE_SIDE, cv2.BORDER_REFLECT
            )
        shape = Shape(int(tile["shape"]))
        for die, features in _readings(reader, picture, level).items():
            if math.dist(die.box.centre, tile["centre"]) < TILE_DIE * 0.25 and die.box.size > TILE_DIE * 0.4:
                fair = shape is not Shape.NO_DIE and tile["flaws"].max() <= 0
                yield Case(features, fair and (die.kind, die.value) == (shape.kind, tile["value"]), _RENDER_WEIGHT)


def _real_cases(reader: Reader, folder: Path, effort: float) -> Iterator[Case]:
    rng = np.random.default_rng(SEED)
    for photo in load_labels(folder):
        if photo.set not in FIT_SETS or rng.random() > effort:
            continue
        image = load_photo(photo.path)
        versions = [(_readings(reader, image, ANY_PHOTO), True)]
        if len(photo.dice) == len(versions[0][0]) == 1:
            photo, (die,) = replace(photo, dice=[photo.dice[0].model_copy(update={"box": None})]), versions[0][0]
            for name in rng.choice(
                [name for name in HARDSHIPS if name not in ("as taken", "turned")], 3, replace=False
            ):
                versions.append(
                    (_readings(reader, HARDSHIPS[name](image, die.box, rng), ANY_PHOTO), name not in UNFAIR)
                )
        for readings, fair in versions:
            for mark in mark_photo(photo, list(readings)):
                if mark.reading:
                    yield Case(readings[mark.reading], fair and mark.right, 1)


def fitted(cases: list[Case]) -> Confidence:
    features, right, shares = (torch.tensor(np.array(column, float)) for column in zip(*cases, strict=True))
    start = torch.tensor(np.concatenate([UNFITTED.weights, UNFITTED.biases]))
    fit, count = start.clone().requires_grad_(), len(UNFITTED.weights)
    optimiser = torch.optim.LBFGS([fit], max_iter=300, line_search_fn="strong_wolfe")

    def weights() -> torch.Tensor:
        """Each keeps its sign: better evidence must never lower the confidence, whatever a few dice suggest."""
        return (fit[:count] * start[:count].sign()).clamp(min=0) * start[:count].sign()

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        chances = ((features * weights()) @ torch.tensor(MEMBERS) + fit[count:]).sigmoid().prod(1)
        # Labels are not perfect, and one wrong one must not make every reading doubtful.
        surprise = torch.nn.functional.binary_cross_entropy(chances * 0.997 + 0.001, right, shares, reduction="sum")
        total = surprise + _STIFFNESS * (fit - start).square().sum()
        total.backward()
        return total

    optimiser.step(loss)
    return Confidence(weights().detach().numpy(), fit[count:].detach().numpy())


def fit_confidence(work: Path, photos: Path, effort: float, models: Path) -> None:
    UNFITTED.save(models / CONFIDENCE_FILE)
    reader = Reader(models=models)
    if not (tiles := work / "fresh-tiles.npy").exists():
        rng, share = np.random.default_rng(SEED), min(effort, 1)
        traced = render_tiles(new_stock(work, share, rng), share, rng)
        save(tiles, np.concatenate([traced, render_sketches(work, share / 2, rng)]))
    cases = [*_rendered_cases(reader, np.load(tiles)), *_real_cases(reader, photos, effort)]
    fitted(cases).save(models / CONFIDENCE_FILE)
    print(f"fitted the confidence to {len(cases)} readings, of which {sum(not each.right for each in cases)} are wrong")
