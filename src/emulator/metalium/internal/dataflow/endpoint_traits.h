// The two shapes that most noc_traits_t have. `Traits` is the specialisation that derives from one of them.
#pragma once

#include <cstdint>

#include "api/dataflow/noc.h"

struct DataflowBufferArgs {
    uint32_t offset_bytes{};
};

namespace tilefuse::noc {

/// Memory of this core. `Traits` has `read_address(endpoint)` and `write_address(endpoint)`.
template <typename Traits>
struct LocalTraits {
    using src_args_type = DataflowBufferArgs;
    using dst_args_type = DataflowBufferArgs;
    struct dst_args_mcast_type {
        uint32_t noc_x_start{};
        uint32_t noc_y_start{};
        uint32_t noc_x_end{};
        uint32_t noc_y_end{};
        uint32_t offset_bytes{};
    };

    template <Noc::AddressType Type, typename Endpoint>
    TILEFUSE_API static uint32_t src_addr(const Endpoint& endpoint, const Noc&, const src_args_type& args) {
        static_assert(Type == Noc::AddressType::LOCAL_L1, "local memory cannot be the source of a read");
        return Traits::read_address(endpoint) + args.offset_bytes;
    }

    template <Noc::AddressType Type, typename Endpoint>
    TILEFUSE_API static uint32_t dst_addr(const Endpoint& endpoint, const Noc&, const dst_args_type& args) {
        static_assert(Type == Noc::AddressType::LOCAL_L1, "local memory cannot be the destination of a unicast write");
        return Traits::write_address(endpoint) + args.offset_bytes;
    }

    template <Noc::AddressType Type, typename Endpoint>
    TILEFUSE_API static uint64_t dst_addr_mcast(const Endpoint& endpoint, const Noc&, const dst_args_mcast_type& args) {
        return get_noc_multicast_addr(args.noc_x_start, args.noc_y_start, args.noc_x_end, args.noc_y_end,
                                      Traits::write_address(endpoint) + args.offset_bytes);
    }
};

/// Memory anywhere. `Traits` has `locate(endpoint, args, noc)`. As the local side it must be on this core.
template <typename Traits, typename Args>
struct RemoteTraits {
    using src_args_type = Args;
    using dst_args_type = Args;

    template <Noc::AddressType Type, typename Endpoint>
    TILEFUSE_API static auto src_addr(const Endpoint& endpoint, const Noc& noc, const Args& args) {
        const uint64_t address = Traits::locate(endpoint, args, noc.get_noc_id());
        if constexpr (Type == Noc::AddressType::LOCAL_L1) {
            ASSERT(noc.is_local_addr(address));
            return low(address);
        } else {
            return address;
        }
    }

    template <Noc::AddressType Type, typename Endpoint>
    TILEFUSE_API static auto dst_addr(const Endpoint& endpoint, const Noc& noc, const Args& args) {
        return src_addr<Type>(endpoint, noc, args);
    }
};

}  // namespace tilefuse::noc
