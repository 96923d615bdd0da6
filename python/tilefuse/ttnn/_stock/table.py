"""Makes a stock operation from its signatures in the wheel and a function of values.

A signature is written as in Python, and marks each parameter that the function does not get:

    ~name=default    a hint for upstream's kernels, which is accepted and ignored
    !name=default    an option that is refused unless it keeps its default

Nor does the function get the parameters that say what the result is to be, such as `memory_config`.
"""

from __future__ import annotations

import ast
import contextlib
import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tilefuse.errors import InvalidInput
from tilefuse.session import stock_operation
from tilefuse.ttnn._enums import DataType, Layout, ShardOrientation, TensorMemoryLayout
from tilefuse.ttnn._grid import CoreRange, CoreRangeSet
from tilefuse.ttnn._memory import DRAM_MEMORY_CONFIG, MemoryConfig, TensorSpec, core_memory_config, standard_tile
from tilefuse.ttnn._missing import refuse
from tilefuse.ttnn._stock import configs
from tilefuse.ttnn._stock.values import UnsupportedDtype, Value, write
from tilefuse.ttnn._tensor import Tensor, allocate, from_array

#: By their names under `ttnn`, such as "add" or "experimental.minimal_matmul".
OPERATIONS: dict[str, Callable[..., Any]] = {}

MEMORY = "memory_config=None"
OUTPUT = f"{MEMORY}, output_tensor=None"
CORES = "~sub_core_grids=None"
COMPUTE = "~compute_kernel_config=None"

#: What each parameter that describes the result says about it.
_OF_RESULT = {
    **dict.fromkeys(("memory_config", "sharded_memory_config", "output_memory_config"), "memory"),
    **dict.fromkeys(("dtype", "output_dtype"), "dtype"),
    **dict.fromkeys(("layout", "output_layout"), "layout"),
    **dict.fromkeys(("output_tensor", "optional_output_tensor", "out"), "output"),
}


@dataclass(frozen=True)
class Result:
    """Where the caller does not say, it is as the tensor that the operation takes after."""

    dtype: DataType | None = None
    layout: Layout | None = None
    memory: MemoryConfig | None = None
    output: Tensor | None = None


class _Form:
    """One signature."""

    def __init__(self, text: str) -> None:
        parameters, self.marks = [], {}
        kind: Any = inspect.Parameter.POSITIONAL_OR_KEYWORD
        for entry in text.split(", "):
            if entry == "*":
                kind = inspect.Parameter.KEYWORD_ONLY
                continue
            marked, _, default = entry.partition("=")
            name = marked.lstrip("~!")
            self.marks[name] = marked.removesuffix(name)
            value = _default(default) if default else inspect.Parameter.empty
            parameters.append(inspect.Parameter(name, kind, default=value))
        self.signature = inspect.Signature(parameters)

    def sort(self, operation: str, given: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        """The function's arguments, and the fields of a Result."""
        arguments, wanted = [], dict[str, Any]()
        for name, parameter in self.signature.parameters.items():
            value = given.get(name, parameter.default)
            if self.marks[name] == "!" and (isinstance(value, Tensor) or value != parameter.default):
                refuse(f"{operation} with {name}")
            if name in _OF_RESULT and not self.marks[name]:
                wanted |= {} if value is None else {_OF_RESULT[name]: value}
            elif not self.marks[name]:
                arguments.append(value)
        return arguments, wanted


def _default(text: str) -> Any:
    """A literal, a member of an enum of `configs`, or one of its classes with `()`."""
    if text.endswith("()"):
        return getattr(configs, text.removesuffix("()"))()
    owner, _, member = text.partition(".")
    return getattr(configs, owner)[member] if member.isidentifier() else ast.literal_eval(text)


@contextlib.contextmanager
def serving(operation: str) -> Iterator[None]:
    """The block's launches and errors are put down to that stock operation."""
    token = stock_operation.set(operation)
    try:
        yield
    except UnsupportedDtype as error:
        refuse(f"{operation} of {error.args[0]}")
    except InvalidInput as error:
        if type(error) is not InvalidInput:
            raise
        raise InvalidInput(f"{operation}: {error}") from None
    finally:
        stock_operation.reset(token)


def define(
    names: str,
    forms: str | Sequence[str],
    function: Callable[..., Value | Sequence[Value]],
    *,
    result: Result | None = None,
    takes_after: slice = slice(None),
    in_place: int | None = None,
    needs_tiles: bool = False,
    on_host: Callable[..., Any] | None = None,
) -> None:
    """Adds an operation under each of `names`.

    Args:
        forms: its signatures. The first that fits a call is taken, and all give `function` the same arguments.
        result: the operation's own defaults. For the rest, it is as the first tensor among the arguments `takes_after`.
        in_place: the argument that the result is written to.
        needs_tiles: ttnn refuses a first tensor that is row-major.
        on_host: what ttnn does if that is a tensor on the host, as a function of its array.
    """
    parsed = [_Form(text) for text in ([forms] if isinstance(forms, str) else forms)]

    def run(operation: str, arguments: list[Any], wanted: dict[str, Any]) -> Any:
        tensors = _tensors_among(arguments)
        if not tensors:
            raise TypeError(f"{operation} takes a ttnn.Tensor, not {type(arguments[0]).__name__}")
        like = (_tensors_among(arguments[takes_after]) or tensors)[0]
        if on_host and like.device() is None:
            array = np.asarray(on_host(like.to_numpy(), *arguments[1:]))
            return from_array(array, wanted.get("dtype", like.dtype), None, like.layout)
        _check_tensors(operation, [*tensors, *_tensors_among([wanted.get("output")])])
        if needs_tiles and like.layout != Layout.TILE:
            raise InvalidInput("the input must have TILE_LAYOUT")
        if in_place is not None:
            wanted["output"] = arguments[in_place]
        if not isinstance(wanted.get("output", like), Tensor):
            raise TypeError(f"{operation} writes to a ttnn.Tensor, not to {type(wanted['output']).__name__}")
        values = [_as_value(operation, each) for each in arguments]
        _check_kinds(operation, function, values)
        made = function(*values)
        spec = Result(**vars(result or Result()) | wanted)
        if isinstance(made, Value):
            return deliver(made, spec, like, tensors)
        return type(made)(deliver(each, spec, like, tensors) for each in made)  # type: ignore[call-arg]

    for name in names.split():
        OPERATIONS[name] = _operation(f"ttnn.{name}", parsed, run)


def _operation(operation: str, forms: list[_Form], run: Callable[..., Any]) -> Callable[..., Any]:
    def stock(*arguments: Any, **keywords: Any) -> Any:
        complaints = []
        for form in forms:
            try:
                given = form.signature.bind(*arguments, **keywords).arguments
            except TypeError as error:
                complaints.append(error)
            else:
                with serving(operation):
                    return run(operation, *form.sort(operation, given))
        raise TypeError(f"{operation}: {complaints[0]}")

    stock.__name__ = stock.__qualname__ = operation.rpartition(".")[2]
    stock.__doc__ = f"As `{operation}`, but on tilefuse's own kernels."
    vars(stock).update(__signature__=forms[0].signature, signatures=[form.signature for form in forms])
    return stock


def _tensors_among(arguments: Sequence[Any]) -> list[Tensor]:
    flat = [item for each in arguments for item in (each if isinstance(each, list | tuple) else [each])]
    return [each for each in flat if isinstance(each, Tensor)]


def _check_tensors(operation: str, tensors: list[Tensor]) -> None:
    for tensor in tensors:
        tensor.on_device()
        if tensor.device() is not tensors[0].device():
            raise InvalidInput("the tensors are on different devices")
        if tensor.tile != standard_tile():
            refuse(f"{operation} of a tensor with {tensor.tile}")


def _check_kinds(operation: str, function: Callable[..., Any], values: list[Any]) -> None:
    """Where the function's annotations ask for a value, the caller must have given a tensor."""
    for parameter, value in zip(inspect.signature(function).parameters.values(), values, strict=False):
        if parameter.annotation == "list[Value]" and not isinstance(value, list):
            raise TypeError(f"{operation} takes a list of tensors")
        is_given = parameter.annotation == "Value | None" and value is not None
        if is_given or parameter.annotation in ("Value", "list[Value]"):
            for each in value if parameter.annotation == "list[Value]" else [value]:
                if not isinstance(each, Value):
                    raise TypeError(f"{operation} takes a ttnn.Tensor, not {type(each).__name__}")


def _as_value(operation: str, argument: Any) -> Any:
    if isinstance(argument, Tensor):
        return Value.of(argument)
    if isinstance(argument, list | tuple):
        return [_as_value(operation, each) for each in argument]
    if getattr(argument, "ndim", 0) > 0:
        raise TypeError(f"{operation} takes ttnn tensors, not {type(argument).__module__}.{type(argument).__name__}")
    return argument.item() if hasattr(argument, "ndim") else argument


def deliver(value: Value, wanted: Result, like: Tensor, inputs: Sequence[Tensor]) -> Tensor:
    """A tensor of its own, which shares no memory with the inputs, or else the output that was given."""
    if (output := wanted.output) is not None:
        made = value.made(output.dtype)
        if made.shape != output.shape:
            raise InvalidInput(f"the result has {made.shape}, but the tensor that it is written to has {output.shape}")
        if output.layout == Layout.TILE:
            return output if _share_memory(made, output) else write(made, output)
        output.copy_from(Value.of(made).to(output.dtype).tensor.cpu().to(output.layout))
        return output
    dtype, layout = wanted.dtype or like.dtype, wanted.layout or like.layout
    memory = wanted.memory or like.memory_config()
    core_memory_config(memory)
    if memory.is_sharded():
        value = Value.of(value.made(dtype))
        memory = _shards_for(TensorSpec(value.shape, dtype, layout), wanted.memory, like)
    if layout != Layout.TILE:
        return from_array(value.to(dtype).tensor.to_numpy(), dtype, value.device, layout, memory)
    tensor = value.stored(dtype, memory)
    if any(_share_memory(tensor, each) for each in inputs):
        return write(tensor, allocate(tensor.shape, dtype, layout, value.device, memory))
    return tensor


def _share_memory(a: Tensor, b: Tensor) -> bool:
    return a.on_device().buffer is b.on_device().buffer


def _shards_for(spec: TensorSpec, asked: MemoryConfig | None, like: Tensor) -> MemoryConfig:
    """A config without a shard spec gets that of `like` if it fits, or else one over the whole grid."""
    own, device = like.memory_config(), like.device()
    assert device is not None
    if asked is not None and asked.shard_spec is not None:
        return asked
    asked = asked or own
    if (asked.memory_layout, spec.shape, spec.layout) == (own.memory_layout, like.shape, like.layout):
        return MemoryConfig(asked.memory_layout, asked.buffer_type, own.shard_spec)
    if asked is own:
        return DRAM_MEMORY_CONFIG
    spec.memory_config = asked
    grid = CoreRangeSet([CoreRange((0, 0), (device.core_grid.x - 1, device.core_grid.y - 1))])
    shard = {
        TensorMemoryLayout.HEIGHT_SHARDED: spec.height_sharded,
        TensorMemoryLayout.WIDTH_SHARDED: spec.width_sharded,
    }.get(asked.memory_layout, spec.block_sharded)
    return shard(grid, ShardOrientation.ROW_MAJOR).memory_config
