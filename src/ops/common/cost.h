// Rough costs, in cycles, by which planners rank their candidates. They only have to put candidates in order.
#pragma once

#include <cstdint>

#include "tilefuse/core/board.h"
#include "tilefuse/core/format.h"
#include "tilefuse/core/tensor_spec.h"

namespace tilefuse::ops::cost {

/// One 32x32x32 product.
constexpr double tile_product(MathFidelity fidelity) { return 16.0 * phase_count(fidelity); }

/// Unpacking or packing one tile.
constexpr double tile_move(DataFormat format) { return 4.0 + tile_bytes(format) / 64.0; }

/// Working out one transfer's address and starting it.
inline constexpr double kTransferIssue = 45;
/// From a request to its response, on a quiet NoC.
inline constexpr double kRoundTrip = 600;

/// Moving bytes over one core's link to a NoC.
constexpr double link(double bytes) { return bytes / 56.0; }

/// Reading or writing bytes that are spread over all of DRAM.
constexpr double dram_read(double bytes, const Board& board) { return bytes / (43.0 * board.dram_banks); }
constexpr double dram_write(double bytes, const Board& board) { return bytes / (31.0 * board.dram_banks); }

/// The same for a tensor in any memory. Between all cores' L1, the NoC's links are the limit.
inline constexpr double kScatteredL1BytesPerCycle = 600;
inline double read(const MemoryConfig& memory, double bytes, const Board& board) {
    return memory.buffer_type == BufferType::Dram ? dram_read(bytes, board) : bytes / kScatteredL1BytesPerCycle;
}
inline double write(const MemoryConfig& memory, double bytes, const Board& board) {
    return memory.buffer_type == BufferType::Dram ? dram_write(bytes, board) : bytes / kScatteredL1BytesPerCycle;
}
/// Each of a tensor's pages once.
inline double read(const TensorSpec& spec, const Board& board) {
    return read(spec.memory, static_cast<double>(spec.packed_bytes()), board);
}
inline double write(const TensorSpec& spec, const Board& board) {
    return write(spec.memory, static_cast<double>(spec.packed_bytes()), board);
}

/// From the end of one program to the start of the next.
inline constexpr double kLaunch = 4000;

}  // namespace tilefuse::ops::cost
