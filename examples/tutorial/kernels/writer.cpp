// Writes this core's tiles of the output.
#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    constexpr uint32_t kOutput = get_named_compile_time_arg_val("output");
    const auto output = TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(0));
    const uint32_t first_tile = get_arg_val<uint32_t>(0);
    const uint32_t end_tile = get_arg_val<uint32_t>(1);

    for (uint32_t tile = first_tile; tile < end_tile; ++tile) {
        cb_wait_front(kOutput, 1);
        noc_async_write_page(tile, output, get_read_ptr(kOutput));
        noc_async_writes_flushed();
        cb_pop_front(kOutput, 1);
    }
    noc_async_write_barrier();
}
