// Prints DEST, from a compute kernel that is between tile_regs_acquire and tile_regs_commit.
#pragma once

#include <cstdint>

#include "api/compute/compute_kernel_api.h"
#include "api/debug/dprint.h"

constexpr uint16_t NUM_FACES_PER_TILE = 4;
constexpr uint16_t NUM_ROWS_PER_FACE = 16;
constexpr uint16_t NUM_ROWS_PER_TILE = NUM_FACES_PER_TILE * NUM_ROWS_PER_FACE;

namespace tilefuse::abi {

TILEFUSE_API void print_dest_row([[maybe_unused]] Word row, [[maybe_unused]] PrintKind kind = PrintKind::DestRow) {
    DPRINT_MATH("{}\n", PrintArgument{kind, row, 0});
}

}  // namespace tilefuse::abi

inline uint16_t get_logical_row_id(uint16_t tile_id, uint16_t face_id, uint16_t row_id) {
    return (tile_id * NUM_FACES_PER_TILE + face_id) * NUM_ROWS_PER_FACE + row_id;
}

// One row of 16 values. Only a 32-bit word can be either a float or an integer; the emulator knows the other formats.
ALWI void dprint_tensix_dest_reg_row_float32(uint16_t row) { tilefuse::abi::print_dest_row(row); }
ALWI void dprint_tensix_dest_reg_row_float16(uint32_t /*data_format*/, uint16_t row) {
    tilefuse::abi::print_dest_row(row);
}
ALWI void dprint_tensix_dest_reg_row_uint16(uint32_t /*data_format*/, uint16_t row) {
    tilefuse::abi::print_dest_row(row);
}
ALWI void dprint_tensix_dest_reg_row_uint8(uint32_t /*data_format*/, uint16_t row) {
    tilefuse::abi::print_dest_row(row);
}
ALWI void dprint_tensix_dest_reg_row_int32(uint16_t row) {
    tilefuse::abi::print_dest_row(row, tilefuse::abi::PrintKind::DestRowOfIntegers);
}

/// The tile's four faces, one below the other.
template <bool print_by_face = false>
ALWI void dprint_tensix_dest_reg(int tile_id = 0) {
    DPRINT_MATH("Tile ID = {}\n", tile_id);
    for (uint32_t row = 0; row < NUM_ROWS_PER_TILE; ++row) {
        tilefuse::abi::print_dest_row(tile_id * NUM_ROWS_PER_TILE + row);
        if (print_by_face && (row + 1) % NUM_ROWS_PER_FACE == 0) {
            DPRINT_MATH("\n");
        }
    }
}

// The emulator has no configuration registers.
#define dprint_cfg_reg_field(bank, reg_field_name) ::tilefuse::abi::unsupported("dprint_cfg_reg_field");
#define dprint_cfg_reg(bank, reg_field_name) ::tilefuse::abi::unsupported("dprint_cfg_reg");
