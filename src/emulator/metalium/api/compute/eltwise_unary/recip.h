#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

enum class ReciprocalDestAcc { BF16, FP32 };
enum class ReciprocalApproxMode { Default, Precise, Approximate };

namespace emu {

constexpr bool is_approximate(ReciprocalApproxMode mode) {
    return mode == ReciprocalApproxMode::Default ? APPROX : mode == ReciprocalApproxMode::Approximate;
}

ALWI Op reciprocal(ReciprocalDestAcc width, ReciprocalApproxMode mode) {
    return Op(Reciprocal, width == ReciprocalDestAcc::FP32).approximate(is_approximate(mode));
}

}  // namespace emu

template <ReciprocalDestAcc dest_acc = DST_ACCUM_MODE ? ReciprocalDestAcc::FP32 : ReciprocalDestAcc::BF16,
          ReciprocalApproxMode approximation = ReciprocalApproxMode::Default>
ALWI void recip_tile_init() {
    emu::reciprocal(dest_acc, approximation).init();
#if TILEFUSE_TTNN_RELEASE < 80
    TILEFUSE_UPSTREAM_INIT(MATH, recip_init<APPROX, DST_ACCUM_MODE, true>);
#else
    TILEFUSE_UPSTREAM_INIT(MATH, recip_init<emu::is_approximate(approximation), dest_acc == ReciprocalDestAcc::FP32>);
#endif
}

template <ReciprocalDestAcc dest_acc = DST_ACCUM_MODE ? ReciprocalDestAcc::FP32 : ReciprocalDestAcc::BF16,
          ReciprocalApproxMode approximation = ReciprocalApproxMode::Default>
ALWI void recip_tile(uint32_t idst, VectorModeArgument vector_mode = VectorMode::RC) {
    emu::reciprocal(dest_acc, approximation).faces(vector_mode).unary(idst);
}

// Earlier forms.

template <bool legacy_compat>
ALWI void recip_tile_init() {
    recip_tile_init();
#if TILEFUSE_TTNN_RELEASE < 80
    TILEFUSE_UPSTREAM_INIT(MATH, recip_init<APPROX, DST_ACCUM_MODE, legacy_compat>);
#endif
}

template <bool legacy_compat>
ALWI void recip_tile(uint32_t idst, VectorModeArgument vector_mode = VectorMode::RC) {
    recip_tile(idst, vector_mode);
}

#if TILEFUSE_TTNN_RELEASE >= 72
template <bool legacy_compat = true>
ALWI void recip_tile(uint32_t idst, int vector_mode) {
    recip_tile(idst, static_cast<VectorMode>(vector_mode));
}
#endif

}  // namespace ckernel
