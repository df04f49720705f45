"""Writes the encoder's ONNX graph. It names its weights and holds none, so any set fits it."""

import onnx
from onnx import TensorProto, helper

from apps.language.encoder import base
from apps.language.encoder.layers import graph_of
from apps.language.reader import model as reader

WIDTH, INNER, HEADS, EPSILON = 384, 1536, 12, 1e-12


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

    def node(
        self, operator: str, *inputs: str, domain: str = "com.microsoft", **more: float
    ) -> str:
        output = f"step{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], domain=domain, **more))
        return output

    def dense(self, states: str, name: str, given: int = WIDTH, made: int = WIDTH) -> str:
        matrix = self.weight(f"{name}.weight", given, made)
        scale, bias = self.weight(f"{matrix}.scale", made), self.weight(f"{name}.bias", made)
        return self.node("DynamicQuantizeMatMul", states, matrix, scale, "", bias)

    def norm(self, name: str) -> list[str]:
        return [self.weight(f"{name}.LayerNorm.{part}", WIDTH) for part in ("weight", "bias")]

    def output(self, states: str, before: str, name: str, given: int) -> str:
        made = self.dense(states, f"{name}.dense", given)
        return self.node("SkipLayerNormalization", made, before, *self.norm(name), epsilon=EPSILON)

    def layer(self, states: str, name: str) -> str:
        parts = [
            self.dense(states, f"{name}.attention.self.{it}") for it in ("query", "key", "value")
        ]
        attended = self.node("MultiHeadAttention", *parts, num_heads=HEADS)
        states = self.output(attended, states, f"{name}.attention.output", WIDTH)
        inner = self.node("Gelu", self.dense(states, f"{name}.intermediate.dense", made=INNER))
        return self.output(inner, states, f"{name}.output", INNER)


def write(depth: int) -> None:
    graph = Graph()
    norm = graph.norm("embeddings")
    states = graph.node("LayerNormalization", "inputs", *norm, domain="", epsilon=EPSILON)
    for number in range(depth):
        states = graph.layer(states, f"encoder.layer.{number}")
    given, made = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, "tokens", WIDTH])]
        for name in ("inputs", states)
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", given, made, graph.weights),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
        ir_version=9,
    )
    graph_of(depth).write_bytes(model.SerializeToString())


if __name__ == "__main__":
    write(base.DEPTH)
    write(reader.DEPTH)
