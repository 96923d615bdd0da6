"""A Python function for each operation that the C++ catalogue defines."""

from __future__ import annotations

import inspect
import numbers
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from tilefuse import _core, interop
from tilefuse.ops._arguments import memory_of

Kind = _core.ParameterKind


def _numbers(value: Any) -> list[float]:
    return [float(each) for each in interop.host_array(value, float).ravel()]


def _integers(value: Any) -> list[float]:
    return [float(operator.index(each)) for each in (value if np.ndim(value) else [value])]


#: From a Python argument to the value of an option.
_OPTIONS: dict[_core.ParameterKind, Callable[[Any], Any]] = {
    Kind.Flag: lambda value: float(bool(value)),
    Kind.Integer: lambda value: float(operator.index(value)),
    Kind.Integers: _integers,
    Kind.Number: float,
    Kind.Numbers: _numbers,
    Kind.Text: str,
    Kind.Format: interop.core_format,
    Kind.Memory: memory_of,
}


def python_value(parameter: _core.Parameter, value: Any) -> Any:
    """An option's value from the catalogue, as a caller would write it."""
    if not isinstance(value, list):
        return value
    convert = {Kind.Flag: bool, Kind.Integer: int, Kind.Integers: int}.get(parameter.kind, float)
    return convert(value[0]) if len(value) == 1 else [convert(each) for each in value]


def _python_signature(parameters: list[_core.Parameter]) -> inspect.Signature:
    described = [
        inspect.Parameter(
            parameter.name,
            inspect.Parameter.KEYWORD_ONLY if parameter.is_keyword else inspect.Parameter.POSITIONAL_OR_KEYWORD,
            default=inspect.Parameter.empty if parameter.is_required else python_value(parameter, parameter.fallback),
        )
        for parameter in parameters
    ]
    return inspect.Signature(
        [*described, inspect.Parameter("memory_config", inspect.Parameter.KEYWORD_ONLY, default=None)]
    )


def _function(signature: _core.Signature) -> Callable[..., Any]:
    parameters = [parameter for parameter in signature.parameters if not parameter.is_graph_only]
    described = _python_signature(parameters)

    def call(*arguments: Any, **keywords: Any) -> Any:
        given = described.bind(*arguments, **keywords).arguments
        options: dict[str, Any] = {"memory_config": memory_of(given.get("memory_config"))}
        operands: list[Any] = []
        tensors: list[Any] = []
        for parameter in parameters:
            value = given.get(parameter.name)
            if not parameter.is_operand:
                options[parameter.name] = None if value is None else _OPTIONS[parameter.kind](value)
                continue
            for each in value or () if parameter.kind == Kind.Tensors else [value]:
                if each is None:
                    operands.append(None)
                elif parameter.kind == Kind.Weight or isinstance(each, numbers.Number | np.ndarray):
                    operands.append(interop.host_array(each))
                else:
                    operands.append(interop.unwrap(each))
                    tensors.append(each)
        if not tensors:
            raise TypeError(f"{signature.name}: expected a ttnn tensor on a device among the operands")
        results = tuple(interop.wrap(each, tensors[0]) for each in _core.call(signature.name, operands, options))
        return results if len(results) > 1 else results[0]

    call.__name__ = call.__qualname__ = signature.name
    call.__module__ = "tilefuse.ops"
    call.__doc__ = signature.summary
    call.__signature__ = described  # type: ignore[attr-defined]
    return call


FUNCTIONS = {signature.name: _function(signature) for signature in _core.signatures() if signature.summary}
