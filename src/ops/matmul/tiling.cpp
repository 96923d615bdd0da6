#include "ops/matmul/tiling.h"

#include <algorithm>
#include <array>
#include <set>

#include "ops/matmul/estimate.h"

namespace tilefuse::ops {
namespace {

using contract::matmul::Args;
using contract::matmul::kMostLookAhead;
using contract::matmul::Side;
using contract::matmul::Team;

/// One strip in use, one arriving, and one that its sender reads ahead.
constexpr std::uint32_t kStreamedSlots = 3;
/// Results wait while their writer takes in the held strips, or while DRAM is busy.
constexpr std::uint32_t kMostResultTiles = 24;
/// A stage's multicast should take longer than reserving its path.
constexpr std::uint32_t kLeastStageTiles = 32;
constexpr std::uint32_t kMostStages = 4;
constexpr std::array<std::uint32_t, 9> kBlockLimits{~0U, 64, 32, 16, 12, 8, 4, 2, 1};

/// The left operand's teams. The right one's teams are their complements.
constexpr std::array<Team, 4> kLeftTeams{{{1, 0}, {0, 1}, {0, 0}, {1, 1}}};

/// The smallest rectangle that gives each core as little as the whole grid would. Less than a row of it may be spare.
CoreCoord rectangle_for(const Product& product, Team left_team, CoreCoord grid) {
    const auto fewest = [](std::uint32_t tiles, std::uint32_t most) { return ceil_div(tiles, ceil_div(tiles, most)); };
    const std::uint32_t across = left_team.across != 0 ? product.columns : product.rows;
    const std::uint32_t down = left_team.down != 0 ? product.columns : product.rows;
    if (left_team.across != left_team.down) {
        return {fewest(across, grid.x), fewest(down, grid.y)};
    }
    CoreCoord best{1, 1};
    // Cores that stand in one line would all read over the same links.
    const auto rank = [&](CoreCoord size) {
        return std::tuple(ceil_div(across, size.x * size.y), size.x * size.y, size.x + size.y);
    };
    for (std::uint32_t x = 1; x <= grid.x; ++x) {
        for (std::uint32_t y = 1; y <= grid.y && x * (y - 1) < across; ++y) {
            best = rank({x, y}) < rank(best) ? CoreCoord{x, y} : best;
        }
    }
    return best;
}

std::uint32_t stages_of(const Args& args, const Product& product) {
    const std::uint32_t tiles = std::max(product.is_gathered() ? 0 : args.rows.slot_tiles, args.columns.slot_tiles);
    const bool multicasts =
        team_size(args, args.columns.team) > 1 || (!product.is_gathered() && left_sharers(args) > 1);
    return std::clamp(tiles / (multicasts ? kLeastStageTiles : kLeastStageTiles / 4), 1U, kMostStages);
}

/// Works out the buffers of a candidate whose cuts are set.
Tiling with_buffers(Args args, const Product& product) {
    const std::uint32_t panel_rows = ceil_div(own_rows(args), args.rows.panels);
    const std::uint32_t panel_columns = ceil_div(own_columns(args), args.columns.panels);
    const bool has_blocks = args.slices == 1 && args.k_block < args.k_tiles;
    const std::uint32_t k_pages = product.panes != nullptr ? product.panes->source.pages : product.left.terms;
    args.rows.slot_tiles = (args.k_block * k_pages + args.has_left_bias) * args.rows.strip;
    args.columns.slot_tiles = (args.k_block * product.right.terms + args.has_bias) * args.columns.strip;
    args.k_stage = ceil_div(args.k_block, stages_of(args, product));
    args.sum_tiles = has_blocks ? panel_rows * args.depth * panel_columns : 1;
    if (args.slices > 1) {
        args.sum_tiles =
            ceil_div(panel_rows, args.rows.strip) * ceil_div(panel_columns, args.columns.strip) * args.piece_tiles();
    }

    const bool holds_left = args.holds_left != 0;
    Side& held = holds_left ? args.rows : args.columns;
    Side& streamed = holds_left ? args.columns : args.rows;
    held.group = ceil_div(holds_left ? panel_rows : panel_columns, held.strip);
    held.slots = (has_blocks ? 2 : 1) * held.group;
    held.look_ahead = std::min(held.group - 1, kMostLookAhead);
    if ((product.normalises || product.panes != nullptr) && holds_left) {
        held.round = std::min({left_sharers(args), held.group, contract::matmul::kLongestRound});
    }
    streamed.group = 1;
    streamed.look_ahead = kStreamedSlots - 2;
    // Compute is its own producer when it builds the terms.
    streamed.slots = product.building ? 1 : kStreamedSlots;
    if (product.is_gathered() && !product.building && !holds_left) {
        const std::uint32_t strips =
            ceil_div(panel_rows, args.rows.strip) * ceil_div(args.k_tiles, args.k_block * args.slices) * args.panels();
        streamed.round = std::min({left_sharers(args), strips, contract::matmul::kLongestRound});
        streamed.slots = std::max(streamed.slots, std::min(2 * streamed.round, strips));
        streamed.slots = left_sharers(args) == 1 ? 2 : streamed.slots;
        // From DRAM, more reads under way only crowd each other.
        const bool is_in_l1 = product.left.memory.buffer_type == BufferType::L1;
        args.reads_ahead = left_sharers(args) == 1 && product.panes != nullptr && is_in_l1 && panel_rows > 2 ? 1 : 0;
        if (left_sharers(args) == 1 && product.panes == nullptr) {
            args.splits_windows = 1;
            return {args, 2 * held.group};
        }
    }
    return {args, std::min(2 * held.group, kMostResultTiles / args.piece_tiles())};
}

std::uint64_t l1_bytes_of(const Tiling& tiling, const Product& product) {
    const Args& args = tiling.args;
    const auto bytes = [](std::uint64_t slots, std::uint32_t tiles, DataFormat format) {
        return slots * tiles * tile_bytes(format);
    };
    const auto [image_room, output_room] = product.panes != nullptr ? room_bytes(args, *product.panes) : RoomBytes{};
    return std::uint64_t{args.rows.slots} * args.rows.slot_tiles * product.left_page_bytes() + image_room +
           output_room + bytes(1, args.ones_tiles(), product.left.format) +
           (product.normalises ? bytes(3 + args.holds_left, args.k_tiles + 2, DataFormat::Float16_b) : 0) +
           bytes(args.columns.slots, args.columns.slot_tiles, product.right.format) +
           bytes(1, args.sum_tiles + (args.slices > 1 ? args.gathered_tiles() : 0), DataFormat::Float32) +
           bytes(tiling.result_slots, args.piece_tiles(), product.output.format) +
           bytes(product.has_residual ? args.residual_slots() : 0, args.piece_tiles(), DataFormat::Float16_b) +
           (product.building ? product.building->buffer_bytes : 0);
}

/// 1, 2, 3, 4, 6, 8, 11 ... up to and with `most`.
std::vector<std::uint32_t> panel_counts(std::uint32_t most) {
    std::vector<std::uint32_t> counts;
    for (std::uint32_t count = 1; count < most; count += ceil_div(count, 3U)) {
        counts.push_back(count);
    }
    counts.push_back(std::max(most, 1U));
    return counts;
}

class Search {
public:
    Search(const Product& product, const Board& board, std::uint32_t l1_bytes)
        : product_(product), board_(board), l1_bytes_(l1_bytes) {
        // A block for each member of a team lets them all put windows together at once.
        for (std::uint32_t blocks = 2; product.window_cycles > 0 && blocks <= board.grid.x; ++blocks) {
            k_blocks_.insert(ceil_div(product.k, blocks));
        }
        for (std::uint32_t groups = 1; product.window_cycles > 0 && groups <= 2; ++groups) {
            k_blocks_.insert(std::min(groups * product.group_tiles, product.k));
        }
        for (const std::uint32_t limit : kBlockLimits) {
            k_blocks_.insert(product.normalises ? product.k
                                                : ceil_div(product.k, ceil_div(product.k, std::min(limit, product.k))));
        }
    }

    std::optional<Tiling> run() {
        for (const Team team : kLeftTeams) {
            const CoreCoord size = rectangle_for(product_, team, board_.grid);
            try_teams(size, team, {1 - team.across, 1 - team.down});
        }
        if (product_.shard_rows != 0) {
            const std::uint32_t cores = ceil_div(product_.rows, product_.shard_rows);
            try_teams({board_.grid.x, ceil_div(cores, board_.grid.x)}, {0, 0}, {1, 1}, 1, product_.shard_rows);
        }
        for (std::uint32_t slices = 2; gains_by_slices() && slices <= std::min(board_.grid.y, product_.k); ++slices) {
            const CoreCoord size{rectangle_for(product_, {1, 0}, board_.grid).x, slices};
            if (ceil_div(product_.k, slices) < ceil_div(product_.k, slices - 1)) {
                try_teams(size, {1, 0}, {0, 0}, slices);
            }
        }
        if (product_.batches > 1) {
            // Windows take so long to put together that cores also share the rows of one product.
            const std::uint32_t shares = product_.batches * (product_.is_gathered() ? product_.rows : 1);
            const std::uint32_t cores = std::min(shares, board_.core_count());
            const std::uint32_t height = ceil_div(cores, board_.grid.x);
            try_teams({ceil_div(cores, height), height}, {0, 0}, {0, 0});
        }
        return best_;
    }

private:
    /// Whether it may: the rows are few, and the result is no finer than the sums of slices.
    bool gains_by_slices() const {
        constexpr std::uint32_t kMostRows = 16;
        return product_.rows * product_.depth() <= kMostRows && product_.batches == 1 && !product_.building &&
               !product_.normalises && !product_.has_left_bias && product_.window_cycles == 0 &&
               product_.output.format != DataFormat::Float32;
    }

    void try_teams(CoreCoord size, Team left, Team right, std::uint32_t slices = 1, std::uint32_t shard_rows = 0) {
        try_strips({.width = size.x,
                    .height = size.y,
                    .rows = {.team = left, .tiles = product_.rows},
                    .columns = {.team = right, .tiles = product_.columns},
                    .batches = product_.batches,
                    .k_tiles = product_.k,
                    .has_bias = product_.has_bias ? 1U : 0U,
                    .has_left_bias = product_.has_left_bias ? 1U : 0U,
                    .has_residual = product_.has_residual ? 1U : 0U,
                    .paces_writes = (product_.building || product_.panes != nullptr) &&
                                            product_.output.memory.buffer_type == BufferType::Dram
                                        ? 1U
                                        : 0U,
                    .depth = product_.depth(),
                    .slices = slices,
                    .shard_rows = shard_rows});
    }

    void try_strips(Args args) {
        for (args.rows.strip = 1;
             args.rows.strip <=
             std::min(product_.normalises || product_.panes != nullptr ? 1 : product_.most_piece_tiles, own_rows(args));
             ++args.rows.strip) {
            const std::uint32_t widest =
                std::min(product_.most_piece_tiles / (args.rows.strip * args.depth), own_columns(args));
            for (args.columns.strip = 1; args.columns.strip <= widest; ++args.columns.strip) {
                try_blocks(args);
            }
        }
    }

    void try_blocks(Args args) {
        if (args.slices > 1) {
            args.k_block = ceil_div(args.k_tiles, args.slices);
            args.rows.panels = args.columns.panels = 1;
            for (args.holds_left = 0; args.holds_left <= 1; ++args.holds_left) {
                consider(with_buffers(args, product_));
            }
            return;
        }
        for (const std::uint32_t k_block : k_blocks_) {
            args.k_block = k_block;
            for (args.holds_left = 0; args.holds_left <= (product_.building ? 0 : 1); ++args.holds_left) {
                if (!product_.normalises || args.holds_left != 0 || left_sharers(args) == 1) {
                    try_panels(args);
                }
            }
        }
    }

    /// For each number of row panels, the fewest column panels that fit. No panel may be empty on any core.
    void try_panels(Args args) {
        const std::vector<std::uint32_t> column_counts =
            panel_counts(args.columns.tiles / team_size(args, args.rows.team));
        const std::uint32_t fewest_rows =
            args.shard_rows != 0 ? 1 : args.rows.tiles / team_size(args, args.columns.team);
        for (const std::uint32_t row_count : panel_counts(fewest_rows)) {
            args.rows.panels = row_count;
            for (const std::uint32_t column_count : column_counts) {
                args.columns.panels = column_count;
                if (consider(with_buffers(args, product_))) {
                    break;
                }
            }
            const bool idles_cores =
                !args.has_teams() && product_.is_gathered() && args.panels() < args.width * args.height;
            if (!idles_cores && args.columns.panels == 1 &&
                l1_bytes_of(with_buffers(args, product_), product_) <= l1_bytes_) {
                return;
            }
        }
    }

    /// Returns whether it fits.
    bool consider(Tiling tiling) {
        tiling.args.reads_ahead = l1_bytes_of(tiling, product_) <= l1_bytes_ ? tiling.args.reads_ahead : 0;
        if (l1_bytes_of(tiling, product_) > l1_bytes_) {
            // A strip that takes long to multiply needs no reading ahead.
            Side& streamed = tiling.args.holds_left != 0 ? tiling.args.columns : tiling.args.rows;
            if (streamed.slots == kStreamedSlots && !product_.is_gathered()) {
                --streamed.slots;
                --streamed.look_ahead;
                consider(tiling);
            }
            return false;
        }
        tiling.cycles = estimate_cycles(tiling.args, product_, board_);
        if (!best_ || tiling.cycles < best_->cycles) {
            best_ = tiling;
        }
        return true;
    }

    const Product& product_;
    const Board& board_;
    std::uint32_t l1_bytes_;
    std::set<std::uint32_t> k_blocks_;
    std::optional<Tiling> best_;
};

}  // namespace

std::optional<Tiling> choose_tiling(const Product& product, const Board& board, std::uint32_t l1_bytes) {
    return Search(product, board, l1_bytes).run();
}

}  // namespace tilefuse::ops
