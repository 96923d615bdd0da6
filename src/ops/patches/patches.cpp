#include <algorithm>

#include "ops/common/builder.h"
#include "ops/common/plan_cache.h"
#include "ops/ingest/image_rows.h"
#include "ops/patches/contract.h"

namespace tilefuse::ops {
namespace {

namespace patches = contract::patches;

constexpr std::uint32_t kMaxLeadingRows = 1024;
constexpr double kTileCycles = 18'000;

struct PatchProblem {
    TensorSpec rows;
    PatchOptions options;
    bool operator==(const PatchProblem&) const = default;
};

Plan plan_image_to_patches(const PatchProblem& problem, const Target& target) {
    const Checks check("image_to_patches");
    const auto& [image, options] = problem;
    const Board& board = target.board;
    check.rank("the image", image, 2, 3);
    const std::uint32_t width = checked_image_width(check, image);
    const std::uint32_t size = options.patch_size;
    check.that(size >= 1 && size <= std::min(width, image.rows()),
               "the patch size must be from 1 to the sides of the {}x{} image, but is {}", image.rows(), width, size);
    check.that(options.leading_rows <= kMaxLeadingRows, "there may be at most {} leading rows, but {} were asked for",
               kMaxLeadingRows, options.leading_rows);

    const std::uint32_t patch_count = (image.rows() / size) * (width / size);
    const TensorSpec output{{image.batches(), options.leading_rows + patch_count, size * size * kRgbChannels},
                            DataFormat::Float16_b,
                            Layout::Tile,
                            output_memory(options.memory, image)};
    output.validate(board);
    const patches::Args args{.grid_width = board.grid.x,
                             .cores = std::min(board.core_count(), ceil_div(output.page_count(), patches::kProcessors)),
                             .tiles = output.page_count(),
                             .tiles_per_row = output.page_grid()[1],
                             .tile_rows_per_image = ceil_div(output.rows(), kTileSide),
                             .image_height = image.rows(),
                             .patch_size = size,
                             .patches_across = width / size,
                             .patch_rows = {options.leading_rows, patch_count},
                             .ramps = ramps_of(check, options.normalisation)};

    PlanBuilder builder("image_to_patches", target, first_cores(args.cores, board.grid));
    builder.input(patches::kRows, image);
    builder.output(patches::kOutput, output);
    const std::uint32_t lines_per_tile = 1 + ceil_div(kTileSide - 1, size * kRgbChannels);
    for (std::uint32_t processor = 0; processor < patches::kProcessors; ++processor) {
        builder.pages(patches::bytes_buffer(processor), contract::ingest::slot_bytes_for(size * kRgbChannels),
                      kTileSide * lines_per_tile);
        builder.tiles(patches::tile_buffer(processor), output.format, 1);
        builder.data_movement("patches/kernels/cut.cpp", processor == 0 ? kReaderConfig : kWriterConfig)
            .tensors({patches::kRows, patches::kOutput})
            .constants(patches::Constants{processor})
            .common_args(args);
    }
    return std::move(builder).finish(kTileCycles * ceil_div(args.tiles, patches::kProcessors * args.cores));
}

}  // namespace

Tensor image_to_patches(const Tensor& rows, const PatchOptions& options) {
    return plan_and_run(plan_image_to_patches, PatchProblem{rows.spec(), options}, {rows}).front();
}

}  // namespace tilefuse::ops
