"""One ONNX node, as the function that translates it sees it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
import onnx
from numpy.typing import NDArray

from tilefuse import _core
from tilefuse.errors import InvalidInput
from tilefuse.onnx_reader.context import Check, Context, element_type
from tilefuse.onnx_reader.lengths import Extent


@dataclass(frozen=True)
class Recipe:
    """One use of `Call.op`."""

    call: Call
    name: str
    operands: tuple[Operand | float | None, ...]
    options: dict[str, Any]


@dataclass(frozen=True)
class Dynamic:
    """A tensor that depends on an input's values."""

    value: _core.Value
    shape: tuple[int, ...]
    #: Its width matters only for integers, whose narrow types wrap round.
    dtype: np.dtype[Any]
    #: What it is a broadcast of, if an Expand has made it.
    unexpanded: Dynamic | None = None
    #: If the length of an axis varies: the extent of each. `shape` then has the capacities.
    extents: tuple[Extent, ...] | None = None
    #: If it is a shape, or a part of one, that varies: its elements, as far as they can be followed.
    elements: tuple[Extent | None, ...] | None = None
    #: How it was made, if it holds no floats.
    recipe: Recipe | None = field(default=None, compare=False, repr=False)

    @property
    def ndim(self) -> int:
        return len(self.shape)


Operand: TypeAlias = Dynamic | NDArray[Any]


def extents_of(x: Operand) -> tuple[Extent, ...]:
    return x.extents or x.shape if isinstance(x, Dynamic) else x.shape


class NotConstant(InvalidInput):
    def __init__(self, what: str, *tensors: str) -> None:
        super().__init__(f"{what} must be constant, and not depend on an input's values")
        self.tensors = list(tensors)


_DTYPES: dict[_core.ElementType, np.dtype[Any]] = {
    _core.ElementType.Float: np.dtype(np.float32),
    _core.ElementType.Bool: np.dtype(bool),
}


class Call:
    def __init__(self, context: Context, node: onnx.NodeProto, origin: str, operands: Sequence[Operand | None]) -> None:
        self.context, self.graph, self.opset = context, context.graph, context.opset
        self.node, self.origin, self.operands = node, origin, operands
        self._attributes = attributes_of(node)

    def translated(self, replaced: Mapping[int, Operand] | None = None) -> list[Operand]:
        """The node's results, with other operands in some places."""
        operands = [(replaced or {}).get(index, x) for index, x in enumerate(self.operands)]
        results = OPERATORS[self.node.op_type].translate(Call(self.context, self.node, self.origin, operands))
        return results if isinstance(results, list) else [results]

    def require(self, scalar: Operand, least: float, most: float, problem: str) -> None:
        """A run fails if the device finds the scalar outside that range. `{}` in `problem` stands for its value."""
        self.context.checks.append(Check(self.value_of(scalar), least, most, self.origin, problem))

    def result_dtype(self) -> np.dtype[Any]:
        """Of a cast, or of a node that keeps its data's type."""
        if self.node.op_type == "Cast":
            return np.dtype(onnx.helper.tensor_dtype_to_np_dtype(self.attribute("to")))
        return self[1 if self.node.op_type == "Where" else 0].dtype

    def __getitem__(self, index: int) -> Operand:
        if (operand := self.optional(index)) is None:
            raise InvalidInput(f"its input {index} is missing")
        return operand

    def optional(self, index: int) -> Operand | None:
        return self.operands[index] if index < len(self.operands) else None

    def fixed(self, index: int, what: str) -> NDArray[Any] | None:
        """An operand that may be absent, but may not depend on an input's values."""
        operand = self.optional(index)
        if isinstance(operand, Dynamic):
            raise NotConstant(what, self.node.input[index])
        return operand

    def constant(self, index: int, what: str) -> NDArray[Any]:
        if (operand := self.fixed(index, what)) is None:
            raise InvalidInput(f"it lacks {what}")
        return operand

    def attribute(self, name: str, default: Any = None) -> Any:
        return self._attributes.get(name, default)

    def integers(self, name: str, index: int) -> list[int] | None:
        """A list that is an attribute in older opsets, and an input in newer ones."""
        values = self.attribute(name, self.fixed(index, name))
        return None if values is None else [int(each) for each in np.ravel(values)]

    def required_integers(self, name: str, index: int) -> list[int]:
        if (values := self.integers(name, index)) is None:
            raise InvalidInput(f"it lacks the {name}")
        return values

    def axis(self, axis: int, rank: int) -> int:
        if not -rank <= axis < rank:
            raise InvalidInput(f"a tensor of {rank} axes has no axis {axis}")
        return axis % rank

    def op(self, name: str, *operands: Operand | float | None, **options: Any) -> Dynamic:
        """Adds an operation of the catalogue."""
        values = [None if each is None else self.value_of(each) for each in operands]
        lists = {key: list(each) if isinstance(each, tuple | range) else each for key, each in options.items()}
        value = self.graph.add(name, values, lists, self.origin)[0]
        typed = [each.dtype for each in operands if isinstance(each, Dynamic | np.ndarray) and each.dtype.kind in "iu"]
        # Positions are int64, and are the first operand of what looks them up.
        result = self._dynamic(value, typed[-1] if typed and not name.startswith("arg") else np.dtype(np.int64))
        return replace(result, recipe=Recipe(self, name, operands, options)) if result.dtype.kind in "iub" else result

    def cast(self, x: Operand, dtype: np.dtype[Any]) -> Operand:
        value, wanted = self.value_of(x), element_type(dtype)
        if self.graph.type(value) == wanted:
            return replace(self.op("reshape", x, shape=x.shape), dtype=_DTYPES.get(wanted, dtype))
        if wanted == _core.ElementType.Bool:
            return self.op("logical_not", self.op("eq", x, 0))
        convert = self.graph.as_float if wanted == _core.ElementType.Float else self.graph.as_integer
        return self._dynamic(convert(value, self.origin), dtype)

    def reshape(self, x: Operand, shape: Sequence[int]) -> Operand:
        return self.op("reshape", x, shape=tuple(shape)) if isinstance(x, Dynamic) else x.reshape(shape)

    def permute(self, x: Operand, *order: int) -> Operand:
        return self.op("permute", x, dims=order) if isinstance(x, Dynamic) else x.transpose(order)

    def value_of(self, operand: Operand | float) -> _core.Value:
        if isinstance(operand, Dynamic):
            return operand.value
        return self.context.value_of(operand if isinstance(operand, np.ndarray) else np.array(operand, np.float32))

    def _dynamic(self, value: _core.Value, integer_dtype: np.dtype[Any]) -> Dynamic:
        dtype = _DTYPES.get(self.graph.type(value), integer_dtype)
        return Dynamic(value, tuple(self.graph.shape(value)), dtype)


def attributes_of(node: onnx.NodeProto) -> dict[str, Any]:
    values = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
    return {
        name: value.decode(errors="replace") if isinstance(value, bytes) else value for name, value in values.items()
    }


Results: TypeAlias = Operand | list[Operand]


@dataclass(frozen=True)
class Operator:
    translate: Callable[[Call], Results]
    #: The attributes that it knows: None for any value, or else those that are supported.
    attributes: dict[str, Sequence[Any] | None]
    #: How many of its outputs it can give, or None for all.
    outputs: int | None = 1
    #: For the page of operators: what else it asks of a node.
    note: str = ""


OPERATORS: dict[str, Operator] = {}
ANY = None


def translates(
    *names: str, outputs: int | None = 1, note: str = "", **attributes: Sequence[Any] | None
) -> Callable[[Callable[[Call], Results]], None]:
    """Registers a function for ONNX operators. The further keywords are the attributes that it heeds."""

    def register(translate: Callable[[Call], Results]) -> None:
        OPERATORS.update(dict.fromkeys(names, Operator(translate, attributes, outputs, note)))

    return register
