// Upstream's own header serves, if the kernel calls any of these: see `needs_sfpi` in internal/compute/sfpu_op.h.
#pragma once

#include "api/compute/compute_kernel_api.h"

#if defined(TILEFUSE_SFPI) && __has_include_next("api/compute/topk.h")
#include_next "api/compute/topk.h"
#else
namespace ckernel {
inline namespace needs_sfpi {

enum class TopkTieOrder : uint8_t { Unset, Ascending, Descending };

constexpr TopkTieOrder topk_tie_order_from_global_direction(bool descending) {
    return descending ? TopkTieOrder::Descending : TopkTieOrder::Ascending;
}

template <bool stable_sort = false, bool is_fp32_dest_acc_en = DST_ACCUM_MODE, bool fused = false,
          bool rank_stamped = false, TopkTieOrder tie_order = TopkTieOrder::Unset>
void topk_local_sort(uint32_t idst, int idir, int i_end_phase, int i_start_phase = 0, int i_end_step = 0,
                     int i_start_step = 0);

template <bool idir = false, bool stable_sort = false, bool is_fp32_dest_acc_en = DST_ACCUM_MODE, bool fused = false,
          bool rank_stamped = false, TopkTieOrder tie_order = TopkTieOrder::Unset, uint32_t tag_bits = 16>
void topk_merge(uint32_t idst, int m_iter, int k);

template <bool stable_sort = false, bool is_fp32_dest_acc_en = DST_ACCUM_MODE, bool fused = false,
          bool rank_stamped = false, TopkTieOrder tie_order = TopkTieOrder::Unset>
void topk_rebuild(uint32_t idst, bool idir, int m_iter, int k, int logk, int skip_second);

template <bool fused = false, bool rank_stamped = false, uint32_t tag_bits = 16>
void topk_tile_init();

template <bool largest>
void topk_fuse_tile(uint32_t idst);

template <bool largest>
void topk_defuse_tile(uint32_t idst, uint32_t num_tiles);

template <bool largest, uint32_t tag_bits = 16>
void topk_stamp_local_positions(uint32_t idst);

template <bool largest, uint32_t tag_bits = 16>
void topk_stamp_tile_rank_range(uint32_t idst, uint32_t dst_tile_index, uint32_t rank_base);

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
void topk_canonicalize_negzero_values(uint32_t idst);

template <uint32_t tag_bits = 16, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
void topk_strip_rank_tags(uint32_t idst);

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
void topk_finalize_uint16_indices(uint32_t idst);

void topk_uint16_prepare_value_tile_for_pack(uint32_t idst);

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
void topk_uint16_move_dest_tile_to_pack_half(uint32_t idst);

}  // namespace needs_sfpi
}  // namespace ckernel
#endif
