// What launches upstream's routines for running means and variances.
#pragma once

#include "llk_math_eltwise_sfpu_common.h"
#include "sfpu/ckernel_sfpu_welfords.h"

ALWI void _llk_math_two_pass_sfpu_init_() { emu::init_code<SfpuType::unused>(sfpu::_init_sfpu_config_reg); }

ALWI void _llk_math_welfords_sfpu_init_() {
    _llk_math_two_pass_sfpu_init_();
    _program_welfords_replay_buffer_();
}

/// The math thread's half of the init of a copy.
template <bool fp32_dest>
ALWI void _llk_math_welfords_sfpu_reinit_(std::uint32_t /*faces*/, std::uint32_t /*format*/) {
    emu::init_as_other_thread();
}

ALWI void _llk_math_welfords_sfpu_params_(auto&& code, std::uint32_t slot, auto&&... arguments) {
    emu::run_code(code, slot, VectorMode::None, arguments...);
}
