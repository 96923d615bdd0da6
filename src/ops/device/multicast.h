// The one way in which our kernels multicast: a stream of deliveries to the same L1 addresses on a rectangle of cores.
//
// A multicast reserves its path, and the chip can hang if that path meets another multicast on the same NoC (the ISA
// documentation, BlackholeA0/NoC/MemoryMap.md, NOC_CMD_PATH_RESERVE). Three rules keep them apart:
//
//   1. A delivery is one linked transaction: its data, and then its number, which therefore cannot overtake the data.
//   2. A core waits for its last delivery to be acknowledged before it starts another or lets anybody else start one.
//   3. Streams on one NoC share no router. That is the planner's part: see `safe_sender` in ops/common/senders.h.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "ops/device/dataflow.h"

namespace tilefuse::kernel {

/// Every core of the rectangle takes part in every delivery, and any of them may be the sender:
///
///     a receiver   offer_room(sender)   then   receive()
///     the sender   await_room()         then   send(...)
///
/// One offer may cover several deliveries from one sender. A core offers again only once it has received them all.
/// Memory that the launch has not used yet needs no offer. Both semaphores start at 0 and only count up.
class Multicast {
public:
    Multicast(contract::Rectangle cores, uint32_t room_semaphore, uint32_t arrived_semaphore)
        : everyone_(address_of(cores)),
          receivers_(cores.core_count() - 1),
          room_(get_semaphore(room_semaphore)),
          arrived_(get_semaphore(arrived_semaphore)) {}

    bool has_receivers() const { return receivers_ > 0; }

    /// Tells the next sender, a logical core, that this core's copy of the memory may be overwritten.
    void offer_room(uint32_t sender_x, uint32_t sender_y) {
        settle();
        noc_semaphore_inc(address_on(sender_x, sender_y, room_), 1);
        has_offered_ = true;
    }

    void receive() { noc_semaphore_wait_min(l1_pointer(arrived_), ++deliveries_); }

    void await_room() {
        offers_ += receivers_;
        noc_semaphore_wait_min(l1_pointer(room_), offers_);
    }

    /// Delivers ranges of bytes. They must not change until this core's next call of `offer_room`, `send` or `finish`.
    void send(std::initializer_list<Span> ranges) {
        settle();
        *l1_pointer(arrived_) = ++deliveries_;
        await_stores(arrived_);
        for (const Span bytes : ranges) {
            noc_async_write_multicast(bytes.first, everyone_ | bytes.first, bytes.count, receivers_, /*linked=*/true);
        }
        noc_semaphore_set_multicast(arrived_, everyone_ | arrived_, receivers_);
        is_in_flight_ = true;
    }

    /// Before the kernel ends.
    void finish() {
        settle();
        if (has_offered_) {
            noc_async_atomic_barrier();
        }
    }

private:
    /// Of L1 address 0 on those cores. NoC 1 runs the other way, so there the corners change places.
    static uint64_t address_of(contract::Rectangle cores) {
        const uint32_t left = contract::noc_x(cores.x);
        const uint32_t top = contract::noc_y(cores.y);
        const uint32_t right = contract::noc_x(cores.x + cores.width - 1);
        const uint32_t bottom = contract::noc_y(cores.y + cores.height - 1);
        return noc_index == 0 ? get_noc_multicast_addr(left, top, right, bottom, 0)
                              : get_noc_multicast_addr(right, bottom, left, top, 0);
    }

    void settle() {
        if (is_in_flight_) {
            noc_async_write_barrier();
            is_in_flight_ = false;
        }
    }

    const uint64_t everyone_;
    const uint32_t receivers_;
    const uint32_t room_;
    const uint32_t arrived_;
    uint32_t offers_ = 0;
    uint32_t deliveries_ = 0;
    bool is_in_flight_ = false;
    bool has_offered_ = false;
};

inline bool is_this_core(uint32_t x, uint32_t y) {
    return get_absolute_logical_x() == x && get_absolute_logical_y() == y;
}

}  // namespace tilefuse::kernel
