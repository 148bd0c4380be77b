"""Building an ONNX graph from named weights. It reads one text at a time, so nothing is padded or masked."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import TensorProto, helper, numpy_helper

Array = NDArray[Any]
# Both are old enough for onnxruntime 1.23, the last for Intel Macs.
_OPSET, _IR_VERSION = 17, 8
_RUNTIME_OWN = "com.microsoft"
# Seven bits, since x86 processors without VNNI overflow when they add up products of eight.
_LARGEST_FACTOR = 63


class Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, weight: Callable[[str], Array], epsilon: float) -> None:
        self.weight = weight
        self.epsilon = epsilon
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self.tokens = self.node("Reshape", "input_ids", self.integers(-1))

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        result = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [result], **attributes))
        return result

    def constant(self, values: ArrayLike, dtype: type[np.generic] = np.float32) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def integers(self, *values: int) -> str:
        return self.constant(values, np.int64)

    def rows(self, table: str, start: str, end: str, axis: int = 0) -> str:
        return self.node("Slice", table, start, end, self.integers(axis))

    def embedding(self, name: str) -> str:
        """A row for each token."""
        table, scales = _quantised(self.weight(f"{name}.weight"), 127)
        rows = self.node("Gather", self.constant(table, np.int8), self.tokens)
        own_scales = self.node("Gather", self.constant(scales), self.tokens)
        return self.node("Mul", self.node("Cast", rows, to=TensorProto.FLOAT), own_scales)

    def linear(self, rows: str, name: str) -> str:
        matrix, scales = _quantised(self.weight(f"{name}.weight"), _LARGEST_FACTOR)
        factors = self.constant(matrix.T, np.int8), self.constant(scales.ravel())
        bias = self.constant(self.weight(f"{name}.bias"))
        return self.node("DynamicQuantizeMatMul", rows, *factors, "", bias, domain=_RUNTIME_OWN)

    def exact_linear(self, rows: str, name: str) -> str:
        matrix, bias = (self.constant(self.weight(f"{name}.{part}")) for part in ("weight", "bias"))
        return self.node("Gemm", rows, matrix, bias, transB=1)

    def normalised(self, rows: str, name: str) -> str:
        scale, bias = (self.constant(self.weight(f"{name}.{part}")) for part in ("weight", "bias"))
        return self.node("LayerNormalization", rows, scale, bias, epsilon=self.epsilon)

    def gelu(self, rows: str) -> str:
        return self.node("Gelu", rows, domain=_RUNTIME_OWN)

    def model(self, result: str, shape: Sequence[int | str]) -> onnx.ModelProto:
        given = helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])
        returned = helper.make_tensor_value_info(result, TensorProto.FLOAT, shape)
        graph = helper.make_graph(self._nodes, "model", [given], [returned], self._constants)
        opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid(_RUNTIME_OWN, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)


def _quantised(matrix: Array, largest: int) -> tuple[Array, Array]:
    """Whole numbers, and the scale of each row."""
    peaks = np.maximum(matrix.max(axis=1, keepdims=True), -matrix.min(axis=1, keepdims=True))
    scales = np.maximum(peaks, 1e-12) / largest
    scaled = matrix / scales
    return np.rint(scaled, out=scaled).astype(np.int8), scales
