// Brings what a step needs for each of its keys to all the cores that share it.
#pragma once

#include <cstdint>

#include "ops/attention/contract.h"
#include "ops/device/multicast.h"

namespace tilefuse::kernel {

using namespace contract::attention;

/// Transaction ids tell the reads of the pieces, and of the queries, apart. All other reads have 0.
constexpr uint32_t kQueryTransaction = 1;
constexpr uint32_t kFirstPieceTransaction = 2;
constexpr uint32_t kPieceTransactions = 8;
/// More would take longer to issue than the first piece takes to land.
constexpr uint32_t kMostReadsAhead = 20;
static_assert(kMostReadsAhead <= kPieceTransactions * kSectionTiles);

/// A multicast stream whose sender never changes.
struct SharedStream : Multicast {
    SharedStream(const Sharers& sharers, uint32_t room_semaphore, uint32_t arrived_semaphore)
        : Multicast(sharers.cores, room_semaphore, arrived_semaphore),
          sender_x(sharers.sender_x),
          sender_y(sharers.sender_y),
          is_sender(is_this_core(sender_x, sender_y)) {}

    const uint32_t sender_x;
    const uint32_t sender_y;
    const bool is_sender;
};

/// A chunk's width of pages for one buffer. If compute is waiting for them already, they come a section of keys at a
/// time, so that reading, multicasting and multiplying overlap. Otherwise they are one piece.
///
/// On the sender, `source.start_reading(keys, address)` starts a piece, whose keys count within the chunk, and
/// `source.tidy(keys, tail_keys, address)` runs once it has landed.
template <uint32_t Buffer, class Source>
class Pieces {
public:
    /// Makes room, and starts the first reads.
    Pieces(const Schedule& schedule, const Step& step, uint32_t key_pages, SharedStream& sharers, const Source& source)
        : schedule_(schedule),
          sharers_(sharers),
          source_(source),
          key_pages_(key_pages),
          keys_(step.keys().count),
          tail_keys_(step.tail_keys()),
          piece_keys_(Buffer != kValues && step.is_first() ? kSectionTiles : keys_) {
        cb_reserve_back(Buffer, schedule.chunk_tiles * key_pages);
        address_ = get_write_ptr(Buffer);
        if (sharers.is_sender) {
            read_ahead_of(0);
        } else {
            sharers.offer_room(sharers.sender_x, sharers.sender_y);
        }
    }

    void push_all() {
        for_each_chunk({0, keys_}, piece_keys_, [&](Span piece) {
            if (sharers_.is_sender) {
                send(piece);
            } else {
                sharers_.receive();
                push(piece);
            }
        });
    }

private:
    static uint32_t transaction_of(uint32_t key) {
        return kFirstPieceTransaction + key / kSectionTiles % kPieceTransactions;
    }
    uint32_t bytes_of(uint32_t keys) const { return keys * key_pages_ * get_tile_size(Buffer); }

    /// Starts the piece at `key`, and as many after it as may be in flight.
    [[gnu::noinline]] void read_ahead_of(uint32_t key) {
        for (; started_ < keys_; started_ += piece_keys_) {
            const uint32_t ahead = started_ + piece_keys_ - key;
            if (started_ > key && ahead * key_pages_ > least(schedule_.reads_in_flight, kMostReadsAhead)) {
                break;
            }
            noc_async_read_set_trid(transaction_of(started_));
            source_.start_reading({started_, least(piece_keys_, keys_ - started_)}, address_ + bytes_of(started_));
        }
        noc_async_read_set_trid(0);
    }

    void send(Span piece) {
        const uint32_t address = address_ + bytes_of(piece.first);
        await_reads(transaction_of(piece.first), /*is_last=*/piece.end() == keys_);
        source_.tidy(piece, piece.end() == keys_ ? tail_keys_ : 0, address);
        if (sharers_.has_receivers()) {
            if (piece.first == 0) {
                sharers_.await_room();
            }
            sharers_.send({{address, bytes_of(piece.count)}});
        }
        push(piece);
        read_ahead_of(piece.end());
    }

    void push(Span piece) const {
        const uint32_t end = piece.end() == keys_ ? schedule_.chunk_tiles : piece.end();
        cb_push_back(Buffer, (end - piece.first) * key_pages_);
    }

    const Schedule& schedule_;
    SharedStream& sharers_;
    const Source source_;
    const uint32_t key_pages_;
    const uint32_t keys_;
    const uint32_t tail_keys_;
    const uint32_t piece_keys_;
    uint32_t address_ = 0;
    uint32_t started_ = 0;
};

}  // namespace tilefuse::kernel
