// Gives the same rows as pack_untilize.h.
#pragma once

#include "api/compute/pack_untilize.h"

namespace ckernel {

template <uint32_t full_ct_dim, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void fast_untilize_init(uint32_t icb, uint32_t ocb, uint32_t /*call_line*/ = __builtin_LINE()) {
    pack_untilize_init<1, full_ct_dim>(icb, ocb);
}

template <uint32_t full_ct_dim, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void fast_untilize_init_skip_remap(uint32_t icb, uint32_t ocb, uint32_t /*call_line*/ = __builtin_LINE()) {
    pack_untilize_init<1, full_ct_dim>(icb, ocb);
}

template <uint32_t full_ct_dim, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void fast_untilize_block(uint32_t icb, uint32_t ocb, uint32_t input_tile_index = 0,
                              uint32_t output_tile_index = 0) {
    constexpr uint32_t kGroup = 4;
    for (uint32_t first = 0; first < full_ct_dim; first += kGroup) {
        const uint32_t count = full_ct_dim - first < kGroup ? full_ct_dim - first : kGroup;
        tile_regs_acquire();
        for (uint32_t slot = 0; slot < count; ++slot) {
            emu::call<emu::Compute::Copy>(emu::word_of({emu::Matrix::Copy}), icb, input_tile_index + first + slot,
                                          slot);
        }
        emu::hand_over();
        for (uint32_t slot = 0; slot < count; ++slot) {
            emu::call<emu::Compute::PackRows>(slot, ocb, output_tile_index, first + slot, full_ct_dim);
        }
        tile_regs_release();
    }
}

template <uint32_t full_ct_dim, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void fast_untilize_uninit(uint32_t ocb) {
    pack_untilize_uninit(ocb);
}

}  // namespace ckernel
