"""The dice box's two networks, and how they learn from several pictures of each drawn die.

The face embedder says which marks a face has, in any colour. The die embedder says which die it is, with any face up.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from vision.detection.labels import OTHER_GLYPH, Shape
from vision.geometry import crops
from vision.taught.embedding import DIE_MARGIN, DIE_SIDE, DIE_WIDTH, FACE_WIDTH, SHIFTS, UPRIGHT_SHIFTS
from vision.training import samples
from vision.training.colour_jitter import jittered
from vision.training.layers import Block, Head
from vision.training.networks import Polar
from vision.training.pool import Named, Pool

_POLAR = torch.from_numpy(crops.POLAR)
_CELL = (1, 1)
_FACES_A_DIE = 3
_ALIKE, _UNLIKE, _SHARPNESS = 0.85, 0.55, 12
"""The cosines that pictures of one thing are pulled above, and those of two things pushed below."""
_OTHER_DIE = 0.06
"""How much a face of another die counts, against another face of the same die."""


def face_embedder() -> Polar:
    """A face to some numbers for each turn. Two faces are compared at the turn that suits them best."""
    return Polar(FACE_WIDTH)


class DieEmbedder(nn.Module):
    """A small crop of a die to one vector. It is tiny, since every die of every throw goes through it."""

    def __init__(self) -> None:
        super().__init__()
        self.normalise = _Vignette()
        self.cells = nn.Sequential(Block(3, 24, 2), Block(24, 32, 2), Block(32, 64, window=_CELL))
        self.whole = nn.Sequential(Block(128, 160, window=_CELL), Block(160, 128, window=_CELL), Head(128, DIE_WIDTH))

    def forward(self, dice: Tensor) -> tuple[Tensor]:
        cells = self.cells(self.normalise(dice))
        # A maximum says what the ink is like, however little of it is in view.
        pooled = functional.adaptive_avg_pool2d(cells, 1), functional.max_pool2d(cells, DIE_SIDE // 4)
        return (self.whole(torch.cat(pooled, 1)).flatten(1),)


class _Vignette(nn.Module):
    """Fades out the corners, which show the table, and puts the channels first."""

    def forward(self, dice: Tensor) -> Tensor:
        fade = ((DIE_SIDE * 0.52 - samples.lattice(DIE_SIDE).norm(dim=-1, keepdim=True)) / 4).clamp(0, 1)
        return ((dice.float().sqrt() - 10) * fade.to(dice.device)).permute(0, 3, 1, 2)


class Designs(Pool):
    """Picks whole dice, and gives pairs of tiles of each. A design's number is unique only within its file."""

    def __init__(self, work: Path, sources: dict[str, float], weights: Callable[[Named], Tensor]) -> None:
        super().__init__(work, sources, weights)
        self._rng, design = np.random.default_rng(), self._fields["design"].numpy()
        rows = np.flatnonzero((design > 0) & (self._shares.numpy() > 0))
        self._dice = [each for each in np.split(rows, np.flatnonzero(np.diff(design[rows])) + 1) if len(each) > 1]
        self._odds = np.cumsum([float(self._shares[each].mean()) * self._liking(each) for each in self._dice])

    def pick(self, count: int, evenly: bool) -> Named:
        dice = self._any_dice(count // 2)
        # A die's last tile has another face up than the rest.
        rows = np.array([(each[self._rng.integers(len(each) - 1)], each[-1]) for x in dice for each in [self._dice[x]]])
        rows = rows.ravel()
        return self.records(torch.from_numpy(rows)) | {"die": torch.from_numpy(dice).repeat_interleave(2)}

    def note(self, batch: Named, gradients: Tensor) -> None:
        """The loss itself favours the hard pairs."""

    def _liking(self, rows: np.ndarray) -> float:
        return 1

    def _any_dice(self, count: int) -> np.ndarray:
        return np.searchsorted(self._odds, self._rng.random(count) * self._odds[-1])


class Faces(Designs):
    """Gives pairs of views of a few faces of each die. `slot` is the face's place in its tile."""

    def pick(self, count: int, evenly: bool) -> Named:
        views: list[tuple[int, int, int]] = []
        while len(views) < count:
            views += self._views(int(self._any_dice(1)[0]))
        dice, rows, slots = torch.tensor(views[:count]).T
        return self.records(rows) | {"die": dice, "slot": slots}

    def _liking(self, rows: np.ndarray) -> float:
        """Marks that are too faint to see cannot be matched, and would only teach the network to guess."""
        middles = [self._pictures[row][64:104, 64:104] for row in rows.tolist()]
        strokes = [cv2.absdiff(cv2.blur(each, (3, 3)), cv2.blur(each, (9, 9))).mean() for each in middles]
        return min(float(np.mean(strokes)) / 8, 1) ** 2

    def _views(self, die: int) -> list[tuple[int, int, int]]:
        """Faces that were seen well, and in two tiles, are the likeliest. One may be picked twice."""
        rows, seen, liking = self._dice[die], defaultdict(list), defaultdict[int, float](float)
        faces, interest, hidden, glyphs, shape = (
            self._fields[name].numpy()[rows] for name in ("faces", "interest", "hidden", "glyphs", "shape")
        )
        is_end = (shape[:, None] == Shape.CRYSTAL) & (glyphs == OTHER_GLYPH)
        for tile, slot in np.argwhere((interest > 0) & (hidden < 0.04) & ~is_end).tolist():
            seen[face := faces[tile, slot]].append((die, int(rows[tile]), slot))
            liking[face] += interest[tile, slot] ** 0.5
        order = sorted(seen, key=lambda face: -liking[face] * len(seen[face]) * self._rng.uniform(0.3, 1))
        chosen = [*order[:2], *order[2 * (self._rng.random() < 0.5) :]][:_FACES_A_DIE]
        return [
            seen[face][each] for face in chosen for each in (self._rng.permutation(len(seen[face])).tolist() * 2)[:2]
        ]


def is_plain_to_see(tiles: Named) -> Tensor:
    """A cube's top face is nearly all that shows of it, so cubes are the hardest to know whatever face is up."""
    is_cube = (tiles["shape"] == Shape.D6) | (tiles["shape"] == Shape.PIPPED)
    has_logo = is_cube & (tiles["glyphs"][:, 0] == OTHER_GLYPH)
    return (tiles["shape"] != Shape.NO_DIE) * (tiles["flaws"][:, 1] == 0) * (1.0 + is_cube + 2 * has_logo)


def has_telling_faces(tiles: Named) -> Tensor:
    """Symbols are what the box is for, and they are few."""
    symbols = (tiles["glyphs"][:, 0] == OTHER_GLYPH) & (tiles["shape"] != Shape.CRYSTAL)
    return tiles["interest"].sum(1).clamp(max=1) * (1 + 2.5 * symbols - 0.4 * (tiles["shape"] == Shape.PIPPED))


def _in_pairs(values: Tensor) -> Tensor:
    return values.repeat_interleave(2, 0)


def face_pairs(tiles: Named) -> Named:
    """Some marks are bent, alike in both views, into marks that no typeface has. A d4's side has one corner up."""
    count, rows = len(tiles["slot"]), torch.arange(len(tiles["slot"]))
    face = {name: tiles[name][rows, tiles["slot"]] for name in ("centres", "axes", "faces", "glyphs")}
    d4, pairs = tiles["shape"] == Shape.D4, count // 2
    corner, is_bent = _in_pairs(torch.randint(3, (pairs,))) * d4, _in_pairs(torch.rand(pairs) < 0.4) & ~d4
    turn = torch.where(d4, corner / 3 + torch.randn(count) * 0.015, torch.rand(count)) * math.tau
    loose = torch.where(torch.rand(count) < 0.25, 2.0, 1.0) * (1 + 0.4 * d4)
    mirror = torch.where((tiles["die"] + torch.randint(2, ())) % 2 == 0, 1.0, -1.0)
    linear = samples.turns(turn, mirror) @ samples.squashes(0.06 * loose, 0.033 * loose)
    points = samples.spread(linear, _POLAR, torch.randn(count, 2) * (0.022 * loose)[:, None])
    waves = _in_pairs(samples.turns(torch.rand(pairs) * math.tau) * (7 + 5 * torch.rand(pairs, 1, 1)))
    phases, strength = _in_pairs(torch.rand(pairs, 1, 1, 2) * math.tau), 0.11 * is_bent.view(-1, 1, 1, 1)
    near = (-((points.square().sum(-1, keepdim=True) / 0.16) ** 2)).exp()
    points = points + (samples.applied(waves, points) + phases).sin() * near * strength
    points = samples.applied(face["axes"], points) + face["centres"][:, None, None]
    return {
        "picture": jittered(samples.sampled(tiles["picture"], points)),
        "face": face["faces"] * 3 + corner + is_bent * (rows // 2 + 1) * 100,
        # Only a Fudge die has one known mark on two faces.
        "glyph": torch.where(d4 | is_bent | (face["glyphs"] == OTHER_GLYPH), -1 - rows, face["glyphs"]),
    }


def die_pairs(tiles: Named) -> Named:
    """The renders have their own lamps. Swapping a die's colour channels makes another die of it."""
    count = len(tiles["shape"])
    slip = torch.full((count,), 0.025)
    linear = samples.any_turns(count) @ samples.squashes(slip * 2, slip) * (tiles["size"] * DIE_MARGIN)[:, None, None]
    middles = tiles["centre"] + torch.randn(count, 2) * (slip * tiles["size"])[:, None]
    points = samples.spread(linear / (2 * DIE_SIDE), samples.lattice(2 * DIE_SIDE), middles)
    pictures = torch.from_numpy(np.array([crops.halved(each) for each in samples.sampled(tiles["picture"], points)]))
    order = _in_pairs(torch.rand(count // 2, 1, 1, 3).argsort())
    gains = (torch.randn(count, 1, 1, 1) * 0.15 - 0.1).exp()
    return {"picture": (pictures.gather(3, order.expand_as(pictures)) * gains).clamp(max=255)}


def _same(values: Tensor) -> Tensor:
    return values[:, None] == values


def _contrast(cosines: Tensor, alike: Tensor, unlike: Tensor) -> Named:
    """`unlike` weighs the pairs that are pushed apart. The nearest of them counts most."""
    alike = alike & ~torch.eye(len(cosines), dtype=torch.bool)
    pushes = (((cosines - _UNLIKE) * _SHARPNESS).exp() * unlike).sum(1).log1p()
    return {"alike": functional.softplus((_ALIKE - cosines[alike]) * _SHARPNESS).mean(), "unlike": pushes.mean()}


def face_pairs_loss(outputs: tuple[Tensor, ...], batch: Named) -> Named:
    spectra = torch.fft.rfft(outputs[0] / outputs[0].norm(dim=(1, 2), keepdim=True), dim=1)[:, :-1].transpose(0, 1)
    by_shift = torch.fft.irfft((spectra @ spectra.conj().mT).permute(1, 2, 0), SHIFTS) * (SHIFTS / outputs[0].shape[1])
    d4, same_die = batch["shape"] == Shape.D4, _same(batch["die"])
    cosines = torch.where(d4[:, None] & d4, by_shift[..., UPRIGHT_SHIFTS].amax(-1), by_shift.amax(-1))
    alike = same_die & _same(batch["face"])
    return _contrast(cosines, alike, torch.where(same_die, 1.0 * ~(alike | _same(batch["glyph"])), _OTHER_DIE))


def die_pairs_loss(outputs: tuple[Tensor, ...], batch: Named) -> Named:
    vectors, alike = functional.normalize(outputs[0]), _same(batch["die"])
    return _contrast(vectors @ vectors.T, alike, ~alike * 0.3)
