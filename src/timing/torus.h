// The routers of both NoCs, and the routes between them.
#pragma once

#include <cstdint>
#include <vector>

#include "tilefuse/core/board_timing.h"

namespace tilefuse::timing {

/// A router's links. A route enters, goes along the NoC's first axis, then along its second, and leaves.
enum class Port : std::uint8_t { Enter, FirstAxis, SecondAxis, Leave };
inline constexpr std::uint32_t kPortCount = 4;

inline constexpr std::uint32_t kRoutersPerNoc = chip::kTorus.x * chip::kTorus.y;
inline constexpr std::uint32_t kRouterCount = chip::kNocCount * kRoutersPerNoc;
inline constexpr std::uint32_t kLinkCount = kRouterCount * kPortCount;

/// Positions are physical ones, as NoC 0 counts them.
constexpr std::uint32_t router_at(std::uint32_t noc, CoreCoord position) {
    return noc * kRoutersPerNoc + position.y * chip::kTorus.x + position.x;
}
constexpr std::uint32_t noc_of(std::uint32_t router) { return router / kRoutersPerNoc; }
constexpr CoreCoord position_of(std::uint32_t router) {
    return {router % chip::kTorus.x, router % kRoutersPerNoc / chip::kTorus.x};
}

constexpr std::uint32_t link_of(std::uint32_t router, Port port) {
    return router * kPortCount + static_cast<std::uint32_t>(port);
}
constexpr std::uint32_t router_of(std::uint32_t link) { return link / kPortCount; }
constexpr Port port_of(std::uint32_t link) { return static_cast<Port>(link % kPortCount); }

/// NoC 0 goes +x and then +y; NoC 1 goes -y and then -x. Both wrap.
constexpr std::uint32_t far_end(std::uint32_t link) {
    const std::uint32_t noc = noc_of(router_of(link));
    const Port port = port_of(link);
    CoreCoord position = position_of(router_of(link));
    if (port == (noc == 0 ? Port::FirstAxis : Port::SecondAxis)) {
        position.x = (position.x + (noc == 0 ? 1 : chip::kTorus.x - 1)) % chip::kTorus.x;
    } else if (port == Port::FirstAxis || port == Port::SecondAxis) {
        position.y = (position.y + (noc == 0 ? 1 : chip::kTorus.y - 1)) % chip::kTorus.y;
    }
    return router_at(noc, position);
}

struct Route {
    std::uint8_t first_axis_hops = 0;
    std::uint8_t second_axis_hops = 0;

    constexpr std::uint32_t hops() const { return first_axis_hops + second_axis_hops; }
    constexpr Port next_port() const {
        if (first_axis_hops > 0) {
            return Port::FirstAxis;
        }
        return second_axis_hops > 0 ? Port::SecondAxis : Port::Leave;
    }
    constexpr void take_hop() { --(first_axis_hops > 0 ? first_axis_hops : second_axis_hops); }
};

/// Between two routers of one NoC.
constexpr Route route_between(std::uint32_t from, std::uint32_t to) {
    const auto ahead = [](std::uint32_t start, std::uint32_t end, std::uint32_t size) {
        return static_cast<std::uint8_t>((end + size - start) % size);
    };
    const CoreCoord start = position_of(from);
    const CoreCoord end = position_of(to);
    if (noc_of(from) == 0) {
        return {ahead(start.x, end.x, chip::kTorus.x), ahead(start.y, end.y, chip::kTorus.y)};
    }
    return {ahead(end.y, start.y, chip::kTorus.y), ahead(end.x, start.x, chip::kTorus.x)};
}

}  // namespace tilefuse::timing
