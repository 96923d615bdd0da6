// For each row of a window of tile rows, the list of the updates that name it. See contract.h.
#pragma once

#include "ops/device/dataflow.h"
#include "ops/scatter/contract.h"

namespace tilefuse::kernel {

/// With `KeepsLast`, a list holds only its last update.
template <bool KeepsLast>
class UpdateLists {
public:
    using Args = contract::scatter::Args;

    UpdateLists(const Args& args, uint32_t indices, uint32_t lists)
        : buckets_(args.buckets), chunks_(args.chunks), indices_(indices), lists_(lists) {}

    /// Lists a tile row's updates, from the first on. As far as they fit, so are those of the rows up to `end`.
    void open(uint32_t tile_row, uint32_t end) {
        if (tile_row - window_.first < window_.count && is_whole_) {
            return;
        }
        for (;; widest_ = divide_up(window_.count, 2)) {
            window_ = {tile_row, least(widest_, end - tile_row)};
            scan(0);
            is_whole_ = scanned_ == chunks_;
            if (is_whole_ || window_.count == 1) {
                return;
            }
        }
    }

    /// If not even one tile row's updates fit: replaces them by the next ones. Returns whether there may be any.
    bool list_more() {
        const bool has_more = scanned_ < chunks_;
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
    static constexpr uint32_t kAlignment = contract::scatter::kWordBytes;

    volatile tt_l1_ptr Ends* ends() const { return l1_pointer<Ends>(lists_); }
    volatile tt_l1_ptr Node* nodes() const { return l1_pointer<Node>(lists_ + contract::scatter::kEndsBytes); }

    void add(uint32_t row, uint32_t update) {
        const uint32_t last = ends()[row].last;
        const uint32_t node = KeepsLast && last != 0 ? last : ++used_;
        nodes()[node].update = update;
        (last != 0 ? nodes()[last].next : ends()[row].first) = node;
        nodes()[node].next = 0;
        ends()[row].last = node;
    }

    /// Chunk by chunk, for as long as all of another's updates fit.
    [[gnu::noinline]] void scan(uint32_t first_chunk) {
        fill_words(lists_, window_.count * kTileSide * sizeof(Ends), 0);
        used_ = 0;
        for (scanned_ = first_chunk; scanned_ < chunks_ && scan_batch();) {
        }
    }

    /// Returns whether there was room for any chunk.
    bool scan_batch() {
        using namespace contract::scatter;
        const auto sorted = tensor<kIndexSlot>();
        const Span rows{window_.first * kTileSide, window_.count * kTileSide};
        const uint32_t first_bucket = rows.first >> buckets_.shift;
        const uint32_t buckets = ((rows.end() - 1) >> buckets_.shift) + 1 - first_bucket;
        const uint32_t offset = first_bucket * sizeof(uint16_t);
        const uint32_t chunks = least(kBatchChunks, chunks_ - scanned_);
        for (uint32_t chunk = 0; chunk < chunks; ++chunk) {
            noc_async_read(sorted.get_noc_addr(2 * (scanned_ + chunk) + 1, offset - offset % kAlignment),
                           indices_ + chunk * kStartsBytes, kStartsBytes);
        }
        noc_async_read_barrier();

        Span landed[kBatchChunks];  // in words of the room for entries
        const uint32_t room = indices_ + kBatchChunks * kStartsBytes;
        uint32_t taken = 0;
        for (uint32_t bytes = 0, listed = used_; taken < chunks; ++taken) {
            const auto starts = l1_pointer<uint16_t>(indices_ + taken * kStartsBytes + offset % kAlignment);
            const uint32_t first = starts[0];
            const uint32_t count = starts[buckets] - first;
            const uint32_t before = first * sizeof(uint32_t) % kAlignment;
            const uint32_t size = count > 0 ? divide_up(before + count * sizeof(uint32_t), kAlignment) * kAlignment : 0;
            if (bytes + size > kEntryBytes || listed + count > kNodes) {
                break;
            }
            if (count > 0) {
                noc_async_read(sorted.get_noc_addr(2 * (scanned_ + taken), first * sizeof(uint32_t) - before),
                               room + bytes, size);
            }
            landed[taken] = {static_cast<uint32_t>((bytes + before) / sizeof(uint32_t)), count};
            bytes += size;
            listed += count;
        }
        noc_async_read_barrier();

        for (uint32_t chunk = 0; chunk < taken; ++chunk, ++scanned_) {
            for (uint32_t word = landed[chunk].first; word < landed[chunk].end(); ++word) {
                const uint32_t entry = l1_pointer(room)[word] - rows.first * kChunkUpdates;
                if (entry / kChunkUpdates < rows.count) {
                    add(entry / kChunkUpdates, scanned_ * kChunkUpdates + entry % kChunkUpdates);
                }
            }
        }
        return taken > 0;
    }

    const contract::scatter::Buckets buckets_;
    const uint32_t chunks_;
    const uint32_t indices_;
    const uint32_t lists_;
    Span window_{0, 0};
    uint32_t widest_ = contract::scatter::kWindowTiles;
    uint32_t scanned_ = 0;  // chunks
    uint32_t used_ = 0;
    bool is_whole_ = false;
};

}  // namespace tilefuse::kernel
