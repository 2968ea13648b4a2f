"""RoBERTa's lower layers as an ONNX graph whose matrix products are in 8-bit integers.

onnxruntime gives a whole input one scale, so a few huge values would leave no precision for the rest. They come in a
few dimensions after each layer norm, which are divided down and their weights multiplied up (SmoothQuant, Xiao et al.,
2023), and in a few subwords after the GELU, where each subword is brought to its own scale.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from core.models.encoders.int8_session import IDS, POSITIONS, feed, open_session, output_name

Weights = Mapping[str, NDArray[np.float32]]

_CONTRIB = "com.microsoft"
# Seven bits: without VNNI, a processor's products of eight overflow.
_LARGEST_WEIGHT = 63
_LEAST_PEAK = 0.2


def quantised_graph(weights: Weights, config: Mapping[str, Any], layers: int, probe: Sequence[int]) -> bytes:
    """`probe` is a text's subwords, on which the graph is first run in float32 to find the huge dimensions."""
    exact = _Graph(weights, config, layers, None)
    inputs = open_session(exact.serialised(list(exact.normed.values())), 1).run(None, feed(probe))
    peaks = {name: np.abs(states[0]).max(axis=0) for name, states in zip(exact.normed, inputs, strict=True)}
    return _Graph(weights, config, layers, peaks).serialised([output_name(layer + 1) for layer in range(layers)])


class _Graph:
    """In float32 without `peaks`. `normed` names the input of each product that follows a layer norm."""

    def __init__(self, weights: Weights, config: Mapping[str, Any], layers: int, peaks: Weights | None) -> None:
        self._weights, self._config, self._peaks = weights, config, peaks
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self.normed: dict[str, str] = {}
        states = self._embeddings()
        for layer in range(layers):
            states = self._layer(states, f"encoder.layer.{layer}", output_name(layer + 1))

    def serialised(self, outputs: Sequence[str]) -> bytes:
        inputs = [
            helper.make_tensor_value_info(IDS, TensorProto.INT64, [1, "subwords"]),
            helper.make_tensor_value_info(POSITIONS, TensorProto.INT64, ["subwords"]),
        ]
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, "encoder", inputs, results, self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()

    def _embeddings(self) -> str:
        words, positions, types = (
            self._weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
        )
        positions = positions[self._config["pad_token_id"] + 1 :] + types[0]
        looked_up = self._node("Cast", self._node("Gather", words.astype(np.float16), IDS), to=TensorProto.FLOAT)
        return self._norm(looked_up, self._node("Gather", positions, POSITIONS), "embeddings")

    def _layer(self, states: str, name: str, output: str) -> str:
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        split = [f"{part}.output" for part in parts]
        self._nodes.append(helper.make_node("Split", [self._after_norm(states, *parts)], split, axis=-1))
        heads = self._config["num_attention_heads"]
        attended = self._node("MultiHeadAttention", *split, domain=_CONTRIB, num_heads=heads)
        mixed = self._product(attended, *self._linear(f"{name}.attention.output.dense"))
        states = self._norm(mixed, states, f"{name}.attention.output")
        wide = self._node("Gelu", self._after_norm(states, f"{name}.intermediate.dense"), domain=_CONTRIB)
        return self._norm(self._after_gelu(wide, f"{name}.output.dense"), states, f"{name}.output", output)

    def _after_norm(self, states: str, *names: str) -> str:
        self.normed[names[0]] = states
        weight, bias = self._linear(*names)
        if self._peaks is None:
            return self._product(states, weight, bias)
        peaks = self._peaks[names[0]]
        scales = np.sqrt(np.maximum(peaks, np.median(peaks)))
        return self._product(self._node("Mul", states, 1 / scales), weight * scales, bias)

    def _after_gelu(self, states: str, name: str) -> str:
        weight, bias = self._linear(name)
        peaks = self._node("Max", self._node("ReduceMax", states, axes=[-1]), np.array(_LEAST_PEAK, np.float32))
        product = self._product(self._node("Div", states, peaks), weight, np.zeros_like(bias))
        return self._node("Add", self._node("Mul", product, peaks), bias)

    def _product(self, states: str, weight: NDArray[np.float32], bias: NDArray[np.float32]) -> str:
        if self._peaks is None:
            return self._node("Add", self._node("MatMul", states, weight.T), bias)
        scales = np.abs(weight).max(axis=1).clip(min=1e-8) / _LARGEST_WEIGHT
        rounded = np.round(weight.T / scales).astype(np.int8)
        return self._node("DynamicQuantizeMatMul", states, rounded, scales, "", bias, domain=_CONTRIB)

    def _norm(self, states: str, residual: str, name: str, output: str | None = None) -> str:
        summed, epsilon = self._node("Add", states, residual), self._config["layer_norm_eps"]
        return self._node(
            "LayerNormalization", summed, *self._linear(f"{name}.LayerNorm"), output=output, epsilon=epsilon
        )

    def _linear(self, *names: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        weight, bias = (np.concatenate([self._weights[f"{n}.{part}"] for n in names]) for part in ("weight", "bias"))
        return weight, bias

    def _node(self, kind: str, *inputs: str | NDArray[Any], output: str | None = None, **attributes: Any) -> str:
        output = output or f"node_{len(self._nodes)}"
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, value: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(value, f"constant_{len(self._constants)}"))
        return self._constants[-1].name
