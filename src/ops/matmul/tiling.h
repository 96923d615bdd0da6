// Chooses how a matrix product is cut over cores, panels, blocks and strips: the cheapest candidate that fits L1.
#pragma once

#include <optional>

#include "ops/matmul/contract.h"
#include "ops/panes/panes.h"
#include "tilefuse/ops/plan.h"

namespace tilefuse::ops {

/// What the choice depends on. Sizes are in tiles.
struct Product {
    struct Operand {
        DataFormat format = DataFormat::Float16_b;
        MemoryConfig memory;
        std::uint32_t terms = 1;
    };

    /// Compute makes the left operand's terms itself.
    struct Building {
        double row_cycles = 0;
        double row_bytes = 0;
        std::uint32_t buffer_bytes = 0;
    };

    std::uint32_t rows = 0;
    std::uint32_t k = 0;
    std::uint32_t columns = 0;
    Operand left;
    Operand right;
    Operand output;
    MathFidelity fidelity = MathFidelity::HiFi2;
    bool has_bias = false;
    double epilogue_cycles = 0;  ///< for one tile
    std::optional<Building> building = std::nullopt;
    std::uint32_t batches = 1;
    bool has_residual = false;
    std::uint32_t most_piece_tiles = contract::Routine::kDestSlots;
    bool has_left_bias = false;
    bool normalises = false;
    /// If the left operand is windows: to put one of its tiles together.
    double window_cycles = 0;
    double split_window_cycles = 0;  ///< on two processors
    /// A block of K that is not whole groups of so many tiles stages some pixels again, at this cost for each row.
    std::uint32_t group_tiles = 1;
    double staging_cycles = 0;
    /// The image's tiles that are read for each of the windows'.
    double window_reads = 1;
    /// If the left operand is these instead.
    const Panes* panes = nullptr;

    /// The tile rows that each core in turn has of the left operand, the residual or the output; or 0.
    std::uint32_t shard_rows = 0;

    std::uint32_t depth() const { return panes != nullptr ? panes->grid.tile_rows() : 1; }
    bool is_gathered() const { return window_cycles > 0 || panes != nullptr; }
    std::uint32_t left_page_bytes() const {
        return panes != nullptr ? contract::panes::kPageBytes : tile_bytes(left.format);
    }
};

inline std::uint32_t team_size(const contract::matmul::Args& args, contract::matmul::Team team) {
    return contract::matmul::seat_in(team, args.width, args.height, 0, 0).count;
}

inline std::uint32_t left_sharers(const contract::matmul::Args& args) { return team_size(args, args.rows.team); }

inline contract::matmul::Norm norm_of(const contract::matmul::Args& args, bool normalises) {
    using enum contract::matmul::Norm;
    return !normalises ? None : args.holds_left != 0 ? Senders : Own;
}

/// The most rows and columns of the output that a core has.
inline std::uint32_t own_rows(const contract::matmul::Args& args) {
    return args.shard_rows != 0 ? args.shard_rows : ceil_div(args.rows.tiles, team_size(args, args.columns.team));
}
inline std::uint32_t own_columns(const contract::matmul::Args& args) {
    return ceil_div(args.columns.tiles, team_size(args, args.rows.team));
}

struct RoomBytes {
    std::uint32_t image = 0;
    std::uint32_t output = 0;
};

inline RoomBytes room_bytes(const contract::matmul::Args& args, const Panes& panes) {
    return {(1 + args.reads_ahead) * args.k_block * panes.source.room.bytes,
            (1 + args.has_residual) * args.columns.strip * panes.grid.room.bytes};
}

struct Tiling {
    contract::matmul::Args args{};
    std::uint32_t result_slots = 0;
    double cycles = 0;
    std::optional<Panes> panes = std::nullopt;
};

/// Nothing if even the smallest buffers need more than `l1_bytes`.
std::optional<Tiling> choose_tiling(const Product& product, const Board& board, std::uint32_t l1_bytes);

}  // namespace tilefuse::ops
