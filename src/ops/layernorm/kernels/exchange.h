// How the cores that share a tile row pool their statistics.
#pragma once

#include <cstdint>

#include "ops/device/dataflow.h"
#include "ops/layernorm/contract.h"

namespace tilefuse::kernel {

using namespace contract::layernorm;

/// One of the two rounds. Each partner writes its tiles to its own place in `buffer` on all of them.
///
/// That needs no handshake. A partner can only have its tiles for this round once it has had this core's tiles of the
/// round before, and the compute kernel made those after it had finished with `buffer`. The semaphores only count up,
/// and every launch starts them at 0, so the program can be launched again at once.
class Exchange {
public:
    Exchange(const Args& args, const Work& work, uint32_t buffer, uint32_t semaphore, uint32_t tiles)
        : partners_(args.partners),
          band_height_(args.band_height),
          band_(work.band),
          buffer_(buffer),
          semaphore_(semaphore),
          tiles_(tiles) {}

    void run() {
        const uint32_t bytes = tiles_ * get_tile_size(kPartials);
        cb_reserve_back(buffer_, partners_ * tiles_);
        cb_wait_front(kPartials, tiles_);
        const uint32_t place = get_write_ptr(buffer_) + band_ * bytes;
        for (uint32_t band = 0; band < partners_; ++band) {
            noc_async_write(get_read_ptr(kPartials), on_partner(band, place), bytes);
        }
        noc_async_write_barrier();
        cb_pop_front(kPartials, tiles_);
        for (uint32_t band = 0; band < partners_; ++band) {
            if (band != band_) {
                noc_semaphore_inc(on_partner(band, get_semaphore(semaphore_)), 1);
            }
        }
        arrivals_ += partners_ - 1;
        noc_semaphore_wait_min(semaphore_pointer(semaphore_), arrivals_);
        cb_push_back(buffer_, partners_ * tiles_);
    }

private:
    uint64_t on_partner(uint32_t band, uint32_t address) const {
        return address_on(get_absolute_logical_x(), get_absolute_logical_y() + (band - band_) * band_height_, address);
    }

    uint32_t partners_;
    uint32_t band_height_;
    uint32_t band_;
    uint32_t buffer_;
    uint32_t semaphore_;
    uint32_t tiles_;
    uint32_t arrivals_ = 0;
};

}  // namespace tilefuse::kernel
