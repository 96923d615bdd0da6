// One core of a rectangle reads data and multicasts it to the same L1 address on the others.
#pragma once

#include <cstdint>

#include "ops/common/kernels/dataflow.h"

namespace tilefuse::kernel {

/// The multicast address of L1 address 0 on those cores. NoC 1 runs the other way, so there the corners change places.
inline uint64_t multicast_base(contract::Rectangle cores) {
    const uint32_t left = contract::noc_x(cores.x);
    const uint32_t top = contract::noc_y(cores.y);
    const uint32_t right = contract::noc_x(cores.x + cores.width - 1);
    const uint32_t bottom = contract::noc_y(cores.y + cores.height - 1);
    return noc_index == 0 ? get_noc_multicast_addr(left, top, right, bottom, 0)
                          : get_noc_multicast_addr(right, bottom, left, top, 0);
}

/// Every core of the rectangle makes the same series of transfers. For each one:
///
///     a receiver   request()              then   receive()
///     the sender   await_requests()       then   send() ... send_and_deliver()
///
/// Memory that the launch has not used yet needs no request. Both semaphores start at 0 and only count up, so neither
/// is ever reset. A kernel that made requests ends with an atomic barrier, and the sender with a write barrier.
class Broadcast {
public:
    /// `sender_x` and `sender_y` are a logical core inside the rectangle.
    Broadcast(contract::Rectangle cores, uint32_t sender_x, uint32_t sender_y, uint32_t delivered_semaphore)
        : sender_(address_on(sender_x, sender_y, 0)),
          everyone_(multicast_base(cores)),
          receivers_(cores.core_count() - 1),
          delivered_semaphore_(delivered_semaphore),
          is_sender_(get_absolute_logical_x() == sender_x && get_absolute_logical_y() == sender_y) {}

    bool is_sender() const { return is_sender_; }
    bool has_receivers() const { return receivers_ > 0; }

    /// Tells the sender that this core's copy of the memory may be overwritten.
    void request(uint32_t semaphore) const { noc_semaphore_inc(sender_ | get_semaphore(semaphore), 1); }

    void receive() { noc_semaphore_wait_min(semaphore_pointer(delivered_semaphore_), ++deliveries_); }

    /// A receiver asks again only once it has been served, so the total shows that each of them has asked.
    void await_requests(uint32_t semaphore) {
        requests_ += receivers_;
        noc_semaphore_wait_min(semaphore_pointer(semaphore), requests_);
    }

    void send(uint32_t address, uint32_t bytes) const {
        noc_async_write_multicast(address, everyone_ | address, bytes, receivers_);
    }

    /// A last `send`, and its delivery on the same path through the NoC, which takes about as long to reserve as 16 KiB
    /// to move. Until a flush, neither may the memory change nor another delivery follow.
    void send_and_deliver(uint32_t address, uint32_t bytes) {
        const uint32_t count = get_semaphore(delivered_semaphore_);
        *l1_pointer(count) = ++deliveries_;
        noc_async_write_multicast(address, everyone_ | address, bytes, receivers_, /*linked=*/true);
        noc_semaphore_set_multicast(count, everyone_ | count, receivers_);
    }

    /// Ends a series of requested transfers. A core that shared with nobody has nothing to wait for.
    void finish() const {
        if (!is_sender()) {
            noc_async_atomic_barrier();
        } else if (has_receivers()) {
            noc_async_write_barrier();
        }
    }

private:
    uint64_t sender_;
    uint64_t everyone_;
    uint32_t receivers_;
    uint32_t delivered_semaphore_;
    bool is_sender_;
    uint32_t requests_ = 0;
    uint32_t deliveries_ = 0;
};

}  // namespace tilefuse::kernel
