#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void sin_tile_init() { emu::Op(emu::Sin).init(); }

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void sin_tile(uint32_t idst) {
    emu::Op(emu::Sin, is_fp32_dest_acc_en).unary(idst);
}

ALWI void cos_tile_init() { emu::Op(emu::Cos).init(); }

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void cos_tile(uint32_t idst) {
    emu::Op(emu::Cos, is_fp32_dest_acc_en).unary(idst);
}

ALWI void tan_tile_init() { emu::Op(emu::Tan).init(); }

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void tan_tile(uint32_t idst) {
    emu::Op(emu::Tan, is_fp32_dest_acc_en).unary(idst);
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void asin_tile_init() {
    emu::Op(emu::Asin).init();
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void asin_tile(uint32_t idst) {
    emu::Op(emu::Asin, is_fp32_dest_acc_en).unary(idst);
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void acos_tile_init() {
    emu::Op(emu::Acos).init();
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void acos_tile(uint32_t idst) {
    emu::Op(emu::Acos, is_fp32_dest_acc_en).unary(idst);
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void atan_tile_init() {
    emu::Op(emu::Atan).init();
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void atan_tile(uint32_t idst) {
    emu::Op(emu::Atan, is_fp32_dest_acc_en).unary(idst);
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void sinh_tile_init() {
    emu::Op(emu::Sinh).init();
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void sinh_tile(uint32_t idst) {
    emu::Op(emu::Sinh, is_fp32_dest_acc_en).unary(idst);
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void cosh_tile_init() {
    emu::Op(emu::Cosh).init();
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void cosh_tile(uint32_t idst) {
    emu::Op(emu::Cosh, is_fp32_dest_acc_en).unary(idst);
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void asinh_tile_init() {
    emu::Op(emu::Asinh).init();
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void asinh_tile(uint32_t idst) {
    emu::Op(emu::Asinh, is_fp32_dest_acc_en).unary(idst);
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void acosh_tile_init() {
    emu::Op(emu::Acosh).init();
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void acosh_tile(uint32_t idst) {
    emu::Op(emu::Acosh, is_fp32_dest_acc_en).unary(idst);
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void atanh_tile_init() {
    emu::Op(emu::Atanh).init();
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void atanh_tile(uint32_t idst) {
    emu::Op(emu::Atanh, is_fp32_dest_acc_en).unary(idst);
}

}  // namespace ckernel
