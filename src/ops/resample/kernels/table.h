// The pages of a resampling's table that a processor has read. See contract.h.
#pragma once

#include "ops/device/padding.h"
#include "ops/device/tile_cache.h"
#include "ops/resample/contract.h"
#include "ops/resample/kernels/position.h"

namespace tilefuse::kernel {

class Table {
public:
    using Args = contract::resample::Args;
    using Entry = contract::resample::Entry;

    explicit Table(uint32_t address) : cache_(address, kConstants.page_bytes(), kSlots) {}

    /// Of the chunk's first tap. Those of further positions follow to the end of the page, and then the next tap's.
    const volatile tt_l1_ptr Entry* entries_at(const Args& args, uint32_t position, uint32_t chunk) {
        const uint32_t row = position / kPositions;
        const uint32_t page = row * args.chunks + chunk;
        const auto fetch = [&](uint32_t address) {
            if constexpr (kConstants.has_device_table != 0) {
                fetch_floats(args, row, chunk, address);
            } else {
                noc_async_read(tensor<contract::resample::kTableSlot>().get_noc_addr(page), address,
                               kConstants.page_bytes());
            }
        };
        const auto tidy = [&](uint32_t address) {
            if constexpr (kConstants.has_device_table != 0) {
                make_entries(args.source_length, address);
            }
        };
        return l1_pointer<Entry>(cache_.find(page, page % kSlots, fetch, tidy)) + position % kPositions;
    }

private:
    static constexpr auto kConstants = constants<contract::resample::Constants>();
    static constexpr uint32_t kSlots = contract::resample::kTableSlots;
    static constexpr uint32_t kPositions = contract::resample::kPagePositions;
    static constexpr uint32_t kTapBytes = kPositions * sizeof(Entry);
    static_assert(kNoPosition == Entry::kZeros);
    using Floats = TileLayout<sizeof(float) * kTileElements>;

    template <uint32_t Slot>
    static void fetch_row(uint32_t page, uint32_t row, uint32_t address) {
        const uint64_t origin = tensor<Slot>().get_noc_addr(page, Floats::offset_of(row, 0));
        noc_async_read(origin, address, Floats::kFaceRowBytes);
        noc_async_read(origin + Floats::kFaceBytes, address + Floats::kFaceRowBytes, Floats::kFaceRowBytes);
    }

    /// A tap's positions land in the first half of its entries, and its weights in the second.
    static void fetch_floats(const Args& args, uint32_t row, uint32_t chunk, uint32_t address) {
        for (uint32_t tap = 0; tap < kConstants.chunk_taps(); ++tap, address += kTapBytes) {
            const uint32_t page =
                (chunk * kConstants.chunk_taps() + tap) * divide_up(args.positions, kTileElements) + row / kTileSide;
            fetch_row<contract::resample::kTableSlot>(page, row % kTileSide, address);
            if constexpr (kConstants.has_weights != 0) {
                fetch_row<contract::resample::kWeightSlot>(page, row % kTileSide, address + kTapBytes / 2);
            }
        }
    }

    static void make_entries(uint32_t length, uint32_t address) {
        for (uint32_t tap = 0; tap < kConstants.chunk_taps(); ++tap) {
            volatile tt_l1_ptr uint32_t* words = l1_pointer(address + tap * kTapBytes);
            uint32_t positions[kPositions];
            for (uint32_t index = 0; index < kPositions; ++index) {
                positions[index] = position_of(words[index], length);
            }
            // An entry overwrites only weights that have been read.
            for (uint32_t index = 0; index < kPositions; ++index) {
                const uint32_t weight = kConstants.has_weights != 0 ? words[kPositions + index] : 0;
                words[2 * index] = kConstants.has_weights != 0 && weight == 0 ? Entry::kZeros : positions[index];
                words[2 * index + 1] = weight;
            }
        }
        await_stores(address);
    }

    TileCache cache_;
};

}  // namespace tilefuse::kernel
