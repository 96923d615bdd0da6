#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

enum class ReciprocalDestAcc { BF16, FP32 };
enum class ReciprocalApproxMode { Default, Precise, Approximate };

namespace emu {

ALWI Op reciprocal(ReciprocalDestAcc width, ReciprocalApproxMode mode) {
    return Op(Reciprocal, width == ReciprocalDestAcc::FP32)
        .approximate(mode == ReciprocalApproxMode::Default ? APPROX : mode == ReciprocalApproxMode::Approximate);
}

}  // namespace emu

template <ReciprocalDestAcc dest_acc = DST_ACCUM_MODE ? ReciprocalDestAcc::FP32 : ReciprocalDestAcc::BF16,
          ReciprocalApproxMode approximation = ReciprocalApproxMode::Default>
ALWI void recip_tile_init() {
    emu::reciprocal(dest_acc, approximation).init();
}

template <ReciprocalDestAcc dest_acc = DST_ACCUM_MODE ? ReciprocalDestAcc::FP32 : ReciprocalDestAcc::BF16,
          ReciprocalApproxMode approximation = ReciprocalApproxMode::Default>
ALWI void recip_tile(uint32_t idst, VectorMode vector_mode = VectorMode::RC) {
    emu::reciprocal(dest_acc, approximation).faces(vector_mode).unary(idst);
}

// Earlier forms.

template <bool legacy_compat>
ALWI void recip_tile_init() {
    recip_tile_init();
}

template <bool legacy_compat>
ALWI void recip_tile(uint32_t idst) {
    recip_tile(idst);
}

template <bool legacy_compat = true>
ALWI void recip_tile(uint32_t idst, int vector_mode) {
    recip_tile(idst, static_cast<VectorMode>(vector_mode));
}

}  // namespace ckernel
