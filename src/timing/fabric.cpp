#include "timing/fabric.h"

#include <algorithm>

namespace tilefuse::timing {
namespace {

// Lanes are numbered by the link that feeds them, then by channel, then by whether the packet has crossed its ring's
// dateline, which is what keeps a ring from deadlocking. Nothing lies behind a Leave link, so its lanes serve as the
// interface's outgoing queues.
constexpr std::uint32_t kResponseChannel = 7;
constexpr std::uint32_t kLanesPerLink = 16;

constexpr std::uint32_t lane_of(std::uint32_t link, std::uint32_t channel, bool crossed) {
    return link * kLanesPerLink + channel * 2 + (crossed ? 1 : 0);
}
constexpr std::uint32_t feeder_of(std::uint32_t lane) { return lane / kLanesPerLink; }
constexpr bool has_crossed(std::uint32_t lane) { return lane % 2 == 1; }

bool wraps(std::uint32_t link) {
    const std::uint32_t from = router_of(link);
    return noc_of(from) == 0 ? far_end(link) < from : far_end(link) > from;
}

}  // namespace

Fabric::Fabric(EventQueue& events, Endpoints& endpoints)
    : events_(events), endpoints_(endpoints), lanes_(std::size_t{kLinkCount} * kLanesPerLink), links_(kLinkCount) {
    for (std::uint32_t link = 0; link < kLinkCount; ++link) {
        links_[link].far_router = static_cast<std::uint16_t>(far_end(link));
        links_[link].is_dateline = wraps(link);
    }
}

void Fabric::send(std::uint32_t router, Packet packet) {
    const bool is_response = packet.kind == Packet::Kind::ReadResponse;
    packet.channel = is_response ? kResponseChannel : packet.channel % kResponseChannel;
    append(lane_of(link_of(router, Port::Leave), is_response ? kResponseChannel : 0, false), packets_.add(packet));
}

void Fabric::retry(std::uint32_t link, Cycle when) {
    when = std::max(when, links_[link].free_at);
    if (links_[link].retry_at != when) {
        links_[link].retry_at = when;
        events_.schedule(when, {Wakeup::Kind::Link, link});
    }
}

Cycle Fabric::occupy(std::uint32_t link, std::uint32_t cycles) {
    links_[link].busy_cycles += cycles;
    return links_[link].free_at = std::max(links_[link].free_at, events_.now()) + cycles;
}

void Fabric::append(std::uint32_t lane_index, std::uint32_t packet_index) {
    Lane& lane = lanes_[lane_index];
    Packet& packet = packets_[packet_index];
    packet.behind = kNone;
    set_flits(lane_index, lane.flits + packet.flits);
    if (lane.head == kNone) {
        lane.head = packet_index;
        events_.schedule(std::max({packet.ready, lane.free_at, events_.now()}), {Wakeup::Kind::Lane, lane_index});
    } else {
        packets_[lane.tail].behind = packet_index;
    }
    lane.tail = packet_index;
}

void Fabric::lane_is_ready(std::uint32_t lane_index) {
    const std::uint32_t feeder = feeder_of(lane_index);
    const Port port =
        port_of(feeder) == Port::Leave ? Port::Enter : packets_[lanes_[lane_index].head].route.next_port();
    const std::uint32_t link_index = link_of(links_[feeder].far_router, port);
    Link& link = links_[link_index];
    if (link.free_at <= events_.now() && !link.is_wanted() && try_forward(lane_index, link_index)) {
        return;
    }
    link.waiting[feeder % kPortCount] |= 1U << (lane_index % kLanesPerLink);
    link.feeders[feeder % kPortCount] = static_cast<std::uint16_t>(feeder);
    link_is_due(link_index);
}

void Fabric::link_is_due(std::uint32_t link_index) {
    Link& link = links_[link_index];
    const std::uint32_t last_port = link.last_port;
    for (std::uint32_t turn = 1; turn <= kPortCount && link.free_at <= events_.now(); ++turn) {
        serve_port(link_index, (last_port + turn) % kPortCount);
    }
    if (link.is_wanted() && link.free_at > events_.now()) {
        retry(link_index, link.free_at);
    }
}

void Fabric::serve_port(std::uint32_t link_index, std::uint32_t port) {
    Link& link = links_[link_index];
    const int first = link.last_lane[port] + 1;
    for (std::uint16_t lanes = std::rotr(link.waiting[port], first); lanes != 0; lanes &= lanes - 1) {
        const std::uint32_t lane = (first + std::countr_zero(lanes)) % kLanesPerLink;
        if (try_forward(link.feeders[port] * kLanesPerLink + lane, link_index)) {
            link.waiting[port] &= ~(1U << lane);
            return;
        }
    }
}

void Fabric::set_flits(std::uint32_t lane_index, std::uint32_t flits) {
    lanes_[lane_index].flits = flits;
    std::uint16_t& full_lanes = links_[feeder_of(lane_index)].full_lanes;
    const auto bit = static_cast<std::uint16_t>(1U << (lane_index % kLanesPerLink));
    full_lanes = flits >= chip::kLaneFlits ? full_lanes | bit : full_lanes & ~bit;
}

bool Fabric::is_starved(std::uint32_t link_index) {
    std::uint32_t blocked = 0;
    for (std::uint16_t lanes = links_[link_index].full_lanes; lanes != 0; lanes &= lanes - 1) {
        const Lane& lane = lanes_[link_index * kLanesPerLink + std::countr_zero(lanes)];
        blocked += packets_[lane.head].ready < events_.now() ? 1 : 0;
    }
    return blocked >= chip::kStarvingLanes;
}

bool Fabric::try_forward(std::uint32_t lane_index, std::uint32_t link_index) {
    Lane& lane = lanes_[lane_index];
    const std::uint32_t packet_index = lane.head;
    Packet& packet = packets_[packet_index];
    const Port port = port_of(link_index);
    Link& link = links_[link_index];
    const std::uint32_t feeder = feeder_of(lane_index);
    const bool crossed = link.is_dateline || (port_of(feeder) == port && has_crossed(lane_index));
    const std::uint32_t next_lane = lane_of(link_index, packet.channel, crossed);
    if (port == Port::Leave ? !endpoints_.accepts(router_of(link_index), packet)
                            : lanes_[next_lane].flits >= chip::kLaneFlits) {
        return false;
    }

    link.last_port = static_cast<std::uint8_t>(feeder % kPortCount);
    link.last_lane[link.last_port] = static_cast<std::uint8_t>(lane_index % kLanesPerLink);
    const Cycle now = events_.now();
    const Cycle crawl = port != Port::Leave && is_starved(link_index) ? (chip::kStarvedSlowdown - 1) * packet.flits : 0;
    const Cycle done = lane.free_at = occupy(link_index, packet.flits) + crawl;
    set_flits(lane_index, lane.flits - packet.flits);
    lane.head = packet.behind;
    if (lane.head != kNone) {
        events_.schedule(std::max(packets_[lane.head].ready, done), {Wakeup::Kind::Lane, lane_index});
    }
    // Word of the room takes a hop's time to get back.
    if (links_[feeder].is_wanted() && port_of(feeder) != Port::Leave) {
        retry(feeder, now + chip::kHopCycles);
    }

    // An endpoint may send packets, which moves the pool: it gets a copy.
    if (port == Port::Leave) {
        packets_.remove(packet_index);
        endpoints_.arrived(router_of(link_index), Packet(packet), done);
    } else if (port == Port::Enter) {
        packet.ready = now;
        append(next_lane, packet_index);
        endpoints_.entered(router_of(link_index), Packet(packet), done);
    } else {
        packet.ready = now + chip::kHopCycles + crawl;
        packet.route.take_hop();
        append(next_lane, packet_index);
    }
    return true;
}

}  // namespace tilefuse::timing
