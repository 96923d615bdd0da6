"""The names that newer kernels use for their arguments, buffers and tensors, such as `args::count` and `dfb::input`.

Upstream's C++ host API generates them for each kernel, and `generic_op` has no way to. `Bindings` declares them
in front of the unmodified file.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

_WORD_BYTES = 4

_INCLUDES = (
    "<tuple>",
    '"api/dataflow/dataflow_buffer.h"',
    '"api/dataflow/semaphore_binding_token.h"',
    '"api/scratchpad.h"',
    '"api/tensor/tensor_binding_token.h"',
    '"experimental/kernel_args.h"',
    '"internal/template_string.h"',
)


@dataclass(frozen=True)
class BoundTensor:
    address: int
    #: What `TensorAccessorArgs.get_compile_time_args` returns.
    accessor_args: Sequence[int]


@dataclass(frozen=True)
class Scratch:
    """A region of L1 that lies at the same address on each of the kernel's cores."""

    address: int
    bytes: int


@dataclass
class Bindings:
    """Everything that one kernel names. Arguments without a name are its "varargs"."""

    constants: Mapping[str, int] = field(default_factory=dict)
    #: The names of each core's runtime arguments, in order. Its varargs follow them.
    runtime_names: Sequence[str] = ()
    common: Mapping[str, int] = field(default_factory=dict)
    buffers: Mapping[str, int] = field(default_factory=dict)
    semaphores: Mapping[str, int] = field(default_factory=dict)
    tensors: Mapping[str, BoundTensor] = field(default_factory=dict)
    #: Tuples of `tensors`, by their names.
    tensor_sequences: Mapping[str, Sequence[str]] = field(default_factory=dict)
    scratch: Mapping[str, Scratch] = field(default_factory=dict)
    compile_time_varargs: Sequence[int] = ()
    common_varargs: Sequence[int] = ()

    def compile_time_args(self) -> list[int]:
        accessors = [word for tensor in self.tensors.values() for word in tensor.accessor_args]
        return [*self.compile_time_varargs, *accessors]

    def common_runtime_args(self) -> list[int]:
        addresses = [tensor.address for tensor in self.tensors.values()]
        addresses += [region.address for region in self.scratch.values()]
        return [*self.common.values(), *addresses, *self.common_varargs]

    def declarations(self) -> str:
        """The C++ that goes before the kernel."""
        lines = [f"#include {header}" for header in _INCLUDES]
        lines += _namespace("args", self._arguments())
        lines += _namespace("dfb", self._buffers(), _finder(self.buffers, "DFBBindingToken<>"))
        lines += _namespace("sem", self._semaphores())
        lines += _namespace("tensor", self._tensors(), _finder(self.tensors, "tensor_accessor::NullTensorBindingToken"))
        lines += _namespace("scratch", self._scratch(), _finder(self.scratch, "ScratchpadBindingToken"))
        lines += self._varargs()
        return "\n".join(lines) + "\n"

    def _arguments(self) -> Iterable[str]:
        for kind, names in (("RtaArg", self.runtime_names), ("CrtaArg", self.common)):
            for index, name in enumerate(names):
                yield f"constexpr experimental::{kind}<uint32_t> {name}{{{index * _WORD_BYTES}}};"
        for name, value in self.constants.items():
            yield f"constexpr experimental::CtaVal<uint32_t> {name}{{{int(value)}u}};"

    def _buffers(self) -> Iterable[str]:
        for name, index in self.buffers.items():
            yield f"constexpr DFBBindingToken<> {name}{{{index}}};"

    def _semaphores(self) -> Iterable[str]:
        for name, index in self.semaphores.items():
            yield f"constexpr SemaphoreBindingToken {name}{{{index}, SemScope::LOCAL_NONATOMIC}};"

    def _tensors(self) -> Iterable[str]:
        first_arg = len(self.compile_time_varargs)
        for index, (name, tensor) in enumerate(self.tensors.items(), len(self.common)):
            yield f"using {name}_t = tensor_accessor::TensorBindingToken<{first_arg}, {index * _WORD_BYTES}>;"
            yield f"constexpr {name}_t {name}{{binding_details::LLKMetadata{{}}}};"
            first_arg += len(tensor.accessor_args)
        for name, members in self.tensor_sequences.items():
            yield f"constexpr auto {name} = std::make_tuple({', '.join(members)});"

    def _scratch(self) -> Iterable[str]:
        for index, (name, region) in enumerate(self.scratch.items(), len(self.common) + len(self.tensors)):
            yield f"constexpr ScratchpadBindingToken {name}{{{index}, {region.bytes}}};"

    def _varargs(self) -> list[str]:
        first_own = len(self.runtime_names)
        first_common = len(self.common) + len(self.tensors) + len(self.scratch)
        return [
            f"inline uint32_t get_vararg(uint32_t i) {{ return get_arg_val<uint32_t>({first_own} + i); }}",
            f"inline uint32_t get_common_vararg(uint32_t i) {{ return get_common_arg_val<uint32_t>({first_common} + i); }}",  # noqa: E501
            f"constexpr uint32_t get_num_compile_time_varargs() {{ return {len(self.compile_time_varargs)}; }}",
            "constexpr uint32_t get_compile_time_vararg(uint32_t i) { return kernel_compile_time_args[i]; }",
            "template <uint32_t I> constexpr uint32_t get_compile_time_vararg() { return get_ct_arg<I>(); }",
        ]


def _namespace(name: str, *parts: Iterable[str]) -> list[str]:
    return [f"namespace {name} {{", *(line for part in parts for line in part), "}"]


def _finder(names: Iterable[str], absent_type: str) -> Iterable[str]:
    """`get_token_if_present<"name">()`, which points to a binding or is null."""
    yield "template <::internal::TemplateString Name> constexpr auto get_token_if_present() {"
    yield from (f'    if constexpr (Name == "{name}") return &{name}; else' for name in names)
    yield f"    return static_cast<const ::{absent_type}*>(nullptr);"
    yield "}"
