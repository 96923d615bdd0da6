// Writes from this core's L1: unicast, stateful and multicast.
#pragma once

#include <cstdint>

#include "internal/dataflow/noc_commands.h"

template <uint32_t max_page_size = NOC_MAX_BURST_SIZE + 1, bool enable_noc_tracing = true, bool posted = false>
TILEFUSE_API void noc_async_write(uint32_t src_local_l1_addr, uint64_t dst_noc_addr, uint32_t size,
                                  uint8_t noc = noc_index, uint32_t vc = NOC_UNICAST_WRITE_VC) {
    using namespace tilefuse::noc;
    write(noc, write_cmd_buf, src_local_l1_addr, dst_noc_addr, size,
          on_channel(vc) | when(posted, flag::kPosted) | one_packet_if_at_most(max_page_size));
}

template <bool enable_noc_tracing = true, bool posted = false>
TILEFUSE_API void noc_async_write_one_packet(uint32_t src_local_l1_addr, uint64_t dst_noc_addr, uint32_t size,
                                             uint8_t noc = noc_index, uint32_t vc = NOC_UNICAST_WRITE_VC) {
    noc_async_write<NOC_MAX_BURST_SIZE, enable_noc_tracing, posted>(src_local_l1_addr, dst_noc_addr, size, noc, vc);
}

template <bool posted = false>
TILEFUSE_API void noc_async_write_one_packet_with_trid_set_state(uint64_t dst_noc_addr, uint8_t cmd_buf = write_cmd_buf,
                                                                 uint8_t noc = noc_index,
                                                                 uint8_t vc = NOC_UNICAST_WRITE_VC) {
    using namespace tilefuse::noc;
    aim(noc, cmd_buf, dst_noc_addr, on_channel(vc) | when(posted, flag::kPosted));
}

template <bool posted = false>
TILEFUSE_API void noc_async_write_set_state(uint64_t dst_noc_addr, uint8_t noc = noc_index,
                                            uint8_t vc = NOC_UNICAST_WRITE_VC) {
    noc_async_write_one_packet_with_trid_set_state<posted>(dst_noc_addr, write_cmd_buf, noc, vc);
}

template <bool posted = false, bool update_counter = true, bool skip_cmdbuf_chk = false>
TILEFUSE_API void noc_async_write_with_state(uint32_t src_local_l1_addr, uint32_t dst_local_l1_addr, uint32_t size,
                                             uint8_t noc = noc_index) {
    using namespace tilefuse::noc;
    command(noc, write_cmd_buf).bytes = size;
    trigger<Trap::NocWrite>(noc, write_cmd_buf, dst_local_l1_addr, src_local_l1_addr, counted_if(update_counter));
}

template <bool posted = false>
TILEFUSE_API void noc_async_write_one_packet_set_state(uint64_t dst_noc_addr, uint32_t size, uint8_t noc = noc_index,
                                                       uint8_t vc = NOC_UNICAST_WRITE_VC) {
    noc_async_write_set_state<posted>(dst_noc_addr, noc, vc);
    tilefuse::noc::command(noc, write_cmd_buf).bytes = size;
}

template <bool posted = false>
TILEFUSE_API void noc_async_write_one_packet_with_state(uint32_t src_local_l1_addr, uint32_t dst_local_l1_addr,
                                                        uint8_t noc = noc_index) {
    using namespace tilefuse::noc;
    trigger<Trap::NocWrite>(noc, write_cmd_buf, dst_local_l1_addr, src_local_l1_addr, flag::kOnePacket);
}

TILEFUSE_API void noc_async_write_set_trid(uint32_t trid = 0, uint8_t noc = noc_index) {
    tilefuse::noc::set_transaction(noc, write_cmd_buf, trid);
}

template <bool update_counter = true, bool posted = false>
TILEFUSE_API void noc_async_write_one_packet_with_trid(uint32_t src_local_l1_addr, uint64_t dst_noc_addr, uint32_t size,
                                                       uint32_t trid, uint8_t cmd_buf = write_cmd_buf,
                                                       uint8_t noc = noc_index, uint8_t vc = NOC_UNICAST_WRITE_VC) {
    using namespace tilefuse::noc;
    set_transaction(noc, cmd_buf, trid);
    write(noc, cmd_buf, src_local_l1_addr, dst_noc_addr, size,
          on_channel(vc) | when(posted, flag::kPosted) | flag::kOnePacket | counted_if(update_counter));
}

template <bool update_counter = true, bool posted = false>
TILEFUSE_API void noc_async_write_one_packet_with_trid_with_state(uint32_t src_local_l1_addr,
                                                                  uint32_t dst_local_l1_addr, uint32_t size,
                                                                  uint32_t trid, uint8_t cmd_buf = write_cmd_buf,
                                                                  uint8_t noc = noc_index) {
    using namespace tilefuse::noc;
    set_transaction(noc, cmd_buf, trid);
    command(noc, cmd_buf).bytes = size;
    trigger<Trap::NocWrite>(noc, cmd_buf, dst_local_l1_addr, src_local_l1_addr,
                            flag::kOnePacket | counted_if(update_counter));
}

template <uint32_t max_page_size = NOC_MAX_BURST_SIZE + 1>
TILEFUSE_API void noc_async_write_multicast(uint32_t src_local_l1_addr, uint64_t dst_noc_addr_multicast, uint32_t size,
                                            uint32_t num_dests, bool linked = false, uint8_t noc = noc_index,
                                            uint8_t vc = NOC_MULTICAST_WRITE_VC) {
    using namespace tilefuse::noc;
    write(noc, write_cmd_buf, src_local_l1_addr, dst_noc_addr_multicast, size,
          multicast(vc, linked) | one_packet_if_at_most(max_page_size), num_dests);
}

template <bool enable_noc_tracing = true>
TILEFUSE_API void noc_async_write_multicast_one_packet(uint32_t src_local_l1_addr, uint64_t dst_noc_addr_multicast,
                                                       uint32_t size, uint32_t num_dests, bool linked = false,
                                                       uint8_t noc = noc_index) {
    noc_async_write_multicast<NOC_MAX_BURST_SIZE>(src_local_l1_addr, dst_noc_addr_multicast, size, num_dests, linked,
                                                  noc);
}

TILEFUSE_API void noc_async_write_multicast_loopback_src(uint32_t src_local_l1_addr, uint64_t dst_noc_addr_multicast,
                                                         uint32_t size, uint32_t num_dests, bool linked = false,
                                                         uint8_t noc = noc_index) {
    using namespace tilefuse::noc;
    write(noc, write_cmd_buf, src_local_l1_addr, dst_noc_addr_multicast, size,
          multicast(NOC_MULTICAST_WRITE_VC, linked) | flag::kLoopback, num_dests);
}

/// The layer under the API, which stock kernels call for a posted multicast.
template <uint8_t mode = DM_DEDICATED_NOC, bool use_trid = false, bool one_packet = false>
TILEFUSE_API void ncrisc_noc_fast_write_any_len(uint32_t noc, uint32_t cmd_buf, uint32_t src_addr, uint64_t dest_addr,
                                                uint32_t len_bytes, uint32_t vc, bool mcast, bool linked,
                                                uint32_t num_dests, bool /*multicast_path_reserve*/,
                                                bool posted = false, uint32_t trid = 0) {
    using namespace tilefuse::noc;
    if constexpr (use_trid) {
        set_transaction(noc, cmd_buf, trid);
    }
    const Word route = mcast ? multicast(vc, linked) : on_channel(vc);
    write(noc, cmd_buf, src_addr, dest_addr, len_bytes,
          route | when(posted, flag::kPosted) | when(one_packet, flag::kOnePacket), num_dests);
}
