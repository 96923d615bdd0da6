// Copies 12 tiles through buffer 1, with the classes as they were in namespace `experimental`.
#include "experimental/circular_buffer.h"
#include "experimental/core_local_mem.h"
#include "experimental/endpoints.h"
#include "experimental/noc.h"
#include "experimental/noc_semaphore.h"
#include "experimental/tensor.h"

void kernel_main() {
    using Api = experimental::Noc;
    constexpr uint32_t kTransaction = 3;
    const auto input = TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(0), get_tile_size(1));
    const auto output = TensorAccessor(TensorAccessorArgs<2>(), get_common_arg_val<uint32_t>(1), get_tile_size(1));
    experimental::Noc noc;
    experimental::CircularBuffer buffer(1);
    for (uint32_t tile = 0; tile < 12; ++tile) {
        buffer.reserve_back(1);
        noc.async_read<Api::TxnIdMode::ENABLED>(input, buffer, buffer.get_tile_size(), {.page_id = tile}, {},
                                                NOC_UNICAST_WRITE_VC, kTransaction);
        noc.async_read_barrier<Api::BarrierMode::TXN_ID>(kTransaction);
        buffer.push_back(1);

        buffer.wait_front(1);
        if (tile % 2 == 0) {
            noc.async_write<Api::TxnIdMode::DISABLED, Api::ResponseMode::POSTED>(buffer, output, buffer.get_tile_size(),
                                                                                 {}, {.page_id = tile});
            noc.async_writes_flushed<Api::ResponseMode::POSTED>();
        } else {
            noc.async_write<Api::TxnIdMode::ENABLED>(experimental::CoreLocalMem<uint32_t>(buffer.get_read_ptr()),
                                                     output, buffer.get_tile_size(), {}, {.page_id = tile}, 2,
                                                     kTransaction);
            noc.async_write_barrier<Api::BarrierMode::TXN_ID>(kTransaction);
        }
        buffer.pop_front(1);
    }
}
