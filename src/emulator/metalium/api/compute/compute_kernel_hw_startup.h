#pragma once

#include "api/compute/common_globals.h"
#include "api/compute/src_order.h"

namespace ckernel {

template <SrcOrder src_order = SrcOrder::Regular>
ALWI void compute_kernel_hw_startup(uint32_t icb0, uint32_t icb1, uint32_t ocb) {
    constexpr bool reverse = src_order == SrcOrder::Reverse;
    emu::start_up(reverse ? icb1 : icb0, reverse ? icb0 : icb1, ocb);
}

ALWI void compute_kernel_hw_startup(uint32_t icb0, uint32_t ocb) { emu::start_up(icb0, icb0, ocb); }

ALWI void enable_fp32_dest_acc() { emu::call<emu::Compute::SetDestWidth>(true); }
ALWI void disable_fp32_dest_acc() { emu::call<emu::Compute::SetDestWidth>(false); }

template <bool enable>
ALWI void set_fp32_dest_acc() {
    if (enable != DST_ACCUM_MODE) {
        emu::call<emu::Compute::SetDestWidth>(enable);
    }
}

template <bool enable>
ALWI void restore_fp32_dest_acc() {
    if (enable != DST_ACCUM_MODE) {
        emu::call<emu::Compute::SetDestWidth>(DST_ACCUM_MODE);
    }
}

}  // namespace ckernel
