// Upstream's own header serves, if the kernel calls any of these: see `needs_sfpi` in internal/compute/sfpu_op.h.
#pragma once

#include <array>
#include <optional>
#include "api/compute/common_globals.h"

#if defined(TILEFUSE_SFPI) && __has_include_next("api/compute/welford.h")
#include_next "api/compute/welford.h"
#else
namespace ckernel {
inline namespace needs_sfpi {

enum class WelfordInitMode : uint8_t { ClearStats, PreserveStats };
enum class TwoPassAccumulation : uint8_t { ShiftedSum, CentredM2 };
enum class TwoPassAnchor : uint8_t { Reuse, Initialise };

template <WelfordInitMode mode = WelfordInitMode::ClearStats>
void welford_init();

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
void welford_reinit(uint32_t cbid, uint32_t call_line = __builtin_LINE());

void welford_clear();
void two_pass_stats_init_shifted();

template <bool dual_m2 = true>
void two_pass_stats_update_rows(uint32_t input_dst_idx, uint32_t start_row, uint32_t num_rows);

template <TwoPassAccumulation accumulation, TwoPassAnchor anchor = TwoPassAnchor::Reuse, bool dual_accumulator = true>
void two_pass_stats_update_shifted_rows(uint32_t input_dst_idx, uint32_t start_row, uint32_t num_rows);

template <bool dual_sum = true, bool retain_anchor = false>
void two_pass_stats_finish_shifted_mean(uint32_t reciprocal_bits);

void two_pass_stats_clear();

template <bool dual_m2 = true>
void two_pass_stats_save_state(uint32_t mean_dst_idx);

template <bool dual_m2 = true>
void two_pass_stats_finalize_split_mean_to_row(uint32_t mean_dst_idx, uint32_t reciprocal_bits);

void two_pass_stats_save_anchor(uint32_t anchor_dst_idx);
void two_pass_stats_restore_anchor(uint32_t anchor_dst_idx);
void two_pass_stats_save_anchor_to_state(uint32_t mean_dst_idx);
void two_pass_stats_restore_anchor_from_state(uint32_t mean_dst_idx);

template <bool dual_m2 = true>
void two_pass_stats_combine_block(uint32_t mean_dst_idx, uint32_t total_reciprocal_bits, uint32_t block_n_bits);

template <bool dual_m2 = true, bool store_mean = true>
void two_pass_stats_finalize_to_row(uint32_t mean_dst_idx, uint32_t reciprocal_bits);

template <bool dual_m2 = true>
void two_pass_stats_finalize_to_face(uint32_t mean_dst_idx, uint32_t group_id, uint32_t reciprocal_bits);

template <bool dual_m2 = true, bool average_variance = true>
void two_pass_stats_finalize_and_combine_to_face(uint32_t mean_dst_idx, uint32_t group_id, uint32_t reciprocal_bits);

template <uint32_t reciprocal_size>
void welford_update(uint32_t input_dst_idx, uint32_t start_idx,
                    const std::array<uint32_t, reciprocal_size>& reciprocal_lut);

template <uint32_t reciprocal_size>
void welford_update_rows(uint32_t input_dst_idx, uint32_t start_idx, uint32_t start_row, uint32_t num_rows,
                         const std::array<uint32_t, reciprocal_size>& reciprocal_lut);

void welford_save_state(uint32_t mean_dst_idx);
void welford_save_state(uint32_t mean_dst_idx, uint32_t group_id);
void welford_restore_state(uint32_t mean_dst_idx);
void welford_restore_state(uint32_t mean_dst_idx, uint32_t group_id);

template <std::size_t reciprocal_size>
void welford_finalize_to_row(uint32_t mean_dst_idx, uint32_t scale_idx,
                             const std::array<uint32_t, reciprocal_size>& reciprocal_lut);

template <std::size_t reciprocal_size>
void welford_finalize_to_face(uint32_t mean_dst_idx, uint32_t scale_idx,
                              const std::array<uint32_t, reciprocal_size>& reciprocal_lut);

template <std::size_t reciprocal_size>
void welford_finalize_to_face(uint32_t mean_dst_idx, uint32_t group_id, uint32_t scale_idx,
                              const std::array<uint32_t, reciprocal_size>& reciprocal_lut);

template <bool dual_accumulator>
void two_pass_stats_switch_group(uint32_t mean_dst_idx, uint32_t save_group_id, uint32_t restore_group_id);

}  // namespace needs_sfpi
}  // namespace ckernel
#endif
