// Declared, but not emulated.
#pragma once

#include "api/compute/compute_kernel_api.h"

namespace ckernel {

enum class TopkTieOrder : uint8_t { Unset, Ascending, Descending };

constexpr TopkTieOrder topk_tie_order_from_global_direction(bool descending) {
    return descending ? TopkTieOrder::Descending : TopkTieOrder::Ascending;
}

template <bool stable_sort = false, bool is_fp32_dest_acc_en = DST_ACCUM_MODE, bool fused = false,
          bool rank_stamped = false, TopkTieOrder tie_order = TopkTieOrder::Unset>
ALWI void topk_local_sort(uint32_t /*idst*/, int /*idir*/, int /*i_end_phase*/, int /*i_start_phase*/ = 0,
                          int /*i_end_step*/ = 0, int /*i_start_step*/ = 0) {
    emu::unsupported("topk_local_sort");
}

template <bool idir = false, bool stable_sort = false, bool is_fp32_dest_acc_en = DST_ACCUM_MODE, bool fused = false,
          bool rank_stamped = false, TopkTieOrder tie_order = TopkTieOrder::Unset, uint32_t tag_bits = 16>
ALWI void topk_merge(uint32_t /*idst*/, int /*m_iter*/, int /*k*/) {
    emu::unsupported("topk_merge");
}

template <bool stable_sort = false, bool is_fp32_dest_acc_en = DST_ACCUM_MODE, bool fused = false,
          bool rank_stamped = false, TopkTieOrder tie_order = TopkTieOrder::Unset>
ALWI void topk_rebuild(uint32_t /*idst*/, bool /*idir*/, int /*m_iter*/, int /*k*/, int /*logk*/, int /*skip_second*/) {
    emu::unsupported("topk_rebuild");
}

template <bool fused = false, bool rank_stamped = false, uint32_t tag_bits = 16>
ALWI void topk_tile_init() {
    emu::unsupported("topk_tile_init");
}

template <bool largest>
ALWI void topk_fuse_tile(uint32_t /*idst*/) {
    emu::unsupported("topk_fuse_tile");
}

template <bool largest>
ALWI void topk_defuse_tile(uint32_t /*idst*/, uint32_t /*num_tiles*/) {
    emu::unsupported("topk_defuse_tile");
}

template <bool largest, uint32_t tag_bits = 16>
ALWI void topk_stamp_local_positions(uint32_t /*idst*/) {
    emu::unsupported("topk_stamp_local_positions");
}

template <bool largest, uint32_t tag_bits = 16>
ALWI void topk_stamp_tile_rank_range(uint32_t /*idst*/, uint32_t /*dst_tile_index*/, uint32_t /*rank_base*/) {
    emu::unsupported("topk_stamp_tile_rank_range");
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void topk_canonicalize_negzero_values(uint32_t /*idst*/) {
    emu::unsupported("topk_canonicalize_negzero_values");
}

template <uint32_t tag_bits = 16, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void topk_strip_rank_tags(uint32_t /*idst*/) {
    emu::unsupported("topk_strip_rank_tags");
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void topk_finalize_uint16_indices(uint32_t /*idst*/) {
    emu::unsupported("topk_finalize_uint16_indices");
}

ALWI void topk_uint16_prepare_value_tile_for_pack(uint32_t /*idst*/) {
    emu::unsupported("topk_uint16_prepare_value_tile_for_pack");
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void topk_uint16_move_dest_tile_to_pack_half(uint32_t /*idst*/) {
    emu::unsupported("topk_uint16_move_dest_tile_to_pack_half");
}

}  // namespace ckernel
