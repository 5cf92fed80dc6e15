"""A BERT or DistilBERT token classifier as an 8-bit ONNX graph, made from its weights.

Activations are quantised token by token. The usual dynamic quantisation takes one scale for a
whole batch, which would make a verdict depend on the other names tagged with it. Weights keep to
7 bits, which the 16-bit sums of processors without VNNI cannot overflow. The last layer is
computed only for the tokens that are asked about.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

# The prefix of a layer, then its query, key, value, output, norm, expansion, contraction and norm.
_LAYOUTS = {
    "distilbert": (
        "distilbert.transformer.layer",
        "attention.q_lin attention.k_lin attention.v_lin attention.out_lin sa_layer_norm "
        "ffn.lin1 ffn.lin2 output_layer_norm",
    ),
    "bert": (
        "bert.encoder.layer",
        "attention.self.query attention.self.key attention.self.value attention.output.dense "
        "attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm",
    ),
}
ARCHITECTURES = tuple(_LAYOUTS)


def make_graph(config: Mapping[str, Any], weights: Mapping[str, NDArray[Any]]) -> bytes:
    """Inputs: `tokens` (texts × length, unpadded) and `asked` (texts × n × 1, token positions).

    Output: `labels` (texts × n × labels), the probabilities at the positions asked about.
    """
    family = config["model_type"]
    prefix, parts = _LAYOUTS[family]
    layers = config.get("n_layers") or config["num_hidden_layers"]
    graph = _Graph(weights, config.get("n_heads") or config["num_attention_heads"])
    hidden = graph.embedded(f"{family}.embeddings")
    for layer in range(layers):
        query, key, value, output, norm, expand, contract, last_norm = (
            f"{prefix}.{layer}.{part}" for part in parts.split()
        )
        every = asking = graph.quantised(hidden)
        if layer == layers - 1:
            hidden = graph.op("GatherND", hidden, "asked", batch_dims=1)
            asking = graph.quantised(hidden)
        attended = graph.attention(
            graph.linear(asking, query), graph.linear(every, key), graph.linear(every, value)
        )
        hidden = graph.norm(graph.linear(graph.quantised(attended), output), hidden, norm)
        wide = graph.op("Gelu", graph.linear(graph.quantised(hidden), expand))
        hidden = graph.norm(graph.linear(graph.quantised(wide), contract), hidden, last_norm)
    return graph.serialised(
        graph.op("Softmax", graph.linear(graph.quantised(hidden), "classifier"))
    )


class _Graph:
    """Each method adds nodes and returns the name of their result."""

    def __init__(self, weights: Mapping[str, NDArray[Any]], heads: int) -> None:
        self._weights = weights
        self._heads = heads
        self._width = weights["classifier.weight"].shape[1]
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str | NDArray[Any] | np.generic, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        result = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [result], **attributes))
        return result

    def embedded(self, prefix: str) -> str:
        places = self._real(f"{prefix}.position_embeddings.weight")
        if (segments := f"{prefix}.token_type_embeddings.weight") in self._weights:
            places = places + self._real(segments)[0]
        words = self._real(f"{prefix}.word_embeddings.weight").astype(np.float16)
        return self.norm(
            self.op("Cast", self.op("Gather", words, "tokens"), to=TensorProto.FLOAT),
            self.op("Slice", places, np.array([0]), self.op("Shape", "tokens", start=1)),
            f"{prefix}.LayerNorm",
        )

    def quantised(self, values: str) -> tuple[str, str]:
        """Bytes, and for each token the scale that turns them back."""
        largest = self.op("ReduceMax", self.op("Abs", values), np.array([-1]))
        scale = self.op("Mul", largest, np.float32(1 / 127))
        scaled = self.op("Div", values, scale)
        return self.op("QuantizeLinear", scaled, np.float32(1), np.uint8(128)), scale

    def linear(self, quantised: tuple[str, str], name: str) -> str:
        matrix = self._real(f"{name}.weight").T
        steps = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / np.float32(63)
        product = self.op(
            "MatMulIntegerToFloat",
            quantised[0],
            np.rint(matrix / steps).astype(np.int8),
            np.float32(1),
            steps,
            np.uint8(128),
            domain="com.microsoft",
        )
        return self.op("Add", self.op("Mul", product, quantised[1]), self._real(f"{name}.bias"))

    def attention(self, query: str, key: str, value: str) -> str:
        size = self._width // self._heads

        def by_head(values: str, order: list[int]) -> str:
            split = self.op("Reshape", values, np.array([0, 0, self._heads, size]))
            return self.op("Transpose", split, perm=order)

        scores = self.op("MatMul", by_head(query, [0, 2, 1, 3]), by_head(key, [0, 2, 3, 1]))
        shares = self.op("Softmax", self.op("Mul", scores, np.float32(size**-0.5)))
        mixed = self.op("MatMul", shares, by_head(value, [0, 2, 1, 3]))
        by_token = self.op("Transpose", mixed, perm=[0, 2, 1, 3])
        return self.op("Reshape", by_token, np.array([0, 0, self._width]))

    def norm(self, values: str, residual: str, name: str) -> str:
        gain, bias = self._real(f"{name}.weight"), self._real(f"{name}.bias")
        total = self.op("Add", values, residual)
        return self.op("LayerNormalization", total, gain, bias, epsilon=1e-12)

    def serialised(self, result: str) -> bytes:
        declare = helper.make_tensor_value_info
        graph = helper.make_graph(
            [*self._nodes, helper.make_node("Identity", [result], ["labels"])],
            "tagger",
            [
                declare("tokens", TensorProto.INT64, ["texts", "length"]),
                declare("asked", TensorProto.INT64, ["texts", "n", 1]),
            ],
            [declare("labels", TensorProto.FLOAT, ["texts", "n", None])],
            self._constants,
        )
        versions = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=9)
        return bytes(model.SerializeToString())

    def _real(self, name: str) -> NDArray[np.float32]:
        return self._weights[name].astype(np.float32, copy=False)

    def _constant(self, value: NDArray[Any] | np.generic) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
