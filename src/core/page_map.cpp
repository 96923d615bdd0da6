#include "tilefuse/core/page_map.h"

namespace tilefuse {
namespace {

// Bits of a TensorAccessorArgs configuration word.
constexpr std::uint32_t kShardedBit = 1;
constexpr std::uint32_t kDramBit = 2;

/// The cores that take a tensor's shards, in order. Block sharding uses a corner of its rectangle.
std::vector<CoreCoord> shard_cores(const ShardSpec& shard, MemoryLayout layout, std::uint32_t down,
                                   std::uint32_t across) {
    const bool row_major = shard.orientation == ShardOrientation::RowMajor;
    if (layout != MemoryLayout::BlockSharded) {
        return cores_of(shard.grid, row_major);
    }
    const CoreCoord start = shard.grid.front().start;
    const CoreCoord size = row_major ? CoreCoord{across, down} : CoreCoord{down, across};
    return cores_of({{start, {start.x + size.x - 1, start.y + size.y - 1}}}, row_major);
}

}  // namespace

PageMap::PageMap(const TensorSpec& spec, const Board& board)
    : board_(board),
      in_dram_(spec.memory.buffer_type == BufferType::Dram),
      sharded_(spec.memory.is_sharded()),
      slot_bytes_(spec.aligned_page_bytes()),
      page_grid_(spec.page_grid()) {
    std::vector<CoreCoord> cores;
    if (sharded_ && spec.memory.shard) {
        const ShardSpec& shard = *spec.memory.shard;
        shard_pages_ = {shard.shape[0] / spec.page_shape()[0], shard.shape[1] / spec.page_shape()[1]};
        shards_across_ = ceil_div(page_grid_[1], shard_pages_[1]);
        cores = shard_cores(shard, spec.memory.memory_layout, ceil_div(page_grid_[0], shard_pages_[0]), shards_across_);
        slots_per_bank_ = shard_pages_[0] * shard_pages_[1];
    } else {
        cores = in_dram_ ? cores_of({{{0, 0}, {board.dram_banks - 1, 0}}}) : board.l1_bank_cores();
        slots_per_bank_ = static_cast<std::uint32_t>(ceil_div<std::uint64_t>(spec.page_count(), cores.size()));
    }
    turn_of_bank_.assign(board.core_count(), kNoTurn);
    for (const CoreCoord core : cores) {
        turn_of_bank_[board.index_of(core)] = static_cast<std::uint32_t>(banks_.size());
        banks_.push_back(board.index_of(core));
    }
}

PagePlace PageMap::place_of(std::uint32_t page) const {
    if (!sharded_) {
        const auto count = static_cast<std::uint32_t>(banks_.size());
        return {banks_[page % count], page / count * slot_bytes_};
    }
    const std::uint32_t row = page / page_grid_[1];
    const std::uint32_t column = page % page_grid_[1];
    const std::uint32_t shard = row / shard_pages_[0] * shards_across_ + column / shard_pages_[1];
    const std::uint32_t slot = row % shard_pages_[0] * shard_pages_[1] + column % shard_pages_[1];
    return {banks_[shard], slot * slot_bytes_};
}

std::optional<std::uint32_t> PageMap::page_at(PagePlace place) const {
    const std::uint32_t turn = place.bank < turn_of_bank_.size() ? turn_of_bank_[place.bank] : kNoTurn;
    const std::uint32_t slot = place.offset / slot_bytes_;
    if (turn == kNoTurn || slot >= slots_per_bank_) {
        return std::nullopt;
    }
    if (!sharded_) {
        const std::uint64_t page = std::uint64_t{slot} * banks_.size() + turn;
        return page < std::uint64_t{page_grid_[0]} * page_grid_[1] ? std::optional(static_cast<std::uint32_t>(page))
                                                                   : std::nullopt;
    }
    const std::uint32_t row = turn / shards_across_ * shard_pages_[0] + slot / shard_pages_[1];
    const std::uint32_t column = turn % shards_across_ * shard_pages_[1] + slot % shard_pages_[1];
    return row < page_grid_[0] && column < page_grid_[1] ? std::optional(row * page_grid_[1] + column) : std::nullopt;
}

std::vector<std::uint32_t> PageMap::accessor_args() const {
    std::vector<std::uint32_t> args{(sharded_ ? kShardedBit : 0) | (in_dram_ ? kDramBit : 0), slot_bytes_};
    if (!sharded_) {
        return args;
    }
    const auto bank_count = static_cast<std::uint32_t>(banks_.size());
    // ttnn drops to one axis where each shard is a run of consecutive pages.
    if (shard_pages_[1] == page_grid_[1] || (shard_pages_[0] == 1 && page_grid_[1] % shard_pages_[1] == 0)) {
        args.insert(args.end(), {1, bank_count, page_grid_[0] * page_grid_[1], slots_per_bank_});
    } else {
        args.insert(args.end(), {2, bank_count, page_grid_[0], page_grid_[1], shard_pages_[0], shard_pages_[1]});
    }
    for (std::uint32_t turn = 0; turn < bank_count; ++turn) {
        const CoreCoord logical = board_.core_at(banks_[turn]);
        const CoreCoord position = in_dram_ ? logical : Board::noc_position(logical);
        if (turn % 2 == 0) {
            args.push_back(0);
        }
        args.back() |= (position.x << 8 | position.y) << (turn % 2 * 16);
    }
    return args;
}

}  // namespace tilefuse
