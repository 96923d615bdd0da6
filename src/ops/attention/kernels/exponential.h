// Attention's exponentials, on the pack thread.
#pragma once

#include <cstdint>

#include "api/compute/eltwise_unary/exp.h"
#include "ops/attention/contract.h"
#include "ops/common/kernels/dest.h"

namespace tilefuse::kernel {

using namespace contract::attention;

constexpr auto kConstants = constants<ComputeConstants>();

/// The routine whose constants are in the SFPU's registers.
enum class Routine : uint32_t { Other, Accurate, Approximate };
inline Routine loaded_routine = Routine::Other;

/// Goes with any use of the SFPU by the math thread.
inline void forget_exponential() { loaded_routine = Routine::Other; }

/// Unless the inputs are fp32, the SFPU's cheaper routine for bf16 is accurate enough.
template <bool Approximate>
struct Exponential {
    static constexpr bool kFp32 = kConstants.is_fp32 != 0;
    static constexpr uint32_t kOneBits = 0x3F800000;
    static constexpr Routine kRoutine = Approximate ? Routine::Approximate : Routine::Accurate;

    static void init() {
        if (loaded_routine != kRoutine) {
            exp_packthread_tile_init<Approximate, kOneBits, InputClamping::ClampToNegative, kFp32>();
            loaded_routine = kRoutine;
        }
    }

    [[gnu::noinline]] static void apply(uint32_t slot, VectorMode faces) {
        exp_packthread_tile<Approximate, /*scale_en=*/false, InputClamping::ClampToNegative, /*iterations=*/8, kFp32>(
            slot, faces);
        PACK(TTI_STALLWAIT(p_stall::STALL_PACK, p_stall::WAIT_SFPU));
    }
};

}  // namespace tilefuse::kernel
