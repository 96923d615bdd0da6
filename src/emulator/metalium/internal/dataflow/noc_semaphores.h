// Semaphores are words of L1. Setting a remote one is a write, and incrementing it is an atomic.
#pragma once

#include <cstdint>

#include "core_config.h"
#include "internal/dataflow/noc_commands.h"

template <ProgrammableCoreType type = ProgrammableCoreType::TENSIX>
TILEFUSE_API uintptr_t get_semaphore(uint32_t semaphore_id) {
    if constexpr (type != ProgrammableCoreType::TENSIX) {
        tilefuse::abi::unsupported("get_semaphore of a core that is not a Tensix");
    }
    return tilefuse::abi::kSemaphoresAddress + semaphore_id * tilefuse::abi::kSemaphoreStride;
}

TILEFUSE_API void noc_semaphore_set(volatile uint32_t* sem_addr, uint32_t val) { *sem_addr = val; }

TILEFUSE_API void noc_semaphore_wait(volatile uint32_t* sem_addr, uint32_t val) {
    tilefuse::abi::trap<tilefuse::abi::Trap::SemaphoreWait>(tilefuse::abi::address_of(sem_addr), val);
}

TILEFUSE_API void noc_semaphore_wait_min(volatile uint32_t* sem_addr, uint32_t val) {
    tilefuse::abi::trap<tilefuse::abi::Trap::SemaphoreWaitMin>(tilefuse::abi::address_of(sem_addr), val);
}

template <bool posted = false>
TILEFUSE_API void noc_semaphore_inc(uint64_t addr, uint32_t incr, uint8_t noc_id = noc_index,
                                    uint8_t vc = NOC_UNICAST_WRITE_VC) {
    tilefuse::noc::add(noc_id, addr, incr, tilefuse::noc::on_channel(vc));
}

template <bool posted = false>
TILEFUSE_API void noc_semaphore_inc_multicast(uint64_t addr, uint32_t incr, uint32_t num_dests,
                                              uint8_t noc_id = noc_index, uint8_t vc = NOC_MULTICAST_WRITE_VC) {
    tilefuse::noc::add(noc_id, addr, incr, tilefuse::noc::multicast(vc, false), num_dests);
}

TILEFUSE_API void noc_semaphore_set_remote(uint32_t src_local_l1_addr, uint64_t dst_noc_addr, uint8_t noc = noc_index) {
    using namespace tilefuse::noc;
    write(noc, write_reg_cmd_buf, src_local_l1_addr, dst_noc_addr, kWordBytes, on_channel(NOC_UNICAST_WRITE_VC));
}

TILEFUSE_API void noc_semaphore_set_multicast(uint32_t src_local_l1_addr, uint64_t dst_noc_addr_multicast,
                                              uint32_t num_dests, bool linked = false, uint8_t noc = noc_index,
                                              uint8_t vc = NOC_MULTICAST_WRITE_VC) {
    using namespace tilefuse::noc;
    write(noc, write_reg_cmd_buf, src_local_l1_addr, dst_noc_addr_multicast, kWordBytes, multicast(vc, linked),
          num_dests);
}

TILEFUSE_API void noc_semaphore_set_multicast_loopback_src(uint32_t src_local_l1_addr, uint64_t dst_noc_addr_multicast,
                                                           uint32_t num_dests, bool linked = false,
                                                           uint8_t noc = noc_index) {
    using namespace tilefuse::noc;
    write(noc, write_reg_cmd_buf, src_local_l1_addr, dst_noc_addr_multicast, kWordBytes,
          multicast(NOC_MULTICAST_WRITE_VC, linked) | flag::kLoopback, num_dests);
}
