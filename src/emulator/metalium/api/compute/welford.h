// Declared, but not emulated.
#pragma once

#include <array>
#include <optional>
#include "api/compute/common_globals.h"

namespace ckernel {

enum class WelfordInitMode : uint8_t { ClearStats, PreserveStats };
enum class TwoPassAccumulation : uint8_t { ShiftedSum, CentredM2 };
enum class TwoPassAnchor : uint8_t { Reuse, Initialise };

template <WelfordInitMode mode = WelfordInitMode::ClearStats>
ALWI void welford_init() {
    emu::unsupported("welford_init");
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void welford_reinit(uint32_t /*cbid*/, uint32_t /*call_line*/ = __builtin_LINE()) {
    emu::unsupported("welford_reinit");
}

ALWI void welford_clear() { emu::unsupported("welford_clear"); }
ALWI void two_pass_stats_init_shifted() { emu::unsupported("two_pass_stats_init_shifted"); }

template <bool dual_m2 = true>
ALWI void two_pass_stats_update_rows(uint32_t /*input_dst_idx*/, uint32_t /*start_row*/, uint32_t /*num_rows*/) {
    emu::unsupported("two_pass_stats_update_rows");
}

template <TwoPassAccumulation accumulation, TwoPassAnchor anchor = TwoPassAnchor::Reuse, bool dual_accumulator = true>
ALWI void two_pass_stats_update_shifted_rows(uint32_t /*input_dst_idx*/, uint32_t /*start_row*/,
                                             uint32_t /*num_rows*/) {
    emu::unsupported("two_pass_stats_update_shifted_rows");
}

template <bool dual_sum = true, bool retain_anchor = false>
ALWI void two_pass_stats_finish_shifted_mean(uint32_t /*reciprocal_bits*/) {
    emu::unsupported("two_pass_stats_finish_shifted_mean");
}

ALWI void two_pass_stats_clear() { emu::unsupported("two_pass_stats_clear"); }

template <bool dual_m2 = true>
ALWI void two_pass_stats_save_state(uint32_t /*mean_dst_idx*/) {
    emu::unsupported("two_pass_stats_save_state");
}

template <bool dual_m2 = true>
ALWI void two_pass_stats_finalize_split_mean_to_row(uint32_t /*mean_dst_idx*/, uint32_t /*reciprocal_bits*/) {
    emu::unsupported("two_pass_stats_finalize_split_mean_to_row");
}

ALWI void two_pass_stats_save_anchor(uint32_t /*anchor_dst_idx*/) { emu::unsupported("two_pass_stats_save_anchor"); }
ALWI void two_pass_stats_restore_anchor(uint32_t /*anchor_dst_idx*/) {
    emu::unsupported("two_pass_stats_restore_anchor");
}
ALWI void two_pass_stats_save_anchor_to_state(uint32_t /*mean_dst_idx*/) {
    emu::unsupported("two_pass_stats_save_anchor_to_state");
}
ALWI void two_pass_stats_restore_anchor_from_state(uint32_t /*mean_dst_idx*/) {
    emu::unsupported("two_pass_stats_restore_anchor_from_state");
}

template <bool dual_m2 = true>
ALWI void two_pass_stats_combine_block(uint32_t /*mean_dst_idx*/, uint32_t /*total_reciprocal_bits*/,
                                       uint32_t /*block_n_bits*/) {
    emu::unsupported("two_pass_stats_combine_block");
}

template <bool dual_m2 = true, bool store_mean = true>
ALWI void two_pass_stats_finalize_to_row(uint32_t /*mean_dst_idx*/, uint32_t /*reciprocal_bits*/) {
    emu::unsupported("two_pass_stats_finalize_to_row");
}

template <bool dual_m2 = true>
ALWI void two_pass_stats_finalize_to_face(uint32_t /*mean_dst_idx*/, uint32_t /*group_id*/,
                                          uint32_t /*reciprocal_bits*/) {
    emu::unsupported("two_pass_stats_finalize_to_face");
}

template <bool dual_m2 = true, bool average_variance = true>
ALWI void two_pass_stats_finalize_and_combine_to_face(uint32_t /*mean_dst_idx*/, uint32_t /*group_id*/,
                                                      uint32_t /*reciprocal_bits*/) {
    emu::unsupported("two_pass_stats_finalize_and_combine_to_face");
}

template <uint32_t reciprocal_size>
ALWI void welford_update(uint32_t /*input_dst_idx*/, uint32_t /*start_idx*/,
                         const std::array<uint32_t, reciprocal_size>& /*reciprocal_lut*/) {
    emu::unsupported("welford_update");
}

template <uint32_t reciprocal_size>
ALWI void welford_update_rows(uint32_t /*input_dst_idx*/, uint32_t /*start_idx*/, uint32_t /*start_row*/,
                              uint32_t /*num_rows*/, const std::array<uint32_t, reciprocal_size>& /*reciprocal_lut*/) {
    emu::unsupported("welford_update_rows");
}

ALWI void welford_save_state(uint32_t /*mean_dst_idx*/) { emu::unsupported("welford_save_state"); }
ALWI void welford_save_state(uint32_t /*mean_dst_idx*/, uint32_t /*group_id*/) {
    emu::unsupported("welford_save_state");
}
ALWI void welford_restore_state(uint32_t /*mean_dst_idx*/) { emu::unsupported("welford_restore_state"); }
ALWI void welford_restore_state(uint32_t /*mean_dst_idx*/, uint32_t /*group_id*/) {
    emu::unsupported("welford_restore_state");
}

template <std::size_t reciprocal_size>
ALWI void welford_finalize_to_row(uint32_t /*mean_dst_idx*/, uint32_t /*scale_idx*/,
                                  const std::array<uint32_t, reciprocal_size>& /*reciprocal_lut*/) {
    emu::unsupported("welford_finalize_to_row");
}

template <std::size_t reciprocal_size>
ALWI void welford_finalize_to_face(uint32_t /*mean_dst_idx*/, uint32_t /*scale_idx*/,
                                   const std::array<uint32_t, reciprocal_size>& /*reciprocal_lut*/) {
    emu::unsupported("welford_finalize_to_face");
}

template <std::size_t reciprocal_size>
ALWI void welford_finalize_to_face(uint32_t /*mean_dst_idx*/, uint32_t /*group_id*/, uint32_t /*scale_idx*/,
                                   const std::array<uint32_t, reciprocal_size>& /*reciprocal_lut*/) {
    emu::unsupported("welford_finalize_to_face");
}

template <bool dual_accumulator>
ALWI void two_pass_stats_switch_group(uint32_t /*mean_dst_idx*/, uint32_t /*save_group_id*/,
                                      uint32_t /*restore_group_id*/) {
    emu::unsupported("two_pass_stats_switch_group");
}

}  // namespace ckernel
