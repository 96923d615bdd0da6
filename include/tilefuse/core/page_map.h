// Where each page of a tensor lies.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "tilefuse/core/board.h"
#include "tilefuse/core/tensor_spec.h"

namespace tilefuse {

struct PagePlace {
    std::uint32_t bank = 0;    ///< the DRAM bank, or for L1 the core's index (Board::index_of)
    std::uint32_t offset = 0;  ///< bytes from the tensor's address, which is the same in every bank
};

class PageMap {
public:
    PageMap(const TensorSpec& spec, const Board& board);

    PagePlace place_of(std::uint32_t page) const;
    /// The page whose aligned slot holds that byte, if any: the last slots of some banks are spare.
    std::optional<std::uint32_t> page_at(PagePlace place) const;

    /// Bytes that the tensor takes in each bank.
    std::uint64_t bank_bytes() const { return std::uint64_t{slots_per_bank_} * slot_bytes_; }
    /// The banks that hold it, in the order in which pages or shards go to them.
    const std::vector<std::uint32_t>& banks() const { return banks_; }

    /// Compile-time arguments for a kernel's TensorAccessorArgs, as ttnn makes them.
    std::vector<std::uint32_t> accessor_args() const;

private:
    static constexpr std::uint32_t kNoTurn = ~0U;

    Board board_;
    bool in_dram_;
    bool sharded_;
    std::uint32_t slot_bytes_;
    std::uint32_t slots_per_bank_ = 0;
    std::array<std::uint32_t, 2> page_grid_;
    std::array<std::uint32_t, 2> shard_pages_{1, 1};
    std::uint32_t shards_across_ = 0;
    std::vector<std::uint32_t> banks_;
    std::vector<std::uint32_t> turn_of_bank_;
};

}  // namespace tilefuse
