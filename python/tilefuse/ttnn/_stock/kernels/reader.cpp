// Reads the same run of tiles from each operand, into the buffer with the operand's number.
// Compile-time args: the number of operands, then their accessors. Common args: their addresses.
// Per core: first tile, tile count.
#include <algorithm>
#include <cstdint>

#include "api/dataflow/dataflow_api.h"

constexpr uint32_t kOperands = get_compile_time_arg_val(0);
constexpr uint32_t kBlockTiles = get_named_compile_time_arg_val("block_tiles");

template <uint32_t Operand = 0, uint32_t Offset = 1>
void read_block(uint32_t first, uint32_t count) {
    if constexpr (Operand == kOperands) {
        noc_async_read_barrier();
    } else {
        constexpr auto kArgs = TensorAccessorArgs<Offset>();
        constexpr uint32_t kTileBytes = get_tile_size(Operand);
        const auto source = TensorAccessor(kArgs, get_common_arg_val<uint32_t>(Operand));
        cb_reserve_back(Operand, count);
        for (uint32_t tile = 0; tile < count; ++tile) {
            noc_async_read(source.get_noc_addr(first + tile), get_write_ptr(Operand) + tile * kTileBytes, kTileBytes);
        }
        read_block<Operand + 1, kArgs.next_compile_time_args_offset()>(first, count);
        cb_push_back(Operand, count);
    }
}

void kernel_main() {
    const uint32_t end = get_arg_val<uint32_t>(0) + get_arg_val<uint32_t>(1);
    for (uint32_t first = get_arg_val<uint32_t>(0); first < end; first += kBlockTiles) {
        read_block(first, std::min(kBlockTiles, end - first));
    }
}
