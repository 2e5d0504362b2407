"""Turns stored tiles and scenes into batches: freshly jittered crops, and their labels in the crop's own frame."""

import math
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from vision.detection.labels import TURNS, Shape
from vision.geometry import crops
from vision.training.records import SCENE_SIDE, TILE_DIE, TILE_SIDE, load_all

Named = dict[str, Tensor]


class Pool:
    """All the records of one kind, rendered and real."""

    def __init__(self, work: Path, kind: str) -> None:
        rendered, real = load_all(work / kind), load_all(work / f"real-{kind}")
        files, layout = rendered + real, rendered[0].dtype
        rows = torch.empty((sum(map(len, files)), layout.itemsize), dtype=torch.uint8)
        for part, records in zip(rows.split([len(each) for each in files]), files, strict=True):
            part.copy_(torch.from_numpy(records.view(np.uint8).reshape(len(records), -1)))
        self.real = torch.arange(len(rows)) >= sum(map(len, rendered))
        self.fields: Named = {}
        for name, (field, start, *_) in (layout.fields or {}).items():
            columns = rows[:, start : start + field.itemsize]
            self.fields[name] = (columns if name == "picture" else columns.view(torch.float32)).view(-1, *field.shape)

    def picker(self, count: int, weights: Tensor, real_share: float) -> Callable[[], Named]:
        parts = weights * self.real, weights * ~self.real
        chances = parts[0] * (real_share / (parts[0].sum() + 1e-9)) + parts[1] * ((1 - real_share) / parts[1].sum())
        ends = chances.double().cumsum(0)

        def pick() -> Named:
            rows = torch.searchsorted(ends, _uniform(count).double() * ends[-1])
            return {name: field[rows] for name, field in self.fields.items()}

        return pick


def _uniform(*shape: int) -> Tensor:
    return torch.rand(shape)


def _normal(*shape: int) -> Tensor:
    return torch.randn(shape)


@cache
def lattice(side: int) -> Tensor:
    """The x and y of each cell of a square, from its middle."""
    steps = torch.arange(side) - (side - 1) / 2
    return torch.stack(torch.meshgrid(steps, steps, indexing="xy"), -1)


@cache
def _polar() -> Tensor:
    return torch.from_numpy(crops.POLAR)


def _matrices(a: Tensor, b: Tensor, c: Tensor, d: Tensor) -> Tensor:
    return torch.stack([a, b, c, d], -1).unflatten(-1, (2, 2))


def applied(matrices: Tensor, points: Tensor) -> Tensor:
    """Each sample's 2 by 2 matrix, on each of its points."""
    return (points.flatten(1).unflatten(1, (-1, 2)) @ matrices.mT).view(points.shape)


def _turns(angles: Tensor, mirror: Tensor | float = 1) -> Tensor:
    return _matrices(angles.cos() * mirror, -angles.sin(), angles.sin() * mirror, angles.cos())


def _squashes(scale: Tensor, skew: Tensor) -> Tensor:
    along, across = _normal(2, len(skew)) * skew
    return _matrices(1 + along, across, across, 1 - along) * (_normal(len(skew)) * scale).exp()[:, None, None]


def _sampled(pictures: Tensor, points: Tensor) -> Tensor:
    grid = (points + 0.5) * (2 / pictures.shape[1]) - 1
    return functional.grid_sample(pictures.permute(0, 3, 1, 2).float(), grid, "bilinear", "reflection", False)


def _developed(maps: Tensor, inverted: float = 0) -> Tensor:
    """Another focus, hue, saturation, exposure and tone curve."""
    count = len(maps)
    chances = _uniform(14, count, 1, 1, 1)
    soft = functional.avg_pool2d(maps, 3, 1, 1, count_include_pad=False)
    maps = maps.lerp(soft, (chances[0] * 1.8 - 0.8) * (chances[1] < 0.35))
    saturation = (0.55 + chances[2] * torch.where(chances[3] < 0.2, 1.6, 0.7)) * (chances[4] > 0.05)
    order = torch.where(chances[5, :, 0] < 0.5, _uniform(count, 1, 3), torch.arange(3.0)).argsort(-1)
    maps = maps.gather(1, order.view(count, 3, 1, 1).expand_as(maps))
    maps = maps.mean(1, keepdim=True).lerp(maps, saturation).clamp(min=0)
    gain = ((chances[6] - 0.62) * torch.where(chances[7] < 0.25, 2.2, 0.5)).exp() * (1 + _normal(count, 3, 1, 1) * 0.04)
    gamma = ((chances[8] - 0.35) * torch.where(chances[9] < 0.35, 1.1, 0.3)).exp()
    haze = chances[10] * 50 * (chances[11] < 0.2)
    maps = (maps / 190 + 1e-6).log_().mul_(gamma).exp_() * ((190 - haze) * gain) + haze * gain
    maps = (maps + (torch.rand_like(maps) - 0.5) * (chances[12] ** 4 * 17)).clamp(0, 255).round()
    return torch.where(chances[13] < inverted, 255 - maps, maps).permute(0, 2, 3, 1)


def finder_batch(scenes: Named) -> Named:
    count, middle = len(scenes["dice"]), (SCENE_SIDE - 1) / 2
    turn = _turns((_uniform(count) * 4).floor() * (math.pi / 2), _normal(count).sign())
    picture = _sampled(scenes["picture"], applied(turn, lattice(SCENE_SIDE)[None].expand(count, -1, -1, -1)) + middle)
    centres = applied(turn.mT, scenes["dice"][..., :2] - middle)
    return {"picture": _developed(picture, 0.02), "centres": centres, "sizes": scenes["dice"][..., 2]}


def _die_batch(tiles: Named, side: int, margin: float, slip: float) -> Named:
    """Lengths are in crop widths from the crop's middle."""
    count = len(tiles["shape"])
    loose = torch.where(_uniform(count) < 0.2, 2.0, 1.0) * slip
    turn = _turns(_uniform(count) * (2 * math.pi), torch.where(_uniform(count) < 0.3, -1.0, 1.0))
    linear = turn @ _squashes(loose * 2, loose * 0 + 0.018) * (tiles["size"] * margin)[:, None, None]
    middle = tiles["centre"] + _normal(count, 2) * (loose * tiles["size"])[:, None]
    points = applied(linear / side, lattice(side)[None].expand(count, -1, -1, -1)) + middle[:, None, None]
    # Now and then the photo ends just beyond the die.
    edges = (0.52 + _uniform(2, count, 1, 1, 2) * 0.9 + (_uniform(count, 1, 1, 1) > 0.2) * 9) * TILE_DIE
    within = points - (TILE_SIDE - 1) / 2
    beyond = ((within > edges[0]) | (within < -edges[1])).any(-1)
    a, b, c, d = linear.flatten(1).T
    inverse = _matrices(d, -b, -c, a) / (a * d - b * c)[:, None, None]
    hull = applied(inverse, tiles["hull"] - middle[:, None])
    log_size = (tiles["size"] / (a * d - b * c).abs().sqrt()).log()
    return tiles | {
        "picture": torch.where(beyond[:, None], crops.BEYOND[0], _sampled(tiles["picture"], points)),
        "outline": torch.cat(
            [applied(inverse, tiles["centre"] - middle), log_size[:, None], hull.amin(1), hull.amax(1)], 1
        ),
        "centres": applied(inverse, tiles["centres"] - middle[:, None]),
        "axes": applied(inverse, tiles["axes"].mT).mT,
        "corners": applied(inverse, tiles["corners"]),
        "tilts": applied(turn.mT, tiles["tilts"]),
        "ups": applied(turn.mT, tiles["ups"]),
    }


def counter_batch(tiles: Named) -> Named:
    batch = _die_batch(tiles, crops.COUNT_SIDE * 2, crops.COUNT_MARGIN, 0.045)
    return batch | {"picture": _developed(functional.avg_pool2d(batch["picture"], 2), 0.02)}


def poser_batch(tiles: Named) -> Named:
    batch = _die_batch(tiles, crops.POSE_SIDE, crops.POSE_MARGIN, 0.03)
    return batch | {"picture": _developed(batch["picture"])}


def face_batch(tiles: Named) -> Named:
    count = len(tiles["shape"])
    rows, faces = torch.arange(count), (tiles["interest"] / -_uniform(count, 10).log()).argmax(1)
    face = {name: tiles[name][rows, faces] for name in ("centres", "axes", "glyphs", "corner_values", "hidden")}
    loose, turn = torch.where(_uniform(count) < 0.15, 2.0, 1.0), _uniform(count) * (2 * math.pi)
    # Where the poser has missed the face, the answer is to read nothing.
    missed = _uniform(count) < 0.02
    slip = _normal(count, 2) * (0.018 * loose)[:, None] + _turns(turn * 7)[:, 0] * (missed * 0.42)[:, None]
    loose_size = torch.where(tiles["shape"] == Shape.D4, 0.08, 0.055) * loose
    axes = face["axes"] @ _turns(turn) @ _squashes(loose_size, loose_size * 0.55)
    points = applied(axes, _polar()[None].expand(count, -1, -1, -1))
    points = points + (face["centres"] + applied(face["axes"], slip) + _normal(count, 2) * 0.5)[:, None, None]
    return face | {
        "picture": _developed(_sampled(tiles["picture"], points), 0.1),
        "shape": tiles["shape"],
        "real": tiles["real"],
        "hidden": face["hidden"] + missed,
        "turn": -turn / (2 * math.pi) * TURNS % TURNS,
    }
