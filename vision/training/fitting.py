"""Fits the confidence, on fresh renders and on some of the real dice that the networks never saw."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch

from vision.detection.confidence import (
    CONFIDENCE_FILE,
    FACTORS,
    FEATURES,
    MEMBERS,
    TO_FACES,
    UNFITTED,
    Confidence,
    in_order,
)
from vision.detection.detector import is_reported
from vision.detection.labels import Shape
from vision.detection.overlaps import without_repeats
from vision.die import FACES, Array, Die, Image
from vision.geometry import crops
from vision.geometry.directions import direction_of
from vision.geometry.level import ANY_PHOTO, Level, looking
from vision.photos import load_photo
from vision.reader import Reader
from vision.scoring.labels import LabelledPhoto, load_labels
from vision.scoring.marking import mark_photo
from vision.training.augmentations import AUGMENTATIONS, UNFAIR
from vision.training.records import TILE_DIE, TILE_SIDE, UNKNOWN, save
from vision.training.renders import new_stock, render_sketches, render_tiles

FIT_SETS = ("lurig", "byler")
"""The other sets of the check folder are left to report on."""
SEED = 999
_RENDER_WEIGHT, _FLAWED_WEIGHT = 0.25, 0.12
"""Against a real die. The renders are harder than photos, and far more of them are cocked, covered or stacked."""
SILENT_COST, LOST_COST = 1.3, 1.5
"""A wrong reading counts for this many right ones, and a die for this many things that are none. So the confidence
errs low, and a doubtful thing is asked about sooner than left out."""
_STIFFNESS = 4
"""How hard the fit is drawn to taking the networks at their word. Real misreadings are few."""
_SHADOWS, _SHADOW_STIFFNESS = ("on top", "on top without shadows"), 10
"""These are held harder, since drawn shadows mislead less often than real ones."""
_FITTED = (*FEATURES, *FACTORS)


class Case(NamedTuple):
    features: Array
    is_die: bool
    right: bool
    weight: float


def _candidates(reader: Reader, image: Image, level: Level) -> dict[Die, Array]:
    """The best guess at each thing that the reader examines, whether or not it would report it, with its features."""
    found, things = {}, reader.examine(image, level)
    reader.detector.ask_second_opinions(things, level)
    for evidence in things:
        if die := reader.detector.guess(evidence):
            found[die] = in_order(evidence.features(TO_FACES[:, FACES.index((die.kind, die.value))]))
    return found


def _rendered_cases(reader: Reader, tiles: Array) -> Iterator[Case]:
    """Half are seen under a known level, and half as upright photos. A sketch has no true shadow to go by."""
    for index, tile in enumerate(tiles):
        picture, table, level = tile["picture"], tile["table"], ANY_PHOTO
        if tile["flaws"][1:].min() < 0 or math.hypot(*table) > 1.05:
            continue
        if index % 2 or tile["flaws"][0] == UNKNOWN:
            level = looking(direction_of(table), 6)
        elif math.hypot(*table) > 0.3:
            turn = crops.turned(math.degrees(math.atan2(table[0], -table[1]))) * TILE_SIDE
            picture = crops.warped(
                picture, crops.square_frame(tile["centre"], turn, TILE_SIDE), TILE_SIDE, cv2.BORDER_REFLECT
            )
        shape, is_fair = Shape(int(tile["shape"])), tile["flaws"].max() <= 0
        candidates = _candidates(reader, picture, level)
        # Only the best look at the subject counts. A badly aimed one would teach that clutter is often a die.
        looks = [die for die in candidates if _is_the_subject(die, tile)]
        if die := max(looks, key=lambda die: die.presence + die.clarity, default=None):
            is_die = shape is not Shape.NO_DIE
            right = is_die and is_fair and (die.kind, die.value) == (shape.kind, tile["value"])
            yield Case(candidates[die], is_die, right, _RENDER_WEIGHT if is_fair else _FLAWED_WEIGHT)


def _is_the_subject(die: Die, tile: Array) -> bool:
    return math.dist(die.box.centre, tile["centre"]) < TILE_DIE * 0.25 and die.box.size > TILE_DIE * 0.55


def _photo_cases(photo: LabelledPhoto, candidates: dict[Die, Array], is_fair: bool = True) -> Iterator[Case]:
    """What lies apart from every labelled die is no die. What overlaps one is left to `without_repeats`."""
    marks = mark_photo(
        photo, [die for die in without_repeats(list(filter(is_reported, candidates))) if die in candidates]
    )
    dice = {mark.reading: mark for mark in marks if mark.label and mark.reading}
    for die, features in candidates.items():
        if die in dice:
            yield Case(features, True, is_fair and dice[die].right, 1)
        elif len(dice) == len(photo.dice) and not die.box.among((each.box for each in dice), 0.8):
            yield Case(features, False, False, 1)


def _real_cases(reader: Reader, folder: Path, effort: float) -> Iterator[Case]:
    rng, harder = np.random.default_rng(SEED), [name for name in AUGMENTATIONS if name not in ("as taken", "turned")]
    for photo in load_labels(folder):
        if photo.set not in FIT_SETS or rng.random() > effort:
            continue
        yield from _photo_cases(photo, candidates := _candidates(reader, image := load_photo(photo.path), ANY_PHOTO))
        if len(photo.dice) == 1 and candidates:
            photo = replace(photo, dice=[photo.dice[0].model_copy(update={"box": None})])
            box = max(candidates, key=lambda die: die.presence * die.box.size).box
            for name in rng.choice(harder, 3, replace=False):
                candidates = _candidates(reader, AUGMENTATIONS[name](image, box, rng), ANY_PHOTO)
                yield from _photo_cases(photo, candidates, name not in UNFAIR)


def fitted(cases: list[Case]) -> Confidence:
    features, is_die, right, shares = (torch.tensor(np.array(column, float)) for column in zip(*cases, strict=True))
    start = torch.tensor(np.concatenate([UNFITTED.weights, UNFITTED.biases]))
    fit, count = start.clone().requires_grad_(), len(UNFITTED.weights)
    optimiser = torch.optim.LBFGS([fit], max_iter=300, line_search_fn="strong_wolfe")

    stiffness = torch.tensor([_STIFFNESS * (_SHADOW_STIFFNESS if name in _SHADOWS else 1) for name in _FITTED])

    def weights() -> torch.Tensor:
        """Each keeps its sign: better evidence must never lower the confidence, whatever a few dice suggest."""
        return (fit[:count] * start[:count].sign()).clamp(min=0) * start[:count].sign()

    def surprise(chances: torch.Tensor, truth: torch.Tensor, costs: torch.Tensor) -> torch.Tensor:
        """Labels are not perfect, and one wrong one must not make every reading doubtful."""
        return torch.nn.functional.binary_cross_entropy(chances * 0.997 + 0.001, truth, shares * costs, reduction="sum")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        factors = ((features * weights()) @ torch.tensor(MEMBERS) + fit[count:]).sigmoid()
        total = (
            surprise(factors.prod(1), right, SILENT_COST ** (1 - right))
            + surprise(factors[:, 0], is_die, LOST_COST**is_die)
            + (stiffness * (fit - start).square()).sum()
        )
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
        save(tiles, np.concatenate([traced, render_sketches(work, share, rng)]))
    cases = [*_rendered_cases(reader, np.load(tiles)), *_real_cases(reader, photos, effort)]
    fitted(cases).save(models / CONFIDENCE_FILE)
    print(f"fitted the confidence to {len(cases)} readings, of which {sum(not each.right for each in cases)} are wrong")
