"""Writes a trained network as the small 8-bit ONNX file that ships, and as floats."""

from pathlib import Path

import onnx
import torch
from onnxruntime import quantization

from vision.die import Array
from vision.training.networks import Mapper
from vision.training.trainer import Trainer

CALIBRATION_PICTURES = 512


class _Examples(quantization.CalibrationDataReader):
    def __init__(self, pictures: list[Array]) -> None:
        self._pictures = iter(pictures)

    def get_next(self) -> dict[str, Array] | None:
        return next(({"pictures": pictures} for pictures in self._pictures), None)


def keep_weights(trainer: Trainer, folder: Path) -> None:
    """The float weights, for the next run to go on from."""
    folder.mkdir(parents=True, exist_ok=True)
    weights = {name: each.cpu().contiguous() for name, each in trainer.network.state_dict().items()}
    halved = {name: each.half() if each.ndim > 1 else each for name, each in weights.items()}
    torch.save(halved, folder / f"{trainer.name}.pt")


def export(trainer: Trainer, work: Path, models: Path) -> None:
    examples = torch.cat([trainer.batch()["picture"] for _ in range(16)])[:CALIBRATION_PICTURES].byte()
    pictures, exact = examples.contiguous().split(8), work / f"{trainer.name}.onnx"
    free = {0: "count", 1: "height", 2: "width"} if isinstance(trainer.network, Mapper) else {0: "count"}
    torch.onnx.export(
        trainer.network.cpu().eval(),
        (pictures[0],),
        exact,
        input_names=["pictures"],
        dynamic_axes={"pictures": free},
        opset_version=17,
        dynamo=False,
    )
    quantization.quant_pre_process(exact, exact, skip_symbolic_shape=True)
    nodes = onnx.load(exact).graph.node
    hidden = {name for node in nodes if node.op_type in ("Relu", "Add") for name in node.input}
    heads = [node.name for node in nodes if node.op_type == "Conv" and node.output[0] not in hidden]
    models.mkdir(parents=True, exist_ok=True)
    quantization.quantize_static(
        exact,
        models / exact.name,
        _Examples([part.numpy() for part in pictures]),
        per_channel=True,
        reduce_range=True,  # older x86 processors overflow on full 8-bit weights
        op_types_to_quantize=["Conv", "Relu", "Add", "MaxPool", "Resize", "Concat", "Slice"],
        nodes_to_exclude=heads + [node.name for node in nodes if "normalise" in node.name],
        extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.05},
    )
