"""Running the graph that `int8_graph` builds."""

from collections.abc import Sequence

import numpy as np
import onnxruntime
from numpy.typing import NDArray

IDS, POSITIONS = "ids", "positions"


def output_name(layer: int) -> str:
    """The name of the states after so many layers."""
    return f"after_{layer}"


def open_session(model: bytes | str, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # The graph is fused already, and the fused residual norm is slower than its parts.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def feed(ids: Sequence[int]) -> dict[str, NDArray[np.int64]]:
    return {IDS: np.array([ids], dtype=np.int64), POSITIONS: np.arange(len(ids), dtype=np.int64)}
