// How the API's SFPU functions say what they want: `Op(Tanh).approximate(fast).unary(slot)`.
#pragma once

#include "internal/compute/calls.h"

// For an init whose constants a routine of upstream's may use: see sfpi/upstream_routines.h.
#ifdef TILEFUSE_UPSTREAM_ROUTINES
#define TILEFUSE_UPSTREAM_INIT(thread, ...) thread(sfpu::__VA_ARGS__())
#else
#define TILEFUSE_UPSTREAM_INIT(thread, ...)
#endif

/// Functions that are declared here and defined only by upstream's SFPU code. A call does not link, and the error's
/// mention of this name has the kernel compiled again with SFPI. Kernels that only include them do not pay for that.
namespace ckernel {
inline namespace needs_sfpi {}
}  // namespace ckernel

namespace ckernel::emu {

using enum tilefuse::abi::Sfpu;

inline constexpr Word kFloatOne = 0x3F800000;
inline constexpr Word kFloatInfinity = 0x7F800000;
inline constexpr Word kFloatMinusInfinity = 0xFF800000;

class Op {
public:
    ALWI explicit Op(Sfpu function, bool for_fp32 = DST_ACCUM_MODE) : mode_{function} { mode_.narrow = !for_fp32; }

    ALWI Op& approximate(bool is_approximate) {
        mode_.approximate = is_approximate;
        return *this;
    }

    ALWI Op& rounding(bool rounds = true) {
        mode_.rounds = rounds;
        return *this;
    }

    ALWI Op& scaled(bool is_scaled) {
        mode_.scaled = is_scaled;
        return *this;
    }

    ALWI Op& on_pack_thread() {
        mode_.on_pack_thread = true;
        return *this;
    }

    ALWI Op& along(Axis axis) {
        mode_.axis = axis;
        return *this;
    }

    ALWI Op& of(Number number) {
        mode_.number = number;
        return *this;
    }

    ALWI Op& of(DataFormat format) {
        switch (format) {
            case DataFormat::Int32:
                return of(Number::Int32);
            case DataFormat::UInt32:
                return of(Number::UInt32);
            case DataFormat::UInt16:
                if (DST_ACCUM_MODE) {
                    unsupported("UInt16 arithmetic in an fp32 DEST");
                }
                return of(Number::UInt16);
            default:
                return of(Number::Float);
        }
    }

    /// Any mode but R, C and RC runs the routine once, from the first face on for `faces_in_a_run` faces.
    ALWI Op& faces(VectorModeArgument vector_mode, Word faces_in_a_run = 1) {
        constexpr Word kTop = 0b0011;
        constexpr Word kLeft = 0b0101;
        if (vector_mode == VectorMode::R || vector_mode == VectorMode::C) {
            mode_.faces = vector_mode == VectorMode::R ? kTop : kLeft;
        } else if (vector_mode != VectorMode::RC) {
            mode_.faces = (1U << faces_in_a_run) - 1;
        }
        return *this;
    }

    ALWI void init() { call<Compute::InitSfpu>(word(0), false); }
    ALWI void init_fold() { call<Compute::InitSfpu>(word(0), true); }

    ALWI void nullary(Word result, auto... scalars) { call<Compute::Sfpu>(word(0), result, scalars...); }
    ALWI void unary(Word slot, auto... scalars) { call<Compute::Sfpu>(word(1), slot, slot, scalars...); }
    ALWI void unary_into(Word a, Word result) { call<Compute::Sfpu>(word(1), result, a); }
    ALWI void binary(Word a, Word b, Word result, auto... scalars) {
        call<Compute::Sfpu>(word(2), result, a, b, scalars...);
    }
    ALWI void ternary(Word a, Word b, Word c, Word result, auto... scalars) {
        call<Compute::Sfpu>(word(3), result, a, b, c, scalars...);
    }
    ALWI void fold(Word slot, Word tiles) { call<Compute::SfpuFold>(word(1), slot, tiles); }

private:
    ALWI Word word(std::uint8_t tiles) {
        if (kFp16) {
            unsupported("the SFPU on fp16, which ttnn before 0.70 puts in a 16-bit DEST if all buffers are Float32,");
        }
        mode_.tiles = tiles;
        return __builtin_bit_cast(Word, mode_);
    }

    SfpuMode mode_;
};

/// What an init leaves in the SFPU's constant registers for its function to use, such as a divisor.
inline Word sfpu_constant = 0;

/// The seed, plus an odd step for each tile of random numbers so far.
inline Word random_state = 0;

ALWI Word next_random_word() {
    constexpr Word kStep = 0x2545F491;
    return random_state += kStep;
}

}  // namespace ckernel::emu
