// TileSlice: part of a tile in a circular buffer, as a value for DPRINT.
#pragma once

#include <cstdint>

#include "abi/print.h"
#include "chlkc_descriptors.h"
#include "internal/circular_buffer_interface.h"

/// Rows h0:h1:hs and columns w0:w1:ws, as NumPy writes it.
struct SliceRange {
    uint8_t h0, h1, hs, w0, w1, ws;

    static SliceRange hw0_32_16() { return {0, 32, 16, 0, 32, 16}; }
    static SliceRange hw0_32_8() { return {0, 32, 8, 0, 32, 8}; }
    static SliceRange hw0_32_4() { return {0, 32, 4, 0, 32, 4}; }
    static SliceRange h0_w0_32() { return {0, 1, 1, 0, 32, 1}; }
    static SliceRange h0_32_w0() { return {0, 32, 1, 0, 1, 1}; }
    static SliceRange h0_32_w1() { return {0, 32, 1, 1, 2, 1}; }
    static SliceRange hw041() { return {0, 4, 1, 0, 4, 1}; }
};

#define TSLICE_RD_PTR true
#define TSLICE_WR_PTR false
#define TSLICE_INPUT_CB true
#define TSLICE_OUTPUT_CB false

template <int MAX_BYTES = 64>
struct TileSlice : tilefuse::abi::PrintedTile {
#ifdef COMPILE_FOR_TRISC
    /// The packer's side of the buffer if it holds tiles that are packed and not yet pushed, else the unpacker's.
    TileSlice(uint8_t cb, int tile_idx, const SliceRange& slice, bool endl_rows = true, bool print_untilized = true)
        : PrintedTile(locate(cb, tile_idx, slice, get_local_cb_interface(cb).fifo_wr_tile_ptr == 0, endl_rows,
                             print_untilized)) {}
#else
#ifdef COMPILE_FOR_BRISC
    static constexpr bool kDefaultPointer = TSLICE_RD_PTR;
#else
    static constexpr bool kDefaultPointer = TSLICE_WR_PTR;
#endif
    TileSlice(uint8_t cb, int tile_idx, const SliceRange& slice, bool /*cb_type*/, bool ptr_type = kDefaultPointer,
              bool endl_rows = true, bool print_untilized = true)
        : PrintedTile(locate(cb, tile_idx, slice, ptr_type, endl_rows, print_untilized)) {}
#endif

private:
    static PrintedTile locate(uint8_t cb, int tile, const SliceRange& slice, bool at_front, bool ends_rows,
                              bool untilized) {
        const LocalCBInterface& buffer = get_local_cb_interface(cb);
        const uint32_t first = (at_front ? buffer.fifo_rd_ptr : buffer.fifo_wr_ptr) << cb_addr_shift;
        return {first + tile * unpack_tile_size[cb],
                unpack_src_format[cb],
                {slice.h0, slice.h1, slice.hs},
                {slice.w0, slice.w1, slice.ws},
                ends_rows,
                untilized,
                unpack_tile_r_dim[cb]};
    }
};

using TSLICE = TileSlice<>;
