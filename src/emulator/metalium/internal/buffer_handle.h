// What CircularBuffer and DataflowBuffer have in common. On Blackhole both wrap the circular buffer of their index.
#pragma once

#include <cstdint>

#include "api/core_local_mem.h"
#include "internal/buffer_calls.h"

namespace tilefuse {

class BufferHandle {
public:
    TILEFUSE_API void reserve_back(int32_t num_pages) const { cb_reserve_back(index_, num_pages); }
    TILEFUSE_API void push_back(int32_t num_pages) const { cb_push_back(index_, num_pages); }
    TILEFUSE_API void wait_front(int32_t num_pages) const { cb_wait_front(index_, num_pages); }
    TILEFUSE_API void pop_front(int32_t num_pages) const { cb_pop_front(index_, num_pages); }

    // Bytes in a data-movement kernel, 16-byte units in a compute kernel.
    TILEFUSE_API uint32_t get_write_ptr() const { return state().fifo_wr_ptr; }
    TILEFUSE_API uint32_t get_read_ptr() const { return state().fifo_rd_ptr; }

    constexpr uint32_t get_tile_size() const { return unpack_tile_size[index_]; }
    constexpr uint32_t get_tile_hw() const { return uint32_t{unpack_tile_r_dim[index_]} * unpack_tile_c_dim[index_]; }
    constexpr DataFormat get_dataformat() const { return static_cast<DataFormat>(unpack_src_format[index_]); }

#ifdef COMPILE_FOR_TRISC
    TILEFUSE_API uint32_t get_tile_address(uint32_t tile_index) const {
        return shared_tile_address(index_, tile_index);
    }

    template <typename T = uint32_t>
    TILEFUSE_API T read_tile_value(uint32_t tile_index, uint32_t element_offset) const {
        return shared_tile_value<T>(index_, tile_index, element_offset);
    }
#else
    TILEFUSE_API bool pages_reservable_at_back(int32_t num_pages) const {
        return cb_pages_reservable_at_back(index_, num_pages);
    }
    TILEFUSE_API bool pages_available_at_front(int32_t num_pages) const {
        return cb_pages_available_at_front(index_, num_pages);
    }
#endif

protected:
    constexpr explicit BufferHandle(uint32_t index) : index_(index) {}
    TILEFUSE_API LocalCBInterface& state() const { return get_local_cb_interface(index_); }

    uint32_t index_;
};

#ifndef COMPILE_FOR_TRISC
/// A buffer is read at its front and written at its back.
struct BufferTraits : noc::LocalTraits<BufferTraits> {
    TILEFUSE_API static uint32_t read_address(const BufferHandle& buffer) { return buffer.get_read_ptr(); }
    TILEFUSE_API static uint32_t write_address(const BufferHandle& buffer) { return buffer.get_write_ptr(); }
};
#endif

}  // namespace tilefuse
