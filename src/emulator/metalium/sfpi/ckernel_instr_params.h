// Names for the instructions' arguments. Those of registers and stalls are in ckernel.h.
#pragma once

#include <cstdint>

namespace ckernel {

struct p_setrwc {
    static constexpr std::uint32_t CLR_NONE = 0, CLR_A = 1, CLR_B = 2, CLR_AB = 3;
    static constexpr std::uint32_t SET_A = 1, SET_B = 2, SET_AB = 3, SET_D = 4, SET_AD = 5, SET_BD = 6, SET_ABD = 7,
                                   SET_F = 8, SET_A_F = 9, SET_B_F = 10, SET_AB_F = 11, SET_D_F = 12, SET_AD_F = 13,
                                   SET_BD_F = 14, SET_ABD_F = 15;
    static constexpr std::uint32_t CR_A = 1, CR_B = 2, CR_AB = 3, CR_D = 4, CR_AD = 5, CR_BD = 6, CR_ABD = 7,
                                   C_TO_CR_MODE = 8;
};

struct p_sfpswap {
    static constexpr std::uint32_t UNCONDITIONALLY = 0, ALL_ROWS_MAX = 1, ROWS_01_MAX = 2, ROWS_02_MAX = 3,
                                   ROWS_03_MAX = 4, ROW_0_MAX = 5, ROW_1_MAX = 6, ROW_2_MAX = 7, ROW_3_MAX = 8;
};

struct p_exp {
    static constexpr std::uint32_t FRAC_BITS = 3, C23_73 = 0x4340, ADJ_EXP = 0xBD3F;
};

// clang-format off
// These were plain enumerations, and earlier routines take their values as numbers.
struct InstrModes {
    enum LoadStore {
        DEFAULT, FP16A, FP16B, FP32, INT32, INT8, LO16, HI16, INT32_2S_COMP = 12, INT8_2S_COMP, LO16_ONLY, HI16_ONLY,
    };
    enum Cast {
        INT32_TO_FP32_NEAREST_EVEN, INT32_TO_FP32_STOCHASTIC, INT32_2S_COMP_TO_INT_SIGN_MAGN, INT_SIGN_MAGN_TO_INT32_2S_COMP,
    };
};
// clang-format on
using InstrModLoadStore = InstrModes::LoadStore;
using InstrModCast = InstrModes::Cast;

constexpr bool is_valid_instruction_mode(InstrModLoadStore mode) {
    return mode == InstrModes::INT32 || mode == InstrModes::INT32_2S_COMP || mode == InstrModes::LO16;
}

}  // namespace ckernel
