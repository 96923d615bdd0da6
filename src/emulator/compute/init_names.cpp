// Words for the inits in an InitCheck.
#include <fmt/format.h>

#include <array>
#include <bit>

#include "emulator/compute/matrix_unit.h"
#include "emulator/compute/packer.h"
#include "emulator/compute/sfpu.h"

namespace tilefuse::emulator {
namespace {

using abi::MatrixOperation;

template <class Enum>
std::string_view word_for(Enum value, std::initializer_list<std::string_view> words) {
    const auto index = static_cast<std::size_t>(value);
    return index < words.size() ? std::data(words)[index] : "?";
}

std::string_view broadcast_words(abi::Axis axis) {
    return word_for(axis, {"", " with column broadcast", " with row broadcast", " with scalar broadcast"});
}

std::string describe(compute::MatrixInit init) {
    const std::string_view operation =
        word_for(init.operation, {"none", "copy", "transpose", "tilize", "matmul", "add", "subtract", "multiply", "sum",
                                  "sum", "max", "transpose in DEST", "reduce_block_max_row"});
    if (init.operation == MatrixOperation::Sum || init.operation == MatrixOperation::Max) {
        return fmt::format("{} of {}", operation,
                           word_for(init.axis, {"nothing", "each row", "each column", "a tile"}));
    }
    if (init.operation == MatrixOperation::BlockMax) {
        return std::string(operation);
    }
    if (init.extent != 0) {
        return fmt::format("matmul with rt_dim > ct_dim and kt_dim {}", init.extent);
    }
    return fmt::format("{}{}{}", operation, broadcast_words(init.axis),
                       word_for(init.reuse, {"", " with DEST reused as SrcA", " with DEST reused as SrcB"}));
}

std::string describe(compute::SfpuInit init) {
    return fmt::format("{}{}{}{}", init.folds ? "reduction by " : "", compute::sfpu_function(init.function).name,
                       broadcast_words(init.axis),
                       word_for(init.routine, {"", " (for a 16-bit DEST)", " (approximate)"}));
}

std::string describe(compute::PackerInit init) {
    return fmt::format("{}{}", word_for(init.layout, {"plain packing", "tilize", "untilize"}),
                       init.edge_mask == abi::Axis::None ? "" : " under a reduction's edge mask");
}

}  // namespace

std::string describe_init(std::uint8_t unit, std::uint32_t init) {
    switch (unit) {
        case tile_unit::kSfpu:
            return describe(std::bit_cast<compute::SfpuInit>(init));
        case tile_unit::kPacker:
            return describe(std::bit_cast<compute::PackerInit>(init));
        default:
            return describe(std::bit_cast<compute::MatrixInit>(init));
    }
}

}  // namespace tilefuse::emulator
