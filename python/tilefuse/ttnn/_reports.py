"""`ttnn._ttnn.reports`, from which a compiler such as tt-lang learns how much L1 its buffers may take."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

from tilefuse import _core
from tilefuse.ttnn._enums import BufferType
from tilefuse.ttnn._missing import PartlyEmulated, refuse_attribute
from tilefuse.ttnn._tensor import tensors_on
from tilefuse.ttnn.device import MeshDevice


@dataclass(frozen=True)
class DeviceInfo(PartlyEmulated):
    num_x_compute_cores: int
    num_y_compute_cores: int
    num_compute_cores: int
    worker_l1_size: int
    address_at_first_l1_cb_buffer: int
    #: The bytes of a core's L1 that circular buffers and tensors share.
    cb_limit: int


@dataclass(frozen=True)
class BufferPageInfo(PartlyEmulated):
    device_id: int
    address: int
    core_x: int
    core_y: int
    page_index: int
    page_address: int
    page_size: int
    buffer_type: BufferType


def get_device_info(device: MeshDevice) -> DeviceInfo:
    board = device.emulator.board()
    grid, base = board.grid, board.l1_user_base
    return DeviceInfo(grid.x, grid.y, grid.x * grid.y, _core.L1_BYTES, base, _core.L1_BYTES - base)


def get_buffer_pages(device: MeshDevice | Sequence[MeshDevice]) -> list[BufferPageInfo]:
    """Of the tensors in L1."""
    if not isinstance(device, MeshDevice):
        return [page for each in device for page in get_buffer_pages(each)]
    board = device.emulator.board()
    in_l1 = [each for each in tensors_on(device) if each.memory_config().buffer_type == BufferType.L1]
    pages = []
    for address, spec in sorted({each.buffer_address(): each.on_device().spec for each in in_l1}.items()):
        places, size = _core.PageMap(spec, board), spec.page_bytes()
        for page in range(spec.page_count()):
            core, offset = places.place_of(page)
            y, x = divmod(core, board.grid.x)
            pages.append(BufferPageInfo(device.id(), address, x, y, page, address + offset, size, BufferType.L1))
    return pages


def __getattr__(name: str) -> NoReturn:
    refuse_attribute("ttnn._ttnn.reports", name)
