"""Write resources/models/graphs: what lets the package run GSSC and the arousal network without torch or onnx.

python -m model_training.graphs

Nothing is trained, and no file holds a weight. Importing either library would cost each run half a second or more.
"""

from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np
import onnx
from numpy.typing import NDArray

from sleepviewer.core import Floats
from sleepviewer.models import arousal_network
from sleepviewer.models.bundles import GRAPHS
from sleepviewer.models.gssc import LEAK, NORM_EPSILON, SAMPLES_PER_EPOCH
from sleepviewer.models.gssc_encoder import encoder_weights
from sleepviewer.models.gssc_weights import Module, read_network

GRU_UNIT_COUNTS = (24, 256)  # the apnea networks' and GSSC's
_FLOAT = onnx.TensorProto.FLOAT
_OPSET, _IR_VERSION = 17, 8


class Graph:
    """A network in the making. Each value goes by a name."""

    def __init__(self, inputs: Mapping[str, list[int | None]], weights: Mapping[str, Floats]) -> None:
        self._inputs = [onnx.helper.make_tensor_value_info(name, _FLOAT, shape) for name, shape in inputs.items()]
        self._constants = {name: _placeholder(name, array) for name, array in weights.items()}
        self._nodes: list[onnx.NodeProto] = []

    def apply(self, operator: str, *operands: str | NDArray[Any], **attributes: Any) -> str:
        """Add one of ONNX's operators, and return its first output."""
        names = [operand if isinstance(operand, str) else self._constant(operand) for operand in operands]
        result = f"value{len(self._nodes)}"
        self._nodes.append(onnx.helper.make_node(operator, names, [result], **attributes))
        return result

    def file_content(self, output: str) -> bytes:
        outputs = [onnx.helper.make_tensor_value_info(output, _FLOAT, None)]
        graph = onnx.helper.make_graph(self._nodes, "network", self._inputs, outputs, list(self._constants.values()))
        versions = [onnx.helper.make_opsetid("", _OPSET)]
        return onnx.helper.make_model(graph, opset_imports=versions, ir_version=_IR_VERSION).SerializeToString()

    def _constant(self, values: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants[name] = onnx.numpy_helper.from_array(values, name)
        return name


def _placeholder(name: str, like: Floats) -> onnx.TensorProto:
    tensor = onnx.TensorProto(name=name, data_type=_FLOAT, dims=like.shape, data_location=onnx.TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value="given")
    return tensor


def encoder_graph(kind: str) -> bytes:
    """Return GSSC's encoder of "eeg" or of "eog"."""
    network = read_network("sig_net_v1.pt")["sig_net"][kind]["net"]
    graph = Graph({"epochs": [None, 1, 1, SAMPLES_PER_EPOCH]}, encoder_weights(network))
    names = {module: name for name, module in network.all_parts().items()}

    def arrays_of(module: Module) -> list[str]:
        return [f"{names[module]}.{name}" for name in module.own_weights()]

    def convolved(signal: str, layer: Module) -> str:
        padding = layer.weights().shape[-1] // 2
        return graph.apply("Conv", signal, *arrays_of(layer), strides=[1, layer.stride[0]], pads=[0, padding] * 2)

    def activated(signal: str, norm: Module) -> str:
        """Group normalisation and a leaky rectifier, in the operators that take the fewest passes over the signal."""
        channel_count, ones = len(norm.weights()), np.ones(norm.num_groups, np.float32)
        groups = graph.apply("Reshape", signal, np.array([0, norm.num_groups, -1], np.int64))
        groups = graph.apply("InstanceNormalization", groups, ones, 0 * ones, epsilon=NORM_EPSILON)
        signal = graph.apply("Reshape", groups, np.array([0, channel_count, 1, -1], np.int64))
        return graph.apply("LeakyRelu", graph.apply("Conv", signal, *arrays_of(norm), group=channel_count), alpha=LEAK)

    signal = convolved("epochs", network["Conv 0"])
    for block in network.parts("Res"):
        result = signal
        for norm, layer in zip(block["net"].parts("Norm"), block["net"].parts("Conv"), strict=True):
            result = convolved(activated(result, norm), layer)
        for shortcut in block.parts("shortcut"):  # one block has none
            if shortcut.parts("Avg Pool"):
                window = {"kernel_shape": [1, 3], "strides": [1, 2], "pads": [0, 1, 0, 1]}
                signal = graph.apply("AveragePool", signal, count_include_pad=1, **window)
            for layer in shortcut.parts("Conv"):
                signal = convolved(signal, layer)
            result = graph.apply("Add", signal, result)
        signal = result
    return graph.file_content(graph.apply("Flatten", signal))


def gru_graph(unit_count: int) -> bytes:
    """The weights are inputs, so one graph serves every layer of its size."""
    axis_counts = {"rows": 3, "input_weight": 3, "state_weight": 3, "biases": 2, "first_state": 3}
    graph = Graph({name: [None] * count for name, count in axis_counts.items()}, {})
    *operands, first_state = axis_counts
    states = graph.apply("GRU", *operands, "", first_state, hidden_size=unit_count, linear_before_reset=1)
    return graph.file_content(states)


def arousal_layers() -> bytes:
    """Say where in psgscoring's file each convolution's kernel and bias lie."""
    content = arousal_network.published_file()
    graph = onnx.load_model_from_string(content).graph
    places = {
        tensor.name: arousal_network.ArrayPlace(content.index(tensor.raw_data), tuple(tensor.dims))
        for tensor in graph.initializer
    }
    layers = [[places[name] for name in node.input[1:]] for node in graph.node if node.op_type == "Conv"]
    return msgspec.json.encode(layers) + b"\n"


def graph_files() -> dict[str, bytes]:
    grus = {f"gru{unit_count}.onnx": gru_graph(unit_count) for unit_count in GRU_UNIT_COUNTS}
    encoders = {f"gssc_{kind}.onnx": encoder_graph(kind) for kind in ("eeg", "eog")}
    return {**encoders, **grus, arousal_network.LAYERS_FILE: arousal_layers()}


if __name__ == "__main__":
    for file_name, file_content in graph_files().items():
        (GRAPHS / file_name).write_bytes(file_content)
