#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

using ::cb_pop_front;
using ::cb_push_back;
using ::cb_reserve_back;
using ::cb_wait_front;

ALWI uint32_t get_tile_l1_byte_address(uint32_t operand_id, uint32_t tile_index) {
    return tilefuse::front_tile_address(operand_id, tile_index);
}

ALWI uint32_t get_tile_address(uint32_t cb_id, uint32_t tile_index) {
    return tilefuse::shared_tile_address(cb_id, tile_index);
}

ALWI uint32_t read_tile_value(uint32_t cb_id, uint32_t tile_index, uint32_t element_offset) {
    return tilefuse::shared_tile_value<uint32_t>(cb_id, tile_index, element_offset);
}

}  // namespace ckernel
