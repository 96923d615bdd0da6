// Brings one operand's strips into the same slot of a circular buffer on every core of a team.
//
// The members take turns, which spreads the reads over the NoC and lets one member read while another multicasts.
// For each strip:
//   1. Every other member reserves the slot and offers the sender room.
//   2. The sender waits for them all. It reads each stage and multicasts it.
//   3. Each member pushes a stage once it has arrived.
// Nobody offers room for a strip before the last one has arrived, so a team has one multicast in flight at a time. Its
// cores are a whole row or column of the rectangle, or all of it, so no other team's multicast crosses theirs.
#pragma once

#include "ops/device/multicast.h"
#include "ops/matmul/contract.h"

namespace tilefuse::kernel {

namespace matmul = contract::matmul;

class Feed {
public:
    /// Windows and panes come without stages: they take too many reads for a transaction to count, and finding their
    /// pixels anew for each stage would cost more than it saves.
    Feed(const matmul::Args& args, const matmul::Side& side, bool is_held, uint32_t buffer, uint32_t page_bytes,
         bool has_stages, uint32_t room, uint32_t arrived)
        : side_(side),
          is_held_(is_held),
          k_stage_(has_stages ? args.k_stage : args.k_block),
          buffer_(buffer),
          page_bytes_(page_bytes),
          base_(get_write_ptr(buffer)),
          team_{side.team.across ? args.left : get_absolute_logical_x(), side.team.down ? 0U : get_absolute_logical_y(),
                side.team.across ? args.width : 1, side.team.down ? args.height : 1},
          stream_(team_, room, arrived),
          seat_(matmul::seat_in(side.team, args.width, args.height, get_absolute_logical_x() - args.left,
                                get_absolute_logical_y())),
          first_sender_(
              matmul::sender_of(side.team, seat_, get_absolute_logical_x() - args.left, get_absolute_logical_y(), 0)) {}

    /// Delivers a step's strips of `lines`, which are rows or columns with `terms` pages for each tile of K. On a
    /// sender, `start(address, strip, k)` starts the reads of a stage and returns its size in bytes, and
    /// `tidy(address, strip, k)` runs once they have landed.
    template <class Start, class Tidy>
    void deliver(const matmul::Step& step, Span lines, uint32_t terms, const Start& start, const Tidy& tidy) {
        for_each_chunk(lines, side_.strip, [&](Span strip) {
            // Compute waits for the first strips, so they share the NoC with few others.
            while (known_ - pushed_ >
                   (side_.round > 1 ? known_ % side_.round : least(side_.look_ahead, pushed_ + (is_held_ ? 1 : 0)))) {
                receive();
            }
            const bool opens = step.opens && (is_held_ || strip.first == lines.first);
            const uint32_t stage = opens ? k_stage_ : step.k.count;
            stages_[known_ % kRemembered] = {static_cast<uint16_t>(divide_up(step.k.count, stage)),
                                             static_cast<uint16_t>(stage * terms * strip.count)};
            if (sender_of(known_) == seat_.index) {
                send(
                    step.k, stage, [&](uint32_t address, Span k) { return start(address, strip, k); },
                    [&](uint32_t address, Span k) { tidy(address, strip, k); });
            }
            ++known_;
            slot_ = (slot_ + 1) % side_.slots;
        });
    }

    /// The same with far fewer instructions, for a core that shares nothing and strips of one line and one stage.
    template <class Start>
    void deliver_alone(Span lines, const Start& start) {
        for (uint32_t line = lines.first; line < lines.end(); ++line) {
            cb_reserve_back(buffer_, side_.slot_tiles);
            start(get_write_ptr(buffer_), line);
            noc_async_read_barrier();
            cb_push_back(buffer_, side_.slot_tiles);
        }
        slot_ = (slot_ + lines.count) % side_.slots;
    }

    /// Ends a step of the held operand: pushes its last strips, and empty slots for the rest of its group.
    void end_group() {
        receive_all();
        if (const uint32_t used = slot_ % side_.group; used != 0) {
            cb_reserve_back(buffer_, (side_.group - used) * side_.slot_tiles);
            cb_push_back(buffer_, (side_.group - used) * side_.slot_tiles);
            slot_ = (slot_ + side_.group - used) % side_.slots;
        }
    }

    /// Pushes the last strips.
    void close() {
        receive_all();
        stream_.finish();
    }

    bool is_shared() const { return stream_.has_receivers(); }

private:
    /// How a strip comes. Its last stage has the rest of the slot.
    struct Stages {
        uint16_t count;
        uint16_t pages;
    };
    /// Transaction ids tell the reads of the stages apart. Writes have 0.
    static constexpr uint32_t kFirstTransaction = 1;
    static constexpr uint32_t kRemembered = matmul::kLongestRound;
    static_assert(matmul::kMostLookAhead < kRemembered);

    uint32_t sender_of(uint32_t strip) const { return (first_sender_ + strip) % seat_.count; }

    void offer_room() {
        const uint32_t sender = sender_of(pushed_);
        cb_reserve_back(buffer_, side_.slot_tiles);
        stream_.offer_room(team_.x + sender % team_.width, team_.y + sender / team_.width);
        has_offered_ = true;
    }

    /// The others receive the strip during a later call, so that each sender can start its reads while earlier strips
    /// are still on their way.
    template <class Start, class Tidy>
    void send(Span block, uint32_t stage_tiles, const Start& start, const Tidy& tidy) {
        const uint32_t awaited = known_ - pushed_;
        if (awaited > 0) {
            offer_room();
        }
        cb_reserve_back(buffer_, (awaited + 1) * side_.slot_tiles);
        const uint32_t first_address = base_ + slot_ * side_.slot_tiles * page_bytes_;
        uint32_t end_address = first_address;
        uint32_t transaction = kFirstTransaction;
        for_each_chunk(block, stage_tiles, [&](Span k) {
            noc_async_read_set_trid(transaction++);
            end_address += start(end_address, k);
        });
        noc_async_read_set_trid(0);
        receive_all();
        const uint32_t stage_bytes = stages_[pushed_ % kRemembered].pages * page_bytes_;
        push_stages([&](uint32_t stage, bool is_last) {
            const uint32_t address = first_address + stage * stage_bytes;
            const uint32_t first_k = block.first + stage * stage_tiles;
            await_reads(kFirstTransaction + stage, is_last);
            tidy(address, Span{first_k, least(stage_tiles, block.end() - first_k)});
            if (stream_.has_receivers()) {
                if (stage == 0) {
                    stream_.await_room();
                }
                stream_.send({{address, is_last ? end_address - address : stage_bytes}});
            }
        });
    }

    void receive() {
        if (!has_offered_) {
            offer_room();
        }
        has_offered_ = false;
        push_stages([&](uint32_t /*stage*/, bool /*is_last*/) { stream_.receive(); });
    }

    void receive_all() {
        while (pushed_ < known_) {
            receive();
        }
    }

    /// Pushes the oldest strip, each stage after `complete(stage, is_last)`.
    template <class Complete>
    void push_stages(const Complete& complete) {
        const Stages stages = stages_[pushed_ % kRemembered];
        for (uint32_t stage = 0; stage < stages.count; ++stage) {
            const bool is_last = stage + 1 == stages.count;
            complete(stage, is_last);
            cb_push_back(buffer_, is_last ? side_.slot_tiles - stage * stages.pages : stages.pages);
        }
        ++pushed_;
    }

    const matmul::Side& side_;
    const bool is_held_;
    const uint32_t k_stage_;
    const uint32_t buffer_;
    const uint32_t page_bytes_;
    const uint32_t base_;
    const contract::Rectangle team_;
    Multicast stream_;
    const matmul::Seat seat_;
    const uint32_t first_sender_;

    uint32_t known_ = 0;          // strips that `deliver` has been given
    uint32_t pushed_ = 0;         // those that compute has been given
    uint32_t slot_ = 0;           // of the next strip
    Stages stages_[kRemembered];  // of the strips that are known but not pushed
    bool has_offered_ = false;
};

}  // namespace tilefuse::kernel
