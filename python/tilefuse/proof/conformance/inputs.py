"""Seeded inputs for the cases: the same bytes, padding included, on a device of either ttnn."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from tilefuse import _core, interop, ops, ttnn

BF16, FP32, BFP8 = _core.DataFormat.Float16_b, _core.DataFormat.Float32, _core.DataFormat.Bfp8_b
DRAM, L1 = _core.BufferType.Dram, _core.BufferType.L1


def stand_in_device(backend: _core.Backend) -> ttnn.MeshDevice:
    """The stand-in asks nothing of an emulator but what any backend has."""
    return ttnn.MeshDevice(cast(_core.Emulator, backend))


class Inputs:
    def __init__(self, device: Any, seed: int = 0) -> None:
        self.device = device
        self.backend = interop.backend_of(device)
        self.random = np.random.default_rng(seed)

    def values(self, shape: Sequence[int], scale: float = 1.0) -> NDArray[np.float32]:
        return self.random.standard_normal(tuple(shape), np.float32) * np.float32(scale)

    def gaussian(
        self, shape: Sequence[int], data_format: _core.DataFormat = BF16, memory: _core.BufferType = DRAM
    ) -> Any:
        return self._upload(self.values(shape), data_format, _core.Layout.Tile, memory)

    def mask(self, shape: Sequence[int], data_format: _core.DataFormat = BF16) -> Any:
        """Additive, with a fifth of its entries minus infinity, and all of its last row if it has several."""
        values = self.values(shape)
        values[self.random.random(tuple(shape)) < 0.2] = -np.inf
        if shape[-2] > 1:
            values[..., -1, :] = -np.inf
        return self._upload(values, data_format, _core.Layout.Tile, DRAM)

    def image_rows(self, rows: int, width: int) -> Any:
        pixels = self.random.integers(0, 256, (rows, width * 3), np.uint8)
        return self._upload(pixels, _core.DataFormat.UInt8, _core.Layout.RowMajor, DRAM)

    def weight(self, outputs: int, inputs: int, precision: str = "bf16", *, bias: bool = True) -> Any:
        matrix = self.values([outputs, inputs], inputs**-0.5)
        return ops.prepare_weight(matrix, self.values([outputs]) if bias else None, precision, device=self.device)

    def _upload(
        self, values: NDArray[Any], data_format: _core.DataFormat, layout: _core.Layout, memory: _core.BufferType
    ) -> Any:
        spec = _core.TensorSpec(list(values.shape), data_format, layout, _core.MemoryConfig(memory))
        tensor = self.backend.allocate(spec)
        self.backend.write(tensor, _core.to_pages(spec, values))
        return interop.wrap(tensor, self.device)


class Builder:
    """A graph with seeded inputs and weights."""

    def __init__(self, inputs: Inputs) -> None:
        self.graph = _core.Graph()
        self.arrays: list[NDArray[np.float32]] = []
        self._inputs = inputs

    def input(self, *shape: int) -> _core.Value:
        self.arrays.append(self._inputs.values(shape))
        return self.graph.input(f"x{len(self.arrays)}", shape)

    def add(self, operation: str, *operands: _core.Value, **options: Any) -> _core.Value:
        return self.graph.add(operation, operands, options)[0]

    def conv(self, x: _core.Value, outputs: int, size: int, groups: int = 1) -> _core.Value:
        channels = self.graph.shape(x)[1] // groups
        weight = self.graph.constant(self._inputs.values([outputs, channels, size, size], channels**-0.5 / size))
        bias = self.graph.constant(self._inputs.values([outputs]))
        return self.add("conv2d", x, weight, bias, padding=size // 2, groups=groups)

    def linear(self, x: _core.Value, outputs: int) -> _core.Value:
        features = self.graph.shape(x)[-1]
        weight = self.graph.constant(self._inputs.values([outputs, features], features**-0.5))
        return self.add("linear", x, weight, self.graph.constant(self._inputs.values([outputs])))


def download(result: Any) -> NDArray[Any]:
    """The values of whatever a case returns one of: a tensor, a split operand or an array."""
    if isinstance(result, np.ndarray):
        return result
    tensor = interop.unwrap(result.tensor if isinstance(result, ops.SplitOperand) else result)
    pages = np.empty(tensor.spec.packed_bytes(), np.uint8)
    tensor.backend().read(tensor, pages)
    return _core.from_pages(tensor.spec, pages)
