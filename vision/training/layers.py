"""The networks' building blocks."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


def _unfolded(pixels: Tensor, stride: int, padding: tuple[int, int]) -> Tensor:
    """A row for each 3 by 3 patch of channels-last pixels."""
    padded = functional.pad(pixels, (0, 0, padding[1], padding[1], padding[0], padding[0])).contiguous()
    (count, height, width, channels), (picture, row, column, _) = padded.shape, padded.stride()
    shape = (count, (height - 3) // stride + 1, (width - 3) // stride + 1, 3, 3 * channels)
    return padded.as_strided(shape, (picture, row * stride, column * stride, row, 1)).flatten(3)


class _Convolve(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, pixels: Tensor, weight: Tensor, stride: int, padding: tuple[int, int]) -> Tensor:
        rows, weight = _unfolded(pixels, stride, padding), weight.to(pixels.dtype)
        context.save_for_backward(rows, weight)
        context.settings = pixels.shape, stride, padding
        return rows @ weight.t()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, Tensor, None, None]:  # type: ignore[override]
        (rows, weight), ((count, height, width, channels), stride, (above, beside)) = (
            context.saved_tensors,
            context.settings,
        )
        for_pixels = None
        if context.needs_input_grad[0] and stride == 1:
            flipped = weight.view(-1, 9, channels).flip(1).transpose(0, 1).reshape(-1, channels)
            for_pixels = _unfolded(gradient, 1, (2 - above, 2 - beside)) @ flipped
        elif context.needs_input_grad[0]:
            patches, (down, across) = (gradient @ weight).unflatten(3, (9, channels)), gradient.shape[1:3]
            spread = gradient.new_zeros(count, height + 2 * above, width + 2 * beside, channels)
            for y, x in (divmod(place, 3) for place in range(9)):
                spread[:, y : y + 2 * down - 1 : 2, x : x + 2 * across - 1 : 2] += patches[:, :, :, 3 * y + x]
            for_pixels = spread[:, above : above + height, beside : beside + width]
        parts = math.gcd(count, 16 if len(weight) < 128 else 8)  # several short sums are quicker than one long one
        for_weight = gradient.reshape(parts, -1, len(weight)).mT @ rows.reshape(parts, -1, weight.shape[1])
        return for_pixels, for_weight.sum(0, dtype=torch.float32), None, None


class Convolution(nn.Conv2d):
    """In training on a CPU it multiplies bfloat16 matrices, which is several times as fast as PyTorch's own way."""

    def forward(self, maps: Tensor) -> Tensor:
        if not self.training or maps.is_cuda:
            return super().forward(maps)
        pixels, weight = maps.permute(0, 2, 3, 1).bfloat16(), self.weight.permute(0, 2, 3, 1).flatten(1)
        if self.kernel_size == (3, 3):
            return _Convolve.apply(pixels, weight, self.stride[0], self.padding).permute(0, 3, 1, 2)
        (height, width), stride = self.kernel_size, self.stride[0]
        rows = pixels.unfold(1, height, stride).unfold(2, width, stride).permute(0, 1, 2, 4, 5, 3)
        return (rows.flatten(3) @ weight.bfloat16().t()).permute(0, 3, 1, 2)


class Block(nn.Sequential):
    """A convolution, batch norm and ReLU. By default it is 3 by 3 and padded; any `window` is not padded."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1, window: tuple[int, int] | None = None) -> None:
        convolution = Convolution(inputs, outputs, window or 3, stride, int(not window), bias=False)
        super().__init__(convolution, nn.BatchNorm2d(outputs, momentum=0.03), nn.ReLU(inplace=True))


class RingBlock(Block):
    """Its left and right edges meet."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__(inputs, outputs, stride)
        self[0].padding = (1, 0)  # type: ignore[assignment]

    def forward(self, maps: Tensor) -> Tensor:
        return super().forward(torch.cat([maps[..., -1:], maps, maps[..., :1]], 3))


class Residual(nn.Sequential):
    def forward(self, maps: Tensor) -> Tensor:
        return maps + super().forward(maps)


class Head(nn.Conv2d):
    """A last layer: no norm and no ReLU, and kept in floats, since its outputs are fine measurements."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs, 1)
        self.weight.data *= 0.2

    def forward(self, maps: Tensor) -> Tensor:
        if not self.training:
            return super().forward(maps)
        pixels = maps.permute(0, 2, 3, 1).float()
        return functional.linear(pixels, self.weight.flatten(1), self.bias).permute(0, 3, 1, 2)


class Normalise(nn.Module):
    """Takes out the exposure, the contrast and most of the tint, and puts the channels first."""

    def __init__(self, rows: slice, columns: slice) -> None:
        """The tone curve is set by this part of the picture, so that a dark die is not lost beside a bright table."""
        super().__init__()
        self._rows, self._columns = rows, columns

    def forward(self, pictures: Tensor) -> Tensor:
        maps = pictures.float().permute(0, 3, 1, 2)
        grey = functional.adaptive_avg_pool2d(maps[:, :, self._rows, self._columns], 1).mean(1, keepdim=True)
        maps = maps / (maps + (grey + 16))
        means = functional.adaptive_avg_pool2d(maps, 1)
        maps = maps - (0.65 * means + 0.35 * means.mean(1, keepdim=True))
        return maps / (functional.adaptive_avg_pool2d(maps * maps, 1).mean(1, keepdim=True).sqrt() + 0.008)
