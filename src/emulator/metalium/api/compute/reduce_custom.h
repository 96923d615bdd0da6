// The maximum of each row over several tiles side by side, as stock attention takes it. It goes on from a maximum that
// DEST holds in the first row of its left faces, where a copy that transposes within faces puts a column.
#pragma once

#include "api/compute/common.h"
#include "tensor_shape.h"

namespace ckernel {

namespace emu {

inline constexpr MatrixMode kBlockMax{Matrix::BlockMax, Axis::Column};

/// Of the last init.
inline Word block_max_tiles = 0;

ALWI void init_block_max(Word tiles, bool waits_for_packer) {
    if (waits_for_packer) {
        unsupported("reduce_block_max_row with respect_trigger");
    }
    block_max_tiles = tiles;
    init_matrix(kBlockMax);
    call<Compute::SetEdgeMask>(Axis::Column, true);
}

ALWI void block_max(Word input, Word scaler, Word first_tile, Word slot) {
    for (Word tile = 0; tile < block_max_tiles; ++tile) {
        call<Compute::Reduce>(word_of(kBlockMax), input, scaler, first_tile + tile, 0, slot);
    }
}

}  // namespace emu

// Releases differ in the arguments of the inits: the output buffer, the tiles' shape, or neither.

template <uint32_t block_ct_dim, bool respect_trigger = false, uint32_t num_faces = 4>
ALWI void reduce_block_max_row_init(auto... /*shape_and_ocb*/) {
    emu::init_block_max(block_ct_dim, respect_trigger);
}

template <uint32_t block_ct_dim, bool respect_trigger = false, uint32_t num_faces = 4>
ALWI void reduce_block_max_row_reinit_short(auto... /*shape_and_ocb*/) {
    emu::init_block_max(block_ct_dim, respect_trigger);
}

template <uint32_t block_ct_dim, bool respect_trigger = false, uint32_t num_faces = 4>
ALWI void reduce_block_max_row_reinit_minimal(auto... /*shape_and_ocb*/) {
    emu::init_block_max(block_ct_dim, respect_trigger);
}

template <uint32_t block_ct_dim, bool respect_trigger = false, uint32_t num_faces = 4>
ALWI void reduce_block_max_row(uint32_t icb, uint32_t icb_scaler, uint32_t row_start_index, uint32_t idst) {
    emu::block_max(icb, icb_scaler, row_start_index, idst);
}

template <uint32_t block_ct_dim, bool respect_trigger = false, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void reduce_block_max_row(const TensorShape& /*tensor_shape*/, uint32_t icb, uint32_t icb_scaler,
                               uint32_t row_start_index, uint32_t idst) {
    emu::block_max(icb, icb_scaler, row_start_index, idst);
}

template <bool... options>
ALWI void reduce_block_max_row_uninit(uint32_t /*icb*/) {
    llk_pack_reduce_mask_clear();
}

// The same with the number of tiles as an argument.

#if TILEFUSE_TTNN_RELEASE < 73
#define TILEFUSE_BLOCK_MAX_ARGUMENTS uint32_t block_ct_dim
#else
#define TILEFUSE_BLOCK_MAX_ARGUMENTS uint32_t /*ocb*/, uint32_t block_ct_dim
#endif

ALWI void reduce_block_max_row_init_runtime(TILEFUSE_BLOCK_MAX_ARGUMENTS,
#if TILEFUSE_TTNN_RELEASE >= 78
                                            uint32_t /*icb*/, uint32_t /*icb_scaler*/,
#endif
                                            bool respect_trigger = false, uint32_t /*num_faces*/ = 4) {
    emu::init_block_max(block_ct_dim, respect_trigger);
}

ALWI void reduce_block_max_row_reinit_short_runtime(TILEFUSE_BLOCK_MAX_ARGUMENTS, bool respect_trigger = false,
                                                    uint32_t /*num_faces*/ = 4) {
    emu::init_block_max(block_ct_dim, respect_trigger);
}

ALWI void reduce_block_max_row_reinit_minimal_runtime(TILEFUSE_BLOCK_MAX_ARGUMENTS, bool respect_trigger = false,
                                                      uint32_t /*num_faces*/ = 4) {
    emu::init_block_max(block_ct_dim, respect_trigger);
}

ALWI void reduce_block_max_row_runtime(uint32_t icb, uint32_t icb_scaler, uint32_t row_start_index, uint32_t idst,
                                       bool /*respect_trigger*/ = false, bool /*overlap_first_half*/ = false,
                                       uint32_t /*num_faces*/ = 4) {
    emu::block_max(icb, icb_scaler, row_start_index, idst);
}

ALWI void reduce_block_max_row_uninit_runtime(uint32_t /*icb*/, bool /*respect_trigger*/ = false,
                                              bool /*overlap_first_half*/ = false) {
    llk_pack_reduce_mask_clear();
}

}  // namespace ckernel
