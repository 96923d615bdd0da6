// Comparisons with a scalar and with zero, which give 1 or 0.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void unary_eq_tile_init() { emu::Op(emu::Equal).init(); }
ALWI void unary_eq_tile(uint32_t idst, uint32_t param0) { emu::Op(emu::Equal).unary(idst, param0); }

ALWI void unary_eq_tile_int32(uint32_t idst, uint32_t param0) {
    emu::Op(emu::Equal).of(DataFormat::Int32).unary(idst, param0);
}

ALWI void unary_ne_tile_init() { emu::Op(emu::NotEqual).init(); }
ALWI void unary_ne_tile(uint32_t idst, uint32_t param0) { emu::Op(emu::NotEqual).unary(idst, param0); }

ALWI void unary_ne_tile_int32(uint32_t idst, uint32_t param0) {
    emu::Op(emu::NotEqual).of(DataFormat::Int32).unary(idst, param0);
}

ALWI void unary_lt_tile_init() { emu::Op(emu::Less).init(); }
ALWI void unary_lt_tile(uint32_t idst, uint32_t param0) { emu::Op(emu::Less).unary(idst, param0); }

ALWI void unary_lt_tile_int32(uint32_t idst, uint32_t param0) {
    emu::Op(emu::Less).of(DataFormat::Int32).unary(idst, param0);
}

ALWI void unary_le_tile_init() { emu::Op(emu::LessEqual).init(); }
ALWI void unary_le_tile(uint32_t idst, uint32_t param0) { emu::Op(emu::LessEqual).unary(idst, param0); }

ALWI void unary_le_tile_int32(uint32_t idst, uint32_t param0) {
    emu::Op(emu::LessEqual).of(DataFormat::Int32).unary(idst, param0);
}

ALWI void unary_gt_tile_init() { emu::Op(emu::Greater).init(); }
ALWI void unary_gt_tile(uint32_t idst, uint32_t param0) { emu::Op(emu::Greater).unary(idst, param0); }

ALWI void unary_gt_tile_int32(uint32_t idst, uint32_t param0) {
    emu::Op(emu::Greater).of(DataFormat::Int32).unary(idst, param0);
}

ALWI void unary_ge_tile_init() { emu::Op(emu::GreaterEqual).init(); }
ALWI void unary_ge_tile(uint32_t idst, uint32_t param0) { emu::Op(emu::GreaterEqual).unary(idst, param0); }

ALWI void unary_ge_tile_int32(uint32_t idst, uint32_t param0) {
    emu::Op(emu::GreaterEqual).of(DataFormat::Int32).unary(idst, param0);
}

ALWI void eqz_tile_init() { emu::Op(emu::Equal).init(); }
ALWI void eqz_tile(uint32_t idst) { emu::Op(emu::Equal).unary(idst, 0); }
ALWI void eqz_tile_int32(uint32_t idst) { emu::Op(emu::Equal).of(DataFormat::Int32).unary(idst, 0); }
ALWI void eqz_tile_uint32(uint32_t idst) { emu::Op(emu::Equal).of(DataFormat::UInt32).unary(idst, 0); }
ALWI void eqz_tile_uint16(uint32_t idst) { emu::Op(emu::Equal).of(DataFormat::UInt16).unary(idst, 0); }

ALWI void nez_tile_init() { emu::Op(emu::NotEqual).init(); }
ALWI void nez_tile(uint32_t idst) { emu::Op(emu::NotEqual).unary(idst, 0); }
ALWI void nez_tile_int32(uint32_t idst) { emu::Op(emu::NotEqual).of(DataFormat::Int32).unary(idst, 0); }
ALWI void nez_tile_uint32(uint32_t idst) { emu::Op(emu::NotEqual).of(DataFormat::UInt32).unary(idst, 0); }
ALWI void nez_tile_uint16(uint32_t idst) { emu::Op(emu::NotEqual).of(DataFormat::UInt16).unary(idst, 0); }

ALWI void ltz_tile_init() { emu::Op(emu::Less).init(); }
ALWI void ltz_tile(uint32_t idst) { emu::Op(emu::Less).unary(idst, 0); }
ALWI void ltz_tile_int32(uint32_t idst) { emu::Op(emu::Less).of(DataFormat::Int32).unary(idst, 0); }

ALWI void lez_tile_init() { emu::Op(emu::LessEqual).init(); }
ALWI void lez_tile(uint32_t idst) { emu::Op(emu::LessEqual).unary(idst, 0); }
ALWI void lez_tile_int32(uint32_t idst) { emu::Op(emu::LessEqual).of(DataFormat::Int32).unary(idst, 0); }

ALWI void gtz_tile_init() { emu::Op(emu::Greater).init(); }
ALWI void gtz_tile(uint32_t idst) { emu::Op(emu::Greater).unary(idst, 0); }
ALWI void gtz_tile_int32(uint32_t idst) { emu::Op(emu::Greater).of(DataFormat::Int32).unary(idst, 0); }

ALWI void gez_tile_init() { emu::Op(emu::GreaterEqual).init(); }
ALWI void gez_tile(uint32_t idst) { emu::Op(emu::GreaterEqual).unary(idst, 0); }
ALWI void gez_tile_int32(uint32_t idst) { emu::Op(emu::GreaterEqual).of(DataFormat::Int32).unary(idst, 0); }

}  // namespace ckernel
