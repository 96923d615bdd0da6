// Compiles the *-inl.h files beside it once for each instruction set.
#include "emulator/arithmetic/simd/simd.h"

// Each target lengthens the build, and the code needs a vector length that is known at compile time.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
// The portable target has four lanes. Highway avoids it before GCC 12.3 for the sake of MulHigh, unused here.
#define HWY_BROKEN_EMU128 0
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "emulator/arithmetic/simd/simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "emulator/arithmetic/simd/elementwise-inl.h"
#include "emulator/arithmetic/simd/matmul-inl.h"
#include "emulator/arithmetic/simd/packer-inl.h"
#include "emulator/arithmetic/simd/pool-inl.h"
#include "emulator/arithmetic/simd/sfpu-inl.h"
#include "emulator/arithmetic/simd/sfpu_mad-inl.h"
#include "emulator/arithmetic/simd/unpacker-inl.h"

namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

constexpr std::string_view kWideName = HWY_TARGET == HWY_AVX2 ? "avx2" : "avx512";

constexpr Target kTarget = {
    .name = kLanes > 4 ? kWideName : "portable",
    .unpack = unpack,
    .pack = pack,
    .transpose = transpose,
    .broadcast = broadcast,
    .move = move,
    .prepare_left = prepare_left,
    .prepare_right = prepare_right,
    .matmul = matmul,
    .elementwise = elementwise,
    .reduce = reduce_tile<transpose, pool_face>,
    .sfpu_unary = sfpu_unary,
    .sfpu_binary = sfpu_binary,
    .sfpu_scalar = sfpu_scalar,
    .sfpu_multiply_add = sfpu_multiply_add,
    .sfpu_store = sfpu_store,
    .try_sfpu_mad = try_sfpu_mad,
};

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE

#if HWY_ONCE
namespace tilefuse::arithmetic::simd {

std::vector<const Target*> supported_targets() {
    std::vector<const Target*> targets;
    const auto offer = [&](int64_t instruction_set, const Target* target) {
        if (target != nullptr && instruction_set != HWY_STATIC_TARGET &&
            (hwy::SupportedTargets() & instruction_set) != 0) {
            targets.push_back(target);
        }
    };
    offer(HWY_AVX3, HWY_CHOOSE_AVX3(kTarget));
    offer(HWY_AVX2, HWY_CHOOSE_AVX2(kTarget));
    targets.push_back(&HWY_STATIC_DISPATCH(kTarget));
    return targets;
}

}  // namespace tilefuse::arithmetic::simd
#endif
