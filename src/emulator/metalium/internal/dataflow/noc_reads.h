// Reads from another core or a DRAM bank into this core's L1.
#pragma once

#include <cstdint>

#include "internal/dataflow/noc_commands.h"

template <uint32_t max_page_size = NOC_MAX_BURST_SIZE + 1, bool enable_noc_tracing = true>
TILEFUSE_API void noc_async_read(uint64_t src_noc_addr, uint32_t dst_local_l1_addr, uint32_t size,
                                 uint8_t noc = noc_index, uint32_t read_req_vc = NOC_UNICAST_WRITE_VC) {
    using namespace tilefuse::noc;
    // With a NoC to itself, a processor leaves its reads on the channel that the firmware chose.
    const Word channel = noc_mode == DM_DYNAMIC_NOC ? read_req_vc : NOC_UNICAST_WRITE_VC;
    read(noc, src_noc_addr, dst_local_l1_addr, size, on_channel(channel) | one_packet_if_at_most(max_page_size));
}

template <bool enable_noc_tracing = true>
TILEFUSE_API void noc_async_read_one_packet(uint64_t src_noc_addr, uint32_t dst_local_l1_addr, uint32_t size,
                                            uint8_t noc = noc_index, uint32_t read_req_vc = NOC_UNICAST_WRITE_VC) {
    noc_async_read<NOC_MAX_BURST_SIZE>(src_noc_addr, dst_local_l1_addr, size, noc, read_req_vc);
}

TILEFUSE_API void noc_async_read_set_state(uint64_t src_noc_addr, uint8_t noc = noc_index) {
    using namespace tilefuse::noc;
    aim(noc, read_cmd_buf, src_noc_addr, on_channel(NOC_UNICAST_WRITE_VC));
}

template <bool inc_num_issued = true, bool skip_cmdbuf_chk = false>
TILEFUSE_API void noc_async_read_with_state(uint32_t src_local_l1_addr, uint32_t dst_local_l1_addr, uint32_t size,
                                            uint8_t noc = noc_index) {
    using namespace tilefuse::noc;
    command(noc, read_cmd_buf).bytes = size;
    trigger<Trap::NocRead>(noc, read_cmd_buf, src_local_l1_addr, dst_local_l1_addr, counted_if(inc_num_issued));
}

template <bool use_vc = false>
TILEFUSE_API void noc_async_read_one_packet_set_state(uint64_t src_noc_addr, uint32_t size, uint32_t vc = 0,
                                                      uint8_t noc = noc_index) {
    using namespace tilefuse::noc;
    aim(noc, read_cmd_buf, src_noc_addr, on_channel(use_vc ? vc : NOC_UNICAST_WRITE_VC)).bytes = size;
}

template <bool inc_num_issued = true, bool use_vc = false>
TILEFUSE_API void noc_async_read_one_packet_with_state(uint32_t src_local_l1_addr, uint32_t dst_local_l1_addr,
                                                       uint32_t /*vc*/ = 0, uint8_t noc = noc_index) {
    using namespace tilefuse::noc;
    trigger<Trap::NocRead>(noc, read_cmd_buf, src_local_l1_addr, dst_local_l1_addr,
                           flag::kOnePacket | counted_if(inc_num_issued));
}

TILEFUSE_API void noc_async_read_inc_num_issued(uint32_t num_issued_reads_inc, uint8_t noc = noc_index) {
    tilefuse::noc::add_to_count(tilefuse::abi::Barrier::Reads, noc, num_issued_reads_inc);
}

TILEFUSE_API void noc_async_read_set_trid(uint32_t trid = 0, uint8_t noc = noc_index) {
    tilefuse::noc::set_transaction(noc, read_cmd_buf, trid);
}

/// The read carries the id given to noc_async_read_set_trid. On the chip `trid` only limits the reads in flight.
template <bool skip_ptr_update = false, bool skip_cmdbuf_chk = false>
TILEFUSE_API void noc_async_read_one_packet_with_state_with_trid(uint32_t src_base_addr, uint32_t src_addr,
                                                                 uint32_t dest_addr, uint32_t /*trid*/ = 0,
                                                                 uint8_t noc = noc_index) {
    noc_async_read_one_packet_with_state<!skip_ptr_update>(src_base_addr + src_addr, dest_addr, 0, noc);
}
