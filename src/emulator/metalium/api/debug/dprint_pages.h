// Prints whole pages and tiles.
#pragma once

#include <cstdint>

#include "api/debug/dprint.h"

inline void print_cb_details(uint32_t cb_id) {
    const LocalCBInterface& buffer = get_local_cb_interface(cb_id);
    DPRINT("cb_id {}: {{ size: {}, limit: {}, page_size: {}, num_pages: {}, rd_ptr: {}, wr_ptr: {} }}\n", cb_id,
           buffer.fifo_size, buffer.fifo_limit, buffer.fifo_page_size, buffer.fifo_num_pages, buffer.fifo_rd_ptr,
           buffer.fifo_wr_ptr);
}

#ifdef COMPILE_FOR_TRISC

namespace tt::compute::common {

inline void print_tile_rows(uint32_t cb_idx, uint32_t tile_idx, bool untilize = false, uint8_t start_row = 0,
                            uint8_t end_row = 32, uint8_t start_col = 0, uint8_t end_col = 32) {
    for (uint8_t row = start_row; row < end_row; ++row) {
        const SliceRange slice{row, static_cast<uint8_t>(row + 1), 1, start_col, end_col, 1};
        DPRINT("{}: {}", row, TSLICE(cb_idx, tile_idx, slice, true, untilize));
    }
}

inline void print_full_tile(uint32_t cb_id, uint32_t tile_id = 0, bool untilize = false) {
    print_tile_rows(cb_id, tile_id, untilize);
}

}  // namespace tt::compute::common

#else

namespace tt::data_movement::common {

/// A line for each of `pages` pages, from page `first` of those at `address`.
template <typename Stored, typename Shown = Stored>
void print_pages(const char* format, uint32_t address, uint32_t elements_per_page, uint32_t pages, uint32_t first) {
    const auto* elements = reinterpret_cast<const volatile Stored*>(address);
    for (uint32_t page = first; page < first + pages; ++page) {
        DPRINT("{}:", page);
        for (uint32_t element = 0; element < elements_per_page; ++element) {
            DPRINT(format, Shown(elements[page * elements_per_page + element]));
        }
        DPRINT("\n");
    }
}

inline void print_bf16_pages(uint32_t l1_addr, uint32_t elts_per_page, uint32_t npages, uint32_t start = 0) {
    print_pages<uint16_t, bf16_t>(" {}", l1_addr, elts_per_page, npages, start);
}
inline void print_f32_pages(uint32_t l1_addr, uint32_t elts_per_page, uint32_t npages, uint32_t start = 0) {
    print_pages<float>(" {}", l1_addr, elts_per_page, npages, start);
}
inline void print_u8_pages(uint32_t l1_addr, uint32_t bytes_per_page, uint32_t npages, uint32_t start = 0) {
    print_pages<uint8_t>(" 0x{:02X}", l1_addr, bytes_per_page, npages, start);
}
inline void print_u16_pages(uint32_t l1_addr, uint32_t elts_per_page, uint32_t npages, uint32_t start = 0) {
    print_pages<uint16_t>(" {}", l1_addr, elts_per_page, npages, start);
}
inline void print_u32_pages(uint32_t l1_addr, uint32_t elts_per_page, uint32_t npages, uint32_t start = 0) {
    print_pages<uint32_t>(" {}", l1_addr, elts_per_page, npages, start);
}

}  // namespace tt::data_movement::common

#endif
