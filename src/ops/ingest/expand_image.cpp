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

Planned plan_expand_image(const ExpandProblem& problem, const Target& target) {
    const Checks check("expand_image");
    const auto& [image, options] = problem;
    const Board& board = target.board;
    const std::uint32_t width = checked_image_width(check, image);
    const std::uint32_t rows = image.page_count();
    const TensorSpec output{
        {rows * width, options.channels}, options.format, Layout::RowMajor, output_memory(options.memory, image)};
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

std::vector<Shape> pixels_shape(const Use& use) {
    const TensorSpec rows{use.shape(0), DataFormat::UInt8, Layout::RowMajor};
    const std::uint32_t channels = use.count("channels", 0);
    use.check().that(channels >= kRgbChannels && channels <= kMaxChannels, "channels must be from {} to {}, but is {}",
                     kRgbChannels, kMaxChannels, channels);
    return {{rows.page_count() * checked_image_width(use.check(), rows), channels}};
}

std::vector<Operand> lower_expansion(Lowering& lowering, Operands x, const Use& use) {
    const ExpandImageOptions options{use.count("channels"), normalisation_of(use),
                                     use.find<DataFormat>("dtype").value_or(DataFormat::Float16_b)};
    const TensorSpec output{pixels_shape(use).front(), options.format, Layout::RowMajor};
    use.check().format("the output", output, {DataFormat::Float16_b, DataFormat::Float32});
    return lowering.add_plain_step(lowering.place(*x[0]), {output},
                                   [=](const TensorSpec& rows, const MemoryConfig& memory, const Target& target) {
                                       ExpandProblem problem{rows, options};
                                       problem.options.memory = memory;
                                       return cached_plan(plan_expand_image, problem, target);
                                   });
}

}  // namespace

std::vector<Definition> define_ingest() {
    return {
        {{"expand_image",
          "Row-major uint8 `[..., W*3]` to row-major `[rows*W, channels]`, one page a pixel, in bf16 or the `dtype` "
          "fp32. The channels after R, G and B are zero. With `mean` and `std`, one value or three, a byte v becomes "
          "`(v - mean) / std`, rounded to the nearest.",
          {{"rows"},
           {"channels", Kind::Integer, 16},
           {"mean", Kind::Numbers, 0},
           {"std", Kind::Numbers, 1},
           {"dtype", Kind::Format, kOptional, Access::Keyword}},
          {{"plain", {{9, 150}}, {}, {}, DataFormat::UInt8},
           {"normalised",
            {{5, 210}},
            {{"channels", 8}, {"mean", {120, 110, 100}}, {"std", 58}},
            {},
            DataFormat::UInt8}}},
         pixels_shape,
         lower_expansion}};
}

Tensor expand_image(const Tensor& rows, const ExpandImageOptions& options) {
    Options named = options_of(options.normalisation, options.memory);
    named.insert({{"channels", options.channels}, {"dtype", options.format}});
    return call("expand_image", {rows}, named).front();
}

}  // namespace tilefuse::ops
