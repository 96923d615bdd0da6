// What every data-movement kernel starts from: the API, its arguments, its tensors and the layout of a tile in L1.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "api/dataflow/dataflow_api.h"
#include "ckernel.h"
#include "ops/device/arguments.h"

namespace tilefuse::kernel {

constexpr uint32_t kTileSide = 32;
constexpr uint32_t kFaceSide = 16;
constexpr uint32_t kTileElements = kTileSide * kTileSide;
constexpr uint32_t kFaceElements = kFaceSide * kFaceSide;

/// Position of an element in a tile: four row-major faces, top left, top right, bottom left, bottom right.
constexpr uint32_t tile_element_index(uint32_t row, uint32_t column) {
    const uint32_t face = (row / kFaceSide) * 2 + column / kFaceSide;
    return face * kFaceElements + (row % kFaceSide) * kFaceSide + column % kFaceSide;
}

/// Where a block of a left operand's tiles goes in L1: the tiles of one K lie together, by row.
struct Landing {
    uint32_t address;
    uint32_t tile_bytes;
    uint32_t k_stride_bytes;
};

/// The accessor of the tensor in one of the contract's slots.
template <uint32_t Slot>
inline auto tensor() {
    constexpr uint32_t kOffset = get_compile_time_arg_val(contract::kFirstAccessorOffsetArg + Slot);
    return TensorAccessor(TensorAccessorArgs<kOffset>(), get_common_arg_val<uint32_t>(Slot));
}

/// Whether each row of so many pages lies in one piece, as in a tensor that is sharded by height.
template <class Accessor>
inline bool has_whole_rows(const Accessor& accessor, uint32_t row_pages) {
    if constexpr (Accessor::DSpec::is_interleaved) {
        return false;
    } else {
        return accessor.dspec().rank() == 1 && accessor.dspec().shard_volume() % row_pages == 0;
    }
}

template <class T = uint32_t>
inline volatile tt_l1_ptr T* l1_pointer(uint32_t address) {
    return reinterpret_cast<volatile tt_l1_ptr T*>(address);
}

inline volatile tt_l1_ptr uint32_t* semaphore_pointer(uint32_t id) { return l1_pointer(get_semaphore(id)); }

/// The NoC address of `address` on a logical core.
inline uint64_t address_on(uint32_t x, uint32_t y, uint32_t address) {
    return get_noc_addr(contract::noc_x(x), contract::noc_y(y), address);
}

/// Waits for one of a series of transactions. The chip counts a transaction's reads in 8 bits, so the last, which may
/// be the only one and long, gets a plain barrier.
inline void await_reads(uint32_t transaction, bool is_last) {
    if (is_last) {
        noc_async_read_barrier();
    } else {
        noc_async_read_barrier_with_trid(transaction);
    }
}

/// Returns once this processor's stores are in L1. Until then the NoC may send what was there before (the ISA
/// documentation, BabyRISCV/MemoryOrdering.md). The fence empties the queue of stores, and L1 serves the load of any
/// word `address` after them.
inline void await_stores(uint32_t address) {
    invalidate_l1_cache();
    ckernel::load_blocking(l1_pointer(address));
}

inline void fill_words(uint32_t address, uint32_t bytes, uint32_t word) {
    volatile tt_l1_ptr uint32_t* words = l1_pointer(address);
#pragma GCC unroll 8
    for (uint32_t index = 0; index < bytes / sizeof(uint32_t); ++index) {
        words[index] = word;
    }
    await_stores(address);
}

/// Starts reads that clear L1 from the firmware's block of zeros, far faster than stores do. `address` and `bytes` are
/// multiples of 16. The zeros are there after a read barrier.
inline void start_clearing(uint32_t address, uint32_t bytes) {
    const uint64_t zeros = get_noc_addr(MEM_ZEROS_BASE);
    for (uint32_t done = 0; done < bytes; done += MEM_ZEROS_SIZE) {
        noc_async_read(zeros, address + done, least(bytes - done, MEM_ZEROS_SIZE));
    }
}

/// Stores `Count` units in each row of a tile, within one column of faces. `top` is their place in the first row.
template <uint32_t Count, class Unit>
inline void fill_strip(uint32_t top, uint32_t face_row_bytes, Unit value) {
    for (const uint32_t face : {top, top + 2 * kFaceSide * face_row_bytes}) {
#pragma GCC unroll 16
        for (uint32_t row = 0; row < kFaceSide; ++row) {
#pragma GCC unroll 4
            for (uint32_t index = 0; index < Count; ++index) {
                l1_pointer<Unit>(face + row * face_row_bytes)[index] = value;
            }
        }
    }
}

/// Sets the columns of a tile from `first_column` on to `value`, up to the end of a face or of the tile. `Element` is
/// `uint16_t` for bf16, `uint32_t` for fp32.
template <class Element>
inline void fill_columns(uint32_t tile_address, uint32_t first_column, Element value, uint32_t end_column = kTileSide) {
    // L1 takes stores to one block of 16 bytes about as fast as a single one.
    constexpr uint32_t kBlockWords = 4;
    constexpr uint32_t kBlockColumns = kBlockWords * sizeof(uint32_t) / sizeof(Element);
    constexpr uint32_t kFaceRowBytes = kFaceSide * sizeof(Element);
    const uint32_t word = value * (UINT32_MAX / static_cast<Element>(UINT32_MAX));
    const auto top_of = [&](uint32_t column) { return tile_address + tile_element_index(0, column) * sizeof(Element); };
    uint32_t column = first_column;
    for (; column % (kBlockColumns / kBlockWords) != 0; ++column) {
        fill_strip<1>(top_of(column), kFaceRowBytes, value);
    }
    if (column % (kBlockColumns / 2) != 0) {
        fill_strip<1>(top_of(column), kFaceRowBytes, word);
        column += kBlockColumns / kBlockWords;
    }
    if (column % kBlockColumns != 0) {
        fill_strip<2>(top_of(column), kFaceRowBytes, word);
        column += kBlockColumns / 2;
    }
    for (; column < end_column; column += kBlockColumns) {
        fill_strip<kBlockWords>(top_of(column), kFaceRowBytes, word);
    }
    await_stores(tile_address);
}

}  // namespace tilefuse::kernel
