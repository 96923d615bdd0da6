#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

template <DataFormat data_format>
ALWI void eq_int_tile_init() {
    emu::Op(emu::Equal).init();
}

template <DataFormat data_format>
ALWI void eq_int_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Equal).of(data_format).binary(idst0, idst1, odst);
}

template <DataFormat data_format>
ALWI void ne_int_tile_init() {
    emu::Op(emu::NotEqual).init();
}

template <DataFormat data_format>
ALWI void ne_int_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::NotEqual).of(data_format).binary(idst0, idst1, odst);
}

template <DataFormat data_format>
ALWI void lt_int_tile_init() {
    emu::Op(emu::Less).init();
}

template <DataFormat data_format>
ALWI void lt_int_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Less).of(data_format).binary(idst0, idst1, odst);
}

template <DataFormat data_format>
ALWI void le_int_tile_init() {
    emu::Op(emu::LessEqual).init();
}

template <DataFormat data_format>
ALWI void le_int_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::LessEqual).of(data_format).binary(idst0, idst1, odst);
}

template <DataFormat data_format>
ALWI void gt_int_tile_init() {
    emu::Op(emu::Greater).init();
}

template <DataFormat data_format>
ALWI void gt_int_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Greater).of(data_format).binary(idst0, idst1, odst);
}

template <DataFormat data_format>
ALWI void ge_int_tile_init() {
    emu::Op(emu::GreaterEqual).init();
}

template <DataFormat data_format>
ALWI void ge_int_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::GreaterEqual).of(data_format).binary(idst0, idst1, odst);
}

// Earlier names.

ALWI void lt_int32_tile_init() { lt_int_tile_init<DataFormat::Int32>(); }
ALWI void lt_int32_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    lt_int_tile<DataFormat::Int32>(idst0, idst1, odst);
}

ALWI void le_int32_tile_init() { le_int_tile_init<DataFormat::Int32>(); }
ALWI void le_int32_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    le_int_tile<DataFormat::Int32>(idst0, idst1, odst);
}

ALWI void gt_int32_tile_init() { gt_int_tile_init<DataFormat::Int32>(); }
ALWI void gt_int32_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    gt_int_tile<DataFormat::Int32>(idst0, idst1, odst);
}

ALWI void ge_int32_tile_init() { ge_int_tile_init<DataFormat::Int32>(); }
ALWI void ge_int32_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    ge_int_tile<DataFormat::Int32>(idst0, idst1, odst);
}

ALWI void lt_uint16_tile_init() { lt_int_tile_init<DataFormat::UInt16>(); }
ALWI void lt_uint16_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    lt_int_tile<DataFormat::UInt16>(idst0, idst1, odst);
}

ALWI void gt_uint16_tile_init() { gt_int_tile_init<DataFormat::UInt16>(); }
ALWI void gt_uint16_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    gt_int_tile<DataFormat::UInt16>(idst0, idst1, odst);
}

}  // namespace ckernel
