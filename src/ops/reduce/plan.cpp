#include "ops/reduce/plan.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "ops/common/builder.h"
#include "ops/common/checks.h"
#include "ops/common/cost.h"
#include "ops/rearrange/plan.h"

namespace tilefuse::ops {
namespace {

namespace folds = contract::reduce;

/// To load one tile and fold it in.
constexpr double kFoldCycles = 250;

struct FoldProblem {
    Fold fold;
    TensorSpec input;
    TensorSpec output;

    bool operator==(const FoldProblem&) const = default;
};

std::uint32_t folded_extent(const Fold& fold, const TensorSpec& spec) {
    return fold.goes_down ? spec.rows() : spec.columns();
}

Planned plan_fold(const FoldProblem& problem, const Target& target) {
    const auto& [fold, input, output] = problem;
    const Board& board = target.board;
    const folds::Args args{.grid_width = board.grid.x,
                           .cores = std::min(board.core_count(), output.page_count()),
                           .units = output.page_count(),
                           .length = ceil_div(folded_extent(fold, input), kTileSide),
                           .parts = ceil_div(folded_extent(fold, output), kTileSide),
                           .inner = fold.goes_down ? input.page_grid()[1] : 1,
                           .tail = folded_extent(fold, input) % kTileSide,
                           .fill_word = fill_word_of(neutral_of(fold.function), input.format),
                           .scale_bits = std::bit_cast<std::uint32_t>(fold.scale)};
    const folds::Constants constants{fold.function, flag(fold.goes_down)};

    PlanBuilder plan(fold.name, target, first_cores(args.cores, board.grid));
    plan.input(folds::kInputSlot, input);
    plan.output(folds::kOutputSlot, output);
    plan.exact_tiles(folds::kInput, input.format, folds::kInputBlocks * folds::kBlockTiles);
    plan.tiles(folds::kOutput, output.format, 2);
    plan.reader("reduce/kernels/reader.cpp").tensors({folds::kInputSlot}).constants(constants).common_args(args);
    plan.writer("reduce/kernels/writer.cpp").tensors({folds::kOutputSlot}).common_args(args);
    plan.compute("reduce/kernels/compute.cpp", {.fp32_dest_acc_en = true})
        .for_small_code()
        .constants(constants)
        .common_args(args);
    return std::move(plan).finish(
        std::max(cost::read(input, board) + cost::write(output, board), kFoldCycles * input.page_count() / args.cores));
}

/// Into how many parts the length is cut: more than one if the idle cores save the time of another launch twice over.
std::uint32_t parts_of(const Fold& fold, const TensorSpec& input, const Board& board) {
    constexpr std::uint32_t kShortestPart = 4;
    const std::uint32_t length = ceil_div(folded_extent(fold, input), kTileSide);
    const std::uint32_t parts =
        std::max(std::min(board.core_count() / (input.page_count() / length), length / kShortestPart), 1U);
    const std::uint32_t saved_tiles = length - ceil_div(length, parts);
    return kFoldCycles * (static_cast<double>(saved_tiles) - parts) > 2 * cost::kLaunch ? parts : 1;
}

}  // namespace

float neutral_of(contract::Function function) {
    using enum contract::Function;
    constexpr float kInfinity = std::numeric_limits<float>::infinity();
    if (function == Maximum || function == Minimum) {
        return function == Maximum ? -kInfinity : kInfinity;
    }
    return function == Multiply ? 1 : 0;
}

Stored add_fold(Lowering& lowering, const Stored& input, const Fold& fold) {
    Checks(fold.name).tiled("the input", input.spec, {DataFormat::Float16_b, DataFormat::Float32});
    const auto planner = [=](const Sequence::Specs& specs, const Sequence::Specs& outputs, const Target& target) {
        return cached_plan(plan_fold, {fold, specs.front(), outputs.front()}, target);
    };
    for (Stored x = input;;) {
        const std::uint32_t parts = parts_of(fold, x.spec, lowering.target().board);
        TensorSpec output{{x.spec.batches(), x.spec.rows(), x.spec.columns()},
                          parts > 1 ? DataFormat::Float32 : input.spec.format};
        output.shape[fold.goes_down ? 1 : 2] = parts > 1 ? parts * kTileSide : 1;
        x = lowering.add_step({x}, {output}, planner).front();
        if (parts == 1) {
            return x;
        }
    }
}

}  // namespace tilefuse::ops
