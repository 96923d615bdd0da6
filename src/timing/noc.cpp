#include "timing/noc.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tilefuse/core/format.h"

namespace tilefuse::timing {
namespace {

std::uint8_t flits_for(std::uint32_t bytes) { return static_cast<std::uint8_t>(1 + ceil_div(bytes, chip::kFlitBytes)); }

}  // namespace

Noc::Noc(const Board& board, EventQueue& events, NocClient& client)
    : board_(board),
      events_(events),
      client_(client),
      fabric_(events, *this),
      interfaces_(kRouterCount),
      reservations_(kLinkCount),
      banks_(board.dram_banks) {}

void Noc::issue(std::uint32_t thread, std::uint32_t core, const Command& command) {
    const std::uint32_t router = router_at(command.noc, chip::core_position(board_.core_at(core)));
    const CoreCoord peer = command.in_dram ? chip::dram_position(command.peer, command.dram_port)
                                           : chip::core_position(board_.core_at(command.peer));
    const std::uint32_t index = transactions_.add({.command = &command,
                                                   .ready = events_.now() + chip::kSendCycles,
                                                   .thread = thread,
                                                   .core = core,
                                                   .router = router,
                                                   .peer_router = router_at(command.noc, peer),
                                                   .bytes_left = command.bytes});
    Interface& interface = interfaces_[router];
    const bool is_idle = interface.first_command == kNone;
    (is_idle ? interface.first_command : transactions_[interface.last_command].behind) = index;
    interface.last_command = index;
    if (is_idle) {
        start_command(router);
    }
}

void Noc::wake(Wakeup wakeup) {
    if (wakeup.kind == Wakeup::Kind::Lane) {
        fabric_.lane_is_ready(wakeup.index);
    } else if (wakeup.kind == Wakeup::Kind::Link) {
        fabric_.link_is_due(wakeup.index);
    } else {
        advance_multicast(wakeup.index);
    }
}

void Noc::start_command(std::uint32_t router) {
    const Interface& interface = interfaces_[router];
    const Transaction& transaction = transactions_[interface.first_command];
    const Command& command = *transaction.command;
    const Cycle ready = std::max({transaction.ready, interface.free_at, events_.now()});
    if (command.multicast) {
        events_.schedule(ready, {Wakeup::Kind::Multicast, router});
        return;
    }
    Packet packet{.ready = ready,
                  .transaction = interface.first_command,
                  .channel = command.channel,
                  .route = route_between(router, transaction.peer_router)};
    if (!command.is_read) {
        send_data(router, packet, command.bytes);
        return;
    }
    packet.kind = Packet::Kind::ReadRequest;
    for (std::uint32_t left = command.bytes; left > 0; left -= packet.bytes) {
        packet.bytes = static_cast<std::uint16_t>(std::min(left, chip::kNocPacketBytes));
        packet.last = packet.bytes == left;
        fabric_.send(router, packet);
    }
}

void Noc::finish_command(std::uint32_t router, Cycle when) {
    Interface& interface = interfaces_[router];
    const Transaction& transaction = transactions_[interface.first_command];
    client_.sent(transaction.thread, *transaction.command, when);
    interface.free_at = when;
    interface.first_command = transaction.behind;
    if (interface.first_command != kNone) {
        start_command(router);
    }
}

void Noc::send_data(std::uint32_t router, Packet packet, std::uint32_t bytes) {
    for (std::uint32_t left = bytes; left > 0; left -= packet.bytes) {
        packet.bytes = static_cast<std::uint16_t>(std::min(left, chip::kBurstBytes));
        packet.flits = flits_for(packet.bytes);
        packet.last = packet.bytes == left;
        fabric_.send(router, packet);
    }
}

void Noc::entered(std::uint32_t router, const Packet& packet, Cycle done) {
    if (!packet.last) {
        return;
    }
    if (packet.kind == Packet::Kind::ReadResponse) {
        --interfaces_[router].unanswered_reads;
        fabric_.retry(link_of(router, Port::Leave), events_.now() + 1);
    } else {
        finish_command(router, done);
    }
}

bool Noc::accepts(std::uint32_t router, const Packet& packet) {
    const Command& command = *transactions_[packet.transaction].command;
    if (packet.kind == Packet::Kind::ReadRequest) {
        return interfaces_[router].unanswered_reads < (command.in_dram ? chip::kDramReadQueue : chip::kL1ReadQueue);
    }
    if (packet.kind == Packet::Kind::Write && command.in_dram) {
        const double room_at = banks_[command.peer].free_at - chip::kDramWriteBacklogCycles;
        if (room_at > static_cast<double>(events_.now())) {
            fabric_.retry(link_of(router, Port::Leave), static_cast<Cycle>(std::ceil(room_at)));
            return false;
        }
    }
    return true;
}

void Noc::arrived(std::uint32_t router, const Packet& packet, Cycle done) {
    if (packet.kind == Packet::Kind::ReadRequest) {
        answer_read(router, packet);
    } else {
        take_data(router, packet, done);
    }
}

void Noc::answer_read(std::uint32_t router, const Packet& request) {
    const Transaction& transaction = transactions_[request.transaction];
    const Command& command = *transaction.command;
    ++interfaces_[router].unanswered_reads;
    Packet response{.ready = events_.now() + chip::kL1ReadCycles,
                    .transaction = request.transaction,
                    .route = route_between(router, transaction.router),
                    .kind = Packet::Kind::ReadResponse};
    if (command.in_dram) {
        // The data streams out as the bank yields it, so its last flit is what has to wait.
        const Cycle yielded = use_bank(command, request.bytes) + chip::kDramReadCycles;
        response.ready = std::max(response.ready, yielded - std::min<Cycle>(yielded, request.bytes / chip::kFlitBytes));
    }
    send_data(router, response, request.bytes);
}

void Noc::take_data(std::uint32_t router, const Packet& packet, Cycle done) {
    Transaction& transaction = transactions_[packet.transaction];
    const Command& command = *transaction.command;
    Cycle when = done + chip::kReceiveCycles;
    if (!command.is_read && command.in_dram) {
        use_bank(command, packet.bytes);
        when += chip::kDramWriteCycles;
    }
    transaction.bytes_left -= packet.bytes;
    if (transaction.bytes_left > 0) {
        return;
    }
    if (!command.is_read) {
        if (!command.in_dram) {
            client_.landed(command.peer, command, when);
        }
        // An acknowledgement is one flit on a channel of its own, so it is taken to meet nothing on its way.
        when += chip::kAcknowledgeCycles + Cycle{route_between(router, transaction.router).hops()} * chip::kHopCycles;
    }
    client_.completed(transaction.thread, command, when);
    transactions_.remove(packet.transaction);
}

Cycle Noc::use_bank(const Command& command, std::uint32_t bytes) {
    Bank& bank = banks_[command.peer];
    double cycles = command.is_read ? chip::dram_read_cycles(board_, bytes) : chip::dram_write_cycles(board_, bytes);
    cycles += std::exchange(bank.is_reading, command.is_read) == command.is_read ? 0 : chip::kDramTurnaroundCycles;
    bank.busy_cycles += cycles;
    bank.free_at = std::max(bank.free_at, static_cast<double>(events_.now())) + cycles;
    return static_cast<Cycle>(bank.free_at);
}

const MulticastTree& Noc::tree_of(const Transaction& transaction) {
    const Command& command = *transaction.command;
    const bool loopback = command.loopback;
    return trees_
        .try_emplace({transaction.router, command.peer, command.last_peer, loopback}, board_, transaction.core, command)
        .first->second;
}

// Only one multicast at a time may use a link. Returns whether the path is this router's already; if not, the
// multicast is woken again when it is, or when to try anew.
bool Noc::reserve_path(std::uint32_t router, const MulticastTree& tree) {
    Interface& interface = interfaces_[router];
    Cycle free_at = events_.now();
    bool is_held = interface.reserved == &tree;
    for (const std::uint32_t link : tree.links) {
        if (reservations_[link].router != router) {
            is_held = false;
            free_at = std::max(free_at, reservations_[link].until);
        }
    }
    if (is_held) {
        return true;
    }
    if (free_at == events_.now()) {
        free_at += tree.reservation_cycles;
        interface.reserved = &tree;
        for (const std::uint32_t link : tree.links) {
            reservations_[link] = {free_at + 1, router};
        }
    }
    events_.schedule(free_at, {Wakeup::Kind::Multicast, router});
    return false;
}

// A multicast crosses its whole tree at once, a burst at a time, taking turns with the unicasts on its links.
void Noc::advance_multicast(std::uint32_t router) {
    Interface& interface = interfaces_[router];
    const std::uint32_t index = interface.first_command;
    Transaction& transaction = transactions_[index];
    const Command& command = *transaction.command;
    const MulticastTree& tree = tree_of(transaction);
    if (!reserve_path(router, tree)) {
        return;
    }

    const std::uint32_t bytes = std::min(transaction.bytes_left, chip::kBurstBytes);
    transaction.bytes_left -= bytes;
    Cycle done = 0;
    for (const std::uint32_t link : tree.links) {
        done = std::max(done, fabric_.occupy(link, flits_for(bytes)));
    }
    // The sender takes in one acknowledgement from each receiver for each packet.
    const bool ends_packet = transaction.bytes_left % chip::kNocPacketBytes == 0;
    const auto acknowledgements = static_cast<Cycle>(
        ends_packet && !command.posted ? static_cast<double>(tree.receivers.size()) * chip::kMulticastAckCycles : 0);
    const bool goes_on = transaction.bytes_left > 0 || command.linked;
    const Cycle next = done + (goes_on ? acknowledgements : 0);
    for (const std::uint32_t link : tree.links) {
        reservations_[link].until = next + (goes_on ? chip::kLinkedGraceCycles : 0);
    }
    if (transaction.bytes_left > 0) {
        events_.schedule(next, {Wakeup::Kind::Multicast, router});
        return;
    }

    interface.reserved = command.linked ? &tree : nullptr;
    const Cycle received = done + chip::kReceiveCycles;
    for (const MulticastTree::Receiver& receiver : tree.receivers) {
        client_.landed(receiver.core, command, received + Cycle{receiver.hops} * chip::kHopCycles);
    }
    const Cycle round_trip = Cycle{tree.round_trip_hops} * chip::kHopCycles + chip::kAcknowledgeCycles;
    client_.completed(transaction.thread, command, received + round_trip);
    finish_command(router, next);
    transactions_.remove(index);
}

}  // namespace tilefuse::timing
