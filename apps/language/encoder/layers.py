"""Runs the transformer's layers with the weights that it is given."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

# Seven bits: with eight, sums of products overflow on processors without VNNI.
LARGEST_WEIGHT = 63


class Layers:
    def __init__(self, weights: Mapping[str, np.ndarray], depth: int) -> None:
        self._session = open_session(graph_of(depth), weights)

    def run(self, inputs: Floats) -> Floats:
        """A state for each token of one text, or only for the first if the graph is so written.

        Never a batch: activations are scaled over the whole input, which would make a text's
        result depend on its companions.
        """
        return self._session.run(None, {"inputs": inputs[None]})[0][0]


def open_session(graph: Path, weights: Mapping[str, np.ndarray] | None = None) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # Requests already run side by side, and a pool of spinning threads would starve them.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_cpu_mem_arena = False  # it would keep what the busiest moment took
    options.add_session_config_entry("optimization.enable_gelu_approximation", "1")
    if weights:
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(it) for it in weights.values()]
        options.add_external_initializers(list(weights), values)
    # Fused, a sum and its normalisation take five times as long as they do apart.
    return onnxruntime.InferenceSession(
        graph, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )


def graph_of(depth: int) -> Path:
    """The graph holds no weights. `python -m training.graph` writes it."""
    return Path(__file__).with_name(f"layers-{depth}.onnx")


def quantised(tensors: Iterable[tuple[str, Floats]]) -> dict[str, np.ndarray]:
    """Each matrix as bytes with a scale for each column."""
    weights: dict[str, np.ndarray] = {}
    for name, tensor in tensors:
        if tensor.ndim == 1:
            weights[name] = tensor
            continue
        scale = np.abs(tensor).max(axis=1) / LARGEST_WEIGHT + 1e-12
        weights[name] = np.rint(tensor.T / scale).astype(np.int8, order="C")
        weights[f"{name}.scale"] = scale
    return weights
