#include "emulator/print_format.h"

#include <fmt/args.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <vector>

#include "emulator/fault.h"
#include "emulator/metalium/abi/print.h"
#include "tilefuse/core/host_tensor.h"

namespace tilefuse::emulator {
namespace {

constexpr std::size_t kMaxTextBytes = 65'536;

template <class T>
T load(const ReadMemory& read, std::uint32_t address) {
    T value{};
    read(address, std::as_writable_bytes(std::span(&value, 1)));
    return value;
}

std::string load_text(const ReadMemory& read, std::uint32_t address) {
    std::string text;
    while (const char next = load<char>(read, address + text.size())) {
        text += next;
    }
    return text;
}

template <class T>
std::string format_elements(const ReadMemory& read, const abi::PrintedTile& tile) {
    const std::uint32_t rows = is_tile_height(tile.height) ? tile.height : kTileSide;
    const TensorSpec spec{
        .shape = {rows, kTileSide}, .format = static_cast<DataFormat>(tile.format), .tile_rows = rows};
    std::vector<std::byte> page(spec.page_bytes());
    read(tile.address, page);
    std::vector<T> values(spec.element_count());
    from_pages<T>(spec, page, values);

    std::vector<T> in_memory_order(values.size());
    for (std::uint32_t index = 0; index < values.size(); ++index) {
        in_memory_order[tile_element_index(index / kTileSide, index % kTileSide, rows)] = values[index];
    }
    const std::vector<T>& shown = tile.untilized != 0 ? values : in_memory_order;

    const auto each = [](abi::PrintedRange range, std::uint32_t size, const auto& visit) {
        const std::uint32_t end = std::min<std::uint32_t>(range.end, size);
        for (std::uint32_t index = range.first; index < end; index += std::max<std::uint32_t>(range.step, 1)) {
            visit(index);
        }
    };
    std::string text;
    each(tile.rows, rows, [&](std::uint32_t row) {
        each(tile.columns, kTileSide,
             [&](std::uint32_t column) { text += fmt::format("{} ", shown[row * kTileSide + column]); });
        if (tile.ends_rows != 0 && !text.empty()) {
            text.back() = '\n';
        }
    });
    return text;
}

std::string format_tile(const ReadMemory& read, const abi::PrintedTile& tile) {
    switch (static_cast<DataFormat>(tile.format)) {
        case DataFormat::Float32:
        case DataFormat::Float16_b:
        case DataFormat::Bfp8_b:
        case DataFormat::Bfp4_b:
            return format_elements<float>(read, tile);
        case DataFormat::UInt8:
            return format_elements<std::uint8_t>(read, tile);
        case DataFormat::UInt16:
            return format_elements<std::uint16_t>(read, tile);
        case DataFormat::UInt32:
            return format_elements<std::uint32_t>(read, tile);
        case DataFormat::Int32:
            return format_elements<std::int32_t>(read, tile);
    }
    throw Fault{"bad-print", "DPRINT was given a TileSlice of a circular buffer that the program does not declare"};
}

/// A 16-bit DEST holds a float in the upper half of each word, and an integer in the lower.
std::string format_dest_row(const compute::Dest* dest, std::uint32_t row, bool as_integers) {
    if (dest == nullptr) {
        throw Fault{"bad-print", "only a compute kernel can print DEST"};
    }
    constexpr std::uint32_t kRowsPerSlot = kTileElements / kFaceSide;
    const compute::Tile& tile =
        dest->read(dest->slot(compute::Thread::Math, "dprint_tensix_dest_reg", row / kRowsPerSlot));
    const std::uint32_t face = row % kRowsPerSlot / kFaceSide;
    std::string text;
    for (std::uint32_t column = 0; column < kFaceSide; ++column) {
        const std::uint32_t bits = tile.at(face / 2 * kFaceSide + row % kFaceSide, face % 2 * kFaceSide + column);
        const bool is_integer = as_integers || (!dest->is_fp32() && static_cast<std::uint16_t>(bits) != 0);
        text += column == 0 ? "" : " ";
        text +=
            is_integer ? fmt::to_string(std::bit_cast<std::int32_t>(bits)) : fmt::to_string(std::bit_cast<float>(bits));
    }
    return text;
}

void add_argument(fmt::dynamic_format_arg_store<fmt::format_context>& store, const ReadMemory& read,
                  const compute::Dest* dest, const abi::PrintArgument& argument) {
    const std::uint64_t wide = std::uint64_t{argument.high} << 32 | argument.low;
    switch (argument.kind) {
        case abi::PrintKind::Text:
            return store.push_back(load_text(read, argument.low));
        case abi::PrintKind::Char:
            return store.push_back(static_cast<char>(argument.low));
        case abi::PrintKind::Bool:
            return store.push_back(argument.low != 0);
        case abi::PrintKind::Unsigned:
            return store.push_back(wide);
        case abi::PrintKind::Signed:
            return store.push_back(static_cast<std::int64_t>(wide));
        case abi::PrintKind::Float:
            return store.push_back(std::bit_cast<float>(argument.low));
        case abi::PrintKind::Double:
            return store.push_back(std::bit_cast<double>(wide));
        case abi::PrintKind::Tile:
            return store.push_back(format_tile(read, load<abi::PrintedTile>(read, argument.low)));
        case abi::PrintKind::DestRow:
        case abi::PrintKind::DestRowOfIntegers:
            return store.push_back(format_dest_row(dest, argument.low, argument.kind != abi::PrintKind::DestRow));
    }
}

}  // namespace

std::string format_print(const ReadMemory& read, const compute::Dest* dest, std::uint32_t format_address,
                         std::uint32_t arguments_address, std::uint32_t argument_count) {
    const std::string format = load_text(read, format_address);
    fmt::dynamic_format_arg_store<fmt::format_context> store;
    for (std::uint32_t index = 0; index < argument_count; ++index) {
        add_argument(store, read, dest,
                     load<abi::PrintArgument>(read, arguments_address + index * sizeof(abi::PrintArgument)));
    }
    try {
        std::string text;
        fmt::vformat_to_n(std::back_inserter(text), kMaxTextBytes, format, store);
        return text;
    } catch (const fmt::format_error& error) {
        throw Fault{"bad-print",
                    fmt::format("DPRINT's format does not fit its {} values: {}", argument_count, error.what())};
    }
}

}  // namespace tilefuse::emulator
