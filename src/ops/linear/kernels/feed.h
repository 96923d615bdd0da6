// Brings one operand's strips into the same slot of a circular buffer on every core of a team.
//
// The members take turns, which spreads the reads over the NoC and lets one member read while another multicasts.
// For each strip:
//   1. Every other member reserves the slot and adds 1 to the sender's `room` semaphore.
//   2. The sender reads the strip, waits for them all, and multicasts it, and then its number to their `arrived`.
//   3. Each member pushes the slot once `arrived` has that number.
// Nobody offers room for a strip before the last one has arrived, so neither count can run ahead.
#pragma once

#include "ops/common/kernels/broadcast.h"
#include "ops/linear/contract.h"

namespace tilefuse::kernel {

namespace linear = contract::linear;

class Feed {
public:
    Feed(const linear::Args& args, const linear::Side& side, uint32_t buffer, uint32_t room, uint32_t arrived)
        : buffer_(buffer),
          slot_tiles_(side.slot_tiles),
          slots_(side.slots),
          group_(side.group),
          base_(get_write_ptr(buffer)),
          slot_bytes_(side.slot_tiles * get_tile_size(buffer)),
          room_(get_semaphore(room)),
          arrived_(get_semaphore(arrived)),
          team_{side.team.across ? 0U : get_absolute_logical_x(), side.team.down ? 0U : get_absolute_logical_y(),
                side.team.across ? args.width : 1, side.team.down ? args.height : 1},
          seat_(linear::seat_in(side.team, args.width, args.height, get_absolute_logical_x(),
                                get_absolute_logical_y())) {}

    /// Delivers the next strip. On its sender, `start(address)` starts its reads and returns its size in bytes, and
    /// `tidy(address)` runs once they have landed. On the others the strip is pushed by the next call or by `settle`.
    template <class Start, class Tidy>
    void deliver(const Start& start, const Tidy& tidy) {
        const uint32_t sender = strips_ % seat_.count;
        if (sender != seat_.index) {
            settle();
            cb_reserve_back(buffer_, slot_tiles_);
            noc_semaphore_inc(address_on(team_.x + sender % team_.width, team_.y + sender / team_.width, room_), 1);
            is_awaiting_ = true;
        } else {
            // The strip that is still awaited has the slot before this one.
            cb_reserve_back(buffer_, (is_awaiting_ ? 2 : 1) * slot_tiles_);
            const uint32_t address = base_ + slot_ * slot_bytes_;
            const uint32_t bytes = start(address);
            settle();
            noc_async_read_barrier();
            tidy(address);
            if (seat_.count > 1) {
                multicast(address, bytes);
            }
            cb_push_back(buffer_, slot_tiles_);
        }
        ++strips_;
        slot_ = (slot_ + 1) % slots_;
    }

    /// Ends a step of the held operand: pushes its last strip, and empty slots for the rest of its group.
    void end_group() {
        settle();
        if (const uint32_t used = slot_ % group_; used != 0) {
            cb_reserve_back(buffer_, (group_ - used) * slot_tiles_);
            cb_push_back(buffer_, (group_ - used) * slot_tiles_);
            slot_ = (slot_ + group_ - used) % slots_;
        }
    }

    /// Pushes the last strip, and waits until the other members have all that this one sent them.
    void close() {
        settle();
        if (seat_.count > 1) {
            noc_async_atomic_barrier();
        }
    }

    bool has_multicast() const { return turns_ > 0; }

private:
    void settle() {
        if (is_awaiting_) {
            noc_semaphore_wait_min(l1_pointer(arrived_), strips_);
            cb_push_back(buffer_, slot_tiles_);
            is_awaiting_ = false;
        }
    }

    void multicast(uint32_t address, uint32_t bytes) {
        const uint64_t everyone = multicast_base(team_);
        const uint32_t others = seat_.count - 1;
        noc_semaphore_set(l1_pointer(arrived_), strips_ + 1);
        noc_semaphore_wait_min(l1_pointer(room_), ++turns_ * others);
        noc_async_write_multicast(address, everyone | address, bytes, others, /*linked=*/true);
        noc_semaphore_set_multicast(arrived_, everyone | arrived_, others);
        noc_async_writes_flushed();
    }

    const uint32_t buffer_;
    const uint32_t slot_tiles_;
    const uint32_t slots_;
    const uint32_t group_;
    const uint32_t base_;
    const uint32_t slot_bytes_;
    const uint32_t room_;
    const uint32_t arrived_;
    const contract::Rectangle team_;
    const linear::Seat seat_;

    uint32_t strips_ = 0;
    uint32_t slot_ = 0;
    uint32_t turns_ = 0;
    bool is_awaiting_ = false;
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
        noc_async_writes_flushed();
        cb_pop_front(linear::kResults, args.piece_tiles());
    });
}

/// The whole of an operand's kernel. `deliver_step(step)` passes the step's strips to `feed`. The held operand's
/// processor has nothing else to do while compute works, so it writes the output.
template <class DeliverStep>
inline void move_operand(const linear::Args& args, Feed& feed, bool is_held, const DeliverStep& deliver_step) {
    linear::for_each_step(args, get_absolute_logical_x(), get_absolute_logical_y(), [&](const linear::Step& step) {
        deliver_step(step);
        if (is_held) {
            feed.end_group();
            if (step.is_last) {
                write_results(args, step);
            }
        }
    });
    feed.close();
    if (is_held || feed.has_multicast()) {
        noc_async_write_barrier();
    }
}

}  // namespace tilefuse::kernel
