// Writes a run of tiles. Compile-time args: the accessor. Common args: the address. Per core: first tile, tile count.
#include <algorithm>
#include <cstdint>

#include "api/dataflow/dataflow_api.h"

constexpr uint32_t kOutput = get_named_compile_time_arg_val("cb_output");
constexpr uint32_t kBlockTiles = get_named_compile_time_arg_val("block_tiles");
constexpr uint32_t kTileBytes = get_tile_size(kOutput);

void kernel_main() {
    const auto output = TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(0));
    const uint32_t end = get_arg_val<uint32_t>(0) + get_arg_val<uint32_t>(1);
    for (uint32_t first = get_arg_val<uint32_t>(0); first < end; first += kBlockTiles) {
        const uint32_t count = std::min(kBlockTiles, end - first);
        cb_wait_front(kOutput, count);
        for (uint32_t tile = 0; tile < count; ++tile) {
            noc_async_write(get_read_ptr(kOutput) + tile * kTileBytes, output.get_noc_addr(first + tile), kTileBytes);
        }
        noc_async_writes_flushed();
        cb_pop_front(kOutput, count);
    }
    noc_async_write_barrier();
}
