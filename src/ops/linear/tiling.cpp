#include "ops/linear/tiling.h"

#include <algorithm>
#include <array>
#include <set>

#include "ops/common/cost.h"

namespace tilefuse::ops {
namespace {

using contract::linear::Args;
using contract::linear::Side;
using contract::linear::Team;

constexpr std::uint32_t kDestTiles = chip::dest_tiles(/*fp32_dest=*/true, /*full_sync=*/false);
/// One strip in use, one arriving, and one that its sender reads ahead.
constexpr std::uint32_t kStreamedSlots = 3;
constexpr std::uint32_t kMostResultSlots = 4;
constexpr std::array<std::uint32_t, 9> kBlockLimits{~0U, 64, 32, 16, 12, 8, 4, 2, 1};

// Cycles.
constexpr double kProductCall = 6;
constexpr double kPieceOverhead = 100;
constexpr double kSumReload = 120;
constexpr double kStepOverhead = 200;

/// The input's teams. The weights' teams are their complements.
constexpr std::array<Team, 4> kInputTeams{{{1, 0}, {0, 1}, {0, 0}, {1, 1}}};

std::uint32_t team_size(const Args& args, Team team) {
    return contract::linear::seat_in(team, args.width, args.height, 0, 0).count;
}

/// The most rows and columns that a core has.
std::uint32_t own_rows(const Args& args) { return ceil_div(args.rows.tiles, team_size(args, args.columns.team)); }
std::uint32_t own_columns(const Args& args) { return ceil_div(args.columns.tiles, team_size(args, args.rows.team)); }

std::uint32_t products_per_tile(const Product& product) {
    std::uint32_t count = 0;
    for (std::uint32_t input_term = 0; input_term < product.input.terms; ++input_term) {
        for (std::uint32_t term = 0; contract::linear::multiplies(input_term, term, product.weights.terms); ++term) {
            ++count;
        }
    }
    return count;
}

/// The smallest rectangle that gives each core as little as the whole grid would. Every core gets at least a tile.
CoreCoord rectangle_for(const Product& product, Team input_team, CoreCoord grid) {
    const auto fewest = [](std::uint32_t tiles, std::uint32_t most) { return ceil_div(tiles, ceil_div(tiles, most)); };
    const std::uint32_t across = input_team.across != 0 ? product.columns : product.rows;
    const std::uint32_t down = input_team.down != 0 ? product.columns : product.rows;
    if (input_team.across != input_team.down) {
        return {fewest(across, grid.x), fewest(down, grid.y)};
    }
    CoreCoord best{1, 1};
    const auto rank = [&](CoreCoord size) { return std::pair(ceil_div(across, size.x * size.y), size.x * size.y); };
    for (std::uint32_t x = 1; x <= grid.x; ++x) {
        for (std::uint32_t y = 1; y <= grid.y && x * y <= across; ++y) {
            best = rank({x, y}) < rank(best) ? CoreCoord{x, y} : best;
        }
    }
    return best;
}

/// Works out the buffers of a candidate whose cuts are set.
Tiling with_buffers(Args args, const Product& product) {
    const std::uint32_t panel_rows = ceil_div(own_rows(args), args.rows.panels);
    const std::uint32_t panel_columns = ceil_div(own_columns(args), args.columns.panels);
    const bool has_blocks = args.k_block < args.k_tiles;
    args.rows.slot_tiles = args.k_block * product.input.terms * args.rows.strip;
    args.columns.slot_tiles = (args.k_block * product.weights.terms + args.has_bias) * args.columns.strip;
    args.sum_tiles = has_blocks ? panel_rows * panel_columns : 1;

    const bool holds_input = args.holds_input != 0;
    Side& held = holds_input ? args.rows : args.columns;
    Side& streamed = holds_input ? args.columns : args.rows;
    held.group = ceil_div(holds_input ? panel_rows : panel_columns, held.strip);
    held.slots = (has_blocks ? 2 : 1) * held.group;
    streamed.group = 1;
    // Compute is its own producer when it builds the terms.
    streamed.slots = product.building ? 1 : kStreamedSlots;
    return {args, std::clamp(held.group, 2U, kMostResultSlots)};
}

std::uint64_t l1_bytes_of(const Tiling& tiling, const Product& product) {
    const Args& args = tiling.args;
    const auto bytes = [](std::uint64_t slots, std::uint32_t tiles, DataFormat format) {
        return slots * tiles * tile_bytes(format);
    };
    return bytes(args.rows.slots, args.rows.slot_tiles, product.input.format) +
           bytes(1, args.rows.strip, product.input.format) +
           bytes(args.columns.slots, args.columns.slot_tiles, product.weights.format) +
           bytes(1, args.sum_tiles, DataFormat::Float32) +
           bytes(tiling.result_slots, args.piece_tiles(), product.output.format) +
           (product.building ? product.building->buffer_bytes : 0);
}

/// The matrix unit's or the unpacker's time, whichever is longer, for one product into each tile of a panel.
double pass_cycles(const Args& args, const Product& product, std::uint32_t rows, std::uint32_t columns) {
    const auto piece = [&](std::uint32_t height, std::uint32_t width) {
        const double unpacking =
            std::max(height * cost::tile_move(product.input.format), width * cost::tile_move(product.weights.format));
        return height * width == 0 ? 0 : kProductCall + std::max(height * width * cost::tile_product(product.fidelity), unpacking);
    };
    const auto strip = [&](std::uint32_t height) {
        const std::uint32_t full_strips = columns / args.columns.strip;
        return full_strips * piece(height, args.columns.strip) + piece(height, columns % args.columns.strip);
    };
    const std::uint32_t full_strips = rows / args.rows.strip;
    return full_strips * strip(args.rows.strip) + strip(rows % args.rows.strip);
}

/// Reading or multicasting one strip.
double strip_cycles(const Side& side, DataFormat format) {
    return cost::kRoundTrip + side.slot_tiles * std::max(cost::kTransferIssue, cost::link(tile_bytes(format)));
}

double estimate_cycles(const Args& args, const Product& product, const Board& board) {
    const std::uint32_t rows = ceil_div(own_rows(args), args.rows.panels);
    const std::uint32_t columns = ceil_div(own_columns(args), args.columns.panels);
    const double panels = static_cast<double>(args.rows.panels) * args.columns.panels;
    const double blocks = ceil_div(args.k_tiles, args.k_block);
    const double row_strips = ceil_div(rows, args.rows.strip);
    const double column_strips = ceil_div(columns, args.columns.strip);
    const double tiles = static_cast<double>(rows) * columns;

    // One panel, as each of a core's units sees it.
    const double multiplying =
        pass_cycles(args, product, rows, columns) * (args.k_tiles * products_per_tile(product) + args.has_bias) +
        blocks * (kStepOverhead + row_strips * column_strips * kPieceOverhead) + (blocks > 1 ? tiles * kSumReload : 0);
    const double finishing = tiles * (product.activation_cycles + cost::tile_move(product.output.format));
    // The activation overlaps only the last block, and nothing if it is on the math thread.
    const double computing = product.building
                                 ? multiplying + rows * product.building->row_cycles + tiles * product.activation_cycles
                                 : multiplying + std::max(0.0, finishing - multiplying / blocks);
    const double input_strip = strip_cycles(args.rows, product.input.format);
    const double weight_strip = strip_cycles(args.columns, product.weights.format);
    const double feeding = blocks * std::max(row_strips * input_strip, column_strips * weight_strip);

    // The whole chip.
    const double row_bytes = product.building ? product.building->row_bytes * team_size(args, args.rows.team)
                                              : 1.0 * args.k_tiles * product.input.terms * tile_bytes(product.input.format);
    const double weight_bytes = 1.0 * args.columns.tiles * args.k_tiles * product.weights.terms * tile_bytes(product.weights.format);
    const double input_reading = cost::read(product.input.memory, args.columns.panels * row_bytes * args.rows.tiles, board);
    const double weight_reading = cost::read(product.weights.memory, args.rows.panels * weight_bytes, board);
    const double writing = cost::write(product.output.memory, 1.0 * args.rows.tiles * args.columns.tiles * tile_bytes(product.output.format), board);

    // A panel starts by waiting for its held strips, and the last results are written after all else.
    const bool holds_input = args.holds_input != 0;
    const double streamed_strips = holds_input ? column_strips : row_strips;
    const double holding = std::max(holds_input ? row_strips * input_strip : column_strips * weight_strip,
                                    (holds_input ? input_reading : weight_reading) / (panels * blocks));
    const double starting = std::max(0.0, holding - computing / (blocks * streamed_strips)) + input_strip + weight_strip;
    const double ending = std::max(writing / (panels * row_strips * column_strips), writing / panels - computing / blocks);

    const std::array<double, 3> limits{panels * computing, panels * feeding, input_reading + weight_reading + writing};
    // Units that are not the limit still get in its way a little.
    constexpr double kInterference = 0.1;
    return std::ranges::max(limits) + kInterference * (limits[0] + limits[1] + limits[2]) + panels * starting + ending;
}

/// 1, 2, 3, 4, 6, 8, 11 ... up to and with `most`.
std::vector<std::uint32_t> panel_counts(std::uint32_t most) {
    std::vector<std::uint32_t> counts;
    for (std::uint32_t count = 1; count < most; count += ceil_div(count, 3U)) {
        counts.push_back(count);
    }
    counts.push_back(most);
    return counts;
}

class Search {
public:
    Search(const Product& product, const Board& board, std::uint32_t l1_bytes)
        : product_(product), board_(board), l1_bytes_(l1_bytes) {
        for (const std::uint32_t limit : kBlockLimits) {
            k_blocks_.insert(ceil_div(product.k, ceil_div(product.k, std::min(limit, product.k))));
        }
    }

    std::optional<Tiling> run() {
        for (const Team team : kInputTeams) {
            const CoreCoord size = rectangle_for(product_, team, board_.grid);
            try_strips({.width = size.x,
                        .height = size.y,
                        .rows = {.team = team, .tiles = product_.rows},
                        .columns = {.team = {1 - team.across, 1 - team.down}, .tiles = product_.columns},
                        .k_tiles = product_.k,
                        .has_bias = product_.has_bias ? 1U : 0U});
        }
        return best_;
    }

private:
    void try_strips(Args args) {
        for (args.rows.strip = 1; args.rows.strip <= std::min(kDestTiles, own_rows(args)); ++args.rows.strip) {
            const std::uint32_t widest = std::min(kDestTiles / args.rows.strip, own_columns(args));
            for (args.columns.strip = 1; args.columns.strip <= widest; ++args.columns.strip) {
                try_blocks(args);
            }
        }
    }

    void try_blocks(Args args) {
        for (const std::uint32_t k_block : k_blocks_) {
            args.k_block = k_block;
            for (args.holds_input = 0; args.holds_input <= (product_.building ? 0 : 1); ++args.holds_input) {
                try_panels(args);
            }
        }
    }

    /// For each number of row panels, the fewest column panels that fit. No panel may be empty on any core.
    void try_panels(Args args) {
        const std::vector<std::uint32_t> column_counts = panel_counts(args.columns.tiles / team_size(args, args.rows.team));
        for (const std::uint32_t row_count : panel_counts(args.rows.tiles / team_size(args, args.columns.team))) {
            args.rows.panels = row_count;
            for (const std::uint32_t column_count : column_counts) {
                args.columns.panels = column_count;
                if (consider(with_buffers(args, product_))) {
                    break;
                }
            }
            if (args.columns.panels == 1 && l1_bytes_of(with_buffers(args, product_), product_) <= l1_bytes_) {
                return;
            }
        }
    }

    /// Returns whether it fits.
    bool consider(Tiling tiling) {
        if (l1_bytes_of(tiling, product_) > l1_bytes_) {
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
