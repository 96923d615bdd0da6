#pragma once

#include <cstdint>
#include <type_traits>

#include "api/core_local_mem.h"
#include "api/dataflow/dfb_binding_token.h"
#include "api/debug/assert.h"
#include "internal/buffer_handle.h"

/// The entries at one end of a buffer. The lock itself does nothing on Blackhole.
template <bool IsWrite>
class DfbScopedLock {
public:
    explicit DfbScopedLock(uint32_t address) : address_(address) {}
    ~DfbScopedLock() {}  // so that an unused lock draws no warning

    template <typename T = uint32_t>
    [[nodiscard]] CoreLocalMem<std::conditional_t<IsWrite, T, const T>> get_ptr() const {
        return address_;
    }

private:
    uintptr_t address_;
};

class DataflowBuffer : public tilefuse::BufferHandle {
public:
    constexpr DataflowBuffer(uint16_t logical_dfb_id) : BufferHandle(logical_dfb_id) {}

    template <dfb::AccessPattern Producer, dfb::AccessPattern Consumer>
    constexpr DataflowBuffer(DFBBindingToken<Producer, Consumer> token) : BufferHandle(token) {}

    constexpr uint16_t get_id() const { return index_; }

    uint32_t get_entry_size() const { return state().fifo_page_size << cb_addr_shift; }
    uint32_t get_total_size_bytes() const { return state().fifo_size << cb_addr_shift; }
    uint32_t get_total_num_entries() const { return state().fifo_num_pages; }

    // One producer and one consumer own the whole ring.
    uint32_t get_stride_size() const { return get_entry_size(); }
    uint32_t get_local_size_bytes() const { return get_total_size_bytes(); }
    uint32_t get_local_num_entries() const { return get_total_num_entries(); }
    uint32_t get_ring_span_bytes() const { return get_total_size_bytes(); }
    uint32_t get_ring_span_num_entries() const { return get_total_num_entries(); }
    uint16_t get_producer_share() const { return 1; }
    uint16_t get_consumer_share() const { return 1; }
    uint16_t get_producer_stride_tiles() const { return 1; }
    uint16_t get_consumer_stride_tiles() const { return 1; }
    void finish() const {}

    constexpr uint32_t get_tile_r_dim() const { return unpack_tile_r_dim[index_]; }
    constexpr uint32_t get_tile_c_dim() const { return unpack_tile_c_dim[index_]; }
    constexpr uint32_t get_tile_num_faces() const { return unpack_tile_num_faces[index_]; }
    constexpr uint32_t get_face_r_dim() const { return unpack_tile_face_r_dim[index_]; }
    constexpr uint32_t get_num_faces_r_dim() const { return unpack_num_faces_r_dim[index_]; }
    constexpr uint32_t get_num_faces_c_dim() const { return unpack_num_faces_c_dim[index_]; }
    constexpr uint32_t get_partial_face() const { return unpack_partial_face[index_]; }
    constexpr uint32_t get_narrow_tile() const { return unpack_narrow_tile[index_]; }

    void evil_set_write_ptr(uint32_t addr) const { state().fifo_wr_ptr = addr; }
    void evil_set_read_ptr(uint32_t addr) const { state().fifo_rd_ptr = addr; }

    [[nodiscard]] auto scoped_write_lock(uint16_t /*num_entries*/ = 1) const {
        return DfbScopedLock<true>(get_write_ptr() << cb_addr_shift);
    }
    [[nodiscard]] auto scoped_read_lock(uint16_t /*num_entries*/ = 1) const {
        return DfbScopedLock<false>(get_read_ptr() << cb_addr_shift);
    }

#ifndef COMPILE_FOR_TRISC
    TILEFUSE_API void write_barrier(const Noc& noc) const { noc.async_write_barrier(); }
#endif
};

using DataflowBufferAnyPattern = DataflowBuffer;

template <typename T>
inline constexpr bool is_dataflow_buffer_v = std::is_same_v<T, DataflowBuffer>;

#ifndef COMPILE_FOR_TRISC
template <>
struct noc_traits_t<DataflowBuffer> : tilefuse::BufferTraits {};
#endif
