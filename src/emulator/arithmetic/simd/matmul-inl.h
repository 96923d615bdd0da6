// Tile products.
#if defined(TILEFUSE_SIMD_MATMUL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEFUSE_SIMD_MATMUL_INL_H
#undef TILEFUSE_SIMD_MATMUL_INL_H
#else
#define TILEFUSE_SIMD_MATMUL_INL_H
#endif

#include "emulator/arithmetic/float_environment.h"
#include "emulator/arithmetic/simd/integer_unit-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

inline void prepare_left(MatmulOperand& /*left*/, MathFidelity /*fidelity*/) {}
inline void prepare_right(MatmulOperand& /*right*/, MathFidelity /*fidelity*/) {}

inline void matmul(const MatmulOperand& left, const MatmulOperand& right, MatrixOptions options, Tile& dest) {
    const DefaultFloatEnvironment environment;
    const uint32_t phases = phase_count(options.fidelity);
    for (size_t row = 0; row < kTileSide; ++row) {
        for (size_t column = 0; column < kTileSide; column += kLanes) {
            std::array<PhaseSums, 4> sums;
            for (size_t group = 0; group < sums.size(); ++group) {
                sums[group] = sum_group(&right.values.bits[group * kGroupSize * kTileSide + column],
                                        &left.values.bits[row * kTileSide + group * kGroupSize], phases);
            }
            Ints result = load(&dest.at(row, column));
            for (uint32_t phase = 0; phase < phases; ++phase) {
                result = accumulate(result, sums[0][phase], sums[1][phase], options.dest);
                result = accumulate(result, sums[2][phase], sums[3][phase], options.dest);
            }
            store(result, &dest.at(row, column));
        }
    }
}

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
