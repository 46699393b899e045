"""Two libraries' products of unsigned 8-bit rows with a matrix of signed 8-bit weights."""

import functools
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper, save
from torch import Tensor

ZERO = 128  # of the rows

# The weights, a row for each output, and each output's scale give a function from rows to fp32 products.
Kernel = Callable[[Tensor, Tensor], Callable[[Tensor], Tensor]]


def onednn(weights: Tensor, scales: Tensor) -> Callable[[Tensor], Tensor]:
    packed, zeros = (
        torch.ops.onednn.qlinear_prepack(weights, None),
        torch.zeros(len(weights), dtype=torch.int64),
    )
    return lambda rows: torch.ops.onednn.qlinear_pointwise(
        rows, 1.0, ZERO, packed, scales, zeros, None, 1.0, 0, torch.float32, "none", [], ""
    )


def mlas(weights: Tensor, scales: Tensor) -> Callable[[Tensor], Tensor]:
    """ONNX Runtime's. Without VNNI, oneDNN takes twice as long over 32 rows, and eight times over 3.

    Each core has a session for a share of the outputs. Its own threads would spin against PyTorch's.
    """
    cores = torch.get_num_threads()
    first, *others = map(_session, weights.chunk(cores), scales.chunk(cores))

    def multiply(rows: Tensor) -> Tensor:
        feed = {"rows": rows.numpy()}
        shares = [_helpers(cores).submit(session.run, None, feed) for session in others]
        parts = first.run(None, feed) + [share.result()[0] for share in shares]
        return torch.from_numpy(np.concatenate(parts, axis=1))

    return multiply


@functools.cache
def _helpers(cores: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(cores)


def _session(weights: Tensor, scales: Tensor) -> onnxruntime.InferenceSession:
    constants = {
        "weights": weights.T.contiguous().numpy(),
        "one": np.array(1, np.float32),
        "scales": scales.numpy(),
        "zero": np.array(ZERO, np.uint8),
    }
    graph = helper.make_graph(
        [helper.make_node("MatMulIntegerToFloat", ["rows", *constants], ["product"], domain="com.microsoft")],
        "linear",
        [helper.make_tensor_value_info("rows", TensorProto.UINT8, [None, weights.shape[1]])],
        [helper.make_tensor_value_info("product", TensorProto.FLOAT, [None, len(weights)])],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # each session would keep buffers
    with tempfile.TemporaryDirectory() as folder:  # a session would keep any bytes that it was made from
        path = Path(folder, "linear.onnx")
        save(helper.make_model(graph, opset_imports=opsets, ir_version=9), path, save_as_external_data=True)
        return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
