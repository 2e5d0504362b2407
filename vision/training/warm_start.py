"""Loads an exported model back into a network, so that training goes on from what it knows."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from vision.training.layers import Block, Head

_ROW_LENGTH = 1.3  # of a trained layer's weights, which sets how far one step moves them


def _convolutions(path: Path) -> dict[tuple[int, ...], list[tuple[Tensor, Tensor]]]:
    """Weights and biases in floats, by their shape and then in order."""
    graph, found = onnx.load(path).graph, defaultdict(list)
    constants = {each.name: torch.tensor(numpy_helper.to_array(each)).float() for each in graph.initializer}
    for node in graph.node:
        if node.op_type == "DequantizeLinear" and node.input[0] in constants:
            numbers, scales = constants[node.input[0]], constants[node.input[1]]
            constants[node.output[0]] = numbers * scales.view(-1, *[1] * (numbers.ndim - 1))
        elif node.op_type == "Conv":
            weight, bias = (constants[name] for name in node.input[1:])
            found[tuple(weight.shape)].append((weight, bias))
    return found


def _unfold_norm(norm: Any, scale: Tensor, bias: Tensor, _: nn.Module, __: object, maps: Tensor) -> None:
    """The export folded the norm into the weights. Give it these maps' statistics, and undo them again."""
    mean, variance = maps.mean((0, 2, 3)), maps.var((0, 2, 3))
    state = {"running_mean": mean, "running_var": variance, "weight": (variance + norm.eps).sqrt() / scale}
    norm.load_state_dict(state | {"bias": mean / scale + bias}, strict=False)


@torch.no_grad()
def start_from(path: Path, network: nn.Module, pictures: Tensor) -> None:
    """A layer whose shape the model lacks stays as it is."""
    stored, hooks = _convolutions(path), []
    for module in network.modules():
        layer: Any = module[0] if isinstance(module, Block) else module
        if isinstance(module, Block | Head) and (same_shape := stored[tuple(layer.weight.shape)]):
            weight, bias = same_shape.pop(0)
            if isinstance(module, Head):
                module.load_state_dict({"weight": weight, "bias": bias})
            else:
                scale = _ROW_LENGTH / (weight.flatten(1).norm(dim=1) + 1e-6)
                layer.load_state_dict({"weight": weight * scale[:, None, None, None]})
                hooks.append(layer.register_forward_hook(partial(_unfold_norm, module[1], scale, bias)))
    network.eval()(pictures)
    network.train()
    for hook in hooks:
        hook.remove()
