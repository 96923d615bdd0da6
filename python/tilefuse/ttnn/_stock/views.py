"""The stock operations that give a tensor another shape, layout or place, and the operators of a tensor."""

from __future__ import annotations

import numbers
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from tilefuse.errors import InvalidInput
from tilefuse.ttnn._enums import DataType, Layout
from tilefuse.ttnn._memory import DRAM_MEMORY_CONFIG, MemoryConfig
from tilefuse.ttnn._stock.layout import axis_of
from tilefuse.ttnn._stock.table import CORES, MEMORY, OPERATIONS, Result, define, deliver, serving
from tilefuse.ttnn._stock.values import Value, move
from tilefuse.ttnn._tensor import Tensor


def rearranged(tensor: Tensor, shape: Sequence[int]) -> Tensor:
    """A tiled tensor on a device under a shape that is no view of it."""
    with serving("ttnn.reshape"):
        return deliver(move("reshape", Value.of(tensor), shape=shape), Result(), tensor, [tensor])


def reshape(
    input_tensor: Tensor, shape: Iterable[int], *, memory_config: MemoryConfig | None = None, sub_core_grids: Any = None
) -> Tensor:
    result = input_tensor.reshape(shape)
    if memory_config in (None, result.memory_config()) or result.device() is None:
        return result
    with serving("ttnn.reshape"):
        return deliver(Value.of(result), Result(memory=memory_config), result, [result])


def view(input_tensor: Tensor, shape: Iterable[int]) -> Tensor:
    result = input_tensor.reshape(shape)
    if result.device() is not None and result.on_device().buffer is not input_tensor.on_device().buffer:
        raise InvalidInput(f"ttnn.view: the elements of {input_tensor.shape} would have to move for {result.shape}")
    return result


def unsqueeze(input_tensor: Tensor, dim: int) -> Tensor:
    shape = list(input_tensor.shape)
    with serving("ttnn.unsqueeze"):
        shape.insert(axis_of(dim, len(shape) + 1), 1)
    return input_tensor.reshape(shape)


def unsqueeze_to_4D(tensor: Tensor) -> Tensor:
    return tensor.reshape(tensor.shape.to_rank(4))


def squeeze(input_tensor: Tensor, dim: int | Sequence[int] | None = None) -> Tensor:
    rank = input_tensor.shape.rank
    with serving("ttnn.squeeze"):
        dims = range(rank) if dim is None else dim if isinstance(dim, Sequence) else [dim]
        axes = [axis_of(each, max(rank, 1)) for each in dims]
    return input_tensor.reshape([size for axis, size in enumerate(input_tensor.shape) if size != 1 or axis not in axes])


def with_dtype(tensor: Tensor, dtype: DataType, memory_config: MemoryConfig) -> Tensor:
    with serving("ttnn.to_memory_config"):
        return deliver(Value.of(tensor), Result(dtype, memory=memory_config), tensor, [tensor])


def _same(x: Value) -> Value:
    return x


def _getitem(tensor: Tensor, key: Any) -> Tensor:
    """By integers, slices and one `...`."""
    keys, rank = list(key) if isinstance(key, tuple | list) else [key], tensor.shape.rank
    at = next((index for index, each in enumerate(keys) if each is Ellipsis), len(keys))
    named = keys[:at] + keys[at + 1 :]
    if len(named) > rank:
        raise IndexError(f"a tensor of {rank} axes cannot take {len(named)} indices")
    bounds, shape = [], []
    for each, size in zip([*named[:at], *[slice(None)] * (rank - len(named)), *named[at:]], tensor.shape, strict=True):
        if isinstance(each, slice):
            bounds.append(each.indices(size))
            shape.append(len(range(*bounds[-1])))
        elif not isinstance(each, numbers.Integral):
            raise TypeError(f"a ttnn.Tensor is indexed by integers, slices and one '...', not by {type(each).__name__}")
        elif -size <= (index := operator.index(each)) < size:
            bounds.append((index % size, index % size + 1, 1))
        else:
            raise IndexError(f"an axis of {size} elements has no index {each}")
    part: Tensor = OPERATIONS["slice"](tensor, *([each[field] for each in bounds] for field in range(3)))
    return part.reshape(shape)


def _method(name: str, is_reflected: bool = False) -> Callable[[Tensor, Any], Any]:
    def method(self: Tensor, other: Any) -> Any:
        if not isinstance(other, Tensor | numbers.Real):
            return NotImplemented
        return OPERATIONS[name](other, self) if is_reflected else OPERATIONS[name](self, other)

    return method


def add_operators() -> None:
    """Those that the wheel gives a tensor. As there, `==` compares elements and the hash stays that of the object."""
    methods = {name: _method(name) for name in ("matmul", "eq", "ne", "lt", "le", "gt", "ge")}
    for method, name in {"add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide"}.items():
        methods |= {method: _method(name), f"r{method}": _method(name, is_reflected=True)}
    for method, function in (methods | {"getitem": _getitem}).items():
        setattr(Tensor, f"__{method}__", function)


for _function in (reshape, view, unsqueeze, unsqueeze_to_4D, squeeze):
    OPERATIONS[_function.__name__] = _function
OPERATIONS["experimental.view"] = view

_TILED, _ROWS = Result(layout=Layout.TILE), Result(layout=Layout.ROW_MAJOR)
_RETILING = f"input_tensor, *, {MEMORY}, ~use_multicore=True, {CORES}"
define("tilize", f"{_RETILING}, dtype=None, ~use_low_perf=False", _same, result=_TILED)
define("tilize_with_zero_padding", f"{_RETILING}, output_dtype=None", _same, result=_TILED)
define("untilize", _RETILING, _same, result=_ROWS)
define(
    "sharded_to_interleaved",
    f"input_tensor, {MEMORY}, output_dtype=None",
    _same,
    result=Result(memory=DRAM_MEMORY_CONFIG),
)
define(
    "interleaved_to_sharded", "input_tensor, sharded_memory_config, output_dtype=None, *, ~keep_l1_aligned=False", _same
)
define("reshard", "input_tensor, output_memory_config, output_tensor=None", _same)
define("reallocate", f"tensor, {MEMORY}", _same)
