"""The expert: a face reader made from an ImageNet ResNet-18. It reads only the faces that are in doubt."""

import timm
import torch
from torch import Tensor, nn

from vision.detection.labels import TURNS, Side
from vision.geometry.crops import FACE_SIDE
from vision.training.layers import Block, Convolution, Head, Normalise

PRETRAINED = "resnet18.a1_in1k"
_ROW_LENGTH = 1.3  # of the other networks' weights, so that one learning rate suits all


def _trainable(module: nn.Module) -> nn.Module:
    """The same layers with the trainer's own convolutions. A batch norm follows each, so its scale is free."""
    for name, old in module.named_children():
        if isinstance(old, nn.Conv2d):
            new = Convolution(old.in_channels, old.out_channels, old.kernel_size, old.stride, old.padding, bias=False)  # type: ignore[arg-type]
            new.weight.data = old.weight.data * (_ROW_LENGTH / old.weight.data.flatten(1).norm(dim=1).mean())
            setattr(module, name, new)
        else:
            _trainable(old)
    return module


class Expert(nn.Module):
    """A square picture of a face to a `Side` for each turn. It learns mostly from nearly upright numerals."""

    def __init__(self) -> None:
        super().__init__()
        resnet = timm.create_model(PRETRAINED, pretrained=True)
        self.normalise = Normalise(middle := slice(FACE_SIDE // 4, -FACE_SIDE // 4), middle)
        self.frozen = nn.Sequential(resnet.conv1, resnet.bn1, resnet.act1, resnet.maxpool, resnet.layer1)  # type: ignore[arg-type]
        self.frozen.requires_grad_(False)
        self.stages = _trainable(nn.Sequential(resnet.layer2, resnet.layer3))  # type: ignore[arg-type]
        cells = FACE_SIDE // 16
        self.gather = nn.Sequential(Block(256, 128, window=(1, 1)), Block(128, 256, window=(cells, cells)))
        self.head = Head(256, TURNS * Side.COUNT)

    def forward(self, faces: Tensor) -> tuple[Tensor]:
        with torch.autocast(faces.device.type, torch.bfloat16, enabled=self.training and not faces.is_cuda):
            maps = self.frozen(self.normalise(faces))
        return (self.head(self.gather(self.stages(maps))).reshape(-1, TURNS, Side.COUNT),)
