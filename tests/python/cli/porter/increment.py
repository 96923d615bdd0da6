"""A porter's host code, which knows nothing of tilefuse."""

from pathlib import Path

import numpy as np
import ttnn

FINE, DEADLOCK, SPIN, NO_BARRIER_AT_EXIT = range(4)
KERNEL = Path(__file__).parent / "kernels" / "increment.cpp"


def increment(device, mode=FINE, kernel=KERNEL):
    source = ttnn.from_torch(np.arange(16, dtype=np.uint32), device=device)
    result = ttnn.empty_like(source)
    core = ttnn.CoreCoord(2, 1)
    cores = ttnn.CoreRangeSet([ttnn.CoreRange(core, core)])
    descriptor = ttnn.KernelDescriptor(
        kernel_source=str(kernel),
        core_ranges=cores,
        compile_time_args=ttnn.TensorAccessorArgs(source).get_compile_time_args(),
        runtime_args=[(core, [source.buffer_address(), result.buffer_address(), mode])],
        config=ttnn.ReaderConfigDescriptor(),
    )
    scratch = ttnn.CBDescriptor(64, cores, [ttnn.CBFormatDescriptor(0, ttnn.uint32, 64)])
    return ttnn.generic_op([source, result], ttnn.ProgramDescriptor(kernels=[descriptor], cbs=[scratch])).to_list()
