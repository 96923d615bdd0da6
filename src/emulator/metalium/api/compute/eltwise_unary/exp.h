// The approximate routine takes its scale from the init, the others from the call.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

enum class InputClamping : uint8_t { None, ClampToNegative };

namespace emu {

ALWI void init_exp(Op op, bool approximate, Word scale) {
    // The scale's place among the template arguments used to hold a flag.
    sfpu_constant = scale <= 1 ? kFloatOne : scale;
    op.approximate(approximate).init();
}

template <bool Approximate, bool Scaled, int Iterations>
ALWI void exp(Op op, Word slot, VectorMode vector_mode, Word bf16_scale) {
    constexpr int kIterationsPerFace = 8;
    if (Iterations % kIterationsPerFace != 0) {
        unsupported("exp_tile over part of a face");
    }
    const Word scale = Approximate ? sfpu_constant : bf16_scale << 16;
    op.approximate(Approximate).scaled((Approximate || Scaled) && scale != kFloatOne);
    op.faces(vector_mode, Iterations / kIterationsPerFace).unary(slot, scale);
}

}  // namespace emu

template <bool approx = false, uint32_t scale = 0x3F800000,
          InputClamping input_clamping = InputClamping::ClampToNegative, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void exp_tile_init() {
    emu::init_exp(emu::Op(emu::Exp, is_fp32_dest_acc_en), approx, scale);
}

template <bool approx = false, bool scale_en = false, InputClamping input_clamping = InputClamping::ClampToNegative,
          int iterations = 8, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void exp_tile(uint32_t idst, VectorMode vector_mode = VectorMode::RC, uint16_t scale = p_sfpu::kCONST_1_FP16B) {
    emu::exp<approx, scale_en, iterations>(emu::Op(emu::Exp, is_fp32_dest_acc_en), idst, vector_mode, scale);
}

template <bool approx = false, uint32_t scale = 0x3F800000,
          InputClamping input_clamping = InputClamping::ClampToNegative, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void exp_packthread_tile_init() {
    emu::init_exp(emu::Op(emu::Exp, is_fp32_dest_acc_en).on_pack_thread(), approx, scale);
}

template <bool approx = false, bool scale_en = false, InputClamping input_clamping = InputClamping::ClampToNegative,
          int iterations = 8, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void exp_packthread_tile(uint32_t idst, VectorMode vector_mode = VectorMode::RC,
                              uint16_t scale = p_sfpu::kCONST_1_FP16B) {
    emu::exp<approx, scale_en, iterations>(emu::Op(emu::Exp, is_fp32_dest_acc_en).on_pack_thread(), idst, vector_mode,
                                           scale);
}

// Earlier forms.

template <bool approx, bool fast_and_approx, uint32_t scale>
ALWI void exp_tile_init() {
    exp_tile_init<approx, scale>();
}

template <bool approx = false, bool fast_and_approx = true>
ALWI void exp_tile(uint32_t idst, int vector_mode) {
    exp_tile<approx>(idst, static_cast<VectorMode>(vector_mode));
}

template <bool approx, bool fast_and_approx, bool scale_en, bool skip_positive_check = false, int iterations = 8>
ALWI void exp_tile(uint32_t idst, int vector_mode = int(VectorMode::RC), uint16_t scale = p_sfpu::kCONST_1_FP16B) {
    emu::exp<approx, scale_en, iterations>(emu::Op(emu::Exp), idst, static_cast<VectorMode>(vector_mode), scale);
}

}  // namespace ckernel
