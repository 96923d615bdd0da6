"""Open dimensions that vary from run to run, up to a capacity."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from tilefuse.errors import InvalidInput
from tilefuse.onnx_reader.ports import Port, check_names, fix_shapes, shape_text
from tilefuse.text import printable

#: By the name of a dimension or of an integer tensor, its largest value; or by an input's, its largest shape.
Capacity = Mapping[str, int | Sequence[int]]

#: Lengths are fp32 on the device.
_MOST_CAPACITY = 2**24


def _open_dimensions(port: Port) -> dict[int, str]:
    """By axis. One without a name is called after its place."""
    return {
        axis: printable(f"{port.name}[{axis}]" if own == "?" else own)
        for axis, own in enumerate(port.shape or ())
        if isinstance(own, str)
    }


def _number(name: str, value: Any) -> int:
    if not isinstance(value, int | np.integer) or not 1 <= value <= _MOST_CAPACITY:
        raise InvalidInput(f"the capacity of {name} must be a whole number from 1 to 2^24, but is {value!r}")
    return operator.index(value)


def split_capacity(model: onnx.ModelProto, ports: Sequence[Port], given: Capacity) -> tuple[dict[str, int], ...]:
    """Those of the inputs' open dimensions, and those of integer tensors."""
    known = list(dict.fromkeys(name for port in ports for name in _open_dimensions(port).values()))
    inputs = {port.name: port for port in ports}
    names = {*inputs, *(name for node in model.graph.node for name in node.output)}
    dimensions: dict[str, int] = {}
    tensors: dict[str, int] = {}

    def state(name: str, value: Any) -> None:
        if dimensions.setdefault(name, _number(name, value)) != value:
            raise InvalidInput(f"{name} is given the capacities {dimensions[name]} and {value}")

    for name, value in given.items():
        shown = printable(str(name))
        if shown in known:
            state(shown, value)
        elif name in inputs and (own := _open_dimensions(inputs[name])):
            shape = np.ravel(np.array(value, object)).tolist()
            if not inputs[name].accepts([_number(shown, size) for size in shape]):
                raise InvalidInput(f"the input {inputs[name]} cannot have the capacity {shape_text(shape)}")
            for axis, dimension in own.items():
                state(dimension, shape[axis])
        elif name in names:
            tensors[name] = _number(shown, value)
        else:
            raise InvalidInput(
                f"{shown} can have no capacity: the model has no such dimension or tensor, "
                f"and its open dimensions are {', '.join(known) or 'none'}"
            )
    return dimensions, tensors


def sized_ports(
    ports: Sequence[Port],
    shapes: Mapping[str, Sequence[int]],
    fixed: Mapping[str, NDArray[Any]],
    capacities: Mapping[str, int],
) -> list[Port]:
    """As `fix_shapes`, but the dimensions that have a capacity are at that. Given shapes must be within it."""
    check_names(ports, shapes)
    raised, largest, varying = [], dict(shapes), {}
    for port in ports:
        own = {axis: name for axis, name in _open_dimensions(port).items() if name in capacities}
        if own and port.name in fixed:
            raise InvalidInput(f"the input {port} is fixed, so {', '.join(own.values())} cannot vary")
        varying[port.name] = tuple((axis, name) for axis, name in own.items() if capacities[name] > 1)
        shape = port.shape and tuple(capacities[own[axis]] if axis in own else x for axis, x in enumerate(port.shape))
        raised.append(replace(port, shape=shape))
        if own and port.name in shapes:
            dimension_sizes([replace(raised[-1], varying=tuple(own.items()))], {port.name: shapes[port.name]})
            largest[port.name] = [capacities[own[at]] if at in own else x for at, x in enumerate(shapes[port.name])]
    return [replace(port, varying=varying[port.name]) for port in fix_shapes(raised, largest, fixed)]


def dimension_sizes(ports: Sequence[Port], shapes: Mapping[str, Sequence[int]]) -> dict[str, int]:
    """Of those that vary, for inputs of these shapes."""
    sizes: dict[str, tuple[int, Port]] = {}
    for port in ports:
        shape, capacities = shapes[port.name], port.shape or ()
        for axis, name in port.varying if len(shape) == len(capacities) else ():
            if not 1 <= shape[axis] <= int(capacities[axis]):
                raise InvalidInput(
                    f"the input {printable(port.name)} has {shape[axis]} along {name}, "
                    f"whose capacity is 1 to {capacities[axis]}"
                )
            size, first = sizes.setdefault(name, (shape[axis], port))
            if size != shape[axis]:
                raise InvalidInput(
                    f"{name} is {size} in the input {printable(first.name)}, "
                    f"but {shape[axis]} in {printable(port.name)}"
                )
    return {name: size for name, (size, _) in sizes.items()}


def padded(port: Port, array: NDArray[Any]) -> NDArray[np.float32]:
    """At the port's capacity."""
    values = np.asarray(array, np.float32)
    if not port.varying:
        return values
    return np.pad(values, [(0, int(most) - size) for most, size in zip(port.shape or (), array.shape, strict=True)])
