#include "ops/maximum/plan.h"

#include <algorithm>

#include "ops/common/candidates.h"
#include "ops/common/cost.h"
#include "ops/maximum/contract.h"
#include "ops/panes/panes.h"

namespace tilefuse::ops {
namespace {

namespace maxima = contract::maximum;

struct Division {
    Panes panes;
    maxima::Args args;

    /// Each has the pages of panes.
    std::vector<std::pair<maxima::Buffer, std::uint32_t>> short_pages() const {
        return {{maxima::kStaged, 2 * args.group_tiles * panes.source.pages},
                {maxima::kColumns, args.column_pages()},
                {maxima::kImageRoom, 2 * args.group_tiles * panes.source.room.bytes / contract::panes::kPageBytes},
                {maxima::kOutputRoom, args.group_tiles * panes.grid.room.bytes / contract::panes::kPageBytes},
                {maxima::kPadding, contract::panes::kSegmentPixels}};
    }

    std::uint64_t bytes() const {
        std::uint64_t total = std::uint64_t{2} * args.result_tiles() * tile_bytes(DataFormat::Float16_b);
        for (const auto& [buffer, pages] : short_pages()) {
            total += round_up(pages * contract::panes::kPageBytes, chip::kDramAlignment);
        }
        return total;
    }

    double cycles(const PoolProblem& problem, const Board& board) const {
        constexpr double kTapCycles = 200;
        const double units = ceil_div(args.units(), args.cores);
        const double computing =
            args.result_tiles() * ((args.tap_rows + args.tap_columns - 1) * kTapCycles + problem.epilogue.tile_cycles);
        const double writing = panes.writing_cycles(args.group_tiles);
        const double read_bytes =
            args.cores * args.group_tiles * (panes.read_bytes(false) + (units - 1) * panes.read_bytes(true));
        const double moving =
            cost::read(problem.inputs.front().memory, read_bytes, board) + cost::write(problem.output, board);
        const double later = std::max({panes.staging_cycles(args.group_tiles, true), computing, writing});
        return std::max(panes.staging_cycles(args.group_tiles, false) + (units - 1) * later, moving) + computing +
               writing;
    }
};

}  // namespace

Planned plan_maximum(const PoolProblem& problem, const Target& target) {
    constexpr std::uint32_t kMostTiles = 4;  // of a pane's rows, and of a group
    const Board& board = target.board;
    const contract::windows::Geometry& geometry = problem.windows.geometry;
    const std::uint32_t row_tiles = problem.output.page_grid()[1];
    std::vector<Division> divisions;
    for (const Panes& panes : cuts_into_panes(problem.windows, row_tiles * kTileSide, kMostTiles, problem.output)) {
        for (std::uint32_t tiles = 1; tiles <= std::min(row_tiles, kMostTiles); ++tiles) {
            maxima::Args args{board.grid.x,           0,         panes.count, row_tiles, tiles, geometry.down.kernel,
                              geometry.across.kernel, panes.grid};
            args.cores = std::min(args.units(), board.core_count());
            divisions.push_back({panes, args});
        }
    }
    const Division best = fastest_that_fits(
        divisions, target, [&](const Division& each) { return each.cycles(problem, board); },
        [&](const Division& each) { return each.bytes() + l1_bytes_of(problem.output, board); });

    PlanBuilder plan(problem.name, target, first_cores(best.args.cores, board.grid));
    plan.input(maxima::kImageSlot, problem.inputs.front());
    plan.output(maxima::kOutputSlot, problem.output);
    for (const auto& [buffer, pages] : best.short_pages()) {
        plan.pages(buffer, contract::panes::kPageBytes, pages);
    }
    plan.tiles(maxima::kResults, DataFormat::Float16_b, 2 * best.args.result_tiles());
    plan.reader("maximum/kernels/reader.cpp")
        .tensors({maxima::kImageSlot})
        .common_args(best.args)
        .more_common_args(best.panes.source);
    plan.writer("maximum/kernels/writer.cpp").tensors({maxima::kOutputSlot}).common_args(best.args);
    plan.compute("maximum/kernels/compute.cpp", {.fp32_dest_acc_en = true})
        .for_small_code()
        .with_own_routines(problem.epilogue.has_own_routines())
        .constants(maxima::ComputeConstants{problem.epilogue.routine})
        .common_args(best.args)
        .more_common_args(best.panes.taps)
        .more_common_args(problem.epilogue.scalars);
    return std::move(plan).finish(best.cycles(problem, board));
}

}  // namespace tilefuse::ops
