#include "ops/pick/segments.h"

#include <bit>

namespace tilefuse::ops {

using contract::pick::kMostSegments;
using contract::pick::kSegmentBytes;

Spot spot_of(std::uint32_t source, const TensorSpec& spec, std::uint32_t index) {
    const std::uint32_t line = index / spec.columns();
    const std::uint32_t column = index % spec.columns();
    const std::uint32_t row = line / spec.rows() * round_up(spec.rows(), kTileSide) + line % spec.rows();
    const std::uint32_t face = row / kFaceSide % 2 * 2 + column / kFaceSide % 2;
    const std::uint32_t element = (face * kFaceSide + row % kFaceSide) * kFaceSide + column % kFaceSide;
    return {source, row / kTileSide * ceil_div(spec.columns(), kTileSide) + column / kTileSide,
            element * (tile_bytes(spec.format) / kTileElements)};
}

void Segments::add(Spot spot) {
    pages_[{spot.source, spot.page}].segments |= std::uint64_t{1} << spot.byte / kSegmentBytes;
}

void Segments::add(const Segments& others) {
    for (const auto& [key, page] : others.pages_) {
        pages_[key].segments |= page.segments;
    }
}

std::uint32_t Segments::count() const {
    std::uint32_t total = 0;
    for (const auto& [key, page] : pages_) {
        total += std::popcount(page.segments);
    }
    return total;
}

std::vector<contract::pick::Read> Segments::list_reads() {
    // Up to here, the bytes between two reads take DRAM less time than the second read would.
    constexpr std::uint32_t kLongestGap = 7;
    std::uint32_t spare = kMostSegments - count();
    std::uint32_t landing = 0;
    std::vector<contract::pick::Read> reads;
    for (auto& [key, page] : pages_) {
        const std::size_t earlier = reads.size();
        for (std::uint64_t rest = page.segments; rest != 0; rest &= rest - 1) {
            const auto segment = static_cast<std::uint8_t>(std::countr_zero(rest));
            const std::uint32_t gap = reads.size() > earlier ? segment - reads.back().first - reads.back().count : ~0U;
            if (gap <= std::min(kLongestGap, spare)) {
                page.segments |= ((std::uint64_t{1} << gap) - 1) << (segment - gap);
                reads.back().count += gap + 1;
                spare -= gap;
            } else {
                reads.push_back({key.second, static_cast<std::uint8_t>(key.first), segment, 1});
            }
        }
        page.landing = landing;
        landing += std::popcount(page.segments);
    }
    return reads;
}

std::uint16_t Segments::offset_of(Spot spot) const {
    const Page& page = pages_.at({spot.source, spot.page});
    const int before = std::popcount(page.segments & ((std::uint64_t{1} << spot.byte / kSegmentBytes) - 1));
    return static_cast<std::uint16_t>((page.landing + before) * kSegmentBytes + spot.byte % kSegmentBytes);
}

}  // namespace tilefuse::ops
