// A semaphore of a data-movement kernel. It lies at the same address on every core.
#pragma once

#include <cstdint>

#include "api/dataflow/noc.h"
#include "api/dataflow/semaphore_binding_token.h"

template <ProgrammableCoreType core_type = ProgrammableCoreType::TENSIX>
class Semaphore {
public:
    TILEFUSE_API explicit Semaphore(uint32_t semaphore_id) : address_(get_semaphore<core_type>(semaphore_id)) {}
    TILEFUSE_API explicit Semaphore(SemaphoreBindingToken token) : Semaphore(token.id) {}

    TILEFUSE_API uint32_t value() const {
        invalidate_l1_cache();
        return *word();
    }
    TILEFUSE_API void set(uint32_t value) const { noc_semaphore_set(word(), value); }
    TILEFUSE_API void wait(uint32_t value) const { noc_semaphore_wait(word(), value); }
    TILEFUSE_API void wait_min(uint32_t value) const { noc_semaphore_wait_min(word(), value); }

    // A load and a store, as on the chip: an increment that arrives between them is lost.
    TILEFUSE_API void up(uint32_t value) const { set(*word() + value); }
    TILEFUSE_API void down(uint32_t value) const {
        wait_min(value);
        set(*word() - value);
    }

    TILEFUSE_API void up(const Noc& noc, uint32_t noc_x, uint32_t noc_y, uint32_t value,
                         uint8_t vc = NOC_UNICAST_WRITE_VC) const {
        noc_semaphore_inc(get_noc_addr(noc_x, noc_y, address_), value, noc.get_noc_id(), vc);
    }

    TILEFUSE_API void inc_multicast(const Noc& noc, uint32_t noc_x_start, uint32_t noc_y_start, uint32_t noc_x_end,
                                    uint32_t noc_y_end, uint32_t value, uint32_t num_dests) const {
        noc_semaphore_inc_multicast(get_noc_multicast_addr(noc_x_start, noc_y_start, noc_x_end, noc_y_end, address_),
                                    value, num_dests, noc.get_noc_id());
    }

    /// Writes this semaphore's value to `dst_sem` on another core.
    TILEFUSE_API void relay_unicast(const Noc& noc, const Semaphore& dst_sem, uint32_t noc_x, uint32_t noc_y) const {
        noc_semaphore_set_remote(address_, get_noc_addr(noc_x, noc_y, dst_sem.address_), noc.get_noc_id());
    }

    template <NocOptions opts = NocOptions::DEFAULT>
    TILEFUSE_API void relay_multicast(const Noc& noc, const Semaphore& dst_sem, uint32_t noc_x_start,
                                      uint32_t noc_y_start, uint32_t noc_x_end, uint32_t noc_y_end, uint32_t num_dests,
                                      bool linked = false) const {
        const uint64_t rectangle =
            get_noc_multicast_addr(noc_x_start, noc_y_start, noc_x_end, noc_y_end, dst_sem.address_);
        if constexpr (has_flag(opts, NocOptions::MCAST_INCL_SRC)) {
            noc_semaphore_set_multicast_loopback_src(address_, rectangle, num_dests, linked, noc.get_noc_id());
        } else {
            noc_semaphore_set_multicast(address_, rectangle, num_dests, linked, noc.get_noc_id());
        }
    }

    template <NocOptions opts = NocOptions::DEFAULT>
    TILEFUSE_API void set_multicast(const Noc& noc, uint32_t noc_x_start, uint32_t noc_y_start, uint32_t noc_x_end,
                                    uint32_t noc_y_end, uint32_t num_dests, bool linked = false) const {
        relay_multicast<opts>(noc, *this, noc_x_start, noc_y_start, noc_x_end, noc_y_end, num_dests, linked);
    }

private:
    TILEFUSE_API volatile uint32_t* word() const { return reinterpret_cast<volatile uint32_t*>(address_); }

    uintptr_t address_;
};
