// Expanding uint8 RGB rows to one page a pixel, and the table of channel values, which cutting patches shares.
#pragma once

#include "ops/common/contract.h"

namespace tilefuse::contract::ingest {

constexpr std::uint32_t kRgb = 3;
constexpr std::uint32_t kLevels = 256;
/// A read from DRAM must agree with its destination in this many low address bytes.
constexpr std::uint32_t kReadAlignment = 64;

/// Room for bytes that start at any offset from an aligned address.
constexpr std::uint32_t slot_bytes_for(std::uint32_t bytes) {
    return (divide_up(bytes, kReadAlignment) + 1) * kReadAlignment;
}

/// A channel's level v stands for `(start + v * step) * 2^exponent`. The processors have no floating point, and 64-bit
/// integers lose nothing that fp32 would keep.
struct Ramp {
    std::uint32_t start_low;
    std::uint32_t start_high;
    std::uint32_t step_low;
    std::uint32_t step_high;
    std::int32_t exponent;
};

struct Ramps {
    Ramp red;
    Ramp green;
    Ramp blue;
    std::uint32_t are_equal;
};

enum Slot : std::uint32_t { kRows, kOutput };
/// Each has two slots.
enum Buffer : std::uint32_t { kBytes, kPages };

struct Constants {
    std::uint32_t element_bytes;
};

struct Args {
    /// Rows are cut into chunks, which are numbered row by row. Each core has a run of them.
    std::uint32_t grid_width;
    std::uint32_t cores;
    std::uint32_t rows;
    std::uint32_t width;
    std::uint32_t chunk_pixels;
    /// Of the output: page p + banks follows page p in its bank, `page_stride` bytes on.
    std::uint32_t banks;
    std::uint32_t page_stride;
    std::uint32_t page_bytes;
    Ramps ramps;

    constexpr std::uint32_t byte_slot_bytes() const { return slot_bytes_for(chunk_pixels * kRgb); }
    constexpr std::uint32_t page_slot_bytes() const { return chunk_pixels * page_stride; }
};

}  // namespace tilefuse::contract::ingest
