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

template <bool Approximate, bool Scaled, int Iterations, bool ScaledByInit = Approximate>
ALWI void exp(Op op, Word slot, VectorModeArgument vector_mode, Word bf16_scale) {
    constexpr int kIterationsPerFace = 8;
    if (Iterations % kIterationsPerFace != 0) {
        unsupported("exp_tile over part of a face");
    }
    const Word scale = ScaledByInit ? sfpu_constant : bf16_scale << 16;
    op.approximate(Approximate).scaled((ScaledByInit || Scaled) && scale != kFloatOne);
    op.faces(vector_mode, Iterations / kIterationsPerFace).unary(slot, scale);
}

}  // namespace emu

#if TILEFUSE_TTNN_RELEASE < 69

// Here there are two approximate routines, and only the fast one takes its scale from the init.

template <bool approx = false, bool fast_and_approx = true, uint32_t scale = 0x3F800000,
          InputClamping input_clamping = InputClamping::ClampToNegative>
ALWI void exp_tile_init() {
    emu::init_exp(emu::Op(emu::Exp), approx, scale);
    TILEFUSE_UPSTREAM_INIT(MATH,
                           exp_init<approx, fast_and_approx, scale, input_clamping == InputClamping::ClampToNegative>);
}

template <bool approx = false, bool fast_and_approx = true, bool scale_en = false, bool skip_positive_check = false,
          InputClamping input_clamping = InputClamping::ClampToNegative, int iterations = 8>
ALWI void exp_tile(uint32_t idst, int vector_mode = VectorMode::RC, uint16_t scale = p_sfpu::kCONST_1_FP16B) {
    emu::exp<approx, scale_en, iterations, approx && fast_and_approx>(emu::Op(emu::Exp), idst, vector_mode, scale);
}

template <bool approx = false, bool fast_and_approx = true, uint32_t scale = 0x3F800000,
          InputClamping input_clamping = InputClamping::ClampToNegative>
ALWI void exp_packthread_tile_init() {
    emu::init_exp(emu::Op(emu::Exp).on_pack_thread(), approx, scale);
    TILEFUSE_UPSTREAM_INIT(PACK,
                           exp_init<approx, fast_and_approx, scale, input_clamping == InputClamping::ClampToNegative>);
}

template <bool approx = false, bool fast_and_approx = true, bool scale_en = false, bool skip_positive_check = false,
          InputClamping input_clamping = InputClamping::ClampToNegative, int iterations = 8>
ALWI void exp_packthread_tile(uint32_t idst, int vector_mode = VectorMode::RC,
                              uint16_t scale = p_sfpu::kCONST_1_FP16B) {
    emu::exp<approx, scale_en, iterations, approx && fast_and_approx>(emu::Op(emu::Exp).on_pack_thread(), idst,
                                                                      vector_mode, scale);
}

#else

#if TILEFUSE_TTNN_RELEASE < 72
#define TILEFUSE_EXP_WIDTH
#else
#define TILEFUSE_EXP_WIDTH , is_fp32_dest_acc_en
#endif

template <bool approx = false, uint32_t scale = 0x3F800000,
          InputClamping input_clamping = InputClamping::ClampToNegative, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void exp_tile_init() {
    emu::init_exp(emu::Op(emu::Exp, is_fp32_dest_acc_en), approx, scale);
    TILEFUSE_UPSTREAM_INIT(
        MATH, exp_init<approx, scale, input_clamping == InputClamping::ClampToNegative TILEFUSE_EXP_WIDTH>);
}

template <bool approx = false, bool scale_en = false, InputClamping input_clamping = InputClamping::ClampToNegative,
          int iterations = 8, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void exp_tile(uint32_t idst, VectorModeArgument vector_mode = VectorMode::RC,
                   uint16_t scale = p_sfpu::kCONST_1_FP16B) {
    emu::exp<approx, scale_en, iterations>(emu::Op(emu::Exp, is_fp32_dest_acc_en), idst, vector_mode, scale);
}

template <bool approx = false, uint32_t scale = 0x3F800000,
          InputClamping input_clamping = InputClamping::ClampToNegative, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void exp_packthread_tile_init() {
    emu::init_exp(emu::Op(emu::Exp, is_fp32_dest_acc_en).on_pack_thread(), approx, scale);
    TILEFUSE_UPSTREAM_INIT(
        PACK, exp_init<approx, scale, input_clamping == InputClamping::ClampToNegative TILEFUSE_EXP_WIDTH>);
}

template <bool approx = false, bool scale_en = false, InputClamping input_clamping = InputClamping::ClampToNegative,
          int iterations = 8, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void exp_packthread_tile(uint32_t idst, VectorModeArgument vector_mode = VectorMode::RC,
                              uint16_t scale = p_sfpu::kCONST_1_FP16B) {
    emu::exp<approx, scale_en, iterations>(emu::Op(emu::Exp, is_fp32_dest_acc_en).on_pack_thread(), idst, vector_mode,
                                           scale);
}

// Earlier forms.

template <bool approx, bool fast_and_approx, uint32_t scale>
ALWI void exp_tile_init() {
    exp_tile_init<approx, scale>();
}

#if TILEFUSE_TTNN_RELEASE >= 72
template <bool approx = false, bool fast_and_approx = true>
ALWI void exp_tile(uint32_t idst, int vector_mode) {
    exp_tile<approx>(idst, static_cast<VectorMode>(vector_mode));
}
#endif

template <bool approx, bool fast_and_approx, bool scale_en, bool skip_positive_check = false, int iterations = 8>
ALWI void exp_tile(uint32_t idst, int vector_mode = int(VectorMode::RC), uint16_t scale = p_sfpu::kCONST_1_FP16B) {
    emu::exp<approx, scale_en, iterations>(emu::Op(emu::Exp), idst, static_cast<VectorMode>(vector_mode), scale);
}

#endif

}  // namespace ckernel
