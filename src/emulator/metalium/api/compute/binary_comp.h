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

}  // namespace ckernel
