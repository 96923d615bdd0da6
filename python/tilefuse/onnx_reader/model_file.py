"""An ONNX model and its weights, checked before anything is built from them."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import onnx
import onnx.inliner
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from numpy.typing import NDArray

from tilefuse import _core
from tilefuse.errors import InvalidInput
from tilefuse.text import printable

OLDEST_OPSET = 7
MAX_NODES = 100_000
MAX_ELEMENTS = _core.Graph.MAX_ELEMENTS  # of one tensor
MAX_WEIGHTS = 2**31  # elements in all
_MAX_FILE_BYTES = 2**31 - 1  # Protocol Buffers' own limit


class ModelFile:
    """Weights that lie beside the file are read one at a time, when they are asked for."""

    def __init__(self, model: str | os.PathLike[str] | onnx.ModelProto) -> None:
        self.path = None if isinstance(model, onnx.ModelProto) else Path(model)
        self.name = "the model" if self.path is None else printable(str(self.path))
        self.proto = model if isinstance(model, onnx.ModelProto) else self._parse(Path(model))
        self.opset = self._opset()
        self._check_size()
        if self.proto.functions:
            self.proto = self._inlined()
            self._check_size()
        #: The files that hold weights.
        self.weight_files = {self._locate(tensor)[0] for tensor in self._tensors() if _is_external(tensor)}

    def values(self, tensor: onnx.TensorProto) -> NDArray[Any]:
        try:
            if _is_external(tensor):
                path, offset, length = self._locate(tensor)
                with path.open("rb") as file:
                    file.seek(offset)
                    tensor = onnx.TensorProto(dims=tensor.dims, data_type=tensor.data_type, raw_data=file.read(length))
            return onnx.numpy_helper.to_array(tensor)
        except (OSError, ValueError, TypeError, KeyError) as error:
            raise self._error(f"its weight {printable(tensor.name)} is missing or damaged: {error}") from error

    def _error(self, problem: str) -> InvalidInput:
        return InvalidInput(f"cannot read {self.name}: {problem}")

    def _parse(self, path: Path) -> onnx.ModelProto:
        try:
            if not path.is_file() and path.exists():
                raise self._error("it is not a file")
            if path.stat().st_size > _MAX_FILE_BYTES:
                raise self._error("an ONNX file holds at most 2 GiB; larger weights lie beside it")
            return onnx.load(path, format="protobuf", load_external_data=False)
        except OSError as error:
            raise self._error(error.strerror or str(error)) from error
        except DecodeError as error:
            raise self._error("it is truncated, damaged or no ONNX file") from error

    def _opset(self) -> int:
        versions = [entry.version for entry in self.proto.opset_import if entry.domain in ("", "ai.onnx")]
        if not self.proto.graph.output or not self.proto.opset_import:
            raise self._error("it has no graph with outputs or no opset, so it is truncated or no ONNX file")
        newest = onnx.defs.onnx_opset_version()
        if versions and not OLDEST_OPSET <= versions[0] <= newest:
            raise self._error(f"its opset is {versions[0]}, and tilefuse reads {OLDEST_OPSET} to {newest}")
        return int(versions[0]) if versions else newest

    def _inlined(self) -> onnx.ModelProto:
        """Functions may call each other, so the size that they would have is counted first."""
        functions = {(function.domain, function.name): function for function in self.proto.functions}
        sizes: dict[tuple[str, str], int] = {}

        def size_of(node: onnx.NodeProto) -> int:
            key = (node.domain, node.op_type)
            if key in functions and key not in sizes:
                sizes[key] = MAX_NODES + 1  # if it calls itself
                sizes[key] = sum(map(size_of, functions[key].node))
            return sizes.get(key, 1)

        try:
            if sum(size_of(node) for graph in _graphs(self.proto.graph) for node in graph.node) > MAX_NODES:
                raise self._error(f"with its functions written out it has more than the limit of {MAX_NODES:,} nodes")
            return onnx.inliner.inline_local_functions(self.proto)
        except InvalidInput:
            raise
        except (RuntimeError, onnx.checker.ValidationError) as error:
            raise self._error(f"its functions are damaged: {printable(str(error))}") from error

    def _tensors(self) -> Iterator[onnx.TensorProto]:
        for graph in _graphs(self.proto.graph):
            yield from graph.initializer
            yield from (each.t for node in graph.node for each in node.attribute if each.HasField("t"))

    def _check_size(self) -> None:
        nodes = sum(len(graph.node) for graph in _graphs(self.proto.graph))
        if nodes > MAX_NODES:
            raise self._error(f"it has {nodes:,} nodes, and the limit is {MAX_NODES:,}")
        total = 0
        for tensor in self._tensors():
            total += (count := math.prod(tensor.dims))
            if count > MAX_ELEMENTS or min(tensor.dims, default=0) < 0:
                shape = list(tensor.dims)
                raise self._error(f"{printable(tensor.name)} has shape {shape}; the limit is {MAX_ELEMENTS:,} elements")
        if total > MAX_WEIGHTS:
            raise self._error(f"it has {total:,} weights, and the limit is {MAX_WEIGHTS:,}")

    def _locate(self, tensor: onnx.TensorProto) -> tuple[Path, int, int]:
        """The file, offset and length of a weight that lies beside the model."""
        entries = {entry.key: entry.value for entry in tensor.external_data}
        location = entries.get("location", "")
        where = f"its weight {printable(tensor.name)} lies in {printable(location) or 'no file'}"
        if self.path is None:
            raise self._error(f"{where}: give the model's path, or load it with its external data")
        try:
            path = (self.path.parent / location).resolve()
            # In a hub's cache, the model and its weights are both links into one other folder.
            folders = (self.path.parent.resolve(), self.path.resolve().parent)
            if not any(path.is_relative_to(folder) for folder in folders):
                raise self._error(f"{where}, which is outside the model's folder")
            if not path.is_file():
                raise self._error(f"{where}, which is missing")
            size = path.stat().st_size
            offset = int(entries.get("offset", 0))
            item_bytes = onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type).itemsize
            length = int(entries.get("length", math.prod(tensor.dims) * item_bytes))
        except InvalidInput:
            raise
        except (OSError, ValueError, TypeError, KeyError, RuntimeError) as error:
            raise self._error(f"{where}, but its entry is damaged: {printable(str(error))}") from error
        if not 0 <= offset <= offset + length <= size:
            raise self._error(f"{where}, which is truncated: it has {size:,} bytes of {offset + length:,}")
        return path, offset, length


def _is_external(tensor: onnx.TensorProto) -> bool:
    return bool(tensor.data_location == onnx.TensorProto.EXTERNAL)


def _graphs(graph: onnx.GraphProto) -> Iterator[onnx.GraphProto]:
    """A graph, and those inside its nodes."""
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from _graphs(attribute.g)
