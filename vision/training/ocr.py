"""Cuts PaddleOCR's pretrained text recogniser down to the characters that a die's numeral may be taken for."""

from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from vision.detection.labels import CHARACTERS

_MODEL = "rapidocr/models/PP-OCRv6_rec_small.onnx"
_LAST_WEIGHTS, _LAST_BIASES = "linear_8.w_0", "linear_8.b_0"


def export_recogniser(models: Path) -> None:
    """Its weights are stored as half floats, and widened again as it loads."""
    model = onnx.load(str(distribution("rapidocr").locate_file(_MODEL)))
    graph, (alphabet,) = model.graph, [each.value for each in model.metadata_props if each.key == "character"]
    classes = {character: index for index, character in enumerate(["", *alphabet.splitlines(), " "])}
    graph.node.insert(0, helper.make_node("Identity", ["pictures"], [graph.input[0].name]))
    graph.input[0].name = "pictures"
    graph.output[0].type.tensor_type.shape.dim[2].dim_value = len(CHARACTERS)
    for tensor in graph.initializer:
        name, weights = tensor.name, numpy_helper.to_array(tensor)
        if name in (_LAST_WEIGHTS, _LAST_BIASES):
            weights = weights[..., [classes[character] for character in CHARACTERS]]
        if weights.dtype == np.float32 and weights.ndim > 1 and weights.size > 1000:
            graph.node.insert(0, helper.make_node("Cast", [f"{name} stored"], [name], to=TensorProto.FLOAT))
            name, weights = f"{name} stored", weights.astype(np.float16)
        tensor.CopyFrom(numpy_helper.from_array(weights, name))
    del graph.value_info[:], model.metadata_props[:]
    onnx.save(model, models / "ocr.onnx")
