// Adds 1 to each word of a one-page tensor. Runtime argument 2 picks a way to misbehave instead.
#include "api/dataflow/dataflow_api.h"

enum class Mode : uint32_t { Fine, Deadlock, Spin, NoBarrierAtExit };

void kernel_main() {
    constexpr uint32_t kWords = 16;
    constexpr auto kArgs = TensorAccessorArgs<0>();
    const auto input = TensorAccessor(kArgs, get_arg_val<uint32_t>(0));
    const auto output = TensorAccessor(kArgs, get_arg_val<uint32_t>(1));
    const auto mode = static_cast<Mode>(get_arg_val<uint32_t>(2));
    const uint32_t scratch = get_write_ptr(0);
    auto* words = reinterpret_cast<volatile uint32_t*>(scratch);

    if (mode == Mode::Deadlock) {
        cb_wait_front(0, 1);  // nobody pushes
    }
    noc_async_read(input.get_noc_addr(0), scratch, kWords * sizeof(uint32_t));
    noc_async_read_barrier();
    do {
        for (uint32_t i = 0; i < kWords; ++i) {
            words[i] = words[i] + 1;
        }
    } while (mode == Mode::Spin);
    noc_async_write(scratch, output.get_noc_addr(0), kWords * sizeof(uint32_t));
    if (mode != Mode::NoBarrierAtExit) {
        noc_async_write_barrier();
    }
}
