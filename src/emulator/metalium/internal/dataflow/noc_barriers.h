// Waiting for this processor's transfers, and asking whether a wait would return.
#pragma once

#include <cstdint>

#include "internal/dataflow/noc_commands.h"

TILEFUSE_API void noc_async_read_barrier(uint8_t noc = noc_index) {
    tilefuse::noc::wait(tilefuse::abi::Barrier::Reads, noc);
}

TILEFUSE_API void noc_async_write_barrier(uint8_t noc = noc_index) {
    tilefuse::noc::wait(tilefuse::abi::Barrier::Writes, noc);
}

TILEFUSE_API void noc_async_writes_flushed(uint8_t noc = noc_index) {
    tilefuse::noc::wait(tilefuse::abi::Barrier::WritesFlushed, noc);
}

TILEFUSE_API void noc_async_posted_writes_flushed(uint8_t noc = noc_index) {
    tilefuse::noc::wait(tilefuse::abi::Barrier::PostedFlushed, noc);
}

TILEFUSE_API void noc_async_atomic_barrier(uint8_t noc = noc_index) {
    tilefuse::noc::wait(tilefuse::abi::Barrier::Atomics, noc);
}

TILEFUSE_API void noc_async_full_barrier(uint8_t noc = noc_index) {
    noc_async_read_barrier(noc);
    noc_async_write_barrier(noc);
    noc_async_atomic_barrier(noc);
    noc_async_posted_writes_flushed(noc);
}

TILEFUSE_API void noc_async_read_barrier_with_trid(uint32_t trid, uint8_t noc = noc_index) {
    tilefuse::noc::wait(tilefuse::abi::Barrier::Reads, noc, tilefuse::noc::only_transaction(trid));
}

TILEFUSE_API void noc_async_write_barrier_with_trid(uint32_t trid, uint8_t noc = noc_index) {
    tilefuse::noc::wait(tilefuse::abi::Barrier::Writes, noc, tilefuse::noc::only_transaction(trid));
}

TILEFUSE_API void noc_async_write_flushed_with_trid(uint32_t trid, uint8_t noc = noc_index) {
    tilefuse::noc::wait(tilefuse::abi::Barrier::WritesFlushed, noc, tilefuse::noc::only_transaction(trid));
}

TILEFUSE_API void reset_noc_trid_barrier_counter(uint32_t id_mask = NOC_CLEAR_OUTSTANDING_REQ_MASK,
                                                 uint32_t noc = noc_index) {
    tilefuse::noc::change_counter(tilefuse::abi::CounterAction::ClearTransactions, noc, 0, id_mask);
}

TILEFUSE_API void noc_local_state_init(int noc) {
    tilefuse::noc::change_counter(tilefuse::abi::CounterAction::Synchronise, noc);
}

TILEFUSE_API void ncrisc_noc_counters_init() {
    noc_local_state_init(0);
    noc_local_state_init(1);
}

TILEFUSE_API void noc_increment_nonposted_writes_acked(uint32_t noc, uint32_t delta) {
    tilefuse::noc::add_to_count(tilefuse::abi::Barrier::Writes, noc, delta);
}

TILEFUSE_API void noc_increment_nonposted_writes_issued(uint32_t noc, uint32_t delta) {
    tilefuse::noc::add_to_count(tilefuse::abi::Barrier::WritesFlushed, noc, delta);
}

TILEFUSE_API void noc_clear_packet_tag(uint32_t noc, uint32_t cmd_buf) {
    tilefuse::noc::set_transaction(noc, cmd_buf, 0);
}

TILEFUSE_API void noc_clear_packet_tags(uint32_t noc) {
    for (uint32_t buffer = 0; buffer < tilefuse::noc::kCommandBuffers; ++buffer) {
        noc_clear_packet_tag(noc, buffer);
    }
}

TILEFUSE_API bool ncrisc_noc_reads_flushed(uint32_t noc) {
    return tilefuse::noc::poll(tilefuse::abi::Barrier::Reads, noc);
}

TILEFUSE_API bool ncrisc_noc_nonposted_writes_flushed(uint32_t noc) {
    return tilefuse::noc::poll(tilefuse::abi::Barrier::Writes, noc);
}

TILEFUSE_API bool ncrisc_noc_nonposted_writes_sent(uint32_t noc) {
    return tilefuse::noc::poll(tilefuse::abi::Barrier::WritesFlushed, noc);
}

TILEFUSE_API bool ncrisc_noc_posted_writes_sent(uint32_t noc) {
    return tilefuse::noc::poll(tilefuse::abi::Barrier::PostedFlushed, noc);
}

TILEFUSE_API bool ncrisc_noc_nonposted_atomics_flushed(uint32_t noc) {
    return tilefuse::noc::poll(tilefuse::abi::Barrier::Atomics, noc);
}

TILEFUSE_API bool ncrisc_noc_read_with_transaction_id_flushed(uint32_t noc, uint32_t trid) {
    return tilefuse::noc::poll(tilefuse::abi::Barrier::Reads, noc, tilefuse::noc::only_transaction(trid));
}

TILEFUSE_API bool ncrisc_noc_nonposted_write_with_transaction_id_flushed(uint32_t noc, uint32_t trid) {
    return tilefuse::noc::poll(tilefuse::abi::Barrier::Writes, noc, tilefuse::noc::only_transaction(trid));
}

TILEFUSE_API bool ncrisc_noc_nonposted_write_with_transaction_id_sent(uint32_t noc, uint32_t trid) {
    return tilefuse::noc::poll(tilefuse::abi::Barrier::WritesFlushed, noc, tilefuse::noc::only_transaction(trid));
}
