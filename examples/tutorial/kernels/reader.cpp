// Streams this core's tiles of the two inputs into their circular buffers.
#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    constexpr uint32_t kGate = get_named_compile_time_arg_val("gate");
    constexpr uint32_t kValue = get_named_compile_time_arg_val("value");
    constexpr auto kGateLayout = TensorAccessorArgs<0>();
    constexpr auto kValueLayout = TensorAccessorArgs<kGateLayout.next_compile_time_args_offset()>();
    const auto gate = TensorAccessor(kGateLayout, get_common_arg_val<uint32_t>(0));
    const auto value = TensorAccessor(kValueLayout, get_common_arg_val<uint32_t>(1));
    const uint32_t first_tile = get_arg_val<uint32_t>(0);
    const uint32_t end_tile = get_arg_val<uint32_t>(1);

    for (uint32_t tile = first_tile; tile < end_tile; ++tile) {
        cb_reserve_back(kGate, 1);
        cb_reserve_back(kValue, 1);
        noc_async_read_page(tile, gate, get_write_ptr(kGate));
        noc_async_read_page(tile, value, get_write_ptr(kValue));
        noc_async_read_barrier();
        cb_push_back(kGate, 1);
        cb_push_back(kValue, 1);
    }
}
