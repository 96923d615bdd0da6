#include "timing/fabric.h"

#include <algorithm>

namespace tilefuse::timing {
namespace {

// Lanes are numbered by the link that feeds them, then by channel, then by whether the packet has crossed its ring's
// dateline, which is what keeps a ring from deadlocking. Nothing lies behind a Leave link, so its lanes serve as the
// interface's outgoing queues.
constexpr std::uint32_t kFirstResponseChannel = 6;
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

void Fabric::send(std::uint32_t router, const Packet& packet) {
    const std::uint32_t queue = packet.kind == Packet::Kind::ReadResponse ? kFirstResponseChannel : 0;
    append(lane_of(link_of(router, Port::Leave), queue, false), packets_.add(packet));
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
    lane.flits += packet.flits;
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
    const bool is_free = link.free_at <= events_.now();
    if (is_free && link.first_waiting == kNone && try_forward(lane_index, link_index)) {
        return;
    }
    lanes_[lane_index].next_waiting = kNone;
    (link.first_waiting == kNone ? link.first_waiting : lanes_[link.last_waiting].next_waiting) = lane_index;
    link.last_waiting = lane_index;
    link_is_due(link_index);
}

void Fabric::link_is_due(std::uint32_t link_index) {
    Link& link = links_[link_index];
    std::uint32_t previous = kNone;
    for (std::uint32_t lane = link.first_waiting; lane != kNone && link.free_at <= events_.now();
         previous = lane, lane = lanes_[lane].next_waiting) {
        if (try_forward(lane, link_index)) {
            (previous == kNone ? link.first_waiting : lanes_[previous].next_waiting) = lanes_[lane].next_waiting;
            link.last_waiting = link.last_waiting == lane ? previous : link.last_waiting;
        }
    }
    if (link.first_waiting != kNone && link.free_at > events_.now()) {
        retry(link_index, link.free_at);
    }
}

std::uint32_t Fabric::lane_with_room(std::uint32_t from_lane, std::uint32_t link_index, const Packet& packet) const {
    const bool goes_straight = port_of(feeder_of(from_lane)) == port_of(link_index);
    const bool crossed = links_[link_index].is_dateline || (goes_straight && has_crossed(from_lane));
    // A request keeps its channel. A response takes either of two.
    const bool is_response = packet.kind == Packet::Kind::ReadResponse;
    const std::uint32_t first = is_response ? kFirstResponseChannel : packet.channel % kFirstResponseChannel;
    for (std::uint32_t channel = first; channel < first + (is_response ? chip::kResponseChannels : 1); ++channel) {
        if (const std::uint32_t lane = lane_of(link_index, channel, crossed); lanes_[lane].flits < chip::kLaneFlits) {
            return lane;
        }
    }
    return kNone;
}

bool Fabric::try_forward(std::uint32_t lane_index, std::uint32_t link_index) {
    Lane& lane = lanes_[lane_index];
    const std::uint32_t packet_index = lane.head;
    Packet& packet = packets_[packet_index];
    const Port port = port_of(link_index);
    const std::uint32_t next_lane = port == Port::Leave ? kNone : lane_with_room(lane_index, link_index, packet);
    if (port == Port::Leave ? !endpoints_.accepts(router_of(link_index), packet) : next_lane == kNone) {
        return false;
    }

    const Cycle now = events_.now();
    const Cycle done = lane.free_at = occupy(link_index, packet.flits);
    lane.flits -= packet.flits;
    lane.head = packet.behind;
    if (lane.head != kNone) {
        events_.schedule(std::max(packets_[lane.head].ready, done), {Wakeup::Kind::Lane, lane_index});
    }
    // Word of the room takes a hop's time to get back.
    if (const std::uint32_t feeder = feeder_of(lane_index); links_[feeder].first_waiting != kNone) {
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
        packet.ready = now + chip::kHopCycles;
        packet.route.take_hop();
        append(next_lane, packet_index);
    }
    return true;
}

}  // namespace tilefuse::timing
