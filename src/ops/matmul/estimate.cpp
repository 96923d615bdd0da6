// A product takes as long as the longest of a few chains: compute, each operand's way to it, memory, and the results'
// way out. The constants are fitted to the modelled times of many cuts of many shapes, to choose well among the cuts.
#include "ops/matmul/estimate.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "ops/common/cost.h"
#include "tilefuse/core/board_timing.h"

namespace tilefuse::ops {
namespace {

using contract::matmul::Args;
using contract::matmul::Norm;
using contract::matmul::Side;

// Cycles.
constexpr double kStart = 380;
constexpr double kPieceOverhead = 35;
constexpr double kPieceTurnaround = 110;  ///< the pack thread walks through the loops of a piece's products too
constexpr double kSumReload = 62;
constexpr double kStepOverhead = 89;
constexpr double kResidualTile = 41;
constexpr double kTileRead = 21;
constexpr double kStripRead = 620;       ///< to set out, and to wait for the last tile
constexpr double kSharedTileRead = 4.1;  ///< more, where the multicasts of other senders are in the way
constexpr double kHandshake = 860;
constexpr double kStageHandshake = 1100;
constexpr double kReceiver = 4.3;  ///< for each member of a team
constexpr double kTileWrite = 47;
constexpr double kPieceWrite = 430;
constexpr double kExchange = 1500;
constexpr double kExchangedTile = 66;
// On top of staging a pane: if it is sent to others, if its reads start only then, and if it is a core's first.
constexpr double kSharedPane = 430;
constexpr double kAwaitedPane = 1900;
constexpr double kFirstPane = 300;
constexpr double kGroupStart = 1200;  ///< to stage a strip of windows in one group of channels, whatever its size

// Factors.
constexpr double kPaneStaging = 1.4;
constexpr double kPaneWriting = 1.4;
constexpr double kMulticastPenalty = 1.5;
/// NoC 0 goes along rows first, so there the streamed operand's multicasts are in the way of all reads.
constexpr double kRowTeamPenalty = 1.2;
constexpr double kDramPenalty = 0.79;
constexpr double kL1Penalty = 0.63;
/// The held operand comes over NoC 1, which reads DRAM that much more slowly and carries the results too.
constexpr double kHeldDramPenalty = 1.3;
constexpr double kDramWritePenalty = 0.87;
/// Between cores, writes have a NoC to themselves.
constexpr double kL1WritePenalty = 0.32;
/// A thin rectangle of cores reads over few links.
constexpr double kCrowding = 0.86;
constexpr double kBankCrowding = 0.39;
/// Tiles one above the other often share a bank, so narrow strips are slow: by this many tiles in each row.
constexpr double kNarrowReadTiles = 0.15;
constexpr double kNarrowWriteTiles = 0.68;
constexpr double kLateStrip = 0.53;
constexpr double kIdleMemory = 0.96;  ///< meanwhile
/// The chains that are not the longest still get in its way.
constexpr double kInterference = 0.02;

/// For the engine's LayerNorm of one tile row.
double norm_cycles(std::uint32_t k_tiles) { return 1500 + 250.0 * k_tiles; }

std::uint32_t products_per_tile(const Product& product) {
    std::uint32_t count = 0;
    for (std::uint32_t left_term = 0; left_term < product.left.terms; ++left_term) {
        for (std::uint32_t term = 0; contract::matmul::multiplies(left_term, term, product.right.terms); ++term) {
            ++count;
        }
    }
    return count;
}

/// One operand's strips on their way to compute.
struct Supply {
    double strips = 0;         ///< in a block
    double first_stage = 0;    ///< until compute has it
    double first_strip = 0;    ///< likewise
    double period = 0;         ///< from one strip to the next
    double memory_cycles = 0;  ///< to read what all cores need for a panel
};

/// All is for one of the busiest core's panels, unless it says otherwise.
class Estimate {
public:
    Estimate(const Args& args, const Product& product, const Board& board)
        : args_(args),
          product_(product),
          board_(board),
          panes_(product.panes),
          rows_(ceil_div(own_rows(args), args.rows.panels)),
          columns_(ceil_div(own_columns(args), args.columns.panels)),
          k_(ceil_div(args.k_tiles, args.slices)),
          // Without teams, each core works on a panel of its own at the same time.
          at_once_(args.has_teams() ? 1 : std::min(args.width * args.height, args.panels())),
          panels_(ceil_div(args.panels(), at_once_)),
          blocks_(ceil_div(k_, args.k_block)),
          stages_(ceil_div(args.k_block, args.k_stage)),
          tiles_(static_cast<double>(rows_) * args.depth * columns_),
          pieces_(static_cast<double>(ceil_div(rows_, args.rows.strip)) * ceil_div(columns_, args.columns.strip)) {}

    double cycles() const {
        const bool holds_left = args_.holds_left != 0;
        const Supply held = holds_left ? left() : right();
        const Supply streamed = holds_left ? right() : left();
        const double block = multiplying() / blocks_;
        const double strip = block / streamed.strips;
        const double steps = blocks_ * panels_;
        // A core finishes its share of the pieces, and those of a slice only after all its products.
        const double own_pieces = std::ceil(pieces_ / args_.slices);
        const double finishing = piece_finishing();
        const double storing = std::max(piece_storing(), writing() / own_pieces);
        const double ending = finishing + storing + exchanging();

        const double opening_reads =
            (held.memory_cycles / held.strips + streamed.memory_cycles / streamed.strips) / blocks_;
        const double start = std::max({held.first_stage, streamed.first_stage, opening_reads / stages_});
        // The first streamed strip goes only as fast as the held ones arrive.
        const double holding = std::max({held.first_strip + (held.strips - 1) * held.period, streamed.first_strip,
                                         held.memory_cycles / blocks_ + opening_reads / held.strips});
        const double first_strip = std::max(start + strip, holding + strip / (held.strips * stages_));
        // With one block, the next panel's held strips wait for this panel's end.
        const double reloading = (panels_ - 1) * (blocks_ > 1 ? held.period : first_strip - strip + ending);
        const double last_block = std::max(block, own_pieces * finishing);
        const double last_strip = strip / (streamed.strips * steps > 1 ? 1 : stages_);

        // The second streamed strip is asked for only once the first is there.
        const double late_strip = streamed.strips * steps > 1 ? kLateStrip * (streamed.first_strip + opening_reads) : 0;
        const std::array chains{
            first_strip - strip + std::max(0.0, late_strip - strip) + panels_ * (block * (blocks_ - 1) + last_block) +
                reloading,
            streamed.first_strip + (streamed.strips * steps - 1) * streamed.period + last_strip,
            holding + (steps - 1) * held.strips * held.period + (steps > 1 ? block : 0),
            panels_ * (held.memory_cycles + streamed.memory_cycles) + (panels_ - 1 / own_pieces) * writing() +
                last_strip + kIdleMemory * late_strip,
            first_strip + panels_ * block * (blocks_ - 1) + (panels_ * own_pieces - 1) * storing + reloading};
        return kStart + std::ranges::max(chains) + kInterference * std::reduce(chains.begin(), chains.end()) + ending;
    }

private:
    /// `fetching` is a sender's time for one strip.
    Supply supply(const Side& side, std::uint32_t lines, std::uint32_t sharers, double page_bytes, double fetching,
                  double stages) const {
        const bool is_held = (&side == &args_.rows) == (args_.holds_left != 0);
        const bool is_row_team = !is_held && side.team.across != 0 && side.team.down == 0;
        const double sending = sharers == 1 ? 0
                                            : kMulticastPenalty * (is_row_team ? kRowTeamPenalty : 1) *
                                                  cost::link(side.slot_tiles * page_bytes);
        const double handshake = sharers == 1 ? 0 : kHandshake + kReceiver * sharers;
        fetching +=
            sharers == 1 ? 0 : kSharedTileRead * side.slot_tiles * page_bytes / tile_bytes(DataFormat::Float16_b);
        const double senders = std::min(sharers, std::max(side.round, side.look_ahead + 1));
        const double first_stage = fetching + handshake + sending / stages;
        const double passing = sharers == 1 ? 0 : (stages - 1) * (kStageHandshake + sending / stages);
        return {static_cast<double>(ceil_div(lines, side.strip)), first_stage, first_stage + passing,
                std::max(handshake + sending, (fetching + handshake + sending) / senders)};
    }

    bool is_local(const MemoryConfig& memory) const { return args_.shard_rows != 0 && memory.is_sharded(); }

    /// Of `line_bytes` for each of a side's rows or columns.
    double reading(const Side& side, const MemoryConfig& memory, double line_bytes) const {
        if (is_local(memory)) {
            return cost::link(line_bytes * rows_);
        }
        const bool is_held = (&side == &args_.rows) == (args_.holds_left != 0);
        const double penalty = memory.buffer_type != BufferType::Dram ? kL1Penalty
                               : is_held                              ? kHeldDramPenalty
                                                                      : kDramPenalty;
        const double crowding = 1 + kCrowding * (1.0 / args_.width + 1.0 / args_.height);
        return penalty * crowding * at_once_ * cost::read(memory, line_bytes * side.tiles / side.panels, board_);
    }

    double line_bytes(const Product::Operand& operand) const {
        return static_cast<double>(args_.k_tiles) * operand.terms * tile_bytes(operand.format);
    }

    Supply right() const {
        const Side& side = args_.columns;
        Supply result = supply(side, columns_, team_size(args_, side.team), tile_bytes(product_.right.format),
                               kStripRead + kTileRead * side.slot_tiles, stages_);
        result.memory_cycles =
            reading(side, product_.right.memory, line_bytes(product_.right)) * (1 + kNarrowReadTiles / side.strip);
        return result;
    }

    Supply left() const {
        const Side& side = args_.rows;
        // Each core reads for itself what it builds terms from.
        const std::uint32_t sharers = product_.building ? 1 : left_sharers(args_);
        double fetching = kStripRead + kTileRead * side.slot_tiles;
        double bytes = line_bytes(product_.left) * product_.window_reads;
        if (panes_ != nullptr) {
            // Of a core's panes, the share that has the one above it at hand.
            const double following = sharers > 1 ? 0 : (1 - 1.0 / rows_) * (1 - 1.0 / panes_->grid.panes_down);
            fetching = kPaneStaging * std::lerp(panes_->staging_cycles(args_.k_block, false),
                                                panes_->staging_cycles(args_.k_block, true), following);
            fetching += sharers > 1 ? kSharedPane : args_.reads_ahead != 0 ? 0 : kAwaitedPane;
            bytes = std::lerp(panes_->read_bytes(false), panes_->read_bytes(true), following) * args_.k_tiles;
        } else if (product_.window_cycles > 0) {
            fetching = window_gathering();
        } else if (product_.building) {
            fetching = kStripRead + cost::link(product_.building->row_bytes * side.strip / blocks_);
        }
        bytes = product_.building ? product_.building->row_bytes * product_.window_reads : bytes;
        fetching += norm_of(args_, product_.normalises) == Norm::Senders ? norm_cycles(product_.k) : 0;
        Supply result =
            supply(side, rows_, sharers, product_.left_page_bytes(), fetching, product_.is_gathered() ? 1 : stages_);
        if (panes_ != nullptr) {
            const double more = kFirstPane + kPaneStaging * panes_->staging_cycles(args_.k_block, false) - fetching;
            result.first_stage += more;
            result.first_strip += more;
        }
        result.memory_cycles =
            reading(side, product_.left.memory, bytes) * bank_crowding() * team_size(args_, side.team) / sharers;
        return result;
    }

    /// All cores read the same block of K at once. If that is short, its tiles may lie in few banks.
    double bank_crowding() const {
        const bool is_banked = product_.left.memory.buffer_type == BufferType::Dram && product_.window_cycles == 0;
        const double share = static_cast<double>(args_.k_block) / std::gcd(args_.k_tiles, board_.dram_banks);
        return is_banked && share < 1 ? 1 + kBankCrowding * (1 / share - 1) : 1;
    }

    double window_gathering() const {
        const bool cuts_groups = blocks_ > 1 && args_.k_block % product_.group_tiles != 0;
        const double row =
            args_.k_block * (args_.splits_windows != 0 ? product_.split_window_cycles : product_.window_cycles) +
            (cuts_groups ? product_.staging_cycles : 0);
        const double groups = ceil_div(args_.k_block, product_.group_tiles) + (cuts_groups ? 0.5 : 0);
        return groups * kGroupStart / (1 + args_.splits_windows) + std::min(args_.rows.strip, rows_) * row;
    }

    /// One product into each tile.
    double pass_cycles() const {
        const auto piece = [&](std::uint32_t rows, std::uint32_t width) {
            const std::uint32_t height = rows * args_.depth;
            const DataFormat streamed = width >= height ? product_.right.format : product_.left.format;
            const double each =
                std::max<double>(cost::tile_product(product_.fidelity), chip::unpack_cycles(tile_bytes(streamed)));
            const std::uint32_t call = height * width == 1 ? chip::kMatmulTileCallCycles : chip::kMatmulBlockCallCycles;
            return height * width == 0 ? 0 : call + height * width * each;
        };
        const auto strip = [&](std::uint32_t rows) {
            const std::uint32_t full_strips = columns_ / args_.columns.strip;
            return full_strips * piece(rows, args_.columns.strip) + piece(rows, columns_ % args_.columns.strip);
        };
        const std::uint32_t full_strips = rows_ / args_.rows.strip;
        return full_strips * strip(args_.rows.strip) + strip(rows_ % args_.rows.strip);
    }

    /// All of the math thread's work. It takes the epilogue too if it uses the SFPU anyway.
    double multiplying() const {
        const double own_rows = product_.building                                  ? product_.building->row_cycles
                                : norm_of(args_, product_.normalises) == Norm::Own ? norm_cycles(product_.k)
                                                                                   : 0;
        return pass_cycles() * (k_ * products_per_tile(product_) + args_.has_bias) +
               blocks_ * (kStepOverhead + pieces_ * kPieceOverhead) + rows_ * own_rows +
               tiles_ * ((blocks_ > 1 ? kSumReload : 0) + args_.has_residual * kResidualTile +
                         (own_rows > 0 ? product_.epilogue_cycles : 0));
    }

    /// The pack thread's work on one piece.
    double piece_finishing() const {
        const bool has_epilogue = !product_.building && norm_of(args_, product_.normalises) != Norm::Own;
        return kPieceTurnaround + tiles_ / pieces_ *
                                      ((has_epilogue ? product_.epilogue_cycles : 0) +
                                       chip::pack_cycles(tile_bytes(product_.output.format)));
    }

    /// That of the processor which writes it.
    double piece_storing() const {
        return (1 + args_.has_residual) * (panes_ != nullptr
                                               ? kPaneWriting * panes_->writing_cycles(args_.columns.strip)
                                               : kPieceWrite + kTileWrite * tiles_ / pieces_);
    }

    /// Of all cores' results.
    double writing() const {
        if (is_local(product_.output.memory)) {
            return cost::link(tiles_ * tile_bytes(product_.output.format));
        }
        const double rows = panes_ != nullptr
                                ? static_cast<double>(panes_->grid.height) * panes_->grid.width * panes_->count /
                                      (panes_->grid.panes_down * panes_->grid.panes_across * kTileSide)
                                : args_.rows.tiles;
        const double bytes = rows * args_.batches * args_.columns.tiles * tile_bytes(product_.output.format);
        return (product_.output.memory.buffer_type == BufferType::Dram ? kDramWritePenalty : kL1WritePenalty) *
               cost::write(product_.output.memory, bytes / panels_, board_) *
               (1 + kNarrowWriteTiles / args_.columns.strip);
    }

    /// Of the sums of slices, and the work on all but the last of a core's own pieces.
    double exchanging() const {
        const double own_pieces = std::ceil(pieces_ / args_.slices);
        return args_.slices == 1 ? 0
                                 : kExchange + kExchangedTile * own_pieces * args_.slices * tiles_ / pieces_ +
                                       (own_pieces - 1) * piece_storing();
    }

    const Args& args_;
    const Product& product_;
    const Board& board_;
    const Panes* panes_;
    std::uint32_t rows_;
    std::uint32_t columns_;
    std::uint32_t k_;
    std::uint32_t at_once_;
    double panels_;
    double blocks_;
    double stages_;
    double tiles_;
    double pieces_;
};

}  // namespace

double estimate_cycles(const Args& args, const Product& product, const Board& board) {
    return Estimate(args, product, board).cycles();
}

}  // namespace tilefuse::ops
