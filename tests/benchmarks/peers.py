"""What the reader is timed against."""

import cv2
import numpy as np
from onnx import TensorProto, helper, numpy_helper

from vision.detection.models import onnxruntime  # with its telemetry off


def pip_counter():
    """The search that most pip counters start with. Grouping the blobs into dice would come on top."""
    settings = cv2.SimpleBlobDetector_Params()
    settings.filterByInertia, settings.minInertiaRatio = True, 0.6
    detector = cv2.SimpleBlobDetector_create(settings)
    return lambda frame: detector.detect(cv2.cvtColor(cv2.medianBlur(frame, 7), cv2.COLOR_BGR2GRAY))


class _Graph:
    """Builds an ONNX graph. A map is its name and its number of channels."""

    def __init__(self):
        self.nodes, self.weights, self.rng = [], [], np.random.default_rng(0)

    def node(self, kind, *inputs, **settings):
        self.nodes.append(helper.make_node(kind, inputs, [f"n{len(self.nodes)}"], **settings))
        return self.nodes[-1].output[0]

    def constant(self, values):
        self.weights.append(numpy_helper.from_array(np.asarray(values, np.float32), f"w{len(self.weights)}"))
        return self.weights[-1].name

    def conv(self, source, outputs, side=1, stride=1):
        name, inputs = source
        kernel = self.constant(self.rng.normal(0, 1.5 / (side * inputs**0.5), (outputs, inputs, side, side)))
        name = self.node(
            "Conv", name, kernel, self.constant(np.zeros(outputs)), strides=[stride] * 2, pads=[side // 2] * 4
        )
        return self.node("Mul", name, self.node("Sigmoid", name)), outputs

    def joined(self, *maps):
        return self.node("Concat", *(name for name, _ in maps), axis=1), sum(channels for _, channels in maps)

    def stage(self, source, outputs, depth=1):
        maps = [self.conv(source, outputs // 2), self.conv(source, outputs // 2)]
        for _ in range(depth):
            name, channels = self.conv(self.conv(maps[-1], outputs // 2, 3), outputs // 2, 3)
            maps.append((self.node("Add", name, maps[-1][0]), channels))
        return self.conv(self.joined(*maps), outputs)

    def doubled(self, source):
        return self.node("Resize", source[0], "", self.constant([1, 1, 2, 2])), source[1]


def nano_detector():
    """One pass at 640 px of a network with YOLOv8-nano's layer sizes and random weights. Also gives their number."""
    graph = _Graph()
    maps, levels = graph.conv(("frame", 3), 16, 3, 2), []
    for channels, depth in ((32, 1), (64, 2), (128, 2), (256, 1)):
        maps = graph.stage(graph.conv(maps, channels, 3, 2), channels, depth)
        levels.append(maps)
    pools = [graph.conv(maps, 128)]
    for _ in range(3):
        pools.append((graph.node("MaxPool", pools[-1][0], kernel_shape=[5, 5], pads=[2] * 4), 128))
    coarse = graph.conv(graph.joined(*pools), 256)
    middle = graph.stage(graph.joined(graph.doubled(coarse), levels[2]), 128)
    fine = graph.stage(graph.joined(graph.doubled(middle), levels[1]), 64)
    middle = graph.stage(graph.joined(graph.conv(fine, 64, 3, 2), middle), 128)
    coarse = graph.stage(graph.joined(graph.conv(middle, 128, 3, 2), coarse), 256)
    heads = [
        graph.conv(graph.conv(graph.conv(level, 64, 3), 64, 3), outputs)[0]
        for level in (fine, middle, coarse)
        for outputs in (64, 6)
    ]
    ends = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in heads]
    start = helper.make_tensor_value_info("frame", TensorProto.FLOAT, [1, 3, 640, 640])
    whole = helper.make_graph(graph.nodes, "nano", [start], ends, graph.weights)
    model = helper.make_model(whole, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    pixels = graph.rng.random((1, 3, 640, 640), np.float32)
    return (lambda frame: session.run(None, {"frame": pixels})), sum(np.prod(each.dims) for each in graph.weights)
