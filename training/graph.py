"""Writes the encoder's ONNX graph. It names its weights and holds none, so any set fits it."""

from typing import Any

import onnx
from onnx import TensorProto, helper

from apps.language.encoder import base
from apps.language.encoder.layers import graph_of
from apps.language.reader import model as reader

WIDTH, INNER, HEADS, EPSILON = 384, 1536, 12, 1e-12
RUNTIMES_OWN = "com.microsoft"
FUSED = ("DynamicQuantizeMatMul", "QAttention", "MultiHeadAttention", "FastGelu")


class Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[TensorProto] = []

    def weight(self, name: str, *shape: int) -> str:
        kind = TensorProto.INT8 if len(shape) == 2 else TensorProto.FLOAT
        tensor = TensorProto(name=name, data_type=kind, dims=shape)
        tensor.data_location = TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value="given")
        self.weights.append(tensor)
        return name

    def node(self, operator: str, *inputs: str, **more: Any) -> str:
        return self.node_with(1, operator, *inputs, **more)[0]

    def node_with(self, count: int, operator: str, *inputs: str, **more: Any) -> list[str]:
        outputs = [f"step{len(self.nodes)}.{it}" for it in range(count)]
        domain = RUNTIMES_OWN if operator in FUSED else ""
        self.nodes.append(helper.make_node(operator, inputs, outputs, domain=domain, **more))
        return outputs

    def linear(self, name: str, given: int = WIDTH, made: int = WIDTH) -> tuple[str, str, str]:
        matrix = self.weight(f"{name}.weight", given, made)
        return matrix, self.weight(f"{matrix}.scale", made), self.weight(f"{name}.bias", made)

    def dense(self, states: str, name: str, given: int = WIDTH, made: int = WIDTH) -> str:
        matrix, scale, bias = self.linear(name, given, made)
        return self.node("DynamicQuantizeMatMul", states, matrix, scale, "", bias)

    def norm(self, states: str, name: str) -> str:
        parts = (self.weight(f"{name}.LayerNorm.{it}", WIDTH) for it in ("weight", "bias"))
        return self.node("LayerNormalization", states, *parts, epsilon=EPSILON)

    def output(self, states: str, before: str, name: str, given: int) -> str:
        return self.norm(self.node("Add", self.dense(states, f"{name}.dense", given), before), name)

    def attention(self, states: str, name: str) -> str:
        """The three matrices are joined as the graph is loaded."""
        each = (self.linear(f"{name}.{it}") for it in ("query", "key", "value"))
        matrix, scale, bias = (self.node("Concat", *it, axis=-1) for it in zip(*each, strict=True))
        codes, step, zero = self.node_with(3, "DynamicQuantizeLinear", states)
        return self.node("QAttention", codes, matrix, bias, step, scale, "", zero, num_heads=HEADS)

    def attention_of(self, asking: str, states: str, name: str) -> str:
        query = self.dense(asking, f"{name}.query")
        key, value = (self.dense(states, f"{name}.{it}") for it in ("key", "value"))
        return self.node("MultiHeadAttention", query, key, value, num_heads=HEADS)

    def layer(self, states: str, name: str, *, first_only: bool) -> str:
        if first_only:
            first = self.node("Constant", value_ints=[0])
            whole, states = states, self.node("Gather", states, first, axis=1)
            attended = self.attention_of(states, whole, f"{name}.attention.self")
        else:
            attended = self.attention(states, f"{name}.attention.self")
        states = self.output(attended, states, f"{name}.attention.output", WIDTH)
        # It differs from the exact function by far less than rounding to a byte does.
        inner = self.node("FastGelu", self.dense(states, f"{name}.intermediate.dense", made=INNER))
        return self.output(inner, states, f"{name}.output", INNER)


def write(depth: int, *, first_only: bool = False) -> None:
    """With `first_only`, the last layer spares the work for all tokens but the first."""
    graph = Graph()
    states = graph.norm("inputs", "embeddings")
    for number in range(depth):
        is_last = number == depth - 1
        states = graph.layer(states, f"encoder.layer.{number}", first_only=first_only and is_last)
    given, made = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, None, WIDTH])]
        for name in ("inputs", states)
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", given, made, graph.weights),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(RUNTIMES_OWN, 1)],
        ir_version=9,
    )
    graph_of(depth).write_bytes(model.SerializeToString())


if __name__ == "__main__":
    write(base.DEPTH, first_only=True)
    write(reader.DEPTH)
