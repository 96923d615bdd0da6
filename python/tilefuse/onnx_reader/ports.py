"""A model's inputs and outputs: their declared shapes and types, and the arrays that callers give for them."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from tilefuse.errors import InvalidInput
from tilefuse.text import printable
from tilefuse.ttnn._arrays import as_numpy

_LARGEST_BF16 = 3.38e38
#: Integers are fp32 on the device.
_LARGEST_EXACT = 2**24
#: They pass the values of their first input on, or for Concat of all.
_MOVERS = {"Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose", "Expand", "Tile", "Concat", "Split"}
_MOVERS |= {"Slice", "Gather", "Pad", "DepthToSpace", "SpaceToDepth", "Dropout"}


@dataclass(frozen=True)
class Port:
    name: str
    #: An open dimension is its name, or "?". None if not even the number of axes is declared.
    shape: tuple[int | str, ...] | None
    dtype: np.dtype[Any]
    #: Whether it holds integers that are used as such, and not only cast to floats.
    is_exact: bool = False
    #: Whether it may hold NaN and infinities.
    takes_nan: bool = False
    #: The axes whose sizes may be anything from 1 to the shape's, each with its dimension's name.
    varying: tuple[tuple[int, str], ...] = ()

    @classmethod
    def declared(cls, value: onnx.ValueInfoProto) -> Port:
        tensor = value.type.tensor_type
        if not isinstance(value.name, str):
            raise InvalidInput(f"the name {printable(value.name)} is not UTF-8")
        if tensor.elem_type not in onnx.helper.get_all_tensor_dtypes():
            raise InvalidInput(f"{printable(value.name)} is not declared as a tensor of a known type")
        shape = tuple(each.dim_value if each.dim_value > 0 else each.dim_param or "?" for each in tensor.shape.dim)
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        return cls(value.name, shape if tensor.HasField("shape") else None, dtype)

    def __str__(self) -> str:
        return f"{printable(self.name)} ({'up to ' * bool(self.varying)}{shape_text(self.shape)})"

    def accepts(self, shape: Sequence[int]) -> bool:
        return self.shape is None or (
            len(shape) == len(self.shape)
            and all(
                isinstance(own, str) or (1 if axis in dict(self.varying) else own) <= given <= own
                for axis, (own, given) in enumerate(zip(self.shape, shape, strict=True))
            )
        )

    def checked(self, values: Any, *, is_fixed: bool = False) -> NDArray[Any]:
        """The values in the declared type, dense and in this machine's byte order.

        Those that are fixed at compile time may be all that a weight may be, such as infinite.
        """
        try:
            array = np.asarray(as_numpy(values))
        except (TypeError, ValueError) as error:
            raise InvalidInput(f"the input {self} is no array: {error}") from error
        if not self.accepts(array.shape):
            limit = f"; {' and '.join(name for _, name in self.varying)} may be from 1 to the capacity" * bool(
                self.varying
            )
            raise InvalidInput(f"the input {self} was given an array of shape {shape_text(array.shape)}{limit}")
        if not any(word in array.dtype.name for word in ("bool", "int", "float")):
            raise InvalidInput(f"the input {self} must hold real numbers, but holds {array.dtype}")
        with np.errstate(all="ignore"):
            typed = np.asarray(array, self.dtype, order="C")
            is_float = "float" in self.dtype.name
            is_wrong = ~(np.abs(typed.astype(np.float32)) < _LARGEST_BF16) if is_float else typed != array
        if is_float and is_fixed:
            return typed
        if is_float and self.takes_nan:
            is_wrong &= np.isfinite(array)
        wanted = "finite numbers" if is_float else self.dtype.name
        if self.is_exact and not is_fixed and not is_wrong.any():
            is_wrong, wanted = np.abs(typed.astype(np.float64)) > _LARGEST_EXACT, "integers from -2^24 to 2^24"
        if is_wrong.any():
            position = [int(each) for each in np.unravel_index(is_wrong.argmax(), array.shape)]
            raise InvalidInput(
                f"the input {self} must hold {wanted}, but element {position} is {array[tuple(position)]}"
            )
        return typed


def shape_text(shape: Sequence[int | str] | None) -> str:
    return "any shape" if shape is None else printable("x".join(map(str, shape))) or "a scalar"


def input_ports(model: onnx.ModelProto, *, is_fp32: bool = False) -> list[Port]:
    """Old files list their weights as inputs too. Only fp32 keeps a NaN, and only as long as it is merely moved."""
    weights = {tensor.name for tensor in model.graph.initializer}
    ports = [Port.declared(value) for value in model.graph.input if value.name not in weights]
    exact = _used_as_integers(model.graph)
    takes_nan = is_fp32 and {node.op_type for node in model.graph.node} <= _MOVERS | {"Cast", "CastLike", "IsNaN"}
    return [
        replace(port, is_exact=port.dtype.kind in "iu" and port.name in exact, takes_nan=takes_nan) for port in ports
    ]


def _used_as_integers(graph: onnx.GraphProto) -> set[str]:
    """The tensors whose values reach an output or a node that computes, with no cast to floats on the way."""
    floats = (onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE, onnx.TensorProto.FLOAT16, onnx.TensorProto.BFLOAT16)
    used = {output.name for output in graph.output}
    for node in reversed(graph.node):
        if node.op_type in _MOVERS:
            moved = len(node.input) if node.op_type == "Concat" else 1
            used.update(node.input[moved if used.isdisjoint(node.output) else 0 :])
        elif node.op_type not in ("Shape", "Size", "CastLike") and not (
            node.op_type == "Cast" and any(each.name == "to" and each.i in floats for each in node.attribute)
        ):
            used.update(node.input)
    return used


def check_names(ports: Sequence[Port], names: Iterable[str]) -> None:
    if unknown := [printable(str(name)) for name in names if name not in {port.name for port in ports}]:
        raise InvalidInput(f"the model has no input {', '.join(unknown)}; it has {', '.join(map(str, ports))}")


def fixed_arrays(ports: Sequence[Port], fixed: Mapping[str, Any]) -> dict[str, NDArray[Any]]:
    """Copies, so that the caller may change its own."""
    check_names(ports, fixed)
    return {port.name: port.checked(fixed[port.name], is_fixed=True).copy() for port in ports if port.name in fixed}


def fix_shapes(
    ports: Sequence[Port], shapes: Mapping[str, Sequence[int]], fixed: Mapping[str, NDArray[Any]] | None = None
) -> list[Port]:
    """The ports that are not `fixed`, with no dimension left open. One with a name has the same size everywhere."""
    check_names(ports, shapes)
    arrays = fixed or {}
    given = {name: tuple(map(operator.index, shape)) for name, shape in shapes.items()}
    for name, array in arrays.items():
        if given.setdefault(name, array.shape) != array.shape:
            raise InvalidInput(
                f"the input {printable(name)} is fixed at an array of shape {shape_text(array.shape)}, "
                f"and so cannot have the shape {shape_text(given[name])}"
            )
    sizes: dict[str, int] = {}
    for port in (port for port in ports if port.name in given):
        shape = given[port.name]
        if port.name not in arrays and not (port.accepts(shape) and all(1 <= size < 2**32 for size in shape)):
            raise InvalidInput(f"the input {port} cannot have the shape {shape_text(shape)}")
        for own, size in zip(port.shape or (), shape, strict=False):
            if isinstance(own, str) and own != "?" and own not in sizes:
                sizes[own] = size
    shaped = [
        replace(port, shape=given[port.name])
        if port.name in given
        else replace(port, shape=port.shape and tuple(sizes.get(str(own), own) for own in port.shape))
        for port in ports
        if port.name not in arrays
    ]
    if is_open := [port for port in shaped if port.shape is None or any(isinstance(own, str) for own in port.shape)]:
        raise InvalidInput(f"give the shape of {', '.join(map(str, is_open))}: the model leaves it open")
    return shaped
