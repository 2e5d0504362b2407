"""Turns stored tiles and scenes into batches: freshly jittered crops, and their labels in the crop's own frame."""

import math
from functools import cache

import cv2
import numpy as np
import torch
from torch import Tensor

from vision.detection.labels import TURNS, Shape
from vision.detection.segmenting import differences
from vision.die import Image
from vision.geometry import crops
from vision.training.colour_jitter import jittered
from vision.training.pool import Named
from vision.training.records import SCENE_SIDE, TILE_DIE, TILE_SIDE

_POLAR, _SURROUNDINGS = torch.from_numpy(crops.POLAR), torch.from_numpy(crops.SURROUNDINGS)
EXPERT_TURNS = torch.tensor([0.28, 0.21, 0.035, *[0.018] * 5, 0.05, *[0.018] * 5, 0.035, 0.21])
"""How often the expert is shown a numeral at each turn."""


def _uniform(*shape: int) -> Tensor:
    return torch.rand(shape)


def _normal(*shape: int) -> Tensor:
    return torch.randn(shape)


@cache
def lattice(side: int) -> Tensor:
    """The x and y of each cell of a square, from its middle."""
    steps = torch.arange(side) - (side - 1) / 2
    return torch.stack(torch.meshgrid(steps, steps, indexing="xy"), -1)


def _matrices(a: Tensor, b: Tensor, c: Tensor, d: Tensor) -> Tensor:
    return torch.stack([a, b, c, d], -1).unflatten(-1, (2, 2))


def applied(matrices: Tensor, points: Tensor) -> Tensor:
    """Each sample's 2 by 2 matrix, on each of its points."""
    return (points.flatten(1).unflatten(1, (-1, 2)) @ matrices.mT).view(points.shape)


def turns(angles: Tensor, mirror: Tensor | float = 1) -> Tensor:
    return _matrices(angles.cos() * mirror, -angles.sin(), angles.sin() * mirror, angles.cos())


def squashes(scale: Tensor, skew: Tensor) -> Tensor:
    along, across = _normal(2, len(skew)) * skew
    return _matrices(1 + along, across, across, 1 - along) * (_normal(len(skew)) * scale).exp()[:, None, None]


def sampled(pictures: Tensor, points: Tensor) -> list[Image]:
    return [
        cv2.remap(picture, grid, None, cv2.INTER_LINEAR, borderValue=crops.BEYOND)  # type: ignore[call-overload]
        for picture, grid in zip(pictures.numpy(), points.contiguous().numpy(), strict=True)
    ]


def _cut_short(pictures: Tensor, share: float) -> Tensor:
    """Now and then the photo ends just beyond the die."""
    margins = (
        ((TILE_SIDE / 2 - (0.5 + _uniform(len(pictures), 4) * _uniform(len(pictures), 1)) * TILE_DIE).clamp(min=0))
        .int()
        .tolist()
    )
    for picture, (top, bottom, left, right), chance in zip(
        pictures.numpy(), margins, _uniform(len(pictures)), strict=True
    ):
        if chance < share:
            picture[:top] = picture[TILE_SIDE - bottom :] = crops.BEYOND[0]
            picture[:, :left] = picture[:, TILE_SIDE - right :] = crops.BEYOND[0]
    return pictures


def any_turns(count: int) -> Tensor:
    return turns(_uniform(count) * (2 * math.pi), torch.where(_uniform(count) < 0.3, -1.0, 1.0))


def spread(linear: Tensor, grid: Tensor, middles: Tensor) -> Tensor:
    return applied(linear, grid[None].expand(len(linear), -1, -1, -1)) + middles[:, None, None]


def finder_batch(scenes: Named) -> Named:
    count, middle = len(scenes["dice"]), (SCENE_SIDE - 1) / 2
    turn = turns((_uniform(count) * 4).floor() * (math.pi / 2), _normal(count).sign())
    # Enlarged a little, and cut short with its edge repeated, as the reader pads a frame.
    zoom = (_uniform(count) * 0.25).exp() ** (_uniform(count) < 0.5)
    linear = turn @ squashes(torch.zeros(count), 0.08 * (_uniform(count) < 0.15)) / zoom[:, None, None]
    reach = middle - _uniform(count, 2) * 36 * (_uniform(count, 1) < 0.25)
    grid = lattice(SCENE_SIDE).clamp(-reach[:, None, None], reach[:, None, None])
    picture = sampled(scenes["picture"], (applied(linear, grid) + middle).clamp(0, SCENE_SIDE - 1))
    centres, sizes = applied(linear.inverse(), scenes["dice"][..., :2] - middle), scenes["dice"][..., 2] * zoom[:, None]
    is_plain = (centres.abs() < reach[:, None]).all(-1) & (sizes < 90)
    return {"picture": jittered(picture, 0.02), "centres": centres, "sizes": torch.where(is_plain, sizes, -sizes.abs())}


def segmenter_batch(moments: Named) -> Named:
    pictures, maps = [], []
    labels = torch.cat([moments["targets"], moments["weights"]], -1).numpy()
    for picture, label, chances in zip(
        moments["picture"].numpy(), labels, _uniform(len(labels), 4).tolist(), strict=True
    ):
        order = torch.randperm(3).tolist() if chances[0] < 0.25 else [0, 1, 2]
        channels = cv2.split(picture)
        picture = differences(*(cv2.merge([channels[first + each] for each in order]) for first in (0, 3, 6)))
        if chances[1] < 0.5:
            picture, label = picture.swapaxes(0, 1), label.swapaxes(0, 1)
        for axis in (axis for axis in (0, 1) if chances[2 + axis] < 0.5):
            picture, label = cv2.flip(picture, axis), cv2.flip(label, axis)
        pictures.append(picture)
        maps.append(label)
    targets, weights = torch.from_numpy(np.array(maps)).chunk(2, -1)
    return {"picture": torch.from_numpy(np.array(pictures)), "targets": targets, "weights": weights}


def _die_batch(tiles: Named, side: int, margin: float, slip: float, stretched: float) -> tuple[list[Image], Named]:
    """Lengths are in crop widths from the crop's middle. `stretched` is the share with the wrong aspect ratio."""
    count = len(tiles["shape"])
    loose = torch.where(_uniform(count) < 0.2, 2.0, 1.0) * slip
    turn = any_turns(count)
    skew = torch.where(_uniform(count) < stretched, 0.08, 0.018)
    linear = turn @ squashes(loose * 2, skew) * (tiles["size"] * margin)[:, None, None]
    middle = tiles["centre"] + _normal(count, 2) * (loose * tiles["size"])[:, None]
    a, b, c, d = linear.flatten(1).T
    inverse = _matrices(d, -b, -c, a) / (a * d - b * c)[:, None, None]
    hull = applied(inverse, tiles["hull"] - middle[:, None])
    log_size = (tiles["size"] / (a * d - b * c).abs().sqrt()).log()
    pictures = sampled(_cut_short(tiles["picture"], 0.2), spread(linear / side, lattice(side), middle))
    return pictures, tiles | {
        "outline": torch.cat(
            [applied(inverse, tiles["centre"] - middle), log_size[:, None], hull.amin(1), hull.amax(1)], 1
        ),
        "centres": applied(inverse, tiles["centres"] - middle[:, None]),
        "axes": applied(inverse, tiles["axes"].mT).mT,
        "corners": applied(inverse, tiles["corners"]),
        "tilts": applied(turn.mT, tiles["tilts"]),
    }


def counter_batch(tiles: Named) -> Named:
    pictures, batch = _die_batch(tiles, crops.COUNT_SIDE * 2, crops.COUNT_MARGIN, 0.055, 0.2)
    return batch | {"picture": jittered([crops.halved(each) for each in pictures], 0.02)}


def poser_batch(tiles: Named) -> Named:
    pictures, batch = _die_batch(tiles, crops.POSE_SIDE, crops.POSE_MARGIN, 0.03, 0.03)
    return batch | {"picture": jittered(pictures)}


def leveller_batch(tiles: Named) -> Named:
    count = len(tiles["shape"])
    turn, slip = any_turns(count), torch.full((count,), 0.015)
    linear = turn @ squashes(slip * 2, slip) * tiles["size"][:, None, None]
    points = spread(linear, _SURROUNDINGS, tiles["centre"] + _normal(count, 2) * (slip * tiles["size"])[:, None])
    pictures = [crops.halved(each) for each in sampled(_cut_short(tiles["picture"], 0.5), points)]
    return tiles | {"picture": jittered(pictures), "ups": applied(turn.mT, tiles["ups"])}


def face_batch(tiles: Named) -> Named:
    return _face_batch(tiles, _POLAR, _uniform(len(tiles["shape"])) * (2 * math.pi), 0.018)


def expert_batch(tiles: Named) -> Named:
    """Any corner of a d4's side may be the one that is up."""
    count = len(tiles["shape"])
    turn = torch.multinomial(EXPERT_TURNS, count, replacement=True) + _uniform(count) - 0.5
    corner = torch.randint(3, (count,)) * (tiles["shape"] == Shape.D4)
    grid = lattice(crops.FACE_SIDE) * (crops.FACE_SPANS / crops.FACE_SIDE)
    return _face_batch(tiles, grid, (turn / TURNS + corner / 3) * (2 * math.pi), 0.034)


def _face_batch(tiles: Named, grid: Tensor, turn: Tensor, miss: float) -> Named:
    """`grid` and the poser's usual `miss` are in spans, and `turn` is in radians from the numeral's own up."""
    count = len(tiles["shape"])
    rows, faces = torch.arange(count), (tiles["interest"] / -_uniform(count, 10).log()).argmax(1)
    face = {name: tiles[name][rows, faces] for name in ("centres", "axes", "glyphs", "corner_values", "hidden")}
    loose = torch.where(_uniform(count) < 0.2, 2.0, 1.0)
    # Where the poser has missed the face, the answer is to read nothing.
    missed = _uniform(count) < 0.02
    slip = _normal(count, 2) * (miss * loose)[:, None] + any_turns(count)[:, 0] * (missed * 0.42)[:, None]
    loose_size = torch.where(tiles["shape"] == Shape.D4, 0.062, 0.037) * loose + miss * loose
    axes = face["axes"] @ turns(turn) @ squashes(loose_size, loose_size * 0.55)
    points = spread(axes, grid, face["centres"] + applied(face["axes"], slip) + _normal(count, 2) * 0.5)
    return face | {
        "picture": jittered(sampled(tiles["picture"], points), 0.1),
        "shape": tiles["shape"],
        "real": tiles["real"],
        "hidden": face["hidden"] + missed,
        "turn": -turn / (2 * math.pi) * TURNS % TURNS,
    }
