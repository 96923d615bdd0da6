// The traffic between clients and assistants. In each assisted step, for each pair of them:
//
//   1. The client's writer reserves room for the powers, and writes a share of exponents to the assistant.
//   2. The assistant's reader hands the share to compute. It serves its clients in turn.
//   3. The assistant's writer writes the powers to the client.
//
// A share that has landed is announced on the sender's own semaphore. Neither side asks for room: a client sends a
// share only once it has the powers of the last, which the assistant made after it had finished with that one.
#pragma once

#include <cstdint>

#include "ops/attention/contract.h"
#include "ops/device/dataflow.h"

namespace tilefuse::kernel {

using namespace contract::attention;

class Shares {
public:
    /// Before either buffer is used, while their pointers are at the start, which is the same on every core.
    Shares(const Schedule& schedule, const Work& work)
        : schedule_(schedule),
          partners_(work.partners),
          exponents_(get_write_ptr(kExponents)),
          powers_(get_write_ptr(kPowers)) {}

    // A client's part, for one step.

    void send_exponents() const {
        cb_reserve_back(kPowers, partners_.count * schedule_.share_tiles);
        for (uint32_t partner = 0; partner < partners_.count; ++partner) {
            send<kExponents>(partner, exponents_, steps_done_);
        }
    }

    void receive_powers() {
        ++steps_done_;
        for (uint32_t partner = 0; partner < partners_.count; ++partner) {
            receive(kPowers, partner, steps_done_);
        }
    }

    // An assistant's part, for all steps.

    void receive_all_exponents() const {
        for (uint32_t step = 0; step < schedule_.assisted_steps.count; ++step) {
            for (uint32_t partner = 0; partner < partners_.count; ++partner) {
                cb_reserve_back(kExponents, schedule_.share_tiles);
                receive(kExponents, partner, step + 1);
            }
        }
    }

    void return_all_powers() const {
        for (uint32_t step = 0; step < schedule_.assisted_steps.count; ++step) {
            for (uint32_t partner = 0; partner < partners_.count; ++partner) {
                send<kPowers>(partner, powers_, step);
            }
        }
    }

    void finish() const {
        if (partners_.count > 0) {
            noc_async_atomic_barrier();
        }
    }

private:
    /// Passes a share on, tile by tile as compute makes it, to its place in the partner's copy of the buffer.
    template <uint32_t Buffer>
    [[gnu::noinline]] void send(uint32_t partner, uint32_t buffer_start, uint32_t step) const {
        constexpr uint32_t kTileBytes = get_tile_size(Buffer);
        const uint64_t core = address_on(partners_.x[partner], partners_.y[partner], 0);
        const uint32_t slot = (step * partners_.seats + partners_.seat) % schedule_.share_slots;
        const uint32_t place = buffer_start + slot * schedule_.share_tiles * kTileBytes;
        for (uint32_t tile = 0; tile < schedule_.share_tiles; ++tile) {
            cb_wait_front(Buffer, 1);
            noc_async_write(get_read_ptr(Buffer), core | (place + tile * kTileBytes), kTileBytes);
            noc_async_writes_flushed();
            cb_pop_front(Buffer, 1);
        }
        noc_async_write_barrier();
        noc_semaphore_inc(core | get_semaphore(kShareArrived + partners_.seat), 1);
    }

    void receive(uint32_t buffer, uint32_t partner, uint32_t shares_so_far) const {
        noc_semaphore_wait_min(semaphore_pointer(kShareArrived + partner), shares_so_far);
        cb_push_back(buffer, schedule_.share_tiles);
    }

    const Schedule& schedule_;
    const Partners& partners_;
    uint32_t exponents_;
    uint32_t powers_;
    uint32_t steps_done_ = 0;
};

}  // namespace tilefuse::kernel
