#include <algorithm>

#include "ops/common/builder.h"
#include "ops/common/cost.h"
#include "ops/common/plan_cache.h"
#include "ops/ingest/image_rows.h"
#include "tilefuse/core/page_map.h"

namespace tilefuse::ops {
namespace {

namespace ingest = contract::ingest;

constexpr std::uint32_t kMaxChannels = 1024;
/// Of a chunk's pages: long writes to each bank, and little to clear at the start.
constexpr std::uint32_t kChunkBytes = 32 * 1024;
/// Fewer would not repay a core's table of levels.
constexpr std::uint32_t kLeastChunkPixels = 64;
constexpr double kPixelCycles = 22;

struct ExpandProblem {
    TensorSpec rows;
    ExpandImageOptions options;
    bool operator==(const ExpandProblem&) const = default;
};

Plan plan_expand_image(const ExpandProblem& problem, const Target& target) {
    const Checks check("expand_image");
    const auto& [image, options] = problem;
    const Board& board = target.board;
    const std::uint32_t width = checked_image_width(check, image);
    const std::uint32_t rows = image.page_count();
    check.that(options.channels >= kRgbChannels && options.channels <= kMaxChannels,
               "channels must be from {} to {}, but is {}", kRgbChannels, kMaxChannels, options.channels);
    const TensorSpec output{
        {rows * width, options.channels}, options.format, Layout::RowMajor, output_memory(options.memory, image)};
    check.format("the output", output, {DataFormat::Float16_b, DataFormat::Float32});
    check.that(!output.memory.is_sharded(), "the output must be interleaved, but is to be sharded");
    output.validate(board);

    const std::uint32_t most_pixels = std::min(kChunkBytes / output.aligned_page_bytes(),
                                               std::max(kLeastChunkPixels, ceil_div(rows * width, board.core_count())));
    const std::uint32_t chunk_pixels = ceil_div(width, ceil_div(width, most_pixels));
    const ingest::Args args{
        .grid_width = board.grid.x,
        .cores = std::min(board.core_count(), rows * ceil_div(width, chunk_pixels)),
        .rows = rows,
        .width = width,
        .chunk_pixels = chunk_pixels,
        .banks = output.memory.buffer_type == BufferType::Dram ? board.dram_banks : board.core_count(),
        .page_stride = output.aligned_page_bytes(),
        .page_bytes = output.page_bytes(),
        .ramps = ramps_of(check, options.normalisation)};

    PlanBuilder builder("expand_image", target, first_cores(args.cores, board.grid));
    builder.input(ingest::kRows, image);
    builder.output(ingest::kOutput, output);
    builder.pages(ingest::kBytes, args.byte_slot_bytes(), 2);
    builder.pages(ingest::kPages, args.page_slot_bytes(), 2);
    // Nearly all the traffic is writes, which NoC 1 carries faster.
    builder.writer("ingest/kernels/expand.cpp")
        .tensors({ingest::kRows, ingest::kOutput})
        .constants(ingest::Constants{element_bytes(options.format)})
        .common_args(args);
    const double pixels = output.page_count();
    return std::move(builder).finish(
        std::max(cost::write(output.memory, pixels * args.page_stride, board), pixels * kPixelCycles / args.cores));
}

}  // namespace

Tensor expand_image(const Tensor& rows, const ExpandImageOptions& options) {
    return plan_and_run(plan_expand_image, ExpandProblem{rows.spec(), options}, {rows}).front();
}

}  // namespace tilefuse::ops
