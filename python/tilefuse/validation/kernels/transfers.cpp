// Sends a number of transfers to each of a list of cores, or fetches them from it, and waits on one barrier.
//
// Runtime arguments: bytes, transfers for each target, number of targets, then each target's NoC x and y. A multicast
// takes the first two targets for its corners, and the number for that of its receivers.
#include "api/dataflow/dataflow_api.h"
#include "api/debug/kernel_profiler.hpp"

enum class Mechanism : uint32_t { Write, StatefulWrite, Read, Multicast, LinkedMulticast };

constexpr auto kMechanism = static_cast<Mechanism>(get_named_compile_time_arg_val("mechanism"));
constexpr bool kLoopback = get_named_compile_time_arg_val("loopback") != 0;
constexpr uint32_t kScratch = 0;
constexpr uint32_t kFirstTarget = 3;

uint32_t target_x(uint32_t target) { return get_arg_val<uint32_t>(kFirstTarget + 2 * target); }
uint32_t target_y(uint32_t target) { return get_arg_val<uint32_t>(kFirstTarget + 2 * target + 1); }

void kernel_main() {
    const uint32_t bytes = get_arg_val<uint32_t>(0);
    const uint32_t count = get_arg_val<uint32_t>(1);
    const uint32_t targets = get_arg_val<uint32_t>(2);
    const uint32_t source = get_write_ptr(kScratch);
    const uint32_t destination = source + bytes;

    if constexpr (kMechanism == Mechanism::Multicast || kMechanism == Mechanism::LinkedMulticast) {
        const uint64_t all = get_noc_multicast_addr(target_x(0), target_y(0), target_x(1), target_y(1), destination);
        DeviceZoneScopedN("timed");
        for (uint32_t left = count; left > 0; --left) {
            const bool linked = kMechanism == Mechanism::LinkedMulticast && left > 1;
            if constexpr (kLoopback) {
                noc_async_write_multicast_loopback_src(source, all, bytes, targets, linked);
            } else {
                noc_async_write_multicast(source, all, bytes, targets, linked);
            }
        }
        noc_async_write_barrier();
    } else {
        DeviceZoneScopedN("timed");
        for (uint32_t target = 0; target < targets; ++target) {
            const uint64_t core = get_noc_addr(target_x(target), target_y(target), 0);
            if constexpr (kMechanism == Mechanism::StatefulWrite) {
                noc_async_write_one_packet_set_state(core + destination, bytes);
            }
            for (uint32_t transfer = 0; transfer < count; ++transfer) {
                if constexpr (kMechanism == Mechanism::Read) {
                    noc_async_read(core + source, destination, bytes);
                } else if constexpr (kMechanism == Mechanism::StatefulWrite) {
                    noc_async_write_one_packet_with_state(source, destination);
                } else {
                    noc_async_write(source, core + destination, bytes);
                }
            }
        }
        kMechanism == Mechanism::Read ? noc_async_read_barrier() : noc_async_write_barrier();
    }
}
