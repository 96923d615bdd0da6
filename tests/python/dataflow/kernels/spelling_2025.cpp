// Copies 12 tiles through buffer 1, with the paths and address generators of 2025.
#include <atomic>
#include <cmath>
#include <functional>

#include "accessor/tensor_accessor.h"
#include "dataflow_api.h"
#include "debug/assert.h"
#include "debug/dprint.h"
#include "tools/profiler/kernel_profiler.hpp"

constexpr uint32_t index = tt::CB::c_in1;  // a name that the C library of the host would claim

static_assert(!std::is_same_v<InterleavedPow2AddrGen<true>, InterleavedPow2AddrGenFast<true>>);

void kernel_main() {
    const uint32_t tile_bytes = get_tile_size(index);
    const uint32_t source = get_common_arg_val<uint32_t>(0);
    const InterleavedAddrGen<true> pages = {.bank_base_address = source, .page_size = tile_bytes};
    const InterleavedAddrGenFast<true> input = {source, tile_bytes, get_dataformat(index)};
    const InterleavedAddrGenFast<true> output = {.bank_base_address = get_common_arg_val<uint32_t>(1),
                                                 .page_size = tile_bytes,
                                                 .data_format = get_dataformat(index)};
    for (uint32_t tile = 0; tile < std::min(tile_bytes, 12ul); ++tile) {
        cb_reserve_back(index, 1);
        if (tile % 4 == 0) {
            noc_async_read_tile(tile, input, get_write_ptr(index));
        } else if (tile % 4 == 1) {
            input.noc_async_read_tile(tile, get_write_ptr(index));
        } else if (tile % 4 == 2) {
            pages.noc_async_read_page(tile, get_write_ptr(index));
        } else {
            noc_async_read(get_noc_addr(tile, pages), get_write_ptr(index), tile_bytes);
        }
        noc_async_read_barrier();
        cb_push_back(index, 1);

        cb_wait_front(index, 1);
        if (tile % 2 == 0) {
            noc_async_write_tile(tile, output, get_read_ptr(index));
        } else {
            output.noc_async_write_tile(tile, get_read_ptr(index));
        }
        noc_async_write_barrier();
        cb_pop_front(index, 1);
    }
}
