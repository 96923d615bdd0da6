"""A ttnn device as a `Backend`. Tensors cross in both directions as handles: their data stays on the device."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import ttnn
from numpy.typing import NDArray

from tilefuse import _core
from tilefuse.backends.ttnn.descriptors import program_descriptor
from tilefuse.backends.ttnn.specs import DTYPES, LAYOUTS, spec_of, ttnn_memory_config
from tilefuse.errors import InvalidInput

_FEWEST_OPERANDS = 2  # generic_op insists on an input and an output


class _TtnnBuffer(_core.Buffer):
    """One more owner of a ttnn tensor, whose memory ttnn frees when the last one lets go."""

    def __init__(self, backend: TtnnBackend, tensor: ttnn.Tensor) -> None:
        super().__init__()
        self._backend = backend
        self.tensor = tensor

    def backend(self) -> TtnnBackend:
        return self._backend

    def address(self) -> int:
        _require_allocated(self.tensor)
        return int(self.tensor.buffer_address())

    def is_allocated(self) -> bool:
        return bool(self.tensor.is_allocated())

    def deallocate(self) -> None:
        ttnn.deallocate(self.tensor)


class TtnnBackend(_core.Backend):
    """Get one from `backend_of`: the ops keep their plans in it, and take tensors of one backend at a time."""

    def __init__(self, device: ttnn.MeshDevice) -> None:
        board = _board_of(device)
        super().__init__(board)
        self.device = device
        self._l1_base = int(ttnn.get_allocator_base_address(device, ttnn.BufferType.L1))
        # Circular buffers start higher than on our board if the device was opened with more room for programs.
        self._l1_shortfall = max(0, self._l1_base - board.l1_user_base)

    def allocate(self, spec: _core.TensorSpec) -> _core.Tensor:
        spec.validate(self.board())
        try:
            tensor = ttnn.allocate_tensor_on_device(
                ttnn.Shape(spec.shape),
                DTYPES[spec.format],
                LAYOUTS[spec.layout],
                self.device,
                ttnn_memory_config(spec.memory),
            )
        except RuntimeError as error:
            raise InvalidInput(f"ttnn cannot allocate a tensor of {spec}: {reason_of(error)}") from error
        return _core.Tensor(spec, _TtnnBuffer(self, tensor))

    def write(self, tensor: _core.Tensor, pages: NDArray[np.uint8]) -> None:
        target = _owner(tensor)
        staged = ttnn.allocate_tensor_on_host(target.spec, self.device)
        with _bytes_of(staged) as contents:
            contents[:] = pages
        ttnn.copy_host_to_device_tensor(staged, target)

    def read(self, tensor: _core.Tensor, pages: NDArray[np.uint8]) -> None:
        with _bytes_of(_owner(tensor).cpu()) as contents:
            pages[:] = contents

    def launch(self, program: _core.Program, tensors: Sequence[_core.Tensor]) -> None:
        if not tensors:
            raise InvalidInput(f"{program.name}: ttnn launches a program on the device of its tensors, but got none")
        _core.validate(program, self.board(), self.l1_limit())
        operands = [_owner(tensor) for tensor in tensors]
        operands += operands[-1:] * (_FEWEST_OPERANDS - len(operands))
        ttnn.generic_op(operands, program_descriptor(program, _owner))

    def l1_limit(self) -> int:
        # Asked anew each time, as the caller's own ttnn code allocates too. Offsets count from the base.
        view = ttnn.get_memory_view(self.device, ttnn.BufferType.L1)
        taken = (int(block["address"]) for block in view.block_table if block["allocated"] == "yes")
        return self._l1_base + min(taken, default=int(view.total_bytes_per_bank)) - self._l1_shortfall


@functools.cache
def backend_of(device: ttnn.MeshDevice) -> TtnnBackend:
    """The one backend of a device."""
    return TtnnBackend(device)


@contextmanager
def open_backend(device_id: int = 0) -> Iterator[TtnnBackend]:
    """Opens a device for the length of a `with`."""
    try:
        device = ttnn.open_device(device_id=device_id)
    except (RuntimeError, IndexError) as error:
        raise InvalidInput(f"ttnn cannot open device {device_id}: {reason_of(error)}") from error
    try:
        yield backend_of(device)
    finally:
        ttnn.close_device(device)


def borrow(tensor: ttnn.Tensor) -> _core.Tensor:
    """The same device memory as a tensor of ours."""
    if tensor.storage_type() != ttnn.StorageType.DEVICE:
        raise InvalidInput(f"tilefuse takes tensors on a device, got one of {tensor.shape} on the host")
    _require_allocated(tensor)
    return _core.Tensor(spec_of(tensor), _TtnnBuffer(backend_of(tensor.device()), tensor))


def hand_over(tensor: _core.Tensor) -> ttnn.Tensor:
    """The same device memory as a ttnn tensor."""
    owner = _owner(tensor)
    return owner if list(owner.shape) == tensor.shape else ttnn.experimental.view(owner, tensor.shape)


def reason_of(error: Exception) -> str:
    """The message of one of ttnn's errors, without its source position and backtrace."""
    return " ".join(str(error).partition("backtrace:")[0].rpartition("info:")[2].split())


def _owner(tensor: _core.Tensor) -> ttnn.Tensor:
    buffer = tensor.buffer
    if not isinstance(buffer, _TtnnBuffer):
        raise InvalidInput(f"the tensor of {tensor.spec} is not on a ttnn device")
    _require_allocated(buffer.tensor)
    return buffer.tensor


def _require_allocated(tensor: ttnn.Tensor) -> None:
    if not tensor.is_allocated():
        raise InvalidInput(f"the tensor of {tensor.shape} has been deallocated")


@contextmanager
def _bytes_of(host_tensor: ttnn.Tensor) -> Iterator[NDArray[np.uint8]]:
    """A host tensor's pages in place. The array does not own them, so it is lent for a `with`."""
    shard = host_tensor.host_buffer().get_shard(ttnn.MeshCoordinate(0, 0))
    yield np.asarray(memoryview(shard.__array__()))


def _board_of(device: ttnn.MeshDevice) -> _core.Board:
    if device.arch() != ttnn.Arch.BLACKHOLE or device.get_num_devices() != 1:
        raise InvalidInput(f"tilefuse runs on one Blackhole, got {device.get_num_devices()} x {device.arch().name}")
    grid, banks = device.compute_with_storage_grid_size(), device.dram_grid_size().x
    for board in _core.boards():
        if (board.grid.x, board.grid.y, board.dram_banks) == (grid.x, grid.y, banks):
            return board
    known = ", ".join(board.name for board in _core.boards())
    raise InvalidInput(f"tilefuse knows the boards {known}, got one of {grid.x}x{grid.y} cores and {banks} DRAM banks")
