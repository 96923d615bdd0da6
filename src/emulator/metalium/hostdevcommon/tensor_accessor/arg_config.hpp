// The first word of a tensor's accessor arguments.
#pragma once

#include <cstdint>

namespace tensor_accessor {

/// Each `Runtime...` bit moves that part from the compile-time arguments to the common runtime arguments.
enum class ArgConfig : std::uint8_t {
    None = 0,
    Sharded = 1 << 0,
    IsDram = 1 << 1,
    RuntimeRank = 1 << 2,
    RuntimeNumBanks = 1 << 3,
    RuntimeTensorShape = 1 << 4,
    RuntimeShardShape = 1 << 5,
    RuntimeBankCoords = 1 << 6,
    RuntimePageSize = 1 << 7,
};

/// Set in the bank count if each bank takes a run of shards, not one in turn.
inline constexpr std::uint32_t ShardContiguousBit = std::uint32_t{1} << 31;

}  // namespace tensor_accessor
