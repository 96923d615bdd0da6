#include "timing/multicast_tree.h"

#include <algorithm>

#include "timing/torus.h"

namespace tilefuse::timing {

MulticastTree::MulticastTree(const Board& board, std::uint32_t sender_core, const Command& command) {
    const std::uint32_t sender = router_at(command.noc, chip::core_position(board.core_at(sender_core)));
    std::uint32_t nearest_hops = chip::kTorus.x + chip::kTorus.y;
    std::uint32_t farthest_hops = 0;
    links.push_back(link_of(sender, Port::Enter));
    for (const CoreCoord core : cores_of({{board.core_at(command.peer), board.core_at(command.last_peer)}})) {
        const std::uint32_t receiver = router_at(command.noc, chip::core_position(core));
        if (receiver == sender && !command.loopback) {
            continue;
        }
        Route route = route_between(sender, receiver);
        receivers.push_back({board.index_of(core), route.hops()});
        nearest_hops = std::min(nearest_hops, route.hops());
        farthest_hops = std::max(farthest_hops, route.hops());
        round_trip_hops = std::max(round_trip_hops, route.hops() + route_between(receiver, sender).hops());
        for (std::uint32_t router = sender; router != receiver; route.take_hop()) {
            links.push_back(link_of(router, route.next_port()));
            router = far_end(links.back());
        }
        links.push_back(link_of(receiver, Port::Leave));
    }
    std::ranges::sort(links);
    links.erase(std::unique(links.begin(), links.end()), links.end());

    nearest_hops = std::min(nearest_hops, farthest_hops);
    reservation_cycles =
        nearest_hops * chip::kReserveApproachHopCycles + (farthest_hops - nearest_hops) * 2 * chip::kHopCycles;
}

}  // namespace tilefuse::timing
