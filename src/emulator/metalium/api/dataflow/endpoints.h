// Endpoints that name a core, a rectangle of cores or a bank outright.
#pragma once

#include <cstdint>

#include "api/dataflow/noc.h"
#include "internal/dataflow/endpoint_traits.h"

struct UnicastEndpoint {
    uint64_t get_noc_unicast_addr(uint32_t noc_x, uint32_t noc_y, uint32_t addr, uint8_t noc) const {
        return get_noc_addr(noc_x, noc_y, addr, noc);
    }
};

struct PrecomposedUnicastEndpoint {};

struct MulticastEndpoint {
    uint64_t get_noc_multicast_addr(uint32_t noc_x_start, uint32_t noc_y_start, uint32_t noc_x_end, uint32_t noc_y_end,
                                    uint32_t addr, uint8_t noc) const {
        return ::get_noc_multicast_addr(noc_x_start, noc_y_start, noc_x_end, noc_y_end, addr, noc);
    }
};

enum class AllocatorBankType { L1, DRAM };

template <AllocatorBankType bank_type>
struct AllocatorBank {
    uint64_t get_noc_addr_from_bank_id(uint32_t bank_id, uint32_t addr, uint8_t noc) const {
        return ::get_noc_addr_from_bank_id<bank_type == AllocatorBankType::DRAM>(bank_id, addr, noc);
    }
};

namespace tilefuse::noc {

struct CoreArgs {
    uint32_t noc_x{};
    uint32_t noc_y{};
    uint32_t addr{};
};

struct BankArgs {
    uint32_t bank_id{};
    uint32_t addr{};
};

struct AddressArgs {
    uint64_t noc_addr{};
};

}  // namespace tilefuse::noc

/// As the local side of a transfer, only `addr` counts.
template <>
struct noc_traits_t<UnicastEndpoint> {
    using src_args_type = tilefuse::noc::CoreArgs;
    using dst_args_type = tilefuse::noc::CoreArgs;

    template <Noc::AddressType Type>
    TILEFUSE_API static auto src_addr(const UnicastEndpoint&, const Noc&, const src_args_type& args) {
        if constexpr (Type == Noc::AddressType::LOCAL_L1) {
            return args.addr;
        } else {
            return get_noc_addr(args.noc_x, args.noc_y, args.addr);
        }
    }

    template <Noc::AddressType Type>
    TILEFUSE_API static auto dst_addr(const UnicastEndpoint& endpoint, const Noc& noc, const dst_args_type& args) {
        return src_addr<Type>(endpoint, noc, args);
    }
};

template <>
struct noc_traits_t<PrecomposedUnicastEndpoint>
    : tilefuse::noc::RemoteTraits<noc_traits_t<PrecomposedUnicastEndpoint>, tilefuse::noc::AddressArgs> {
    static uint64_t locate(PrecomposedUnicastEndpoint, const tilefuse::noc::AddressArgs& args, uint8_t) {
        return args.noc_addr;
    }
};

template <AllocatorBankType Type>
struct noc_traits_t<AllocatorBank<Type>>
    : tilefuse::noc::RemoteTraits<noc_traits_t<AllocatorBank<Type>>, tilefuse::noc::BankArgs> {
    static uint64_t locate(AllocatorBank<Type> bank, const tilefuse::noc::BankArgs& args, uint8_t noc) {
        return bank.get_noc_addr_from_bank_id(args.bank_id, args.addr, noc);
    }
};

template <>
struct noc_traits_t<MulticastEndpoint> {
    struct dst_args_mcast_type {
        uint32_t noc_x_start{};
        uint32_t noc_y_start{};
        uint32_t noc_x_end{};
        uint32_t noc_y_end{};
        uint32_t addr{};
    };

    template <Noc::AddressType Type>
    TILEFUSE_API static uint64_t dst_addr_mcast(const MulticastEndpoint&, const Noc&, const dst_args_mcast_type& args) {
        return get_noc_multicast_addr(args.noc_x_start, args.noc_y_start, args.noc_x_end, args.noc_y_end, args.addr);
    }
};
