"""Nodes that depend on no input's values. ONNX Runtime computes them, once, when the model is read."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray

from tilefuse.errors import InvalidInput
from tilefuse.onnx_reader.model_file import MAX_ELEMENTS

#: An IR version that every supported ONNX Runtime takes. One node needs nothing newer.
_IR_VERSION = 9
#: Operands up to this size may be shapes, which shape inference has to read.
_MOST_SHAPE_ELEMENTS = 64


def open_session(model: bytes, threads: int = 1, weights_folder: str | None = None) -> onnxruntime.InferenceSession:
    """For one run, so with no optimisation."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = threads
    options.enable_cpu_mem_arena = False
    options.log_severity_level = 4
    if weights_folder is not None:
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", weights_folder)
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def type_of(dtype: np.dtype[Any], shape: tuple[int, ...]) -> onnx.TypeProto:
    return onnx.helper.make_tensor_type_proto(onnx.helper.np_dtype_to_tensor_dtype(dtype), shape)


def infer_outputs(
    node: onnx.NodeProto, opset: int, types: Mapping[str, onnx.TypeProto], constants: Mapping[str, NDArray[Any]]
) -> dict[str, tuple[np.dtype[Any], tuple[int, ...]]]:
    """The types and shapes of those of a node's outputs whose shapes the standard fixes."""
    small = {
        name: onnx.numpy_helper.from_array(values, name)
        for name, values in constants.items()
        if values.size <= _MOST_SHAPE_ELEMENTS
    }
    try:
        schema = onnx.defs.get_schema(node.op_type, opset, node.domain)
        inferred = onnx.shape_inference.infer_node_outputs(schema, node, dict(types), small)
    except (onnx.defs.SchemaError, onnx.shape_inference.InferenceError, onnx.checker.ValidationError, ValueError):
        return {}
    return {
        name: (
            onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type),
            tuple(each.dim_value for each in tensor.shape.dim),
        )
        for name, tensor in ((name, kind.tensor_type) for name, kind in inferred.items())
        if tensor.elem_type
        and tensor.HasField("shape")
        and all(each.HasField("dim_value") for each in tensor.shape.dim)
    }


def evaluate(node: onnx.NodeProto, opset: int, operands: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """The outputs of a node of the standard's domain."""
    types = {name: type_of(values.dtype, values.shape) for name, values in operands.items()}
    for _, shape in infer_outputs(node, opset, types, operands).values():
        if math.prod(shape) > MAX_ELEMENTS:
            raise InvalidInput(f"its result would have shape {list(shape)}; the limit is {MAX_ELEMENTS:,} elements")
    outputs = [name for name in node.output if name]
    graph = onnx.helper.make_graph(
        [node],
        "constant",
        [onnx.helper.make_value_info(name, kind) for name, kind in types.items()],
        [onnx.ValueInfoProto(name=name) for name in outputs],
    )
    version = onnx.defs.get_schema(node.op_type, opset).since_version
    model = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", version)], ir_version=_IR_VERSION)
    try:
        results = open_session(model.SerializeToString()).run(outputs, dict(operands))
    except Exception as error:  # ONNX Runtime's errors have no base of their own
        raise InvalidInput(f"ONNX Runtime cannot compute it: {error}") from error
    if not all(isinstance(result, np.ndarray) for result in results):
        raise InvalidInput("its result is no tensor")
    return dict(zip(outputs, results, strict=True))
