#include "check/order/ordering.h"

#include <algorithm>

namespace tilefuse::check {
namespace {

using emulator::BarrierKind;
using emulator::BarrierPassed;

bool covers(const BarrierPassed& barrier, const Access& transfer) {
    if (barrier.noc != transfer.noc || (barrier.transaction_id != BarrierPassed::kAnyTransaction &&
                                        barrier.transaction_id != transfer.transaction_id)) {
        return false;
    }
    switch (barrier.kind) {
        case BarrierKind::Reads:
            return transfer.kind == AccessKind::ReadSource || transfer.kind == AccessKind::ReadTarget;
        case BarrierKind::Writes:
            return !transfer.posted &&
                   (transfer.kind == AccessKind::WriteSource || transfer.kind == AccessKind::WriteTarget);
        case BarrierKind::WritesFlushed:
            return !transfer.posted && transfer.kind == AccessKind::WriteSource;
        case BarrierKind::PostedFlushed:
            return transfer.posted && transfer.kind == AccessKind::WriteSource;
        default:
            return !transfer.posted && transfer.kind == AccessKind::AtomicTarget;
    }
}

bool is_delivery(AccessKind kind) { return kind == AccessKind::WriteTarget || kind == AccessKind::AtomicTarget; }

}  // namespace

Ordering::Ordering(std::uint32_t core_count) : threads_(std::size_t{core_count} * kMemoryUnits) {
    for (std::uint32_t thread = 0; thread < threads_.size(); ++thread) {
        threads_[thread].clock = Clock(thread / kMemoryUnits);
        threads_[thread].clock.tick(static_cast<ThreadId>(thread));
    }
}

Clock Ordering::release(ThreadId thread) {
    Clock released = threads_[thread].clock;
    threads_[thread].clock.tick(thread);
    return released;
}

void Ordering::pass_barrier(ThreadId thread, const BarrierPassed& barrier) {
    std::vector<BarrierLog>& logs = threads_[thread].barriers;
    auto log = std::ranges::find_if(logs, [&barrier](const BarrierLog& other) {
        return other.barrier.kind == barrier.kind && other.barrier.noc == barrier.noc &&
               other.barrier.transaction_id == barrier.transaction_id;
    });
    BarrierLog& own = log == logs.end() ? logs.emplace_back(BarrierLog{barrier, {}}) : *log;
    own.forgotten_until = forget_oldest(own.times) > 0 ? own.times.front() : own.forgotten_until;
    own.times.push_back(threads_[thread].clock.tick(thread));
}

void Ordering::see_arrival(ThreadId thread, const Access& signal) {
    const bool atomic = signal.kind == AccessKind::AtomicTarget;
    std::vector<ArrivalLog>& logs = threads_[signal.thread].arrivals;
    const auto found = std::ranges::find_if(logs, [&](const ArrivalLog& log) {
        return log.witness == thread && log.noc == signal.noc && log.channel == signal.channel && log.atomic == atomic;
    });
    ArrivalLog& log = found == logs.end()
                          ? logs.emplace_back(ArrivalLog{thread, signal.noc, signal.channel, atomic, {}, {}})
                          : *found;
    if (log.sent.empty() || log.sent.back() < signal.time) {
        forget_oldest(log.sent);
        if (forget_oldest(log.seen) > 0) {
            log.seen.front() = 0;
        }
        log.sent.push_back(signal.time);
        log.seen.push_back(clock_of(thread).time_of(thread));
    }
}

bool Ordering::is_behind_barrier(const Access& transfer, const Clock& clock) const {
    const std::uint32_t known = clock.time_of(transfer.thread);
    return std::ranges::any_of(threads_[transfer.thread].barriers, [&](const BarrierLog& log) {
        if (log.times.back() <= transfer.time || !covers(log.barrier, transfer)) {
            return false;
        }
        return log.times.back() <= known || transfer.time < log.forgotten_until ||
               *std::ranges::upper_bound(log.times, transfer.time) <= known;
    });
}

Order Ordering::has_arrived(const Access& transfer, const Clock& clock) const {
    Order order = Order::None;
    for (const ArrivalLog& log : threads_[transfer.thread].arrivals) {
        // A multicast reads its source once, so one receiver is witness enough that it has left.
        const bool same_way =
            (transfer.receiver == Access::kManyCores || transfer.receiver == log.witness / kMemoryUnits) &&
            log.noc == transfer.noc && log.channel == transfer.channel;
        if (!same_way || log.sent.back() < transfer.time) {
            continue;
        }
        const std::uint32_t seen = log.seen[std::ranges::lower_bound(log.sent, transfer.time) - log.sent.begin()];
        if (seen <= clock.time_of(log.witness)) {
            order = std::max(
                order, log.atomic && transfer.kind != AccessKind::AtomicTarget ? Order::Customary : Order::Promised);
        }
    }
    return order;
}

Order Ordering::is_over(const Access& earlier, const Clock& clock) const {
    if (earlier.time > clock.time_of(earlier.thread)) {
        return Order::None;
    }
    if (!earlier.is_transfer() || is_behind_barrier(earlier, clock)) {
        return Order::Promised;
    }
    return earlier.receiver == Access::kNoCore ? Order::None : has_arrived(earlier, clock);
}

Order Ordering::between(const Access& earlier, const Access& later) const {
    const Order known = is_over(earlier, clock_of(later.thread));
    const bool same_channel = earlier.thread == later.thread && earlier.noc == later.noc &&
                              earlier.channel == later.channel && is_delivery(earlier.kind) &&
                              (is_delivery(later.kind) || later.kind == AccessKind::ReadSource);
    if (known == Order::Promised || !same_channel) {
        return known;
    }
    return earlier.kind == AccessKind::WriteTarget && later.kind == AccessKind::AtomicTarget ? Order::Customary
                                                                                             : Order::Promised;
}

}  // namespace tilefuse::check
