"""Loads and runs the trained networks."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import onnxruntime

from vision.die import Array

SHIPPED = Path(__file__).parent.parent / "models"


class Network:
    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        # The networks are too small to gain from threads, and the tower's other cores have work of their own.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])

    def __call__(self, pictures: Sequence[Array] | Array) -> list[Array]:
        return list(self._session.run(None, {"pictures": np.asarray(pictures)}))


class Models:
    def __init__(self, folder: Path = SHIPPED) -> None:
        self._folder = folder
        self.finder = Network(folder / "finder.onnx")
        self.counter = Network(folder / "counter.onnx")
        self.poser = Network(folder / "poser.onnx")
        self.face = Network(folder / "face.onnx")
        self.leveller = Network(folder / "leveller.onnx")

    # These two are large, and plain dice never need them.
    @cached_property
    def expert(self) -> Network:
        return Network(self._folder / "expert.onnx")

    @cached_property
    def ocr(self) -> Network:
        return Network(self._folder / "ocr.onnx")


def softmax(scores: Array) -> Array:
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def log_softmax(scores: Array) -> Array:
    return scores - np.logaddexp.reduce(scores, axis=-1, keepdims=True)


def sigmoid(scores: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(scores / 2)
