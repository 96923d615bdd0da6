#include "ops/matmul/estimate.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "ops/common/cost.h"
#include "tilefuse/core/board_timing.h"

namespace tilefuse::ops {
namespace {

using contract::matmul::Args;
using contract::matmul::Norm;
using contract::matmul::Side;

// Cycles.
constexpr double kPieceOverhead = 40;
/// The pack thread walks through the loops of a piece's products too.
constexpr double kPieceTurnaround = 150;
constexpr double kSumReload = 75;
constexpr double kStepOverhead = 150;
constexpr double kHandshake = 900;
constexpr double kOwnHandover = 400;
constexpr double kTileWrite = 100;
/// To find and stage what a strip of windows needs of one group of channels, whatever its size.
constexpr double kGroupStart = 1800;

/// The held operand comes over NoC 1, which reads DRAM that much more slowly and carries the results too.
constexpr double kHeldDramPenalty = 2.2;
/// NoC 0 goes along rows first, so there the streamed operand's multicasts would be in the way of all reads.
constexpr double kRowTeamPenalty = 1.1;
/// Tiles one above the other often share a bank, so narrow pieces are slow to write: by this many tiles in each row.
constexpr double kNarrowWriteTiles = 0.35;
/// A first strip is read and then multicast, with nothing to hide either.
constexpr double kFirstStripShare = 1.25;
/// Units that are not the limit still get in its way a little.
constexpr double kInterference = 0.15;

/// One operand's traffic for one panel.
struct Traffic {
    double strips;        ///< in a block
    double strip_cycles;  ///< to read or to multicast one
    double chip_cycles;   ///< to read what all cores need
};

std::uint32_t products_per_tile(const Product& product) {
    std::uint32_t count = 0;
    for (std::uint32_t left_term = 0; left_term < product.left.terms; ++left_term) {
        for (std::uint32_t term = 0; contract::matmul::multiplies(left_term, term, product.right.terms); ++term) {
            ++count;
        }
    }
    return count;
}

/// One product into each tile of a panel.
double pass_cycles(const Args& args, const Product& product, std::uint32_t rows, std::uint32_t columns) {
    const auto piece = [&](std::uint32_t piece_rows, std::uint32_t width) {
        const std::uint32_t height = piece_rows * args.depth;
        const DataFormat streamed = width >= height ? product.right.format : product.left.format;
        const double each =
            std::max<double>(cost::tile_product(product.fidelity), chip::unpack_cycles(tile_bytes(streamed)));
        const std::uint32_t call = height * width == 1 ? chip::kMatmulTileCallCycles : chip::kMatmulBlockCallCycles;
        return height * width == 0 ? 0 : call + height * width * each;
    };
    const auto strip = [&](std::uint32_t height) {
        const std::uint32_t full_strips = columns / args.columns.strip;
        return full_strips * piece(height, args.columns.strip) + piece(height, columns % args.columns.strip);
    };
    const std::uint32_t full_strips = rows / args.rows.strip;
    return full_strips * strip(args.rows.strip) + strip(rows % args.rows.strip);
}

/// `line_bytes` are read for each row or column of tiles.
Traffic traffic_of(const Side& side, std::uint32_t panel_tiles, const Product::Operand& operand, double line_bytes,
                   const Board& board) {
    const double tile_cycles = std::max(cost::kTransferIssue, cost::link(tile_bytes(operand.format)));
    return {static_cast<double>(ceil_div(panel_tiles, side.strip)), kHandshake + side.slot_tiles * tile_cycles,
            cost::read(operand.memory, line_bytes * side.tiles / side.panels, board)};
}

/// For the engine's LayerNorm of one tile row.
double norm_cycles(std::uint32_t k_tiles) { return 1500 + 250.0 * k_tiles; }

}  // namespace

double estimate_cycles(const Args& args, const Product& product, const Board& board) {
    // All is for one panel, until the end.
    const std::uint32_t rows = ceil_div(own_rows(args), args.rows.panels);
    const std::uint32_t columns = ceil_div(own_columns(args), args.columns.panels);
    // Without teams, each core works on a panel of its own at the same time.
    const std::uint32_t at_once = args.has_teams() ? 1 : std::min(args.width * args.height, args.panels());
    const double panels = ceil_div(args.panels(), at_once);
    const double blocks = ceil_div(args.k_tiles, args.k_block);
    const double stages = ceil_div(args.k_block, args.k_stage);
    const double tiles = static_cast<double>(rows) * args.depth * columns;

    const auto line_bytes = [&](const Product::Operand& operand) {
        return static_cast<double>(args.k_tiles) * operand.terms * tile_bytes(operand.format);
    };
    const Panes* const panes = product.panes;
    // Of a core's panes, the share that has the one above it at hand.
    const double following =
        panes == nullptr || left_sharers(args) > 1
            ? 0
            : std::max(0.0, 1 - 1.0 / rows -
                                (panes->count > panes->grid.panes_down) * (rows - 1.0) / rows / panes->grid.panes_down);
    const double row_bytes = panes != nullptr
                                 ? std::lerp(panes->read_bytes(false), panes->read_bytes(true), following) *
                                       args.k_tiles * team_size(args, args.rows.team) / left_sharers(args)
                             : product.building ? product.building->row_bytes * team_size(args, args.rows.team)
                                                : line_bytes(product.left);
    Traffic held = traffic_of(args.columns, columns, product.right, line_bytes(product.right), board);
    Traffic streamed = traffic_of(args.rows, rows, product.left, row_bytes, board);
    held.chip_cycles *= at_once;
    streamed.chip_cycles *= at_once;
    // Of a round of strips, the first is there only once it has been put together. The others then follow at once.
    const double round = std::max(args.rows.round, 1U);
    const bool cuts_groups = blocks > 1 && args.k_block % product.group_tiles != 0;
    const double row_gathering =
        args.k_block * (args.splits_windows != 0 ? product.split_window_cycles : product.window_cycles) +
        (cuts_groups ? product.staging_cycles : 0);
    const double groups = ceil_div(args.k_block, product.group_tiles) + (cuts_groups ? 0.5 : 0);
    const double gathering = panes != nullptr            ? std::lerp(panes->staging_cycles(args.k_block, false),
                                                                     panes->staging_cycles(args.k_block, true), following)
                             : product.window_cycles > 0 ? groups * kGroupStart / (1 + args.splits_windows) +
                                                               std::min(args.rows.strip, rows) * row_gathering
                                                         : 0;
    const double later_rounds = std::ceil(streamed.strips * blocks * panels / round) - 1;
    const double storing = panes != nullptr ? rows * ceil_div(columns, args.columns.strip) * (1 + args.has_residual) *
                                                  panes->writing_cycles(args.columns.strip)
                           : gathering > 0 && args.holds_left != 0 ? tiles * kTileWrite
                                                                   : 0;
    // The processor that holds windows also writes the results.
    const double later_gathering = gathering * later_rounds / panels + (args.holds_left != 0 ? storing : 0);
    if (product.is_gathered()) {
        // Windows are made in L1, so all that is left is to hand them over.
        const bool is_shared = left_sharers(args) > 1;
        streamed.strip_cycles =
            is_shared ? kHandshake + cost::link(args.rows.slot_tiles * product.left_page_bytes()) : kOwnHandover;
        streamed.chip_cycles *= product.window_reads;
    }
    if (args.holds_left != 0) {
        std::swap(held, streamed);
    }
    const Side& streamed_side = args.holds_left != 0 ? args.columns : args.rows;
    if (streamed_side.team.across != 0 && streamed_side.team.down == 0) {
        streamed.strip_cycles *= kRowTeamPenalty;
    }
    if ((args.holds_left != 0 ? product.left : product.right).memory.buffer_type == BufferType::Dram) {
        held.chip_cycles *= kHeldDramPenalty;
    }
    const double pieces = held.strips * streamed.strips;
    const double output_bytes = (panes != nullptr ? 1.0 * panes->grid.height * panes->grid.width /
                                                        (panes->grid.panes_down * panes->grid.panes_across * kTileSide)
                                                  : 1) *
                                static_cast<double>(args.batches) * args.rows.tiles * args.columns.tiles *
                                tile_bytes(product.output.format);
    const double writing =
        cost::write(product.output.memory, output_bytes / panels, board) * (1 + kNarrowWriteTiles / args.columns.strip);

    const double multiplying =
        pass_cycles(args, product, rows, columns) * (args.k_tiles * products_per_tile(product) + args.has_bias) +
        blocks * (kStepOverhead + pieces * kPieceOverhead) + (blocks > 1 ? tiles * kSumReload : 0);
    const double finishing = tiles * (product.epilogue_cycles + chip::pack_cycles(tile_bytes(product.output.format))) +
                             pieces * kPieceTurnaround;
    // On the packer's thread the epilogue overlaps the last block, but for its first piece.
    const Norm norm = norm_of(args, product.normalises);
    const double last_block = multiplying / blocks;
    const double computing =
        multiplying + (norm == Norm::Senders ? ceil_div(rows, left_sharers(args)) * norm_cycles(product.k) : 0) +
        (product.building || norm == Norm::Own
             ? rows * (product.building ? product.building->row_cycles : norm_cycles(product.k)) +
                   tiles * product.epilogue_cycles
             : std::max(finishing / pieces, finishing - last_block + last_block / (pieces * stages)));
    // A block's first held strip is read only once the last block's have all arrived.
    const double feeding = later_gathering + blocks * std::max((held.strips + 1) * held.strip_cycles,
                                                               streamed.strips * streamed.strip_cycles);

    // The first streamed strip goes as fast as the held ones arrive, and the last results leave after all else.
    const double holding = std::max((held.strips - 1) * held.strip_cycles, held.chip_cycles / blocks);
    const double starting = kFirstStripShare * (held.strip_cycles + streamed.strip_cycles) +
                            std::max(0.0, holding - computing / (blocks * streamed.strips));
    const double leaving = panes != nullptr ? std::max(writing, storing) : writing;
    const double ending = std::max(leaving / pieces, leaving - computing / blocks);

    const std::array limits{computing, feeding, held.chip_cycles + streamed.chip_cycles + writing};
    const double others = limits[0] + limits[1] + limits[2] - std::ranges::max(limits);
    return (panes != nullptr ? panes->staging_cycles(args.k_stage, false) : gathering * (1 + args.splits_windows)) +
           panels * (std::ranges::max(limits) + kInterference * others + starting + ending);
}

}  // namespace tilefuse::ops
