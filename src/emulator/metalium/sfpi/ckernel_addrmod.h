// Address modifiers: what a load or store that names one does to the counters afterwards.
#pragma once

#include "ckernel_ops.h"

namespace ckernel {

inline constexpr std::uint8_t ADDR_MOD_0 = 0, ADDR_MOD_1 = 1, ADDR_MOD_2 = 2, ADDR_MOD_3 = 3, ADDR_MOD_4 = 4,
                              ADDR_MOD_5 = 5, ADDR_MOD_6 = 6, ADDR_MOD_7 = 7;

/// Only DEST's counter matters to the SFPU.
struct addr_mod_t {
    struct addr_mod_src_t {
        std::uint8_t incr = 0, clr = 0, cr = 0;
    };
    struct addr_mod_dest_t {
        std::int16_t incr = 0;
        std::uint8_t clr = 0, cr = 0, c_to_cr = 0;
    };

    addr_mod_src_t srca = {}, srcb = {};
    addr_mod_dest_t dest = {};
    addr_mod_src_t fidelity = {}, bias = {};

    TILEFUSE_API void set(std::uint8_t mod_index) const {
        using namespace tilefuse::abi;
        using enum AddressModifier::Step;
        const AddressModifier::Step adding = dest.c_to_cr ? AddAndSave : (dest.cr ? AddToSaved : Add);
        const AddressModifier modifier{static_cast<std::uint16_t>(dest.incr), dest.clr ? Clear : adding};
        trap<Vector::SetModifier>(mod_index, __builtin_bit_cast(Word, modifier));
    }
};

}  // namespace ckernel
