// The handshake between the math and pack threads.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void tile_regs_acquire() { emu::call<emu::Compute::Acquire>(); }
ALWI void tile_regs_wait() { emu::call<emu::Compute::Wait>(); }

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void tile_regs_commit() {
    emu::call<emu::Compute::Commit>();
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void tile_regs_release() {
    emu::call<emu::Compute::Release>();
}

ALWI void acquire_dst() {
    tile_regs_acquire();
    tile_regs_wait();
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void release_dst() {
    tile_regs_commit();
    tile_regs_release();
}

}  // namespace ckernel
