#include "check/never_written/tile_tags.h"

#include <algorithm>

namespace tilefuse::check {
namespace {

using emulator::Reach;
using emulator::Region;
using emulator::TileAccess;

constexpr std::uint32_t kWholeRow = ~0U;
constexpr std::uint32_t kFaceRow = (1U << kFaceSide) - 1;

/// From a bit for each byte to a bit for each of 16 elements.
std::uint32_t element_tags(std::uint64_t byte_tags, std::uint32_t bits) {
    const std::uint64_t element = (std::uint64_t{1} << ceil_div(bits, 8U)) - 1;
    std::uint32_t tags = 0;
    for (std::uint32_t i = 0; i < kFaceSide && byte_tags != 0; ++i) {
        tags |= (byte_tags >> (i * bits / 8) & element) != 0 ? 1U << i : 0;
    }
    return tags;
}

std::uint64_t byte_tags(std::uint32_t tags, std::uint32_t bytes_each) {
    std::uint64_t bytes = 0;
    for (std::uint32_t i = 0; i < kFaceSide && tags != 0; ++i) {
        bytes |= (tags >> i & 1) != 0 ? ((std::uint64_t{1} << bytes_each) - 1) << (i * bytes_each) : 0;
    }
    return bytes;
}

template <class Source>
TileTags gather(const TileTags& input, Source source) {
    TileTags output{};
    for (std::uint32_t row = 0; row < kTileSide; ++row) {
        for (std::uint32_t column = 0; column < kTileSide; ++column) {
            const auto [from_row, from_column] = source(row, column);
            output[row] |= (input[from_row] >> from_column & 1) << column;
        }
    }
    return output;
}

template <class Row>
TileTags by_row(Row row_tags) {
    TileTags output{};
    for (std::uint32_t row = 0; row < kTileSide; ++row) {
        output[row] = row_tags(row);
    }
    return output;
}

std::uint32_t all_if(bool condition) { return condition ? kWholeRow : 0; }

}  // namespace

bool read_tile_tags(const ByteTags& l1, const TileAccess& access, std::uint32_t tile, TileTags& tags) {
    const std::uint32_t start = access.address + tile * access.tile_stride;
    if (!l1.any(start, extent_of(access))) {
        return false;
    }
    const DataFormat format = access.configured.data;
    tags = {};
    access.for_each_face_row([&](const TileAccess::FaceRow& part) {
        const bool bad_exponent = is_block_format(format) && l1.get(start + part.exponent_offset, 1) != 0;
        tags[part.row] |=
            (bad_exponent ? kFaceRow : element_tags(l1.get(start + part.offset, part.bytes), element_bits(format)))
            << part.column;
    });
    return true;
}

void write_tile_tags(ByteTags& l1, const TileAccess& access, const TileTags* tags, bool accumulate) {
    if (tags == nullptr && (accumulate || access.row_stride == 0)) {
        l1.fill(access.address, accumulate ? 0 : access.bytes, false);
        return;
    }
    const DataFormat format = access.configured.data;
    access.for_each_face_row([&](const TileAccess::FaceRow& part) {
        const std::uint32_t address = access.address + part.offset;
        const std::uint32_t elements = tags == nullptr ? 0 : (*tags)[part.row] >> part.column & kFaceRow;
        const std::uint64_t kept = accumulate ? l1.get(address, part.bytes) : 0;
        if (is_block_format(format)) {
            // One bad element can set the exponent that all sixteen share.
            l1.fill(access.address + part.exponent_offset, 1, elements != 0 || kept != 0);
            l1.fill(address, part.bytes, elements != 0 || kept != 0);
        } else {
            l1.set(address, part.bytes, kept | byte_tags(elements, element_bytes(format)));
        }
    });
}

TileTags spread(const TileTags& input, Reach reach, const emulator::TileEvent& event) {
    constexpr std::uint32_t kFace = kFaceSide;
    std::uint32_t columns = 0;
    std::uint32_t rows = 0;
    for (std::uint32_t row = 0; row < kTileSide; ++row) {
        columns |= input[row];
        rows |= input[row] != 0 ? 1U << row : 0;
    }
    using Index = std::uint32_t;
    switch (reach) {
        case Reach::Same:
            return input;
        case Reach::Transposed:
            return gather(input, [](Index r, Index c) { return std::pair(c, r); });
        case Reach::FacesSwapped:
            return gather(input,
                          [](Index r, Index c) { return std::pair((c & kFace) | r % kFace, (r & kFace) | c % kFace); });
        case Reach::FacesTransposed:
            return gather(input,
                          [](Index r, Index c) { return std::pair((r & kFace) | c % kFace, (c & kFace) | r % kFace); });
        case Reach::OneRow:
            return by_row([&](Index) { return input.at(event.broadcast_row); });
        case Reach::FirstColumn:
            return by_row([&](Index row) { return all_if((input[row] & 1) != 0); });
        case Reach::FirstElement:
            return by_row([&](Index) { return all_if((input[0] & 1) != 0); });
        case Reach::WholeRow:
            return by_row([&](Index row) { return all_if(input[row] != 0); });
        case Reach::WholeColumn:
            return by_row([&](Index) { return columns; });
        case Reach::WholeRowOfColumn:
            return by_row([&](Index) { return rows; });
        case Reach::FaceTops:
            return by_row([&](Index) { return all_if((input[0] | input[kFace]) != 0); });
        case Reach::IfSelected:
            return by_row([&](Index row) { return input[row] & (*event.selection)[row]; });
        case Reach::IfUnselected:
            return by_row([&](Index row) { return input[row] & ~(*event.selection)[row]; });
        default:
            return by_row([&](Index) { return all_if(columns != 0); });
    }
}

TileTags region_of(const emulator::TileEvent& event) {
    const bool first_row_only = event.region == Region::FirstRow || event.region == Region::FirstElement;
    const std::uint32_t columns =
        event.region == Region::FirstColumn || event.region == Region::FirstElement ? 1 : kWholeRow;
    return by_row([&](std::uint32_t row) {
        const std::uint32_t faces = event.faces >> (row / kFaceSide * 2);
        const std::uint32_t halves = ((faces & 1) != 0 ? kFaceRow : 0) | ((faces & 2) != 0 ? kFaceRow << kFaceSide : 0);
        return first_row_only && row > 0 ? 0 : columns & halves;
    });
}

}  // namespace tilefuse::check
