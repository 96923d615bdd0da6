"""A user's script: eight cores read a tensor, twice. With the argument "hang", a third launch deadlocks."""

import sys

import ttnn

SOURCE = r"""
#include "api/dataflow/dataflow_api.h"
#include "api/debug/kernel_profiler.hpp"
void kernel_main() {
    const auto tensor = TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(0));
    for (uint32_t page = 0; page < 32; ++page) {
        DeviceZoneScopedN("[bold]a \"read\"\\");
        noc_async_read(tensor.get_noc_addr(page), get_write_ptr(0), 2048);
        noc_async_read_barrier();
    }
    if (get_common_arg_val<uint32_t>(1)) cb_wait_front(0, 1);
}
"""

device = ttnn.open_device(device_id=0)
tensor = ttnn.allocate_tensor_on_device(
    ttnn.Shape([32, 1024]), ttnn.bfloat16, ttnn.TILE_LAYOUT, device, ttnn.DRAM_MEMORY_CONFIG
)
cores = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(3, 1))])
page = ttnn.CBFormatDescriptor(buffer_index=0, data_format=ttnn.bfloat16, page_size=2048)
for hangs in [0, 0] + [1] * ("hang" in sys.argv):
    kernel = ttnn.KernelDescriptor(
        kernel_source=SOURCE,
        source_type=ttnn.KernelDescriptor.SourceType.SOURCE_CODE,
        core_ranges=cores,
        compile_time_args=ttnn.TensorAccessorArgs(tensor).get_compile_time_args(),
        common_runtime_args=[tensor.buffer_address(), hangs],
        config=ttnn.ReaderConfigDescriptor(),
    )
    scratch = ttnn.CBDescriptor(total_size=2048, core_ranges=cores, format_descriptors=[page])
    ttnn.generic_op([tensor, tensor], ttnn.ProgramDescriptor(kernels=[kernel], semaphores=[], cbs=[scratch]))
