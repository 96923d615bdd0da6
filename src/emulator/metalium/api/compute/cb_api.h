#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

using ::cb_pop_front;
using ::cb_push_back;
using ::cb_reserve_back;
using ::cb_wait_front;

ALWI uint32_t get_tile_l1_byte_address(uint32_t operand_id, uint32_t tile_index) {
    const LocalCBInterface& buffer = get_local_cb_interface(operand_id);
    return (buffer.fifo_rd_ptr + tile_index * buffer.fifo_page_size) << cb_addr_shift;
}

ALWI uint32_t get_tile_address(uint32_t cb_id, uint32_t tile_index) {
    return get_tile_l1_byte_address(cb_id, tile_index);
}

ALWI uint32_t read_tile_value(uint32_t cb_id, uint32_t tile_index, uint32_t element_offset) {
    return reinterpret_cast<volatile uint32_t*>(get_tile_address(cb_id, tile_index))[element_offset];
}

}  // namespace ckernel
