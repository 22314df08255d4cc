"""Networks that ONNX Runtime runs. model_training/graphs.py writes their graphs, which hold no weights."""

import os
from collections.abc import Mapping

import numpy as np

from sleepviewer.core import Floats
from sleepviewer.models.bundles import GRAPHS

# Its official builds report their use to Microsoft, unless this is set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

onnxruntime.disable_telemetry_events()


class Network:
    """It runs on the thread that calls it, and several threads may call it at once."""

    def __init__(self, graph_name: str, weights: Mapping[str, Floats] | None = None) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        if weights:
            self._weights = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in weights.values()]
            options.add_external_initializers(list(weights), self._weights)
        graph = (GRAPHS / f"{graph_name}.onnx").read_bytes()
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._input_names = [each.name for each in self._session.get_inputs()]

    def __call__(self, *inputs: Floats) -> Floats:
        singles = (np.ascontiguousarray(each, np.float32) for each in inputs)
        return self._session.run(None, dict(zip(self._input_names, singles, strict=True)))[0]
