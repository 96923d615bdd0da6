// The circular-buffer calls. The emulator knows which processor makes them, so both kinds of kernel share these.
#pragma once

#include <cstdint>

#include "abi/trap_call.h"
#include "chlkc_descriptors.h"
#include "internal/circular_buffer_interface.h"

namespace tilefuse {
// Upstream declares these calls with unsigned parameters for compute and with signed ones for data movement.
#ifdef COMPILE_FOR_TRISC
using BufferCallWord = std::uint32_t;
#else
using BufferCallWord = std::int32_t;
#endif
}  // namespace tilefuse

TILEFUSE_API void cb_reserve_back(tilefuse::BufferCallWord operand, tilefuse::BufferCallWord num_pages) {
    tilefuse::abi::trap<tilefuse::abi::Trap::BufferReserve>(operand, num_pages);
}

TILEFUSE_API void cb_push_back(tilefuse::BufferCallWord operand, tilefuse::BufferCallWord num_pages) {
    tilefuse::abi::trap<tilefuse::abi::Trap::BufferPush>(operand, num_pages);
}

TILEFUSE_API void cb_wait_front(tilefuse::BufferCallWord operand, tilefuse::BufferCallWord num_pages) {
    tilefuse::abi::trap<tilefuse::abi::Trap::BufferWait>(operand, num_pages);
}

TILEFUSE_API void cb_pop_front(tilefuse::BufferCallWord operand, tilefuse::BufferCallWord num_pages) {
    tilefuse::abi::trap<tilefuse::abi::Trap::BufferPop>(operand, num_pages);
}

#ifndef COMPILE_FOR_TRISC

TILEFUSE_API bool cb_pages_reservable_at_back(std::int32_t operand, std::int32_t num_pages) {
    return tilefuse::abi::trap<tilefuse::abi::Trap::BufferHasRoom>(operand, num_pages) != 0;
}

TILEFUSE_API bool cb_pages_available_at_front(std::int32_t operand, std::int32_t num_pages) {
    return tilefuse::abi::trap<tilefuse::abi::Trap::BufferHasPages>(operand, num_pages) != 0;
}

TILEFUSE_API std::uint32_t get_write_ptr(std::uint32_t operand) { return get_local_cb_interface(operand).fifo_wr_ptr; }
TILEFUSE_API std::uint32_t get_read_ptr(std::uint32_t operand) { return get_local_cb_interface(operand).fifo_rd_ptr; }

constexpr std::int32_t get_tile_size(std::int32_t operand) { return unpack_tile_size[operand]; }
constexpr std::uint32_t get_tile_num_faces(std::int32_t operand) { return unpack_tile_num_faces[operand]; }
constexpr std::uint32_t get_tile_hw(std::int32_t operand) {
    return std::uint32_t{unpack_tile_r_dim[operand]} * unpack_tile_c_dim[operand];
}
constexpr DataFormat get_dataformat(std::int32_t operand) {
    return static_cast<DataFormat>(unpack_src_format[operand]);
}

#endif
