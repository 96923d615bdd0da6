"""GELU(gate) * value in one program, for tiled bf16 tensors of one shape."""

import math
from pathlib import Path

import numpy as np
import ttnn

KERNELS = Path(__file__).parent / "kernels"
BUFFERS = {"gate": 0, "value": 1, "output": 2}
TILE_ELEMENTS = 32 * 32


def geglu(gate, value):
    device = gate.device()
    output = ttnn.allocate_tensor_on_device(gate.spec, device)
    tiles = math.prod(gate.padded_shape) // TILE_ELEMENTS
    grid = device.compute_with_storage_grid_size()
    count = min(tiles, grid.x * grid.y)
    cores = ttnn.num_cores_to_corerangeset(count, grid)
    shares = [
        (core, [index * tiles // count, (index + 1) * tiles // count])
        for index, core in enumerate(ttnn.corerange_to_cores(cores))
    ]

    def kernel(name, config, *tensors):
        return ttnn.KernelDescriptor(
            kernel_source=str(KERNELS / name),
            core_ranges=cores,
            compile_time_args=[word for t in tensors for word in ttnn.TensorAccessorArgs(t).get_compile_time_args()],
            named_compile_time_args=list(BUFFERS.items()),
            runtime_args=shares,
            common_runtime_args=[tensor.buffer_address() for tensor in tensors],
            config=config,
        )

    def buffer(index):
        page = ttnn.CBFormatDescriptor(index, ttnn.bfloat16, ttnn.tile_size(ttnn.bfloat16))
        return ttnn.CBDescriptor(total_size=2 * page.page_size, core_ranges=cores, format_descriptors=[page])

    kernels = [
        kernel("reader.cpp", ttnn.ReaderConfigDescriptor(), gate, value),
        kernel("compute.cpp", ttnn.ComputeConfigDescriptor()),
        kernel("writer.cpp", ttnn.WriterConfigDescriptor(), output),
    ]
    program = ttnn.ProgramDescriptor(kernels=kernels, cbs=[buffer(index) for index in BUFFERS.values()])
    return ttnn.generic_op([gate, value, output], program)


if __name__ == "__main__":
    with ttnn.manage_device(0) as device:
        ones = ttnn.from_torch(np.ones((1024, 1024), np.float32), ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, device=device)
        print(f"GELU(1) = {geglu(ones, ones).to_numpy().mean():.2f}")
