from pathlib import Path

import ttnn

kernel = ttnn.KernelDescriptor(
    kernel_source=str(Path(__file__).parent / "kernels" / "hello.cpp"),
    core_ranges=ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(6, 0), ttnn.CoreCoord(7, 0))]),
    config=ttnn.ReaderConfigDescriptor(),
)
with ttnn.manage_device(0) as device:
    unused = ttnn.zeros([32, 32], ttnn.bfloat16, ttnn.TILE_LAYOUT, device)
    ttnn.generic_op([unused, unused], ttnn.ProgramDescriptor(kernels=[kernel]))
