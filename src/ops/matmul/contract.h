// The matmul engine's schedule, which its three kernels walk in step. All sizes are in tiles.
//
// The left operand is an activation: its rows, in parts, perhaps split into terms, or the windows of an image. The
// right one is a weight or another activation. The sums get a bias, a residual and an element-wise epilogue.
//
// Cores form a rectangle. Those that share rows of the output are a team for the left operand, and those that share
// columns are a team for the right one: a team reads each tile once and multicasts it. A core's share of the output is
// cut into panels, and K into blocks. For each panel and block, both operands arrive in strips, and each pair of strips
// makes one DEST-sized piece of the output. One operand is held for the whole block while the other streams past it.
// Between blocks the sums stay in L1, in fp32. A stack of small products needs no teams: its panels are dealt out
// whole.
//
// A product with few tiles of output would leave most cores idle, and all of its weight to the few others to read. So K
// may instead be cut into *slices*, one for each row of cores. A core then makes its slice's sums of one panel in one
// block. The pieces are dealt round each column of cores, and a piece's owner adds its sums up and finishes it.
//
// Compute has nothing to do until the opening strips are there: a core's first streamed strip, and the held ones that
// it meets. So those come in stages along K, and their products start with the first stage.
//
// A left strip lies in L1 by K, then by term, then by row. A right strip lies by K, then by term, then by column, and
// in the first block the bias's tiles follow in either.
//
// Where an image goes in panes (ops/panes/contract.h), each of the engine's rows is a pane, with `depth` tile rows. K
// is then its tiles of channels, each tap is a term of the right operand, and the left buffer counts the panes' pages.
#pragma once

#include "ops/elementwise/routine.h"
#include "ops/panes/contract.h"
#include "ops/split_operand/contract.h"

namespace tilefuse::contract::matmul {

/// The left operand's parts follow.
enum Slot : std::uint32_t { kOutputSlot, kRightSlot, kResidualSlot };
static_assert(std::uint32_t{kResidualSlot} < split::kFirstPart);

enum Buffer : std::uint32_t {
    kLeft = split::kFirstOwnBuffer,
    kRight,
    kOnes,  ///< what multiplies the bias
    kPartialSums,
    kResults,
    kResidual,  ///< bf16, a piece at a time
    kZeros,     ///< what the matrix unit adds to it on its way into the sums
    kWindowCache,
    kWindowStaging,
    // Of a LayerNorm of the left operand.
    kUnnormalised,
    kShift,
    kCentred,
    kFactors,
    kNormalised,
    kGathered,  ///< fp32: for each piece that the core owns, the sums of each slice
    // The rooms of panes.
    kImageRoom = kWindowCache,
    kOutputRoom = kWindowStaging,  ///< the results', and then the residual's
};

/// A team counts its members that have room for a strip, and then the stages that have arrived.
enum Semaphore : std::uint32_t { kLeftRoom, kLeftArrived, kRightRoom, kRightArrived, kSumsArrived, kSemaphoreCount };

/// Who takes the LayerNorm of a left strip, which its compute kernel gets in kUnnormalised.
enum class Norm : std::uint32_t {
    None,
    Own,     ///< a core that shares no rows, straight into kLeft
    Senders  ///< the member of a team that is to send it, which gets it back in kNormalised. The team holds its strips
};

/// Whether the left operand is panes, and whether other cores need the same ones.
enum class Panes : std::uint32_t { None, Own, Shared };

/// Whether it is added before the epilogue or after it.
enum class Residual : std::uint32_t { None, First, Last };

/// What a data-movement kernel does beside moving its operand. Kernels are shorter for knowing it, and so launch
/// sooner.
struct Duties {
    std::uint32_t is_held;  ///< and so writes the output. Only then do the others count
    std::uint32_t has_residual;
    std::uint32_t has_slices;
};

struct LeftConstants {
    split::Constants parts;
    std::uint32_t builds_terms;    ///< whether compute builds the strips, from runs that each core reads for itself
    std::uint32_t has_windows;     ///< of the one part. Their windows::Geometry follows it in the common arguments
    std::uint32_t splits_windows;  ///< as in Args
    Norm norm;
    Panes panes;  ///< Their Grid and Source follow the parts in the common arguments
    Duties duties;
};

struct RightConstants {
    std::uint32_t terms;
    std::uint32_t is_transposed;  ///< stored with K along its columns
};

struct RightMoverConstants {
    RightConstants right;
    std::uint32_t spreads_windows;  ///< as in Args. Their windows::Geometry then follows that
    std::uint32_t has_panes;        ///< or else their Grid does
    Duties duties;
};

struct ComputeConstants {
    split::Constants parts;
    std::uint32_t builds_terms;
    Norm norm;
    RightConstants right;
    Residual residual;
    Routine epilogue;  ///< whose Scalars follow the parts in the common arguments
    std::uint32_t fp32_results;
    std::uint32_t tap_columns;  ///< of panes, or 0. Their Taps follow the Scalars
    std::uint32_t has_slices;
};

/// Terms shrink with their number, so a product of two late ones is left out.
constexpr bool multiplies(std::uint32_t left_term, std::uint32_t right_term, std::uint32_t right_terms) {
    return left_term + right_term < right_terms;
}

/// The cores that share an operand: those along the rectangle's width, its height, both or neither.
struct Team {
    std::uint32_t across;
    std::uint32_t down;
};

constexpr std::uint32_t kMostLookAhead = 2;
constexpr std::uint32_t kLongestRound = 16;

/// The output's rows with their part of the left operand, or its columns with theirs of the right one.
struct Side {
    Team team;
    std::uint32_t tiles;       ///< of one product of the stack
    std::uint32_t batch_step;  ///< from one product's operand to the next: rows on the left, pages on the right
    std::uint32_t panels;      ///< on each core
    std::uint32_t strip;       ///< rows or columns of a full strip
    std::uint32_t slot_tiles;  ///< what any strip takes of its buffer
    std::uint32_t group;       ///< slots that are released together: a panel's if held, else 1
    std::uint32_t slots;       ///< in the buffer; a multiple of `group`
    std::uint32_t look_ahead;  ///< earlier strips that may be on their way when a sender starts to read
    /// If above 1, the strips go in rounds of so many in place of that: their senders all prepare them at once, which
    /// takes long for windows, and then multicast in turn.
    std::uint32_t round;
};

/// The order in which cores take the output's tile rows. A window reaches into the lines above and below it, so a core
/// that has only a line or two of a wide image would read three times its share. It goes down a narrow band instead.
struct RowOrder {
    std::uint32_t lines;  ///< 0 for the rows as they lie, which is also how any after the last whole line are taken
    std::uint32_t line_tiles;
    std::uint32_t band_tiles;

    /// The rows that lie together from the first of `places` in the order on.
    constexpr Span run_at(Span places) const {
        if (places.first >= lines * line_tiles) {
            return places;
        }
        const std::uint32_t left = places.first / (lines * band_tiles) * band_tiles;
        const std::uint32_t width = least(band_tiles, line_tiles - left);
        const std::uint32_t place = places.first - left * lines;
        return {place / width * line_tiles + left + place % width, least(places.count, width - place % width)};
    }
};

/// One block of K for one panel.
struct Step {
    std::uint32_t batch;
    Span rows;
    Span columns;
    Span k;
    bool is_first;  ///< of the panel's blocks on this core
    bool is_last;
    bool opens;  ///< whether it is the core's first
    /// A core that only fills up the rectangle repeats another's work, to keep in step with its team, and writes
    /// nothing.
    bool is_spare;
};

/// The common arguments of all three kernels. The left operand's list of split::Part follows.
struct Args {
    std::uint32_t width;  ///< of the rectangle of cores
    std::uint32_t height;
    std::uint32_t left;  ///< its first column, from which the contract counts x
    Side rows;
    Side columns;
    std::uint32_t batches;  ///< products in the stack
    /// Their results lie one below the other, or side by side as those of a grouped convolution do.
    std::uint32_t output_batch_step;
    std::uint32_t row_pages;  ///< of the output, and of a right operand that is not transposed
    /// Whether a stack with one left operand is taken as one product, whose columns are those of all matrices in turn.
    std::uint32_t joins_stack;
    std::uint32_t k_tiles;
    std::uint32_t k_tail;  ///< of the right operand's last tile, after which it has to be zeroed; or 0
    std::uint32_t k_block;
    std::uint32_t k_stage;     ///< of the opening strips
    std::uint32_t sum_tiles;   ///< of the largest panel
    std::uint32_t holds_left;  ///< or else the right; the held operand's processor writes the output
    std::uint32_t has_bias;
    std::uint32_t has_left_bias;  ///< one for each row, in a column of tiles after the left operand's
    std::uint32_t has_residual;
    /// Whether each piece must land before the next leaves. Where DRAM is the limit, the cores that the NoC favours
    /// would otherwise finish early and leave the rest too few to keep it busy.
    std::uint32_t paces_writes;
    RowOrder order;
    /// Whether the left operand's kernel only stages its windows, and the right one's spreads them. They do so on a
    /// core that holds the right operand and shares no rows.
    std::uint32_t splits_windows;
    struct {
        std::uint32_t inverse_width_bits;
        std::uint32_t eps_bits;
    } norm;
    std::uint32_t depth;
    std::uint32_t slices;
    /// If not 0, each core in turn takes so many rows, as it has them of a sharded tensor.
    std::uint32_t shard_rows;
    std::uint32_t reads_ahead;  ///< whether the next pane is read while one is staged

    /// The page of a column's first tile, in the output or a right operand, whose matrices have so many tile rows.
    constexpr std::uint32_t page_of(std::uint32_t column, std::uint32_t tile_rows) const {
        return joins_stack != 0 ? column + column / row_pages * row_pages * (tile_rows - 1) : column;
    }
    constexpr std::uint32_t ones_tiles() const { return has_left_bias != 0 ? columns.strip : rows.strip * depth; }
    /// In pieces. It is read a piece ahead, or with split windows a strip.
    constexpr std::uint32_t residual_slots() const { return 2 * (splits_windows != 0 ? columns.group : 1); }
    /// In a stack, each product has its own range of the windows' K.
    constexpr Span window_k(const Step& step) const { return {step.batch * k_tiles + step.k.first, step.k.count}; }
    constexpr bool has_teams() const { return rows.team.across != 0 || columns.team.across != 0; }
    constexpr std::uint32_t panels() const { return batches * rows.panels * columns.panels; }
    constexpr std::uint32_t piece_tiles() const { return rows.strip * depth * columns.strip; }
    constexpr std::uint32_t gathered_tiles() const {
        return divide_up(sum_tiles / piece_tiles(), slices) * slices * piece_tiles();
    }
};

/// One core's place among the cores of a team.
struct Seat {
    std::uint32_t index;
    std::uint32_t count;
};

constexpr Seat seat_in(Team team, std::uint32_t width, std::uint32_t height, std::uint32_t x, std::uint32_t y) {
    const std::uint32_t across = team.across != 0 ? width : 1;
    return {(team.down != 0 ? y * across : 0) + (team.across != 0 ? x : 0), across * (team.down != 0 ? height : 1)};
}

/// Which member sends a team's strip of that number. Teams start on a diagonal, so that their senders do not crowd one
/// row or column of the NoC.
constexpr std::uint32_t sender_of(Team team, Seat seat, std::uint32_t x, std::uint32_t y, std::uint32_t strip) {
    return ((team.across != 0 ? 0 : x) + (team.down != 0 ? 0 : y) + strip) % seat.count;
}

/// Calls `visit(step)` for each step of core (x, y). The cores of a team take the same number of steps.
template <class Visit>
constexpr void for_each_step(const Args& args, std::uint32_t x, std::uint32_t y, const Visit& visit) {
    // Those who share the right operand deal the rows out among themselves, and the other way round.
    const auto share = [&](const Side& side, Team dealers) {
        const Seat seat = seat_in(dealers, args.width, args.height, x, y);
        return share_of(side.tiles, seat.count, seat.index);
    };
    const auto panel = [](Span tiles, const Side& side, std::uint32_t index) {
        const Span inside = share_of(tiles.count, side.panels, index);
        return Span{tiles.first + inside.first, inside.count};
    };
    Span own_rows = share(args.rows, args.columns.team);
    if (args.shard_rows != 0) {
        const std::uint32_t first = least((y * args.width + x) * args.shard_rows, args.rows.tiles);
        own_rows = {first, least(args.shard_rows, args.rows.tiles - first)};
    }
    Span own_columns = share(args.columns, args.rows.team);
    const bool is_spare = own_rows.count == 0 || own_columns.count == 0;
    own_rows = own_rows.count == 0 ? Span{own_rows.first - 1, 1} : own_rows;
    own_columns = own_columns.count == 0 ? Span{own_columns.first - 1, 1} : own_columns;
    const Span panels = args.has_teams() ? Span{0, args.panels()}
                                         : share_of(args.panels(), args.width * args.height, y * args.width + x);
    const Span slice = args.slices > 1 ? share_of(args.k_tiles, args.slices, y) : Span{0, args.k_tiles};
    for (std::uint32_t index = panels.first; index < panels.end(); ++index) {
        const std::uint32_t row_panel = index / args.columns.panels;
        const std::uint32_t batch = row_panel / args.rows.panels;
        const Span rows = panel(own_rows, args.rows, row_panel - batch * args.rows.panels);
        const Span columns = panel(own_columns, args.columns, index - row_panel * args.columns.panels);
        for_each_chunk(slice, args.k_block, [&](Span k) {
            const bool is_first = k.first == slice.first;
            visit(Step{batch, rows, columns, k, is_first, k.end() == slice.end(), index == panels.first && is_first,
                       is_spare});
        });
    }
}

/// The output tiles that one pair of strips makes.
struct Piece {
    Span rows;
    Span columns;
    std::uint32_t held_strip;  ///< counted within the step
    bool ends_streamed_strip;
};

template <class Visit>
constexpr void for_each_piece(const Args& args, const Step& step, const Visit& visit) {
    const bool holds_left = args.holds_left != 0;
    const Span held = holds_left ? step.rows : step.columns;
    const Span streamed = holds_left ? step.columns : step.rows;
    for_each_chunk(streamed, holds_left ? args.columns.strip : args.rows.strip, [&](Span outer) {
        std::uint32_t held_strip = 0;
        for_each_chunk(held, holds_left ? args.rows.strip : args.columns.strip, [&](Span inner) {
            visit(
                Piece{holds_left ? inner : outer, holds_left ? outer : inner, held_strip++, inner.end() == held.end()});
        });
    });
}

/// The same for those that the core in row `y` finishes.
template <bool HasSlices, class Visit>
constexpr void for_each_own_piece(const Args& args, const Step& step, std::uint32_t y, const Visit& visit) {
    for_each_piece(args, step, [&](const Piece& piece) {
        if (!HasSlices || y-- == 0) {
            y = args.slices - 1;
            visit(piece);
        }
    });
}

}  // namespace tilefuse::contract::matmul
