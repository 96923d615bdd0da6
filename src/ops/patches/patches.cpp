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
    DataFormat format;
    bool operator==(const PatchProblem&) const = default;
};

Shape patches_shape(const Checks& check, const TensorSpec& image, const PatchOptions& options) {
    check.rank("the image", image, 2, 3);
    const std::uint32_t width = checked_image_width(check, image);
    const std::uint32_t size = options.patch_size;
    check.that(size >= 1 && size <= std::min(width, image.rows()),
               "the patch size must be from 1 to the sides of the {}x{} image, but is {}", image.rows(), width, size);
    check.that(options.leading_rows <= kMaxLeadingRows, "there may be at most {} leading rows, but {} were asked for",
               kMaxLeadingRows, options.leading_rows);
    return {image.batches(), options.leading_rows + (image.rows() / size) * (width / size), size * size * kRgbChannels};
}

Planned plan_image_to_patches(const PatchProblem& problem, const Target& target) {
    const Checks check("image_to_patches");
    const auto& [image, options, format] = problem;
    const Board& board = target.board;
    const std::uint32_t size = options.patch_size;
    const TensorSpec output{patches_shape(check, image, options), format, Layout::Tile,
                            output_memory(options.memory, image)};
    check.format("the output", output, {DataFormat::Float16_b, DataFormat::Float32});
    output.validate(board);
    const patches::Args args{.grid_width = board.grid.x,
                             .cores = std::min(board.core_count(), ceil_div(output.page_count(), patches::kProcessors)),
                             .tiles = output.page_count(),
                             .tiles_per_row = output.page_grid()[1],
                             .tile_rows_per_image = ceil_div(output.rows(), kTileSide),
                             .image_height = image.rows(),
                             .patch_size = size,
                             .patches_across = image.columns() / kRgbChannels / size,
                             .patch_rows = {options.leading_rows, output.rows() - options.leading_rows},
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
            .constants(patches::Constants{processor, format == DataFormat::Float32 ? 1U : 0U})
            .common_args(args);
    }
    return std::move(builder).finish(kTileCycles * ceil_div(args.tiles, patches::kProcessors * args.cores));
}

PatchOptions patch_options(const Use& use) {
    return {use.count("patch_size", 0), use.count("leading_rows", 0), normalisation_of(use)};
}

std::vector<Shape> infer_patches(const Use& use) {
    return {patches_shape(use.check(), {use.shape(0), DataFormat::UInt8, Layout::RowMajor}, patch_options(use))};
}

std::vector<Operand> lower_patches(Lowering& lowering, Operands x, const Use& use) {
    const Operand bytes = lowering.storage_of(*x[0]) ? *x[0] : lowering.in_format(*x[0], DataFormat::UInt8);
    const DataFormat format = use.find<DataFormat>("dtype").value_or(DataFormat::Float16_b);
    return lowering.add_plain_step(lowering.place(bytes), {{infer_patches(use).front(), format}},
                                   [options = patch_options(use), format](
                                       const TensorSpec& rows, const MemoryConfig& memory, const Target& target) {
                                       PatchProblem problem{rows, options, format};
                                       problem.options.memory = memory;
                                       return cached_plan(plan_image_to_patches, problem, target);
                                   });
}

}  // namespace

std::vector<Definition> define_patches() {
    return {
        {{"image_to_patches",
          "Row-major uint8 `[H, W*3]` or `[B, H, W*3]` to tiled bf16 `[B, leading_rows + patches, patch_size**2 * 3]`. "
          "Patches go row by row, and so do the pixels of each, with R, G and B together. Pixels past the last whole "
          "patch are left out. The leading rows, such as one for a class token, are zero. `mean` and `std` are as for "
          "`expand_image`, and `dtype` may be float32.",
          {{"rows"},
           {"patch_size", Kind::Integer},
           {"mean", Kind::Numbers, 0},
           {"std", Kind::Numbers, 1},
           {"leading_rows", Kind::Integer, 0, Access::Keyword},
           {"dtype", Kind::Format, kOptional, Access::Keyword}},
          {{"ragged",
            {{45, 180}},
            {{"patch_size", 14}, {"mean", 120}, {"std", 58}, {"leading_rows", 1}},
            {},
            DataFormat::UInt8},
           {"fp32",
            {{20, 66}},
            {{"patch_size", 2}, {"std", 255}, {"dtype", DataFormat::Float32}},
            {},
            DataFormat::UInt8}}},
         infer_patches,
         lower_patches}};
}

Tensor image_to_patches(const Tensor& rows, const PatchOptions& options) {
    Options named = options_of(options.normalisation, options.memory);
    named.insert({{"patch_size", options.patch_size}, {"leading_rows", options.leading_rows}});
    return call("image_to_patches", {rows}, named).front();
}

}  // namespace tilefuse::ops
