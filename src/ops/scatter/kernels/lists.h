// For each row of a window of tile rows, the list of the updates that name it. See contract.h.
#pragma once

#include "ops/device/read_rows.h"
#include "ops/scatter/contract.h"

namespace tilefuse::kernel {

/// With `KeepsLast`, a list holds only its last update.
template <bool KeepsLast>
class UpdateLists {
public:
    using Args = contract::scatter::Args;

    UpdateLists(const Args& args, uint32_t indices, uint32_t lists)
        : rows_(args.rows), updates_(args.updates), indices_(indices), lists_(lists) {}

    /// Lists a tile row's updates, from the first on. As far as they fit, so are those of the rows up to `end`.
    void open(uint32_t tile_row, uint32_t end) {
        if (tile_row - window_.first < window_.count && is_whole_) {
            return;
        }
        for (;; widest_ = divide_up(window_.count, 2)) {
            window_ = {tile_row, least(widest_, end - tile_row)};
            scan(0);
            is_whole_ = scanned_ == updates_;
            if (is_whole_ || window_.count == 1) {
                return;
            }
        }
    }

    /// If not even one tile row's updates fit: replaces them by the next ones. Returns whether there may be any.
    bool list_more() {
        const bool has_more = scanned_ < updates_;
        if (has_more) {
            scan(scanned_);
        }
        return has_more;
    }

    /// The node of a row's first update, or 0.
    uint32_t first_of(uint32_t row) const { return ends()[row - window_.first * kTileSide].first; }
    uint32_t update_of(uint32_t node) const { return nodes()[node].update; }
    uint32_t next_of(uint32_t node) const { return nodes()[node].next; }

private:
    using Ends = contract::scatter::Ends;
    using Node = contract::scatter::Node;
    static constexpr uint32_t kTileBytes = sizeof(float) * kTileElements;

    volatile tt_l1_ptr Ends* ends() const { return l1_pointer<Ends>(lists_); }
    volatile tt_l1_ptr Node* nodes() const { return l1_pointer<Node>(lists_ + contract::scatter::kEndsBytes); }

    [[gnu::noinline]] void add(uint32_t row, uint32_t update) {
        if (update >= updates_) {
            return;
        }
        const uint32_t last = ends()[row].last;
        const uint32_t node = KeepsLast && last != 0 ? last : ++used_;
        nodes()[node].update = update;
        (last != 0 ? nodes()[last].next : ends()[row].first) = node;
        nodes()[node].next = 0;
        ends()[row].last = node;
    }

    /// Tile by tile, for as long as all of another's updates would fit.
    [[gnu::noinline]] void scan(uint32_t first) {
        const auto table = tensor<contract::scatter::kIndexSlot>();
        const auto address_of = [&](uint32_t update) { return indices_ + update / kTileElements % 2 * kTileBytes; };
        const auto start_reading = [&](uint32_t update) {
            noc_async_read(table.get_noc_addr(update / kTileElements), address_of(update), kTileBytes);
        };
        const uint32_t lowest = contract::scatter::kFirstRowBits + window_.first * kTileSide;
        const uint32_t rows = least(window_.count * kTileSide, rows_ - window_.first * kTileSide);
        start_reading(first);
        fill_words(lists_, window_.count * kTileSide * sizeof(Ends), 0);
        used_ = 0;
        for (scanned_ = first; scanned_ < updates_ && used_ + kTileElements <= contract::scatter::kNodes;) {
            const Span own{scanned_, least(kTileElements, updates_ - scanned_)};
            noc_async_read_barrier();
            if (own.end() < updates_) {
                start_reading(own.end());
            }
            for (uint32_t done = 0; done < own.count; done += kFaceSide) {
                const volatile tt_l1_ptr uint32_t* bits =
                    l1_pointer(address_of(own.first)) + tile_element_index(done / kTileSide, done % kTileSide);
                // Four loads at a time are in flight together.
#pragma GCC unroll 4
                for (uint32_t at = 0; at < kFaceSide; at += 4) {
                    const uint32_t four[4] = {bits[at], bits[at + 1], bits[at + 2], bits[at + 3]};
#pragma GCC unroll 4
                    for (uint32_t index = 0; index < 4; ++index) {
                        if (four[index] - lowest < rows) {
                            add(four[index] - lowest, own.first + done + at + index);
                        }
                    }
                }
            }
            scanned_ = own.end();
        }
        noc_async_read_barrier();
    }

    const uint32_t rows_;
    const uint32_t updates_;
    const uint32_t indices_;
    const uint32_t lists_;
    Span window_{0, 0};
    uint32_t widest_ = contract::scatter::kWindowTiles;
    uint32_t scanned_ = 0;
    uint32_t used_ = 0;
    bool is_whole_ = false;
};

}  // namespace tilefuse::kernel
