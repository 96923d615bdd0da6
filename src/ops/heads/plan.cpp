#include "ops/heads/plan.h"

#include <algorithm>

#include "ops/common/builder.h"
#include "ops/common/cost.h"
#include "ops/heads/contract.h"

namespace tilefuse::ops {
namespace {

using namespace contract::heads;

constexpr std::size_t kNarrowRank = 4;
/// With every core at work, more reads in flight than this only queue up in the NoC.
constexpr std::uint32_t kBatchTiles = 8;
constexpr std::uint32_t kBufferedBatches = 2;

void check_format(const Checks& checks, std::string_view name, const TensorSpec& spec) {
    checks.tiled(name, spec, {DataFormat::Float16_b, DataFormat::Float32, DataFormat::Bfp8_b});
}

/// [B, H, S, D]
Shape narrow_shape(const Checks& checks, const HeadsProblem& problem) {
    const TensorSpec& input = problem.input;
    if (problem.split_heads) {
        const std::uint32_t head_size = fused_head_size(checks, input, *problem.split_heads);
        return {input.batches(), *problem.split_heads, input.rows(), head_size};
    }
    check_format(checks, "the input", input);
    checks.rank("the input", input, kNarrowRank, kNarrowRank);
    return input.shape;
}

}  // namespace

std::uint32_t fused_head_size(const Checks& checks, const TensorSpec& qkv, std::uint32_t heads) {
    check_format(checks, "qkv", qkv);
    // ttnn's own head split takes [B, 1, S, 3*H*D].
    checks.that(qkv.shape.size() == 3 || (qkv.shape.size() == kNarrowRank && qkv.shape[1] == 1),
                "qkv must have shape [B, S, 3*H*D], but has {}", qkv.shape);
    checks.that(heads > 0 && qkv.columns() % (std::uint64_t{kSplitParts} * heads) == 0,
                "the width of qkv must be a multiple of 3 times the {} heads, but is {}", heads, qkv.columns());
    return qkv.columns() / (kSplitParts * heads);
}

Planned plan_heads(const HeadsProblem& problem, const Target& target) {
    const bool splits = problem.split_heads.has_value();
    const char* name = splits ? "split_heads" : "merge_heads";
    const TensorSpec narrow{narrow_shape(Checks(name), problem)};
    const std::uint32_t heads = narrow.shape[1];
    const DataFormat format = problem.input.format;
    const Shape merged = {narrow.shape.front(), narrow.rows(), heads * narrow.columns()};
    const TensorSpec output{splits ? narrow.shape : merged, format, Layout::Tile, problem.memory};
    const std::uint32_t outputs = splits ? kSplitParts : 1;

    const Board& board = target.board;
    const bool has_whole_tiles = narrow.columns() % kTileSide == 0;
    const std::uint32_t output_tiles = outputs * output.page_count();
    const Args args{.grid_width = board.grid.x,
                    .cores = std::min(board.core_count(), output_tiles),
                    .batch_tiles = has_whole_tiles ? kBatchTiles : 1,
                    .output_tiles = output_tiles,
                    .rows = narrow.rows(),
                    .heads = heads,
                    .head_size = narrow.columns()};

    PlanBuilder plan(name, target, first_cores(args.cores, board.grid));
    const std::uint32_t input_slot = splits ? kWideSlot : kFirstNarrowSlot;
    std::vector<std::uint32_t> output_slots;
    plan.input(input_slot, problem.input);
    for (std::uint32_t part = 0; part < outputs; ++part) {
        plan.output(output_slots.emplace_back(splits ? kFirstNarrowSlot + part : kWideSlot), output);
    }
    plan.tiles(kInput, format, kBufferedBatches * args.batch_tiles);
    if (!has_whole_tiles) {
        plan.tiles(kOutput, format, 1);
        plan.pages(kExponents, kTileElements, 1, DataFormat::UInt8);
    }

    const Constants constants{splits ? Direction::Split : Direction::Merge, has_whole_tiles ? 1U : 0U};
    plan.reader("heads/kernels/reader.cpp").tensors({input_slot}).constants(constants).common_args(args);
    plan.writer("heads/kernels/writer.cpp").tensors(output_slots).constants(constants).common_args(args);
    return std::move(plan).finish(cost::read(problem.input, board) + outputs * cost::write(output, board));
}

}  // namespace tilefuse::ops
