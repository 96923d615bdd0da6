// Brings one operand's strips into the same slot of a circular buffer on every core of a team.
//
// The members take turns, which spreads the reads over the NoC and lets one member read while another multicasts.
// For each strip:
//   1. Every other member reserves the slot and adds 1 to the sender's `room` semaphore.
//   2. The sender waits for them all. It reads and multicasts each stage, and then its number to their `arrived`.
//   3. Each member pushes a stage once `arrived` has reached that number.
// Nobody offers room for a strip before the last one has arrived, so neither count can run ahead.
#pragma once

#include "ops/common/kernels/broadcast.h"
#include "ops/linear/contract.h"

namespace tilefuse::kernel {

namespace linear = contract::linear;

class Feed {
public:
    Feed(const linear::Args& args, const linear::Side& side, bool is_held, uint32_t buffer, uint32_t room,
         uint32_t arrived)
        : side_(side),
          is_held_(is_held),
          k_stage_(args.k_stage),
          buffer_(buffer),
          base_(get_write_ptr(buffer)),
          room_(get_semaphore(room)),
          arrived_(get_semaphore(arrived)),
          team_{side.team.across ? 0U : get_absolute_logical_x(), side.team.down ? 0U : get_absolute_logical_y(),
                side.team.across ? args.width : 1, side.team.down ? args.height : 1},
          seat_(
              linear::seat_in(side.team, args.width, args.height, get_absolute_logical_x(), get_absolute_logical_y())),
          // Teams start on a diagonal, so that their senders do not crowd one row or column of the NoC.
          first_sender_(team_.x + team_.y) {}

    /// Delivers a step's strips of `lines`, which are rows or columns with `terms` tiles for each tile of K. On a
    /// sender, `start(address, strip, k)` starts the reads of a stage and returns its size in bytes, and
    /// `tidy(address, strip, k)` runs once they have landed.
    template <class Start, class Tidy>
    void deliver(const linear::Step& step, Span lines, uint32_t terms, const Start& start, const Tidy& tidy) {
        for_each_chunk(lines, side_.strip, [&](Span strip) {
            // Compute waits for the first strips, so they share the NoC with few others.
            while (known_ - pushed_ > least(side_.look_ahead, pushed_ + (is_held_ ? 1 : 0))) {
                receive();
            }
            const bool opens = step.opens && (is_held_ || strip.first == lines.first);
            const uint32_t stage = opens ? k_stage_ : step.k.count;
            stages_[known_ % kRemembered] = {divide_up(step.k.count, stage), stage * terms * strip.count};
            if (sender_of(known_) == seat_.index) {
                send(
                    step.k, stage, [&](uint32_t address, Span k) { return start(address, strip, k); },
                    [&](uint32_t address, Span k) { tidy(address, strip, k); });
            }
            ++known_;
            slot_ = (slot_ + 1) % side_.slots;
        });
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

    /// Pushes the last strips. A kernel that `has_multicast` still needs a write barrier.
    void close() {
        receive_all();
        if (seat_.count > 1) {
            noc_async_atomic_barrier();
        }
    }

    bool has_multicast() const { return turns_ > 0; }

    bool is_held() const { return is_held_; }

private:
    /// How a strip comes. Its last stage has the rest of the slot.
    struct Stages {
        uint32_t count;
        uint32_t pages;
    };
    /// Transaction ids tell the reads of the stages apart. Writes have 0.
    static constexpr uint32_t kFirstTransaction = 1;
    static constexpr uint32_t kRemembered = 4;
    static_assert(linear::kMostLookAhead < kRemembered);

    uint32_t sender_of(uint32_t strip) const { return (first_sender_ + strip) % seat_.count; }

    void offer_room() {
        const uint32_t sender = sender_of(pushed_);
        cb_reserve_back(buffer_, side_.slot_tiles);
        noc_semaphore_inc(address_on(team_.x + sender % team_.width, team_.y + sender / team_.width, room_), 1);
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
        const uint32_t first_address = base_ + slot_ * side_.slot_tiles * get_tile_size(buffer_);
        uint32_t end_address = first_address;
        uint32_t transaction = kFirstTransaction;
        for_each_chunk(block, stage_tiles, [&](Span k) {
            noc_async_read_set_trid(transaction++);
            end_address += start(end_address, k);
        });
        noc_async_read_set_trid(0);
        receive_all();
        const uint32_t stage_bytes = stages_[pushed_ % kRemembered].pages * get_tile_size(buffer_);
        push_stages([&](uint32_t stage, bool is_last) {
            const uint32_t address = first_address + stage * stage_bytes;
            const uint32_t first_k = block.first + stage * stage_tiles;
            await_reads(kFirstTransaction + stage, is_last);
            tidy(address, Span{first_k, least(stage_tiles, block.end() - first_k)});
            if (seat_.count > 1) {
                multicast(address, is_last ? end_address - address : stage_bytes, /*is_first_stage=*/stage == 0);
            }
        });
    }

    void receive() {
        if (!has_offered_) {
            offer_room();
        }
        has_offered_ = false;
        push_stages([&](uint32_t /*stage*/, bool /*is_last*/) {
            noc_semaphore_wait_min(l1_pointer(arrived_), stages_pushed_ + 1);
        });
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
        for (uint32_t stage = 0; stage < stages.count; ++stage, ++stages_pushed_) {
            const bool is_last = stage + 1 == stages.count;
            complete(stage, is_last);
            cb_push_back(buffer_, is_last ? side_.slot_tiles - stage * stages.pages : stages.pages);
        }
        ++pushed_;
    }

    void multicast(uint32_t address, uint32_t bytes, bool is_first_stage) {
        const uint64_t everyone = multicast_base(team_);
        const uint32_t others = seat_.count - 1;
        if (is_first_stage) {
            noc_semaphore_wait_min(l1_pointer(room_), ++turns_ * others);
        } else {
            noc_async_writes_flushed();  // before the count changes
        }
        noc_semaphore_set(l1_pointer(arrived_), stages_pushed_ + 1);
        noc_async_write_multicast(address, everyone | address, bytes, others, /*linked=*/true);
        noc_semaphore_set_multicast(arrived_, everyone | arrived_, others);
        // The next sender waits for this strip, so the arrival of its own shows that this one has left. Only in a small
        // team does this core start its next reads before that.
        if (others <= side_.look_ahead) {
            noc_async_writes_flushed();
        }
    }

    const linear::Side side_;
    const bool is_held_;
    const uint32_t k_stage_;
    const uint32_t buffer_;
    const uint32_t base_;
    const uint32_t room_;
    const uint32_t arrived_;
    const contract::Rectangle team_;
    const linear::Seat seat_;
    const uint32_t first_sender_;

    uint32_t known_ = 0;   // strips that `deliver` has been given
    uint32_t pushed_ = 0;  // those that compute has been given
    uint32_t slot_ = 0;    // of the next strip
    uint32_t stages_pushed_ = 0;
    Stages stages_[kRemembered] = {};  // of the strips that are known but not pushed
    uint32_t turns_ = 0;
    bool has_offered_ = false;
};

/// Writes the results of a panel's last step.
inline void write_results(const linear::Args& args, const linear::Step& step) {
    const auto output = tensor<contract::split::kOutput>();
    const uint32_t tile_bytes = get_tile_size(linear::kResults);
    linear::for_each_piece(args, step, [&](const linear::Piece& piece) {
        cb_wait_front(linear::kResults, args.piece_tiles());
        uint32_t address = get_read_ptr(linear::kResults);
        for (uint32_t row = piece.rows.first; row < piece.rows.end(); ++row) {
            for (uint32_t column = piece.columns.first; column < piece.columns.end(); ++column) {
                noc_async_write(address, output.get_noc_addr(row * args.columns.tiles + column), tile_bytes);
                address += tile_bytes;
            }
        }
        if (args.paces_writes) {
            noc_async_write_barrier();
        } else {
            noc_async_writes_flushed();
        }
        cb_pop_front(linear::kResults, args.piece_tiles());
    });
}

/// The whole of an operand's kernel. `deliver_step(step)` passes the step's strips to `feed`. The held operand's
/// processor has nothing else to do while compute works, so it writes the output.
template <class DeliverStep>
inline void move_operand(const linear::Args& args, Feed& feed, const DeliverStep& deliver_step) {
    linear::for_each_step(args, get_absolute_logical_x(), get_absolute_logical_y(), [&](const linear::Step& step) {
        deliver_step(step);
        if (feed.is_held()) {
            feed.end_group();
            if (step.is_last) {
                write_results(args, step);
            }
        }
    });
    feed.close();
    if (feed.is_held() || feed.has_multicast()) {
        noc_async_write_barrier();
    }
}

}  // namespace tilefuse::kernel
