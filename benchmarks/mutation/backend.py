"""A backend that sends every launch to an emulator with its kernels swapped for their switchable copies."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sites import SWITCH_INDEX, TRACE, Mutator

from tilefuse import _core


class _Buffer(_core.Buffer):
    """An emulator's tensor that names the mutating backend as its own, so that operations launch through it."""

    def __init__(self, owner: MutatingBackend, inner: _core.Tensor) -> None:
        super().__init__()
        self.owner = owner
        self.inner = inner

    def backend(self) -> _core.Backend:
        return self.owner

    def address(self) -> int:
        return self.inner.address()

    def is_allocated(self) -> bool:
        return self.inner.buffer.is_allocated()

    def deallocate(self) -> None:
        self.inner.buffer.deallocate()


def _inner(tensor: _core.Tensor) -> _core.Tensor:
    assert isinstance(tensor.buffer, _Buffer)
    return _core.Tensor(tensor.spec, tensor.buffer.inner.buffer)


class MutatingBackend(_core.Backend):
    def __init__(self, emulator: _core.Emulator, mutator: Mutator) -> None:
        super().__init__(emulator.board())
        self.emulator = emulator
        self.mutator = mutator
        #: The number of the call that kernels leave out.
        self.deleted = TRACE

    def allocate(self, spec: _core.TensorSpec) -> _core.Tensor:
        return _core.Tensor(spec, _Buffer(self, self.emulator.allocate(spec)))

    def write(self, tensor: _core.Tensor, pages: Any) -> None:
        self.emulator.write(_inner(tensor), pages)

    def read(self, tensor: _core.Tensor, pages: Any) -> None:
        self.emulator.read(_inner(tensor), pages)

    def l1_limit(self) -> int:
        return self.emulator.l1_limit()

    def launch(self, program: _core.Program, tensors: Sequence[_core.Tensor]) -> None:
        kernels = program.kernels
        for kernel in kernels:
            kernel.kernel_source = self.mutator.relocate(kernel.kernel_source)
            kernel.compiler_include_paths = [self.mutator.relocate(path) for path in kernel.compiler_include_paths]
            arguments = kernel.common_runtime_args[:SWITCH_INDEX]
            kernel.common_runtime_args = [*arguments, *[0] * (SWITCH_INDEX - len(arguments)), self.deleted]
        mutated = _core.Program()
        mutated.kernels, mutated.cbs, mutated.semaphores = kernels, program.cbs, program.semaphores
        self.emulator.launch(mutated, [_inner(tensor) for tensor in tensors])
