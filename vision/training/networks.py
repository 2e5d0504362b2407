"""The networks. Each takes channels-last pictures, from 0 to 255, and gives channels-last scores."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from vision.detection.labels import CUE_RINGS, PIP_CLASSES, TURNS, Facet, Layer, Side, Spot, Whole
from vision.geometry.crops import COUNT_SIDE, POSE_SIDE, RADII
from vision.training.layers import Block, Head, Normalise, Residual, RingBlock

_CELL = (1, 1)


def _doubled(maps: Tensor) -> Tensor:
    return functional.interpolate(maps, scale_factor=2.0)


def _middle(side: int) -> slice:
    return slice(side // 3, side - side // 3)


def _trunk() -> tuple[nn.Module, nn.Module]:
    """A die's crop to maps an eighth and a sixteenth as wide."""
    fine = nn.Sequential(Block(3, 24, 2), Block(24, 40, 2), Block(40, 40), Block(40, 64, 2), Residual(Block(64, 64)))
    return fine, nn.Sequential(Block(64, 96, 2), Residual(Block(96, 96), Block(96, 96)))


class Mapper(nn.Module):
    """A picture to scores for every 4 pixels. The `stem` takes it to a quarter of its width."""

    def __init__(self, stem: list[Block], scores: int) -> None:
        super().__init__()
        self.fine = nn.Sequential(*stem, Block(stem[-1][0].out_channels, 32, 2), Block(32, 32))  # type: ignore[arg-type]
        self.middle = nn.Sequential(Block(32, 48, 2), Block(48, 48))
        self.coarse = nn.Sequential(Block(48, 64, 2), Block(64, 64), Block(64, 48, window=_CELL))
        self.join = Block(48, 32)
        self.head = nn.Sequential(Block(32, 32), Head(32, 4 * scores))

    def forward(self, frames: Tensor) -> tuple[Tensor]:
        fine = self.fine((frames.float() - 128).permute(0, 3, 1, 2))
        middle = self.middle(fine)
        middle = self.join(middle + _doubled(self.coarse(middle)))
        return (functional.pixel_shuffle(self.head(fine + _doubled(middle)), 2).permute(0, 2, 3, 1),)


def finder() -> Mapper:
    """A frame to a map of `Spot`s."""
    return Mapper([Block(3, 16, 2), Block(16, 24, 2)], Spot.COUNT)


def segmenter() -> Mapper:
    """A frame and its differences to a map of `Layer`s."""
    network = Mapper([Block(14, 48, 4, window=(4, 4))], len(Layer))
    nn.init.constant_(network.head[-1].bias, -3)  # type: ignore[arg-type]
    return network


class Counter(nn.Module):
    """A small crop to its `Whole`, and the `Facet` and pips of the face that points most at the camera."""

    def __init__(self) -> None:
        super().__init__()
        self.normalise = Normalise(_middle(COUNT_SIDE), _middle(COUNT_SIDE))
        head = Head(160, Whole.COUNT + Facet.COUNT + PIP_CLASSES)
        self.layers = nn.Sequential(*_trunk(), Block(96, 48, window=_CELL), Block(48, 160, window=(3, 3)), head)

    def forward(self, crops: Tensor) -> tuple[Tensor, ...]:
        return self.layers(self.normalise(crops)).flatten(1).split([Whole.COUNT, Facet.COUNT, PIP_CLASSES], 1)


class Poser(nn.Module):
    """A crop of one die to its `Whole`, and a map of `Facet`s."""

    def __init__(self) -> None:
        super().__init__()
        self.normalise = Normalise(_middle(POSE_SIDE), _middle(POSE_SIDE))
        self.fine, self.coarse = _trunk()
        head = Head(160, Whole.COUNT)
        self.whole = nn.Sequential(Block(96, 48, window=_CELL), Block(48, 160, window=(4, 4)), head)
        self.back = Block(96, 64, window=_CELL)
        self.cells = nn.Sequential(Block(64, 64), Residual(Block(64, 64, window=_CELL)), Head(64, 4 * Facet.COUNT))

    def forward(self, crops: Tensor) -> tuple[Tensor, ...]:
        fine = self.fine(self.normalise(crops))
        coarse = self.coarse(fine)
        cells = functional.pixel_shuffle(self.cells(fine + _doubled(self.back(coarse))), 2)
        return self.whole(coarse).flatten(1), cells.permute(0, 2, 3, 1)


class Polar(nn.Module):
    """An unrolled picture to scores for each turn. Turning the thing only shifts them, so is never learned twice."""

    def __init__(self, scores: int) -> None:
        super().__init__()
        self.normalise = Normalise(slice(0, RADII * 2 // 3), slice(None))
        self.strokes = nn.Sequential(RingBlock(3, 24, 2), RingBlock(24, 40), RingBlock(40, 64, 2), RingBlock(64, 64))
        self.spokes = nn.Sequential(Block(64, 160, window=(6, 1)), Block(160, 64, window=_CELL))
        self.wheel = Block(64, 192, window=(1, TURNS))
        self.head = nn.Sequential(Residual(Block(192, 192, window=_CELL)), Head(192, scores))

    def forward(self, faces: Tensor) -> tuple[Tensor]:
        spokes = self.spokes(self.strokes(self.normalise(faces)))
        return (self.head(self.wheel(torch.cat([spokes, spokes[..., :-1]], 3))).flatten(2).transpose(1, 2),)


def face_reader() -> Polar:
    """A face to a `Side` for each turn."""
    return Polar(Side.COUNT)


def leveller() -> Polar:
    """A die and its shadow to a score for each of `CUE_TILTS`."""
    return Polar(CUE_RINGS)
