// Chooses how a matrix product is cut over cores, panels, blocks and strips: the cheapest candidate that fits L1.
#pragma once

#include <optional>

#include "ops/linear/contract.h"
#include "tilefuse/ops/plan.h"

namespace tilefuse::ops {

/// What the choice depends on. Sizes are in tiles.
struct Product {
    struct Operand {
        DataFormat format = DataFormat::Float16_b;
        MemoryConfig memory;
        std::uint32_t terms = 1;
    };

    /// Compute makes the input's terms itself.
    struct Building {
        double row_cycles = 0;
        double row_bytes = 0;
        std::uint32_t buffer_bytes = 0;
    };

    std::uint32_t rows = 0;
    std::uint32_t k = 0;
    std::uint32_t columns = 0;
    Operand input;
    Operand weights;
    Operand output;
    MathFidelity fidelity = MathFidelity::HiFi2;
    bool has_bias = false;
    double activation_cycles = 0;  ///< for one tile
    std::optional<Building> building = std::nullopt;
};

inline std::uint32_t team_size(const contract::linear::Args& args, contract::linear::Team team) {
    return contract::linear::seat_in(team, args.width, args.height, 0, 0).count;
}

/// The most rows and columns of the output that a core has.
inline std::uint32_t own_rows(const contract::linear::Args& args) {
    return ceil_div(args.rows.tiles, team_size(args, args.columns.team));
}
inline std::uint32_t own_columns(const contract::linear::Args& args) {
    return ceil_div(args.columns.tiles, team_size(args, args.rows.team));
}

struct Tiling {
    contract::linear::Args args{};
    std::uint32_t result_slots = 0;
    double cycles = 0;
};

/// Nothing if even the smallest buffers need more than `l1_bytes`.
std::optional<Tiling> choose_tiling(const Product& product, const Board& board, std::uint32_t l1_bytes);

}  // namespace tilefuse::ops
