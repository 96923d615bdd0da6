#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

template <bool fast_and_approx = true, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void gelu_tile_init() {
    emu::Op(emu::Gelu).approximate(fast_and_approx).init();
}

template <bool fast_and_approx = true, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void gelu_tile(uint32_t idst) {
    emu::Op(emu::Gelu, is_fp32_dest_acc_en).approximate(fast_and_approx).unary(idst);
}

template <bool fast_and_approx = true, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void gelu_tile_init_pack() {
    emu::Op(emu::Gelu).approximate(fast_and_approx).on_pack_thread().init();
}

template <bool fast_and_approx = true, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void gelu_tile_pack(uint32_t idst) {
    emu::Op(emu::Gelu, is_fp32_dest_acc_en).approximate(fast_and_approx).on_pack_thread().unary(idst);
}

template <bool fast = false>
ALWI void gelu_tanh_tile_init() {
    emu::Op(emu::GeluTanh).approximate(fast).init();
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE, bool fast = false>
ALWI void gelu_tanh_tile(uint32_t idst) {
    emu::Op(emu::GeluTanh, is_fp32_dest_acc_en).approximate(fast).unary(idst);
}

template <bool fast = false>
ALWI void gelu_tanh_tile_init_pack() {
    emu::Op(emu::GeluTanh).approximate(fast).on_pack_thread().init();
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE, bool fast = false>
ALWI void gelu_tanh_tile_pack(uint32_t idst) {
    emu::Op(emu::GeluTanh, is_fp32_dest_acc_en).approximate(fast).on_pack_thread().unary(idst);
}

template <bool fast_and_approx = false>
ALWI void gelu_derivative_tile_init() {
    emu::Op(emu::GeluDerivative).init();
}

template <bool fast_and_approx = false, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void gelu_derivative_tile(uint32_t idst) {
    emu::Op(emu::GeluDerivative, is_fp32_dest_acc_en).unary(idst);
}

}  // namespace ckernel
