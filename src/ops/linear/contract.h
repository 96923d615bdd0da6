// The linear's schedule, which its three kernels walk in step. All sizes are in tiles.
//
// Cores form a rectangle. Those that share rows of the output are a team for the input, and those that share columns
// are a team for the weights: a team reads each tile once and multicasts it. A core's share of the output is cut into
// panels, and K into blocks. For each panel and block, both operands arrive in strips, and each pair of strips makes
// one DEST-sized piece of the output. One operand is held for the whole block while the other streams past it. Between
// blocks the sums stay in L1, in fp32.
//
// Compute has nothing to do until the opening strips are there: a core's first streamed strip, and the held ones that
// it meets. So those come in stages along K, and their products start with the first stage.
//
// An input strip lies in L1 by K, then by term, then by row. A weight strip lies by K, then by term, then by column,
// and in the first block the bias's tiles follow.
#pragma once

#include "ops/split_operand/contract.h"

namespace tilefuse::contract::linear {

/// The input strips are in split::kOperand, and split::kOnes has what multiplies the bias.
enum Buffer : std::uint32_t { kWeights = split::kFirstFreeBuffer, kPartialSums, kResults };

/// A team counts its members that have room for a strip, and then the strips that have arrived.
enum Semaphore : std::uint32_t { kInputRoom, kInputArrived, kWeightRoom, kWeightArrived, kSemaphoreCount };

/// As ops::Activation.
enum class Activation : std::uint32_t { None, Relu, Silu, Gelu, GeluTanh, GeluApproximate };

struct InputConstants {
    split::Constants input;
    std::uint32_t builds_terms;  ///< whether compute builds the strips, from runs that each core reads for itself
};

struct WeightConstants {
    std::uint32_t terms;
};

struct ComputeConstants {
    InputConstants reading;
    std::uint32_t weight_terms;
    Activation activation;
    std::uint32_t fp32_results;
};

/// Terms shrink with their number, so a product of two late ones is left out.
constexpr bool multiplies(std::uint32_t input_term, std::uint32_t weight_term, std::uint32_t weight_terms) {
    return input_term + weight_term < weight_terms;
}

/// The cores that share an operand: those along the rectangle's width, its height, both or neither.
struct Team {
    std::uint32_t across;
    std::uint32_t down;
};

constexpr std::uint32_t kMostLookAhead = 2;

/// The output's rows with the input that they need, or its columns with their weights.
struct Side {
    Team team;
    std::uint32_t tiles;
    std::uint32_t panels;      ///< on each core
    std::uint32_t strip;       ///< rows or columns of a full strip
    std::uint32_t slot_tiles;  ///< what any strip takes of its buffer
    std::uint32_t group;       ///< slots that are released together: a panel's if held, else 1
    std::uint32_t slots;       ///< in the buffer; a multiple of `group`
    std::uint32_t look_ahead;  ///< earlier strips that may be on their way when a sender starts to read
};

/// The common arguments of all three kernels. The input's list of split::Part follows.
struct Args {
    std::uint32_t width;  ///< of the rectangle of cores
    std::uint32_t height;
    Side rows;
    Side columns;
    std::uint32_t k_tiles;
    std::uint32_t k_block;
    std::uint32_t k_stage;      ///< of the opening strips
    std::uint32_t sum_tiles;    ///< of the largest panel
    std::uint32_t holds_input;  ///< or else the weights; the held operand's processor writes the output
    std::uint32_t has_bias;
    /// Whether each piece must land before the next leaves. Where DRAM is the limit, the cores that the NoC favours
    /// would otherwise finish early and leave the rest too few to keep it busy.
    std::uint32_t paces_writes;

    constexpr std::uint32_t piece_tiles() const { return rows.strip * columns.strip; }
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

/// One block of K for one panel.
struct Step {
    Span rows;
    Span columns;
    Span k;
    bool is_first;
    bool is_last;
    bool opens;  ///< whether it is the core's first
};

/// Calls `visit(step)` for each step of core (x, y). The cores of a team take the same number of steps.
template <class Visit>
constexpr void for_each_step(const Args& args, std::uint32_t x, std::uint32_t y, const Visit& visit) {
    // Those who share the weights deal the rows out among themselves, and the other way round.
    const auto share = [&](const Side& side, Team dealers) {
        const Seat seat = seat_in(dealers, args.width, args.height, x, y);
        return share_of(side.tiles, seat.count, seat.index);
    };
    const auto panel = [](Span tiles, const Side& side, std::uint32_t index) {
        const Span inside = share_of(tiles.count, side.panels, index);
        return Span{tiles.first + inside.first, inside.count};
    };
    const Span own_rows = share(args.rows, args.columns.team);
    const Span own_columns = share(args.columns, args.rows.team);
    for (std::uint32_t index = 0; index < args.rows.panels * args.columns.panels; ++index) {
        const Span rows = panel(own_rows, args.rows, index / args.columns.panels);
        const Span columns = panel(own_columns, args.columns, index % args.columns.panels);
        for_each_chunk({0, args.k_tiles}, args.k_block, [&](Span k) {
            visit(Step{rows, columns, k, k.first == 0, k.end() == args.k_tiles, index == 0 && k.first == 0});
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
    const bool holds_input = args.holds_input != 0;
    const Span held = holds_input ? step.rows : step.columns;
    const Span streamed = holds_input ? step.columns : step.rows;
    for_each_chunk(streamed, holds_input ? args.columns.strip : args.rows.strip, [&](Span outer) {
        std::uint32_t held_strip = 0;
        for_each_chunk(held, holds_input ? args.rows.strip : args.columns.strip, [&](Span inner) {
            visit(Piece{holds_input ? inner : outer, holds_input ? outer : inner, held_strip++,
                        inner.end() == held.end()});
        });
    });
}

}  // namespace tilefuse::contract::linear
