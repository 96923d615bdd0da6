// The circular-buffer calls. The emulator knows which processor makes them, so both kinds of kernel share these.
#pragma once

#include <cstdint>

#include "abi/trap_call.h"
#include "chlkc_descriptors.h"
#include "ckernel_defs.h"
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

#ifdef COMPILE_FOR_TRISC

namespace tilefuse {

/// Only the unpack thread knows a buffer's front. It posts what it finds there to the other two.
template <class Find>
TILEFUSE_API std::uint32_t found_by_unpack(Find find) {
#if !defined(TILEFUSE_THREAD)
    return find();
#elif TILEFUSE_THREAD == 0
    const std::uint32_t word = find();
    abi::trap<abi::Trap::MailboxWrite>(ckernel::MathThreadId, word);
    abi::trap<abi::Trap::MailboxWrite>(ckernel::PackThreadId, word);
    return word;
#else
    return abi::trap<abi::Trap::MailboxRead>(ckernel::UnpackThreadId);
#endif
}

TILEFUSE_API std::uint32_t front_tile_address(std::uint32_t operand, std::uint32_t tile) {
    const LocalCBInterface& buffer = get_local_cb_interface(operand);
    return (buffer.fifo_rd_ptr + tile * buffer.fifo_page_size) << cb_addr_shift;
}

TILEFUSE_API std::uint32_t shared_tile_address(std::uint32_t operand, std::uint32_t tile) {
    return found_by_unpack([&] { return front_tile_address(operand, tile); });
}

template <typename T>
TILEFUSE_API T shared_tile_value(std::uint32_t operand, std::uint32_t tile, std::uint32_t element) {
    return static_cast<T>(
        found_by_unpack([&] { return reinterpret_cast<volatile T*>(front_tile_address(operand, tile))[element]; }));
}

}  // namespace tilefuse

#else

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
