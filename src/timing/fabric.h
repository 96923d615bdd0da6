// Packets on their way through the routers.
//
// A packet moves whole, cutting through: it takes a link for one cycle a flit, and is at the next router a hop's
// latency after it started. Behind each link every virtual channel has a small first-in first-out buffer, a lane. A
// packet that cannot go on blocks those behind it, and a full lane blocks the link before it. That is how one crowded
// link or slow target comes to hold up traffic that never touches it. The lanes behind a link also share most of
// their space, so once a few are blocked the others crawl, and a saturated network carries less than a busy one.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "timing/event_queue.h"
#include "timing/pool.h"
#include "timing/torus.h"

namespace tilefuse::timing {

struct Packet {
    enum class Kind : std::uint8_t { Write, ReadRequest, ReadResponse };

    Cycle ready = 0;  ///< to leave the lane that it is in
    std::uint32_t transaction = 0;
    std::uint32_t behind = kNone;
    std::uint16_t bytes = 0;  ///< carried, or asked for
    std::uint8_t flits = 1;
    std::uint8_t channel = 0;
    Route route;
    Kind kind = Kind::Write;
    bool last = true;  ///< of its command or response
};

/// What is attached to the routers.
class Endpoints {
public:
    /// The packet has started into the network, and is wholly in it at `done`.
    virtual void entered(std::uint32_t router, const Packet& packet, Cycle done) = 0;
    /// After a refusal, the endpoint has `Fabric::retry` called when it may have room.
    virtual bool accepts(std::uint32_t router, const Packet& packet) = 0;
    /// The packet has started to leave the network, and is wholly out at `done`.
    virtual void arrived(std::uint32_t router, const Packet& packet, Cycle done) = 0;

protected:
    ~Endpoints() = default;
};

class Fabric {
public:
    Fabric(EventQueue& events, Endpoints& endpoints);

    /// Queues a packet at a router's interface. Requests and responses have a queue each.
    void send(std::uint32_t router, Packet packet);
    /// Looks again, at `when`, for a packet that the link can carry.
    void retry(std::uint32_t link, Cycle when);
    /// Takes a link for traffic that is not routed here, after what it now carries. Returns when that is over.
    Cycle occupy(std::uint32_t link, std::uint32_t cycles);

    void lane_is_ready(std::uint32_t lane_index);
    void link_is_due(std::uint32_t link_index);

    Cycle busy_cycles(std::uint32_t link) const { return links_[link].busy_cycles; }

private:
    struct Lane {
        Cycle free_at = 0;  ///< when the packet that last left is wholly out
        std::uint32_t head = kNone;
        std::uint32_t tail = kNone;
        std::uint32_t flits = 0;
    };

    /// Serves the links that lead to its router in turn, and the lanes behind each of them in turn.
    struct Link {
        Cycle free_at = 0;
        Cycle retry_at = 0;
        Cycle busy_cycles = 0;
        std::array<std::uint16_t, kPortCount> waiting{};  ///< by the port of the link before: a bit for each lane
        std::array<std::uint16_t, kPortCount> feeders{};  ///< those links
        std::array<std::uint8_t, kPortCount> last_lane{};
        std::uint8_t last_port = 0;
        bool is_dateline = false;
        std::uint16_t far_router = 0;
        std::uint16_t full_lanes = 0;  ///< behind it: a bit for each

        bool is_wanted() const { return std::bit_cast<std::uint64_t>(waiting) != 0; }
    };

    void append(std::uint32_t lane_index, std::uint32_t packet_index);
    bool try_forward(std::uint32_t lane_index, std::uint32_t link_index);
    void set_flits(std::uint32_t lane_index, std::uint32_t flits);
    bool is_starved(std::uint32_t link_index);
    void serve_port(std::uint32_t link_index, std::uint32_t port);

    EventQueue& events_;
    Endpoints& endpoints_;
    Pool<Packet> packets_;
    std::vector<Lane> lanes_;
    std::vector<Link> links_;
};

}  // namespace tilefuse::timing
