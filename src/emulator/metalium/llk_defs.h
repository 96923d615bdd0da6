// The enumerations of the compute API. Data-movement kernels use some of them too.
#pragma once

#include <cstdint>

#include "internal/release.h"
#include "tensix_types.h"

namespace ckernel {

#if TILEFUSE_TTNN_RELEASE < 72
enum VectorMode { None = 0, R = 1, C = 2, RC = 4, RC_custom = 6, Invalid = 0xFF };
using VectorModeArgument = int;
#else
enum class VectorMode : std::uint8_t { None = 0, R = 1, C = 2, RC = 4, RC_custom = 6, Invalid = 0xFF };
using VectorModeArgument = VectorMode;
#endif
enum class ReduceDim : std::uint8_t { REDUCE_ROW, REDUCE_COL, REDUCE_SCALAR };
enum class PoolType : std::uint8_t { SUM, AVG, MAX, MIN };
enum class DataCopyType : std::uint8_t { A2D, B2D };
enum class EltwiseBinaryType : std::uint8_t { ELWMUL, ELWDIV, ELWADD, ELWSUB, ELWLESS };
enum class EltwiseBinaryReuseDestType { NONE, DEST_TO_SRCA, DEST_TO_SRCB };
enum class DstSync { SyncHalf, SyncFull };
enum class BroadcastType : std::uint8_t { NONE, COL, ROW, SCALAR };
enum class Transpose : std::uint8_t { None, IntraFace, InterFace, Both };
enum class ReluType : std::uint8_t { NO_RELU, ZERO_RELU, MIN_THRESHOLD_RELU, MAX_THRESHOLD_RELU };
enum class MathFidelity : std::uint8_t { LoFi = 0, HiFi2 = 2, HiFi3 = 3, HiFi4 = 4 };

// These were plain enumerations, and earlier kernels name their values bare.
using enum DataCopyType;
using enum EltwiseBinaryType;
using enum ReduceDim;

inline constexpr bool UnpackToDestEn = true;
inline constexpr bool UnpackToDestDis = false;

/// A threshold is the bits of a bf16 value.
class ReluConfig {
public:
    static constexpr ReluConfig none() { return {ReluType::NO_RELU, 0}; }
    static constexpr ReluConfig zero() { return {ReluType::ZERO_RELU, 0}; }
    static constexpr ReluConfig min_threshold(std::uint32_t bits) { return {ReluType::MIN_THRESHOLD_RELU, bits}; }
    static constexpr ReluConfig max_threshold(std::uint32_t bits) { return {ReluType::MAX_THRESHOLD_RELU, bits}; }
    static constexpr ReluConfig from_packed(std::uint32_t word) { return {ReluType(word % 4), word >> 16}; }

    constexpr ReluType get_mode() const { return type_; }
    constexpr std::uint32_t get_threshold() const { return threshold_; }

private:
    constexpr ReluConfig(ReluType type, std::uint32_t threshold) : type_(type), threshold_(threshold) {}

    ReluType type_;
    std::uint32_t threshold_;
};

}  // namespace ckernel
