"""Rewrites an ONNX graph to multiply in int8, with activations quantized at run time.

ONNX Runtime's own quantizer gives a whole batch of activations one scale, so a sentence's rewrite would
depend on the sentences beside it. Here each token's activations, and each column of weights, has its own.
"""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

# x86 processors without VNNI add two products in 16 bits, which overflows with weights beyond this.
WEIGHT_RANGE = 63
FULL_RANGE = 127

# Smaller embedding tables, such as position biases, save little space and stay in fp32.
MIN_TABLE_ROWS = 2048

# A graph's last product with weights projects onto the vocabulary, if it has this many columns.
MIN_VOCABULARY = 4096


def quantize(model: onnx.ModelProto) -> None:
    graph = model.graph
    weights = {t.name: t for t in graph.initializer if t.data_type == t.FLOAT and len(t.dims) == 2}
    rewriter = _Rewriter(graph)
    products = [n.output[0] for n in graph.node if n.op_type == "MatMul" and n.input[1] in weights]
    for node in graph.node:
        if node.output[0] in products:
            weight = numpy_helper.to_array(weights[node.input[1]])
            onto_vocabulary = node.output[0] == products[-1] and weight.shape[1] >= MIN_VOCABULARY
            rewriter.matmul(node.input[0], weight, node.output[0], onto_vocabulary)
        elif node.op_type == "Gather" and _is_table(node, weights):
            rewriter.gather(weights[node.input[0]], node.input[1], node.output[0])
        else:
            rewriter.nodes.append(node)
    graph.ClearField("node")
    graph.node.extend(rewriter.nodes)
    used = {name for node in graph.node for name in node.input}
    for index in reversed(range(len(graph.initializer))):
        if graph.initializer[index].name not in used:
            del graph.initializer[index]
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


def _is_table(node: onnx.NodeProto, weights: dict[str, onnx.TensorProto]) -> bool:
    by_row = all(attribute.i == 0 for attribute in node.attribute if attribute.name == "axis")
    return by_row and node.input[0] in weights and weights[node.input[0]].dims[0] >= MIN_TABLE_ROWS


def _round_rows(array: NDArray, extent: int) -> tuple[NDArray, NDArray]:
    """Symmetric int8 values, and a column with the scale of each row."""
    scales = np.maximum(np.abs(array).max(axis=1, keepdims=True) / extent, 1e-12).astype(np.float32)
    return np.rint(array / scales).astype(np.int8), scales


class _Rewriter:
    """Collects the nodes of the new graph."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self.graph = graph
        self.nodes: list[onnx.NodeProto] = []
        self.activations: dict[str, tuple[str, str]] = {}
        self.tables: dict[str, list[str]] = {}
        self.step = self._constant(np.array(1 / FULL_RANGE, np.float32))
        self.zero = self._constant(np.array(128, np.uint8))
        self.tiny = self._constant(np.array(1e-12, np.float32))

    def matmul(self, states: str, weight: NDArray, out: str, onto_vocabulary: bool) -> None:
        if onto_vocabulary:
            # In the projection onto the vocabulary a few features have far larger weights than the rest,
            # which magnifies their rounding. Moving half of that range to the activations evens it out.
            balance = np.sqrt(np.maximum(np.abs(weight).max(axis=1), 1e-12))
            states = self._node("Mul", [states, self._constant(balance)], f"{out}/balanced")
            weight = weight / balance[:, None]
        values, scales = _round_rows(weight.T, WEIGHT_RANGE)
        rounded, peak = self._activations(states)
        inputs = [rounded, self._constant(values.T), self.step, self._constant(scales[:, 0]), self.zero]
        product = self._node("MatMulIntegerToFloat", inputs, f"{out}/product", domain="com.microsoft")
        self._node("Mul", [product, peak], out)

    def gather(self, table: onnx.TensorProto, ids: str, out: str) -> None:
        if table.name not in self.tables:
            parts = _round_rows(numpy_helper.to_array(table), FULL_RANGE)
            self.tables[table.name] = [self._constant(part) for part in parts]
        values, scales = self.tables[table.name]
        rows = self._node("Gather", [values, ids], f"{out}/int8")
        scale = self._node("Gather", [scales, ids], f"{out}/scale")
        widened = self._node("Cast", [rows], f"{out}/float", to=onnx.TensorProto.FLOAT)
        self._node("Mul", [widened, scale], out)

    def _activations(self, states: str) -> tuple[str, str]:
        """The states as bytes, and the peak magnitude of each token's. Several products may share them."""
        if states not in self.activations:
            size = self._node("Abs", [states], f"{states}/abs")
            top = self._node("ReduceMax", [size], f"{states}/max", axes=[-1])
            peak = self._node("Add", [top, self.tiny], f"{states}/peak")
            unit = self._node("Div", [states, peak], f"{states}/unit")
            rounded = self._node("QuantizeLinear", [unit, self.step, self.zero], f"{states}/uint8")
            self.activations[states] = rounded, peak
        return self.activations[states]

    def _node(self, kind: str, inputs: list[str], out: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(kind, inputs, [out], **attributes))
        return out

    def _constant(self, array: NDArray) -> str:
        name = f"int8/{len(self.graph.initializer)}"
        self.graph.initializer.append(numpy_helper.from_array(array, name))
        return name
