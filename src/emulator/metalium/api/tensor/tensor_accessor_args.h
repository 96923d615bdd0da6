// Finds the description of a tensor among a kernel's arguments.
//
// The words are: config, page size, and for a sharded tensor rank, bank count, tensor shape, shard shape (both in
// pages) and bank coordinates (two a word). The config says which of them are common runtime arguments, in the same
// order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>

#include "api/compile_time_args.h"
#include "hostdevcommon/tensor_accessor/arg_config.hpp"
#include "internal/runtime_args.h"

namespace tensor_accessor {

inline constexpr std::size_t MAX_RANK = 8;
inline constexpr std::size_t UNKNOWN = ~std::size_t{0};

template <bool Present, std::uint32_t Index>
constexpr std::uint32_t compile_time_arg_or_zero() {
    if constexpr (Present) {
        return get_compile_time_arg_val(Index);
    } else {
        return 0;
    }
}

constexpr bool has(std::uint32_t config, ArgConfig bit) { return (config & static_cast<std::uint32_t>(bit)) != 0; }

}  // namespace tensor_accessor

template <std::size_t CTA_OFFSET, std::size_t CRTA_OFFSET = tensor_accessor::UNKNOWN>
struct TensorAccessorArgs {
private:
    using Config = tensor_accessor::ArgConfig;
    static constexpr uint32_t kConfig = get_compile_time_arg_val(CTA_OFFSET);

public:
    static constexpr bool is_sharded = has(kConfig, Config::Sharded);
    static constexpr bool is_dram = has(kConfig, Config::IsDram);
    static constexpr bool page_size_is_crta = has(kConfig, Config::RuntimePageSize);
    static constexpr bool rank_is_crta = has(kConfig, Config::RuntimeRank);
    static constexpr bool num_banks_is_crta = has(kConfig, Config::RuntimeNumBanks);
    static constexpr bool tensor_shape_is_crta = has(kConfig, Config::RuntimeTensorShape);
    static constexpr bool shard_shape_is_crta = has(kConfig, Config::RuntimeShardShape);
    static constexpr bool bank_coords_is_crta = has(kConfig, Config::RuntimeBankCoords);

    static constexpr uint32_t RankCTAOffset = CTA_OFFSET + 1 + !page_size_is_crta;
    static constexpr uint32_t NumBanksCTAOffset = RankCTAOffset + !rank_is_crta;

    // Each is 0 where it is not known at compile time.
    static constexpr uint32_t AlignedPageSize =
        tensor_accessor::compile_time_arg_or_zero<!page_size_is_crta, CTA_OFFSET + 1>();
    static constexpr uint32_t RankCT =
        tensor_accessor::compile_time_arg_or_zero<(is_sharded && !rank_is_crta), RankCTAOffset>();
    static constexpr uint32_t NumBanksRawCT =
        tensor_accessor::compile_time_arg_or_zero<(is_sharded && !num_banks_is_crta), NumBanksCTAOffset>();
    static constexpr uint32_t NumBanksCT = NumBanksRawCT & ~tensor_accessor::ShardContiguousBit;

    static constexpr uint32_t TensorShapeCTAOffset = NumBanksCTAOffset + !num_banks_is_crta;
    static constexpr uint32_t ShardShapeCTAOffset = TensorShapeCTAOffset + (tensor_shape_is_crta ? 0 : RankCT);
    static constexpr uint32_t BankCoordsCTAOffset = ShardShapeCTAOffset + (shard_shape_is_crta ? 0 : RankCT);

    static_assert(!is_sharded || rank_is_crta || (RankCT >= 1 && RankCT <= tensor_accessor::MAX_RANK),
                  "the compile-time arguments at this offset are not those of a tensor accessor");

    constexpr TensorAccessorArgs() = default;
    constexpr explicit TensorAccessorArgs(uint32_t crta_offset) : crta_offset_(crta_offset) {}

    static constexpr uint32_t next_compile_time_args_offset() {
        return is_sharded ? BankCoordsCTAOffset + (bank_coords_is_crta ? 0 : (NumBanksCT + 1) / 2) : RankCTAOffset;
    }
    static constexpr uint32_t num_compile_time_args() { return next_compile_time_args_offset() - CTA_OFFSET; }

    constexpr uint32_t crta_offset() const {
        return CRTA_OFFSET == tensor_accessor::UNKNOWN ? crta_offset_ : CRTA_OFFSET;
    }
    constexpr uint32_t tensor_shape_crta_offset() const { return crta_offset() + rank_is_crta + num_banks_is_crta; }
    constexpr uint32_t shard_shape_crta_offset() const {
        return tensor_shape_crta_offset() + (tensor_shape_is_crta ? get_rank() : 0);
    }
    constexpr uint32_t bank_coords_crta_offset() const {
        return shard_shape_crta_offset() + (shard_shape_is_crta ? get_rank() : 0);
    }
    constexpr uint32_t next_common_runtime_args_offset() const {
        return is_sharded ? bank_coords_crta_offset() + (bank_coords_is_crta ? (get_num_banks() + 1) / 2 : 0)
                          : crta_offset() + page_size_is_crta;
    }
    constexpr uint32_t num_common_runtime_args() const { return next_common_runtime_args_offset() - crta_offset(); }

    constexpr uint32_t get_aligned_page_size() const { return word(page_size_is_crta, 0, AlignedPageSize); }
    constexpr uint32_t get_rank() const { return word(rank_is_crta, 0, RankCT); }
    constexpr uint32_t get_num_banks() const { return banks_word() & ~tensor_accessor::ShardContiguousBit; }
    constexpr bool resolve_shard_contiguous() const {
        return (banks_word() & tensor_accessor::ShardContiguousBit) != 0;
    }

private:
    constexpr uint32_t word(bool is_crta, uint32_t index, uint32_t compile_time_value) const {
        return is_crta ? get_common_arg_val<uint32_t>(crta_offset() + index) : compile_time_value;
    }
    constexpr uint32_t banks_word() const { return word(num_banks_is_crta, rank_is_crta, NumBanksRawCT); }

    uint32_t crta_offset_ = 0;
};

namespace tensor_accessor::detail {

/// Where the description of a tensor starts, among several that follow one another from CTA_OFFSET on.
template <uint32_t TENSOR_IDX, uint32_t CTA_OFFSET>
constexpr uint32_t get_tensor_accessor_args_cta_offset() {
    if constexpr (TENSOR_IDX > 0) {
        constexpr uint32_t kSecond = TensorAccessorArgs<CTA_OFFSET>::next_compile_time_args_offset();
        return get_tensor_accessor_args_cta_offset<TENSOR_IDX - 1, kSecond>();
    }
    return CTA_OFFSET;
}

}  // namespace tensor_accessor::detail

template <uint32_t NUM_TENSORS, uint32_t CTA_OFFSET>
constexpr auto make_tensor_accessor_args_tuple() {
    if constexpr (NUM_TENSORS == 0) {
        return std::tuple<>();
    } else {
        using First = TensorAccessorArgs<CTA_OFFSET>;
        return std::tuple_cat(
            std::tuple<First>(),
            make_tensor_accessor_args_tuple<NUM_TENSORS - 1, First::next_compile_time_args_offset()>());
    }
}
