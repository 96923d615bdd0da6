// The numbers follow from the seed, but are not the chip's.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void rand_tile_init(uint32_t seed = 0, uint32_t stream_id = 0) {
    constexpr uint32_t kStreamDistance = 0x85EBCA6B;
    emu::random_state = seed + stream_id * kStreamDistance;
    emu::Op(emu::Random).init();
}

ALWI void rand_tile(uint32_t idst, uint32_t from, uint32_t scale) {
    emu::Op(emu::Random).nullary(idst, emu::next_random_word(), from, scale);
}

}  // namespace ckernel
