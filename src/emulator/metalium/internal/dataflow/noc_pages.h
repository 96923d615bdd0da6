// Transfers of a whole page or shard, through a TensorAccessor or one of the older address generators.
#pragma once

#include <cstdint>

#include "internal/dataflow/dataflow_api_addrgen.h"
#include "internal/dataflow/noc_reads.h"
#include "internal/dataflow/noc_writes.h"

namespace tilefuse::noc {

template <typename AddrGen>
TILEFUSE_API uint32_t page_bytes(const AddrGen& addrgen) {
    if constexpr (has_get_aligned_page_size_v<AddrGen>) {
        return addrgen.get_aligned_page_size();
    } else if constexpr (requires { addrgen.page_size; }) {
        return addrgen.page_size;
    } else {
        return uint32_t{1} << addrgen.log_base_2_of_page_size;
    }
}

}  // namespace tilefuse::noc

template <typename AddrGen, bool enable_noc_tracing = true>
TILEFUSE_API void noc_async_read_page(uint32_t id, const AddrGen& addrgen, uint32_t dst_local_l1_addr,
                                      uint32_t offset = 0, uint8_t noc = noc_index) {
    noc_async_read(addrgen.get_noc_addr(id, offset, noc), dst_local_l1_addr, tilefuse::noc::page_bytes(addrgen), noc);
}

/// A `size` of 0 means the whole page.
template <typename AddrGen, bool enable_noc_tracing = true, bool posted = false>
TILEFUSE_API void noc_async_write_page(uint32_t id, const AddrGen& addrgen, uint32_t src_local_l1_addr,
                                       uint32_t size = 0, uint32_t offset = 0, uint8_t noc = noc_index) {
    noc_async_write<NOC_MAX_BURST_SIZE + 1, enable_noc_tracing, posted>(
        src_local_l1_addr, addrgen.get_noc_addr(id, offset, noc), size != 0 ? size : tilefuse::noc::page_bytes(addrgen),
        noc);
}

template <typename AddrGen>
TILEFUSE_API void noc_async_read_tile(uint32_t id, const AddrGen& addrgen, uint32_t dst_local_l1_addr,
                                      uint32_t offset = 0, uint8_t noc = noc_index) {
    noc_async_read_page(id, addrgen, dst_local_l1_addr, offset, noc);
}

template <typename AddrGen>
TILEFUSE_API void noc_async_write_tile(uint32_t id, const AddrGen& addrgen, uint32_t src_local_l1_addr,
                                       uint8_t noc = noc_index) {
    noc_async_write_page(id, addrgen, src_local_l1_addr, 0, 0, noc);
}

template <typename DSpec>
struct TensorAccessor;

template <typename DSpec>
TILEFUSE_API void noc_async_read_shard(uint32_t shard_id, const TensorAccessor<DSpec>& accessor,
                                       uint32_t dst_local_l1_addr, uint8_t noc = noc_index) {
    noc_async_read(accessor.get_shard_noc_addr(shard_id, 0, noc), dst_local_l1_addr,
                   accessor.dspec().shard_volume() * accessor.get_aligned_page_size(), noc);
}

template <typename DSpec, bool posted = false>
TILEFUSE_API void noc_async_write_shard(uint32_t shard_id, const TensorAccessor<DSpec>& accessor,
                                        uint32_t src_local_l1_addr, uint8_t noc = noc_index) {
    noc_async_write<NOC_MAX_BURST_SIZE + 1, true, posted>(
        src_local_l1_addr, accessor.get_shard_noc_addr(shard_id, 0, noc),
        accessor.dspec().shard_volume() * accessor.get_aligned_page_size(), noc);
}
