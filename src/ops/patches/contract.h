// Cutting uint8 RGB rows into tiles of patches. A row of a tile is 32 values of one patch, which come from one or more
// of the patch's lines, each in one row of the image.
#pragma once

#include "ops/ingest/contract.h"

namespace tilefuse::contract::patches {

enum Slot : std::uint32_t { kRows, kOutput };

/// Both data-movement processors run the kernel, each with buffers of its own.
constexpr std::uint32_t kProcessors = 2;
constexpr std::uint32_t bytes_buffer(std::uint32_t processor) { return processor; }
constexpr std::uint32_t tile_buffer(std::uint32_t processor) { return kProcessors + processor; }

struct Constants {
    std::uint32_t processor;
    std::uint32_t is_fp32;
};

struct Args {
    /// The output's tiles are dealt out to the processors in runs.
    std::uint32_t grid_width;
    std::uint32_t cores;
    std::uint32_t tiles;
    std::uint32_t tiles_per_row;
    std::uint32_t tile_rows_per_image;
    std::uint32_t image_height;
    std::uint32_t patch_size;
    std::uint32_t patches_across;
    Span patch_rows;  ///< the rows of one image's output that hold patches
    ingest::Ramps ramps;
};

}  // namespace tilefuse::contract::patches
