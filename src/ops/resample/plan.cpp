#include "ops/resample/plan.h"

#include <algorithm>

#include "ops/banded/plan.h"
#include "ops/common/candidates.h"
#include "ops/common/checks.h"
#include "ops/common/cost.h"
#include "ops/pack_rows/plan.h"

namespace tilefuse::ops {
namespace {

using namespace contract::resample;

struct ResampleProblem {
    std::string name;
    /// The source, and the tables.
    std::vector<TensorSpec> inputs;
    TensorSpec output;
    std::uint32_t taps = 0;
    std::uint32_t positions = 0;
    std::uint32_t source_positions = 0;
    std::uint32_t source_length = 0;
    std::uint32_t inner = 0;
    bool is_packed = false;

    bool operator==(const ResampleProblem&) const = default;
};

std::vector<TileBuffer> tile_buffers(const Constants& constants, DataFormat format) {
    const auto own = [&](contract::resample::Buffer buffer) { return buffer_of(buffer, constants.processor); };
    const bool is_exact = format == DataFormat::Float32;
    std::vector<TileBuffer> buffers{
        {own(kTaps), format, 2 * constants.chunk_taps() * constants.group_tiles, is_exact},
        {own(kSourceCache), format, constants.cache_tiles(tile_bytes(format)) * constants.group_tiles}};
    if (constants.has_weights != 0) {
        buffers.push_back({own(kWeights), DataFormat::Float32, 2 * constants.chunk_taps(), is_exact});
        buffers.push_back({own(kResults), format, 2 * constants.group_tiles});
    }
    return buffers;
}

/// Of the busiest data-movement processor. Wide groups share the work of finding the runs.
double mover_cycles(const Args& args, const Constants& constants, const Board& board) {
    constexpr double kCopyCycles = 18;
    const double run_cycles = args.inner == 1 ? 100 : 40;
    const double runs = std::min<double>(kTileSide, 3 + 2.0 * kTileSide / args.inner) * constants.chunk_taps();
    const double faces = std::min(2 * constants.group_tiles, args.faces);
    const std::uint32_t units = args.tile_rows() * ceil_div(args.row_tiles(), constants.group_tiles);
    return (2 * cost::kRoundTrip + runs * (run_cycles + faces * kCopyCycles)) * args.chunks *
           ceil_div(units, kProcessors * board.core_count());
}

Args args_of(const ResampleProblem& problem, const Board& board) {
    const TensorSpec& output = problem.output;
    return {.grid_width = board.grid.x,
            .rows = (output.batches() - 1) * round_up(output.rows(), kTileSide) + output.rows(),
            .positions = problem.positions,
            .inner = problem.inner,
            .source_positions = problem.source_positions,
            .source_length = problem.source_length,
            .source_row_tiles = problem.inputs.front().page_grid()[1],
            .faces = ceil_div(output.columns(), kFaceSide),
            .chunks = ceil_div(problem.taps, Constants{.has_weights = flag(problem.taps > 1)}.chunk_taps()),
            .unit_stride = std::max((problem.inner + kTileSide / 2) / kTileSide, 1U)};
}

Planned plan_resampling(const ResampleProblem& problem, const Target& target) {
    const Board& board = target.board;
    const TensorSpec& output = problem.output;
    const bool has_weights = problem.taps > 1;
    const TensorSpec& source = problem.inputs.front();
    const std::uint32_t has_device_table = flag(problem.inputs[1].layout == Layout::Tile);
    const std::uint32_t widest = output.format == DataFormat::Float32 && has_weights ? 2 : 4;
    std::vector<Constants> candidates;
    for (std::uint32_t tiles = 1; tiles <= widest; tiles *= 2) {
        candidates.push_back({flag(has_weights), has_device_table, tiles, 0, flag(problem.is_packed)});
    }
    Args args = args_of(problem, board);
    Constants constants = fastest_that_fits(
        candidates, target, [&](const Constants& each) { return mover_cycles(args, each, board); },
        [&](const Constants& each) {
            return kProcessors * (bytes_of(tile_buffers(each, output.format)) + kTableSlots * each.page_bytes()) +
                   l1_bytes_of(output, board);
        });
    args.cores = std::min(board.core_count(), args.tile_rows() * ceil_div(args.row_tiles(), constants.group_tiles));

    PlanBuilder plan(problem.name, target, first_cores(args.cores, board.grid));
    for (std::uint32_t index = 0; index < problem.inputs.size(); ++index) {
        plan.input(kSourceSlot + index, problem.inputs[index]);
    }
    plan.output(kOutputSlot, output);
    if (has_weights) {
        plan.compute("resample/kernels/compute.cpp", {.fp32_dest_acc_en = true})
            .with_own_routines(output.format == DataFormat::Float32)
            .constants(constants)
            .common_args(args);
    }
    for (; constants.processor < kProcessors; ++constants.processor) {
        declare(plan, tile_buffers(constants, output.format));
        plan.pages(buffer_of(kTableCache, constants.processor), constants.page_bytes(), kTableSlots);
        plan.data_movement("resample/kernels/mover.cpp", constants.processor == 0 ? kReaderConfig : kWriterConfig)
            .tensors({kSourceSlot, kTableSlot, kWeightSlot, kOutputSlot})
            .constants(constants)
            .common_args(args);
    }
    return std::move(plan).finish(
        std::max(mover_cycles(args, constants, board), cost::read(source, board) + cost::write(output, board)));
}

Stored upload_table(Lowering& lowering, const Resampling& resampling) {
    const Constants constants{.has_weights = flag(resampling.taps > 1)};
    const std::uint32_t taps = round_up(resampling.taps, constants.chunk_taps());
    std::vector<Entry> table(std::size_t{round_up(resampling.positions, kPagePositions)} * taps, {Entry::kZeros, 0});
    for (std::size_t index = 0; index < resampling.entries.size(); ++index) {
        const std::size_t position = index / resampling.taps;
        table[(position / kPagePositions * taps + index % resampling.taps) * kPagePositions +
              position % kPagePositions] = resampling.entries[index];
    }
    return lowering.upload_table(std::as_bytes(std::span(table)), constants.page_bytes());
}

}  // namespace

Stored add_resampling(Lowering& lowering, const Stored& source, const Shape& shape, const Resampling& resampling) {
    Checks(resampling.name).tiled("the input", source.spec, {DataFormat::Float16_b, DataFormat::Float32});
    const double reads = static_cast<double>(element_count(shape)) / source.spec.columns() * resampling.taps;
    const std::optional<Stored> packed =
        resampling.tables.empty() ? std::nullopt : add_packed_rows(lowering, source, reads);
    const ResampleProblem problem{.name = resampling.name,
                                  .inputs = {source.spec},
                                  .output = {shape, source.spec.format},
                                  .taps = resampling.taps,
                                  .positions = resampling.positions,
                                  .source_positions = resampling.source_positions,
                                  .source_length = resampling.source_length,
                                  .inner = resampling.inner,
                                  .is_packed = packed.has_value()};
    const Board& board = lowering.target().board;
    const Args args = args_of(problem, board);
    const double cycles = std::min(mover_cycles(args, {flag(problem.taps > 1), 0, 1}, board),
                                   mover_cycles(args, {flag(problem.taps > 1), 0, 4}, board));
    if (const std::optional<Stored> banded = add_banded(lowering, source, shape, resampling, cycles)) {
        return *banded;
    }
    const auto planner = [=](const Sequence::Specs& specs, const Sequence::Specs& outputs, const Target& target) {
        ResampleProblem placed = problem;
        placed.inputs = specs;
        placed.output = outputs.front();
        return cached_plan(plan_resampling, placed, target);
    };
    std::vector<Stored> inputs = resampling.tables;
    if (inputs.empty()) {
        inputs.push_back(upload_table(lowering, resampling));
    }
    inputs.insert(inputs.begin(), packed.value_or(source));
    const Stored result = lowering.add_step(std::move(inputs), {problem.output}, planner).front();
    Sequence::Step& step = lowering.sequence().steps.back();
    step.input_shards = resampling.tables.empty() ? Sequence::Shards::Bears : Sequence::Shards::Loses;
    step.output_shards = Sequence::Shards::Bears;
    return result;
}

}  // namespace tilefuse::ops
